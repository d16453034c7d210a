"""Tests the Windows agent under real wine, both in a sandbox and behind a real sshd."""

import os
import select
import shutil
import signal
import subprocess

import pytest
from backend.slurm_cluster import wait_until
from backend.test_ssh import host  # noqa: F401
from cli.scratch_project import marks_in, read_until

WORKFLOW = r"""
on: push
env: {Greeting: hello}
defaults: {run: {shell: cmd}}
jobs:
  build:
    runs-on: windows-2022
    outputs: {answer: "${{ steps.out.outputs.answer }}"}
    steps:
      - uses: actions/checkout@v4
      - run: |
          echo @@${{ runner.os }} %RUNNER_OS% ${{ github.workspace }} %CD% [%HOST_ONLY%]
          type note.txt
        working-directory: a b\c
      - id: out
        run: |
          echo answer=forty two>>"%GITHUB_OUTPUT%"
          type lines.bin>>"%GITHUB_OUTPUT%"
          copy /Y /B wide.bin "%GITHUB_ENV%"
          echo %CD%\a b\c>>"%GITHUB_PATH%"
      - run: |
          echo @@%greeting% ${{ env.gReEtInG }} ${{ steps.out.outputs.lines == fromJSON('"one\r\ntwo"') }}
          call tool
      - run: echo @@%Greeting% %PATH%
        env: {GREETING: own, Path: 'C:\windows\system32'}
        shell: cmd
      - {id: status, run: exit 3, continue-on-error: true}
      - {id: missing, run: no-such-program, continue-on-error: true}
      - {id: stub, run: exit 0, shell: powershell, continue-on-error: true}
      - run: cmd /C echo @@found ${{ steps.missing.outcome }} ${{ steps.stub.outcome }}& echo %S%
        env: {S: "${{ secrets.S }}"}
      - run: start /B cmd /C "nap 4 & echo lived>kept.txt"
      - id: slow
        run: |
          start /B cmd /C "nap 3 & echo lived>killed.txt"
          nap 600
        timeout-minutes: 0.02
        continue-on-error: true
      - run: |
          :wait
          if not exist kept.txt (nap 1 & goto wait)
          nap 1
          if exist killed.txt echo @@its child outlived the step
          echo @@${{ steps.status.outcome }} ${{ steps.slow.outcome }} ${{ hashFiles('A B\*\*.TXT') != '' }}
          nap 0 %GITHUB_API_URL%/repos/%GITHUB_REPOSITORY% repository.json
          type repository.json
          mkdir dist\sub
          echo made>dist\sub\x.txt
          echo not>dist\y.log
      - uses: ./action
      - uses: actions/upload-artifact@v4
        with:
          name: files
          path: |
            ${{ github.workspace }}\dist
            !dist\*.LOG
      - {uses: actions/download-artifact@v4, with: {name: files, path: '${{ runner.temp }}\é'}}
      - {uses: actions/upload-artifact@v4, with: {name: again, path: '${{ runner.temp }}\é\**'}}
      - {uses: softprops/action-gh-release@v2, with: {tag_name: v1, files: 'dist\sub\*.txt'}}
  after:
    needs: build
    runs-on: ubuntu-latest
    steps: [{run: 'echo "@@${{ needs.build.outputs.answer }}"', shell: bash}]
"""
FILES = {
    ".github/workflows/w.yml": WORKFLOW,
    "a b/c/note.txt": "@@noted\n",
    "a b/c/tool.cmd": "@echo @@tool",
    "action/action.yml": "runs: {using: composite, steps: [{run: echo @@%GITHUB_ACTION_PATH%, shell: cmd}]}",
}


# wine has neither `timeout` nor `curl`.
NAP = """
#include <urlmon.h>
int main(int count, char** words) {
  Sleep(1000 * atoi(words[1]));
  return count > 2 && URLDownloadToFileA(nullptr, words[2], words[3], 0, nullptr) != S_OK;
}
"""


@pytest.fixture
def wine(project, need, build):
    """Require wine, and build nap.exe in the repository."""
    need(shutil.which("wine"), "wine")
    need((build / "libexec/wheelmill/windows-x86_64").is_dir(), "a build with mingw-w64")
    command = ["x86_64-w64-mingw32-g++-posix", "-xc++", "-", "-s", "-o", project.repo / "nap.exe", "-lurlmon"]
    subprocess.run(command, input=NAP, text=True, check=True)


