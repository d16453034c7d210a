"""Disk space, and `cache gc`."""

import os
import re
import subprocess

import pytest
from cli.scratch_project import marks_in, read_until

UPLOAD = """
    - run: head -c 300000 /dev/urandom > file; mkdir -p $PIP_CACHE_DIR; cp file $PIP_CACHE_DIR
    - uses: actions/upload-artifact@v4
      with: {path: file}
    - run: echo @@uploaded; $LAST
"""


@pytest.fixture
def small_disk(project):
    """small_disk(size) puts the project's state on a disk of its own."""
    if os.geteuid() != 0:
        pytest.skip("needs root")

    def mount(size):
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "none", project.state], check=True)

    yield mount
    subprocess.run(["umount", "--lazy", project.state], check=True)


def ids(project):
    return [run["id"] for run in project.json("runs")["runs"]]


def test_gc_limits_every_cache_and_keeps_files_in_use(project):
    project.commit_steps(UPLOAD)
    project.call("run", "--env", "LAST=false", status=1)
    project.call("run")
    project.call("cache", "gc")
    assert ids(project) == ["2", "1"]
    project.call("shell", "1", "-c", "test -e file")

    with project.running("run", "--env", "LAST=sleep 600") as going:
        read_until(going, "@@uploaded")
        project.call("run")
        project.write({".config/wheelmill/config.toml": '[runs]\nmax_size = "800K"\n'}, project.home)
        assert "because a run is in progress" in project.call("cache", "gc", "--max-size", "0")
        assert ids(project) == ["4", "3", "2"]
        assert len(list(project.state.glob("machines/*/jobs/*"))) == 1
        project.call("cache", "gc", "--max-age", "0")
        assert ids(project) == ["4", "3"]
        assert (project.state / "downloads/pip/file").exists()
        going.terminate()
        going.communicate()

    project.call("cache", "gc", "--max-age", "0")
    assert ids(project) == ["4"]
    assert not (project.state / "downloads/pip").exists()


def test_cells_wait_for_disk(project, small_disk):
    small_disk("700m")
    project.commit_steps(
        "- run: echo @@start; sleep 0.2; echo @@end", job="strategy: {matrix: {n: [1, 2, 3]}}"
    )
    output = project.call("run")
    assert marks_in(output) == ["start", "end"] * 3
    assert re.search(r"a \(\d\) waits for disk space", output)


def test_the_disk_estimate_follows_the_jobs_latest_usage(project, small_disk):
    small_disk("1100m")
    project.commit_steps("- run: fallocate -l $SIZE file", job="strategy: {matrix: {n: [1, 2]}}")
    project.call("run", "--matrix", "n=1", "--env", "SIZE=600M")
    both = ["run", "--parallel", "2", "--env", "SIZE=1K"]
    assert "waits for disk space: it may need 6" in project.call(*both)
    assert "waits for disk space" not in project.call(*both)


def test_a_full_disk_is_reported_and_damages_nothing(project, small_disk):
    small_disk("12m")
    project.commit_steps("""
        - run: head -c $SIZE /dev/zero > file
        - uses: actions/upload-artifact@v4
          with: {path: file}
    """)
    project.call("run", "--env", "SIZE=1000")
    assert "No space left on device" in project.call("run", "--env", "SIZE=8000000", status=1)
    with pytest.raises(OSError):
        (project.state / "filler").write_bytes(bytes(12 << 20))
    assert "is full" in project.call("run", status=2)
    project.call("cache", "gc", "--max-size", "0")
    assert project.json("rerun", "2", "--failed", "--env", "SIZE=1000")["result"] == "success"
    assert (project.state / "runs/1/artifacts/artifact/file").stat().st_size == 1000


@pytest.mark.parametrize("has_reserve", [True, False])
def test_a_run_that_succeeds_on_a_full_disk_is_listed_as_a_success(project, small_disk, has_reserve):
    # Only the history is on the small disk.
    small_disk("12m")
    project.env |= {"XDG_STATE_HOME": str(project.state), "XDG_CACHE_HOME": str(project.home / "cache")}
    del project.env["WHEELMILL_HOME"]
    project.commit_steps("- run: echo @@started; until test -e $PIP_CACHE_DIR/go; do sleep 0.1; done")
    with project.running("run") as run:
        read_until(run, "@@started")
        while not project.json("runs")["runs"]:
            assert run.poll() is None
        if not has_reserve:
            (project.state / "wheelmill/runs/1/scratch/history-reserve").unlink()
        with pytest.raises(OSError):
            (project.state / "filler").write_bytes(bytes(12 << 20))
        project.write({"cache/wheelmill/downloads/pip/go": ""}, project.home)
        output = run.communicate()[0]
        assert run.returncode == 0, output
    assert ("the history of this run is incomplete" in output) != has_reserve
    (project.state / "filler").unlink()
    assert project.json("runs")["runs"][0]["result"] == "success"
    assert project.json("runs", "1")["result"] == "success"
