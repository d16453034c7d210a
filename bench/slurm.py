#!/usr/bin/env python3
"""Time jobs on the Slurm cluster that `srun` uses, against plain srun.

The work directory must be shared with the nodes.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from engine import Load, commit_load, run_to_file
from process_cost import Cost, own_cost

MOST_JOBS = 64  # The default limit of a runner.


def run_engine(command: list[str], folder: Path) -> Cost:
    """The CPU time and memory are those of the engine's own process, without srun's."""
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        cost = own_cost(process.pid, poll_seconds=0.005)
    if process.returncode != 0:
        sys.exit("the run failed")
    return cost


def run_plain(load: Load, options: list[str], folder: Path) -> Cost:
    start = time.perf_counter()
    with ThreadPoolExecutor(MOST_JOBS) as pool:
        list(
            pool.map(
                lambda _: run_to_file(["srun", *options, "bash", "-e", "step.sh"], folder), range(load.jobs)
            )
        )
    return Cost(time.perf_counter() - start)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wheelmill", type=Path, required=True, metavar="BINARY")
    parser.add_argument("--work", type=Path, required=True, help="a directory that is shared with the nodes")
    parser.add_argument("--partition")
    arguments = parser.parse_args()
    backend = f"slurm:{arguments.partition}" if arguments.partition else "slurm"
    options = [f"--partition={arguments.partition}"] if arguments.partition else []
    wheelmill = [str(arguments.wheelmill.resolve()), "run", f"--runner=ubuntu-latest={backend}"]

    print("| Work | wheelmill | srun | wheelmill ÷ srun | Overhead a job | Engine CPU | Engine memory |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(dir=arguments.work.resolve()) as name:
        folder = Path(name) / "repository"
        os.environ["WHEELMILL_HOME"] = f"{name}/home"
        for load, runs in ((Load("1 job", 1, 1), 11), (Load("256 cells", 256, 1), 1)):
            commit_load(load, folder)
            pairs = [(run_engine(wheelmill, folder), run_plain(load, options, folder)) for _ in range(runs)]
            ours = sorted((pair[0] for pair in pairs), key=lambda cost: cost.seconds)[runs // 2]
            plain = statistics.median(pair[1].seconds for pair in pairs)
            print(
                f"| {load.name} | {ours.seconds:.2f} s | {plain:.2f} s | {ours.seconds / plain:.1f} "
                f"| {(ours.seconds - plain) / load.jobs * 1000:.0f} ms "
                f"| {ours.cpu_seconds:.2f} s | {ours.megabytes:.0f} MB |",
                flush=True,
            )
    return 0


if __name__ == "__main__":
    sys.exit(main())
