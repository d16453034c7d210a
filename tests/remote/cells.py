"""Cells that have only a store in common. Each has its own home, and its own copy of a small C project."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from remote.servers import wait_until

ROOT = Path(__file__).parents[2]
NINJA = Path(sys.executable).with_name("ninja")

# gcc's assembler records each real compile, and then waits while the cell is held.
ASSEMBLER = """#!/bin/sh
for word; do case $word in *.o) echo "$CELL $word" >> "$MEETING/compiles" ;; esac; done
while [ -e "$MEETING/hold-$CELL" ]; do sleep 0.02; done
[ ! -e "$MEETING/fail-$CELL" ] && exec /usr/bin/as "$@"
"""


def sources(count):
    """With this much text, a file counts as costly before its compile, but compiles at once."""
    files = {f"k{n}.c": f'#include "large.h"\nint k{n} = {n};\n' for n in range(count)}
    rules = "".join(f"build k{n}.o: cc k{n}.c\n" for n in range(count))
    return files | {
        "setup.py": "",
        "large.h": f'enum {{ large = sizeof "{"x" * 2_100_000}" }};\n',
        "tools/as": ASSEMBLER,
        "build.ninja": f"rule cc\n  command = gcc -Btools -I. -c $in -o $out\n{rules}",
    }


def write(directory, files):
    for name, text in files.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755 if text.startswith("#!") else 0o644)


def saved_values(file):
    return {
        name: value for name, _, value in re.findall(r"(\w+)<<(\S+)\n(.*?)\n\2\n", file.read_text(), re.S)
    }


class Cell:
    """Uses GitHub's store through the action, and any other store through `exec`."""

    def __init__(self, cells, name, store, count, variables):
        self.cells, self.name, self.store = cells, name, store
        self.home = cells.directory / name
        self.project = self.home / "project"
        write(self.project, sources(count))
        self.variables = {
            "PATH": f"{NINJA.parent}:/usr/bin:/bin",
            "HOME": str(self.home),
            "CELL": name,
            "MEETING": str(cells.directory),
        } | variables
        self.uses_action = store.url == "github"
        self.process = None
        self.state = {}
        self.output = ""

    def call_action(self, stage, inputs=(), status=0):
        """Runs a stage of the action under node, as GitHub's runner does."""
        files = {f"GITHUB_{name}": self.home / name for name in ("ENV", "PATH", "STATE", "STEP_SUMMARY")}
        for file in files.values():
            file.write_text("")
        given = {f"INPUT_{name.upper()}": value for name, value in dict(inputs).items()}
        given |= {f"STATE_{name}": value for name, value in self.state.items()}
        environment = self.variables | self.store.variables | files | given | {"RUNNER_TEMP": self.home}
        command = [shutil.which("node"), ROOT / f"action/{stage}.mjs"]
        ran = subprocess.run(command, env=environment, cwd=self.project, capture_output=True, text=True)
        assert (ran.returncode, ran.stderr) == (status, ""), ran.stdout
        self.state |= saved_values(files["GITHUB_STATE"])
        self.variables |= saved_values(files["GITHUB_ENV"])
        for directory in files["GITHUB_PATH"].read_text().splitlines():
            self.variables["PATH"] = f"{directory}:{self.variables['PATH']}"
        return ran.stdout

    def start(self, script="ninja -v -j 1", *options):
        """The default script is the call that torch makes with MAX_JOBS=1."""
        command, environment = ["sh", "-c", script], self.variables | self.store.variables
        if self.uses_action:
            self.output = self.call_action("main", {"path": self.cells.build, "remote": self.store.url})
            environment = self.variables | {"WHEELMILL_CPUS": "1"}
        else:
            program = self.cells.build / "bin/wheelmill"
            command = [program, "exec", "--cpus", "1", "--remote", self.store.url, *options, "--", *command]
        self.process = subprocess.Popen(
            command,
            cwd=self.project,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        return self

    def finish(self, status=0):
        self.output += self.process.communicate(timeout=120)[0]
        if self.uses_action:
            self.output += self.call_action("post")
        assert self.process.returncode == status, self.output
        assert not any(secret in self.output for secret in self.store.secrets)
        return self.output

    def build(self, *arguments):
        return self.start(*arguments).finish()

    def kill(self):
        """Ends the cell as a lost machine would."""
        if self.process and self.process.returncode is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.communicate()
        with contextlib.suppress(KeyError, OSError):
            if self.state["directory"] in Path(f"/proc/{self.state['pid']}/cmdline").read_text():
                os.kill(int(self.state["pid"]), signal.SIGKILL)

    def hold(self):
        (self.cells.directory / f"hold-{self.name}").touch()
        return self

    def release(self):
        (self.cells.directory / f"hold-{self.name}").unlink()

    def compiled(self):
        return [file for name, file in self.cells.compiles() if name == self.name]

    def wait_for_compiles(self, count):
        wait_until(lambda: len(self.compiled()) >= count or self.process.poll() is not None)
        assert len(self.compiled()) >= count, self.process.stdout.read()
        return self

    def objects(self):
        return {path.name: path.read_bytes() for path in self.project.glob("*.o")}

    def doctor(self, *options):
        command = [
            self.cells.build / "bin/wheelmill",
            "doctor",
            "--json",
            "--remote",
            self.store.url,
            *options,
        ]
        ran = subprocess.run(
            command, env=self.variables | self.store.variables, cwd=self.home, capture_output=True
        )
        [check] = [check for check in json.loads(ran.stdout)["checks"] if check["subject"] == "remote store"]
        assert not any(secret.encode() in ran.stdout + ran.stderr for secret in self.store.secrets)
        assert check["state"] == "ok" or ran.returncode == 1
        return f"{check['state']}: {check['detail']}"


class Cells:
    def __init__(self, build, directory):
        self.build, self.directory, self.made = build, directory, []

    def __call__(self, name, store, count=2, **variables):
        self.made.append(Cell(self, name, store, count, variables))
        return self.made[-1]

    def compiles(self):
        log = self.directory / "compiles"
        return [tuple(line.split()) for line in log.read_text().splitlines()] if log.exists() else []


def warnings_in(output):
    return re.findall(r"^(?:wheelmill: warning: |::warning::)(.*)", output, re.M)
