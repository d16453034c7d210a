"""The preloaded library: every way of starting a compiler reaches the launcher, once."""

import re
import shutil
import sys
from pathlib import Path

import pytest
from harness import Machine, Need, write

SOURCE = {"a.c": "int a;"}
GCC = shutil.which("gcc")


@pytest.fixture
def machine(build: Path, tmp_path: Path) -> Machine:
    machine = Machine(build, tmp_path)
    machine.shared["WHEELMILL_CPUS"] = "1"  # If one compile were admitted twice, it would wait forever.
    return machine


LISTED = '"gcc", "-c", "a.c", NULL'
CALLS = [
    "execv(GCC, arguments)",
    "execve(GCC, arguments, environ)",
    'execvp("gcc", arguments)',
    'execvpe("gcc", arguments, environ)',
    f"execl(GCC, {LISTED})",
    f"execle(GCC, {LISTED}, environ)",
    f'execlp("gcc", {LISTED})',
    "fexecve(dup2(open(GCC, O_RDONLY), 123), arguments, environ)",
    "execveat(AT_FDCWD, GCC, arguments, environ, 0)",
    "posix_spawn(&child, GCC, NULL, NULL, arguments, environ)",
    'posix_spawnp(&child, "gcc", NULL, NULL, arguments, environ)',
    'if (vfork() == 0) execvp("gcc", arguments)',
    'system("gcc -c a.c")',
]


@pytest.mark.parametrize("call", CALLS)
def test_every_exec_function_is_seen(call: str, machine: Machine, tmp_path: Path) -> None:
    headers = "".join(f"#include <{name}.h>\n" for name in ("fcntl", "spawn", "stdlib", "sys/wait", "unistd"))
    caller = f"{headers}int main() {{ pid_t child; char* arguments[] = {{{LISTED}}}; {call}; wait(NULL); }}"
    project = write(tmp_path / "project", SOURCE | {"caller.c": caller})
    machine.run(f"gcc -D_GNU_SOURCE '-DGCC=\"{GCC}\"' caller.c -o caller", project, plain=True)
    assert machine.outcomes("./caller", project) == ["compiled"]


def test_a_caller_that_searches_the_path_itself_finds_the_compiler(machine: Machine, tmp_path: Path) -> None:
    project = write(tmp_path / "project", SOURCE | {"directory/gcc/file": "", "unmarked/gcc": ""})
    python = f"{sys.executable} -c \"import subprocess; subprocess.run(['gcc', '-c', 'a.c'], check=True)\""
    assert machine.outcomes(f"PATH=missing:directory:unmarked:$PATH {python}", project) == ["compiled"]


@pytest.mark.parametrize("name", ["x86_64-conda-linux-gnu-cc", "x86_64-linux-gnu-gcc-12", "any-name"])
def test_a_compiler_is_known_under_other_names(name: str, machine: Machine, tmp_path: Path) -> None:
    project = write(tmp_path / "project", SOURCE)
    command = f"ln -s {GCC} link; ln -s link {name}; ./{name} -c a.c; ./{name} -c a.c"
    assert machine.outcomes(command, project) == ["compiled", "reused"]


@pytest.mark.parametrize("first_line", ["#!/bin/sh", ""])
def test_a_wrapper_script_counts_once(first_line: str, machine: Machine, tmp_path: Path) -> None:
    project = write(tmp_path / "project", SOURCE | {"bin/gcc": f'{first_line}\necho wrapped; {GCC} -O1 "$@"'})
    (project / "bin/gcc").chmod(0o755)
    for outcome in ("compiled", "reused"):
        assert machine.run_like_plain("PATH=bin:$PATH gcc -c a.c", project).outcomes == [outcome]


@pytest.mark.parametrize("command", ["ccache gcc", "PATH=$PWD/links:$PATH gcc"])
def test_ccache_works_in_front_of_the_launcher(
    command: str, machine: Machine, tmp_path: Path, need: Need
) -> None:
    ccache = shutil.which("ccache")
    need(ccache, "ccache")
    project = write(tmp_path / "project", SOURCE)
    (write(project / "links", {}) / "gcc").symlink_to(str(ccache))
    # The second call is ccache's own hit.
    for cache, outcomes in (("one", ["compiled"]), ("one", []), ("two", ["reused"])):
        variables = {"CCACHE_DIR": str(tmp_path / cache)}
        assert machine.outcomes(f"{command} -c a.c && rm a.o", project, variables) == outcomes


def test_a_pipeline_of_compilers_needs_one_cpu(machine: Machine, tmp_path: Path) -> None:
    command = "gcc -S a.c -o - | gcc -x assembler -c - -o a.o"
    assert machine.outcomes(command, write(tmp_path / "project", SOURCE)) == ["uncached", "uncached"]


def test_without_a_launcher_the_compiler_runs(machine: Machine, tmp_path: Path) -> None:
    project = write(tmp_path / "project", SOURCE)
    ran = machine.run_like_plain("gcc -c a.c", project, {"WHEELMILL_LAUNCHER": "/missing"})
    assert (ran.status, ran.records) == (0, [])


def test_a_sanitized_program_runs(machine: Machine, tmp_path: Path) -> None:
    project = write(tmp_path / "project", {"a.c": '#include <stdio.h>\nint main() { puts("ran"); }'})
    ran = machine.run("gcc -fsanitize=address a.c && ./a.out", project, {"ASAN_OPTIONS": "detect_leaks=0"})
    assert (ran.status, ran.messages) == (0, "ran\n")


@pytest.mark.parametrize(
    "command",
    ["ldd /bin/sh", "LD_TRACE_LOADED_OBJECTS=1 /bin/sh", "/lib64/ld-linux-x86-64.so.2 --list /bin/sh"],
)
@pytest.mark.parametrize("preloaded", ["{hook}", "libm.so.6:{hook}", "{hook} libm.so.6"])
def test_a_list_of_libraries_lacks_the_hook(
    command: str, preloaded: str, machine: Machine, tmp_path: Path
) -> None:
    listings = []
    for plain in (True, False):
        variables = {"LD_PRELOAD": preloaded.format(hook="" if plain else machine.hook)}
        listings.append(re.sub(r"0x\w+", "", machine.run(command, tmp_path, variables, plain=plain).messages))
    assert "libc.so" in listings[0]
    assert listings[1] == listings[0]


# Each of these symbols is in glibc 2.17, and allocates nothing.
OLD_SYMBOLS = """
    __errno_location __environ __memcpy_chk __open_2 __openat_2 __stack_chk_fail __stack_chk_guard access
    close dlsym environ memcpy memset open openat readlink strchr strcmp strcspn strlen strncmp strrchr
    strspn strstr
"""


def test_it_needs_nothing_newer_than_glibc_2_17(machine: Machine, tmp_path: Path) -> None:
    listing = machine.run(f"readelf --wide --dynamic --dyn-syms {machine.hook}", tmp_path).messages
    needed = set(re.findall(r" UND (\S+)", listing))
    assert "dlsym" in needed  # The symbol has no version suffix.
    assert needed <= set(OLD_SYMBOLS.split())
    assert "[libdl.so.2]" in listing
    assert "RELR" not in listing
