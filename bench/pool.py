#!/usr/bin/env python3
"""Measure the CPU time and memory of the pool of --compile-on, with many queued tasks and many workers.

The workers are real agents on this machine, behind a script that takes the place of ssh. Each task sleeps.
The figures are those of the `exec` process alone.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from process_cost import own_cost

# The last argument of ssh is the remote command.
FAKE_SSH = '#!/bin/sh\nfor command; do :; done\nexec sh -c "$command"\n'
# The compressed input of one cicc run of flash-attention has about this size.
INPUT_BYTES = 700_000


def measure(wheelmill: Path, tasks: int, workers: int, work: Path) -> str:
    runners = "".join(
        f'[runners.w{n}]\nbackend = "ssh"\nhost = "w{n}"\ncpus = 2\nfolder = "{work}/w{n}"\n'
        for n in range(workers)
    )
    (work / "config.toml").write_text(runners)
    variables = os.environ | {
        "PATH": f"{work}:{os.environ['PATH']}",
        "WHEELMILL_HOME": str(work / "home"),
        "WHEELMILL_CONFIG": str(work / "config.toml"),
    }
    launchers = [sys.executable, str(Path(__file__).with_name("stand_in_launchers.py"))]
    launchers += [f"--count={tasks}", f"--input-bytes={INPUT_BYTES}", "/bin/sleep", "1"]
    command = [
        str(wheelmill),
        "exec",
        "--quiet",
        *(f"--compile-on=w{n}" for n in range(workers)),
        "--",
        *launchers,
    ]
    with (work / "out").open("w") as out, subprocess.Popen(command, env=variables, stdout=out) as process:
        cost = own_cost(process.pid, poll_seconds=0.05)
    if process.returncode != 0 or not all(
        task["succeeded"] for task in json.loads((work / "out").read_text())
    ):
        sys.exit("error: a task failed")
    each = cost.cpu_seconds / tasks * 1000
    times = f"{cost.seconds:.1f} s | {cost.cpu_seconds:.2f} s | {each:.1f} ms"
    return f"| {tasks} | {times} | {cost.megabytes:.0f} MB |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wheelmill", type=Path, required=True, metavar="BINARY")
    parser.add_argument("--tasks", type=int, nargs="+", default=[500, 1000, 2000])
    parser.add_argument("--workers", type=int, default=64)
    options = parser.parse_args()
    print("| Tasks | Wall time | CPU time | For each task | Peak memory |\n|---|---|---|---|---|")
    for tasks in options.tasks:
        with tempfile.TemporaryDirectory() as work:
            Path(work, "ssh").write_text(FAKE_SSH)
            Path(work, "ssh").chmod(0o755)
            print(measure(options.wheelmill.resolve(), tasks, options.workers, Path(work)), flush=True)


if __name__ == "__main__":
    main()
