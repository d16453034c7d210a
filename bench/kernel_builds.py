"""Builds an extension in several cells, each of which sees the source and its own `build` at one path."""

import json
import resource
import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from caches import Tool, empty_directory, neutral_environment
from extension import Environment, Extension, object_path
from results import machine_cpu_seconds
from workload import CORES

# Runs a command several times, and writes the CPU and wall time of each run. Its arguments are the file for
# the times, the number of runs, the command's output file, and the command.
REPEAT = """\
import json, os, sys, time
result, count, output, *command = sys.argv[1:]
times = []
for _ in range(int(count)):
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    times.append((usage.ru_utime + usage.ru_stime, time.perf_counter() - start))
    if status != 0:
        sys.exit(1)
    os.remove(output)
with open(result, "w") as file:
    json.dump(times, file)
"""


class BuildError(Exception):
    pass


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float | None
    counters: dict[str, int]
    other_cpu_seconds: float | None = None
    """What the rest of the machine used meanwhile. If this is large, the wall time means little."""


@dataclass(frozen=True)
class Cell:
    extension: Extension
    source: Path
    environment: Environment
    tool: Tool
    directory: Path
    """Holds the cell's log and its build directory."""

    def compile_command(self, file: str) -> list[str]:
        command = self.extension.command(self.source, file, self.environment, self.tool.nvcc_dependencies)
        return [*self.tool.before_compiler, *command]

    def private_path(self, path: Path) -> Path:
        """Return where a path in the cell's build directory is, for a process outside the cell."""
        return self.directory / path.relative_to(self.source)

    def prepare(self) -> None:
        """Make an empty build directory with a file for ninja."""
        empty_directory(self.directory)
        lines = ["rule compile", "  command = $words"]
        for file in self.extension.files:
            output = object_path(self.source, file, self.environment)
            self.private_path(output).parent.mkdir(parents=True, exist_ok=True)
            target = str(output).replace("$", "$$").replace(" ", "$ ").replace(":", "$:")
            words = shlex.join(self.compile_command(file)).replace("$", "$$")
            lines += [f"build {target}: compile", f"  words = {words}"]
        (self.directory / self.environment.build_temp / "build.ninja").write_text("\n".join(lines) + "\n")

    def run(self, command: list[str]) -> None:
        mounts = ["--dev-bind", "/", "/", "--bind", self.directory / "build", self.source / "build"]
        start = ["--die-with-parent", "--chdir", self.source / self.environment.build_temp]
        with (self.directory / "log").open("w") as log:
            done = subprocess.run(
                ["bwrap", *map(str, mounts), *map(str, start), *self.tool.before_build, *command],
                env=neutral_environment() | self.tool.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        if done.returncode != 0:
            raise BuildError(f"the build failed; see {log.name}")

    def build(self, jobs: int = CORES) -> None:
        self.prepare()
        self.run(["ninja", "-v", "-k0", f"-j{jobs}"])

    def time_compiles(self, count: int) -> list[tuple[float, float]]:
        """Compile the first file `count` times, and return the CPU and wall time of each compiler call."""
        self.prepare()
        file, times = self.extension.files[0], self.directory / "times.json"
        output = object_path(self.source, file, self.environment)
        timer = [sys.executable, "-S", "-c", REPEAT, str(times), str(count), str(output)]
        self.run([*timer, *self.compile_command(file)])
        return json.loads(times.read_text())


def in_parallel(tasks: list[Callable[[], object]], most: int | None = None) -> None:
    with ThreadPoolExecutor(most or max(len(tasks), 1)) as pool:
        for future in [pool.submit(task) for task in tasks]:
            future.result()


def measure(tool: Tool, work: Callable[[], None]) -> Cost:
    """Return the cost of all the processes that `work` runs, and of the tool's server."""

    def cpu_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime + tool.server_seconds()

    counters = tool.counters()
    cpu, wall, machine = cpu_seconds(), time.monotonic(), machine_cpu_seconds()
    work()
    cpu, wall, machine = cpu_seconds() - cpu, time.monotonic() - wall, machine_cpu_seconds() - machine
    return Cost(cpu, wall, dict(tool.counters() - counters), max(machine - cpu, 0))
