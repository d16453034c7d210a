"""Concurrent compiles, admission, damaged entries, and inputs that change during a compile.

The tests pause a compile by giving it an assembler that waits.
"""

import os
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pytest
from harness import Machine, wait_until, write

SOURCE = '#include "n.h"\nint f(void) { return N; }\n'
FILES = {"a.c": SOURCE, "y/n.h": "#define N 1"}
COMPILE = "gcc -Ix -Iy -c a.c"


@pytest.fixture
def machine(build: Path, tmp_path: Path) -> Machine:
    return Machine(build, tmp_path)


class Gate:
    """Starts compiles whose assembler logs that it has started, and then waits for the gate to open."""

    def __init__(self, machine: Machine, directory: Path) -> None:
        self.machine = machine
        self.directory = directory
        self.processes: list[subprocess.Popen[str]] = []
        script = f"""#!/bin/sh
[ "$1" = --version ] && exit
echo start >> {directory}/events
until [ -e {directory}/open ]; do sleep 0.02; done
echo end >> {directory}/events
exec as "$@"
"""
        write(directory, {"as": script, "events": ""})

    def start(self, project: Path, flags: str = "") -> subprocess.Popen[str]:
        self.processes.append(self.machine.start(f"exec {COMPILE} -B {self.directory} {flags}", project))
        return self.processes[-1]

    def events(self) -> list[str]:
        return (self.directory / "events").read_text().split()

    def wait_for_starts(self, count: int) -> None:
        wait_until(lambda: self.events().count("start") >= count)

    def finish(self) -> list[str]:
        """Opens the gate and returns the outcomes, sorted."""
        (self.directory / "open").touch()
        for process in self.processes:
            process.wait(timeout=120)
        return sorted(record.outcome for record in self.machine.take_records())


@pytest.fixture
def gate(machine: Machine, tmp_path: Path) -> Iterator[Gate]:
    gate = Gate(machine, tmp_path / "gate")
    yield gate
    for process in gate.processes:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


def waits_for_lock(process: subprocess.Popen[str], directory: Path) -> bool:
    """Whether the process is asleep on the lock of a file in the directory."""
    inodes = set()
    for path in directory.glob("*"):
        with suppress(FileNotFoundError):
            inodes.add(str(path.stat().st_ino))
    waiters = [line.split() for line in Path("/proc/locks").read_text().splitlines() if "->" in line]
    return any(row[5] == str(process.pid) and row[6].split(":")[2] in inodes for row in waiters)


def test_one_cell_compiles_while_the_others_wait_without_a_cpu(
    machine: Machine, gate: Gate, tmp_path: Path
) -> None:
    cells = [write(tmp_path / f"cell{i}", FILES) for i in range(4)]
    gate.start(cells[0])
    gate.wait_for_starts(1)
    waiters = [gate.start(cell) for cell in cells[1:]]
    wait_until(lambda: all(waits_for_lock(waiter, machine.objects / "v1/locks") for waiter in waiters))
    assert machine.outcomes(COMPILE, write(tmp_path / "other", FILES)) == ["compiled"]
    assert gate.finish() == ["compiled", "reused", "reused", "reused"]
    assert gate.events() == ["start", "end"]
    assert len({(cell / "a.o").read_bytes() for cell in cells}) == 1
    assert list(machine.objects.glob("v1/locks/*")) == []


def test_a_waiter_takes_over_from_a_killed_launcher(machine: Machine, gate: Gate, tmp_path: Path) -> None:
    first = gate.start(write(tmp_path / "first", FILES))
    gate.wait_for_starts(1)
    second = gate.start(write(tmp_path / "second", FILES))
    wait_until(lambda: waits_for_lock(second, machine.objects / "v1/locks"))
    first.kill()  # This kills only the launcher. Its assembler keeps running, and must hold no lock.
    gate.wait_for_starts(2)
    assert gate.finish() == ["compiled"]
    assert (second.returncode, len(machine.entries())) == (0, 1)


