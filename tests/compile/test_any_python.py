"""A file that includes Python.h is shared between Pythons only if it uses nothing of Python."""

import os
import random
import shutil
import sysconfig
from pathlib import Path

import pybind11
import pytest
from harness import Machine, Need, Ran, find_nvcc, find_nvcc_12, write

VERIFY = {"WHEELMILL_VERIFY_PERCENT": "100"}
ADDS = "int add(int a, int b) { return a + b; }\n"
KERNEL = "__global__ void scale(float* p, int py) { p[py] *= 3; }\n"

# The parts of torch's headers that matter to the check.
TORCH = {
    "c10/core.h": """#pragma once
struct _object;
using PyObject = _object;
namespace pybind11 { template <typename, typename...> class class_; }
namespace c10 {
enum class Tag { None, PyObject };
struct Tensor {
  template <typename, typename...> friend class pybind11::class_;
  PyObject* load_pyobj() const { return object; }
  PyObject* object;
  int size;
};
}
""",
    "torch/python.h": """#pragma once
#include <Python.h>
namespace torch {
struct THPVariable { PyObject_HEAD c10::Tensor data; };
inline long variable_size() { return sizeof(THPVariable) + sizeof(PyTypeObject); }
inline long twice_the_size() { return 2 * variable_size(); }
}
""",
    "torch/extension.h": "#include <c10/core.h>\n#include <torch/python.h>\n",
}


@pytest.fixture
def machine(build: Path, tmp_path: Path) -> Machine:
    return Machine(build, tmp_path)


@pytest.fixture
def pythons(need: Need) -> list[Path]:
    """The include directories of two real versions of Python. `./dev test` installs the second."""
    second = Path(__file__).parents[2] / "build/python313/include/python3.13"
    first = Path(sysconfig.get_path("include"))
    need(
        (first / "Python.h").exists() and second.exists() and first.name != second.name,
        "two Pythons' headers",
    )
    return [first, second.resolve()]


def compile_for_each(
    pythons: list[Path], machine: Machine, project: Path, command: str, *, like_plain: bool = True
) -> list[Ran]:
    """Compiles once for each Python, which has torch in its own site-packages."""
    results = []
    for python in pythons:
        torch = write(project.parent / python.name / "site-packages/torch/include", TORCH)
        full = f"{command} -I{python} -I{torch}"
        results.append(
            machine.run_like_plain(full, project) if like_plain else machine.run(full, project, VERIFY)
        )
        assert results[-1].status == 0, results[-1].messages
    return results


UNUSED = {
    "C": ("gcc -O2 -c a.c", "#define PY_SSIZE_T_CLEAN\n#include <Python.h>\n" + ADDS),
    "clang": ("clang -O2 -c a.c", "#include <Python.h>\n" + ADDS),
    "headers that Python.h has already included": (
        "gcc -O2 -c a.c",
        "#include <Python.h>\n#include <unistd.h>\n"
        'long f(intptr_t i) { struct stat s; stat("/", &s); return s.st_size + i + getpid(); }',
    ),
    "Python.h before torch": (
        "g++ -O2 -c a.cc",
        "#include <Python.h>\n#include <torch/extension.h>\nint f(c10::Tensor t) { return t.size; }",
    ),
    "words that Python also declares": (
        "g++ -c a.cc",
        "#include <torch/extension.h>\n// PyObject\n#ifdef _WIN32\nPyMODINIT_FUNC PyInit_a();\n#endif\n"
        'const char* f(int py, int digit) { return py + digit ? "PY_VERSION" : ""; }',
    ),
}


@pytest.mark.parametrize("name", UNUSED)
def test_an_unused_python_h_is_shared(
    name: str, pythons: list[Path], machine: Machine, tmp_path: Path, need: Need
) -> None:
    command, source = UNUSED[name]
    need(shutil.which(command.split()[0]), command.split()[0])
    project = write(tmp_path / "project", {command.split()[-1]: source})
    first, second = compile_for_each(pythons, machine, project, command)
    assert (first.records[0].reason, second.outcomes) == ("", ["reused"])


