"""Admission by memory, and ninja's -j. An assembler that takes memory stands in for a large compile."""

import shutil
import sys
import sysconfig
from pathlib import Path

import pytest
from harness import Machine, Need, wait_until, write

MB = 1_000_000
# This assembler allocates $TAKE megabytes. It holds them until $TOGETHER assemblers have started, or for
# $TIMEOUT seconds. Its first $DIE runs end with SIGKILL, as if the kernel had run out of memory.
ASSEMBLER = """#!{python} -S
import os, signal, sys, time
def note(event):
    with open("{events}", "a") as file:
        file.write(event + " " + os.environ["NAME"] + "\\n")
def count(text):
    with open("{events}") as file:
        return file.read().count(text)
def end(number, _):
    note("end")
    os.kill(os.getpid(), signal.SIGKILL)
signal.signal(signal.SIGTERM, end)
note("start")
taken = b"x" * (int(os.environ.get("TAKE", 0)) * 1_000_000)
deadline = time.monotonic() + float(os.environ.get("TIMEOUT", 0.3))
while count("start") < int(os.environ.get("TOGETHER", 99)) and time.monotonic() < deadline:
    time.sleep(0.01)
if count("start " + os.environ["NAME"]) <= int(os.environ.get("DIE", 0)):
    end(0, None)
note("end")
os.execvp("as", ["as", *sys.argv[1:]])
"""


class Build:
    def __init__(self, machine: Machine, directory: Path) -> None:
        self.machine = machine
        self.directory = directory
        self.log = directory / "events"
        assembler = ASSEMBLER.format(python=sys.executable, events=self.log)
        write(directory, {"tools/as": assembler, "events": ""} | {f"{name}.c": "int i;" for name in "abcdef"})

    def command(self, name: str, flags: str = "") -> str:
        return f"NAME={name} gcc -B tools -c {name}.c {flags}"

    def run(self, names: str, flags: str = "", **variables: object) -> str:
        """Compiles the files all at once, and returns the messages."""
        self.log.write_text("")
        command = " & ".join(self.command(name, flags) for name in names) + "; wait"
        ran = self.machine.run(
            command, self.directory, {name: str(value) for name, value in variables.items()}
        )
        assert len(ran.outcomes) == len(names) and "failed" not in ran.outcomes, ran.messages
        return ran.messages

    def events(self) -> list[str]:
        return self.log.read_text().splitlines()

    def most_at_once(self) -> int:
        kinds = [event.split()[0] for event in self.events()]
        return max(kinds[:i].count("start") - kinds[:i].count("end") for i in range(len(kinds)))


@pytest.fixture
def project(build: Path, tmp_path: Path) -> Build:
    machine = Machine(build, tmp_path)
    machine.shared |= {"WHEELMILL_CPUS": "6", "WHEELMILL_MEMORY_BYTES": str(500 * MB)}
    return Build(machine, tmp_path / "project")


@pytest.mark.parametrize("flags", ["", "-fstack-usage"], ids=["cached", "uncached"])
def test_unmeasured_files_run_alone_and_measured_ones_run_together(flags: str, project: Build) -> None:
    project.run("ab", flags, TAKE=180)
    assert project.most_at_once() == 1
    assert project.run("ab", f"{flags} -O1", TAKE=180, TOGETHER=2, TIMEOUT=60) == ""
    assert project.most_at_once() == 2
    assert project.run("abc", f"{flags} -O2", TAKE=180) == ""
    assert project.most_at_once() <= 2


def test_a_new_file_is_estimated_from_its_directory(project: Build) -> None:
    project.run("a")
    project.machine.shared["WHEELMILL_MEMORY_BYTES"] = str(1000 * MB)
    project.run("bcd", TOGETHER=3, TIMEOUT=60)
    assert project.most_at_once() == 3


def test_the_younger_compile_yields_when_both_outgrow_their_claims(project: Build) -> None:
    project.run("ab")
    # Each assembler waits for three more starts, or until its timeout.
    older = project.machine.start(
        project.command("a", "-O1"), project.directory, {"TAKE": "280", "TIMEOUT": "60", "TOGETHER": "5"}
    )
    wait_until(lambda: project.events().count("start a") == 2)
    younger = project.machine.start(
        project.command("b", "-O1"), project.directory, {"TAKE": "280", "TIMEOUT": "60", "TOGETHER": "5"}
    )
    wait_until(lambda: project.events().count("end b") == 2)
    with project.log.open("a") as log:
        log.write("start (lets them go)\n")
    assert older.communicate()[0] == ""
    assert "gcc was stopped for lack of memory on b.c" in younger.communicate()[0]
    assert project.events()[-3:] == ["end a", "start b", "end b"]
    assert [record.outcome for record in project.machine.take_records()] == ["compiled", "compiled"]