@pytest.mark.parametrize("flags", ["", "-fstack-usage"], ids=["cached", "uncached"])
def test_no_more_compiles_run_than_there_are_cpus(
    flags: str, machine: Machine, gate: Gate, tmp_path: Path
) -> None:
    # The first compile records a small peak, so that memory does not limit the others.
    assert machine.outcomes(COMPILE, write(tmp_path / "small", FILES)) == ["compiled"]
    launchers = [gate.start(write(tmp_path / f"cell{i}", FILES), f"-DCELL={i} {flags}") for i in range(6)]
    gate.wait_for_starts(2)
    # Two have a CPU, one heads the queue and three sleep behind it.
    wait_until(lambda: sum(waits_for_lock(launcher, machine.ledger) for launcher in launchers) == 3)
    assert gate.events() == ["start", "start"]
    assert len(gate.finish()) == 6
    events = gate.events()
    assert max(events[:i].count("start") - events[:i].count("end") for i in range(len(events))) == 2


def test_a_killed_launcher_frees_its_cpu(machine: Machine, gate: Gate, tmp_path: Path) -> None:
    machine.shared["WHEELMILL_CPUS"] = "1"
    first = gate.start(write(tmp_path / "first", FILES))
    gate.wait_for_starts(1)
    first.kill()
    assert machine.outcomes(COMPILE, write(tmp_path / "second", FILES)) == ["compiled"]


def test_a_suspended_build_does_not_block_another(machine: Machine, gate: Gate, tmp_path: Path) -> None:
    """The suspended build holds the only CPU, the head of the queue, and the key that the other needs."""
    machine.shared["WHEELMILL_CPUS"] = "1"
    running = gate.start(write(tmp_path / "first", FILES))
    gate.wait_for_starts(1)
    waiting = gate.start(tmp_path / "first", "-o b.o")
    wait_until(lambda: list(machine.ledger.glob("queue-*")))
    for process in (running, waiting):
        os.killpg(process.pid, signal.SIGSTOP)
    other = gate.start(write(tmp_path / "second", FILES))
    (gate.directory / "open").touch()
    assert other.wait(timeout=120) == 0
    for process in (running, waiting):
        os.killpg(process.pid, signal.SIGCONT)
    assert gate.finish() == ["compiled"] * 3
    assert list(machine.objects.glob("v1/locks/*")) == []


def test_a_new_build_does_not_wait_for_another_builds_backlog(
    machine: Machine, gate: Gate, tmp_path: Path
) -> None:
    machine.shared["WHEELMILL_CPUS"] = "1"
    backlog = [gate.start(write(tmp_path / "long", FILES), f"-o {i}.o") for i in range(8)]
    # One compiles and one polls. If the disk stalls, the first counts as suspended, and one more starts.
    wait_until(lambda: sum(waits_for_lock(launcher, machine.ledger) for launcher in backlog) >= 5)
    new = write(tmp_path / "new", FILES)
    command = f"{COMPILE} && ls ../long/*.o"
    process = machine.start(command, new, {"WHEELMILL_COMPILE_LOG": str(new / "log")})
    wait_until(lambda: len(list(machine.ledger.glob("row-*"))) >= 3 or process.poll() is not None)
    (gate.directory / "open").touch()
    assert process.communicate(timeout=120)[0].count(".o\n") <= 4


def test_a_probe_of_another_build_does_not_wait_for_a_long_compile(
    machine: Machine, gate: Gate, tmp_path: Path
) -> None:
    machine.shared["WHEELMILL_CPUS"] = "1"
    for flags in ("-o a.o", "-o b.o"):
        gate.start(write(tmp_path / "long", FILES), flags)
    gate.wait_for_starts(1)
    probe = write(tmp_path / "probe", {"a.c": "int main() {}"})
    ran = machine.run("gcc -c a.c && gcc a.c", probe, {"WHEELMILL_COMPILE_LOG": str(probe / "log")})
    assert (ran.status, ran.messages, gate.events()) == (0, "", ["start"])


def test_a_compiles_time_is_its_cpu_time(machine: Machine, tmp_path: Path) -> None:
    slow = '#!/bin/sh\n[ "$1" = --version ] || sleep 2\nexec as "$@"'
    [record] = machine.run(
        f"{COMPILE} -B tools", write(tmp_path / "project", FILES | {"tools/as": slow})
    ).records
    assert 0 < record.compile_milliseconds < 2000


@pytest.mark.parametrize(
    "steps",
    [[{"y/n.h": "#define N 2"}], [{"y/n.h": "#define N 2"}, FILES], [{"x/n.h": "#define N 2"}]],
    ids=["header", "header and back", "shadowing header"],
)
def test_nothing_is_stored_when_an_input_changes_meanwhile(
    steps: list[dict[str, str]], machine: Machine, gate: Gate, tmp_path: Path
) -> None:
    project = write(tmp_path / "project", FILES)
    gate.start(project)
    gate.wait_for_starts(1)
    for files in steps:
        write(project, files)
    assert (gate.finish(), machine.entries()) == (["uncached"], [])


