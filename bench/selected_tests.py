"""Score `tests` against the test files that really run each of a project's functions."""

import argparse
import ast
import json
import random
import statistics
from collections import defaultdict
from pathlib import Path

import answers
import corpora
import packages
import toolchains
from cache import cached_folder, fingerprint
from findings import share
from judging import SCRIPTS, scratch_copy
from shell import BenchError, run

TUNING = (
    *("flask==3.1.2", "Mako==1.3.10", "werkzeug==3.1.3", "jinja2==3.1.6"),
    *("boltons==25.0.0", "funcy==2.0", "networkx==3.4.2", "toolz==1.0.0"),
    *("sqlparse==0.4.4", "pyrsistent==0.20.0"),
)
HELD_OUT = (
    *("click==8.2.1", "petl==1.7.15", "cachetools==5.5.2", "validators==0.34.0"),
    *("tomlkit==0.13.2", "h11==0.14.0", "parso==0.8.4"),
)
FUNCTIONS = 150
FIRST = 5
TRACER = SCRIPTS / "traced_tests.py"
# What the projects' tests import. A project's own copy comes first on the path.
REQUIREMENTS = (
    *("pytest==8.3.5", "asgiref", "sqlparse", "markupsafe", "werkzeug==3.1.3", "jinja2==3.1.6"),
    *("itsdangerous", "blinker", "click==8.2.1", "pygments", "parameterized", "pyyaml", "trio"),
    *("ephemeral-port-reserve", "pytest-timeout"),
)

# A function's file and the line that it starts on.
Function = tuple[str, int]


def project_root(name: str) -> Path:
    if name == "django":
        return corpora.load("usual").origin
    if Path(name).is_dir():
        return Path(name).resolve()
    return packages.cached_package(name, packages.pypi_sources)


def python() -> Path:
    def install(folder: Path) -> None:
        folder.rmdir()  # micromamba insists on making the prefix itself.
        run(["micromamba", "create", "-y", "-p", folder, "-c", "conda-forge", "python=3.12", "pip"])
        run([folder / "bin/python", "-m", "pip", "install", *REQUIREMENTS])

    return cached_folder("judges/python-tracer", install) / "bin/python"


def traced_tests(name: str) -> dict[Function, set[str]]:
    """The test files that run each function."""

    def trace(folder: Path) -> None:
        with scratch_copy(project_root(name)) as copy:
            answer = run([python(), TRACER, copy])
        if not answer:
            raise BenchError(f"no test of {name} ran; add what its tests import to REQUIREMENTS")
        (folder / "answer").write_text(answer)

    folder = cached_folder(f"traced-tests/{Path(name).name}-{fingerprint(TRACER)}", trace)
    tests = defaultdict(set)
    for record in (folder / "answer").read_text().splitlines():
        test, functions = json.loads(record)
        for file, line in functions:
            tests[file, line].add(test)
    return tests


def sample(root: Path, traced: dict[Function, set[str]], seed: int) -> list[Function]:
    """Functions outside the tests that some test runs. The trace also has the bodies of classes."""
    functions = []
    for file in sorted({file for file, _ in traced}.difference(*traced.values())):
        parts = file.split("/")
        if parts[0] in ("test", "examples") or not {"tests", "conftest.py"}.isdisjoint(parts):
            continue
        if not file.endswith(".py") or not (root / file).exists():
            continue
        for node in ast.walk(ast.parse((root / file).read_bytes())):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                functions.append((file, min(each.lineno for each in [node, *node.decorator_list])))
    functions = sorted(set(functions) & set(traced))
    return random.Random(seed).sample(functions, min(FUNCTIONS, len(functions)))


def score(name: str, binary: Path, seed: int, shown: int) -> None:
    root, traced = project_root(name), traced_tests(name)
    suite = set().union(*traced.values())
    functions = sample(root, traced, seed)
    misses, late, shares = [], [], []
    with answers.daemon(binary, root) as client:
        for file, line in functions:
            target, expected = f"{file}:{line}", traced[file, line]
            # Files that were not traced can be judged neither way.
            listed = [t for t in client.call("tests", targets=[target])["tests"] if t in suite]
            shares.append(len(listed) / len(suite))
            if missed := sorted(expected - set(listed)):
                misses.append(f"{target} misses {len(missed)} of {len(expected)}, as {missed[0]}")
            if expected.isdisjoint(listed[:FIRST]):
                late.append(f"{target} starts with {listed[:2]}, and not {min(expected)}")
    true_share = statistics.median(len(traced[each]) / len(suite) for each in functions)
    total = len(functions)
    print(f"{name}: {total} functions, {len(suite)} test files")
    print(f"  lists with no miss                {share(total - len(misses), total)}")
    print(f"  a test that runs it in the first {FIRST} {share(total - len(late), total)}")
    print(f"  median share of the suite         {statistics.median(shares):.0%}")
    print(f"  mean share of the suite           {statistics.mean(shares):.0%}")
    print(f"  median share that really runs it  {true_share:.0%}")
    for finding in misses[:shown] + late[:shown]:
        print(f"    {finding}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", help="`django`, a folder, or NAME==VERSION on PyPI")
    parser.add_argument("--held-out", action="store_true", help="score the held-out projects")
    parser.add_argument("--binary", type=Path, help="use this freshgraph instead of building it")
    parser.add_argument("--seed", type=int, default=0, help="picks the functions")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="print N of the misses")
    parser.add_argument("--prepare", action="store_true", help="only cache the traces")
    arguments = parser.parse_args()
    for name in arguments.projects or (HELD_OUT if arguments.held_out else TUNING):
        if arguments.prepare:
            traced_tests(name)
        else:
            binary = (arguments.binary or toolchains.build_freshgraph()).resolve()
            score(name, binary, arguments.seed, arguments.show)


if __name__ == "__main__":
    main()
