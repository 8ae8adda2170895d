"""Work on a whole graph's worth of written text."""

import json
import shutil
import time

from timing import Figures, median_of, seconds
from trial import Trial
from watchers import daemon

SUMMARY = (
    "A sentence about as long as those that a model writes, on what {} does and what it is for."
)


def with_annotations(trial: Trial) -> Figures:
    """Every published node has a summary, adopted from Understand-Anything's folder."""
    trial.reset_and_sync()
    graph = json.loads(trial.output(["export", "--significant"]))
    for node in graph["nodes"]:
        del node["summaryState"]
        node["summary"] = SUMMARY.format(node["name"])
    folder = trial.root / ".ua"
    try:
        with daemon(trial) as running:
            folder.mkdir()
            (folder / "knowledge-graph.json").write_text(json.dumps(graph))
            # Unlike a sync, this waits for an adoption that runs in the background.
            adoption = seconds(lambda: running.client.call("index"))

            def save() -> float:
                time.sleep(0.02)
                path = trial.workload.mid_size_file
                return seconds(lambda: running.wait_for(trial.append_function(path)))

            saving = median_of(50, save)
        trial.seconds(trial.tool.sync)
        restart = median_of(5, lambda: trial.seconds(trial.tool.sync))
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        (trial.store / "annotations.jsonl").unlink(missing_ok=True)
    return {"adopt": adoption, "save-annotated": saving, "restart-annotated": restart}


def merge(trial: Trial) -> Figures:
    """The whole graph, as one batch file."""
    trial.reset_and_sync()
    folder = trial.root.parent / "batches"
    folder.mkdir(exist_ok=True)
    (folder / "batch-1.json").write_text(trial.output(["export"]))
    return {"merge": median_of(3, lambda: trial.seconds(["merge", folder]))}
