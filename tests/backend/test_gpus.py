"""Tests which GPUs a job gets, on a machine with three fake GPUs."""

import os

import pytest
from backend.fake_gpus import REPLACE_DEV, install_nvidia_smi
from cli.scratch_project import WORKFLOW, marks_in, read_until

SHOW = "echo @@$(cd /dev; ls -d nvidia* 2>/dev/null)"
COMMON = "nvidia-uvm nvidia{} nvidiactl"


@pytest.fixture
def machine(project, need):
    need(os.geteuid() == 0, "root, to make device nodes")
    project.prefix = ["unshare", "--mount", "sh", "-ec", REPLACE_DEV + 'exec "$@"', "sh"]
    project.env["PATH"] = f"{install_nvidia_smi(project.folder / 'bin')}:{project.env['PATH']}"
    project.env.pop("CUDA_VISIBLE_DEVICES", None)
    return project


def test_a_job_sees_only_the_gpus_that_it_asked_for(machine):
    machine.configure("""
        [runners.old]
        gpus = {arch = "sm_75"}
        [runners.pair]
        labels = ["big"]
        gpus = {count = 2, model = "h100"}
    """)
    machine.commit_steps(
        f"- run: {SHOW}", job="strategy: {matrix: {on: [linux, old, big]}}", runs_on="${{ matrix.on }}"
    )
    assert sorted(machine.marks()) == ["", COMMON.format(0), "nvidia-uvm nvidia1 nvidia3 nvidiactl"]


def test_on_the_host_environment_variables_hide_other_gpus(machine):
    machine.commit_steps(
        "- run: echo @@${CUDA_VISIBLE_DEVICES-unset}",
        job="strategy: {matrix: {on: [linux, t4]}}",
        runs_on="${{ matrix.on }}",
    )
    assert sorted(machine.marks("--backend=host", "--runner=t4=host", "--allow-root")) == ["", "GPU-cccc"]


def test_cuda_visible_devices_is_respected(machine):
    machine.env["CUDA_VISIBLE_DEVICES"] = "1,2"
    machine.commit_steps(f"- run: {SHOW}", runs_on="h100")
    assert machine.marks("--runner=h100=sandbox") == [COMMON.format(1)]


def test_jobs_wait_for_a_gpu_across_runs_and_can_be_cancelled_there(machine):
    machine.configure("[runners.t4]\ngpus = 1")
    machine.commit_steps("- run: echo @@got; sleep $WAIT", runs_on="t4")
    with machine.running("run", "--env", "WAIT=600") as holder:
        read_until(holder, "@@got")
        with (
            machine.running("run", "--env", "WAIT=0") as patient,
            machine.running("run", "--env", "WAIT=0") as cancelled,
        ):
            for waiter in (patient, cancelled):
                assert marks_in(read_until(waiter, "waits for 1 free GPU")) == []
            cancelled.terminate()
            assert cancelled.wait(timeout=60) == 130
            holder.kill()
            assert marks_in(patient.communicate(timeout=60)[0]) == ["got"]


def test_a_gpu_that_does_not_match_the_runner_label_is_reported(machine):
    machine.commit_steps(f"- run: {SHOW}", runs_on="linux.a100")
    output = machine.call("run", "--runner=linux.a100=sandbox")
    assert marks_in(output) == [""]
    assert "note: jobs for linux.a100 ran with no GPU" in output

    machine.configure('[runners."linux.a100"]\ngpus = 1')
    assert "needs 1 GPU (a100), and this machine has 2 x NVIDIA H100" in machine.call("run", status=2)
    assert "runner linux.a100  broken" in machine.call("doctor", status=1)

    machine.configure('[runners."linux.a100"]\ngpus = {model = "T4"}')
    assert "note: jobs for linux.a100 ran with Tesla T4 (7.5)" in machine.call("run")


def test_what_doctor_suggests_runs_the_workflow(machine):
    machine.commit_steps(
        "- run: echo @@ran",
        job="strategy: {matrix: {on: [h100, 4-core-ubuntu-gpu-t4, l4, ubuntu-22.04, 16-core]}}",
        runs_on="${{ matrix.on }}",
    )
    report = machine.json("doctor", WORKFLOW)
    assert [gpu["arch"] for gpu in report["gpus"]] == ["9.0", "9.0", "7.5"]
    suggestions = {label["label"]: label["suggestion"] for label in report["labels"]}
    assert suggestions.pop("ubuntu-22.04") is None
    assert "Not the L4" in suggestions["l4"]

    machine.configure("".join(suggestions.values()))
    run = machine.json("run")
    assert [job["result"] for job in run["jobs"]] == ["success"] * 5
    assert [note for note in run["notes"] if "ran with" in note] == [
        "jobs for l4 ran with NVIDIA H100 80GB HBM3 (9.0)"
    ]


def test_doctor_says_what_is_broken_and_how_to_fix_it(project):
    project.configure('[containers]\nengine = "no-such-engine"')
    states = {check["subject"]: check for check in project.json("doctor", status=1)["checks"]}
    assert states["sandbox"]["state"] == states["shared compiles"]["state"] == "ok"
    assert states["containers"]["state"] == "broken"
    assert "install" in states["containers"]["help"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("gpus = -1", "config.toml:2:8"),
        ("gpus = {modle = 'x'}", '"model"'),
        ("partition = 'x'", 'write backend = "slurm"'),
        ("backend = 'slurm'\ngpus = {arch = '9.0'}", "--constraint"),
        ("backend = 'ssh'", "host"),
        ("labels = 'x'", "expected a list"),
        ("memory = '8'", "invalid size"),
    ],
)
def test_an_invalid_runner_setting_is_reported(project, text, complaint):
    project.configure(f"[runners.x]\n{text}")
    assert complaint in project.call("doctor", status=2)
