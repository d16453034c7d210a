"""Tests the audit's rules about loading. Where it can, the real dynamic loader gives the right answer."""

import struct
import subprocess
import sys
import zipfile

import pytest
from stand_ins import library
from wheel_maker import MACHINE, PYTHON, Wheelmill, make_wheel

MODULE = "demo/_C.so"
ENTRY = 'extern "C" void PyInit__C() {}'
MANYLINUX = f"{PYTHON}-{PYTHON}-manylinux_2_39_{MACHINE}"
RPATH, RUNPATH = "-Wl,--disable-new-dtags,-rpath,", "-Wl,--enable-new-dtags,-rpath,"
PT_LOAD, PT_DYNAMIC, PT_GNU_STACK = 1, 2, 0x6474E551


@pytest.fixture
def mill(build, tmp_path):
    return Wheelmill(build, tmp_path)


def linked(name, *words, source=""):
    """Return a library with this soname. A word is a flag, or the name of a library that it needs."""
    words = [word if word.startswith("-") else library("", word) for word in words]
    return library(source, name, "-xnone", *words).read_bytes()


def module(*words, source=ENTRY):
    return linked("_C.so", *words, source=source)


def loads(wheel):
    site = wheel.parent / "site"
    zipfile.ZipFile(wheel).extractall(site)
    command = [sys.executable, "-ISc", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", site / MODULE]
    return subprocess.run(command, env={}, capture_output=True).returncode == 0


def severities(findings):
    return [finding.partition(":")[0] for finding in findings]


# Each case maps a file to the words for `linked`, or to its text.
@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({MODULE: ["liba.so", RUNPATH + "$ORIGIN/../libs"], "libs/liba.so": []}, None),
        ({MODULE: ["liba.so", RPATH + "${ORIGIN}"], "demo/liba.so": []}, None),
        ({MODULE: ["liba.so"], "demo/liba.so": []}, "no RPATH leads to demo/liba.so"),
        ({MODULE: ["liba.so", RUNPATH + "$ORIGIN/liba.so"], "demo/liba.so": []}, "no RPATH leads to"),
        ({MODULE: ["liba.so", RUNPATH + "$ORIGIN"]}, "needs liba.so, which neither the wheel"),
        ({MODULE: ["liba.so", RUNPATH + "$ORIGIN"], "demo/liba.so": "liba.so.1"}, "liba.so is not a library"),
        (
            {MODULE: ["liba.so", RUNPATH + "$ORIGIN"], "demo/liba-1a2b3c4d.so": []},
            "the wheel has demo/liba-1a2b3c4d.so instead",
        ),
        ({MODULE: ["libcudart-9335f6a2.so.12"]}, "which neither the wheel"),
        # An RPATH also serves the libraries that its binary brings in, and a RUNPATH does not.
        ({MODULE: ["liba.so", RPATH + "$ORIGIN"], "demo/liba.so": ["libb.so"], "demo/libb.so": []}, None),
        (
            {MODULE: ["liba.so", RUNPATH + "$ORIGIN"], "demo/liba.so": ["libb.so"], "demo/libb.so": []},
            "demo/liba.so needs libb.so, but no RPATH",
        ),
        (
            {
                MODULE: ["liba.so", RPATH + "$ORIGIN"],
                "demo/liba.so": ["libb.so", RUNPATH + "$ORIGIN/other"],
                "demo/libb.so": [],
            },
            "demo/liba.so needs libb.so, but no RPATH",
        ),
        # A library that is already loaded needs no search.
        (
            {
                MODULE: ["liba.so", "libb.so", RUNPATH + "$ORIGIN"],
                "demo/liba.so": ["libb.so"],
                "demo/libb.so": ["liba.so"],
            },
            None,
        ),
    ],
)
def test_libraries_are_found_as_the_loader_finds_them(mill, tmp_path, files, message):
    def contents(path, words):
        if isinstance(words, str):
            return words
        return module(*words) if path == MODULE else linked(path.rpartition("/")[2], *words)

    wheel = make_wheel(
        tmp_path, {path: contents(path, words) for path, words in files.items()}, tag=MANYLINUX
    )
    findings = mill.audit(wheel)
    assert loads(wheel) == (message is None)
    assert severities(findings) == (["error missing-library"] if message else [])
    assert all(message in finding for finding in findings)


def test_a_library_in_the_data_directory_is_found_where_it_is_installed(mill, tmp_path):
    for place, path in {"platlib/demo": "$ORIGIN", "data/lib": "$ORIGIN/../../.."}.items():
        files = {
            MODULE: module("liba.so", RUNPATH + path),
            f"demo-1.0.data/{place}/liba.so": linked("liba.so"),
        }
        assert mill.audit(make_wheel(tmp_path, files, tag=MANYLINUX)) == []


