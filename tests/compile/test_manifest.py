"""A repeated compile is found through a manifest, and every change to its inputs is noticed."""

import os
import shutil
import signal
import time
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from harness import Files, Machine, Need, find_nvcc, wait_until, write

VERIFY = {"WHEELMILL_VERIFY_PERCENT": "100"}


@pytest.fixture
def machine(build: Path, tmp_path: Path) -> Machine:
    return Machine(build, tmp_path)


def settle() -> None:
    """A compile gets no manifest if one of its files was written in the last 50 ms."""
    time.sleep(0.06)


def is_found_through_manifest(machine: Machine, command: str, project: Path) -> bool:
    (record,) = machine.run(command, project, VERIFY).records
    return record.outcome == "reused" and "found through a manifest" in record.reason


@dataclass
class Change:
    files: Files
    new_files: Files = field(default_factory=dict)
    removed: str = ""
    flags: str = "-Ifirst -Isecond"
    has_manifest: bool = True


USES_N = "\nint n = N;"
TESTS_FOR = "#if {}\n#define N 2\n#else\n#define N 1\n#endif" + USES_N
ONE = "#define N 1"
TWO = "#define N 2"
CHANGES = {
    "contents, with the same size and time": Change(
        {"a.c": '#include "n.h"' + USES_N, "n.h": ONE}, {"n.h": TWO}
    ),
    "an earlier directory appears": Change(
        {"a.c": "#include <n.h>" + USES_N, "second/n.h": ONE}, {"first/n.h": TWO}
    ),
    "a header in a subdirectory": Change(
        {"a.c": "#include <x/y/n.h>" + USES_N, "second/x/y/n.h": ONE, "first/x/other.h": ""},
        {"first/x/y/n.h": TWO},
    ),
    "a header beside the file": Change({"a.c": '#include "n.h"' + USES_N, "second/n.h": ONE}, {"n.h": TWO}),
    "a system header is hidden": Change(
        {"a.c": "#include <limits.h>\nint n = CHAR_BIT;", "first/other.h": ""},
        {"first/limits.h": "#define CHAR_BIT 9"},
    ),
    "an include that a guard skipped": Change(
        {
            "a.c": '#include "n.h"\n#include "sub/b.h"' + USES_N,
            "sub/b.h": '#include "n.h"',
            "second/n.h": "#pragma once\n" + ONE,
        },
        {"sub/n.h": "#undef N\n" + TWO},
    ),
    "include_next": Change(
        {"a.c": "#include <n.h>" + USES_N, "first/n.h": "#include_next <n.h>", "third/n.h": ONE},
        {"second/n.h": TWO},
        flags="-Ifirst -Isecond -Ithird",
    ),
    "a computed include": Change(
        {"a.c": "#define S(x) #x\n#include S(n.h)" + USES_N, "second/n.h": ONE}, {"n.h": TWO}
    ),
    "odd spacing": Change(
        {"a.c": "\ufeff/* a */ # /* b\r\n */ inc\\\r\nlude\t<n.h>\r" + USES_N, "second/n.h": ONE},
        {"first/n.h": TWO},
    ),
    "a forced include": Change(
        {"a.c": USES_N, "second/n.h": ONE}, {"n.h": TWO}, flags="-Isecond -include n.h"
    ),
    "a directory becomes a file": Change(
        {"a.c": "#include <n>" + USES_N, "first/n/other.h": "", "second/n": ONE}, {"first/n": TWO}, "first/n"
    ),
    "a tested header appears": Change(
        {"a.c": TESTS_FOR.format("__has_include(<x/n.h>)")}, {"second/x/n.h": ""}
    ),
    "a tested header disappears": Change(
        {"a.c": TESTS_FOR.format('defined(__has_include) && __has_include("n.h")'), "n.h": ""}, removed="n.h"
    ),
    "a test through a wrapper": Change(
        {"a.c": "#define MY_HAS_INCLUDE(x) __has_include(x)\n" + TESTS_FOR.format("MY_HAS_INCLUDE(<n.h>)")},
        {"first/n.h": ""},
    ),
    "a test through an unknown wrapper": Change(
        {"a.c": "#define HAVE(x) __has_include(<x.h>)\n" + TESTS_FOR.format("HAVE(n)")},
        {"first/n.h": ""},
        has_manifest=False,
    ),
    "a macro in a wrapper's argument": Change(
        {
            "a.c": "#define HAS_INCLUDE(x) __has_include(x)\n#define M n\n"
            + TESTS_FOR.format("HAS_INCLUDE(<M.h>)")
        },
        {"first/n.h": ""},
        has_manifest=False,
    ),
    "a test in a macro": Change(
        {
            "a.c": "#define HAS_INCLUDE_N __has_include(<n.h>)\n"
            + TESTS_FOR.format("1 && \\ \n HAS_INCLUDE_N")
        },
        {"first/n.h": ""},
        flags="-Ifirst -w",
    ),
    "a test of a computed name": Change(
        {"a.c": TESTS_FOR.format("__has_include(NAME)")},
        {"first/n.h": ""},
        flags="-Ifirst '-DNAME=<n.h>'",
        has_manifest=False,
    ),
    "a copy that #pragma once skipped": Change(
        {
            "a.c": '#include "n.h"\n#include "copy.h"' + USES_N,
            "n.h": "#pragma once\n#undef N\n" + ONE,
            "copy.h": "#pragma once\n#undef N\n" + ONE,
        },
        {"copy.h": "#pragma once\n#undef N\n" + TWO},
        has_manifest=False,
    ),
}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("name", CHANGES)
def test_a_change_is_noticed(name: str, compiler: str, machine: Machine, tmp_path: Path, need: Need) -> None:
    need(shutil.which(compiler), compiler)
    change = CHANGES[name]
    project = write(tmp_path / "project", change.files)
    command = f"{compiler} {change.flags} -c a.c"
    settle()
    assert machine.outcomes(command, project) == ["compiled"]
    assert is_found_through_manifest(machine, command, project) == change.has_manifest
    (project / "a.o").unlink()

    if change.removed:
        machine.run(f"rm -r {change.removed}", project, plain=True)
    write(project, change.new_files)
    assert machine.run_like_plain(command, project).outcomes == ["compiled"]


