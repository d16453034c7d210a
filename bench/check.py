#!/usr/bin/env python3
"""Time `check` against actionlint on the workflows of some repositories, or list both tools' findings."""

import argparse
import json
import resource
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path


def run(command: list[str]) -> subprocess.CompletedProcess[str]:
    """Accept exit status 1, which both tools use when they have findings."""
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(f"error: {command[0]} failed:\n{done.stderr}")
    return done


def seconds(command: list[str]) -> tuple[float, float]:
    """Return the wall time and the CPU time."""

    def clocks() -> tuple[float, float]:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.monotonic(), usage.ru_utime + usage.ru_stime

    before = clocks()
    run(command)
    after = clocks()
    return after[0] - before[0], after[1] - before[1]


def megabytes(command: list[str]) -> float:
    """Measure with GNU time, because a direct child would inherit this process's peak memory."""
    return int(run(["time", "--quiet", "--format=%M", *command]).stderr.split()[-1]) * 1024 / 1e6


def print_times(ours: list[str], theirs: list[str], runs: int) -> None:
    turns = [seconds(ours) + seconds(theirs) for _ in range(runs)]
    our_wall, our_cpu, their_wall, their_cpu = map(statistics.median, zip(*turns, strict=True))
    print("| | wheelmill | actionlint | actionlint ÷ wheelmill |\n|---|---|---|---|")
    for title, unit, our, their in (
        ("Wall time", "ms", our_wall * 1000, their_wall * 1000),
        ("CPU time", "ms", our_cpu * 1000, their_cpu * 1000),
        ("Memory", "MB", megabytes(ours), megabytes(theirs)),
    ):
        print(f"| {title} | {our:.0f} {unit} | {their:.0f} {unit} | {their / our:.1f} |")


def print_findings(ours: list[str], theirs: list[str]) -> None:
    rows = [
        (Path(one["file"]).resolve(), one["line"], one["severity"], one["rule"], one["message"])
        for one in json.loads(run([*ours, "--format", "json"]).stdout)["findings"]
    ] + [
        (Path(one["filepath"]).resolve(), one["line"], "actionlint", one["kind"], one["message"])
        for one in json.loads(run([theirs[0], "-format", "{{json .}}", *theirs[1:]]).stdout)
    ]
    for row in sorted(rows):
        print(*(" ".join(str(field).split()) for field in row), sep="\t")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path, metavar="REPOSITORY")
    parser.add_argument("--wheelmill", required=True)
    parser.add_argument("--actionlint", default=shutil.which("actionlint"))
    parser.add_argument("--runs", type=int, default=21, help="runs of each tool; the median is reported")
    parser.add_argument("--findings", action="store_true", help="list the findings as tab-separated values")
    options = parser.parse_args()
    if not options.actionlint or not shutil.which("time"):
        parser.error("this needs GNU time, and actionlint on PATH or as --actionlint")
    files = sorted(file for root in options.repositories for file in root.glob(".github/workflows/*.y*ml"))
    if not files:
        parser.error("none of these directories has a workflow in .github/workflows")

    lines = sum(file.read_bytes().count(b"\n") for file in files)
    print(f"{len(files)} workflows, {lines} lines", file=sys.stderr)
    ours = [options.wheelmill, "check", "--ignore", "shellcheck", "--ignore", "pyflakes"]
    theirs = [options.actionlint, "-shellcheck=", "-pyflakes=", *map(str, files)]
    if options.findings:
        # Pass whole repositories. actionlint reports a local action's problems where the action is used, but
        # `check` reports them in the action's own file.
        print_findings([*ours, *map(str, options.repositories)], theirs)
    else:
        print_times([*ours, *map(str, files)], theirs, options.runs)


if __name__ == "__main__":
    main()
