"""`kill -9` at seeded random moments of a build. WHEELMILL_TEST_KILLS sets the count (default 4)."""

import contextlib
import hashlib
import os
import random
import shutil
import signal
import sqlite3
import time
from pathlib import Path

import pytest
from cli.scratch_project import WORKFLOW
from compile.harness import find_nvcc

KILLS = int(os.environ.get("WHEELMILL_TEST_KILLS", "4"))
SOURCES = {
    f"{name}.cpp": f"#include <vector>\nint {name}(int n) {{ return std::vector<int>(n).size(); }}"
    for name in "abc"
}
SOURCES["k.cu"] = "__global__ void twice(float* x) { x[threadIdx.x] *= 2; }\n"
BUILD = """
on: push
jobs:
  build:
    runs-on: ubuntu-latest
    strategy: {max-parallel: 2, matrix: {n: [1, 2, 3]}}
    steps:
      - uses: actions/checkout@v4
      - run: ls *.cpp | xargs -P 3 -n 1 g++ -O2 -c
      - run: nvcc -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 -c k.cu
      - uses: actions/upload-artifact@v4
        with: {name: "${{ matrix.n }}", path: "*.o"}
  gather:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
      - uses: actions/upload-artifact@v4
        with: {name: all, path: "*/*.o"}
"""


def processes_of(project):
    """The engine, its agents and the steps all have the project's home in their environment."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if str(project.state).encode() in (process / "environ").read_bytes():
                found.append(int(process.name))
    return found


def objects_of(result):
    folder = Path(next(artifact["folder"] for artifact in result["artifacts"] if artifact["name"] == "all"))
    return {
        str(path.relative_to(folder)): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in folder.rglob("*.o")
    }


def finished_compiles(project):
    """Cached objects and nvcc phases, with their inodes. A second compile would change the inode."""
    shelves = [project.state / "objects/v1" / name for name in ("entries", "phases")]
    return {(path, path.stat().st_ino) for shelf in shelves for path in shelf.glob("*/" + "?" * 64)}


def kill_after(project, command, seconds, everything):
    with project.start(*command) as engine:
        time.sleep(seconds)
        engine.kill()
        for process in processes_of(project) if everything else []:
            with contextlib.suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
    deadline = time.monotonic() + 60
    while processes_of(project) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not processes_of(project)


@pytest.mark.parametrize("half", [0, 1])
def test_a_killed_build_resumes_where_it_stopped(project, need, half):
    project.env["PATH"] += f":{Path(need(find_nvcc(), 'nvcc')).parent}"
    project.commit({WORKFLOW: BUILD, **SOURCES})
    run = ["run", "--env", f"MARK={project.state}"]
    whole = project.json(*run)
    expected = objects_of(whole)
    assert len(expected) == 3 * len(SOURCES)

    # The odd seeds kill the agents and compilers too, as a power cut would.
    for seed in range(half, KILLS, 2):
        for folder in ("runs", "objects"):
            shutil.rmtree(project.state / folder)
        kill_after(project, run, random.Random(seed).uniform(0, whole["seconds"]), everything=half)

        finished = finished_compiles(project)
        stored = project.json("cache", "stats")["objects"]
        runs = project.json("runs")["runs"]
        with contextlib.closing(sqlite3.connect(project.state / "runs/history.db")) as history:
            assert history.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        if not runs:
            result = project.json(*run)
        elif runs[0]["result"] == "success":
            result = project.json("runs", "latest")
            stored = 0
        else:
            result = project.json("rerun", "--failed")
        kept = sum(bool(job["kept_from"]) for job in result["jobs"])
        print(f"seed {seed}: {stored} objects, {len(finished)} with their phases, and {kept} cells kept")
        assert finished <= finished_compiles(project), seed
        assert result["compiles"]["compiled"] == len(SOURCES) - stored, seed
        assert objects_of(result) == expected, seed
