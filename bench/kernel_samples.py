"""Samples the compile processes of running builds, to show whether they keep to the limits."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Sample:
    resident_bytes: int
    running: int
    """The number of processes that are running or ready to run."""


def compile_processes(process: int, is_compile: bool = False) -> Iterator[Sample]:
    """Yield a sample for each descendant of the process that ninja started, directly or not."""
    with contextlib.suppress(OSError):
        directory = Path(f"/proc/{process}")
        start, _, rest = (directory / "stat").read_text().rpartition(")")
        fields = rest.split()
        if is_compile:
            yield Sample(int(fields[21]) * os.sysconf("SC_PAGE_SIZE"), fields[0] == "R")
        for children in directory.glob("task/*/children"):
            with contextlib.suppress(OSError):
                for child in children.read_text().split():
                    yield from compile_processes(int(child), is_compile or start.endswith("(ninja"))


def sample_during(work: Callable[[], None]) -> list[Sample]:
    """Return the totals of all compiles, four times a second while at least one is in progress."""
    samples = []
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        while not future.done():
            if each := list(compile_processes(os.getpid())):
                samples.append(Sample(sum(x.resident_bytes for x in each), sum(x.running for x in each)))
            time.sleep(0.25)
        future.result()
    return samples
