"""Caching of nvcc's phases, with each toolkit: what is reused, and that the object matches plain nvcc's."""

import os
import re
import shutil
from pathlib import Path

import pytest
from harness import Machine, Need, find_nvcc, find_nvcc_12, object_bytes, wait_until, write

SM_80 = "-gencode arch=compute_80,code=sm_80"
SM_90 = "-gencode arch=compute_90,code=sm_90"
# Names in an unnamed namespace contain nvcc's module id.
KERNEL = """#include <lib/h.h>
namespace {
__device__ int count;
template <int N> __global__ void hidden(float* p) { count = N; *p = scale(*p); }
}
__global__ void kernel(float* p) { *p /= 3; }
void launch(float* p) { hidden<2><<<1, 1>>>(p); }
"""
HEADER = "__device__ inline float scale(float x) { int unused; return x * 2; }\n"
FILES = {"setup.py": "", "k.cu": KERNEL, "include/lib/h.h": HEADER}


@pytest.fixture(params=["13", "12"])
def nvcc(request: pytest.FixtureRequest, need: Need) -> str:
    found = find_nvcc() if request.param == "13" else find_nvcc_12()
    need(
        found, "nvcc" if request.param == "13" else "micromamba, or WHEELMILL_TEST_CUDA12 to name an nvcc 12"
    )
    return f"{found} -Iinclude"


@pytest.fixture
def machine(build: Path, tmp_path: Path) -> Machine:
    machine = Machine(build, tmp_path)
    for variables in (machine.plain, machine.shared):
        variables["TMPDIR"] = str(write(tmp_path / "my tmp", {}))
    return machine


def reused(machine: Machine, command: str, directory: Path, *, like_plain: bool = True) -> int:
    """How many phases a compile took from the cache."""
    ran = machine.run_like_plain(command, directory) if like_plain else machine.run(command, directory)
    assert ran.outcomes == ["compiled"], ran
    return int(ran.records[0].reason.split()[0]) if ran.records[0].reason else 0


def test_each_architecture_is_compiled_once(nvcc: str, machine: Machine, tmp_path: Path) -> None:
    project = write(tmp_path / "project", FILES)
    assert reused(machine, f"{nvcc} -c k.cu -MD {SM_80} {SM_90}", project) == 0
    assert reused(machine, f"{nvcc} -c k.cu {SM_80} -o other.o", project) == 2
    # Only ptxas for sm_86 is new.
    more = f"{SM_90} -gencode arch=compute_80,code=[sm_80,sm_86,compute_80]"
    assert reused(machine, f"{nvcc} -c k.cu {more}", project) == 4
    assert len(list(machine.objects.glob("v1/phases/*/*"))) == 5
    assert list((tmp_path / "my tmp").iterdir()) == []


def test_a_header_that_changes_no_device_code_shares_ptxas(
    nvcc: str, machine: Machine, tmp_path: Path
) -> None:
    project = write(tmp_path / "project", FILES)
    command = f"{nvcc} -c k.cu {SM_80}"
    assert reused(machine, command, project, like_plain=False) == 0
    write(project, {"include/lib/h.h": f"struct NewInThisTorch;\n{HEADER}"})
    assert reused(machine, f"{command} -DPYBIND11_ABI=1", project, like_plain=False) == 1
    write(project, {"include/lib/h.h": HEADER.replace("2", "5")})
    assert reused(machine, command, project, like_plain=False) == 0
    assert reused(machine, f"{command} -Xptxas -O0", project, like_plain=False) == 1


def test_cub_depends_on_the_list_of_architectures_and_misses(
    nvcc: str, machine: Machine, tmp_path: Path
) -> None:
    source = "#include <cub/util_namespace.cuh>\nCUB_NAMESPACE_BEGIN __global__ void k() {} CUB_NAMESPACE_END"
    project = write(tmp_path / "project", {"k.cu": source})
    assert reused(machine, f"{nvcc} -w -c k.cu {SM_80} {SM_90}", project, like_plain=False) == 0
    assert reused(machine, f"{nvcc} -w -c k.cu {SM_80}", project) == 0


