"""cicc's key without positions: moved lines are cache hits, and no edit gives a wrong object or message.

WHEELMILL_TEST_MUTATIONS sets the number of seeded edits for each toolkit (default 4).
"""

import os
import random
import re
import subprocess
from pathlib import Path

import pytest
from harness import Machine, Need, Ran, find_nvcc, find_nvcc_12, write

MUTATIONS = int(os.environ.get("WHEELMILL_TEST_MUTATIONS", "4"))
KERNEL = "__global__ void kernel(int* p)\n{\n  *p = 1;\n}\n"


@pytest.fixture
def nvcc(request: pytest.FixtureRequest, need: Need) -> str:
    is_12 = getattr(request, "param", "13") == "12"
    found = find_nvcc_12() if is_12 else find_nvcc()
    need(found, "micromamba, or WHEELMILL_TEST_CUDA12 to name an nvcc 12" if is_12 else "nvcc")
    return f"{found} -std=c++17 -gencode arch=compute_90,code=sm_90 -c k.cu"


@pytest.fixture
def machine(build: Path, tmp_path: Path) -> Machine:
    return Machine(build, tmp_path)


@pytest.fixture
def project(tmp_path: Path) -> Path:
    return write(
        tmp_path / "project", {"setup.py": "", "k.cu": '#include "a.h"\n#include "b.h"\n', "b.h": ""}
    )


def reused_cicc(ran: Ran) -> bool:
    assert ran.outcomes == ["compiled"], ran
    return ran.records[0].reason == "2 of 2 device phases were reused"


def fill_cache(machine: Machine, command: str, project: Path, files: dict[str, str]) -> None:
    assert machine.outcomes(command, write(project, files)) == ["compiled"]
    (project / "k.o").unlink()


def test_cells_whose_lines_differ_run_cicc_once(nvcc: str, machine: Machine, project: Path) -> None:
    """The cells run at once. Their headers are like torch's, which never call `current`."""
    header = """struct Location {
  unsigned line;
  static constexpr Location current(const char* = __builtin_FILE(), unsigned line = __builtin_LINE()) {
    return {line};
  }
};
"""
    duplicate = "#pragma once\nnamespace c10 {\nstruct Half;\n}\n"
    write(project, {"a.h": "#include <torch.h>\n", "b.h": KERNEL})
    cells = []
    for lines in (1, 20):
        include = project.parent / f"python3.{lines}/site-packages/torch/include"
        text = "// A comment.\n" * lines + '#include "x.h"\n#include "y.h"\n' + header
        write(include, {"torch.h": text, "x.h": duplicate, "y.h": duplicate})
        # gcc reads both duplicates only if their times differ.
        os.utime(include / "y.h", (1e9, 1e9 + lines - 1))
        command = f"{nvcc} -I{include} -o {lines}.o"
        cells.append(machine.start(command, project, {"WHEELMILL_VERIFY_PERCENT": "100"}))
    assert [(cell.communicate()[0], cell.returncode) for cell in cells] == [("", 0)] * 2
    # One cell may run cicc, and the other ptxas.
    assert sorted(record.reason for record in machine.take_records()) in (
        ["", "2 of 2 device phases were reused"],
        ["1 of 2 device phases were reused"] * 2,
    )


def test_a_warning_is_replayed_only_while_its_line_stays(nvcc: str, machine: Machine, project: Path) -> None:
    warns = "#ifdef __CUDA_ARCH__\n__device__ void f() { int unused; }\n#endif\n"
    fill_cache(machine, nvcc, project, {"a.h": warns, "b.h": KERNEL})
    ran = machine.run_like_plain(nvcc, write(project, {"b.h": "\n" + KERNEL}))
    assert reused_cicc(ran) and "a.h(2)" in ran.messages
    ran = machine.run_like_plain(nvcc, write(project, {"a.h": "\n" + warns}))
    assert not reused_cicc(ran) and "a.h(3)" in ran.messages


def test_a_host_warning_in_the_stub_names_the_new_line(nvcc: str, machine: Machine, project: Path) -> None:
    command = f"{nvcc} -Xcompiler -Wstack-usage=1"
    fill_cache(machine, command, project, {"a.h": KERNEL})
    ran = machine.run(command, write(project, {"a.h": "\n" * 20 + KERNEL}))
    assert re.findall(r"a\.h:(\d+):\d+: warning", ran.messages) == ["21"], ran.messages


def test_host_line_tables_follow_the_kernel(nvcc: str, machine: Machine, project: Path) -> None:
    fill_cache(machine, f"{nvcc} -g", project, {"a.h": KERNEL})
    assert not reused_cicc(machine.run(f"{nvcc} -g", write(project, {"a.h": "\n" * 20 + KERNEL})))
    table = subprocess.check_output(["readelf", "--debug-dump=decodedline", project / "k.o"], text=True)
    assert set(re.findall(r"^a\.h +(\d+) ", table, re.MULTILINE)) == {"22", "24"}


