"""Tests `wheel retag` by giving its output to the real pip, uv and zipfile."""

import os
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import pytest
from stand_ins import extension
from wheel_maker import MACHINE, SUFFIX, TAG, Wheelmill, install, make_wheel, read_zip, write_zip

FILES = {"demo-1.0.data/scripts/hello": "#!/bin/sh\necho hello\n", "demo/a,b é.txt": "text"}
PEAK = """
import os, sys
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(usage.ru_maxrss)
sys.exit(status != 0)
"""


@pytest.fixture
def mill(build, tmp_path):
    return Wheelmill(build, tmp_path)


def retag(mill, *arguments):
    return mill.folder / mill("wheel", "retag", *arguments).stdout.strip()


def test_a_correct_wheel_is_unchanged(mill, tmp_path):
    original = make_wheel(tmp_path / "dist", FILES)
    before = original.read_bytes()
    assert retag(mill, original).read_bytes() == before
    assert list(original.parent.iterdir()) == [original]


@pytest.mark.parametrize("installer", ["pip", "uv"])
@pytest.mark.parametrize("label", ["cu128torch2.9", "cu122torch2.4cxx11abiFALSE"])
def test_installers_take_it_by_its_new_version(mill, tmp_path, installer, label):
    original = make_wheel(tmp_path / "dist", FILES)
    before = original.read_bytes()
    wheel = retag(mill, original, "--local", label)
    assert wheel == tmp_path / f"dist/demo-1.0+{label}-{TAG}.whl"
    assert original.read_bytes() == before
    assert mill.audit(wheel) == []

    site = tmp_path / "site"
    done = install(installer, site, "--no-index", "--find-links", tmp_path / "dist", f"demo==1.0+{label}")
    assert done.returncode == 0, done.stderr
    metadata = (site / f"demo-1.0+{label}.dist-info/METADATA").read_text()
    assert metadata.endswith(f"Version: 1.0+{label}\n\nVersion: 0\n")
    assert subprocess.check_output(site / "bin/hello") == b"hello\n"
    assert (site / "demo/a,b é.txt").read_text() == "text"


def test_a_renamed_wheel_is_fixed_and_the_original_kept(mill, tmp_path):
    renamed = make_wheel(tmp_path, FILES).rename(tmp_path / "other-2.0+cu12-3-py3-none-any.whl")
    before = renamed.read_bytes()
    assert install("uv", tmp_path / "site", "--no-index", renamed).returncode != 0
    for _ in range(2):
        assert retag(mill, renamed.name) == renamed
    assert sorted(path.name for path in tmp_path.glob("*.whl*")) == [renamed.name, f"{renamed.name}.orig"]
    assert Path(f"{renamed}.orig").read_bytes() == before
    assert mill.audit(renamed) == []
    assert install("uv", tmp_path / "site", "--no-index", renamed).returncode == 0


def test_changing_tags_and_removing_the_local_version_label(mill, tmp_path):
    platforms = f"manylinux2014_{MACHINE}.manylinux_2_17_{MACHINE}"
    tags = ["--python-tag", "cp39", "--abi-tag", "abi3", "--platform-tag", platforms]
    original = make_wheel(tmp_path, version="1.0+cu118")
    wheel = retag(mill, original, *tags, "--local", "", "--build", "2", "-o", "out", "--remove")
    assert wheel == tmp_path / f"out/demo-1.0-2-cp39-abi3-{platforms}.whl"
    assert not original.exists()
    assert mill.audit(wheel) == []
    # `wheel unpack` checks every hash.
    subprocess.run([sys.executable, "-m", "wheel", "unpack", wheel], cwd=tmp_path, check=True)
    lines = (tmp_path / "demo-1.0/demo-1.0.dist-info/WHEEL").read_text().splitlines()
    assert lines[3:] == [*(f"Tag: cp39-abi3-{one}" for one in platforms.split(".")), "Build: 2", ""]


def test_a_stale_record_is_rewritten_with_a_warning(mill, tmp_path):
    wheel = make_wheel(tmp_path)
    changes = {"demo/__init__.py": b"patched", "demo-1.0.dist-info/RECORD.jws": b"{}"}
    write_zip(wheel, {**read_zip(wheel), **changes})
    assert "RECORD was wrong about demo/__init__.py" in mill("wheel", "retag", "--remove", wheel).stderr
    assert mill.audit(wheel) == []
    assert not any(name.endswith(".jws") for name in read_zip(wheel))
    assert list(tmp_path.iterdir()) == [wheel]


def test_no_other_file_is_lost(mill, tmp_path):
    original = make_wheel(tmp_path)
    wheel = retag(mill, original, "--local", "a")
    assert retag(mill, original, "--local", "a") == wheel
    wheel.write_text("another")
    assert "already exists" in mill("wheel", "retag", original, "--local", "a", "--remove", status=2).stderr
    assert wheel.read_text() == "another" and original.exists()
    assert mill.audit(retag(mill, original, "--local", "a", "--force")) == []


@pytest.mark.parametrize(
    "option", ["--local=a/b", "--local=a..b", "--local=a ", "--abi-tag=a-b", "--build=x"]
)
def test_bad_names_are_refused(mill, tmp_path, option):
    wheel = make_wheel(tmp_path)
    name, value = option.split("=")
    assert f'"{value}"' in mill("wheel", "retag", wheel, name, value, status=2).stderr
    assert list(tmp_path.iterdir()) == [wheel]


def peak_megabytes(*command):
    """Measure from a new, small parent process, because a child inherits its parent's peak memory."""
    return int(subprocess.check_output([sys.executable, "-Sc", PEAK, *command]).split()[-1]) / 1000


def test_a_zip64_library_is_streamed(mill, tmp_path, monkeypatch):
    module = extension() + os.urandom(4096) * 30_000
    with monkeypatch.context() as patch:
        # This makes zipfile store every size and offset in zip64 fields.
        patch.setattr(zipfile, "ZIP64_LIMIT", 0)
        wheel = make_wheel(tmp_path, {f"demo/_C{SUFFIX}": module})
    assert b"PK\6\6" in wheel.read_bytes()[-100:]
    assert peak_megabytes(mill.program, "wheel", "audit", wheel) < 50
    assert peak_megabytes(mill.program, "wheel", "retag", wheel, "--local", "cu118") < 50
    retagged = tmp_path / f"demo-1.0+cu118-{TAG}.whl"
    assert "is built for CUDA 12" in mill.audit(retagged)[0]
    assert zlib.crc32(read_zip(retagged)[f"demo/_C{SUFFIX}"]) == zlib.crc32(module)
