"""Delete what `unused`, vulture or knip lists, and see whether the project's own checks pass."""

import argparse
import json
import random
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import answers
import rpc
import toolchains
from cache import cached_folder
from findings import share
from judging import scratch_copy
from shell import BenchError, commit_tree, git, run

VULTURE = "vulture==2.14"
KNIP = ("knip@5.64.1", "typescript@5.9.3", "@types/node@20.19.9")
PATIENCE_SECONDS = 600
IS_TEST = re.compile(r"(^|/)(tests?|__tests__)/|[._]test\.|(^|/)test_")


class Entry(NamedTuple):
    file: str
    # Empty for the whole file.
    name: str = ""
    first: int = 0
    last: int = 0


def located(client: rpc.Client, file: str, line: int, name: str) -> Entry | None:
    """The definition of this name at the line. A parameter or a local variable has none."""
    for shown in client.call("show", target=f"{file}:{line}")["definitions"]["items"]:
        if re.split(r"\.|::", shown["node"]["name"])[-1] == name.rpartition(".")[2]:
            return Entry(file, name, *shown["lineRange"])
    return None


def by_freshgraph(client: rpc.Client, is_public: bool) -> list[Entry | None]:
    return [
        Entry(item["filePath"])
        if item["type"] == "file"
        else located(client, item["filePath"], item["line"], item["name"])
        for item in client.call("unused", limit=0, public=is_public)["unused"]["items"]
    ]


def by_vulture(client: rpc.Client, root: Path) -> list[Entry | None]:
    vulture = toolchains.virtual_environment(f"peers/{VULTURE}", VULTURE) / "vulture"
    output = subprocess.run([vulture, "."], cwd=root, capture_output=True, text=True).stdout
    pattern = r"(?m)^(.+):(\d+): unused (?:function|method|class|property|variable) '(\w+)'"
    return [located(client, file, int(at), name) for file, at, name in re.findall(pattern, output)]


def by_knip(client: rpc.Client, root: Path) -> list[Entry | None]:
    """knip calls an export unused even if its own file uses it, unless it is told not to."""
    folder = cached_folder("peers/knip", lambda at: run(["npm", "install", "--prefix", at, *KNIP]))
    (root / "knip.json").write_text('{"ignoreExportsUsedInFile": true}')
    knip = folder / "node_modules/.bin/knip"
    report = json.loads(run([knip, "--reporter", "json", "--no-exit-code"], root))
    entries: list[Entry | None] = [Entry(file) for file in report["files"]]
    for issue in report["issues"]:
        for each in issue.get("exports", []) + issue.get("types", []):
            entries.append(located(client, issue["file"], each["line"], each["name"]))
    return entries


def passes_without(entries: list[Entry], root: Path, command: str) -> bool:
    by_file = defaultdict(list)
    for entry in entries:
        by_file[root / entry.file].append(entry)
    for path, doomed in by_file.items():
        lines = path.read_text().split("\n")
        for entry in (each for each in doomed if each.name):
            start = lines[entry.first - 1]
            # A block in Python may not be empty.
            filler = start[: -len(start.lstrip())] + "pass" if path.suffix == ".py" else ""
            lines[entry.first - 1 : entry.last] = [filler] + [""] * (entry.last - entry.first)
        path.write_text("\n".join(lines))
        if not all(entry.name for entry in doomed):
            path.unlink()
    try:
        result = subprocess.run(
            command, shell=True, cwd=root, capture_output=True, timeout=PATIENCE_SECONDS
        )
    finally:
        git(root, "checkout", "--quiet", ".")
    return result.returncode == 0


def needed(entries: list[Entry], root: Path, command: str) -> list[Entry]:
    """Halves the entries until each one that breaks the checks stands alone."""
    if not entries or passes_without(entries, root, command):
        return []
    half = len(entries) // 2
    if half == 0:
        return entries
    return needed(entries[:half], root, command) + needed(entries[half:], root, command)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, help="a folder, with its dependencies installed")
    parser.add_argument("command", help="a shell command that builds it and runs its tests")
    parser.add_argument("--tools", default="freshgraph", help="of freshgraph,public,vulture,knip")
    parser.add_argument("--sample", type=int, default=100, help="try this many entries at most")
    parser.add_argument("--binary", type=Path, help="use this freshgraph instead of building it")
    arguments = parser.parse_args()
    binary = (arguments.binary or toolchains.build_freshgraph()).resolve()
    with scratch_copy(arguments.project) as root:
        if (root / "node_modules").exists():
            # Node finds them there too, and they stay out of the commit.
            (root / "node_modules").rename(root.parent / "node_modules")
        commit_tree(root)
        if not passes_without([], root, arguments.command):
            raise BenchError("the command fails before anything is deleted")
        for tool in arguments.tools.split(","):
            with answers.daemon(binary, root) as client:
                peer = {"vulture": by_vulture, "knip": by_knip}.get(tool)
                found = peer(client, root) if peer else by_freshgraph(client, tool == "public")
            # Deleting a test makes no test fail, so it would prove nothing.
            listed = sorted({each for each in found if each and not IS_TEST.search(each.file)})
            tried = sorted(random.Random(0).sample(listed, min(arguments.sample, len(listed))))
            wrong = needed(tried, root, arguments.command)
            deleted = share(len(tried) - len(wrong), len(tried))
            print(f"{tool}: lists {len(listed)}; can be deleted {deleted}", flush=True)
            for entry in wrong:
                print(f"    needed: {entry.file}:{entry.first} {entry.name}")


if __name__ == "__main__":
    main()
