#!/usr/bin/env python3
"""Measure shared compilation on flash-attention's kernel files, built through torch's BuildExtension."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from kernel_builds import Build, Cell, Project, Usage, run_builds
from wheel_matrix import existing_path
from workload import CORES, python_version

FILES = [f"flash_fwd_hdim{size}_{kind}_causal_sm80.cu" for size in (32, 64, 96) for kind in ("fp16", "bf16")]
MEMORY = "6G"
Figures = dict[str, object]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--project", type=existing_path, required=True, help="a checkout, with csrc/cutlass; it is only read")
    add("--cuda-home", type=existing_path, required=True, help="CUDA 13, with bin/nvcc, include and lib")
    add("--python", type=existing_path, nargs="+", required=True, help="an interpreter for each cell")
    add(
        "--torch",
        nargs=2,
        required=True,
        metavar="REQUIREMENT",
        help="two requirements, such as torch==2.11.0",
    )
    add("--work", type=Path, required=True, help="the directory for environments, logs and results")
    add("--wheelmill", type=existing_path, required=True, metavar="BINARY", help="the wheelmill to measure")
    add("--files", nargs="+", default=FILES, metavar="NAME", help="files of csrc/flash_attn/src")
    add("--architecture", default="80", metavar="N", help="the one GPU architecture")
    add("--disable", nargs="+", default=[], metavar="FEATURE", help="features to disable, such as ALIBI")
    add("--only", choices=PARTS, nargs="+", default=list(PARTS), help="the parts to run")
    arguments = parser.parse_args()
    sources = [arguments.project / "csrc/flash_attn/src" / name for name in arguments.files]
    for needed in (*sources, arguments.project / "csrc/cutlass/include", arguments.cuda_home / "bin/nvcc"):
        if not needed.exists():
            parser.error(f"{needed} does not exist")
    if missing := [tool for tool in ("uv", "objcopy", "taskset") if shutil.which(tool) is None]:
        parser.error(f"not on PATH: {', '.join(missing)}")
    return arguments


def make_cell(work: Path, interpreter: Path, torch: str) -> Cell:
    cell = Cell(work / "environments" / f"{torch.replace('=', '')}-python{python_version(interpreter)}")
    if not cell.python.exists():
        subprocess.run(["uv", "venv", "--quiet", "--python", interpreter, cell.environment], check=True)
    install = ["uv", "pip", "install", "--quiet", f"--python={cell.python}"]
    subprocess.run([*install, torch, "setuptools", "ninja", "numpy"], check=True)
    return cell


def seconds(*usages: Usage) -> float:
    return round(sum(sum(usage.seconds_by_file.values()) for usage in usages), 2)


def by_file(usage: Usage, plain: Usage) -> Figures:
    return {
        name: {"seconds": round(cost, 2), "of_plain": round(cost / plain.seconds_by_file[name], 4)}
        for name, cost in sorted(usage.seconds_by_file.items())
    }


def check_gpu_code(plain: Usage, *shared: Usage) -> None:
    if any(usage.gpu_code != plain.gpu_code for usage in shared):
        sys.exit("error: a shared object's GPU code differs from plain nvcc's")


def measure_miss(project: Project, cells: list[list[Cell]]) -> Figures:
    """Compare a cache miss with a plain compile.

    Both compile one file at the same time on one CPU, so that other load slows them equally.
    """
    project.empty_cache()
    files, cell = project.files[:1], cells[0][0]
    pinned = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    plain, miss = run_builds(
        project,
        [
            Build("miss-plain", cell, files, pinned, shared=False),
            Build("miss", cell, files, [*pinned, *project.exec_command()]),
        ],
    ).usages
    [hit] = run_builds(project, [Build("hit", cells[0][-1], files, project.exec_command())]).usages
    check_gpu_code(plain, miss, hit)
    return {"plain_seconds": seconds(plain), "miss": by_file(miss, plain), "hit": by_file(hit, plain)}


def measure_matrix(project: Project, cells: list[list[Cell]]) -> Figures:
    def builds(name: str, row: list[Cell], jobs: int, *options: str) -> list[Build]:
        command = project.exec_command(*options)
        return [Build(f"{name}-{i}", cell, project.files, command, jobs) for i, cell in enumerate(row)]

    project.empty_cache()
    # The uncached cell runs at the same time, under the same load. With --cpus=144, only memory limits the
    # number of parallel compiles.
    one_cell = Build("plain", cells[0][0], project.files, [], CORES, shared=False)
    cold = run_builds(project, [one_cell, *builds("cold", cells[0], 144, "--cpus=144", f"--memory={MEMORY}")])
    plain, *first = cold.usages
    [warm] = run_builds(project, builds("warm", cells[0][-1:], CORES)).usages
    check_gpu_code(plain, *first, warm)
    # Run one cell alone, because four cells would keep the cores busy even with MAX_JOBS=1.
    lone = run_builds(project, builds("lone", cells[1][:1], 1))
    second = lone.usages + run_builds(project, builds("second", cells[1][1:], CORES)).usages
    return {
        "plain_seconds": {name: round(cost, 2) for name, cost in sorted(plain.seconds_by_file.items())},
        "one_cell_seconds": seconds(plain),
        "cold": {"seconds": seconds(*first), "of_one_cell": round(seconds(*first) / seconds(plain), 3)},
        "warm": by_file(warm, plain),
        "two_torch_versions": {
            "seconds": seconds(*first, *second),
            "of_one_cell": round(seconds(*first, *second) / seconds(plain), 3),
            "files_with_equal_gpu_code": len(plain.gpu_code.items() & second[0].gpu_code.items()),
        },
        "max_jobs_144": {
            "memory": MEMORY,
            "peak_bytes_of_compiles": max(sample.compile_bytes for sample in cold.samples),
            "peak_bytes_with_pythons": max(sample.all_bytes for sample in cold.samples),
            "most_running": max(sample.running for sample in cold.samples),
        },
        "max_jobs_1": {"cores": CORES, "share_of_cores_with_work": lone.share_busy(CORES)},
    }


PARTS: dict[str, Callable[[Project, list[list[Cell]]], Figures]] = {
    "miss": measure_miss,
    "matrix": measure_matrix,
}


def main() -> None:
    arguments = parse_arguments()
    work = arguments.work.resolve()
    cells = [[make_cell(work, python, torch) for python in arguments.python] for torch in arguments.torch]
    flags = [f"-DFLASHATTENTION_DISABLE_{feature}" for feature in arguments.disable]
    # Without a seed, nvcc puts its process id into symbol names, and objects could not be compared.
    flags += [
        "--frandom-seed=1",
        "-gencode",
        f"arch=compute_{arguments.architecture},code=sm_{arguments.architecture}",
    ]
    project = Project(work, arguments.wheelmill, arguments.cuda_home, arguments.files, flags)
    project.copy_from(arguments.project)
    results: Figures = {"setup": vars(arguments)}
    for part in arguments.only:
        results[part] = PARTS[part](project, cells)
        print(json.dumps({part: results[part]}, indent=2), flush=True)
        (work / "results.json").write_text(json.dumps(results, indent=2, default=str) + "\n")


if __name__ == "__main__":
    main()
