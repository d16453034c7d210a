"""Tests reading Windows and macOS binaries that the real clang and lld produce."""

import random
import shutil
import subprocess

import pytest
from wheel_maker import Wheelmill, make_wheel


@pytest.fixture
def mill(build, tmp_path):
    return Wheelmill(build, tmp_path)


@pytest.fixture(scope="module")
def modules(need, tmp_path_factory):
    """Build modules for Windows and macOS that each import one library."""
    folder = tmp_path_factory.mktemp("modules")
    tools = need(shutil.which("lld-link-19"), "lld-19") and "/usr/lib/llvm-19/bin"
    (folder / "lib.c").write_text("int given(void) { return 1; }")
    (folder / "module.c").write_text("int given(void); int PyInit_m(void) { return given(); }")
    script = f"""
        PATH=$PATH:{tools}
        clang -target x86_64-pc-windows-msvc -c lib.c module.c
        lld-link /dll /noentry /export:given /out:cudart64_12.dll lib.o
        lld-link /dll /noentry /out:amd64 module.o cudart64_12.lib
        lld-link /dll /noentry /export:given /out:python312.dll lib.o
        lld-link /dll /noentry /out:for312 module.o python312.lib
        for target in arm64:14.2 x86_64:10.13; do
          machine=${{target%:*}} version=${{target#*:}}
          clang -target $machine-apple-macos$version -c lib.c module.c
          link="ld64.lld -arch $machine -platform_version macos $version $version -U dyld_stub_binder"
          $link -dylib -install_name /usr/lib/libgiven.dylib -o given.dylib lib.o
          $link -bundle -o $machine module.o given.dylib
        done
        llvm-lipo -create arm64 x86_64 -output universal2
    """
    subprocess.run(["sh", "-ec", script], cwd=folder, check=True)
    return {
        name: (folder / name).read_bytes() for name in ("amd64", "for312", "arm64", "x86_64", "universal2")
    }


def wheel_of(folder, contents, platform):
    name = "demo/m.pyd" if contents.startswith(b"MZ") else "demo/m.so"
    return make_wheel(folder, {name: contents}, tag=f"cp312-abi3-{platform}")


def test_an_abi3_module_for_windows_must_not_link_one_pythons_dll(mill, modules, tmp_path):
    assert mill.audit(wheel_of(tmp_path, modules["for312"], "win_amd64")) == [
        "error stable-abi: the tag is cp312-abi3, but demo/m.pyd links python312.dll instead of python3.dll"
    ]


def test_inspect_tells_the_machine_the_libraries_and_the_oldest_macos(mill, modules, tmp_path):
    windows = mill.inspect(wheel_of(tmp_path, modules["amd64"], "win_amd64"))
    assert (windows["machines"], windows["libraries"], windows["runtimes"]) == (
        ["amd64"],
        ["cudart64_12.dll"],
        ["CUDA 12"],
    )
    mac = mill.inspect(wheel_of(tmp_path, modules["universal2"], "macosx_14_0_universal2"))
    assert (mac["machines"], mac["libraries"]) == (["universal2"], ["/usr/lib/libgiven.dylib"])
    assert mac["binaries"][0]["macos"] == {"arm64": "14.2", "x86_64": "10.13"}


@pytest.mark.parametrize(
    ("module", "platform", "rules"),
    [
        ("amd64", "win_amd64", []),
        ("amd64", "win_arm64", ["error platform-tag"]),
        ("amd64", "linux_x86_64", ["error platform-tag"]),
        ("x86_64", "linux_x86_64", ["error platform-tag"]),
        ("x86_64", "macosx_10_13_x86_64", []),
        ("x86_64", "macosx_10_9_x86_64", ["warning macos-version"]),
        ("x86_64", "macosx_11_0_universal2", ["error platform-tag"]),
        ("arm64", "macosx_14_0_arm64", []),
        ("universal2", "macosx_10_13_x86_64", []),
        ("universal2", "macosx_10_13_universal2", ["error macos-version"]),
    ],
)
def test_the_tag_is_compared_with_the_binary(mill, modules, tmp_path, module, platform, rules):
    findings = mill.audit(wheel_of(tmp_path, modules[module], platform))
    assert [finding.partition(":")[0] for finding in findings] == rules


def test_damaged_headers_and_similar_formats_do_not_stop_inspect(mill, modules, tmp_path):
    chance = random.Random(1)
    files = {"demo/A.class": b"\xca\xfe\xba\xbe\0\0\0\x34" * 9, "demo/names.txt": b"MZ is no program" * 9}
    assert mill.inspect(make_wheel(tmp_path / "alike", files))["binaries"] == []
    for index in range(400):
        damaged = bytearray(chance.choice(list(modules.values())))
        for _ in range(8):
            damaged[chance.randrange(4, 600)] = chance.choice([0, 1, 0x7F, 0xFF])
        files[f"demo/{index}.bin"] = bytes(damaged[: chance.choice([100, 700, None])])
    assert len(mill.inspect(make_wheel(tmp_path / "damaged", files))["binaries"]) > 100
