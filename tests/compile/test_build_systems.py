"""What build systems add to a compile: response files, flags, build directories and probes."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest
from harness import Machine, Need, find_nvcc, write

NVCC = find_nvcc() or "nvcc"
KERNEL = "__global__ void k(int* p) { *p = WIDTH; }\n"


@pytest.fixture
def machine(build: Path, tmp_path: Path) -> Machine:
    return Machine(build, tmp_path)


def need_compiler(command: str, need: Need) -> None:
    need(shutil.which(command.split(maxsplit=1)[0]), command)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_response_file_is_cached_by_its_words(
    compiler: str, machine: Machine, tmp_path: Path, need: Need
) -> None:
    need_compiler(compiler, need)
    files = {
        "a.c": "#include <n.h>\nconst char* s = S; int n = N + M;",
        "my headers/n.h": "#define N 1",
        "flags/outer": '-I\'my headers\'\r\n"-DS=\\"a b\\"" @inner -c a.c\r\n',
        "inner": "-DM=1\\ +\\ 1",
        "flags/inner": "-DM=wrong",
    }
    project = write(tmp_path / "project", files)
    outcomes = machine.run_like_plain(f"{compiler} @flags/outer", project).outcomes
    outcomes += machine.run_like_plain(
        f"""{compiler} -I'my headers' '-DS="a b"' '-DM=1 + 1' -c a.c""", project
    ).outcomes
    write(project, {"inner": "-DM=3"})
    outcomes += machine.run_like_plain(f"{compiler} @flags/outer", project).outcomes
    assert outcomes == ["compiled", "reused", "compiled"]


def test_the_compile_uses_the_words_that_are_in_its_key(machine: Machine, tmp_path: Path) -> None:
    """The launcher runs the assembler while it makes the key, and this one then changes the response file."""
    changes = '#!/bin/sh\necho -DN=2 >flags\nexec as "$@"'
    project = write(
        tmp_path / "project", {"a.c": "int main() { return N; }", "flags": "-DN=1", "tools/as": changes}
    )
    ran = machine.run("gcc -B tools @flags -c a.c && gcc a.o && ./a.out", project)
    assert (ran.status, ran.outcomes, (project / "flags").read_text()) == (1, ["compiled"], "-DN=2\n")


# A compiler, a response file, and a part of the reason why the call is not cached.
UNCLEAR_FILES = {
    "an escape in single quotes": ("gcc", r"-DS='\x'", "quoting"),
    "a byte order mark": ("clang", "\ufeff-DS", "byte order mark"),
    "longer than a command line": ("clang", "-DS=" + "x" * 200_000, "too long"),
    "a refused option": ("gcc", "-fstack-usage", "-fstack-usage"),
}


@pytest.mark.parametrize("name", UNCLEAR_FILES)
def test_the_compiler_reads_an_unclear_response_file_itself(
    name: str, machine: Machine, tmp_path: Path, need: Need
) -> None:
    compiler, text, reason = UNCLEAR_FILES[name]
    need_compiler(compiler, need)
    project = write(tmp_path / "project", {"a.c": "int a;", "flags": f"{text} -c a.c"})
    [record] = machine.run_like_plain(f"{compiler} @flags", project).records
    assert (record.outcome, reason in record.reason) == ("uncached", True)


@pytest.mark.parametrize("flags", ["@missing", "@loop", "@."])
def test_a_bad_response_file_fails_as_with_the_plain_compiler(
    flags: str, machine: Machine, tmp_path: Path
) -> None:
    project = write(tmp_path / "project", {"a.c": "int a;", "loop": "@loop"})
    assert machine.run_like_plain(f"gcc {flags} -c a.c", project).outcomes == ["failed"]


def test_nvcc_reads_options_files_and_forwards_host_flags(
    machine: Machine, tmp_path: Path, need: Need
) -> None:
    need(find_nvcc(), "nvcc")
    files = {
        "k.cu": "#include <w.h>\n" + KERNEL,
        "my headers/w.h": "",
        "outer": '-I"my headers"\r\n-optf=inner',
        "inner": "-DWIDTH=4",
        "more": "--forward-unknown-opts -Wall -fPIC -pthread -g0 -isystem/nowhere -t12 -lcublas "
        "--use-local-env --cudadevrt none --split-compile-extended=2 -Xcudafe --promote_warnings "
        "-Xfatbin -compress-level=3 -Wp,-UA,-DA=1",
    }
    project = write(tmp_path / "project", files)
    command = f"{NVCC} --frandom-seed 1 --options-file outer,more -c k.cu"
    assert machine.run_like_plain(command, project).outcomes == ["compiled"]
    assert machine.outcomes(command, project) == ["reused"]
    assert machine.outcomes(command, write(project, {"inner": "-DWIDTH=5"})) == ["compiled"]
    # This quoting would mean something else on the command line.
    assert machine.outcomes(command, write(project, {"inner": r"-DWIDTH=\"5\""})) == ["uncached"]


@pytest.mark.parametrize("flags", ["-dlto -dc", "-lineinfo --source-in-ptx -c"])
def test_nvcc_compiles_the_whole_file_when_its_steps_differ(
    flags: str, machine: Machine, tmp_path: Path, need: Need
) -> None:
    need(find_nvcc(), "nvcc")
    project = write(tmp_path / "project", {"k.cu": KERNEL})
    command = f"{NVCC} -arch=sm_80 -DWIDTH=4 {flags} k.cu"
    assert machine.outcomes(f"{command} && {command}", project) == ["compiled", "reused"]
    assert list(machine.objects.glob("v1/phases/*/*")) == []


HARMLESS_FLAGS = {
    "gcc": "-fuse-ld=gold -Wp,-U_FORTIFY_SOURCE,-D_FORTIFY_SOURCE=3 -fno-builtin-memcpy "
    "-ftree-loop-vectorize -fno-tree-slp-vectorize -fno-canonical-system-headers -no-canonical-prefixes "
    "-fvect-cost-model=cheap",
    "clang": "-fbracket-depth=1024 -fdebug-default-version=4 -fclang-abi-compat=11 -ffp-model=precise "
    "-fdenormal-fp-math=ieee -ffp-exception-behavior=ignore -fno-slp-vectorize -mllvm -inline-threshold=9 "
    "-Xclang -fno-pch-timestamp -Xclang -fcolor-diagnostics -Xclang -fopenmp -Xclang -fnative-half-type",
}


@pytest.mark.parametrize("compiler", HARMLESS_FLAGS)
def test_harmless_flags_are_cached(compiler: str, machine: Machine, tmp_path: Path, need: Need) -> None:
    need_compiler(compiler, need)
    project = write(tmp_path / "project", {"a.c": "int a = _FORTIFY_SOURCE;"})
    command = f"{compiler} -O2 -D_FORTIFY_SOURCE=1 {HARMLESS_FLAGS[compiler]} -MD -c a.c"
    for outcome in ("compiled", "reused"):
        assert machine.run_like_plain(command, project).outcomes == [outcome]


def test_cmakes_module_flags_are_cached_only_without_modules(machine: Machine, tmp_path: Path) -> None:
    files = {"a.cc": "int a;", "m.cc": "export module m;", "none": "$root .\n", "some": "$root .\nm m.gcm\n"}
    project = write(tmp_path / "project", files)
    command = "g++ -std=c++20 -MD -MT a.o -MF a.d -fmodules-ts -x c++ -o a.o -fmodule-mapper="
    for outcome in ("compiled", "reused"):
        assert machine.run_like_plain(f"{command}none -c a.cc", project).outcomes == [outcome]
    assert machine.outcomes(f"{command}some -c m.cc && rm m.gcm", project) == ["uncached"]
    assert machine.run(f"{command}none -c m.cc", project).outcomes == ["failed"]
    # gcc turns this #include into an import, although the map does not list the header.
    write(project, {"h.h": "inline int n() { return 1; }", "a.cc": '#include "h.h"\nint a = n();'})
    machine.run("g++ -std=c++20 -fmodules-ts -x c++-header h.h && cp -r gcm.cache/* .", project, plain=True)
    [record] = machine.run(f"{command}none -c a.cc", project).records
    assert (record.outcome, record.reason) == ("uncached", "the source uses a C++ module")


# The build directories of two cells, relative to the project.
BUILD_DIRECTORIES = {
    "setuptools": ("build/temp.linux-x86_64-cpython-311", "build/temp.linux-x86_64-cpython-312"),
    "wheel tag": ("build/cp311-cp311-linux_x86_64", "build/cp313-cp313t-linux_x86_64"),
    "scikit-build": ("_skbuild/linux-x86_64-3.9/cmake-build", "_skbuild/linux-x86_64-3.12/cmake-build"),
    "meson-python": (".mesonpy-x81k2abc", ".mesonpy-0_9zzzzz"),
    "temporary": ("../tmpa1b2c3d4/build", "../tmp_zzzzzzz/build"),
}
GENERATED = "static inline const char* where(void) { return __FILE__; }\n"
USES_GENERATED = "#include <made.h>\nconst char* f(int own) { return own ? __FILE__ : where(); }\n"


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("is_relative", [False, True], ids=["absolute", "relative"])
@pytest.mark.parametrize("name", BUILD_DIRECTORIES)
def test_a_build_directory_costs_no_hit_and_a_debugger_finds_the_source(
    name: str, is_relative: bool, compiler: str, machine: Machine, tmp_path: Path, need: Need
) -> None:
    need_compiler(compiler, need)
    project = write(tmp_path / "project", {"pyproject.toml": "", "csrc/a.c": USES_GENERATED})
    builds = [
        write(Path(os.path.normpath(project / path)), {"gen/made.h": GENERATED})
        for path in BUILD_DIRECTORIES[name]
    ]
    outcomes = []
    for directory in builds:
        source = os.path.relpath(project / "csrc/a.c", directory) if is_relative else project / "csrc/a.c"
        command = f"{compiler} -gdwarf-4 -I{'gen' if is_relative else directory / 'gen'} -c {source}"
        ran = machine.run(f"{command} && addr2line -e a.o $(nm a.o | sed -n 's/ T f$//p')", directory)
        outcomes += ran.outcomes
        assert os.path.samefile(ran.messages.rpartition(":")[0], project / "csrc/a.c")
        assert f"{source}\0".encode() in (directory / "a.o").read_bytes()
    outcomes += machine.outcomes(command, write(builds[1], {"gen/made.h": GENERATED + "int more;"}))
    assert outcomes == ["compiled", "reused", "compiled"]


@pytest.mark.parametrize(("flags", "second"), [("", "reused"), ("-g", "compiled")])
def test_a_generated_source_keeps_its_path_only_for_a_debugger(
    flags: str, second: str, machine: Machine, tmp_path: Path
) -> None:
    project = write(tmp_path / "project", {"setup.py": ""})
    outcomes = []
    for directory in BUILD_DIRECTORIES["setuptools"]:
        write(project / directory, {"made.c": "char name[] = __FILE__;", f"{directory}/keep": ""})
        outcomes += machine.outcomes(
            f"gcc {flags} -c {directory}/made.c -o {directory}/{directory}/made.o", project
        )
    assert outcomes == ["compiled", second]


@pytest.mark.parametrize("directory", ["tmpa1b2c3d4/project", "project/cp312"])
def test_sources_in_a_directory_with_such_a_name_keep_their_paths(
    directory: str, machine: Machine, tmp_path: Path
) -> None:
    write(tmp_path / "project", {"setup.py": ""})
    sources = write(tmp_path / directory, {"a.c": "char name[] = __FILE__;"})
    assert machine.run_like_plain("gcc -g -c $PWD/a.c", sources).outcomes == ["compiled"]


def test_a_project_in_a_temporary_directory_keeps_its_paths(machine: Machine, tmp_path: Path) -> None:
    write(tmp_path, {"elsewhere/a.c": USES_GENERATED})
    project = write(tmp_path / "tmpa1b2c3d4/project", {"setup.py": "", "made.h": GENERATED})
    assert machine.run_like_plain(f"gcc -g -I$PWD -c {tmp_path}/elsewhere/a.c", project).outcomes == [
        "compiled"
    ]


def test_a_directory_that_has_the_fixed_name_is_not_confused(machine: Machine, tmp_path: Path) -> None:
    files = {
        "setup.py": "",
        "a.c": USES_GENERATED,
        "build/python3/made.h": "",
        "build/cp312/made.h": GENERATED,
    }
    directory = write(tmp_path / "project", files) / "build/cp312"
    assert machine.run_like_plain("gcc -g -I$PWD -c ../../a.c", directory).outcomes == ["compiled"]


def test_relocatable_code_is_shared_and_copies_of_it_still_link(
    machine: Machine, tmp_path: Path, need: Need
) -> None:
    need(find_nvcc(), "nvcc")
    private = "namespace { __global__ void k() {} struct R { R() { k<<<1, 1>>>(); } } r; }"
    project = write(tmp_path / "project", {"setup.py": "", "a/k.cu": private, "b/k.cu": private})
    outcomes = []
    for directory in ("a/cp311", "a/cp312", "b/cp312"):
        outcomes += machine.outcomes(f"{NVCC} -dc ../k.cu", write(project / directory, {}))
    assert outcomes == ["compiled", "reused", "compiled"]
    assert machine.run("ld -r a/cp312/k.o b/cp312/k.o -o all.o", project).status == 0


CMAKE_CUDA = """cmake_minimum_required(VERSION 3.18)
project(k CUDA)
configure_file(width.h.in width.h)
add_library(k OBJECT k.cu)
target_include_directories(k PRIVATE ${CMAKE_BINARY_DIR})
target_compile_options(k PRIVATE -Wall)
set_target_properties(k PROPERTIES CUDA_ARCHITECTURES 80)
"""


def test_cmakes_default_generator_shares_kernels(machine: Machine, tmp_path: Path, need: Need) -> None:
    toolkit = Path(str(need(find_nvcc(), "nvcc"))).parents[1]
    files = {
        "CMakeLists.txt": CMAKE_CUDA,
        "width.h.in": "#define WIDTH 4",
        "k.cu": "#include <width.h>\n" + KERNEL,
    }
    project = write(tmp_path / "project", files | {"setup.py": ""})
    variables = {"CUDACXX": NVCC, "LIBRARY_PATH": str(toolkit / "lib")}
    first, second = BUILD_DIRECTORIES["setuptools"]
    assert machine.outcomes(f"cmake -B {first} && cmake --build {first}", project, variables) == ["compiled"]
    # The second configure starts from the first one's knowledge of the compiler, which saves seconds.
    known = f"mkdir -p {second}/CMakeFiles && cp -r {first}/CMakeFiles/[0-9]* {second}/CMakeFiles"
    configure = f"cmake -B {second} -DCMAKE_PLATFORM_INFO_INITIALIZED=1"
    assert machine.outcomes(f"{known} && {configure} && cmake --build {second}", project, variables) == [
        "reused"
    ]


CMAKE_C = """cmake_minimum_required(VERSION 3.18)
project(demo C)
include(CheckIncludeFile)
check_include_file(stdio.h HAS_STDIO)
configure_file(made.h.in made.h)
configure_file(a.c copy.c)
add_library(demo OBJECT a.c ${CMAKE_BINARY_DIR}/copy.c)
target_include_directories(demo PRIVATE ${CMAKE_BINARY_DIR})
"""
MESON = """project('demo', 'c')
meson.get_compiler('c').has_header('stdio.h')
configure_file(input: 'made.h.in', output: 'made.h', copy: true)
import('python').find_installation(pure: false).extension_module('demo', 'a.c', install: true)
"""
SETUP = """import os, setuptools, shutil
from setuptools.command.build_ext import build_ext
class Build(build_ext):
    def build_extension(self, extension):
        os.makedirs(self.build_temp)
        shutil.copy("made.h.in", self.build_temp + "/made.h")
        extension.include_dirs.append(self.build_temp)
        super().build_extension(extension)
