"""What a job can see and change, in the sandbox and on the host, as root and as an ordinary user."""

import os
import re
import shutil
import signal
import socket
import subprocess
import time
import uuid
from pathlib import Path

import pytest

BACKENDS = [["--backend", "sandbox"], ["--backend", "host", "--allow-root"]]


def test_the_sandbox_has_githubs_paths_and_throws_changes_away(any_project):
    name = f"wheelmill-{uuid.uuid4()}"
    any_project.write({".ssh/key": "private"}, any_project.home)
    any_project.commit_steps(f"""
        - run: |
            echo "@@$PWD $HOME $(getent passwd "$(id -u)" | cut -d: -f6) $(sudo id -u)"
            sudo rm -rf /usr/share/doc/git
            sudo touch /usr/bin/{name} /etc/{name} /var/lib/{name} /opt/{name} /{name} /tmp/{name}
            echo 127.0.0.1 {name} | sudo tee -a /etc/hosts
        - run: |
            test -e /usr/bin/{name} -a ! -e /usr/share/doc/git
            getent hosts {name}
            for path in {any_project.home} {any_project.repo} {any_project.state} /run/docker.sock; do
              test ! -e $path
            done
            if sudo mount -t tmpfs none /mnt; then echo @@mounted; fi
            if echo 1 | sudo tee /proc/sys/vm/compact_memory; then echo @@tuned; fi
            if grep -as HOST_[O]NLY /proc/*/environ; then echo @@leaked; fi
    """)
    assert any_project.marks() == ["/home/runner/work/repo/repo /home/runner /home/runner 0"]
    assert Path("/usr/share/doc/git").exists()
    assert name not in Path("/etc/hosts").read_text()
    assert not [
        top for top in ("/usr/bin", "/etc", "/var/lib", "/opt", "/", "/tmp") if Path(top, name).exists()
    ]
    assert not list(any_project.state.glob("machines/*/jobs/*"))


def test_apt_installs_a_package_into_the_sandbox_alone(any_project, need):
    need(shutil.which("apt-get"), "apt-get")
    control = "Package: wheelmill-probe\nVersion: 1\nArchitecture: all\n"
    control += "Maintainer: t <t@example.com>\nDescription: t\n"
    any_project.commit_steps(
        """
        - uses: actions/checkout@v4
        - run: |
            chmod +x package/usr/bin/probe
            mkdir /tmp/index
            dpkg-deb --root-owner-group --build package /tmp/index/probe.deb
            cd /tmp/index
            { dpkg-deb --field probe.deb
              echo "Filename: ./probe.deb"
              echo "Size: $(stat -c %s probe.deb)"
              echo "SHA256: $(sha256sum < probe.deb | cut -c-64)"; } > Packages
            sudo rm -rf /etc/apt/sources.list /etc/apt/sources.list.d/*
            echo "deb [trusted=yes] copy:/tmp/index ./" | sudo tee /etc/apt/sources.list
            sudo apt-get update
            sudo apt-get install -y wheelmill-probe
        - run: probe
        """,
        {"package/DEBIAN/control": control, "package/usr/bin/probe": "#!/bin/sh\necho @@installed\n"},
    )
    assert any_project.marks("--offline") == ["installed"]
    assert subprocess.run(["dpkg", "--status", "wheelmill-probe"], capture_output=True).returncode != 0


def test_toolchains_on_the_path_are_usable_and_their_neighbours_hidden(any_project):
    home = any_project.home
    tool = '#!/bin/sh\necho "@@$(cat "$(dirname "$(readlink -f "$0")")/../lib/data")"\n'
    files = {"kit/bin/one": tool, "kit/lib/data": "1", ".local/share/two/bin/two": tool}
    any_project.write(files | {".local/share/two/lib/data": "2", ".local/share/keys/key": "private"}, home)
    (home / ".local/bin").mkdir()
    (home / ".local/bin/two").symlink_to(home / ".local/share/two/bin/two")
    for program in (home / "kit/bin/one", home / ".local/bin/two"):
        program.chmod(0o755)
    any_project.env["PATH"] += f":{home}/kit/bin:{home}/.local/bin:{home}:."
    any_project.commit_steps(f"""
        - run: one; two; echo 3 > {home}/kit/lib/data; test ! -e {home}/.local/share/keys
        - run: one
          shell: bash -l {{0}}
    """)
    assert any_project.marks() == ["1", "2", "3"]
    assert (home / "kit/lib/data").read_text() == "1"


