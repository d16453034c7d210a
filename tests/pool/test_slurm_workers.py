"""--compile-on with a real Slurm. WHEELMILL_TEST_KILL_SEEDS sets how many builds are disturbed at random."""

import contextlib
import os
import random
import re
import shlex
import signal
import subprocess
import time

import pytest
from backend.slurm_cluster import wait_until
from backend.test_slurm import cluster  # noqa: F401
from pool.kernels import AWAIT_WORKER, STAND_IN, ninja_project, processes_under, stand_in_tasks, take_objects

pytestmark = pytest.mark.xdist_group("slurm")


@pytest.fixture
def project(project, cluster):  # noqa: F811
    project.env |= cluster.env | {"TMPDIR": str(project.folder / "node")}
    project.prefix = cluster.prefix
    project.cluster = cluster
    (project.folder / "node").mkdir()
    yield project
    wait_until(lambda: not jobs_of(project), "an empty queue")
    wait_until(lambda: not processes_under(project.folder / "node"), "the workers' processes to end")
    cluster.start_nodes()


def jobs_of(project, state="PENDING,RUNNING,COMPLETING", form="%i"):
    return project.cluster.ask("squeue", "--noheader", f"--states={state}", f"--format={form}").split()


@contextlib.contextmanager
def full_cluster(project):
    command = [*project.prefix, "srun", "--nodes=2", "--exclusive", "--partition=urgent", "sleep", "600"]
    with subprocess.Popen(command, env=project.env, stderr=subprocess.DEVNULL) as other:
        try:
            wait_until(lambda: "urgent" in jobs_of(project, "RUNNING", "%P"), "the other job")
            yield
        finally:
            project.cluster.ask("scancel", "--partition=urgent")
            other.wait(60)


def test_allocations_follow_the_queue_and_fit_the_nodes(project):
    tasks, messages = stand_in_tasks(project, "slurm", "/bin/sleep", "0.5", count=2)
    assert all(task["succeeded"] for task in tasks) and "on 1 worker;" in messages
    _, messages = stand_in_tasks(project, "slurm:main", "/bin/sleep", "1", count=8)
    assert "on 2 workers; sent 0 B of tools" in messages
    assert not jobs_of(project, "PENDING,RUNNING")
    assert "2:9G" in jobs_of(project, "COMPLETED", "%C:%m")

    output = project.call("cache", "gc", "--max-size", "0")
    assert re.search(r"n\d: Removed 1 of the workers' tools", output), output
    assert not list(project.folder.glob("node/*/worker-tools/*"))


def test_the_job_does_everything_while_the_allocation_is_pending(project, nvcc):
    project.write(ninja_project(nvcc, 3, steps=40))
    with full_cluster(project):
        output = project.call("exec", "--compile-on", "slurm:main", "--cpus", "1", "--", "ninja", "-j1")
        assert jobs_of(project, form="%P") == ["urgent"]
    assert "3 compiled" in output and "0 of 12 nvcc phases ran on workers" in output


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_allocation_outlives_wheelmill(project, ending):
    command = [
        "exec",
        "--compile-on",
        "slurm",
        "--",
        *shlex.split(STAND_IN),
        "--count=9",
        "/bin/sleep",
        "600",
    ]
    with project.running(*command) as process:
        wait_until(
            lambda: len(jobs_of(project, "RUNNING")) == 2 and jobs_of(project, "PENDING"), "three jobs"
        )
        process.send_signal(ending)
        process.communicate(timeout=60)
    wait_until(lambda: not jobs_of(project), "an empty queue")
    assert not list(project.folder.glob("node/*/machines/*/jobs/*"))


def test_a_refused_request_is_reported(project, nvcc):
    project.write(ninja_project(nvcc, 2))
    output = project.call("exec", "--compile-on", "slurm:absent", "--cpus", "1", "--", "ninja")
    assert re.search("a worker of slurm:absent is left out: .*[Ii]nvalid partition", output), output


def is_compiling(project):
    return (
        subprocess.call(
            ["pgrep", "-f", f"^{project.folder}/node/.*/(cicc|ptxas) "], stdout=subprocess.DEVNULL
        )
        == 0
    )


def disturb(project, chance):
    """End a running worker in one of the ways that a cluster does."""
    running = jobs_of(project, "RUNNING", "%i:%N")
    if not running:
        return
    job, node = chance.choice(running).split(":")
    way = chance.choice(["cancel", "kill", "pre-empt"])
    if way == "pre-empt":
        project.cluster.ask("srun", "--partition=urgent", f"--nodelist={node}", "--exclusive", "true")
    else:
        project.cluster.ask("scancel", *(["--signal=KILL"] if way == "kill" else []), job)


@pytest.mark.parametrize("seed", range(int(os.environ.get("WHEELMILL_TEST_KILL_SEEDS", "1"))))
def test_killed_and_pre_empted_workers_change_nothing(project, nvcc, seed):
    chance = random.Random(seed)
    project.write(ninja_project(nvcc, 4, steps=100))
    project.call("exec", "--", "ninja")
    expected = take_objects(project)
    command = [
        "exec",
        "--compile-on",
        "slurm:main",
        "--cpus",
        "1",
        "--",
        "sh",
        "-c",
        f"{AWAIT_WORKER}; ninja",
    ]
    with project.running(*command) as process:
        for _ in range(3):
            wait_until(lambda: process.poll() is not None or is_compiling(project), "a phase on a worker")
            time.sleep(chance.uniform(0, 1))
            disturb(project, chance)
        output = process.communicate(timeout=120)[0]
    print(output)
    assert process.returncode == 0 and "4 compiled, 0 reused, 0 uncached" in output
    # Each phase finished exactly once. The stand-in task is the seventeenth.
    assert " of 17 nvcc phases ran on workers" in output
    assert "was lost" in output and "cannot run" not in output
    assert take_objects(project) == expected