# The first command makes links, and the second changes where they lead but not the contents there.
LINKS = {
    "a link to a header becomes a copy": (
        "ln -s v1/n.h copy.h",
        "rm copy.h; cp v1/n.h copy.h",
        "-Iv1 -include copy.h",
    ),
    "a link to a directory moves": (
        "ln -s v1 current_version",
        "ln -sfn v2 current_version",
        "-isystem $PWD/current_version",
    ),
}


@pytest.mark.parametrize("name", LINKS)
def test_a_change_of_links_is_noticed(name: str, machine: Machine, tmp_path: Path) -> None:
    before, after, flags = LINKS[name]
    header = "#pragma once\nstatic const char* file = __FILE__;\n"
    source = "#include <n.h>\nconst char** name = &file;"
    project = write(tmp_path / "project", {"a.c": source, "v1/n.h": header, "v2/n.h": header})
    machine.run(before, project, plain=True)
    settle()
    assert machine.run_like_plain(f"gcc {flags} -MD -c a.c", project).outcomes == ["compiled"]
    machine.run(after, project, plain=True)
    assert machine.run_like_plain(f"gcc {flags} -MD -c a.c", project).outcomes != ["reused"]


@pytest.mark.parametrize("macro", ["__DATE__", "__TIME__", "__TIMESTAMP__", "JOIN(__DA, TE__)"])
def test_a_file_that_reads_the_clock_has_no_manifest(macro: str, machine: Machine, tmp_path: Path) -> None:
    project = write(tmp_path / "project", {"a.c": f"#define JOIN(a, b) a##b\nconst char* built = {macro};"})
    outcomes = []
    for seconds in (1_000_000_000, 1_000_000_000, 1_100_000_000):
        os.utime(project / "a.c", (seconds, seconds))
        settle()
        (record,) = machine.run("gcc -c a.c", project, VERIFY | {"SOURCE_DATE_EPOCH": str(seconds)}).records
        outcomes.append((record.outcome, record.reason))
    assert outcomes == [("compiled", ""), ("reused", "verified"), ("compiled", "")]


def test_an_edit_is_noticed_after_the_files_were_remembered(machine: Machine, tmp_path: Path) -> None:
    project = write(tmp_path / "project", {"a.c": '#include "n.h"' + USES_N, "n.h": ONE})
    # The identities of files are remembered once they are two seconds old.
    time.sleep(2.1)
    assert machine.outcomes("for i in 1 2 3; do gcc -c a.c; done; rm a.o", project) == [
        "compiled",
        "reused",
        "reused",
    ]
    write(project, {"n.h": TWO})
    assert machine.run_like_plain("gcc -c a.c", project).outcomes == ["compiled"]
    write(project, {"n.h": ONE})
    assert is_found_through_manifest(machine, "gcc -c a.c", project)