def test_mounts_are_thrown_away_unless_writable(any_project):
    folder = any_project.folder
    any_project.write({"data/in": "given", "out/keep": ""}, folder)
    config = f'[[mounts]]\npath = "{folder}/out"\nwritable = true\n'
    any_project.write({".config/wheelmill/config.toml": config}, any_project.home)
    any_project.commit_steps(f"- run: mv {folder}/data/in {folder}/out/made")
    any_project.call("run", "--mount", folder / "data")
    assert (folder / "data/in").read_text() == (folder / "out/made").read_text() == "given"

    (folder / "out/made").unlink()
    any_project.call("run", "--mount", folder / "data", "--mount", folder / "out")
    assert not (folder / "out/made").exists()


def test_offline_cuts_the_network(any_project):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        any_project.commit_steps(f"- run: if true < /dev/tcp/127.0.0.1/{port}; then echo @@reached; fi")
        assert any_project.marks() == ["reached"]
        assert any_project.marks("--offline") == []


@pytest.mark.parametrize("backend", BACKENDS, ids=lambda arguments: arguments[1])
def test_network_settings_reach_jobs_without_credentials(project, backend):
    home = project.home
    pip = "[global]\nrequire-virtualenv = true\n"
    pip += f"index-url = https://me:pip-pass@index.invalid/simple\ncert = {home}/pip.pem\n"
    project.write({"ca.pem": "authority", "pip.pem": "other", ".config/pip/pip.conf": pip}, home)
    project.env |= {
        "https_proxy": "http://me:proxy-pass@proxy.invalid:3128",
        "SSL_CERT_FILE": f"{home}/ca.pem",
    }
    project.commit_steps(f"""
        - run: |
            echo "@@$https_proxy ${{#https_proxy}} $(cat "$SSL_CERT_FILE") $(cat {home}/pip.pem)"
            sed 's/^/@@/' ~/.config/pip/pip.conf | head -2
    """)
    assert project.marks(*backend) == [
        "http://proxy.invalid:3128 25 authority other",
        "[global]",
        "index-url = https://index.invalid/simple",
    ]
    assert project.marks(*backend, "--share-credentials") == [
        "http://me:***@proxy.invalid:3128 39 authority other",
        "[global]",
        "index-url = https://me:***@index.invalid/simple",
    ]


def test_jobs_share_the_download_caches(any_project):
    any_project.commit_steps("""
        - run: |
            for cache in "$PIP_CACHE_DIR" "$UV_CACHE_DIR" "$CONDA_PKGS_DIRS"; do
              mkdir -p "$cache"; echo >> "$cache/runs"; echo "@@$(wc -l < "$cache/runs")"
            done
    """)
    assert any_project.marks() == ["1"] * 3
    assert any_project.marks(*BACKENDS[1]) == ["2"] * 3


def test_the_host_refuses_root_and_sudo_without_consent(any_project):
    any_project.commit_steps("- run: echo @@ran; sudo true")
    output = any_project.call("run", "--backend", "host", status=None)
    is_root = any_project.user is None and os.geteuid() == 0
    assert "--allow-root" in output
    assert ("] @@ran" in output) != is_root


def test_a_sandbox_that_cannot_start_is_explained_and_not_replaced(any_project):
    any_project.write({"bin/bwrap": "#!/bin/sh\necho 'bwrap: no namespaces' >&2\nexit 1\n"}, any_project.home)
    (any_project.home / "bin/bwrap").chmod(0o755)
    any_project.env["PATH"] = f"{any_project.home}/bin:{any_project.env['PATH']}"
    any_project.commit_steps("- run: echo @@ran")
    output = any_project.call("run", status=2)
    assert "bwrap: no namespaces" in output
    assert "@@ran" not in output
    command = re.search(r"`wheelmill (rerun 1 --failed --backend host.*)`", output)[1]
    assert "] @@ran" in any_project.call(*command.split())

    output = any_project.call("run", "--runner", "ubuntu-latest=sandbox", status=2)
    command = re.search(r"`wheelmill (rerun 3 --failed --no-sandbox.*)`", output)[1]
    assert "] @@ran" in any_project.call(*command.split())


