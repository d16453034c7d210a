"""hipcc calls clang, and those calls are cached as whole files."""

import shutil
from pathlib import Path

import pytest
from harness import Machine, Need, write

SOURCE = """#if __gfx90a__
#include "gfx90a.h"
#else
#define VALUE 0
#endif
#include <hip/hip_runtime.h>
__global__ void kernel(int* p) { *p = VALUE; }
"""
FILES = {"setup.py": "", "k.hip": SOURCE, "include/gfx90a.h": "#define VALUE 1"}
# This is how torch calls hipcc. Naming the platform and the GPU keeps hipcc from looking for either.
HIPCC = "HIP_PLATFORM=amd hipcc -fPIC -D__HIP_PLATFORM_AMD__=1 --offload-arch=gfx90a -fno-gpu-rdc -std=c++17"
COMPILE = f"{HIPCC} -I$PWD/include -MD -MF k.d -c $PWD/k.hip -o k.o"


@pytest.fixture
def machine(build: Path, tmp_path: Path, need: Need) -> Machine:
    need(shutil.which("hipcc"), "hipcc")
    return Machine(build, tmp_path)


def test_cells_share_until_a_header_for_one_gpu_changes(machine: Machine, tmp_path: Path) -> None:
    assert machine.run_like_plain(COMPILE, write(tmp_path / "one", FILES)).outcomes == ["compiled"]
    assert machine.run_like_plain(COMPILE, write(tmp_path / "two", FILES)).outcomes == ["reused"]
    changed = write(tmp_path / "three", FILES | {"include/gfx90a.h": "#define VALUE 2"})
    assert machine.outcomes(f"{COMPILE} --offload-arch=gfx908", write(tmp_path / "two", {})) == ["compiled"]
    assert machine.outcomes(f"{COMPILE} --offload-arch=gfx908", changed) == ["compiled"]


def test_an_unknown_llvm_option_is_not_cached(machine: Machine, tmp_path: Path) -> None:
    project = write(tmp_path / "project", {"k.hip": "int i;"})
    [record] = machine.run(f"{HIPCC} -mllvm -print-after=x -nogpuinc -c k.hip", project).records
    assert (record.outcome, record.reason) == ("uncached", "the option -mllvm is not cached")
