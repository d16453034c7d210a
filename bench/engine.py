#!/usr/bin/env python3
"""Time the engine itself, with its sandbox on, against act in host mode and against plain bash."""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from contestants import act_command

CORES = len(os.sched_getaffinity(0))
SECRET = "TOKEN=a-secret-that-no-line-holds"


@dataclass(frozen=True)
class Load:
    name: str
    jobs: int
    steps: int
    script: str = "echo hello"

    def workflow(self) -> str:
        matrix = f"    strategy: {{matrix: {{n: {list(range(self.jobs))}}}}}\n" if self.jobs > 1 else ""
        steps = f"      - run: {self.script}\n" * self.steps
        return f"on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n{matrix}    steps:\n{steps}"


LONG_LOG = Load("1,000,000 log lines", 1, 1, "seq 1000000")
LONGER_LOG = Load("10,000,000 log lines", 1, 1, "seq 10000000")
LOADS = (Load("1 step", 1, 1), Load("200 steps", 1, 200), Load("64 jobs of 5 steps", 64, 5), LONG_LOG)


def run_to_file(command: list[str], folder: Path) -> None:
    with tempfile.TemporaryFile() as output:
        subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output, check=True
        )


def run_in_bash(load: Load, folder: Path) -> None:
    """Start a shell for each step, as GitHub does, with a job on each core."""
    jobs = [len(range(core, load.jobs, CORES)) for core in range(min(CORES, load.jobs))]
    loops = [f"for ((i = 0; i < {count * load.steps}; i++)); do bash -e step.sh; done" for count in jobs]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda loop: run_to_file(["bash", "-c", loop], folder), loops))


def peak_memory(command: list[str], folder: Path) -> float:
    """Return the peak memory of the program's own process, in MB.

    It is sampled, because rusage would include this process's memory.
    """
    peak = 0
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            if found := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                peak = int(found[1])
            time.sleep(0.001)
    return peak * 1024 / 1e6


def commit_load(load: Load, folder: Path) -> None:
    (folder / ".github/workflows").mkdir(parents=True, exist_ok=True)
    (folder / ".github/workflows/w.yml").write_text(load.workflow())
    (folder / "step.sh").write_text(load.script)
    git = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    for arguments in (["init"], ["add", "--all"], ["commit", "--no-gpg-sign", "--message=Set the load"]):
        run_to_file(git + arguments, folder)


def median_times(load: Load, commands: list[list[str]], folder: Path, runs: int) -> list[float]:
    """Return the median time in ms of each command, and then of bash.

    The commands take turns, and the first round is only a warm-up.
    """
    times: list[list[float]] = [[] for _ in range(len(commands) + 1)]
    for _ in range(runs + 1):
        for samples, command in zip(times, [*commands, None], strict=True):
            start = time.perf_counter()
            run_to_file(command, folder) if command else run_in_bash(load, folder)
            samples.append((time.perf_counter() - start) * 1000)
    return [statistics.median(samples[1:]) for samples in times]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wheelmill", type=Path, required=True, metavar="BINARY")
    parser.add_argument("--runs", type=int, default=5, help="the number of runs; the median is reported")
    arguments = parser.parse_args()
    if shutil.which("act") is None:
        parser.error("act is not on PATH (conda-forge has it)")

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        folder = scratch / "repository"
        os.environ |= {"WHEELMILL_HOME": str(scratch / "home"), "ACT_DISABLE_VERSION_CHECK": "1"}
        wheelmill = [str(arguments.wheelmill.resolve()), "run", "--secret", SECRET]
        act = [*act_command(".github/workflows/w.yml", scratch / "act"), "--secret", SECRET]

        print("| Work | wheelmill | act | bash | act ÷ wheelmill | wheelmill ÷ bash | Engine memory |")
        print("|---|---|---|---|---|---|---|")
        for load in LOADS:
            commit_load(load, folder)
            ours, theirs, plain = median_times(load, [wheelmill, act], folder, arguments.runs)
            times = (
                f"{ours:.0f} ms | {theirs:.0f} ms | {plain:.0f} ms | {theirs / ours:.1f} | {ours / plain:.1f}"
            )
            print(f"| {load.name} | {times} | {peak_memory(wheelmill, folder):.1f} MB |", flush=True)
        commit_load(LONGER_LOG, folder)
        print(f"| {LONGER_LOG.name} | | | | | | {peak_memory(wheelmill, folder):.1f} MB |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
