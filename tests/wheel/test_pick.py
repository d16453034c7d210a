"""`wheel pick`, for a real virtual environment that holds a stand-in for torch."""

import json
import subprocess
import sys

import pytest
from stand_ins import extension, write_torch
from wheel_maker import MACHINE, PYTHON, SUFFIX, Wheelmill, make_wheel

PICK = ("wheel", "pick", "dist", "--python", "env")


@pytest.fixture
def mill(build, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    return Wheelmill(build, tmp_path)


def add_torch(folder):
    write_torch(next(folder.glob("env/lib/*/site-packages")))


def pick(mill, *options):
    return mill.folder / mill(*PICK, *options).stdout.strip()


def test_the_order_of_preference(mill, tmp_path):
    add_torch(tmp_path)
    best_first = [
        "2.10+cu126torch2.9",
        "2.9+cu128torch2.9cxx11abiTRUE",
        "2.9+cu12torch2.9",
        "2.9+pt29cu126",
        "2.9+cu129torch2.9",
        "2.9+cu128",
        "2.9",
        "2.9+cpu",
        "3.0rc1+cu128torch2.9",
    ]
    unfit = {
        "4+cu130torch2.9": "for CUDA 13.0",
        "4+cu128torch2.8": "for torch 2.8",
        "4+cu128torch2.9cxx11abiFALSE": "for the old C++ ABI",
        "4+rocm6.4torch2.9": "for ROCm 6.4",
    }
    wheels = {version: make_wheel(tmp_path / "dist", version=version) for version in [*best_first, *unfit]}
    for version in best_first:
        assert pick(mill) == wheels[version]
        wheels[version].unlink()
    heading, *lines = mill(*PICK, status=1).stderr.splitlines()
    assert heading.startswith("error: no wheel fits Python 3.")
    assert heading.endswith("torch 2.9.1+cu128 (CUDA 12.8, C++11 ABI)")
    assert set(lines) == {f"  {wheels[version].name}: {reason}" for version, reason in unfit.items()}


def test_tags(mill, tmp_path):
    fit = [f"{PYTHON}-{PYTHON}-manylinux2014_{MACHINE}", f"cp38-abi3-linux_{MACHINE}", "py2.py3-none-any"]
    unfit = {
        f"cp38-cp38-linux_{MACHINE}": "for cp38-cp38",
        f"cp399-abi3-linux_{MACHINE}": "for cp399-abi3",
        f"{PYTHON}-{PYTHON}t-linux_{MACHINE}": f"for {PYTHON}-{PYTHON}t",
        f"py3-none-manylinux_2_999_{MACHINE}": "for glibc 2.999 or later",
        f"py3-none-musllinux_1_2_{MACHINE}": "for another platform",
        "py3-none-win_amd64": "for another platform",
    }
    wheels = {tag: make_wheel(tmp_path / "dist", tag=tag) for tag in [*fit, *unfit]}
    for tag in fit:
        assert pick(mill) == wheels[tag]
        wheels[tag].unlink()
    answer = json.loads(mill(*PICK, "--python", "env/bin/python", "--json", status=1).stdout)
    assert answer["file"] is None
    assert {one["file"]: one["reason"] for one in answer["rejected"]} == {
        f"dist/demo-1.0-{tag}.whl": reason for tag, reason in unfit.items()
    }


def test_a_wheel_that_would_not_load_is_skipped(mill, tmp_path):
    add_torch(tmp_path)
    dist, module = tmp_path / "dist", f"demo/_C{SUFFIX}"
    good = make_wheel(dist, {module: extension()}, headers="Requires-Dist: torch==2.9.*\n")
    make_wheel(dist, {module: extension(abi=0)}, version="2")
    make_wheel(dist, version="3", headers="Requires-Dist: torch (==2.8.0)\n")
    make_wheel(dist, version="4", headers="Requires-Python: >=4\n")
    answer = json.loads(mill(*PICK, "--json").stdout)
    assert tmp_path / answer["file"] == good
    reasons = [one["reason"] for one in answer["rejected"]]
    assert reasons[:2] == ["requires Python >=4", "requires torch==2.8.0"]
    assert reasons[2].startswith("torch 2.9.1+cu128 has the C++11 ABI, but")
    assert "no code for sm_90" in mill(*PICK, "--arch", "9.0", status=1).stderr


def test_errors_when_no_wheel_can_be_chosen(mill, tmp_path):
    assert "no run has published a wheel" in mill("wheel", "pick", status=2).stderr
    make_wheel(tmp_path / "dist", version="1+cu128torch2.9")
    assert "no torch is installed" in mill(*PICK, status=1).stderr
    assert "is not a working Python 3" in mill(*PICK, "--python", "false", status=2).stderr
    other = make_wheel(tmp_path / "dist", project="My_Other")
    assert "--project takes one of demo and my-other" in mill(*PICK, status=2).stderr
    assert pick(mill, "--project", "my.other") == other