@pytest.mark.parametrize("version", [12, 13])
def test_a_kernel_is_shared(
    version: int, pythons: list[Path], machine: Machine, tmp_path: Path, need: Need
) -> None:
    nvcc = need(find_nvcc() if version == 13 else find_nvcc_12(), f"nvcc {version}")
    project = write(tmp_path / "project", {"k.cu": "#include <torch/extension.h>\n" + KERNEL})
    command = f"{nvcc} -arch=sm_80 -lineinfo -MD -c k.cu"
    _, second = compile_for_each(pythons, machine, project, command, like_plain=False)
    assert second.outcomes == ["reused"]
    assert second.records[0].reason.startswith("verified") and "another Python" in second.records[0].reason
    dependencies = (project / "k.d").read_text()
    assert f"{pythons[1]}/Python.h" in dependencies and str(pythons[0]) not in dependencies


def test_an_unused_pybind11_is_shared(
    pythons: list[Path], machine: Machine, tmp_path: Path, need: Need
) -> None:
    project = write(tmp_path / "project", {"k.cu": "#include <pybind11/pybind11.h>\n" + KERNEL})
    command = f"{need(find_nvcc(), 'nvcc')} -O2 -I{pybind11.get_include()} -c k.cu"
    assert compile_for_each(pythons, machine, project, command, like_plain=False)[1].outcomes == ["reused"]


@pytest.mark.parametrize("version", [12, 13])
def test_device_code_is_shared_where_the_object_is_not(
    version: int, pythons: list[Path], machine: Machine, tmp_path: Path, need: Need
) -> None:
    nvcc = need(find_nvcc() if version == 13 else find_nvcc_12(), f"nvcc {version}")
    project = write(tmp_path / "project", {"k.cu": "#include <torch/extension.h>\n" + KERNEL})
    (record,) = compile_for_each(pythons, machine, project, f"{nvcc} -g -c k.cu", like_plain=False)[1].records
    assert record.reason.startswith("2 of 2 device phases were reused; not shared with another Python")


# Each source is given with the reason that it is not shared.
USED = {
    "a macro": ("#include <Python.h>\nint v = PY_MINOR_VERSION;", "a.cc:2 uses PY_MINOR_VERSION"),
    "a macro with one value": (
        "#include <Python.h>\nint v = PY_MAJOR_VERSION;",
        "a.cc:2 uses PY_MAJOR_VERSION",
    ),
    "a condition": (
        "#include <Python.h>\n#if PY_VERSION_HEX > 0x030d0000\nint v;\n#endif",
        "a.cc:2 uses PY_VERSION_HEX",
    ),
    "a pasted macro": (
        "#include <Python.h>\n#define GET(x) PY_##x##_VERSION\nint v = GET(MINOR);",
        "Python's headers change the rest of the preprocessed text",
    ),
    "a size": ("#include <Python.h>\n\nint v = sizeof(PyTypeObject);", "a.cc:3 uses PyTypeObject"),
    "a struct's tag": ("#include <Python.h>\nint v = sizeof(_typeobject);", "a.cc:2 uses _typeobject"),
    "a layout": (
        "#include <Python.h>\nstruct Mine { PyThreadState state; int last; };\n"
        "int f(Mine* m) { return m->last; }",
        "a.cc:2 uses PyThreadState",
    ),
    "a function's type": (
        "#include <Python.h>\n"
        "template <class R, class A, class B> int size(R (*)(A*, B)) { return sizeof(A); }\n"
        "int v = size(allocfunc());",
        "a.cc:3 uses allocfunc",
    ),
    "a template that tests for a name": (
        "template <class T> auto has(T t) -> decltype(PyDict_Pop(t, t, &t)) { return 1; }\n"
        "int has(...) { return 0; }\n"
        "#include <Python.h>\nint f(struct _object* o) { return has(o); }",
        "uses ",
    ),
    "one of torch's bindings": (
        "#include <torch/extension.h>\nlong v = torch::twice_the_size();",
        "a.cc:2 uses twice_the_size",
    ),
    "a pointer from torch": (
        "#include <torch/extension.h>\nint f(c10::Tensor t) { return sizeof(*t.load_pyobj()); }",
        "a.cc:2 uses load_pyobj",
    ),
    "the number of an unnamed type": (
        "#include <Python.h>\nenum { N = 4 };\n"
        "template <class T> __attribute__((noipa)) int f(T t) { return t; }\nint v = f(N);",
        "an unnamed type",
    ),
    "a symbol": (
        '#include <Python.h>\nvoid clear() asm("PyErr_Clear");\nvoid f() { clear(); }',
        "its object refers to PyErr_Clear",
    ),
}