def test_cells_in_other_directories_share_phases_and_pass_verification(
    nvcc: str, machine: Machine, tmp_path: Path
) -> None:
    """Line tables and nvcc's hash of the path differ between the directories, and the messages name them."""
    command = f"{nvcc.split()[0]} -I$PWD/include -c $PWD/k.cu -lineinfo -g -Xfatbin -compress-all"
    first, second = (write(tmp_path / name, FILES) for name in ("one", "second"))
    assert reused(machine, f"{command} {SM_80} -arch=sm_90", first, like_plain=False) == 0
    machine.shared["WHEELMILL_VERIFY_PERCENT"] = "100"
    ran = machine.run(f"{command} -arch=sm_90", second)
    assert [(record.outcome, record.reason) for record in ran.records] == [
        ("compiled", "2 of 2 device phases were reused")
    ], ran.messages
    assert f"{second}/include/lib/h.h" in ran.messages and str(first) not in ran.messages
    [record] = machine.run(f"{command} -arch=sm_90", second).records
    assert (record.outcome, record.reason.split(";")[0]) == ("reused", "verified")


def test_host_code_sees_its_own_path_and_device_code_is_still_shared(
    nvcc: str, machine: Machine, tmp_path: Path
) -> None:
    source = """#include <assert.h>
template <int N> __global__ void k(int* p) { assert(p); }
const char* launch() { k<1><<<1, 1>>>(nullptr); return __FILE__; }
"""
    for name, phases in (("one", 0), ("second", 2)):
        project = write(tmp_path / name, {"setup.py": "", "k.cu": source})
        assert reused(machine, f"{nvcc} -c $PWD/k.cu {SM_80}", project, like_plain=False) == phases
        paths = set(re.findall(rb"/[^\0]*/k\.cu", (project / "k.o").read_bytes()))
        assert paths == {f"{project}/k.cu".encode()}


@pytest.mark.parametrize(
    "use",
    [
        "struct S { char name[sizeof(__FILE__)]; int n; };\n__global__ void k(S s, int* p) { *p = s.n; }",
        "template <int N> __global__ void k() {}\n"
        "template <int N> void launch(const char (&)[N]) { k<N><<<1, 1>>>(); }\n"
        "void f() { launch(__FILE__); }",
    ],
    ids=["a layout", "a kernel's name"],
)
def test_device_code_agrees_with_host_code_on_the_path(
    use: str, nvcc: str, machine: Machine, tmp_path: Path
) -> None:
    project = write(tmp_path / "project", {"setup.py": "", "k.cu": use})
    assert machine.run_like_plain(f"{nvcc} -c $PWD/k.cu {SM_80}", project).outcomes == ["compiled"]
    assert machine.outcomes(f"{nvcc} -c $PWD/k.cu {SM_80}", project) == ["reused"]


def test_a_file_with_no_external_name_gets_a_seed(nvcc: str, machine: Machine, tmp_path: Path) -> None:
    """nvcc would name its kernel after the time and the process id."""
    source = (
        "namespace { __global__ void k() {} }\nstatic void run() { k<<<1, 1>>>(); }\nstatic auto* p = run;"
    )
    project = write(tmp_path / "project", {"k.cu": source})
    assert reused(machine, f"{nvcc} -w -c k.cu {SM_80} {SM_90}", project, like_plain=False) == 0
    assert reused(machine, f"{nvcc} -w -c k.cu {SM_90}", project, like_plain=False) == 2
    shared = object_bytes(project / "k.o")
    [seed] = set(re.findall(rb"_GLOBAL__N__[0-9a-f]{8}_4_k_cu_([0-9a-f]{8})1kEv", shared))
    if "--frandom-seed" in machine.run(f"{nvcc} --help", project, plain=True).messages:
        machine.run(f"{nvcc} -w -c k.cu {SM_90} --frandom-seed=0x{seed.decode()}", project, plain=True)
        assert object_bytes(project / "k.o") == shared


