"""The progress line and the report of `exec`, and the workers in the live view."""

import os
import re
import shlex

from pool.kernels import STAND_IN, ninja_project
from report.test_live_view import tmux  # noqa: F401


def test_exec_keeps_a_line_below_the_builds_output(project, host, nvcc, tmux):  # noqa: F811
    project.write(ninja_project(nvcc, 1))
    project.write({"slow.c": '#include "pipe"\n'})
    os.mkfifo(project.repo / "pipe")
    script = f"{STAND_IN} /bin/true; ninja; gcc -c slow.c -Wp,-DX -save-temps & seq 30; wait"
    line = shlex.join([str(project.binary), "exec", "--compile-on", "box", "--", "sh", "-c", script])
    tmux(
        "new-session",
        "-d",
        "-x",
        120,
        "-y",
        12,
        "-c",
        project.repo,
        "bash",
        "-c",
        f"{line}; seq 101 104; read",
    )
    screen = tmux.wait_for(r"30\n+Files 1 of 2 \| Phases 5 of 5 done").splitlines()
    assert re.fullmatch(r"Files .*, 0 queued \| Workers 1 with \d+ CPUs?", screen[11])
    assert screen[8:10] == ["29", "30"]

    (project.repo / "pipe").write_text("")
    screen = tmux.wait_for("104\n")
    assert "Phases" not in screen and screen.splitlines()[10] == "104"
    [report] = project.state.glob("reports/*.html")
    assert '"title":"cicc k0.cu compute_80"' in report.read_text() and "seq 30" not in report.read_text()


def test_the_live_view_shows_the_workers(project, host, tmux):  # noqa: F811
    project.commit_steps(f"- run: {STAND_IN} --count=100 /bin/sleep 600")
    tmux.run(100, 24, "--compile-on", "box", "--backend", "host", "--allow-root")
    tmux.wait_for(r"Phases +0 of 100 done, (\d+) on workers, 0 local, \d+ queued\nWorkers +1 with \1 CPU")
    tmux("send-keys", "C-c")
    tmux.wait_for("exited 130")
