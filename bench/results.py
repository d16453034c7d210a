"""Times a contestant, and presents the results as a table and as JSON."""

import json
import os
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass(frozen=True)
class Counts:
    """The number of source files for each cache outcome."""

    compiled: int
    reused: int
    uncached: int


@dataclass(frozen=True)
class Timing:
    succeeded: bool
    wall_seconds: float
    cpu_seconds: float


@dataclass(frozen=True)
class Result:
    contestant: str
    timing: Timing
    counts: Counts | None
    statistics: object
    """The contestant's own statistics, unchanged."""


def machine_cpu_seconds() -> float:
    """Return the busy time of the whole machine.

    getrusage would miss daemons, and orphaned processes in a sandbox.
    """
    user, nice, system, _idle, _iowait, irq, softirq = map(int, Path("/proc/stat").read_text().split()[1:8])
    return (user + nice + system + irq + softirq) / os.sysconf("SC_CLK_TCK")


def timed(work: Callable[[], bool]) -> Timing:
    wall, cpu = time.monotonic(), machine_cpu_seconds()
    succeeded = work()
    return Timing(succeeded, round(time.monotonic() - wall, 2), round(machine_cpu_seconds() - cpu, 2))


def wall_ratio(result: Result, results: list[Result]) -> float | None:
    """Return the wall time divided by wheelmill's, or None if either run failed."""
    for baseline in results:
        if baseline.contestant == "wheelmill" and baseline.timing.succeeded and result.timing.succeeded:
            return round(result.timing.wall_seconds / baseline.timing.wall_seconds, 2)
    return None


def as_json(setup: dict[str, object], results: list[Result]) -> str:
    entries = [{**asdict(result), "wall_ratio": wall_ratio(result, results)} for result in results]
    return json.dumps({"setup": setup, "results": entries}, indent=2, default=str) + "\n"


def as_table(results: list[Result]) -> str:
    rows = [["Contestant", "Result", "Wall (s)", "CPU (s)", "Compiled", "Reused", "Uncached", "Wall ratio"]]
    for result in results:
        timing, ratio = result.timing, wall_ratio(result, results)
        rows.append(
            [
                result.contestant,
                "success" if timing.succeeded else "failure",
                f"{timing.wall_seconds:.1f}",
                f"{timing.cpu_seconds:.1f}",
                *(map(str, asdict(result.counts).values()) if result.counts else ["-"] * 3),
                "-" if ratio is None else f"{ratio:.2f}",
            ]
        )
    return markdown_table(rows)


def markdown_table(rows: list[list[str]]) -> str:
    """The first row holds the headings."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)