def test_a_new_header_deep_in_an_old_tree_is_noticed(gate: Gate, tmp_path: Path) -> None:
    files = {"a.c": "#include <lib/n.h>\nint n = N;", "x/lib/other.h": "", "y/lib/n.h": "#define N 1"}
    project = write(tmp_path / "project", {f"src/{name}": text for name, text in files.items()}) / "src"
    time.sleep(2.1)  # The launcher does not trust file times that are under two seconds old.
    gate.start(project, "-o ../a.o")
    gate.wait_for_starts(1)
    write(project, {"x/lib/n.h": "#define N 2"})
    assert gate.finish() == ["uncached"]


def test_a_new_hard_link_to_a_header_is_not_a_change(gate: Gate, tmp_path: Path) -> None:
    project = write(tmp_path / "project", FILES)
    gate.start(project)
    gate.wait_for_starts(1)
    os.link(project / "y/n.h", tmp_path / "installed.h")
    assert gate.finish() == ["compiled"]


def test_nothing_is_stored_when_the_time_macro_changes(machine: Machine, gate: Gate, tmp_path: Path) -> None:
    gate.start(write(tmp_path / "project", {"a.c": "char built[] = __TIME__;"}))
    gate.wait_for_starts(1)
    time.sleep(1.1)
    assert (gate.finish(), machine.entries()) == (["uncached"], [])


def test_a_damaged_entry_is_a_miss_and_is_replaced(machine: Machine, tmp_path: Path) -> None:
    project = write(tmp_path / "project", FILES)
    machine.run_like_plain(COMPILE, project)
    [entry] = machine.entries()
    whole = entry.read_bytes()
    for damaged in (b"", whole[:-1], whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:]):
        entry.write_bytes(damaged)
        assert machine.run_like_plain(COMPILE, project).outcomes == ["compiled"]
        assert machine.run_like_plain(COMPILE, project).outcomes == ["reused"]


@pytest.mark.parametrize("source", ["int f() { return missing; }", "#include <missing.h>"])
def test_a_failed_compile_is_never_stored(source: str, machine: Machine, tmp_path: Path) -> None:
    ran = machine.run_like_plain("gcc -MD -c a.c", write(tmp_path / "project", {"a.c": source}))
    assert (ran.status, ran.outcomes, machine.entries()) == (1, ["failed"], [])


def test_a_hit_reports_the_time_of_the_original_compile(machine: Machine, tmp_path: Path) -> None:
    first, second = machine.run(f"{COMPILE}; {COMPILE}", write(tmp_path / "project", FILES)).records
    assert (second.outcome, second.compile_milliseconds) == ("reused", first.compile_milliseconds)


def test_a_hit_that_cannot_be_written_fails_as_the_compiler_does(machine: Machine, tmp_path: Path) -> None:
    project = write(tmp_path / "project", FILES)
    assert machine.outcomes(f"mkdir out; {COMPILE} -o out/a.o; rm -r out", project) == ["compiled"]
    assert machine.run_like_plain(f"{COMPILE} -o out/a.o", project).outcomes == ["failed"]


def test_unusable_directories_do_not_stop_a_build(machine: Machine, tmp_path: Path) -> None:
    write(tmp_path, {"objects": "a file", "ledger": "a file"})
    [record] = machine.run_like_plain(COMPILE, write(tmp_path / "project", FILES)).records
    assert (record.outcome, "cannot make the directory" in record.reason) == ("uncached", True)


def test_the_launcher_keeps_the_cache_to_its_size(machine: Machine, tmp_path: Path) -> None:
    project = write(tmp_path / "project", FILES)
    machine.run(COMPILE, project)
    [old] = machine.entries()
    os.utime(old, (1e9, 1e9))
    size = sum(path.stat().st_size for path in machine.objects.glob("v1/*/*/*"))
    machine.run(f"{COMPILE} -O1", project, {"WHEELMILL_MAX_BYTES": str(size + old.stat().st_size // 2)})
    assert (len(machine.entries()), old.exists()) == (1, False)
