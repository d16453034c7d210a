"""Runs jobs through the real ssh and a private sshd on the loopback."""

import os
import select
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from backend.slurm_cluster import wait_until
from cli.scratch_project import marks_in, read_until

SSHD = "/usr/sbin/sshd"


@pytest.fixture
def host(project, need):
    """Start sshd, configure the runner `box` to use it, and yield the directory that acts as its disk."""
    need(os.geteuid() == 0 and shutil.which(SSHD), "root and sshd")
    folder = project.folder / "host"
    for name in ("bin", "cache dir"):
        (folder / name).mkdir(parents=True)
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    Path("/run/sshd").mkdir(exist_ok=True)
    project.write(
        {
            # The forced command prints text first, as a noisy ~/.bashrc would.
            "sshd": f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\n"
            f"AuthorizedKeysFile {folder}/user.pub\n"
            f"StrictModes no\nUsePAM yes\nPidFile none\nSetEnv HOME={folder} PATH={folder}/bin:/usr/bin\n"
            'ForceCommand printf Welcome; exec sh -c "$SSH_ORIGINAL_COMMAND"\n',
            "known": f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}",
            "ssh": f"Host far\nHostName 127.0.0.1\nPort {port}\nIdentityFile {folder}/user\n"
            f"UserKnownHostsFile {folder}/known\n",
        },
        folder,
    )
    project.configure(f"""
        [runners.box]
        backend = "ssh"
        host = "far"
        ssh_options = ["-F", "{folder}/ssh"]
        folder = "{folder}/cache dir"
        path = ["{os.path.dirname(sys.executable)}"]
        timeout_seconds = 8
    """)
    with subprocess.Popen(
        [SSHD, "-D", "-e", "-f", folder / "sshd"], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            assert "listening" in server.stderr.readline()
            yield folder
        finally:
            server.kill()


def test_checkout_artifacts_releases_and_the_compile_cache_work_over_ssh(project, host):
    project.commit_steps(
        """
        - uses: actions/checkout@v4
        - run: gcc -c x.c; command -v pytest; gh release create v${{ matrix.n }} x.o --notes ""
          env: {GH_TOKEN: "${{ github.token }}"}
        - {uses: actions/upload-artifact@v4, with: {name: "${{ matrix.n }}", path: x.c}}
        """,
        {"x.c": "int x;"},
        job="strategy: {matrix: {n: [1, 2]}}",
        runs_on="box",
    )
    run = project.json("run")
    assert run["compiles"] == {"compiled": 1, "reused": 1, "uncached": 0}
    assert len(run["published"]) == 2
    assert (project.state / "runs/1/artifacts/2/x.c").read_text() == "int x;"
    assert project.json("cache", "stats")["objects"] == 0
    assert (host / "cache dir").stat().st_mode & 0o077 == 0
    [programs] = host.glob("cache dir/programs/*")
    assert sorted(os.listdir(programs)) == ["libwheelmill-hook.so", "wheelmill-agent"]
    assert not list(host.glob("cache dir/machines/*/jobs/*"))


def test_a_failed_job_reopens_on_its_host(project, host):
    project.commit_steps("- run: echo left > file; false", runs_on="box")
    project.call("run", status=1)
    assert project.call("shell", "-c", "cat file") == "left\n"


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGSTOP])
def test_a_lost_connection_fails_the_job_and_leaves_nothing(project, host, ending):
    """Stopping ssh simulates a network outage, in which the host never sees the connection close."""
    project.commit_steps("- run: setsid sleep 600 & echo @@started; sleep 600", runs_on="box")
    with project.running("run") as run:
        output = read_until(run, "@@started")
        [ssh] = subprocess.check_output(["pgrep", "--parent", str(run.pid), "--exact", "ssh"]).split()
        agents = subprocess.check_output(["pgrep", "--full", f"^{host}/cache dir/programs/"]).split()
        watched = [os.pidfd_open(int(agent)) for agent in agents]
        os.kill(int(ssh), ending)
        for agent in watched:
            assert select.select([agent], [], [], 60)[0]
        wait_until(lambda: not list(host.glob("cache dir/machines/*/jobs/*")), "the job's files to go")
        if ending == signal.SIGSTOP:
            os.kill(int(ssh), signal.SIGKILL)
        output += run.communicate(timeout=60)[0]
    assert run.returncode == 1
    assert "the connection to far was lost" in output


def test_a_quiet_job_outlasts_the_timeout(project, host):
    project.commit_steps("- run: sleep 11; echo @@done", runs_on="box")
    assert marks_in(project.call("run")) == ["done"]


def test_an_unsupported_or_unreachable_host_is_reported(project, host):
    project.commit_steps("- run: echo @@ran", runs_on="box")
    assert "ssh far: Linux on" in project.call("doctor")
    project.write({"bin/uname": "#!/bin/sh\necho Plan9 mips"}, host)
    (host / "bin/uname").chmod(0o755)
    assert "there is no agent for Plan9 mips" in project.call("run", status=2)
    (host / "user.pub").unlink()
    assert "cannot reach far: " in project.call("run", status=2)