def test_a_job_under_wine(project, wine):
    (project.repo / "wide.bin").write_bytes("GREETING=wide\r\n".encode("utf-16"))
    (project.repo / "lines.bin").write_bytes(b"lines<<END\r\none\r\ntwo\r\nEND\r\n")
    project.commit(FILES)
    output = project.call("run", "--runner", "windows-2022=wine", "--offline", "-s", "S=pässword123")
    assert marks_in(output) == [
        r"Windows Windows C:\a\repo\repo C:\a\repo\repo\a b\c []",
        "noted",
        "wide wide true",
        "tool",
        r"own C:\a\repo\repo\a b\c;C:\windows\system32",
        "found failure failure",
        "failure failure true",
        r"C:\a\repo\repo\action",
        "forty two",
    ]
    assert "the step ended with status 3" in output
    assert "ran past its limit" in output
    assert "wine has no PowerShell" in output and "ssword123" not in output
    assert '"full_name"' in output
    assert "ran on" not in output
    artifacts = project.state / "runs/1/artifacts"
    assert {str(f.relative_to(artifacts)): f.read_bytes() for f in artifacts.rglob("*.*")} == {
        "files/sub/x.txt": b"made\r\n",
        "again/sub/x.txt": b"made\r\n",
    }
    assert "x.txt" in project.call("release", "list")


@pytest.fixture
def windows_host(project, wine, host):  # noqa: F811
    """An SSH host whose login shell is wine's cmd. It uses the Linux scp."""
    variables = {"WINEPREFIX": f"{host}/wine", "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml="}
    exports = " ".join(f"{name}='{value}'" for name, value in variables.items())
    script = f'#!/bin/sh\ncd; export {exports}\ncase $2 in scp*) exec $2;; esac\nexec wine cmd /C "$2"'
    project.write({"bin/sh": script}, host)
    (host / "bin/sh").chmod(0o755)
    project.configure(f"""
        [runners.box]
        backend = "ssh"
        host = "far"
        ssh_options = ["-F", "{host}/ssh"]
        system = "windows"
        sandbox = false
        folder = 'C:\\my jobs'
    """)
    env = project.env | variables
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    (host / "wine").mkdir()
    # Start wine's server and services here, so that they do not inherit sshd's pipes.
    subprocess.run(["wineserver", "--persistent=120"], env=env, check=True, **quiet)
    try:
        subprocess.run(["wine", "wineboot"], env=env, check=True, **quiet)
        yield host
    finally:
        subprocess.run(["wineserver", "--kill"], env=env, check=False)


def test_a_windows_host(project, windows_host):
    jobs = windows_host / "wine/drive_c/my jobs/jobs"
    project.write({"abandoned/file": ""}, jobs)
    project.commit_steps("- {run: 'echo @@%CD%', shell: cmd}", runs_on="box")
    assert "as an administrator" in project.call("run", status=2)
    [folder] = project.marks("--allow-root")
    assert folder.startswith("C:\\my jobs\\jobs\\") and folder.endswith("\\repo\\repo")
    assert not list(jobs.iterdir())
    assert len(list(windows_host.glob(".wheelmill/agent-*.exe"))) == 1
    assert "ssh far: Windows on X64" in project.call("doctor")

    project.commit_steps(
        """
        - uses: actions/checkout@v4
        - {run: "start /B nap 6000\\necho @@started\\nnap 6000", shell: cmd}
        """,
        runs_on="box",
    )
    with project.running("run", "--allow-root") as run:
        output = read_until(run, "@@started")
        [ssh] = subprocess.check_output(["pgrep", "--parent", str(run.pid), "--exact", "ssh"]).split()

        def find_naps():
            found = subprocess.run(["pgrep", "--full", "nap(.exe)? +6000$"], capture_output=True)
            return found.stdout.split()

        wait_until(lambda: len(find_naps()) == 2, "both processes")
        watched = [os.pidfd_open(int(nap)) for nap in find_naps()]
        os.kill(int(ssh), signal.SIGKILL)
        assert all(select.select([nap], [], [], 60)[0] for nap in watched)
        wait_until(lambda: not list(jobs.iterdir()), "the job's files to go")
        output += run.communicate(timeout=60)[0]
    assert run.returncode == 1
    assert "the connection to far was lost" in output


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ('system = "plan9"', 'can only be "windows"'),
        ('system = "windows"\nfolder = "/w"', "must start with a drive"),
        ('system = "windows"\npath = ["/bin"]', "not supported on Windows"),
    ],
)
def test_an_invalid_setting_is_reported(project, setting, message):
    project.configure(f'[runners.box]\nbackend = "ssh"\nhost = "far"\n{setting}')
    project.commit_steps("- run: echo", runs_on="box")
    assert message in project.call("run", status=2)
