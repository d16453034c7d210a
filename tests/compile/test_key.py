"""Changes that must cause a cache miss, and calls that are never cached, with gcc and clang.

Each result is compared with that of a compile without the cache.
"""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from harness import Files, Machine, Need, write


@pytest.fixture
def machine(build: Path, tmp_path: Path) -> Machine:
    return Machine(build, tmp_path)


@dataclass
class Change:
    """A first compile, and what changes before a second one."""

    command: str
    files: Files
    new_files: Files = field(default_factory=dict)
    new_command: str = ""
    new_variables: Files = field(default_factory=dict)
    outcome: str = "compiled"


USES_N = {"a.c": '#include "n.h"\nint f(void) { return N; }\n'}
ADDS = "int f(int a, int b) { return a + b; }\n"
WARNS = "int f(void) { int unused; return 0; }\n"
FALLS = "int f(int a) {\n  switch (a) {\n    case 1: ++a;\n    %s\n    case 2: ++a;\n  }\n  return a;\n}\n"
LOCATION = "#include <source_location>\nint f() { return %sstd::source_location::current().column(); }\n"
PACKS = "#pragma pack(N)\nstruct s { char c; int i; };\nint size = sizeof(struct s);\n"
UNROLLS = "void g(int);\nvoid f(int n) {\n#pragma unroll N\n  for (int i = 0; i < n; ++i) g(i);\n}\n"
RAW = 'const char* s = R"(\n# 1 "%s"\n)";\n'

