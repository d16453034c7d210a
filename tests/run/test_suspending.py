"""Ctrl-Z on a run."""

import signal
from pathlib import Path

import pytest
from compile.harness import wait_until


def state_of_the_step(project):
    """The letter that /proc gives for the step's process, or None before it starts."""
    for process in Path("/proc").glob("[0-9]*"):
        try:
            is_the_step = (process / "cmdline").read_bytes() == b"sleep\0" + b"1000.25\0"
            if is_the_step and str(project.folder).encode() in (process / "environ").read_bytes():
                return (process / "stat").read_text().rpartition(")")[2].split()[0]
        except OSError:
            continue
    return None


@pytest.mark.parametrize("backend", ["sandbox", "host"])
def test_jobs_are_suspended_and_resumed_with_the_run(project, backend):
    project.commit_steps("- run: exec sleep 1000.25")
    with project.running(
        "run", "--backend", backend, "--allow-root", "--env", f"MARK={project.folder}"
    ) as run:
        wait_until(lambda: state_of_the_step(project) == "S")
        run.send_signal(signal.SIGSTOP)
        wait_until(lambda: state_of_the_step(project) == "T")
        run.send_signal(signal.SIGCONT)
        wait_until(lambda: state_of_the_step(project) == "S")
        run.send_signal(signal.SIGSTOP)
        wait_until(lambda: state_of_the_step(project) == "T")
        run.kill()
        wait_until(lambda: state_of_the_step(project) is None)
