#!/usr/bin/env python3
"""Compare plain nvcc, ccache, sccache and wheelmill on kernel files of an outside project.

The parts:
  matrix  Build one cell for each environment from an empty cache. Then build the cells of --then, and
          rebuild the first cells after each --edit, with the same cache. Plain nvcc builds one cell.
  hit     Time a warm cache hit on the first file, and take the median.
  miss    Time a cache miss on the first file. All contestants share one CPU at the same time, so that other
          load slows them equally. Only the CPU time is meaningful.
  limits  Check that wheelmill keeps to --memory with MAX_JOBS=144, and uses all CPUs with MAX_JOBS=1.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import caches
from arguments import ListFileParser, existing_path, positive_number, require_tools
from caches import Tool, empty_directory
from extension import (
    Environment,
    Extension,
    add_extension_options,
    add_host_function,
    environment,
    read_extension,
)
from kernel_builds import BuildError, Cell, Cost, in_parallel, measure
from kernel_results import PEERS, Measurement, Results, as_table
from kernel_samples import sample_during
from workload import CORES

CONTESTANTS = ("plain", "wheelmill", *PEERS)
ONE_CELL = "One cell"


@dataclass(frozen=True)
class Benchmark:
    options: argparse.Namespace
    extension: Extension
    work: Path
    results: Results

    @property
    def source(self) -> Path:
        return self.work / "source"

    def cell(self, contestant: str, tool: Tool, where: Environment) -> Cell:
        return Cell(self.extension, self.source, where, tool, self.work / contestant / where.name)

    @contextmanager
    def empty_cache(self, contestant: str, environments: list[Environment]) -> Iterator[Tool]:
        directory = empty_directory(self.work / contestant)
        varying = self.varying_directories(environments) if len(set(environments)) > 1 else []
        if contestant == "sccache":
            with caches.sccache(directory, self.source, varying) as tool:
                yield tool
        elif contestant == "ccache":
            yield caches.ccache(directory, self.source, varying)
        elif contestant == "wheelmill":
            yield caches.wheelmill(self.options.wheelmill, directory)
        else:
            yield Tool()

    def varying_directories(self, environments: list[Environment]) -> list[str]:
        return sorted(
            {path for each in environments for path in (each.site_packages, each.prefix, each.python_headers)}
            | {str(self.source / each.build_temp) for each in environments}
        )


def describe(environments: list[Environment]) -> str:
    pythons = dict.fromkeys(each.python for each in environments)
    torches = dict.fromkeys(each.torch for each in environments)
    return f"Python {' '.join(pythons)}, torch {' '.join(torches)}"


def build_cells(cells: list[Cell], schedule: str, max_parallel: int | None) -> None:
    """ccache and sccache do not wait for another cell's compile, so a staged start gives them more hits."""
    leaders = {cell.environment.torch: cell for cell in reversed(cells)}.values()
    first = [cell for cell in cells if schedule == "together" or cell in leaders]
    for batch in (first, [cell for cell in cells if cell not in first]):
        in_parallel([cell.build for cell in batch], max_parallel)


def run_rounds(benchmark: Benchmark, contestant: str, schedule: str) -> None:
    options = benchmark.options
    rounds = [(describe(options.environments), options.environments, None)]
    if options.then:
        rounds.append((f"Then {describe(options.then)}", options.then, None))
    for number, header in enumerate(options.edit, 1):
        rounds.append((f"Edit {number}, of {Path(header).name}", options.environments, header))

    benchmark.extension.copy_to(benchmark.source)
    with benchmark.empty_cache(contestant, options.environments + options.then) as tool:
        for work, environments, header in rounds:
            if header:
                add_host_function(benchmark.source / header)
            cells = [benchmark.cell(contestant, tool, each) for each in environments]
            cost = measure(tool, partial(build_cells, cells, schedule, options.max_parallel))
            benchmark.results.add(Measurement(work, contestant, schedule, cost))


def measure_matrix(benchmark: Benchmark) -> None:
    options = benchmark.options
    for contestant in options.only:
        if contestant == "plain":
            benchmark.extension.copy_to(benchmark.source)
            cell = benchmark.cell(contestant, Tool(), options.environments[0])
            benchmark.results.add(Measurement(ONE_CELL, contestant, "", measure(cell.tool, cell.build)))
        else:
            for schedule in options.schedules if contestant in PEERS else ["together"]:
                run_rounds(benchmark, contestant, schedule)


def time_calls(cell: Cell, count: int) -> Cost:
    """Return the median cost of a compiler call, with its share of the server's CPU time."""
    counters, server = cell.tool.counters(), cell.tool.server_seconds()
    cpu, wall = zip(*cell.time_compiles(count), strict=True)
    server_share = (cell.tool.server_seconds() - server) / count
    new_counters = dict(cell.tool.counters() - counters)
    return Cost(statistics.median(cpu) + server_share, statistics.median(wall), new_counters)