@pytest.mark.parametrize("compiler", ["gcc -xc", "nvcc"])
def test_another_python_uses_the_same_manifest(
    compiler: str, machine: Machine, tmp_path: Path, need: Need
) -> None:
    if compiler == "nvcc":
        compiler = need(find_nvcc(), "nvcc")
    project = write(tmp_path / "project", {"setup.py": "", "k.cu": "#include <n.h>" + USES_N})
    commands = []
    for version in ("3.9", "3.12"):
        include = write(tmp_path / f"lib/python{version}/site-packages/torch/include", {"n.h": ONE})
        build = project / f"build/temp.linux-x86_64-cpython-{version}"
        build.mkdir(parents=True)
        commands.append(
            f"cd {build} && {compiler} -I{include} -MD -MF {build}/k.d -c {project}/k.cu -o {build}/k.o"
        )
    settle()
    assert machine.outcomes(commands[0], project) == ["compiled"]
    notes = set(machine.objects.glob("v1/notes/*/*"))
    assert machine.outcomes(commands[1], project) == ["reused"]
    # A hit through the preprocessor would have added a manifest.
    assert set(machine.objects.glob("v1/notes/*/*")) == notes
    written = (build / "k.d").read_text()
    machine.run(commands[1], project, plain=True)
    assert written.replace("\\\n", "").split() == (build / "k.d").read_text().replace("\\\n", "").split()

    # The same call, with a header that only this Python has.
    write(include, {"stdc-predef.h": "extern int added;"})
    assert machine.outcomes(commands[1], project) == ["compiled"]
    assert is_found_through_manifest(machine, commands[0], project)


def test_a_hit_does_not_wait_for_a_cpu(machine: Machine, tmp_path: Path) -> None:
    project = write(tmp_path / "project", {"a.c": "int a;", "slow.c": '#include "pipe"'})
    os.mkfifo(project / "pipe")
    settle()
    one_cpu = {"WHEELMILL_CPUS": "1"}
    assert machine.outcomes("gcc -c a.c", project, one_cpu) == ["compiled"]
    # The first of these never finishes, and the second waits for its CPU.
    blocked = [machine.start(f"gcc -c slow.c -o {i}.o", project, one_cpu) for i in range(2)]
    try:
        wait_until(lambda: len(list(machine.ledger.glob("row-*"))) >= 2)
        assert machine.outcomes("gcc -c a.c", project, one_cpu) == ["reused"]
    finally:
        for process in blocked:
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate()


def test_a_damaged_manifest_costs_only_the_preprocessor(machine: Machine, tmp_path: Path) -> None:
    project = write(tmp_path / "project", {"a.c": "int a;"})
    settle()
    assert machine.outcomes("gcc -c a.c", project) == ["compiled"]
    for note in machine.objects.glob("v1/notes/*/*"):
        note.write_bytes(note.read_bytes()[:-1])
    assert machine.outcomes("gcc -c a.c", project) == ["reused"]
    assert is_found_through_manifest(machine, "gcc -c a.c", project)


def test_a_remembered_call_notices_other_tools(machine: Machine, tmp_path: Path) -> None:
    """Each project has its own directories of tools, so that all of them can grow old at once."""
    assembler = f'#!/bin/sh\nexec {shutil.which("as")} --defsym added=1 "$@"'
    changes = {
        "an assembler on PATH": {"bin/as": assembler},
        "an assembler under -B": {"tools/as": assembler},
        "a specs file": {"tools/specs": "*cc1:\n+ -DN=2\n\n"},
        "a header": {"a.c": "int changed;"},
    }
    files = {"a.c": "#ifndef N\n#define N 1\n#endif" + USES_N, "bin/other": "", "tools/other": ""}
    projects = [write(tmp_path / f"project{i}", files) for i in range(len(changes))]
    time.sleep(2.1)
    for i, (project, change) in enumerate(zip(projects, changes.values(), strict=True)):
        command = f"PATH={project}/bin:/usr/bin:/bin gcc -DPROJECT={i} -B tools -MD -c a.c"
        before = set(machine.ledger.glob("calls/*"))
        assert machine.run_like_plain(command, project).outcomes == ["compiled"]
        (remembered,) = set(machine.ledger.glob("calls/*")) - before or [None]
        written = remembered and remembered.stat().st_ino
        assert machine.run_like_plain(command, project).outcomes == ["reused"]
        # Making a plan would have replaced the file. Now and then, two calls share one file of the table.
        assert remembered is None or remembered.stat().st_ino == written
        write(project, change)
        assert machine.run_like_plain(command, project).outcomes == ["compiled"]
    assert list(machine.ledger.glob("calls/*"))


@pytest.mark.parametrize("compiler", ["gcc -xc", "nvcc"])
def test_a_call_is_remembered_in_a_new_directory_that_is_searched_for_tools(
    compiler: str, machine: Machine, tmp_path: Path, need: Need
) -> None:
    if compiler == "nvcc":
        compiler = need(find_nvcc(), "nvcc")
    project = write(tmp_path / "project", {"k.cu": "int a;"})
    settle()
    command = f"PATH=:/usr/bin:/bin {compiler} -c k.cu -o k.o"
    assert machine.outcomes(command, project) == ["compiled"]
    (remembered,) = machine.ledger.glob("calls/*")
    written = remembered.stat().st_ino
    assert machine.outcomes(command, project) == ["reused"]
    assert remembered.stat().st_ino == written

    write(project, {"as": f'#!/bin/sh\nexec {shutil.which("as")} --defsym added=1 "$@"'})
    assert machine.outcomes(command, project) == ["compiled"]
    assert b"added" in (project / "k.o").read_bytes()