@pytest.mark.parametrize("flags", ["", "-fstack-usage"], ids=["cached", "uncached"])
def test_a_killed_compile_is_run_again_alone(flags: str, project: Build) -> None:
    project.run("a", flags)
    project.log.write_text("")
    others = " & ".join(f"TIMEOUT=1 {project.command(name, flags)}" for name in "bc")
    ran = project.machine.run(f"{others} & DIE=1 {project.command('d', flags)} && wait", project.directory)
    assert (ran.status, ran.messages.count("\n")) == (0, 1)
    assert "was killed for lack of memory on d.c" in ran.messages
    events = project.events()
    again = len(events) - 1 - events[::-1].index("start d")
    assert events.count("start d") == 2 and events[again + 1] == "end d"
    assert sum(1 if event.startswith("start") else -1 for event in events[:again]) == 0
    assert (project.directory / "d.o").exists()


def test_a_compile_that_is_also_killed_when_alone_fails_and_says_why(project: Build) -> None:
    ran = project.machine.run("DIE=9 " + project.command("a"), project.directory)
    assert (ran.outcomes, project.events().count("start a"), project.machine.entries()) == (["failed"], 2, [])
    assert "gcc ran out of memory on a.c even when it ran alone" in ran.messages


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_compile_error_is_not_taken_for_lack_of_memory(compiler: str, project: Build, need: Need) -> None:
    need(shutil.which(compiler), compiler)
    source = 'char* s = "cc1: out of memory allocating" + missing;\nKilled\n'
    directory = write(project.directory, {"a.c": source})
    assert project.machine.run_like_plain(f"{compiler} -c a.c", directory).outcomes == ["failed"]


def test_a_killed_launcher_frees_its_memory(project: Build) -> None:
    first = project.machine.start(
        "exec env " + project.command("a"), project.directory, {"TIMEOUT": "60", "TOGETHER": "2"}
    )
    wait_until(lambda: project.events())
    first.kill()
    assert project.machine.outcomes(project.command("b"), project.directory) == ["compiled"]
    first.communicate()


@pytest.fixture
def ninja(project: Build, need: Need) -> str:
    found = shutil.which("ninja", path=sysconfig.get_path("scripts")) or shutil.which("ninja")
    need(found, "ninja")
    edges = "".join(f"build {name}.o: cc\n  line = {project.command(name)}\n" for name in "abc")
    write(project.directory, {"build.ninja": f"rule cc\n  command = $line\n{edges}"})
    project.machine.shared |= {"WHEELMILL_CPUS": "3", "WHEELMILL_MEMORY_BYTES": str(1000 * MB)}
    project.run("d")
    project.log.write_text("")
    return str(found)


def test_ninja_with_one_job_uses_every_cpu(ninja: str, project: Build) -> None:
    project.machine.outcomes(f"{ninja} -v -j 1", project.directory, {"TOGETHER": "3", "TIMEOUT": "60"})
    assert project.most_at_once() == 3


def test_ninja_keeps_its_jobs_while_another_command_is_pending(ninja: str, project: Build) -> None:
    with (project.directory / "build.ninja").open("a") as file:
        file.write("build generated: cc\n  line = touch generated\n")
    project.machine.outcomes(f"{ninja} -j1", project.directory)
    assert project.most_at_once() == 1
    # Now only the compiles are pending.
    clean = f"rm -r ?.o {project.machine.objects}/v1/entries && : > events"
    command = f"{clean} && cd .. && {ninja} -j1 --quiet -C project"
    project.machine.outcomes(command, project.directory, {"TOGETHER": "3", "TIMEOUT": "60"})
    assert project.most_at_once() == 3


def test_a_build_can_keep_its_own_number_of_jobs(ninja: str, project: Build) -> None:
    project.machine.outcomes(f"{ninja} -j1", project.directory, {"WHEELMILL_KEEP_JOBS": "1"})
    assert project.most_at_once() == 1
