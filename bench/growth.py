"""Time `refs`, `check` and `unused` on generated projects of two sizes, by the daemon's CPU time."""

import argparse
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import answers
import rpc
import toolchains
from shell import commit_tree
from usage import cpu_seconds

Files = dict[str, str]
FACTOR = 4
PER_FILE = 100


class Case(NamedTuple):
    size: int
    files: Callable[[int], Files]
    # What `refs` is asked for. Its last name is then renamed, but only in `edited`.
    target: str
    edited: str


def spread(name: str, head: str, item: str, count: int, per_file: int) -> Files:
    """Files that have `count` items in all. Each `#` becomes the file's or the item's number."""
    return {
        name.replace("#", str(start)): head
        + "".join(item.replace("#", str(at)) for at in range(start, min(start + per_file, count)))
        for start in range(0, count, per_file)
    }


def uses(count: int, per_file: int = PER_FILE) -> Files:
    users = spread("u#.py", "from core import settle\n", "def f#(): settle()\n", count, per_file)
    return {"core.py": "def settle(): pass\n", **users}


def undecided(count: int, per_file: int = PER_FILE) -> Files:
    users = spread("u#.py", "", "def f#(thing): thing.settle()\n", count, per_file)
    return {"core.py": "class Cart:\n    def settle(self): pass\n", **users}


def go_types(count: int, per_file: int = PER_FILE) -> Files:
    item = "type T# struct{}\nfunc (T#) Area() int { return 0 }\nfunc m#() Shape { return T#{} }\n"
    return {
        "go.mod": "module shapes\n",
        "core.go": "package shapes\ntype Shape interface{ Area() int }\n",
        **spread("t#.go", "package shapes\n", item, count, per_file),
    }


def java_types(count: int, per_file: int = PER_FILE) -> Files:
    item = "class T# implements Shape { @Override public int area() { return 0; } }\n"
    types = spread("T#.java", "", item, count, per_file)
    return {"Shape.java": "interface Shape { int area(); }\n", **types}


CASES = {
    "uses": Case(100_000, uses, "settle", "core.py"),
    "uses-one-file": Case(100_000, lambda n: uses(n, n), "settle", "core.py"),
    "undecided": Case(100_000, undecided, "Cart.settle", "core.py"),
    "undecided-one-file": Case(100_000, lambda n: undecided(n, n), "Cart.settle", "core.py"),
    "go": Case(10_000, go_types, "Shape.Area", "core.go"),
    "go-one-file": Case(10_000, lambda n: go_types(n, n), "Shape.Area", "core.go"),
    "go-types-edited": Case(10_000, lambda n: go_types(n, n), "Shape.Area", "t0.go"),
    "java": Case(10_000, java_types, "Shape.area", "Shape.java"),
    "java-one-file": Case(10_000, lambda n: java_types(n, n), "Shape.area", "Shape.java"),
    "java-types-edited": Case(10_000, lambda n: java_types(n, n), "Shape.area", "T0.java"),
}


def timed(client: rpc.Client, pid: int, method: str, **params: object) -> float:
    start = cpu_seconds(pid)
    client.call(method, **params)
    return cpu_seconds(pid) - start


def measure(case: Case, size: int, binary: Path) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        root = Path(folder)
        for name, text in case.files(size).items():
            (root / name).write_text(text)
        commit_tree(root)
        with answers.daemon(binary, root) as client:
            client.call("freshness")
            pid = client.call("freshness")["pid"]
            seconds = {"index": cpu_seconds(pid)}
            seconds["refs"] = timed(client, pid, "refs", target=case.target, limit=0)
            seconds["unused"] = timed(client, pid, "unused")
            name, edited = case.target.rpartition(".")[2], root / case.edited
            edited.write_text(edited.read_text().replace(name, f"{name}Renamed"))
            seconds["save"] = timed(client, pid, "freshness")
            seconds["check"] = timed(client, pid, "check")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(CASES)}; all by default")
    parser.add_argument("--scale", type=float, default=1, help="multiplies each case's size")
    parser.add_argument("--binary", type=Path, help="use this freshgraph instead of building it")
    arguments = parser.parse_args()
    binary = (arguments.binary or toolchains.build_freshgraph()).resolve()
    for name in arguments.cases or CASES:
        size = int(CASES[name].size * arguments.scale)
        small, large = (measure(CASES[name], each, binary) for each in (size // FACTOR, size))
        steps = (f"{step} {small[step] * 1000:.0f} to {large[step] * 1000:.0f}" for step in large)
        print(f"{name}, {size // FACTOR} to {size}, ms: {'; '.join(steps)}", flush=True)


if __name__ == "__main__":
    main()
