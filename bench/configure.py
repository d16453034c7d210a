#!/usr/bin/env python3
"""Time a CMake configure with 40 compiler probes, with the plain compiler and under `wheelmill exec`."""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HEADERS = "stdio stdlib string unistd fcntl errno signal pthread dlfcn missing"
FUNCTIONS = "malloc memcpy strdup mmap fork pipe getpid posix_memalign sysconf missing"
TYPES = "char short int long float double size_t off_t ssize_t missing_t"
FLAGS = "-Wall -Wextra -Wshadow -Wconversion -fPIC -fno-plt -fopenmp -funroll-loops -pthread -fmissing"


def project_text(*, with_includes: bool) -> str:
    lines = ["cmake_minimum_required(VERSION 3.16)", "project(probes C CXX)"]
    lines += [
        f"include(Check{name})" for name in ("IncludeFile", "FunctionExists", "TypeSize", "CXXCompilerFlag")
    ]
    if with_includes:
        lines.append("set(CMAKE_REQUIRED_INCLUDES ${CMAKE_SOURCE_DIR})")
    lines += [f"check_include_file({name}.h HEADER_{name})" for name in HEADERS.split()]
    lines += [f"check_function_exists({name} FUNCTION_{name})" for name in FUNCTIONS.split()]
    lines += [f"check_type_size({name} TYPE_{name})" for name in TYPES.split()]
    lines += [f"check_cxx_compiler_flag({flag} FLAG_{i})" for i, flag in enumerate(FLAGS.split())]
    return "\n".join(lines) + "\n"


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def configure(prefix: list[str], project: Path, generator: str) -> tuple[float, float, list[str]]:
    """Return the wall time, the CPU time and the probes' results. The compile cache starts empty."""
    with tempfile.TemporaryDirectory(prefix="configure-") as scratch:
        command = [*prefix, "cmake", "-S", str(project), "-B", f"{scratch}/build", "-G", generator]
        variables = os.environ | {"WHEELMILL_HOME": f"{scratch}/home"}
        wall, cpu = time.perf_counter(), children_cpu_seconds()
        output = subprocess.run(command, env=variables, capture_output=True, text=True, check=True).stdout
        results = [line for line in output.splitlines() if " - " in line]
        return time.perf_counter() - wall, children_cpu_seconds() - cpu, results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wheelmill", type=Path, required=True, metavar="BINARY")
    parser.add_argument("--runs", type=int, default=5, help="the number of runs; the median is reported")
    parser.add_argument("--generator", default="Unix Makefiles", help="CMake's generator")
    arguments = parser.parse_args()
    wheelmill = [str(arguments.wheelmill.resolve()), "exec", "--"]

    print("| Probes | Plain: wall | CPU | wheelmill: wall | CPU | Wall ratio |\n|---|---|---|---|---|---|")
    for name, with_includes in (("With system headers only", False), ("With an include directory", True)):
        with tempfile.TemporaryDirectory(prefix="project-") as project:
            Path(project, "CMakeLists.txt").write_text(project_text(with_includes=with_includes))
            # The two take turns, so that a change in the machine's load affects both.
            rounds = [
                [configure(prefix, Path(project), arguments.generator) for prefix in ([], wheelmill)]
                for _ in range(arguments.runs)
            ]
        if any(plain[2] != ours[2] for plain, ours in rounds):
            sys.exit("error: a probe gave another result under wheelmill")
        medians = []
        for runs in zip(*rounds, strict=True):
            medians += [statistics.median(run[0] for run in runs), statistics.median(run[1] for run in runs)]
        times = " | ".join(f"{seconds:.2f} s" for seconds in medians)
        print(f"| {name} | {times} | {medians[2] / medians[0]:.2f} |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
