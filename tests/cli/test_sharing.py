"""The compile cache, as seen in a run's output."""

import shutil
import sysconfig
from pathlib import Path

import pytest

FILES = {
    "kernel.cu": "__global__ void twice(float* x) { x[threadIdx.x] *= 2; }\n",
    "main.c": '#include <stdio.h>\nint main(void) { puts("@@" __FILE__); }\n',
}
BUILD = """
    - uses: actions/checkout@v4
    - run: |
        nvcc -arch=sm_90 -c kernel.cu
        gcc -c main.c && gcc main.o && ./a.out
        gcc -c --coverage main.c
      env:
        LD_PRELOAD: libm.so.6
"""


@pytest.mark.parametrize("backend", ["sandbox", "host"])
def test_cells_compile_each_file_once(project, need, backend):
    packaged = Path(sysconfig.get_path("purelib")) / "nvidia/cu13/bin"
    nvcc = need(shutil.which("nvcc", path=packaged) or shutil.which("nvcc"), "nvcc")
    project.env["PATH"] += f":{Path(nvcc).parent}"
    project.commit_steps(BUILD, FILES, job="strategy: {matrix: {n: [1, 2, 3]}}")
    run = ["run", "--backend", backend, "--allow-root"]

    assert project.json(*run)["compiles"] == {"compiled": 2, "reused": 4, "uncached": 3}
    output = project.call(*run, "--matrix", "n=1")
    assert "@@main.c" in output
    assert "Compiles: 0 done, 2 reused, 1 uncached" in output
    assert "--coverage" in output.partition("Uncached, by reason:")[2]
    assert project.json("cache", "stats")["objects"] == 2

    project.call("cache", "gc", "--max-size", "0")
    plain = project.json(*run, "--matrix", "n=1", "--no-compile-cache")
    assert plain["compiles"] == {"compiled": 0, "reused": 0, "uncached": 0}
    assert project.json("cache", "stats")["objects"] == 0


def test_a_max_size_of_zero_means_no_limit(project):
    configuration = project.folder / "config.toml"
    configuration.write_text('[cache]\nmax_size = "0"\n[runs]\nmax_size = "0"\n')
    project.env["WHEELMILL_CONFIG"] = str(configuration)
    project.commit_steps("- run: echo 'int x;' > x.c; cc -c x.c")
    assert project.json("run")["compiles"]["compiled"] == 1
    assert project.json("run")["compiles"]["reused"] == 1
    project.call("cache", "gc")
    stats = project.json("cache", "stats")
    assert (stats["objects"], stats["max_bytes"], len(project.json("runs")["runs"])) == (1, 0, 2)


def test_an_ordinary_user_gets_cache_hits_or_a_note_if_the_hook_is_missing(ordinary_project, build):
    project = ordinary_project
    project.commit_steps("- run: echo 'int x;' > x.c; cc -c x.c", job="strategy: {matrix: {n: [1, 2]}}")
    assert project.json("run")["compiles"] == {"compiled": 1, "reused": 1, "uncached": 0}

    for part in ("bin", "libexec"):
        shutil.copytree(build / part, project.folder / "broken" / part, ignore=shutil.ignore_patterns("*.so"))
    project.binary = project.folder / "broken/bin/wheelmill"
    assert "note: the compile cache is disabled" in project.call("run")


def test_the_summary_and_explain_name_the_line_that_uses_python(project):
    files = {
        "pythons/3.11/Python.h": "typedef struct { char bytes[11]; } PyObject;",
        "pythons/3.12/Python.h": "typedef struct { char bytes[12]; } PyObject;",
        "unused.c": "#include <Python.h>\nint size = 1;",
        "used.c": "#include <Python.h>\nint size = sizeof(PyObject);",
    }
    steps = """
    - uses: actions/checkout@v4
    - run: for f in unused.c used.c; do gcc -Ipythons/${{ matrix.python }} -c $f; done
    """
    project.commit_steps(steps, files, job="strategy: {max-parallel: 1, matrix: {python: ['3.11', '3.12']}}")
    output = project.call("run")
    assert "Compiles: 3 done, 1 reused" in output
    table = output.partition("These files cannot be shared with another Python:")[2]
    assert "used.c:2 uses PyObject" in table and "unused.c" not in table
    assert project.json("cache", "explain", "used.c")["files"][0]["reasons"] == [
        "another Python: used.c:2 uses PyObject"
    ]
