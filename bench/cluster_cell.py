#!/usr/bin/env python3
"""Simulate one cell of flash-attention with --compile-on, from the measured times of nvcc's phases.

The job's machine preprocesses each file and compiles its host code. cicc and ptxas run on the workers, in the
pool's order. The simulation leaves out the job's own share of those two, and any wait in Slurm's queue.
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simulated_time import Clock, Pool, Steps

FILES_OF_EACH_KIND, ARCHITECTURES = 24, 4
GIB = 2**30
START_SECONDS = 5  # For srun, and for the tools to arrive.
TRANSFER_SECONDS = 0.3  # For a task's files, in both directions.


@dataclass
class Worker:
    cpus: int
    memory: float


class Cell:
    def __init__(self, samples: list[Any], job_cpus: int, workers: list[Worker]) -> None:
        self.clock = Clock()
        self.job = Pool(self.clock, job_cpus)
        self.workers = [Pool(self.clock, worker.cpus, worker.memory) for worker in workers]
        self.load = [0.0] * len(workers)
        self.last_preprocessed = self.last_device_code = 0.0
        for sample in samples:
            for _ in range(FILES_OF_EACH_KIND):
                self.clock.start(self.compile(sample))
        self.clock.run()

    def on_job(self, seconds: float, priority: int) -> Steps[None]:
        yield self.job.take(priority=priority)
        yield seconds
        self.job.give_back()

    def architecture(self, sample: Any) -> Steps[None]:
        yield max(START_SECONDS - self.clock.now, 0)
        # Without a history, cicc goes before ptxas, and files go in ninja's order.
        for priority, phase in enumerate(("cicc", "ptxas")):
            seconds = sample["seconds"][phase] / sample["architectures"] + TRANSFER_SECONDS
            memory = sample["peak_bytes"][phase] * 1.1
            chosen = self.load.index(min(self.load))
            self.load[chosen] += memory
            yield self.workers[chosen].take(memory, priority)
            yield seconds
            self.workers[chosen].give_back(memory)
            self.load[chosen] -= memory
        self.last_device_code = self.clock.now

    def compile(self, sample: Any) -> Steps[None]:
        seconds = sample["seconds"]
        passes = seconds["preprocess"] * (ARCHITECTURES + 1) / (sample["architectures"] + 1)
        yield from self.on_job(passes + seconds["cudafe++"], priority=1)
        self.last_preprocessed = self.clock.now
        yield from [self.clock.start(self.architecture(sample)) for _ in range(ARCHITECTURES)]
        yield from self.on_job(seconds["host"], priority=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wheelmill", help="not used")
    parser.add_argument(
        "--phases", type=Path, default=Path(__file__).with_name("flash_attention_phases.json")
    )
    options = parser.parse_args()
    samples = list(json.loads(options.phases.read_text()).values())

    chain = max(sum(sample["seconds"].values()) for sample in samples)
    device = (
        sum(s["seconds"]["cicc"] + s["seconds"]["ptxas"] for s in samples)
        * FILES_OF_EACH_KIND
        * ARCHITECTURES
    )
    print(
        f"cicc and ptxas take {device / 3600:.1f} CPU-hours. "
        f"The longest chain of one file is {chain / 60:.1f} min.\n"
    )
    print(
        "| Job's cores | Memory of a node | Last file preprocessed | Last ptxas | Wall time |\n"
        "|---|---|---|---|---|"
    )
    for job_cpus, gibibytes in ((64, 512), (16, 512), (8, 512), (4, 512), (2, 512), (16, 256), (16, 128)):
        # The pool asks for workers of 16 CPUs, with at most 4.5 GiB for each, and uses 90% of that.
        memory = min(gibibytes / 4, 16 * 4.5) * GIB * 0.9
        cell = Cell(samples, job_cpus, [Worker(16, memory) for _ in range(8 * 4)])
        times = (cell.last_preprocessed, cell.last_device_code, cell.clock.now)
        print(f"| {job_cpus} | {gibibytes} GiB | {' | '.join(f'{time / 60:.1f} min' for time in times)} |")


if __name__ == "__main__":
    main()
