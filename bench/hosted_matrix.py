#!/usr/bin/env python3
"""Simulate flash-attention's release matrix on GitHub's runners, from measured phase times.

This is a model. It compiles nothing and contacts nobody. It follows the rules of src/remote for claims, polls
and heartbeats, and GitHub's documented limits. docs/reference/remote-benchmarks.md lists its assumptions.
"""

import argparse
import json
import random
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from results import markdown_table
from simulated_time import Clock, Event, Pool, Steps

PYTHONS, X86_GROUPS, ARM_GROUPS = 4, 8, 6
FILES_OF_EACH_KIND, ARCHITECTURES = 24, 4
CPUS, MEMORY, LIGHT_MEMORY = 4, 0.9 * 16e9, 0.2e9
SETUP_SECONDS, SETUP_SPREAD, FINISH_SECONDS, BUILD_LIMIT_SECONDS = 300, 60, 180, 5 * 3600
REQUEST_SECONDS, BYTES_PER_SECOND = 0.3, 30e6
LIMITS = {"uploads": 200, "downloads": 1500}
SIZE_LIMIT = 10e9
# As in GitHubStore::pace, PollBudget and RemoteLookup.
SHORTEST_POLL, LONGEST_POLL, POLL_SPACING, POLL_BURST, HEARTBEAT, BUSY_POLL = 1, 30, 3, 8, 60, 300


@dataclass(frozen=True)
class Kernel:
    """The CPU seconds of one file. `device` is cicc and ptxas for one architecture."""

    preprocess: float
    front: float
    device: float
    host: float
    memory: float
    size: float


def read_kernels(file: Path, slowdown: float) -> list[Kernel]:
    kernels = []
    for sample in json.loads(file.read_text()).values():
        seconds = {phase: slowdown * value for phase, value in sample["seconds"].items()}
        count = sample["architectures"]
        kernel = Kernel(
            preprocess=seconds["preprocess"] * (ARCHITECTURES + 1) / (count + 1),
            front=seconds["cudafe++"],
            device=(seconds["cicc"] + seconds["ptxas"]) / count,
            host=seconds["host"],
            memory=min(1.1 * max(sample["peak_bytes"].values()), MEMORY),
            size=sample["compressed_object_bytes"] * ARCHITECTURES / count,
        )
        kernels += [kernel] * FILES_OF_EACH_KIND
    return kernels