@pytest.mark.parametrize("name", USED)
def test_a_use_of_python_is_a_cache_miss(
    name: str, pythons: list[Path], machine: Machine, tmp_path: Path
) -> None:
    source, reason = USED[name]
    project = write(tmp_path / "project", {"a.cc": source})
    (record,) = compile_for_each(pythons, machine, project, "g++ -O1 -c a.cc")[1].records
    assert (record.outcome, record.reads_python) == ("compiled", True)
    assert record.reason.startswith("not shared with another Python: ") and reason in record.reason


def test_a_system_header_that_tests_for_a_name_is_a_use(
    pythons: list[Path], machine: Machine, tmp_path: Path
) -> None:
    files = {
        "lib/has.h": "template <class T> auto has(T t) -> decltype(PyErr_Occurred(t), 1) { return 1; }",
        "a.cc": "#include <has.h>\n#include <Python.h>\n",
    }
    (record,) = compile_for_each(
        pythons, machine, write(tmp_path / "project", files), "g++ -isystem lib -c a.cc"
    )[1].records
    assert record.reason.endswith("lib/has.h:1 uses PyErr_Occurred")


def test_a_pragma_that_moves_in_a_system_header_is_a_cache_miss(
    pythons: list[Path], machine: Machine, tmp_path: Path
) -> None:
    files = {
        "lib/push.h": "#pragma pack(push, 1)",
        "lib/pop.h": "#pragma pack(pop)",
        "a.c": "#include <Python.h>\n#include <s.h>\nint size = sizeof(struct S);",
    }
    lines = ["#include <push.h>", "#include <pop.h>"]
    for place in (0, 1):
        header = "\n".join([*lines[:place], "struct S { char c; int i; };", *lines[place:]])
        project = write(tmp_path / "project", files | {"lib/s.h": header})
        assert machine.run_like_plain(f"gcc -isystem lib -I{pythons[0]} -c a.c", project).outcomes == [
            "compiled"
        ]


# A system header, in which `@` changes, and an expression that depends on it.
SYSTEM_HEADERS = [
    ("typedef struct { enum { MODE = @ } mode; } settings;", "MODE"),
    ("struct outer { struct inner { char bytes[@]; } member; };", "sizeof(struct inner)"),
    ("char first(void), (*second(void))[@];", "sizeof(*second())"),
    ("extern char (*(*const hook)(void))[@];", "sizeof(*hook())"),
]


@pytest.mark.parametrize("includer", ["a.c", "python/Python.h"])
def test_an_edit_to_a_system_header_is_a_cache_miss(includer: str, machine: Machine, tmp_path: Path) -> None:
    for i, (header, value) in enumerate(SYSTEM_HEADERS):
        files = {"python/Python.h": "", "a.c": f"#include <Python.h>\nint v = {value};"}
        files[includer] = "#include <s.h>\n" + files[includer]
        for number in "12":
            project = write(tmp_path / str(i), files | {"lib/s.h": header.replace("@", number)})
            assert machine.run_like_plain("gcc -isystem lib -Ipython -c a.c", project).outcomes == [
                "compiled"
            ]


@pytest.mark.parametrize("flag", ["-g", "-Werror", "-flto"])
def test_some_flags_prevent_sharing(flag: str, pythons: list[Path], machine: Machine, tmp_path: Path) -> None:
    project = write(tmp_path / "project", {"a.c": "#include <Python.h>\n" + ADDS})
    for python in pythons:
        (record,) = machine.run(f"gcc {flag} -I{python} -c a.c", project).records
        assert record.outcome == "compiled" and flag in record.reason


