"""Tests reading GPU code that the real nvcc and clang-offload-bundler produce."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from wheel_maker import Wheelmill, compile_library, make_wheel

NVCC = shutil.which("nvcc", path=f"{sysconfig.get_path('purelib')}/nvidia/cu13/bin:{os.environ['PATH']}")
BUNDLER = shutil.which("clang-offload-bundler-19")
PTX = ".version 9.0\n.target sm_{}\n.address_size 64\n.visible .entry kernel() {{ ret; }}\n"


@pytest.fixture
def mill(build, tmp_path):
    return Wheelmill(build, tmp_path)


def embed(folder, section, *blobs):
    """Compile a library that contains these containers.

    They follow megabytes of padding, and text that only looks like the start of a container.
    """
    lines = [
        f'.section {section},"a"',
        '.ascii "CCOB"',
        ".fill 3000004",
        '.ascii "__CLANG_OFFLOAD_BUNDLE__?"',
    ]
    for blob in blobs:
        lines += [".balign 8", f'.incbin "{blob}"']
    return compile_library(folder, 'asm(R"({}\n.text)");'.format("\n".join(lines)))


def fatbin(folder, name, sass, ptx=(), compress=False):
    """Make a fatbin with ptxas and fatbinary directly, which is much faster than running nvcc."""

    def run(tool, *arguments):
        subprocess.run([Path(NVCC).parent / tool, *arguments], cwd=folder, check=True)

    for arch in {*sass, *ptx}:
        (folder / f"{arch}.ptx").write_text(PTX.format(arch))
    for arch in sass:
        run("ptxas", f"-arch=sm_{arch}", f"{arch}.ptx", "-o", f"{arch}.cubin")
    images = [f"--image3=kind=elf,sm={arch},file={arch}.cubin" for arch in sass]
    images += [f"--image3=kind=ptx,sm={arch},file={arch}.ptx" for arch in ptx]
    flags = ["--compress-all", f"--compress-mode={compress}"] if compress else ["--compress=false"]
    run("fatbinary", f"--create={name}", "-64", *flags, *images)
    return folder / name


def test_a_library_from_nvcc(mill, tmp_path, need):
    (tmp_path / "k.cu").write_text("__global__ void kernel(float* p) { *p += 1; }")
    codes = "-gencode=arch=compute_80,code=[sm_80,compute_80,lto_80]"
    subprocess.run([need(NVCC, "nvcc"), codes, "-dc", "-Xcompiler=-fPIC", "k.cu"], cwd=tmp_path, check=True)
    files = {"demo/k.so": compile_library(tmp_path, "", "-xnone", tmp_path / "k.o")}
    wheel = make_wheel(tmp_path, files, version="1+cu128")
    assert mill.inspect(wheel)["gpu"] == {
        "sass": ["sm_80"],
        "ptx": ["compute_80"],
        "lto": ["lto_80"],
        "amd": [],
    }
    assert mill.audit(wheel) == [
        "error cuda-version: the local version label says CUDA 12.8, but demo/k.so is built for CUDA 13"
    ]


@pytest.mark.parametrize("compress", [False, "speed", "size"])
def test_fatbins(mill, tmp_path, need, compress):
    need(NVCC, "nvcc")
    first = fatbin(tmp_path, "first", ["80", "90a"], ["90"], compress)
    second = fatbin(tmp_path, "second", ["100f", "120a"], compress=compress)
    files = {
        name: (tmp_path / name).read_bytes() for name in ("80.cubin", "90a.cubin", "120a.cubin", "second")
    }
    facts = mill.inspect(
        make_wheel(tmp_path, {"k.so": embed(tmp_path, ".nv_fatbin", first, second), **files})
    )
    assert {one["path"]: one["gpu"]["sass"] + one["gpu"]["ptx"] for one in facts["binaries"]} == {
        "k.so": ["sm_80", "sm_90a", "sm_100f", "sm_120a", "compute_90"],
        "second": ["sm_100f", "sm_120a"],
        "80.cubin": ["sm_80"],
        "90a.cubin": ["sm_90a"],
        "120a.cubin": ["sm_120a"],
    }


def test_missing_arch(mill, tmp_path, need):
    need(NVCC, "nvcc")
    files = {
        "demo/all.so": embed(tmp_path, ".nv_fatbin", fatbin(tmp_path, "all", ["80", "90"], ["90"])),
        "demo/hopper.so": embed(tmp_path, ".nv_fatbin", fatbin(tmp_path, "hopper", ["90a"])),
    }
    wheel = make_wheel(tmp_path, files)
    has = "the wheel has sm_80, sm_90, sm_90a, compute_90"
    assert mill.audit(wheel, "--arch", "9.0") == []
    assert mill.audit(wheel, "--arch", "7.5;8.6", "--arch", "gfx942") == [
        f"error missing-arch: there is no code for sm_75: {has}",
        f"error missing-arch: there is no code for gfx942: {has}",
        "warning missing-arch: there is code for sm_86, but not in demo/hopper.so",
    ]
    assert (
        "warning missing-arch: there is no machine code for sm_120" in mill.audit(wheel, "--arch", "12.0")[0]
    )
    assert mill.audit(make_wheel(tmp_path), "--arch", "8.0")[0].endswith("the wheel has no GPU code")


@pytest.mark.parametrize("flags", [[], ["--compress"]])
def test_offload_bundles(mill, tmp_path, need, flags):
    def bundle(name, *processors):
        (tmp_path / "code").write_bytes(os.urandom(300_001))
        targets = ["host-x86_64-unknown-linux", *(f"hipv4-amdgcn-amd-amdhsa--{one}" for one in processors)]
        inputs = [f"--input={os.devnull}", *["--input=code"] * len(processors)]
        command = [BUNDLER, "--type=o", f"--targets={','.join(targets)}", *inputs, f"--output={name}", *flags]
        subprocess.run(command, cwd=tmp_path, check=True)
        assert (tmp_path / name).read_bytes().startswith(b"CCOB" if flags else b"__CLANG")
        return tmp_path / name

    need(BUNDLER, "clang-offload-bundler-19")
    blobs = bundle("first", "gfx90a:xnack-", "gfx942"), bundle("second", "gfx11-generic")
    wheel = make_wheel(tmp_path, {"demo/k.so": embed(tmp_path, ".hip_fatbin", *blobs)}, version="1+rocm6.2")
    assert mill.inspect(wheel)["gpu"]["amd"] == ["gfx11-generic", "gfx90a", "gfx942"]
    assert mill.audit(wheel, "--arch", "gfx90a,gfx1101") == []
    assert "error missing-arch: there is no code for gfx1201" in mill.audit(wheel, "--arch", "gfx1201")[0]
