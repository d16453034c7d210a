"""Which paths an object contains, and which compiles must be cache hits in another directory."""

import os
import shutil
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from harness import Machine, Need, find_nvcc, write

HEADER = "static inline const char* where(void) { int unused; return __FILE__; }\n"
SOURCE = "#include <lib/h.h>\nconst char* f(int own) { int idle; return own ? __FILE__ : where(); }\n"


@pytest.fixture
def machine(build: Path, tmp_path: Path) -> Machine:
    return Machine(build, tmp_path)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("dependencies", ["-MMD -MF a.d", "-MD -MP", "-MD -MT target -MF a.d"])
@pytest.mark.parametrize("directory", ["checkout", "pip-req-build-{name:_<8}"])
def test_cells_for_other_pythons_share(
    compiler: str, dependencies: str, directory: str, machine: Machine, tmp_path: Path, need: Need
) -> None:
    need(shutil.which(compiler), compiler)
    made = []
    # The second cell calls the compiler by its path, adds a directory, and has odd characters in names.
    for name, program, more in (("311", compiler, ""), ("312 é", shutil.which(compiler), "-I/nowhere")):
        project = write(tmp_path / directory.format(name=name[:3]), {"setup.py": "", "csrc/a.c": SOURCE})
        include = write(tmp_path / f"python{name}/site-packages/x", {"lib/h.h": HEADER})
        temp = write(project / f"build/temp.linux-x86_64-cpython-{name}", {})
        command = (
            f"{program} -Wall -g {dependencies} {more} '-I{include}' -c '{project}/csrc/a.c' -o '{temp}/a.o'"
        )
        plain = machine.run(command, temp, plain=True)
        rule = (temp / "a.d").read_text()
        (temp / "a.d").unlink()
        ran = machine.run(command, temp)
        assert "h.h" in plain.messages
        assert (ran.status, ran.messages, (temp / "a.d").read_text()) == (0, plain.messages, rule)
        assert [record.source for record in ran.records] == ["csrc/a.c"]
        made.append((ran.outcomes, (temp / "a.o").read_bytes()))
    assert made[1] == (["reused"], made[0][1])
    assert b"site-packages/x/lib/h.h\0" in made[0][1]
    if directory == "checkout":
        assert f"{project}/csrc/a.c\0".encode() in made[0][1]
    else:
        assert b"./csrc/a.c\0" in made[0][1]
        assert str(tmp_path).encode() not in made[0][1]


# The flags, the source, and whether the object contains the project's path.
PATH_USES = {
    "no path": ("gcc", "int a;", False),
    "__FILE__": ("gcc", "const char* name = __FILE__;", True),
    "its size": ("gcc", "int size = sizeof __FILE__;", True),
    "__builtin_FILE": ("gcc -O2", "char f(void) { return __builtin_FILE()[PLACE]; }", True),
    "debug information": ("gcc -g -gz", "int a;", True),
    "debug information, turned off": ("gcc -g -g0", "int a;", False),
    "a hash of a lambda's name": (
        "clang -xc++ -std=c++17",
        "constexpr int sum(const char* s) { return *s ? *s + sum(s + 1) : 0; }\n"
        "template <class T> int id(T) { constexpr int n = sum(__PRETTY_FUNCTION__); return n; }\n"
        "int n = id([] {});",
        True,
    ),
    "a lambda's name": (
        "clang -xc++",
        "template <class T> const char* f(T) { return __PRETTY_FUNCTION__; }\nauto* name = f([] {});",
        True,
    ),
}


@pytest.mark.parametrize("name", PATH_USES)
def test_a_checkout_gets_the_plain_compilers_object(
    name: str, machine: Machine, tmp_path: Path, need: Need
) -> None:
    compiler, source, has_path = PATH_USES[name]
    need(shutil.which(compiler.split()[0]), compiler)
    source = source.replace("PLACE", str(len(str(tmp_path)) + 1))
    outcomes = []
    for directory in ("one", "second", "one"):
        project = write(tmp_path / directory, {"setup.py": "", "a.c": source})
        outcomes += machine.run_like_plain(f"{compiler} -c $PWD/a.c", project).outcomes
    assert outcomes == ["compiled", "compiled" if has_path else "reused", "reused"]


