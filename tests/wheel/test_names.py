"""Tests that the audit is as strict about names as the installers. uv gives the right answer."""

import subprocess
import sys

import pytest
from wheel_maker import UV, Wheelmill, install, record_hash, write_zip

STEM = "my_pkg-1.0+cu128"


def make(folder, stem=STEM, info=None, data=None, header="Wheel-Version: 1.0\n", tag="py3-none-any"):
    project, version = stem.split("-")
    info = f"{info or stem}.dist-info"
    files = {
        f"{data}/demo.py" if data else "demo.py": b"",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {project}\nVersion: {version}\n".encode(),
        f"{info}/WHEEL": f"{header}Root-Is-Purelib: true\nTag: {tag}\n".encode(),
    }
    rows = [f"{name},{record_hash(text)},{len(text)}\n" for name, text in files.items()]
    files[f"{info}/RECORD"] = "".join([*rows, f"{info}/RECORD,,\n"]).encode()
    return write_zip(folder / f"{stem}-{tag}.whl", files)


def works_with_uv(wheel, target):
    if install("uv", target, "--no-index", wheel).returncode != 0 or not (target / "demo.py").exists():
        return False
    command = [UV, "pip", "list", "--no-config", "--no-cache", "--python", sys.executable, "--target", target]
    return subprocess.run(command, capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("change", "rule"),
    [
        ({"info": "My.Pkg-1.0.0+CU128"}, None),
        ({"data": f"{STEM}.data/purelib", "header": "Wheel-Version: 1.9\n"}, None),
        ({"info": "my_pkg-1.0_cu128"}, "name-mismatch"),
        ({"info": "my-pkg-1.0+cu128"}, "name-mismatch"),
        ({"data": "my_pkg-1.0.data/purelib"}, "name-mismatch"),
        ({"data": "My_Pkg-1.0+cu128.data/purelib"}, "name-mismatch"),
        ({"data": f"{STEM}.data/lib"}, "invalid-wheel"),
        ({"stem": "pkg_-1.0"}, "invalid-wheel"),
        ({"tag": "PY3-none-any"}, "invalid-wheel"),
        ({"header": ""}, "invalid-wheel"),
        ({"header": "Wheel-Version: 2.0\n"}, "invalid-wheel"),
    ],
)
def test_names_that_uv_refuses(build, tmp_path, change, rule):
    mill, wheel = Wheelmill(build, tmp_path), make(tmp_path, **change)
    assert [finding.partition(":")[0] for finding in mill.audit(wheel)] == ([f"error {rule}"] if rule else [])
    assert works_with_uv(wheel, tmp_path / "site") == (rule is None)
    if rule == "name-mismatch":
        mill("wheel", "retag", wheel)
        assert mill.audit(wheel) == [] and works_with_uv(wheel, tmp_path / "retagged")
