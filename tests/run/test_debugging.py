"""`shell` and `--pause-on-failure`."""

import os
import pty
import select

import pytest
from cli.scratch_project import WORKFLOW, marks_in


class Terminal:
    """wheelmill on a terminal."""

    def __init__(self, project, *arguments):
        self.fd, theirs = pty.openpty()
        self.process = project.start(*arguments, stdin=theirs, stdout=theirs)
        os.close(theirs)
        self.seen = self.unread = ""

    def expect(self, text):
        while text not in self.unread:
            assert select.select([self.fd], [], [], 60)[0], f"no {text!r} in {self.seen!r}"
            piece = os.read(self.fd, 4096).decode(errors="replace")
            self.seen, self.unread = self.seen + piece, self.unread + piece
        self.unread = self.unread.partition(text)[2]

    def answer(self, prompt, keys):
        self.expect(prompt)
        os.write(self.fd, keys.encode())


@pytest.mark.parametrize("backend", ["sandbox", "host"])
def test_a_shell_has_the_failed_steps_files_and_variables(any_project, backend):
    system = "sudo touch /usr/bin/installed; touch /tmp/scrap" if backend == "sandbox" else "true"
    any_project.commit_steps(f"""
        - run: mkdir sub; echo made > sub/file; echo EXPORTED=earlier >> $GITHUB_ENV; {system}
        - working-directory: sub
          env: {{OWN: own, TOKEN: "${{{{ secrets.TOKEN }}}}"}}
          run: exit 3
        - {{if: always(), env: {{OWN: later}}, run: exit 1}}
    """)
    output = any_project.call(
        "run", "--backend", backend, "--allow-root", "--secret", "TOKEN=hunter2", status=1
    )
    assert "wheelmill shell 1 1" in output
    script = 'echo "$(cat file) $EXPORTED $OWN ${TOKEN-unset}"; echo changed > file; exit 7'
    assert any_project.call("shell", "1", "a", "-c", script, status=7) == "made earlier own unset\n"
    assert any_project.call("shell", "-c", "cat file") == "changed\n"
    if backend == "sandbox":
        any_project.call("shell", "-c", "test -e /usr/bin/installed -a -e /tmp/scrap")


def test_a_shell_is_interactive(project):
    project.commit_steps("- run: exit 1")
    project.call("run", status=1)
    terminal = Terminal(project, "shell")
    terminal.answer("(job) ", "sed s/ask/answer/\nask\n")
    terminal.answer("answer\r\n", "\x03")
    terminal.answer("(job) ", "test -t 0 && exit 5\n")
    assert terminal.process.wait() == 5


def test_only_the_latest_failed_jobs_leave_their_files(project):
    project.write({".config/wheelmill/config.toml": "[runs]\nfailed_jobs = 2\n"}, project.home)
    project.commit_steps(
        "- run: test ${{ matrix.n }} = 4",
        job="strategy: {fail-fast: false, max-parallel: 1, matrix: {n: [1, 2, 3, 4]}}",
    )
    project.call("run", status=1)
    assert "several cells failed" in project.call("shell", status=2)
    assert "files are gone" in project.call("shell", "1", "1", status=2)
    assert "no step" in project.call("shell", "1", "4", status=2)
    project.call("shell", "a (3)", "-c", "true")
    assert len(list(project.state.glob("machines/*/jobs/*"))) == 2


PAUSING = """
on: push
jobs:
  a:
    runs-on: ubuntu-latest
    steps:
      - run: echo @@once
      - {name: Build, run: 'echo "@@$(cat mended)"; test -e mended'}
      - run: echo @@after
"""


def test_a_paused_step_can_be_fixed_and_retried(project):
    project.commit({WORKFLOW: PAUSING})
    terminal = Terminal(project, "run", "--pause-on-failure")
    terminal.answer('a is paused, as "Build" failed', "s\n")
    terminal.answer("(job) ", "echo mended > mended; exit\n")
    terminal.answer("[r]etry", "r\n")
    terminal.expect("Run 1: success")
    assert terminal.process.wait() == 0
    assert marks_in(terminal.seen) == ["once", "", "mended", "after"]


def test_a_paused_step_fails_when_there_is_no_input(project):
    project.commit({WORKFLOW: PAUSING})
    assert project.marks("--pause-on-failure", status=1) == ["once", ""]


def test_a_job_that_timed_out_is_in_the_failed_logs_and_a_shell_can_open_it(project):
    project.commit_steps("- run: echo left | tee file; sleep 600", job="timeout-minutes: 0.05")
    project.call("run", status=1)
    assert "[a] left" in project.call("logs", "--failed")
    assert project.call("shell", "-c", "cat file") == "left\n"