def test_device_line_tables_follow_the_kernel(nvcc: str, machine: Machine, project: Path) -> None:
    command = f"NVCC_APPEND_FLAGS=-lineinfo {nvcc}"
    fill_cache(machine, command, project, {"a.h": KERNEL})
    assert not reused_cicc(machine.run_like_plain(command, write(project, {"a.h": "\n" + KERNEL})))


# Each part of the header has several forms. The first is the one that the edits start from.
PARTS = {
    "constant": ["3", "4", "__builtin_LINE()", "__LINE__", "Location::current().line", "line()"],
    "field": ["int", "short", "long long", "alignas(16) int"],
    "pack": ["", "#pragma pack(1)"],
    "likely": ["", "[[likely]]", "[[unlikely]]"],
    "nan": ['__builtin_nanf("1")', '__builtin_nanf("2")', '-__builtin_nanf("1")'],
    "limit": [
        "",
        "__maxnreg__(32)",
        "__maxnreg__(40)",
        "__cluster_dims__(2, 1, 1)",
        "__launch_bounds__(64, 2)",
        "__launch_bounds__(64, 2, 4)",
    ],
    "grid": ["", "__grid_constant__"],
    "unroll": ["", "#pragma unroll 2"],
    "text": ['"a"', 'R"(a\nb)"', 'R"(a\n\nb)"', 'R"(a\n# 7 "a.h"\nb)"', "__PRETTY_FUNCTION__"],
    "host": ["", "struct OnlyForTheHost;", "__device__ inline void warns() { int unused; }"],
    "flags": ["", "-lineinfo", "-O2"],
}
HEADER = """struct Location {
  int line;
  static constexpr Location current(int line = __builtin_LINE()) { return {line}; }
};
$host
$pack
struct Layout { char first; $field second; float third; };
template <class... T> __device__ int sum(T... terms) { return (terms + ...); }
template <class... T> __global__ void each(int* p, T... terms) { *p = sum(terms...); }
__global__ void $limit kernel(const $grid Layout layout, float* p, const char** text)
{
  __shared__ struct { int values[32]; } shared;
  shared.values[threadIdx.x] = $constant;
  if (layout.second > 2) $likely {
    p[0] = $nan;
    return;
  }
$unroll
  for (int i = 0; i < layout.first; ++i) p[i] = [&](auto... n) { return sum(n...); }(i, shared.values[i]);
  *text = $text;
}
void launch(int* p) { each<<<1, 1>>>(p, 1, 2); }
"""


def mutated_header(parts: dict[str, str], gaps: list[str]) -> str:
    """Returns the header with these parts, and with one of the gaps before each line."""
    text = "".join(gap + line for gap, line in zip(gaps, HEADER.splitlines(keepends=True), strict=True))
    if parts["constant"] == "line()":
        text = "constexpr int line(int n = __builtin_LINE()) { return n; }\n" + text
    return re.sub(r"\$(\w+)", lambda name: parts[name[1]], text)


@pytest.mark.parametrize("nvcc", ["13", "12"], indirect=True)
def test_edits_to_a_header_never_give_a_wrong_object(
    nvcc: str, machine: Machine, project: Path, request: pytest.FixtureRequest
) -> None:
    """The edits take turns: one moves lines, and the next changes one part. 57 edits try every form."""
    chance = random.Random(request.node.name)
    first = {name: forms[0] for name, forms in PARTS.items()}
    changes = [{name: form} for name, forms in PARTS.items() for form in forms[1:]]
    chance.shuffle(changes)
    parts = first
    gaps = [""] * HEADER.count("\n")
    command = f"{nvcc} --expt-relaxed-constexpr"
    fill_cache(machine, command, project, {"a.h": mutated_header(parts, gaps)})
    hits = 0
    for edit in range(1, MUTATIONS + 1):
        if edit % 2 == 1:
            for line in chance.sample(range(len(gaps)), 6):
                gaps[line] += chance.choice(["\n", "// A comment.\n", "\n" * 12, "#define UNUSED\n"])
        else:
            parts = first | changes[edit // 2 % len(changes)]
        write(project, {"a.h": f"{mutated_header(parts, gaps)}// Edit {edit}.\n"})
        print(edit, parts)
        ran = machine.run_like_plain(f"{command} {parts['flags']}", project)
        assert ran.status == 0, ran.messages
        hits += ran.outcomes == ["compiled"] and reused_cicc(ran)
    print(f"{hits} of {MUTATIONS} edits reused cicc")
    assert hits > 0


def test_a_file_name_in_device_code_is_that_of_its_own_checkout(
    nvcc: str, machine: Machine, tmp_path: Path
) -> None:
    kernel = "__global__ void kernel(const char** p) { *p = __builtin_FILE(); }"
    for name in ("first", "other"):
        project = write(tmp_path / name, {"setup.py": "", "k.cu": "#include <a.h>", "include/a.h": kernel})
        assert machine.outcomes(f"{nvcc} -I{project}/include --no-compress", project) == ["compiled"]
        assert f"{project}/include/a.h".encode() in (project / "k.o").read_bytes()