def test_libraries_that_others_provide(mill, tmp_path):
    providers = {
        "libz.so.1": "system",
        "libc10.so": "torch",
        "libgomp.so.1": "torch",
        "libcuda.so.1": "gpu",
        "libcusparse.so.12": "gpu",
        "libtvm_ffi.so": "requirement",
    }
    files = {MODULE: module(*providers)}
    wheel = make_wheel(tmp_path, files, tag=MANYLINUX, headers="Requires-Dist: apache-tvm-ffi\n")
    assert mill.audit(wheel) == []
    assert mill.inspect(wheel)["external_libraries"].items() >= providers.items()
    [finding] = mill.audit(make_wheel(tmp_path, {MODULE: module("libgomp.so.1")}, tag=MANYLINUX))
    assert finding.startswith("error missing-library: demo/_C.so needs libgomp.so.1")


def test_a_missing_library_that_may_do_no_harm_is_a_warning(mill, tmp_path):
    def audit(files, tag=MANYLINUX, **keys):
        return severities(mill.audit(make_wheel(tmp_path, files, tag=tag, **keys)))

    needs_a = {MODULE: module("liba.so")}
    unreachable = {MODULE: module("libcore4.so"), "demo/libcore4.so": linked("libcore4.so")}
    elsewhere = {MODULE: module("liba.so", RUNPATH + "$ORIGIN/../other/lib")}
    for findings in (
        audit(needs_a, tag=f"{PYTHON}-{PYTHON}-linux_{MACHINE}"),
        audit(needs_a | {"demo/_D.so": module()}),
        audit(needs_a | {"demo/load.py": "ctypes.CDLL(path)"}),
        audit(unreachable | {"demo/load.py": "load(f'libcore{version}')"}),
        audit({MODULE: module("librmm.so", "liba.so")}, headers="Requires-Dist: librmm-cu12\n"),
        audit(elsewhere, headers="Requires-Dist: other\n"),
        audit({"demo/libplugin.so": linked("libplugin.so", "liba.so")}),
    ):
        assert findings == ["warning missing-library"]
    preloaded = unreachable | {"demo/load.py": "load('libcore4')", "demo/_D.so": module("liba.so")}
    assert audit(preloaded) == ["warning missing-library"] * 2
    assert audit(elsewhere) == audit(unreachable | {"demo/_D.so": module()}) == ["error missing-library"]


def test_a_zlib_newer_than_the_tags(mill, tmp_path):
    (tmp_path / "versions").write_text("ZLIB_1.2.9 { crc32_z; };")
    zlib = library('extern "C" void crc32_z() {}', "libz.so.1", f"-Wl,--version-script={tmp_path}/versions")
    source = 'extern "C" { void crc32_z(); void PyInit__C() { crc32_z(); } }'
    files = {MODULE: library(source, "_C.so", "-xnone", zlib).read_bytes()}
    wheel = make_wheel(tmp_path, files, tag=f"py3-none-manylinux2014_{MACHINE}")
    [finding] = mill.audit(wheel)
    assert finding.startswith("warning glibc: not every system") and "ZLIB_1.2.9" in finding
    assert mill.inspect(wheel)["manylinux"] == "manylinux_2_27"


def with_segment(data, kind, field, change):
    """Change the field at an offset in the last program header of a kind."""
    data = bytearray(data)
    [start], [count] = struct.unpack_from("Q", data, 32), struct.unpack_from("H", data, 56)
    headers = [
        at for at in range(start, start + 56 * count, 56) if struct.unpack_from("I", data, at)[0] == kind
    ]
    struct.pack_into(
        "I", data, headers[-1] + field, change(*struct.unpack_from("I", data, headers[-1] + field))
    )
    return bytes(data)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: module("-Wl,-z,nodlopen"), "it forbids dlopen"),
        (lambda: module()[:7] + b"\x09" + module()[8:], "the ELF header is not one for Linux"),
        (lambda: module()[:16] + b"\x02" + module()[17:], "it is linked as a program"),
        (lambda: with_segment(module(), PT_LOAD, 8, lambda at: at - 8), "a segment is not aligned to a page"),
        (lambda: with_segment(module(), PT_DYNAMIC, 32, lambda _: 0), "there is no dynamic section"),
    ],
)
def test_files_that_the_loader_refuses(mill, tmp_path, make, reason):
    wheel = make_wheel(tmp_path, {MODULE: make()}, tag=MANYLINUX)
    assert mill.audit(wheel) == [f"error unloadable-elf: {MODULE} cannot be loaded: {reason}"]
    assert not loads(wheel)