CHANGES = {
    "header": Change("gcc -c a.c", USES_N | {"n.h": "#define N 1"}, {"n.h": "#define N 2"}),
    "shadowing header": Change(
        "gcc -Ix -Iy -c a.c", USES_N | {"y/n.h": "#define N 1"}, {"x/n.h": "#define N 2"}
    ),
    "forced header": Change(
        "gcc -include n.h -c a.c", {"a.c": "int n = N;", "n.h": "#define N 1"}, {"n.h": "#define N 2"}
    ),
    "flag": Change("gcc -O1 -c a.c", {"a.c": ADDS}, new_command="gcc -O0 -c a.c"),
    "ABI define": Change(
        "g++ -D_GLIBCXX_USE_CXX11_ABI=1 -c a.cc",
        {"a.cc": "#include <bits/stringfwd.h>\nvoid f(std::string*) {}"},
        new_command="g++ -D_GLIBCXX_USE_CXX11_ABI=0 -c a.cc",
    ),
    "compiler of the same name": Change(
        "ln -s $(command -v gcc) cc; ./cc -c a.c; rm cc",
        {"a.c": ADDS},
        new_command="ln -s $(command -v clang) cc; ./cc -c a.c; rm cc",
    ),
    "assembler": Change(
        "gcc -B tools -c a.c",
        {"a.c": ADDS, "tools/as": '#!/bin/sh\nexec as --defsym x=1 "$@"'},
        {"tools/as": '#!/bin/sh\nexec as --defsym x=2 "$@"'},
    ),
    "specs in a -B directory": Change(
        "gcc -B tools/ -c a.c", {"a.c": ADDS}, {"tools/specs": "*cc1:\n+ -O2\n\n"}
    ),
    "__builtin_LINE": Change(
        "gcc -c a.c",
        {"a.c": "int f() { return __builtin_LINE(); }"},
        {"a.c": "\n" * 20 + "int f() { return __builtin_LINE(); }"},
    ),
    "source_location": Change("g++ -std=c++20 -c a.cc", {"a.cc": LOCATION % ""}, {"a.cc": LOCATION % "  "}),
    "column under UBSan": Change(
        "gcc -fsanitize=undefined -c a.c", {"a.c": ADDS}, {"a.c": ADDS.replace("+", "  +")}
    ),
    "column under LTO": Change(
        "gcc -flto -frandom-seed=1 -c a.c", {"a.c": ADDS}, {"a.c": ADDS.replace("+", "  +")}
    ),
    "column under -g": Change(
        "gcc -g -ffile-prefix-map=$PWD=. -c a.c", {"a.c": ADDS}, {"a.c": ADDS.replace("+", "  +")}
    ),
    "fall-through comment": Change(
        "gcc -Wextra -Werror -c a.c",
        {"a.c": FALLS % "/* fall through */"},
        {"a.c": FALLS % "/* something else */"},
        outcome="failed",
    ),
    "-isystem becomes -I": Change(
        "gcc -Wall -Werror -isystem x -c a.c",
        {"a.c": "#include <w.h>", "x/w.h": WARNS},
        new_command="gcc -Wall -Werror -I x -c a.c",
        outcome="failed",
    ),
    "#warning": Change(
        "gcc -c a.c", {"a.c": '#if __has_include("x.h")\n#warning found\n#endif\n'}, {"x.h": ""}
    ),
    "#warning under -Werror": Change(
        "gcc -Werror -c a.c",
        {"a.c": '#if __has_include("x.h")\n#warning found\n#endif\n'},
        {"x.h": ""},
        outcome="failed",
    ),
    "missing include directory": Change(
        "gcc -Wmissing-include-dirs -c a.c",
        {"a.c": ADDS},
        new_command="gcc -Wmissing-include-dirs -Inone -c a.c",
    ),
    ".c and .cc": Change("gcc -c a.c", {"a.c": ADDS, "a.cc": ADDS}, new_command="gcc -c a.cc"),
    "driver name": Change("gcc -c a.c", {"a.c": ADDS}, new_command="g++ -c a.c"),
    "-x": Change("gcc -x c -c a.c", {"a.c": ADDS}, new_command="gcc -x c++ -c a.c"),
    "same file in two directories": Change(
        "gcc -c x/a.c", {"x/a.c": ADDS, "y/a.c": ADDS}, new_command="gcc -c y/a.c"
    ),
    "output path": Change("gcc -c a.c -o x.o", {"a.c": ADDS}, new_command="gcc -c a.c -o y.o"),
    "-D in #pragma pack": Change("clang -DN=1 -c a.c", {"a.c": PACKS}, new_command="clang -DN=4 -c a.c"),
    "-D in #pragma unroll": Change(
        "clang -O2 -DN=2 -c a.c", {"a.c": UNROLLS}, new_command="clang -O2 -DN=4 -c a.c"
    ),
    "__has_include in #pragma pack": Change(
        "clang -c a.c",
        {"a.c": '#if __has_include("x.h")\n#define N 1\n#else\n#define N 4\n#endif\n' + PACKS},
        {"x.h": ""},
    ),
    "raw string like a marker": Change("g++ -c a.cc", {"a.cc": RAW % "/x/a.h"}, {"a.cc": RAW % "/y/a.h"}),
    "locale": Change("gcc -Wall -c a.c", {"a.c": WARNS}, new_variables={"LC_ALL": "C.UTF-8"}),
    "__DATE__ and __TIME__": Change(
        "SOURCE_DATE_EPOCH=1 gcc -c a.c",
        {"a.c": "char built[] = __DATE__ __TIME__;"},
        new_command="SOURCE_DATE_EPOCH=2 gcc -c a.c",
    ),
    "the build's own path mapping": Change(
        "gcc -g -fdebug-prefix-map=$PWD=/x -c a.c",
        {"a.c": ADDS},
        new_command="gcc -g -fdebug-prefix-map=$PWD=/y -c a.c",
    ),
    "-march=native": Change("gcc -march=native -c a.c", {"a.c": ADDS}, new_command="gcc -c a.c"),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_is_a_cache_miss(name: str, machine: Machine, tmp_path: Path, need: Need) -> None:
    change = CHANGES[name]
    if "clang" in change.command + change.new_command:
        need(shutil.which("clang"), "clang")
    project = write(tmp_path / "project", change.files)
    assert machine.run_like_plain(change.command, project).outcomes == ["compiled"]
    assert machine.run_like_plain(change.command, project).outcomes == ["reused"]
    write(project, change.new_files)
    ran = machine.run_like_plain(change.new_command or change.command, project, change.new_variables)
    assert ran.outcomes == [change.outcome]
    assert len(machine.entries()) == (1 if change.outcome == "failed" else 2)


INPUTS = {
    "a.c": ADDS,
    "a.s": "nop\n",
    "a.ii": ADDS,
    "data": ".byte 1\n",
    "specs": "*cc1:\n+ -O2\n\n",
    "ignored": "fun:f\n",
    "incbin.c": r'asm(".incbin \"data\"");',
    "split.c": r'void f() { __asm__ volatile(".inc" "\154ude \"data\""); }',
    "raw.cc": 'asm(R"x(.INC)x"\n' + "\n" * 20 + r'"BIN \"data\"");',
    "n.h": "#define N 1\n",
    "pch.c": USES_N["a.c"],
    "module.cc": "export module m;\n",
}

# Maps a command to a part of the reason why it is not cached.
REFUSALS = {
    "gcc -specs=specs -c a.c": "-specs",
    "clang -fsanitize=undefined -fsanitize-ignorelist=ignored -c a.c": "-fsanitize-ignorelist",
    "gcc -fprofile-use -c a.c": "-fprofile-use",
    "clang -Xclang -O2 -c a.c": "-Xclang",
    "gcc -c incbin.c": ".incbin",
    "gcc -c split.c": ".include",
    "g++ -c raw.cc": ".incbin",
    "gcc -c a.s": ".s files",
    "g++ -c a.ii": ".ii files",
    "gcc -x assembler -c data": "language assembler",
    "gcc -c n.h; gcc -c pch.c; rm n.h.gch": "precompiled header",
    "clang -c n.h -o n.h.pch; clang -include n.h -c a.c; rm n.h.pch": "-include-pch",
    "g++ -std=c++20 -fmodules-ts -c module.cc; rm gcm.cache/m.gcm": "-fmodules-ts",
    "gcc -frandom-seed=1 --coverage -c a.c": "--coverage",
    "gcc -g -gsplit-dwarf -c a.c": "-gsplit-dwarf",
    "gcc -save-temps -c a.c": "-save-temps",
    "gcc -fstack-usage -c a.c": "-fstack-usage",
    "gcc -fdump-tree-original -c a.c": "-fdump-tree-original",
    "gcc -Wp,-MD,a.d -c a.c": "-Wp,",
    "gcc -Wa,--MD,a.d -pipe -c a.c": "-Wa,",
    "DEPENDENCIES_OUTPUT=a.d gcc -c a.c": "DEPENDENCIES_OUTPUT",
    "gcc -S a.c": "-S",
    "gcc -shared a.c": "links",
    "gcc -c a.c pch.c": "several inputs",
    "gcc -x c -c - < a.c": "standard input",
    "gcc -c a.c -o /dev/null": "not an ordinary file",
    "gcc -c a.c -x c++": "-x follows",
}


@pytest.mark.parametrize("command", REFUSALS)
def test_what_is_not_understood_runs_unchanged(
    command: str, machine: Machine, tmp_path: Path, need: Need
) -> None:
    if "clang" in command:
        need(shutil.which("clang"), "clang")
    ran = machine.run_like_plain(command, write(tmp_path / "project", INPUTS))
    assert ran.status == 0
    assert set(ran.outcomes) == {"uncached"}
    assert REFUSALS[command] in ran.records[-1].reason
    assert machine.entries() == []


def test_a_plugin_is_not_cached(machine: Machine, tmp_path: Path) -> None:
    plugin = "int plugin_is_GPL_compatible;\nint plugin_init(void* a, void* b) { return 0; }"
    project = write(
        tmp_path / "project", {"a.c": ADDS, "p.c": plugin, "x/specs": "*cc1:\n+ -fplugin=./p.so\n\n"}
    )
    machine.run("gcc -shared -fPIC p.c -o p.so", project, plain=True)
    for command in ("gcc -fplugin=./p.so -c a.c", "gcc -B x/ -c a.c"):
        [record] = machine.run_like_plain(command, project).records
        assert (record.outcome, "-fplugin" in record.reason) == ("uncached", True)


@pytest.mark.parametrize("command", ["gcc --version", "gcc -E a.c", "gcc -MM a.c", "gcc -shared a.o", "gcc"])
def test_a_call_that_compiles_nothing_has_no_record(command: str, machine: Machine, tmp_path: Path) -> None:
    project = write(tmp_path / "project", {"a.c": ADDS})
    machine.run("gcc -fPIC -c a.c", project, plain=True)
    assert machine.run_like_plain(command, project).records == []


def test_another_python_misses_only_for_files_that_use_python_h(machine: Machine, tmp_path: Path) -> None:
    project = write(
        tmp_path / "project", {"kernel.c": ADDS, "binding.c": "#include <Python.h>\nint v = PY_V;"}
    )
    seen = []
    for version in ("11", "12"):
        include = write(tmp_path / f"python3.{version}", {"Python.h": f"#define PY_V {version}"})
        ran = machine.run_like_plain(f"gcc -I{include} -c kernel.c; gcc -I{include} -c binding.c", project)
        seen += [(record.source, record.outcome, record.reads_python) for record in ran.records]
    assert seen == [
        ("kernel.c", "compiled", False),
        ("binding.c", "compiled", True),
        ("kernel.c", "reused", False),
        ("binding.c", "compiled", True),
    ]


def test_a_secret_in_an_argument_is_not_logged(machine: Machine, tmp_path: Path) -> None:
    project = write(tmp_path / "project", {"a.c": ADDS})
    machine.start("gcc -DTOKEN=hunter2 -c a.c; gcc -fprofile-dir=hunter2 -c a.c", project).communicate()
    assert len(machine.log.read_text().splitlines()) == 2
    assert "hunter2" not in machine.log.read_text()