@pytest.mark.parametrize("parent", ["project", "."], ids=["inside", "outside"])
def test_headers_of_one_name_keep_their_paths(parent: str, machine: Machine, tmp_path: Path) -> None:
    project = write(tmp_path / "project", {"setup.py": "", "a.c": SOURCE})
    for name in ("cpu", "gpu"):
        include = write(tmp_path / parent / name, {"lib/h.h": HEADER})
        assert machine.run_like_plain(f"gcc -g -I{include} -c a.c", project).outcomes == ["compiled"]


@pytest.mark.parametrize("source", ["{project}/csrc/a.c", "../../csrc/a.c"])
def test_a_debugger_finds_the_source(source: str, machine: Machine, tmp_path: Path) -> None:
    for name in ("one", "two"):
        project = write(tmp_path / name, {"setup.py": "", "csrc/a.c": "int f(void) { return 1; }"})
        temp = write(project / "build/temp.linux-x86_64-cpython-312", {})
        ran = machine.run(f"gcc -g -c {source.format(project=project)} && addr2line -e a.o 0", temp)
        assert os.path.samefile(ran.messages.rpartition(":")[0], project / "csrc/a.c")


@pytest.mark.parametrize("link", ["ln -s", "cp -rs"])
def test_prefixes_made_of_links_share(link: str, machine: Machine, tmp_path: Path) -> None:
    """Uses conda's flags. gcc names a system header by its real path when that is shorter."""
    project = write(tmp_path / "project", {"a.c": SOURCE})
    outcomes = []
    for real in ("r", "a-real-directory-with-a-much-longer-name"):
        prefix = write(
            tmp_path / f"prefix-{len(real)}", {"compiler_compat/ld": "#!/bin/false", "bin/python3": ""}
        )
        machine.run(f"{link} {write(tmp_path / real, {'lib/h.h': HEADER})} include", prefix)
        flags = f"-B {prefix}/compiler_compat -isystem {prefix}/include -fdebug-prefix-map=/conda/{real}=/src"
        outcomes += machine.outcomes(f"gcc {flags} -g -c a.c", project)
    assert outcomes == ["compiled", "reused"]


@pytest.mark.parametrize(("flags", "second"), [("", "reused"), ("-g", "compiled")])
def test_a_project_reached_through_a_link(flags: str, second: str, machine: Machine, tmp_path: Path) -> None:
    project = write(tmp_path / "project", {"a.c": "int a;"})
    for name, outcome in (("one", "compiled"), ("two", second)):
        (tmp_path / name).symlink_to(project)
        assert machine.run_like_plain(f"cd ../{name} && gcc {flags} -c $PWD/a.c", project).outcomes == [
            outcome
        ]


@pytest.mark.parametrize(
    "flags", ["-fsanitize=undefined", "-flto -frandom-seed=1", "-ffile-prefix-map=$PWD=/x"]
)
def test_paths_that_cannot_be_mapped_stay(flags: str, machine: Machine, tmp_path: Path) -> None:
    for name in ("one", "two"):
        project = write(tmp_path / name, {"a.c": "const char* f(int* p) { return __FILE__ + *p; }"})
        assert machine.run_like_plain(f"gcc {flags} -c $PWD/a.c", project).outcomes == ["compiled"]


def test_one_file_in_two_directories_of_a_project_keeps_two_names(machine: Machine, tmp_path: Path) -> None:
    source = "const char* name = __FILE__;"
    project = write(tmp_path / "project", {"setup.py": "", "x/a.c": source, "y/a.c": source})
    for name in ("x", "y"):
        assert machine.outcomes("gcc -I$PWD -c $PWD/a.c", project / name) == ["compiled"]
        assert f"{project}/{name}/a.c".encode() in (project / name / "a.o").read_bytes()