def test_an_executable_stack(mill, tmp_path):
    def audit(files):
        return mill.audit(make_wheel(tmp_path, files, tag=MANYLINUX))

    bad = {"demo/liba.so": linked("liba.so", "-Wl,-z,execstack")}
    assert audit(bad | {MODULE: module("liba.so", RUNPATH + "$ORIGIN")}) == [
        "error unloadable-elf: demo/liba.so cannot be loaded: it asks for an executable stack, which glibc "
        "2.41 and later refuse"
    ]
    assert severities(audit(bad | {MODULE: module()})) == ["warning unloadable-elf"]
    assert audit({"demo/program": bad["demo/liba.so"]}) == []
    silent = audit({MODULE: with_segment(module(), PT_GNU_STACK, 0, lambda _: 0)})
    assert severities(silent) == (["error unloadable-elf"] if MACHINE == "x86_64" else [])


def test_an_arm_library_must_suit_large_pages(mill, tmp_path):
    for size, expected in {4096: ["warning unloadable-elf"], 65536: []}.items():
        data = module(f"-Wl,-z,max-page-size={size}")
        files = {MODULE: data[:18] + struct.pack("H", 183) + data[20:]}
        assert severities(mill.audit(make_wheel(tmp_path, files, tag="py3-none-linux_aarch64"))) == expected


@pytest.mark.parametrize(
    ("python", "symbol", "expected"),
    [
        ("cp39", "PyLong_FromLong", None),
        ("cp39", "_Py_NoneStruct", None),
        ("cp313", "PyType_GetModuleByDef", None),
        ("cp39", "PyOwn_Function", None),
        ("cp39", "PyUnicode_New", "error stable-abi: {} PyUnicode_New from outside the stable ABI"),
        (
            "cp312",
            "PyType_GetModuleByDef",
            "error stable-abi: {} PyType_GetModuleByDef from the stable ABI of Python 3.13",
        ),
        (
            "cp399",
            "PyFuture_Function",
            "warning stable-abi: {} PyFuture_Function from outside the stable ABI",
        ),
    ],
)
def test_stable_abi(mill, tmp_path, python, symbol, expected):
    source = f'extern "C" {{ void {symbol}(); void PyInit__C() {{ {symbol}(); }} }}'
    files = {
        "demo/_C.abi3.so": module("libown.so", RUNPATH + "$ORIGIN", source=source),
        "demo/libown.so": linked("libown.so", source='extern "C" void PyOwn_Function() {}'),
    }
    start = f"the tag is {python}-abi3, but demo/_C.abi3.so uses"
    wheel = make_wheel(tmp_path, files, tag=f"{python}-abi3-linux_{MACHINE}")
    assert mill.audit(wheel) == ([expected.format(start)] if expected else [])
    assert mill.audit(make_wheel(tmp_path, files, tag=f"{python}-{python}-linux_{MACHINE}")) == []


def test_a_required_package_may_define_names_like_pythons(mill, tmp_path):
    source = 'extern "C" { void PyOther_Call(); void PyInit__C() { PyOther_Call(); } }'
    files = {"demo/_C.abi3.so": module("libother.so", source=source)}
    wheel = make_wheel(tmp_path, files, tag=f"cp39-abi3-linux_{MACHINE}", headers="Requires-Dist: other\n")
    assert severities(mill.audit(wheel)) == ["warning stable-abi"]


@pytest.mark.parametrize(
    ("label", "libraries", "built_for"),
    [
        ("cu121", ["libcublas.so.13"], "CUDA 13"),
        ("cu121", ["libcudart.so.12", "libcublas.so.13"], "CUDA 13"),
        ("cu130", ["libcufft.so.11"], "CUDA 12"),
        ("cu130", ["libcusolver.so.11"], "CUDA 11 or 12"),
        ("cpu", ["libcurand.so.10"], "CUDA"),
        ("cu128", ["libcufft.so.11", "libcusolver.so.11", "libcusparse.so.12", "libcurand.so.10"], None),
        ("cu130", ["libcufft.so.12", "libcusparse.so.12", "libcuda.so.1"], None),
        ("cu140", ["libcufft.so.12", "libcusolver.so.13"], None),
    ],
)
def test_every_cuda_library_tells_its_toolkit(mill, tmp_path, label, libraries, built_for):
    findings = mill.audit(make_wheel(tmp_path, {MODULE: module(*libraries)}, version=f"1+{label}"))
    assert severities(findings) == (["error cuda-version"] if built_for else [])
    assert all(finding.endswith(f"is built for {built_for}") for finding in findings)


def test_a_library_for_another_cuda_is_an_error_unless_it_is_an_alternative(mill, tmp_path):
    def audit(*needed):
        files = {
            MODULE: module("libcudart.so.12", *needed, RUNPATH + "$ORIGIN"),
            "demo/liba.so": linked("liba.so", "libcublas.so.13"),
        }
        return severities(mill.audit(make_wheel(tmp_path, files, version="1+cu128")))

    assert (audit(), audit("liba.so")) == ([], ["error cuda-version"])
