"""Tests each rule of `wheel audit` on libraries compiled by g++."""

import functools
import json
import os
import subprocess
import sys
import zipfile

import pytest
import wheel_maker
from stand_ins import extension, library, torch_files, write_torch
from wheel_maker import (
    MACHINE,
    PYTHON,
    SUFFIX,
    TAG,
    Wheelmill,
    compile_library,
    read_zip,
    write_zip,
)

MODULE = f"demo/_C{SUFFIX}"
NEEDS_GLIBC_2_25 = 'extern "C" { int getentropy(void*, long); int NAME() { return getentropy(0, 0); } }'
# These wheels pin torch. test_torch_pin.py tests wheels that do not.
make_wheel = functools.partial(wheel_maker.make_wheel, headers="Requires-Dist: torch==2.9.*\n")


@pytest.fixture
def mill(build, tmp_path):
    return Wheelmill(build, tmp_path)


def assert_only(findings, start):
    assert [finding[: len(start or finding)] for finding in findings] == ([start] if start else [])


def test_a_plain_torch_extension_is_clean(mill, tmp_path):
    wheel = make_wheel(tmp_path, {MODULE: extension()}, version="1.0+cu128torch2.9cxx11abiTRUE")
    assert mill.audit(wheel, "--torch", write_torch(tmp_path / "site")) == []
    assert mill("wheel", "audit", wheel).stdout == "1 wheel: 0 errors, 0 warnings\n"


def test_inspect_describes_the_wheel(mill, tmp_path):
    files = {MODULE: extension("-Wl,-rpath,$ORIGIN/lib", abi=0)}
    wheel = make_wheel(tmp_path, files, version="1.0+pt24cu121", headers="Requires-Dist: torch\n")
    facts = mill.inspect(wheel)
    assert (facts["name"], facts["version"], facts["tags"]) == ("demo", "1.0+pt24cu121", [TAG])
    assert (facts["label"]["cuda"], facts["label"]["torch"], facts["requires"]) == ("12.1", "2.4", ["torch"])
    assert (facts["cxx11_abi"], facts["runtimes"], facts["machines"]) == (False, ["CUDA 12"], [MACHINE])
    assert {"libc10.so", "libcudart.so.12"} < set(facts["libraries"])
    assert [(one["path"], one["rpath"]) for one in facts["binaries"]] == [(MODULE, ["$ORIGIN/lib"])]
    assert "  C++ ABI         old (cxx11abiFALSE)\n" in mill("wheel", "inspect", wheel).stdout


def test_findings_have_the_shared_form_and_directories_are_searched(mill, tmp_path):
    make_wheel(tmp_path / "dist/good")
    bad = make_wheel(tmp_path / "dist/bad").rename(tmp_path / f"dist/bad/demo-2.0-{TAG}.whl")
    [finding] = json.loads(mill("wheel", "audit", "--format", "json", "dist", status=1).stdout)["findings"]
    assert set(finding) >= {"file", "line", "column", "rule", "severity", "message"}
    assert tmp_path / finding["file"] == bad
    assert "2 wheels: 1 error, 0 warnings" in mill("wheel", "audit", "dist/good", bad, status=1).stdout


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            f"demo-1.0+cu122torch2.4cxx11abiFALSE-{TAG}",
            "error name-mismatch: the file name says demo 1.0+cu122torch2.4cxx11abiFALSE, but METADATA says "
            "demo 1.0 and the directory is demo-1.0.dist-info",
        ),
        (f"other-1.0-{TAG}", "error name-mismatch: the file name says other 1.0, but METADATA says demo"),
        ("demo-1.0-nogil39-nogil_39b-any", "error name-mismatch: the file name has the tag nogil39"),
        (f"demo-1.0-{TAG.replace('linux', 'manylinux2014')}", "warning name-mismatch: the file name has"),
        (f"demo-1.0-7-{TAG}", "warning name-mismatch: the file name has the build tag 7, but WHEEL has no"),
        (f"demo-1.0-cu128-{TAG}", "error invalid-wheel: "),
        (f"Demo-1.0.0-{TAG}", None),
    ],
)
def test_a_wheel_renamed_with_mv(mill, tmp_path, name, expected):
    assert_only(mill.audit(make_wheel(tmp_path).rename(tmp_path / f"{name}.whl")), expected)


