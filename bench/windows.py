#!/usr/bin/env python3
"""Time a cache hit of the Windows launcher against plain nvcc.exe, under wine, for one generated kernel file.

`python3 tests/windows/machine.py DIRECTORY` makes a stand-in for MSVC, and prints its value for --cl.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from arguments import require_tools

# The stand-in has no C++ library, so the work comes from unrolled loops.
KERNEL = """template <int N> __global__ void mix(float* values) {
  float a = values[threadIdx.x];
#pragma unroll
  for (int i = 0; i < 64; ++i) a = sinf(a * N + values[i]) / (a + i);
  values[threadIdx.x] = a;
}
"""
FLAGS = (
    "--use-local-env -c k.cu -o k.obj -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90"
)


def windows_path(path: Path) -> str:
    return "Z:" + str(path.resolve()).replace("/", "\\")


def start(command: list[str], variables: dict[str, str], work: Path) -> "subprocess.Popen[bytes]":
    # A pipe would be kept open by wine's services.
    with (work / "log").open("a") as log:
        return subprocess.Popen(
            ["wine", *command], env=variables, cwd=work, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )


def seconds_of(command: list[str], variables: dict[str, str], work: Path) -> float:
    started = time.monotonic()
    if start(command, variables, work).wait() != 0:
        raise SystemExit((work / "log").read_text())
    return time.monotonic() - started


def measure(options: argparse.Namespace, work: Path) -> None:
    variables = dict(
        os.environ, WINEPREFIX=str(work / "wine"), WINEDEBUG="-all", WINEDLLOVERRIDES="mscoree,mshtml="
    )
    variables |= {"WINEPATH": windows_path(options.cl), "WHEELMILL_HOME": windows_path(work / "home")}
    variables |= {"CUDA_HOME": windows_path(options.cuda), "WHEELMILL_REMOTE": ""}
    seconds_of(["wineboot"], variables, work)
    programs = options.wheelmill.resolve().parents[1] / "libexec/wheelmill/windows-x86_64"
    served = work / "cache"
    server = start([str(programs / "wheelmill-cache.exe"), windows_path(served)], variables, work)
    try:
        while server.poll() is None and not (served / "environment.json").exists():
            time.sleep(0.05)
        variables |= json.loads((served / "environment.json").read_text()) | {"WHEELMILL_CPUS": "1"}
        uses = "".join(f"template __global__ void mix<{n}>(float*);\n" for n in range(options.kernels))
        (work / "k.cu").write_text(KERNEL + uses)
        plain = seconds_of([windows_path(options.cuda / "bin/nvcc.exe"), *FLAGS.split()], variables, work)
        times = [seconds_of([variables["PYTORCH_NVCC"], *FLAGS.split()], variables, work) for _ in range(7)]
    finally:
        (served / "stop").touch()
        server.wait()
        subprocess.run(["wineserver", "--kill"], env=variables, check=False)
    print("| Compile | Wall time | ÷ plain nvcc |\n|---|---|---|")
    rows = {
        "Plain nvcc": plain,
        "A miss": times[0],
        "The first hit, which is checked": times[1],
        "A later hit": statistics.median(times[2:]),
    }
    for name, seconds in rows.items():
        print(f"| {name} | {seconds:.1f} s | {seconds / plain:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wheelmill", type=Path, required=True, metavar="BINARY")
    parser.add_argument("--cl", type=Path, required=True, metavar="DIRECTORY")
    parser.add_argument("--cuda", type=Path, required=True, metavar="DIRECTORY", help="a toolkit for Windows")
    parser.add_argument("--kernels", type=int, default=3)
    options = parser.parse_args()
    require_tools(["wine"])
    with tempfile.TemporaryDirectory() as work:
        measure(options, Path(work))


if __name__ == "__main__":
    main()