@dataclass
class Service:
    """Every lookup counts as a download, and every reservation as an upload, whether it succeeds or not."""

    clock: Clock
    requests: dict[str, Counter[int]] = field(default_factory=lambda: {kind: Counter() for kind in LIMITS})
    refused: int = 0
    claims: dict[tuple[int, int], "Job"] = field(default_factory=dict)
    sizes: dict[tuple[int, int], float] = field(default_factory=dict)

    def try_request(self, kind: str) -> Steps[bool]:
        yield REQUEST_SECONDS
        minute = int(self.clock.now // 60)
        self.requests[kind][minute] += 1
        is_allowed = self.requests[kind][minute] <= LIMITS[kind]
        self.refused += not is_allowed
        return is_allowed

    def request(self, kind: str) -> Steps[None]:
        while not (yield from self.try_request(kind)):
            yield 60 - self.clock.now % 60


class Job:
    """A cell with wheelmill. Without a service it shares nothing, but still fills its runner."""

    def __init__(self, clock: Clock, service: Service | None, group: int) -> None:
        self.clock, self.service, self.group = clock, service, group
        self.pool = Pool(clock, CPUS, MEMORY)
        self.held_claims = self.compiled = 0
        self.is_running = True
        self.next_poll = 0.0
        self.status_read: dict[Job, float] = {}

    def build(self, kernels: list[Kernel], order: list[int]) -> Steps[None]:
        if self.service:
            self.clock.start(self.heartbeat(self.service))
        yield from [self.clock.start(self.launcher(number, kernels[number])) for number in order]
        self.is_running = False

    def heartbeat(self, service: Service) -> Steps[None]:
        while self.is_running:
            yield HEARTBEAT
            if self.held_claims > 0:
                yield from service.request("uploads")

    def launcher(self, number: int, kernel: Kernel) -> Steps[None]:
        key, service, has_claim = (self.group, number), self.service, False
        yield self.pool.take(LIGHT_MEMORY)
        yield kernel.preprocess
        if service:
            yield from service.request("downloads")
            if key not in service.sizes and key not in service.claims:
                has_claim = (yield from service.try_request("uploads")) and key not in service.claims
                if has_claim:
                    service.claims[key] = self
                    self.held_claims += 1
            if key in service.sizes or (key in service.claims and not has_claim):
                self.pool.give_back(LIGHT_MEMORY)
                yield from self.wait_for(service, key)
                yield kernel.size / BYTES_PER_SECOND
                return
        yield from self.compile(kernel)
        if service:
            yield from service.request("uploads")
            yield kernel.size / BYTES_PER_SECOND
            service.sizes[key] = kernel.size
            self.held_claims -= has_claim

    def compile(self, kernel: Kernel) -> Steps[None]:
        self.compiled += 1
        yield kernel.front
        turns = [self.pool.take(kernel.memory, priority=-1) for _ in range(ARCHITECTURES)]
        self.pool.give_back(LIGHT_MEMORY)
        unfinished = [ARCHITECTURES]

        def architecture(turn: Event) -> Steps[None]:
            yield turn
            yield kernel.device
            unfinished[0] -= 1
            if unfinished[0] == 0:
                yield kernel.host
            self.pool.give_back(kernel.memory)

        yield from [self.clock.start(architecture(turn)) for turn in turns]

    def reserve_poll(self) -> float:
        self.next_poll = max(self.next_poll, self.clock.now - POLL_BURST * POLL_SPACING) + POLL_SPACING
        return max(self.next_poll - self.clock.now, 0)

    def wait_for(self, service: Service, key: tuple[int, int]) -> Steps[None]:
        clock, started = self.clock, self.clock.now
        while key not in service.sizes:
            holder = service.claims[key]
            if clock.now - self.status_read.get(holder, -HEARTBEAT) >= HEARTBEAT / 3:
                self.status_read[holder] = clock.now
                self.reserve_poll()
                yield from service.request("downloads")
            deadline = clock.now + BUSY_POLL
            yield min(max((clock.now - started) / 16, SHORTEST_POLL), LONGEST_POLL)
            while self.pool.is_saturated and clock.now < deadline:
                yield 2
            yield self.reserve_poll()
            yield from service.request("downloads")
            if key in service.sizes:
                self.next_poll -= POLL_SPACING


def plain_seconds(kernels: list[Kernel], threads: int = 2) -> float:
    """The workflow has MAX_JOBS=1 and NVCC_THREADS=2."""
    return sum(
        (each.preprocess + each.device * ARCHITECTURES) / threads + each.front + each.host for each in kernels
    )


def simulate(kernels: list[Kernel], way: str, with_arm: bool, at_once: int, seed: int) -> list[str]:
    clock, chance = Clock(), random.Random(seed)
    service = Service(clock) if way == "the action" else None
    runners, jobs, durations, ends, reruns = Pool(clock, at_once), [], [], [], [0]

    def run_cell(group: int) -> Steps[None]:
        yield runners.take()
        start = clock.now
        yield SETUP_SECONDS + chance.uniform(-SETUP_SPREAD, SETUP_SPREAD)
        if way == "plain nvcc":
            # The workflow stops a build after five hours. Someone is assumed to run the job again at once.
            stops = int(plain_seconds(kernels) // BUILD_LIMIT_SECONDS)
            reruns[0] += stops
            yield plain_seconds(kernels) + stops * SETUP_SECONDS
        else:
            jobs.append(Job(clock, service, group))
            yield from jobs[-1].build(kernels, chance.sample(range(len(kernels)), len(kernels)))
            reruns[0] += int((clock.now - start) // BUILD_LIMIT_SECONDS)
        yield FINISH_SECONDS
        durations.append(clock.now - start)
        ends.append(clock.now)
        runners.give_back()

    # In the matrix, the system changes slowest, and then the Python version.
    for groups in [range(X86_GROUPS), range(X86_GROUPS, X86_GROUPS + ARM_GROUPS)][: 1 + with_arm]:
        for _ in range(PYTHONS):
            for group in groups:
                clock.start(run_cell(group))
    clock.run()
    compiled = sum(job.compiled for job in jobs) or len(durations) * len(kernels)
    row = [
        len(durations),
        at_once,
        way,
        f"{sum(durations) / 3600:.0f}",
        f"{max(ends) / 3600:.1f}",
        reruns[0],
        compiled,
    ]
    if not service:
        return [*map(str, row), "", "", "", ""]
    stored = sum(service.sizes.values())
    if stored > SIZE_LIMIT:
        raise SystemExit("error: the entries exceed GitHub's size limit, and eviction is not modelled")
    peaks = [max(service.requests[kind].values()) for kind in LIMITS]
    return [*map(str, [*row, *peaks, service.refused]), f"{stored / 1e9:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--wheelmill", help="not used")
    default = Path(__file__).with_name("flash_attention_phases.json")
    parser.add_argument("--phases", type=Path, default=default, help="the output of the benchmark `phases`")
    parser.add_argument("--slowdown", type=float, default=1, help="how much slower a runner's CPU is")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    kernels = read_kernels(options.phases, options.slowdown)
    headings = (
        "Cells, At once, Built with, Runner-hours, Wall hours, Re-runs, Files compiled, Peak uploads a minute"
    )
    rows = [f"{headings}, Peak downloads a minute, Refused requests, Stored GB".split(", ")]
    for with_arm, at_once in ((False, 20), (False, 60), (True, 60)):
        for way in ("plain nvcc", "exec, no store", "the action"):
            rows.append(simulate(kernels, way, with_arm, at_once, options.seed))
    print(markdown_table(rows))


if __name__ == "__main__":
    main()
