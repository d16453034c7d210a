"""The live view in a real terminal, and the errors in the summary."""

import re
import shlex
import shutil
import subprocess
import time

import pytest
from cli.scratch_project import WORKFLOW


class Tmux:
    """A private tmux server with one window."""

    def __init__(self, project):
        self.project = project
        self.env = {name: value for name, value in project.env.items() if name not in ("TMUX", "NO_COLOR")}
        self.env["LC_ALL"] = "C.UTF-8"

    def __call__(self, *arguments, check=True):
        command = ["tmux", "-u", "-S", self.project.folder / "tmux", "-f", "/dev/null", *map(str, arguments)]
        return subprocess.run(command, env=self.env, check=check, stdout=subprocess.PIPE, text=True).stdout

    def run(self, width, height, *arguments):
        """Start `wheelmill run` in a window that stays open after wheelmill exits."""
        line = shlex.join([str(self.project.binary), "run", *arguments])
        script = f"trap : INT; {line}; echo exited $?; read"
        self("new-session", "-d", "-x", width, "-y", height, "-c", self.project.repo, "bash", "-c", script)
        self.resize(width, height)

    def resize(self, width, height):
        self("resize-window", "-x", width, "-y", height)

    def wait_for(self, pattern):
        """Wait until the screen matches the pattern, and return its text."""
        deadline = time.monotonic() + 120
        while not re.search(pattern, screen := self("capture-pane", "-p"), re.S):
            assert time.monotonic() < deadline, screen
            time.sleep(0.05)
        return screen

    def is_coloured(self):
        return "\x1b[" in self("capture-pane", "-p", "-e")


@pytest.fixture
def tmux(project, need):
    need(shutil.which("tmux"), "tmux")
    server = Tmux(project)
    yield server
    server("kill-server", check=False)


def matrix_workflow(matrix, script):
    return f"""
on: push
jobs:
  wheel:
    runs-on: ubuntu-latest
    strategy: {{fail-fast: false, matrix: {matrix}}}
    steps:
      - uses: actions/checkout@v4
      - {{name: Build, run: "{script}"}}
"""


def test_256_cells_are_redrawn_for_each_size_without_colour(project, tmux):
    matrix = {"x": list(range(16)), "y": [f"名{n}" for n in range(16)]}
    project.commit({WORKFLOW: matrix_workflow(matrix, "sleep 600")})
    tmux.env["NO_COLOR"] = "1"
    tmux.run(120, 40, "--parallel", "2")
    grid = r"y 名15 +○.*(Build.*){2}2 running, 254 waiting.*Time"
    strip = r"ended\n  ●●○{35}\n.*Time"
    for width, height, pattern in [(120, 40, grid), (40, 16, strip), (200, 60, grid)]:
        tmux.resize(width, height)
        tmux.wait_for(pattern)
        # Two frames later, whatever was drawn for the old size must be gone.
        time.sleep(0.5)
        screen = tmux.wait_for(pattern)
        assert (screen.count("●"), screen.count("○"), screen.count("of 256 ended")) == (2, 254, 1), screen
        assert not tmux.is_coloured()
    tmux("send-keys", "C-c")
    screen = tmux.wait_for("exited 130")
    assert "Cancelling. " in screen and "Cells: 256 cancelled." in screen and screen.count("⊘") == 256
    assert "To resume: wheelmill rerun 1 --failed" in screen and "Time " not in screen


def test_a_run_that_is_suspended_or_in_the_background_leaves_the_terminal_to_the_shell(project, tmux):
    project.commit_steps("- run: sleep 600")
    tmux("new-session", "-d", "-x", 100, "-y", 30, "-c", project.repo, "bash", "--norc")
    tmux("send-keys", f"{project.binary} run", "Enter")
    tmux.wait_for("Run sleep.*Time")
    tmux("send-keys", "C-z")
    tmux.wait_for("Stopped")
    tmux("send-keys", "bg; sleep 1; echo later$?", "Enter")
    assert "Time" not in tmux.wait_for("later0")
    tmux("send-keys", "fg", "Enter")
    tmux.wait_for("later0.*Time")