def test_cells_that_start_together_compile_once(
    pythons: list[Path], machine: Machine, tmp_path: Path
) -> None:
    project = write(tmp_path / "project", {"a.c": "#include <Python.h>\n" + ADDS})
    cells = [machine.start(f"gcc -I{python} -c a.c", project) for python in pythons * 2]
    assert [cell.communicate()[0] for cell in cells] == [""] * 4
    assert sorted(record.outcome for record in machine.take_records()) == ["compiled", *["reused"] * 3]


def test_messages_name_the_headers_of_the_reusing_cell(
    pythons: list[Path], machine: Machine, tmp_path: Path
) -> None:
    source = "#include <torch/extension.h>\nint f(c10::Tensor t) { int unused; return t.size; }"
    project = write(tmp_path / "project", {"a.cc": source})
    second = compile_for_each(pythons, machine, project, "g++ -Wall -c a.cc")[1]
    assert second.outcomes == ["reused"] and "unused variable" in second.messages


# Pieces of a small Python.h, each with an expression that depends on it. A mutation changes the number `@`.
PIECES = [
    ("#define PY_LIMIT @", "PY_LIMIT"),
    ("#define SIZEOF_THING @", "SIZEOF_THING"),
    ("typedef struct { char bytes[@]; } PyThing;", "sizeof(PyThing)"),
    ("typedef struct _other { char bytes[@]; } PyOther;", "sizeof(_other)"),
    ("typedef char digit[@];", "sizeof(digit)"),
    ("enum { first_state = @, second_state };", "second_state"),
    ("struct __attribute__((aligned(@))) wrapperbase { char c; };", "alignof(wrapperbase)"),
    ("static inline int _Py_Helper(void) { return @; }", "_Py_Helper()"),
    ("extern int (*hooks)[@];", "sizeof(*hooks)"),
    ("int counter = @;", "0"),
    ("static int early = rand() + @;", "0"),
    ("__attribute__((constructor)) inline void start() { srand(@); }", "0"),
    ("template <> struct Trait<int> { static const int value = @; };", "Trait<int>::value"),
    ("inline int operator+(Mine, int) { return @; }", "Mine() + 1"),
    ("inline int overloaded(long) { return @; }", "overloaded(1L)"),
    ("namespace inner { enum { chosen = @ }; } using namespace inner;", "chosen"),
    ("#pragma pack(@)", "sizeof(After)"),
    ("#define LINES @", "__builtin_LINE()"),
]
SOURCE = """extern "C" int rand();
extern "C" void srand(unsigned);
struct Mine {};
template <class T> struct Trait {};
inline int overloaded(int) { return 0; }
#include <Python.h>
struct After { char c; long l; };
"""


def test_seeded_changes_to_python_h_never_give_a_wrong_object(machine: Machine, tmp_path: Path) -> None:
    """WHEELMILL_TEST_MUTATIONS asks for more rounds. By default each piece is changed once used, once not."""
    outcomes = []
    for seed in range(max(2 * len(PIECES), int(os.environ.get("WHEELMILL_TEST_MUTATIONS", "0")))):
        rng = random.Random(seed)
        mutated = PIECES[seed // 2 % len(PIECES)]
        others = rng.sample([piece for piece in PIECES if piece != mutated], rng.randrange(4))
        used = [mutated] * (seed % 2) + rng.sample(others, min(len(others), rng.choice([0, 0, 1])))
        values = ", ".join(["0", *(expression for _, expression in used)])
        project = write(tmp_path / f"{seed}/project", {"a.cc": f"{SOURCE}long values[] = {{{values}}};"})
        for version, number in enumerate(rng.sample("124", 2)):
            lines = [text.replace("@", "8") for text, _ in others] + [""] * rng.randrange(12)
            header = "\n".join([*lines, mutated[0].replace("@", number)])
            include = write(project.parent / f"python3.{version}", {"Python.h": header})
            ran = machine.run_like_plain(f"g++ -DROUND={seed} -I{include} -c a.cc", project)
            assert ran.status == 0, ran.messages
        outcomes += ran.outcomes
    assert {"compiled", "reused"} == set(outcomes)