def test_record(mill, tmp_path):
    wheel = make_wheel(tmp_path, {"demo/a.py": "a", "demo/b.py": "b"})
    files = read_zip(wheel)
    files["demo/new\x1b.py"] = files.pop("demo/b.py")
    assert mill.audit(write_zip(wheel, {**files, "demo/a.py": b"A"})) == [
        "error record-mismatch: RECORD has a different hash or size for demo/a.py",
        "error record-mismatch: RECORD lists files that are not in the wheel: demo/b.py",
        "error record-mismatch: RECORD does not list demo/new?.py",
    ]
    del files["demo-1.0.dist-info/RECORD"]
    assert_only(
        mill.audit(write_zip(wheel, files)), "error record-mismatch: it has no demo-1.0.dist-info/RECORD"
    )
    assert "no hash as strong as SHA-256" in mill.audit(make_wheel(tmp_path, algorithm="md5"))[0]


@pytest.mark.parametrize("algorithm", ["sha256", "sha384", "sha512"])
def test_unusual_but_valid_wheels(mill, tmp_path, algorithm):
    wheel = make_wheel(tmp_path, {"demo/a,b é.txt": "", "demo/x.so": "a linker script"}, algorithm=algorithm)
    files = {"demo/": b"", **read_zip(wheel)}
    record = "demo-1.0.dist-info/RECORD"
    files[record] = b"\xef\xbb\xbf" + files[record].replace(b"\n", b"\r\n\r\n")
    write_zip(wheel, files, zipfile.ZIP_STORED)
    with zipfile.ZipFile(wheel, "a") as archive:
        archive.comment = b"a comment"
    assert mill.audit(wheel) == []


@pytest.mark.parametrize(
    ("tag", "modules", "expected"),
    [
        ("cp312-cp312", "311", "error python-tag: the tag is cp312-cp312, but only cp311 can import demo/_C"),
        ("cp39-abi3", "39", "error python-tag: the tag is cp39-abi3, but only cp39 can"),
        ("py3-none", "311", "error python-tag: the tag is py3-none, but only cp311 can"),
        ("cp313-cp313", "313t", "error python-tag: the tag is cp313-cp313, but only cp313t can"),
        ("cp311-cp312", "", "error python-tag: no Python accepts the tag cp311-cp312"),
        ("cp312-cp312", "311 312", "warning python-tag: the tag is cp312-cp312, but the wheel also"),
        ("py3-none", "311 312", None),
        ("cp313-cp313t", "313t", None),
        ("cp37-cp37m", "37m", None),
        ("cp311-none", "311", None),
        ("cp39-abi3", "", None),
    ],
)
def test_python_tag(mill, tmp_path, tag, modules, expected):
    files = {f"demo/_C.cpython-{module}-x86_64-linux-gnu.so": extension() for module in modules.split()}
    files["demo/_stable.abi3.so"] = extension()
    assert_only(mill.audit(make_wheel(tmp_path, files, tag=f"{tag}-linux_{MACHINE}")), expected)


def test_libraries_of_one_python(mill, tmp_path):
    files = {"demo/_C.so": extension(links=("libpython3.9.so.1.0", "libtorch_python.so"))}
    [error, warning, missing] = mill.audit(make_wheel(tmp_path, files, tag=f"cp39-abi3-linux_{MACHINE}"))
    assert error == "error python-tag: the tag is cp39-abi3, but demo/_C.so links libpython3.9.so.1.0"
    assert "links libtorch_python.so" in warning
    assert mill.audit(make_wheel(tmp_path, files, tag=f"cp39-cp39-linux_{MACHINE}")) == [missing]
    assert missing.startswith("warning missing-library: demo/_C.so needs libpython3.9.so.1.0")


@pytest.mark.parametrize("platform", ["any", "linux_s390x", "win_amd64"])
def test_platform_tag(mill, tmp_path, platform):
    assert mill.audit(make_wheel(tmp_path, {MODULE: extension()}, tag=f"{PYTHON}-{PYTHON}-{platform}")) == [
        f"error platform-tag: the platform tag is {platform}, but {MODULE} is for Linux on {MACHINE}"
    ]


@pytest.mark.parametrize("abi", [0, 1])
def test_cxx11_abi_with_the_real_string(mill, tmp_path, abi):
    source = "#include <string>\nstd::string twice(const std::string& text) { return text + text; }"
    files = {"demo/libtext.so": compile_library(tmp_path, source, f"-D_GLIBCXX_USE_CXX11_ABI={abi}")}
    labels = ["1.0+cxx11abiFALSE", "1.0+cxx11abiTRUE"]
    assert mill.audit(make_wheel(tmp_path, files, version=labels[abi])) == []
    assert_only(
        mill.audit(make_wheel(tmp_path, files, version=labels[1 - abi])),
        "error cxx11-abi: the local version label",
    )