def test_a_narrow_summary_names_a_job_that_can_be_entered_and_the_secrets_to_repeat(project, tmux):
    project.commit({WORKFLOW: matrix_workflow({"n": [1, 2, 3]}, "false")})
    project.configure("[runs]\nfailed_jobs = 2")
    project.write({"values": "FROM_FILE=kept-there"})
    tmux.run(40, 80, "--parallel", "1", "-s", "TOKEN=spelled-out", "--secret-file", "values")
    assert re.search(r'  wheel \(1\)  failure  .* s\n    "Build" failed\n', tmux.wait_for("exited 1"))
    summary = project.call("runs", "1")
    assert "needs these again: --secret TOKEN=...\n" in summary
    assert "wheelmill shell 1 2\n" in summary


def test_compiles_and_a_failure_show_while_a_step_runs(project, tmux):
    # There is one CPU, and the header is a named pipe. So one compile of stuck.c blocks forever, and the
    # other waits for the CPU.
    script = "gcc -c ${{ matrix.file }}.c; gcc -c good.c; mkfifo pipe.h; gcc -c stuck.c & gcc -c stuck.c"
    files = {"good.c": "int a;\n", "bad.c": "int b = missing;\n", "stuck.c": '#include "pipe.h"\n'}
    project.commit({WORKFLOW: matrix_workflow({"file": ["bad", "good"]}, script), **files})
    tmux.run(100, 30, "--parallel", "1", "--cpus", "1")
    screen = tmux.wait_for(r"undeclared.*1 done, 1 reused, 1 running, 1 waiting\nMemory +[\d.]+ MB")
    assert re.search(r"file +bad +good\n +✗ 0:\d\d +● ", screen), screen
    assert re.search(r"wheel \(good\) +Build +\d:\d\d +1 +1 +1 +1 ", screen), screen
    assert '[wheel (bad)] "Build" failed\n    bad.c:1:9: error: ' in screen
    assert "left" not in screen and tmux.is_coloured()


def test_time_left_comes_from_an_earlier_run(project, tmux):
    project.commit_steps("- run: sleep ${{ vars.SECONDS }}")
    project.call("run", "--var", "SECONDS=0")
    tmux.run(80, 24, "--var", "SECONDS=600")
    tmux.wait_for(r"Time +0:\d\d, about \d+ s left")


def test_the_summary_has_each_first_error_once(project):
    aftermath = "{ seq 5000; python3 -c 'raise OSError(7)'; }"
    script = "seq 5000; g++ -c ${{ matrix.file }}.cpp || " + aftermath + "; echo last; false"
    files = {"a.cpp": "int f() { return x; }\nint g() { return y; }\n", "fine.cpp": ""}
    matrix = {"file": ["a"], "n": [1, 2], "include": [{"file": "fine"}]}
    project.commit({WORKFLOW: matrix_workflow(matrix, script), **files})
    logs, summary = project.call("run", status=1).split("\nRun 1: failure")
    assert logs.count("] a.cpp:1:18: error: ") == 2
    error = r'"Build" failed in wheel \(a, 1\), wheel \(a, 2\):\n.*\n    (a.cpp:1:18: error: .*)\n.*\n.*\n'
    found = re.search(error + r"  See line (\d+) of: wheelmill logs 1 1\n", summary)
    assert found, summary
    assert project.call("logs", "1", "1").splitlines()[int(found[2]) - 1].endswith(found[1])
    assert summary.count("error: ") == 1 and "OSError" not in summary
    assert summary.endswith("To resume: wheelmill rerun 1 --failed\n")

    # The unrecognised last line of a log is not repeated in the summary of `run`, which has printed the logs.
    # It does appear in the output of `runs`, which has not.
    assert "    last\n" not in summary
    assert '"Build" failed in wheel (fine):' in summary
    assert "    last\n" in project.call("runs", "1")