def measure_hit(benchmark: Benchmark) -> None:
    where = benchmark.options.environments[0]
    benchmark.extension.copy_to(benchmark.source)
    for contestant in benchmark.options.only:
        with benchmark.empty_cache(contestant, [where]) as tool:
            cell = benchmark.cell(contestant, tool, where)
            cost = time_calls(cell, 1)
            if contestant != "plain":
                # The first hit may still fill a cache of file hashes.
                time_calls(cell, 1)
                cost = time_calls(cell, benchmark.options.runs or 21)
            benchmark.results.add(Measurement("A warm hit", contestant, "", cost))


def measure_miss(benchmark: Benchmark) -> None:
    where = benchmark.options.environments[0]
    benchmark.extension.copy_to(benchmark.source)
    costs: dict[str, list[Cost]] = {contestant: [] for contestant in benchmark.options.only}

    def miss(contestant: str, tool: Tool) -> None:
        costs[contestant].append(time_calls(benchmark.cell(contestant, tool, where), 1))

    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for _ in range(benchmark.options.runs or 1):
        with ExitStack() as stack:
            tools = {name: stack.enter_context(benchmark.empty_cache(name, [where])) for name in costs}
            in_parallel([partial(miss, name, tool) for name, tool in tools.items()])
        for contestant, runs in costs.items():
            cpu = statistics.mean(run.cpu_seconds for run in runs)
            counters = sum((Counter(run.counters) for run in runs), Counter[str]())
            benchmark.results.add(Measurement("A cold miss", contestant, "", Cost(cpu, None, dict(counters))))


def measure_limits(benchmark: Benchmark) -> None:
    options = benchmark.options
    benchmark.extension.copy_to(benchmark.source)

    def build(environments: list[Environment], jobs: int, *limits: str) -> None:
        tool = caches.wheelmill(options.wheelmill, empty_directory(benchmark.work / "wheelmill"), *limits)
        in_parallel([partial(benchmark.cell("wheelmill", tool, each).build, jobs) for each in environments])

    def report(line: str) -> None:
        print(line, flush=True)
        with (benchmark.work / "limits.txt").open("a") as file:
            print(line, file=file)

    samples = sample_during(lambda: build(options.environments, 144, "--cpus=144", "--memory=6G"))
    peak = max(sample.resident_bytes for sample in samples)
    report(f"MAX_JOBS=144, --cpus 144 and --memory 6G: the compiles peaked at {peak / 1e9:.1f} GB")
    # Several cells would keep the CPUs busy even with MAX_JOBS=1.
    samples = sample_during(lambda: build(options.environments[:1], 1))
    busy = statistics.mean(min(sample.running, CORES) / CORES for sample in samples)
    report(f"MAX_JOBS=1: the {CORES} CPUs had a runnable compiler {busy:.0%} of the time")


PARTS: dict[str, Callable[[Benchmark], None]] = {
    "matrix": measure_matrix,
    "hit": measure_hit,
    "miss": measure_miss,
    "limits": measure_limits,
}


def parse_arguments() -> argparse.Namespace:
    parser = ListFileParser(__doc__)
    add = parser.add_argument
    add("part", choices=PARTS, help="what to measure")
    add("--work", type=Path, required=True, help="the directory for caches, logs and results.jsonl")
    add("--wheelmill", type=existing_path, required=True, metavar="BINARY", help="the wheelmill to measure")
    add("--only", choices=CONTESTANTS, nargs="+", default=CONTESTANTS, help="the contestants to run")
    add("--runs", type=positive_number, help="how many hits (default: 21) or misses (default: 1) to time")
    add_extension_options(parser)
    add = parser.add_argument_group("the matrix").add_argument
    add("--then", type=environment, nargs="+", default=[], metavar="DIRECTORY", help="further environments")
    add("--edit", nargs="+", default=[], metavar="HEADER", help="add a host function to each header in turn")
    add("--max-parallel", type=positive_number, metavar="N", help="run at most N cells at the same time")
    add(
        "--schedules",
        choices=("together", "staged"),
        nargs="+",
        default=["together"],
        help="how the cells of ccache and sccache start: all together, as wheelmill's do (the default), or "
        "staged, with one cell for each torch version before the others",
    )
    arguments = parser.parse_args()
    for cells in (arguments.environments, arguments.then):
        if len({each.name for each in cells}) != len(cells):
            parser.error("two environments have the same versions of Python and torch")
    return arguments


def main() -> None:
    options = parse_arguments()
    work = options.work.resolve()
    extension = read_extension(options, options.edit, work)
    peers = [name for name in PEERS if name in options.only and options.part != "limits"]
    require_tools(["bwrap", "c++", "ninja", *peers])
    versions = {
        name: subprocess.check_output([name, "--version"], text=True).partition("\n")[0]
        for name in ("c++", str(options.wheelmill), *peers)
    }
    work.mkdir(parents=True, exist_ok=True)
    results = Results(
        work / "results.jsonl", json.loads(json.dumps(asdict(extension), default=str)), versions
    )
    try:
        PARTS[options.part](Benchmark(options, extension, work, results))
    except BuildError as error:
        sys.exit(f"error: {error}")
    if measurements := results.read():
        print("\n" + as_table(measurements, ONE_CELL))


if __name__ == "__main__":
    main()