def test_glibc(mill, tmp_path):
    def audit(platform, files, *options):
        return mill.audit(make_wheel(tmp_path, files, tag=f"py3-none-{platform}_{MACHINE}"), *options)

    module = {"demo/_C.so": compile_library(tmp_path, NEEDS_GLIBC_2_25, "-DNAME=PyInit__C")}
    assert audit("manylinux_2_25", module) == audit("linux", module) == []
    assert audit("manylinux2014", module) == [
        f"error glibc: the tag manylinux2014_{MACHINE} promises glibc 2.17, but 2.25 is needed by demo/_C.so"
    ]
    assert_only(
        audit("linux", module, "--glibc", "2.24"), "error glibc: the wheel must run on glibc 2.24, but 2.25"
    )
    assert audit("musllinux_1_2", module)[0].endswith("but demo/_C.so links glibc")

    back_end = {"demo/libnew.so": compile_library(tmp_path, NEEDS_GLIBC_2_25, "-DNAME=run")}
    assert_only(audit("manylinux2014", back_end), "error glibc")
    assert_only(audit("manylinux2014", {**back_end, "demo/_C.so": extension()}), "warning glibc")
    linked = extension("-Wl,-rpath,$ORIGIN", links=("libnew.so",))
    assert_only(audit("manylinux2014", {**back_end, "demo/_C.so": linked}), "error glibc")


def test_a_libstdcxx_newer_than_the_tags(mill, tmp_path):
    source = (
        "namespace std { void __throw_bad_array_new_length(); void f() { __throw_bad_array_new_length(); } }"
    )
    files = {"demo/lib.so": compile_library(tmp_path, source)}
    wheel = make_wheel(tmp_path, files, tag=f"py3-none-manylinux_2_28_{MACHINE}")
    [finding] = mill.audit(wheel)
    assert finding.startswith("warning glibc: not every system") and "GLIBCXX_3.4.29" in finding
    assert mill.inspect(wheel)["manylinux"] == "manylinux_2_34"


@pytest.mark.parametrize(
    ("label", "runtime", "built_for"),
    [
        ("cu118torch2.9", "libcudart.so.12", "CUDA 12"),
        ("cu13torch2.9", "libcudart-9335f6a2.so.12", "CUDA 12"),
        ("cpu", "libcudart.so.12", "CUDA 12"),
        ("rocm6.2", "libcudart.so.12", "CUDA 12"),
        ("rocm7.0", "libamdhip64.so.6", "ROCm 6"),
        ("rocm6.2", "libamdhip64.so.6", None),
        ("pt29cu126", "libcudart.so.12", None),
        ("cu118", "libcudart.so.11.0", None),
        ("g1a2b3c", "libcudart.so.12", None),
    ],
)
def test_cuda_version(mill, tmp_path, label, runtime, built_for):
    files = {MODULE: extension("-Wl,-rpath,$ORIGIN", links=(runtime,))}
    files[f"demo/{runtime}"] = library("", runtime).read_bytes()
    findings = mill.audit(make_wheel(tmp_path, files, version=f"1+{label}"))
    assert_only(findings, built_for and "error cuda-version: the local version label says")
    assert all(finding.endswith(f"{MODULE} is built for {built_for}") for finding in findings)