demo = setuptools.Extension("demo", ["a.c"])
setuptools.setup(ext_modules=[demo], packages=[], cmdclass={"build_ext": Build})
"""
WHEEL = "-m build --wheel --no-isolation --skip-dependency-check"
# The build backend, the project's build script, the arguments of Python, and the number of sources.
BACKENDS = {
    "scikit-build-core": ("scikit_build_core.build", {"CMakeLists.txt": CMAKE_C}, WHEEL, 2),
    "scikit-build-core with a wheel tag": (
        "scikit_build_core.build",
        {"CMakeLists.txt": CMAKE_C},
        f"{WHEEL} -Cbuild-dir=build/cp$CELL-cp$CELL-linux_x86_64",
        2,
    ),
    "meson-python": ("mesonpy", {"meson.build": MESON}, f"{WHEEL} -Csetup-args=-Ddebug=true", 1),
    "setuptools": (
        "setuptools.build_meta",
        {"setup.py": SETUP},
        "setup.py build_ext --force --build-temp build/temp.linux-x86_64-cpython-$CELL",
        1,
    ),
}


@pytest.mark.parametrize("name", BACKENDS)
def test_a_build_backend_shares_objects_and_logs_no_probe(
    name: str, machine: Machine, tmp_path: Path
) -> None:
    backend, script, arguments, sources = BACKENDS[name]
    metadata = f'[build-system]\nrequires = []\nbuild-backend = "{backend}"\n'
    metadata += '[project]\nname = "demo"\nversion = "1"\n'
    files = {"pyproject.toml": metadata, "a.c": USES_GENERATED, "made.h.in": GENERATED}
    project = write(tmp_path / "project", files | script)
    path = f"{sysconfig.get_path('scripts')}:{os.environ['PATH']}"
    for cell, outcome in (("311", "compiled"), ("312", "reused")):
        assert (
            machine.outcomes(f"{sys.executable} {arguments}", project, {"PATH": path, "CELL": cell})
            == [outcome] * sources
        )


def test_mesons_target_directory_and_relative_packages_cost_no_hit(machine: Machine, tmp_path: Path) -> None:
    project = write(
        tmp_path / "project", {"pyproject.toml": "", "a.c": "#include <package.h>\n" + USES_GENERATED}
    )
    outcomes = []
    for minor, directory in zip((11, 12), BUILD_DIRECTORIES["meson-python"], strict=True):
        target = f"demo.cpython-3{minor}-x86_64-linux-gnu.so.p"
        package = f"env/lib/python3.{minor}/site-packages/x"
        write(project, {f"{directory}/{target}/made.h": GENERATED, f"{package}/package.h": "int package;"})
        command = f"gcc -g -I{target} -I../{package} -o {target}/a.c.o -c ../a.c"
        outcomes += machine.outcomes(command, project / directory)
    assert outcomes == ["compiled", "reused"]


SCRATCH = "CMakeFiles/CMakeScratch/TryCompile-a1B2c3"
TRY_COMPILE = "-o CMakeFiles/cmTC_0a1b2.dir/a.o"
# The working directory, the compiler's arguments, whether the compile is admitted, and whether it is logged.
PROBES = {
    "try_compile": (SCRATCH, f"{TRY_COMPILE} -c src.c", False, False),
    "with the project's headers": (SCRATCH, f"{TRY_COMPILE} -I../../.. -c src.c", True, False),
    "that includes the project's source": (SCRATCH, f"{TRY_COMPILE} -c includes.c", True, False),
    "of the project's source": (SCRATCH, f"{TRY_COMPILE} -c ../../../real.c", True, False),
    "autoconf": ("configured", "conftest.c", False, False),
    "a project's own conftest.c": (".", "-c conftest.c", True, True),
    "a project's own testfile.c": ("meson-private/dist-unpack", "-c testfile.c", True, True),
}


@pytest.mark.parametrize("name", PROBES)
def test_only_a_light_probe_skips_admission(name: str, machine: Machine, tmp_path: Path) -> None:
    directory, arguments, is_admitted, is_logged = PROBES[name]
    sources = [
        "real.c",
        "conftest.c",
        "configured/conftest.c",
        "meson-private/dist-unpack/testfile.c",
        f"{SCRATCH}/src.c",
    ]
    files = dict.fromkeys(sources, "int main() { int unused; }") | {
        "configured/confdefs.h": "",
        f"{SCRATCH}/includes.c": '#include "../../../real.c"',
        f"{SCRATCH}/CMakeFiles/cmTC_0a1b2.dir/keep": "",
    }
    ran = machine.run_like_plain(f"gcc -Wall {arguments}", write(tmp_path / "project", files) / directory)
    assert (ran.status, machine.ledger.exists(), bool(ran.records)) == (0, is_admitted, is_logged)
