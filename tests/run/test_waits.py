"""wheelmill reports any wait of more than a few seconds. Each test blocks until it sees the report."""

import pytest
from cli.scratch_project import WORKFLOW, read_until


def hold_up(project, program, script="exec sleep 600"):
    """Put a program on the PATH that never finishes by itself."""
    project.write({f"bin/{program}": f"#!/bin/sh\n{script}\n"}, project.home)
    (project.home / "bin" / program).chmod(0o755)
    project.env["PATH"] = f"{project.home}/bin:{project.env['PATH']}"


def test_a_slow_connection_is_reported(project):
    hold_up(project, "ssh")
    project.commit_steps("- run: 'true'", runs_on="box")
    with project.running("run", "--runner", "box=ssh:stand-in") as run:
        read_until(run, "a waits for the SSH connection to stand-in")
        run.terminate()
        run.communicate()


def test_a_slow_sandbox_is_reported(project):
    hold_up(project, "bwrap", "cat > /dev/null")
    project.commit_steps("- run: 'true'")
    with project.running("run") as run:
        read_until(run, "a waits for its sandbox to start")


def test_a_wait_for_a_free_slot_is_reported(project):
    job = "    runs-on: ubuntu-latest\n    steps: [{run: sleep 600}]\n"
    project.commit({WORKFLOW: f"on: push\njobs:\n  a:\n{job}  b:\n{job}"})
    with project.running("run", "--parallel", "1") as run:
        read_until(run, "waits for another cell to end, because --parallel allows 1 at once")


@pytest.mark.parametrize(
    ("step", "what"),
    [
        (
            "{uses: nick-fields/retry@v3, "
            "with: {command: 'false', timeout_minutes: 1, retry_wait_seconds: 600}}",
            "before the next attempt",
        ),
        (
            "{uses: actions/setup-python@v5, with: {python-version: '3.99'}}",
            "another job that is installing a Python",
        ),
    ],
    ids=["pause", "lock"],
)
def test_a_wait_inside_a_built_in_action_is_reported(project, step, what):
    hold_up(project, "uv")
    project.commit_steps(f"- {step}", job="strategy: {matrix: {n: [1, 2]}}")
    with project.running("run", "--parallel", "2") as run:
        assert "waits for" in read_until(run, what).splitlines()[-1]