@pytest.mark.parametrize(
    ("torch", "flags", "symbol"),
    [
        ({}, [], None),
        ({"number": "long"}, [], "c10::check(int)"),
        ({"abi": 0}, [], "c10::warn(std::__cxx11::string const&)"),
        ({}, ["-DNO_KERNEL"], "kernel()"),
    ],
)
def test_undefined_symbols_are_those_on_which_the_loader_fails(mill, tmp_path, torch, flags, symbol):
    module = extension(*flags, links=())
    wheel = make_wheel(tmp_path, {MODULE: module})
    site = write_torch(tmp_path / "site", **torch)
    findings = mill.audit(wheel, "--torch", site / "torch")
    message = f"{MODULE} needs 1 symbol that neither torch 2.9.1+cu128 nor the wheel defines: {symbol}"
    assert findings[-1:] == ([f"error undefined-symbol: {message}"] if symbol else [])
    assert any("cxx11-abi" in finding for finding in findings) == ("abi" in torch)
    torch_wheel = make_wheel(tmp_path, torch_files(**torch), project="torch")
    assert mill.audit(wheel, "--torch", torch_wheel) == findings

    (tmp_path / "_C.so").write_bytes(module)
    load = [sys.executable, "-c", "import ctypes; ctypes.CDLL('./_C.so')"]
    environment = {**os.environ, "LD_LIBRARY_PATH": str(site / "torch/lib")}
    loaded = subprocess.run(load, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert "undefined symbol" in loaded.stderr if symbol else loaded.returncode == 0


def test_a_torch_of_another_kind(mill, tmp_path):
    wheel = make_wheel(tmp_path, {MODULE: extension(links=("libcudart.so.12", "libc10_cuda.so"))})
    assert mill.audit(wheel, "--torch", write_torch(tmp_path / "cpu", version="2.9.1+cpu", cuda=None)) == [
        f"error cuda-version: torch 2.9.1+cpu is for the CPU, but {MODULE} is built for CUDA 12",
        f"error undefined-symbol: {MODULE} needs libc10_cuda.so, which torch 2.9.1+cpu does not have",
    ]
    labelled = make_wheel(
        tmp_path, {MODULE: extension()}, version="1+torch2.8", headers="Requires-Dist: torch==2.8.*\n"
    )
    findings = mill.audit(labelled, "--torch", write_torch(tmp_path / "site"))
    assert_only(findings, "warning undefined-symbol: the local version label says torch 2.8")


@pytest.mark.parametrize("kind", ["--enable-new-dtags", "--disable-new-dtags"])
def test_build_path(mill, tmp_path, kind):
    flag = f"-Wl,{kind},-rpath,$ORIGIN/../torch/lib:/home/runner/lib:/usr/local/cuda/lib64:build"
    wheel = make_wheel(tmp_path, {MODULE: extension(flag)})
    assert mill.audit(wheel) == [
        f"warning build-path: the RPATH of {MODULE} has paths of the build machine: "
        "/home/runner/lib and build"
    ]
    mill("wheel", "audit", "--strict", wheel, status=1)


def test_a_library_needed_by_its_path(mill, tmp_path):
    compile_library(tmp_path, "", name="libother.so")
    other = tmp_path / "libother.so"
    [finding] = mill.audit(make_wheel(tmp_path, {MODULE: extension(other)}))
    assert finding == f"error build-path: {MODULE} needs {other} by its path on the build machine"


@pytest.mark.skipif(MACHINE != "x86_64", reason="needs a compiler for i686")
def test_a_32_bit_library(mill, tmp_path):
    source = 'extern "C" { void _Z1fSs(); void PyInit_x() { _Z1fSs(); } }'
    module = compile_library(tmp_path, source, "-m32", "-nostdlib", "-Wl,-soname,libx.so,-rpath,$ORIGIN")
    [binary] = mill.inspect(make_wheel(tmp_path, {"x.so": module}))["binaries"]
    assert (binary["machine"], binary["soname"], binary["rpath"]) == ("i686", "libx.so", ["$ORIGIN"])
    assert (binary["python_module"], binary["cxx11_abi"]) == (True, False)


def test_invalid_wheels(mill, tmp_path):
    wheel = make_wheel(tmp_path, {"demo/data": os.urandom(5000)})
    data, files = wheel.read_bytes(), read_zip(wheel)

    def fault(contents):
        wheel.write_bytes(contents) if isinstance(contents, bytes) else write_zip(wheel, contents)
        [finding] = mill.audit(wheel)
        assert mill("wheel", "retag", "--local", "x", wheel, status=2).stdout == ""
        return finding.removeprefix("error invalid-wheel: ")

    assert fault(b"") == fault(b"<html>Not Found</html>" * 9) == "it is not a zip file"
    assert fault(data[:3000]) == "the zip is cut short: it has no directory"
    assert fault(data[:2000] + b"oops" + data[2004:]).startswith("cannot read demo/data: its CRC is wrong")
    assert fault({"a.py": b""}) == "it has no .dist-info directory"
    assert fault({**files, "b-1.dist-info/x": b""}).startswith("it has several .dist-info directories")
    assert fault({**files, "demo/../../a": b""}) == 'the path "demo/../../a" leaves the wheel'
    assert fault({**files, "demo-1.0.dist-info/METADATA": b" " * 17_000_000}).endswith(
        "it is larger than 16.0 MB"
    )
    assert list(tmp_path.iterdir()) == [wheel]

    cut = make_wheel(tmp_path, {MODULE: extension()[:4000]})
    assert mill.audit(cut) == [
        f"error unloadable-elf: {MODULE} cannot be loaded: a segment lies beyond the end of the file",
        f"warning unreadable-binary: {MODULE} was not checked: it is cut short",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--arch", "hopper"], '"hopper" is not a GPU architecture'),
        (["--glibc", "new"], '"new" is not a version of glibc'),
        (["--torch", "."], ". does not contain torch for Linux"),
        (["--format", "xml"], 'there is no format "xml"'),
        (["absent.whl"], "absent.whl: No such file"),
    ],
)
def test_invalid_options(mill, tmp_path, options, message):
    assert message in mill("wheel", "audit", make_wheel(tmp_path), *options, status=2).stderr
