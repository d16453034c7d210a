#!/usr/bin/env python3
"""Time the built-in actions that every cell repeats, against plain commands for the same work."""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from arguments import positive_number
from results import markdown_table

Step = dict[str, object]

MAKE_FILES = """
import os, sys
for number in range(int(sys.argv[1])):
    os.makedirs(f"files/{number // 100}", exist_ok=True)
    with open(f"files/{number // 100}/{number}.txt", "w") as file:
        file.write(f"{number:0999}\\n")
"""


def timed_steps(python: str, files: int) -> dict[str, Step]:
    return {
        f"`setup-python` {python}": {"uses": "actions/setup-python@v6", "with": {"python-version": python}},
        "`python -m venv`": {"run": "python -m venv environment"},
        f"`upload-artifact`, {files:,} files of 1 kB": {
            "uses": "actions/upload-artifact@v7",
            "with": {"path": "files"},
        },
        "`download-artifact`, the same files": {
            "uses": "actions/download-artifact@v8",
            "with": {"path": "downloaded"},
        },
        "`cp -r`, the same files": {"run": "cp -r files copied"},
    }


def workflow(timed: dict[str, Step], files: int) -> str:
    """The job prints the time before and after each timed step."""
    clock: Step = {"run": 'echo "clock=$EPOCHREALTIME"'}
    steps: list[Step] = [{"run": f"python3 - {files} <<'END'{MAKE_FILES}END"}, clock]
    for step in timed.values():
        steps += [step, clock]
    steps.append({"run": "diff -r files downloaded"})
    return json.dumps({"on": "push", "jobs": {"a": {"runs-on": "ubuntu-latest", "steps": steps}}})


def step_seconds(wheelmill: Path, repository: Path) -> list[float]:
    run = subprocess.run([wheelmill, "run", "--offline"], cwd=repository, capture_output=True, text=True)
    if run.returncode != 0:
        sys.exit(run.stdout + run.stderr)
    words = (run.stdout + run.stderr).split()
    clocks = [float(word.removeprefix("clock=")) for word in words if word.startswith("clock=")]
    return [after - before for before, after in itertools.pairwise(clocks)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wheelmill", type=Path, required=True, metavar="BINARY")
    parser.add_argument("--runs", type=positive_number, default=5, help="the median run is reported")
    parser.add_argument("--files", type=positive_number, default=50_000, help="the files in the artifact")
    parser.add_argument("--python", default="3.11", help="a Python version that this machine has")
    arguments = parser.parse_args()

    timed = timed_steps(arguments.python, arguments.files)
    with tempfile.TemporaryDirectory() as name:
        repository = Path(name) / "repository"
        (repository / ".github/workflows").mkdir(parents=True)
        (repository / ".github/workflows/w.yml").write_text(workflow(timed, arguments.files))
        os.environ["WHEELMILL_HOME"] = f"{name}/home"
        runs = [step_seconds(arguments.wheelmill.resolve(), repository) for _ in range(arguments.runs)]
    medians = [f"{statistics.median(samples):.2f} s" for samples in zip(*runs, strict=True)]
    print(markdown_table([["Step", "Time"], *map(list, zip(timed, medians, strict=True))]))
    return 0


if __name__ == "__main__":
    sys.exit(main())
