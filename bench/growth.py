"""Time generated projects of a usual size and of ten times that, along one dimension each."""

import argparse
import json
import socket
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import rpc
from rows import duration
from shell import BenchError, commit_tree, run
from timing import median_of, seconds
from toolchains import build_freshgraph
from trial import scratch_environment

FACTOR = 10
PER_FILE = 100
SETTLE_SECONDS = 1
COLUMNS = ["Dimension", "Size", "First index", "Save", "Question", "Answer"]
Files = dict[str, str]


def python_users(size: int, header: str, use: str) -> Files:
    body = "".join(f"def user_{number}(thing):\n    {use}\n" for number in range(PER_FILE))
    return {f"users/m{number}.py": header + body for number in range(size // PER_FILE)}


def uses(size: int) -> Files:
    users = python_users(size, "from core import settle\n", "settle()")
    return {"core.py": "def settle():\n    pass\n", **users}


def undecided_uses(size: int) -> Files:
    core = "class Cart:\n    def settle(self):\n        pass\n"
    return {"core.py": core, **python_users(size, "", "thing.settle()")}


def implementers(size: int) -> Files:
    files = {
        "go.mod": "module example.com/shop\n",
        "core/core.go": "package core\n\ntype Settler interface {\n\tSettle()\n}\n",
    }
    for number in range(size // PER_FILE):
        types = (f"type T{n} struct{{}}\n\nfunc (T{n}) Settle() {{}}\n" for n in range(PER_FILE))
        files[f"p{number}/types.go"] = f"package p{number}\n\n" + "\n".join(types)
    return files


def routes(size: int) -> Files:
    files = {"core.py": "from flask import Flask\n\napp = Flask(__name__)\n"}
    for number in range(size // PER_FILE):
        views = (
            f'@app.get("/area{number}/item{n}/<key>")\ndef view_{n}(key):\n    pass\n'
            for n in range(PER_FILE)
        )
        files[f"views/m{number}.py"] = "from core import app\n" + "".join(views)
        requests = (f'fetch("/area{number}/item{n}/1");\n' for n in range(PER_FILE))
        files[f"web/m{number}.js"] = "".join(requests)
    return files


def rules(size: int) -> Files:
    files = {"core.py": "def settle():\n    pass\n", "freshgraph.toml": ""}
    for area in range(size):
        files["freshgraph.toml"] += (
            f'[[rules]]\nfrom = "area{area}"\nmay_not_import = "area{(area + 1) % size}"\n'
        )
        files |= {f"area{area}/m{n}.py": "from core import settle\n" for n in range(20)}
    return files


def submodules(size: int) -> Files:
    files = {"core.py": "def settle():\n    pass\n"}
    for module in range(size):
        files |= {f"modules/s{module}/m{n}.py": "def part():\n    pass\n" for n in range(20)}
    return files


@dataclass(frozen=True)
class Dimension:
    label: str
    usual_size: int
    files: Callable[[int], Files]
    method: str
    params: dict[str, str]


DIMENSIONS = [
    Dimension("Uses of one name", 10_000, uses, "refs", {"target": "settle"}),
    Dimension("Undecided uses", 10_000, undecided_uses, "refs", {"target": "Cart.settle"}),
    Dimension("Implementers, Go", 1000, implementers, "refs", {"target": "Settler"}),
    Dimension("Routes and requests", 1000, routes, "routes", {"url": "/area1/item1/7"}),
    Dimension("Rules", 20, rules, "check", {}),
    Dimension("Submodules", 10, submodules, "diff", {}),
]


def plant(root: Path, files: Files) -> None:
    """Each folder in `modules` becomes a submodule."""
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    for repository in [*root.glob("modules/*"), root]:
        commit_tree(repository)


def measure(binary: Path, root: Path, dimension: Dimension) -> list[float]:
    """The save adds a function to the file that all the others depend on."""
    freshgraph = partial(run, cwd=root, env=scratch_environment(root))
    index = seconds(lambda: freshgraph([binary, "index"]))
    core = next(path for path in (root / "core.py", root / "core/core.go") if path.exists())
    function = "func added{}() {{}}\n" if core.suffix == ".go" else "def added{}():\n    pass\n"
    freshgraph([binary, "start"])
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(json.loads(freshgraph([binary, "status", "--json"]))["socket"])
            stream = connection.makefile("rwb")
            client = rpc.Client(stream, stream)
            time.sleep(SETTLE_SECONDS)

            def save() -> None:
                with core.open("a") as file:
                    file.write(function.format(time.monotonic_ns()))
                client.call("freshness")

            ask = partial(client.call, dimension.method, **dimension.params)
            return [index, *(median_of(11, partial(seconds, work)) for work in (save, ask))]
    finally:
        freshgraph([binary, "stop"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="use this freshgraph instead of building it")
    binary = (parser.parse_args().binary or build_freshgraph()).resolve()
    for cells in (COLUMNS, ["---"] * len(COLUMNS)):
        print(f"| {' | '.join(cells)} |")
    for dimension in DIMENSIONS:
        sizes, figures = [dimension.usual_size, FACTOR * dimension.usual_size], []
        for size in sizes:
            with TemporaryDirectory() as folder:
                root = Path(folder, "project")
                plant(root, dimension.files(size))
                figures.append(measure(binary, root, dimension))
        index, save, answer = (" / ".join(map(duration, row)) for row in zip(*figures, strict=True))
        size_cell = " / ".join(f"{size:,}" for size in sizes)
        cells = [dimension.label, size_cell, index, save, f"`{dimension.method}`", answer]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError) as error:
        sys.exit(f"error: {error}")