@pytest.mark.parametrize(
    "body",
    [
        "missing();",
        "#if __CUDA_ARCH__ == 900\nmissing();\n#endif",
        "__shared__ int a[99999]; a[*p] = 1; *p = a[1];",
    ],
    ids=["front end", "cicc", "ptxas"],
)
def test_a_step_fails_as_it_does_under_nvcc(body: str, nvcc: str, machine: Machine, tmp_path: Path) -> None:
    project = write(tmp_path / "project", {"k.cu": f"__global__ void k(int* p) {{\n{body}\n}}"})
    ran = machine.run_like_plain(f"{nvcc} -c k.cu {SM_90}", project)
    assert (ran.outcomes, machine.entries()) == (["failed"], [])


def toolkit_with(tmp_path: Path, tool: str, script: str) -> Path:
    """A copy of the toolkit in which `script` runs before a tool. Returns its nvcc."""
    real = Path(str(find_nvcc())).resolve().parent.parent
    toolkit = tmp_path / "toolkit"
    shutil.copytree(real, toolkit, copy_function=os.symlink)
    (toolkit / tool).unlink()
    write(toolkit, {tool: f'#!/bin/sh\n{script}\nexec {real / tool} "$@"\n'})
    return toolkit / "bin/nvcc"


def test_architectures_run_at_once_and_survive_a_kill(machine: Machine, tmp_path: Path, need: Need) -> None:
    need(find_nvcc(), "nvcc")
    # Neither ptxas continues before the other has started, and sm_90 waits to be killed.
    script = """touch began$1
until [ -e began-arch=sm_80 -a -e began-arch=sm_90 ]; do sleep 0.02; done
[ $1 = -arch=sm_80 -o -e again ] || exec sleep 120"""
    command = f"exec {toolkit_with(tmp_path, 'bin/ptxas', script)} -Iinclude -c k.cu {SM_80} {SM_90}"
    project = write(tmp_path / "project", FILES)
    first = machine.start(command, project)
    wait_until(lambda: len(list(machine.objects.glob("v1/phases/*/" + "?" * 64))) == 3)
    first.kill()
    first.communicate()
    [abandoned] = (tmp_path / "my tmp").iterdir()
    os.utime(abandoned, (1e9, 1e9))
    assert reused(machine, command, write(project, {"again": ""}), like_plain=False) == 3
    assert list((tmp_path / "my tmp").iterdir()) == []


def test_verification_covers_a_hit_after_lines_moved(machine: Machine, tmp_path: Path, need: Need) -> None:
    need(find_nvcc(), "nvcc")
    # This cicc depends on a file that is in no key.
    script = (
        """for word; do case $word in *.ii) [ -e odd ] && sed -i 's/x [*] 2/x * 5/' "$word"; esac; done"""
    )
    command = f"{toolkit_with(tmp_path, 'nvvm/bin/cicc', script)} -Iinclude -w -c k.cu {SM_80}"
    project = write(tmp_path / "project", FILES)
    assert reused(machine, command, project, like_plain=False) == 0
    write(project, {"odd": "", "include/lib/h.h": f"\n{HEADER}"})
    ran = machine.run(command, project, {"WHEELMILL_VERIFY_PERCENT": "100"})
    assert ran.status == 1 and "verification failed" in ran.messages, ran


def test_a_toolkit_of_an_unknown_version_shares_whole_files(
    machine: Machine, tmp_path: Path, need: Need
) -> None:
    need(find_nvcc(), "nvcc")
    nvcc = toolkit_with(tmp_path, "bin/ptxas", "")
    profile = nvcc.with_name("nvcc.profile")
    text = profile.read_text()
    profile.unlink()
    # With this option, cicc names a file that it does not name in any known toolkit.
    profile.write_text(f"{text}\nNVVM_FLAGS += --error_output ./errors\n")
    project = write(tmp_path / "project", FILES)
    assert machine.run_like_plain(f"{nvcc} -Iinclude -w -c k.cu", project).outcomes == ["compiled"]
    assert machine.outcomes(f"{nvcc} -Iinclude -w -c k.cu", project) == ["reused"]
    assert list(machine.objects.glob("v1/phases/*/*")) == []
