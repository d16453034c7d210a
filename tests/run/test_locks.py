"""The locks that guard live files, with `flock` behaving as it does on NFS."""

import fcntl
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from cli.scratch_project import marks_in, read_until


@pytest.fixture
def on_nfs(project, need):
    library = project.folder / "network_flock.so"
    source = Path(__file__).with_name("network_flock.c")
    subprocess.run([need(shutil.which("gcc"), "gcc"), "-shared", "-fPIC", "-o", library, source], check=True)
    project.env["LD_PRELOAD"] = str(library)
    return project


def test_gc_keeps_all_files_of_a_live_run(on_nfs):
    project = on_nfs
    project.commit_steps("- run: mkdir -p $PIP_CACHE_DIR; echo @@started; sleep ${NAP:-0}")
    with project.running("run", "--env", "NAP=600") as live:
        read_until(live, "@@started")
        project.call("run")
        [job] = project.state.glob("machines/*/jobs/*")
        os.utime(job, (0, 0))
        assert "because a run is in progress" in project.call("cache", "gc", "--max-age", "0")
        assert [run["result"] for run in project.json("runs")["runs"]] == ["success", "in_progress"]
        for path in (job, project.state / "runs/1/scratch", project.state / "downloads/pip"):
            assert path.exists()
        live.terminate()
        live.communicate()
    project.call("cache", "gc", "--max-age", "0")
    assert not (project.state / "runs/1").exists()
    assert not (project.state / "downloads/pip").exists()


def test_a_run_joins_a_concurrency_group_behind_a_live_member(on_nfs):
    on_nfs.commit_steps("- run: echo @@started; sleep ${NAP:-0}", job="concurrency: one")
    with on_nfs.running("run", "--env", "NAP=600") as first:
        read_until(first, "@@started")
        with on_nfs.running("run") as second:
            assert any("Waiting for" in line for line in iter(second.stdout.readline, ""))
            first.terminate()
            first.communicate()
            assert marks_in(second.stdout.read()) == ["started"]


def test_gc_holds_its_lock_to_the_end_and_a_run_says_that_it_waits(on_nfs):
    project = on_nfs
    release = "- run: echo x > f\n- {uses: softprops/action-gh-release@v2, with: {files: f}}"
    project.commit_steps(release)
    project.call("run", "--offline", "--ref", "refs/tags/v1")
    [asset] = project.json("release", "list")["releases"][0]["assets"]
    store = project.state / "releases/1"
    project.write({f"sent/{Path(asset['path']).parent.name}": "", "../../downloads/pip/f": ""}, store)

    # gc removes the pushed release last, and needs this lock to do so.
    with open(store / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with project.running("cache", "gc", "--max-age", "0") as gc:
            while (project.state / "downloads/pip").exists():
                assert gc.poll() is None
            with project.running("run", "--offline", "--ref", "refs/tags/v2") as run:
                assert run.stdout.readline() == "Waiting for `wheelmill cache gc` to finish\n"
                fcntl.flock(lock, fcntl.LOCK_UN)
                run.communicate()
                assert (gc.wait(), run.returncode) == (0, 0)
