"""nvcc: one kernel is compiled once, and each test changes one thing about it in a directory of its own."""

import os
import shutil
from pathlib import Path

import pytest
from harness import Files, Machine, Need, find_nvcc, object_bytes, write

NVCC = find_nvcc()
KERNEL = """
#ifndef __CUDA_ARCH__
#include "host.h"
int host() { return HOST; }
#elif __CUDA_ARCH__ == 800
#include "sm80.h"
#endif
#ifndef DEVICE
#define DEVICE 0
#endif
__global__ void kernel(float* p) { *p = *p / 3 + DEVICE; }
"""
FILES = {"k.cu": KERNEL, "y/host.h": "#define HOST 1", "y/sm80.h": "#define DEVICE 1"}
ARCHITECTURES = "-gencode arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90"
FLAGS = f"-Ix -Iy {ARCHITECTURES} -c k.cu -o k.o"


@pytest.fixture
def machine(build: Path, tmp_path: Path, need: Need) -> Machine:
    need(NVCC, "nvcc")
    return Machine(build, tmp_path)


@pytest.fixture
def warm(machine: Machine, tmp_path_factory: pytest.TempPathFactory) -> Machine:
    """A machine whose cache holds the unchanged kernel."""
    first = tmp_path_factory.getbasetemp() / "first-kernel"
    if not (first / "objects").exists():
        assert machine.outcomes(f"{NVCC} {FLAGS}", write(first, FILES)) == ["compiled"]
        machine.objects.rename(first / "objects")
    shutil.copytree(first / "objects", machine.objects)
    return machine


def test_the_unchanged_kernel_is_reused(warm: Machine, tmp_path: Path) -> None:
    project = write(tmp_path / "project", FILES)
    assert warm.outcomes(f"{NVCC} {FLAGS}", project) == ["reused"]
    assert warm.outcomes(f"{NVCC} {FLAGS} --threads 4", project) == ["reused"]