PACKAGE = {
    "pyproject.toml": '[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"\n',
    "MANIFEST.in": "graft include\n",
    "setup.py": """
import os, setuptools
extension = setuptools.Extension("demo", ["kernel.c", "binding.c"], include_dirs=[os.path.abspath("include")])
setuptools.setup(name="demo", version="1", ext_modules=[extension], packages=[])
""",
    "include/lib/h.h": HEADER,
    "kernel.c": SOURCE,
    "binding.c": "#include <stddef.h>\nconst char* f(int);\nconst char* header(void) { return f(0); }\n",
}


def test_pip_build_and_uv_share_objects(machine: Machine, tmp_path: Path) -> None:
    """Each tool unpacks the source archive into a random directory."""
    python = sys.executable
    project = write(tmp_path / "project", PACKAGE)
    assert machine.outcomes(f"{python} -m build --no-isolation", project) == ["compiled"] * 2
    pip = f"{python} -m pip wheel --no-index --no-build-isolation --no-deps --no-cache-dir -w again dist/*.gz"
    assert machine.outcomes(pip, project) == ["reused"] * 2
    assert machine.outcomes(f"{python} -m build --no-isolation", project) == ["reused"] * 2
    uv = f"{sysconfig.get_path('scripts')}/uv build --offline --no-build-isolation --python {python} -o by-uv"
    for command in (uv, f"{uv} --wheel dist/*.gz"):
        assert machine.outcomes(command, project) == ["reused"] * 2

    with zipfile.ZipFile(next(project.glob("again/*.whl"))) as wheel:
        library = wheel.extract(next(name for name in wheel.namelist() if name.endswith(".so")), tmp_path)
    call = f"import ctypes; print(ctypes.CFUNCTYPE(ctypes.c_char_p)(('header', ctypes.CDLL('{library}')))())"
    assert machine.run(f'{python} -c "{call}"', project).messages == "b'./include/lib/h.h'\n"


EMPTY_DUPLICATE = "#pragma once\n\n// Generated.\n\nnamespace at {\n} // namespace at\nstruct _object;\n"
DEFINING_DUPLICATE = "#pragma once\nint NAME = 1;\n"


@pytest.mark.parametrize("compiler", ["g++ -xc++ -I", "g++ -xc++ -isystem ", "nvcc -I"])
@pytest.mark.parametrize(
    ("duplicate", "second"),
    [(EMPTY_DUPLICATE, "reused"), (DEFINING_DUPLICATE, "compiled")],
    ids=["empty", "defining"],
)
def test_the_install_times_of_duplicate_headers_do_not_change_the_key(
    compiler: str, duplicate: str, second: str, machine: Machine, tmp_path: Path, need: Need
) -> None:
    if compiler.startswith("nvcc"):
        compiler = compiler.replace("nvcc", need(find_nvcc(), "nvcc"))
    names = ["a", "b", "c"]
    umbrella = (
        "".join(f"#undef NAME\n#define NAME {name}\n#include <{name}.h>\n" for name in names) + "int last;"
    )
    project = write(
        tmp_path / "project", {"setup.py": "", "k.cu": "#include <all.h>\nint f() { return last; }"}
    )
    outcomes = []
    for cell, seconds in enumerate([(1, 1, 1), (1, 2, 3)]):
        headers = {"all.h": umbrella} | {f"{name}.h": duplicate for name in names}
        include = write(tmp_path / f"python{cell}/site-packages/torch/include", headers)
        for name, written in zip(names, seconds, strict=True):
            os.utime(include / f"{name}.h", (written, written))
        command = f"{compiler}{include} -c k.cu"
        assert ("/b.h" in machine.run(command.replace(" -c ", " -E "), project, plain=True).messages) == (
            cell == 1
        )
        outcomes += machine.outcomes(command, project)
    assert outcomes == ["compiled", second]
