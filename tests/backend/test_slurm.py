"""Jobs on a real Slurm."""

import json
import os
import re
import shutil
import subprocess

import pytest
from backend.fake_gpus import install_nvidia_smi
from backend.slurm_cluster import Cluster, wait_until
from cli.scratch_project import WORKFLOW, marks_in, read_until

pytestmark = pytest.mark.xdist_group("slurm")

# A job takes a whole node.
RUNNER = '[runners.ubuntu-latest]\nbackend = "slurm"\ncpus = 2\n'


@pytest.fixture(scope="module")
def cluster(need, tmp_path_factory):
    need(os.geteuid() == 0, "root, to start Slurm")
    need(shutil.which("slurmctld", path="/usr/sbin"), "Slurm")
    with Cluster(tmp_path_factory.mktemp("slurm")) as started:
        yield started


@pytest.fixture
def project(project, cluster):
    project.env |= cluster.env
    project.prefix = cluster.prefix
    project.configure(RUNNER)
    yield project
    wait_until(lambda: not cluster.ask("squeue", "--noheader"), "an empty queue")
    cluster.start_nodes()


def gate(project):
    """Return a step script that waits until a file exists, and the path of that file."""
    folder = project.folder / "gate"
    folder.mkdir()
    project.configure(f'{RUNNER}[[mounts]]\npath = "{folder}"\nwritable = true')
    return f"until test -e {folder}/open; do sleep 0.1; done", folder / "open"


def test_two_nodes_share_compiles_and_reach_the_forge(project):
    wait, opened = gate(project)
    project.commit(
        {
            "x.c": "int x;",
            WORKFLOW: f"""
on: push
jobs:
  build:
    runs-on: ubuntu-latest
    strategy: {{matrix: {{n: [1, 2]}}}}
    steps:
      - uses: actions/checkout@v4
      - run: touch {opened}-${{{{ matrix.n }}}}
      - run: test ! -e {opened}-1 -o ! -e {opened}-2 || touch {opened}; {wait}
      - run: gcc -c x.c; head -c 2000000 /dev/urandom > noise; sha256sum noise > sum
      - {{uses: actions/upload-artifact@v4, with: {{name: "n${{{{ matrix.n }}}}", path: "*"}}}}
  release:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - {{uses: actions/download-artifact@v4, with: {{name: n2}}}}
      - run: sha256sum -c sum && gh release create v1 x.o --repo $GITHUB_REPOSITORY --notes ""
        env: {{GH_TOKEN: "${{{{ github.token }}}}"}}
""",
        }
    )
    run = project.json("run")
    assert sorted(job["machine"] for job in run["jobs"][:2]) == ["n1", "n2"]
    assert run["compiles"] == {"compiled": 1, "reused": 1, "uncached": 0}
    assert [file["name"] for file in run["published"]] == ["x.o"]
    assert not list(project.state.glob("machines/*/jobs/*"))


def test_slurm_is_told_what_the_job_needs_and_a_failed_job_reopens(project, cluster):
    project.env["PATH"] += f":{install_nvidia_smi(project.folder / 'bin')}"
    project.configure(f"""
        [runners.gpu]
        backend = "slurm"
        partition = "urgent"
        cpus = 2
        memory = "3GiB"
        gpus = {{model = "h100"}}
        scratch = "{project.folder}/node"
    """)
    project.commit_steps(
        "- run: echo @@$(ls /dev/nvidia[0-9]) | tee file; false", job="timeout-minutes: 30", runs_on="gpu"
    )
    assert project.marks(status=1) == ["/dev/nvidia3"]
    told = cluster.ask(
        "squeue", "--noheader", "--states=all", "--sort=i", "--format=%P %C %m %b %l"
    ).splitlines()
    assert told[-1] == "urgent 2 3G gres:gpu:h100:1 35:00"
    assert project.call("shell", "-c", "cat file").strip() == "@@/dev/nvidia3"

    assert "invalid partition" in project.call("run", "--runner=gpu=slurm:nowhere", status=2)


@pytest.mark.parametrize("how", ["terminate", "kill"])
def test_ending_the_engine_ends_queued_and_running_jobs(project, cluster, how):
    project.commit_steps("- run: echo @@started; sleep 600", job="strategy: {matrix: {n: [1, 2, 3]}}")
    with project.running("run") as run:
        assert re.search(r"waits for Slurm job \d+", read_until(run, "(Resources)"))
        getattr(run, how)()
        assert run.wait(timeout=60) == (130 if how == "terminate" else -9)
    wait_until(lambda: not cluster.ask("squeue", "--noheader"), "an empty queue")
    assert not list(project.state.glob("machines/*/jobs/*"))


@pytest.mark.parametrize("fate", ["NODE_FAIL", "PREEMPTED"])
def test_a_lost_job_is_reported_and_retried_with_cache_hits(project, cluster, fate):
    wait, opened = gate(project)
    project.commit_steps(f"""
        - run: echo 'int x;' > x.c; gcc -c x.c
        - {{uses: actions/upload-artifact@v4, with: {{path: x.o}}}}
        - run: echo @@waiting; {wait}
    """)
    with project.running("run", "--json", stderr=subprocess.PIPE) as run:
        while "@@waiting" not in (line := run.stderr.readline()) or "* Run" in line:
            assert line
        node = cluster.ask("squeue", "--noheader", "--format=%N").strip()
        if fate == "NODE_FAIL":
            cluster.kill(node)
        else:
            cluster.ask("srun", "--partition=urgent", f"--nodelist={node}", "--cpus-per-task=2", "true")
        opened.touch()
        summary = json.loads(run.communicate(timeout=120)[0])
    assert summary["result"] == "success"
    assert summary["compiles"] == {"compiled": 1, "reused": 1, "uncached": 0}
    assert any(f"({fate} on {node})" in note for note in summary["notes"])


def test_a_job_that_somebody_cancels_in_slurm_is_not_retried(project, cluster):
    project.commit_steps("- run: echo @@started; sleep 600")
    with project.running("run") as run:
        output = read_until(run, "@@started")
        cluster.ask("scancel", "--user=root")
        output += run.communicate(timeout=120)[0]
    assert run.returncode == 1
    assert marks_in(output) == ["started"]
    assert "somebody cancelled it in Slurm" in output


def test_doctor_suggests_a_partition_and_asks_slurm_about_each_runner(project):
    project.commit_steps("- run: echo", runs_on="h100")
    [label] = project.json("doctor")["labels"]
    assert 'partition = "main"' in label["suggestion"]
    project.configure(label["suggestion"] + '[runners.huge]\nbackend = "slurm"\ncpus = 64')
    states = {check["subject"]: check["state"] for check in project.json("doctor", status=1)["checks"]}
    assert (states["runner h100"], states["runner huge"]) == ("ok", "broken")


def test_a_job_under_sbatch_keeps_the_account_and_gets_its_memory_from_slurm(project, cluster):
    project.configure(f'{RUNNER}sandbox = false\nsrun_options = ["--mem-per-cpu=500"]')
    project.commit_steps("- run: echo @@$WHEELMILL_MEMORY_BYTES")
    outer = ["srun", "--account=kernels", "--cpus-per-task=1", "--quiet"]
    project.prefix = [*cluster.prefix, *outer]
    assert project.marks("--allow-root") == [str((1000 << 20) // 10 * 9)]
    accounts = cluster.ask("squeue", "--noheader", "--states=all", "--sort=i", "--format=%j %a").splitlines()
    assert re.fullmatch(r"wheelmill-\w+ kernels", accounts[-1])