# Each change has changed files, extra flags and environment variables.
CHANGES: dict[str, tuple[Files, str, Files]] = {
    "one architecture's header": ({"y/sm80.h": "#define DEVICE 2"}, "", {}),
    "the host pass's header": ({"x/host.h": "#define HOST 2"}, "", {}),
    "a header of the generated code": (
        {"x/fatbinary_section.h": "#include_next <fatbinary_section.h>\nint added = 1;"},
        "",
        {},
    ),
    "host compiler": ({"tools/gcc": '#!/bin/sh\nexec gcc -O2 "$@"'}, "-ccbin tools/gcc", {}),
    "PTXAS_FLAGS": ({}, "", {"PTXAS_FLAGS": "-O0"}),
    "NVVM_FLAGS": ({}, "", {"NVVM_FLAGS": "-O0"}),
    "NV_NVVM_VERSION": ({}, "", {"NV_NVVM_VERSION": "nvvm-latest"}),
    "NVCC_APPEND_FLAGS": ({}, "", {"NVCC_APPEND_FLAGS": "--use_fast_math"}),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_is_a_cache_miss(name: str, warm: Machine, tmp_path: Path) -> None:
    files, flags, variables = CHANGES[name]
    project = write(tmp_path / "project", {**FILES, **files})
    assert warm.run_like_plain(f"{NVCC} {FLAGS} {flags}", project, variables).outcomes == ["compiled"]


# Maps the start of a command to a part of the reason why it is not cached.
REFUSALS = {
    "{nvcc} -Xptxas --options-file,options": "-Xptxas",
    "PTXAS_FLAGS='--options-file options' {nvcc}": "PTXAS_FLAGS",
    "NVCC_APPEND_FLAGS=--keep {nvcc}": "NVCC_APPEND_FLAGS",
    "{nvcc} -Xcompiler -fPIC,-fstack-usage": "-fstack-usage",
    "{nvcc} '-DWHO=$HOME'": "shell would expand",
}


@pytest.mark.parametrize("start", REFUSALS)
def test_what_is_not_understood_is_not_cached(start: str, machine: Machine, tmp_path: Path) -> None:
    project = write(tmp_path / "project", {"k.cu": "int i;", "options": "-O0"})
    [record] = machine.run(start.format(nvcc=NVCC) + " -c k.cu", project).records
    assert (record.outcome, machine.entries()) == ("uncached", [])
    assert REFUSALS[start] in record.reason
    assert (project / "k.o").exists()


def link_toolkit(target: Path) -> Path:
    """Copies the toolkit as a tree of symbolic links, as uv can install it. Returns its nvcc."""
    assert NVCC
    shutil.copytree(Path(NVCC).resolve().parent.parent, target, copy_function=os.symlink)
    return target / "bin/nvcc"


@pytest.mark.parametrize("dependencies", ["--generate-dependencies-with-compile", "-MMD -MP -MT target"])
def test_torch_cells_share(dependencies: str, machine: Machine, tmp_path: Path) -> None:
    """Calls nvcc as torch's BuildExtension does through ninja, with a separate toolkit in each cell."""
    header = "#include <assert.h>\n__device__ inline void check(int* p) { int unused; assert(p); }\n"
    source = "#include <lib/h.h>\n__global__ void kernel(int* p) { check(p); }\n"
    made = []
    for version in ("3.9", "3.12"):
        packages = tmp_path / f"python{version}/site-packages"
        nvcc = link_toolkit(packages / "nvidia/cu13")
        include = write(packages / "torch/my include", {"lib/h.h": header})
        project = write(tmp_path / "project", {"setup.py": "", "csrc/k.cu": source})
        temp = write(project / f"build/temp.linux-x86_64-cpython-{version}", {})
        command = (
            f"{nvcc} {dependencies} --dependency-output {temp}/k.d '-I{include}' -c {project}/csrc/k.cu "
            f"-o {temp}/k.o --compiler-options \"'-fPIC'\" -O3 -g -lineinfo --no-compress "
            "-Xptxas=-O2 --threads 2 '-DABI=\"_gcc\"' -gencode=arch=compute_80,code=sm_80 -std=c++17"
        )
        ran = machine.run(command, temp)
        made.append((ran.outcomes, object_bytes(temp / "k.o")))
    assert made[1] == (["reused"], made[0][1])
    assert b"site-packages/torch/my include/lib/h.h\0" in made[0][1]

    rule = (temp / "k.d").read_text()
    plain = machine.run(command, temp, plain=True)
    assert f"{include}/lib/h.h" in plain.messages
    assert (ran.messages, rule) == (plain.messages, (temp / "k.d").read_text())


def test_a_setting_of_the_toolkits_profile_is_in_the_key(machine: Machine, tmp_path: Path) -> None:
    nvcc = link_toolkit(tmp_path / "toolkit")
    profile = nvcc.with_name("nvcc.profile")
    text = profile.read_text()
    profile.unlink()
    project = write(tmp_path / "project", {"k.cu": "int i;"})
    for value in ("1", "2"):
        profile.write_text(f"{text}\nNEW_SETTING = {value}\n")
        [record] = machine.run(f"{nvcc} -c k.cu", project).records
        assert (record.outcome, record.reason) == ("compiled", "")


PRIVATE_KERNEL = "static __global__ void k() {}\nstatic auto* p = k;"
LINK = f"{NVCC} -dlink x/k.o y/k.o -o device.o --cudadevrt none && ld -r x/k.o y/k.o device.o -o all.o"


@pytest.mark.parametrize(
    ("flag", "top", "second"),
    [("-c", ".", "reused"), ("-dc", ".", "compiled"), ("-dc", "pip-req-build-12345678", "compiled")],
)
def test_copies_of_a_file_link_together(
    flag: str, top: str, second: str, machine: Machine, tmp_path: Path
) -> None:
    """Each copy is in a project of its own, so the two look like one file in two cells."""
    write(tmp_path / top, {"setup.py": ""})
    for name, outcome in (("x", "compiled"), ("y", second)):
        directory = write(tmp_path / top / name, {"pyproject.toml": "", "k.cu": PRIVATE_KERNEL})
        assert machine.outcomes(f"{NVCC} {flag} k.cu", directory) == [outcome]
    assert machine.outcomes(LINK, tmp_path / top) == []


def test_variants_of_one_file_link_together(machine: Machine, tmp_path: Path) -> None:
    for name in "xy":
        project = write(tmp_path / "project", {"k.cu": PRIVATE_KERNEL, "config.h": f"#define NAME {name}"})
        machine.outcomes(f"{NVCC} -dc -include config.h k.cu && mkdir {name} && mv k.o {name}", project)
    assert machine.outcomes(LINK, project) == []