def processes_with(text):
    found = []
    for command_line in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if text.encode() in command_line.read_bytes():
                found.append(command_line)
        except OSError:
            continue
    return found


def start_sleepers(project, backend, prelude=""):
    """Start a job with a process in the foreground, one in the background and a daemon."""
    seconds = f"600.{uuid.uuid4().int % 10**12}"
    project.commit_steps(f"""
        - run: |
            {prelude}
            sleep {seconds} &
            setsid -f sleep {seconds}
            echo @@ready
            sleep {seconds}
        - run: echo @@next
        - run: echo @@cleanup
          if: always()
    """)
    process = project.start("run", *backend)
    assert any("@@ready" in line for line in iter(process.stdout.readline, ""))
    while len(processes_with(seconds)) < 3:
        time.sleep(0.01)
    return process, seconds


@pytest.mark.parametrize("backend", BACKENDS, ids=lambda arguments: arguments[1])
def test_ctrl_c_runs_the_cleanup_and_leaves_nothing(any_project, backend):
    process, seconds = start_sleepers(any_project, backend)
    process.send_signal(signal.SIGINT)
    output = process.communicate(timeout=60)[0]
    assert process.returncode == 130
    assert "] @@cleanup" in output
    assert "] @@next" not in output
    assert not processes_with(seconds)
    assert not list(any_project.state.glob("machines/*/jobs/*"))


@pytest.mark.parametrize("backend", BACKENDS, ids=lambda arguments: arguments[1])
def test_a_second_signal_ends_a_job_that_ignores_the_first(project, backend):
    process, seconds = start_sleepers(project, backend, prelude="trap '' INT TERM")
    process.send_signal(signal.SIGINT)
    process.send_signal(signal.SIGTERM)
    output = process.communicate(timeout=60)[0]
    assert process.returncode == 130
    assert "] @@cleanup" not in output
    assert not processes_with(seconds)


@pytest.mark.parametrize("backend", BACKENDS, ids=lambda arguments: arguments[1])
def test_a_killed_engine_leaves_nothing(any_project, backend):
    process, seconds = start_sleepers(any_project, backend)
    process.kill()
    process.communicate()
    deadline = time.monotonic() + 60
    while list(any_project.state.glob("machines/*/jobs/*")) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not list(any_project.state.glob("machines/*/jobs/*"))
    assert not processes_with(seconds)


@pytest.mark.parametrize("when", ["-t 197001010000", ""])
def test_a_touch_sweep_reaches_only_the_jobs_own_files(any_project, when):
    any_project.write({"downloads/pip/cached": ""}, any_project.state)
    cached = any_project.state / "downloads/pip/cached"
    before = cached.stat().st_mtime_ns
    any_project.commit_steps(f"""
        - run: |
            touch --date @5000 own; ln -s "$PIP_CACHE_DIR/cached" link
            touch "$PIP_CACHE_DIR/new"; new=$(stat -c %y "$PIP_CACHE_DIR/new")
            system=$(stat -c %z /usr/include/stdio.h)
            sudo find /usr/include /run . /dev -exec touch {when} {{}} +
            test "$(stat -c %Y own)" != 5000
            test "$(stat -c %z /usr/include/stdio.h)" = "$system"
            test "$(stat -c %y "$PIP_CACHE_DIR/new")" = "$new"
    """)
    any_project.call("run")
    assert cached.stat().st_mtime_ns == before


def test_an_ordinary_users_sudo_pretends_to_change_owners(ordinary_project):
    steps = "- run: touch f; chown 7:7 f || echo @@refused; sudo chown 7:7 f; echo @@$(sudo stat -c %u f)"
    ordinary_project.commit_steps(steps)
    assert ordinary_project.marks() == ["refused", "0"]
