"""The audit's rule `torch-pin`, and the options of `wheel retag` that add the pin."""

from pathlib import Path

import pytest
from stand_ins import c10, extension, library
from wheel_maker import SUFFIX, Wheelmill, install, make_wheel

MODULE = f"demo/_C{SUFFIX}"
LABELLED = "1.0+cu128torch2.9"
UNPINNED = f"warning torch-pin: {MODULE} works with only one series of torch, but the wheel "


@pytest.fixture
def mill(build, tmp_path):
    return Wheelmill(build, tmp_path)


def extension_wheel(folder, *requirements, version=LABELLED):
    headers = "".join(f"Requires-Dist: {requirement}\n" for requirement in requirements)
    return make_wheel(folder, {MODULE: extension()}, version=version, headers=headers)


@pytest.mark.parametrize(
    ("requirements", "finding"),
    [
        (["torch==2.9.*"], None),
        (["Torch[opt-einsum] (==2.9.1+cu128)"], None),
        (["torch>=2.0", "torch~=2.9.0"], None),
        (["torch>=2.9", 'torch<2.10; sys_platform == "linux"'], None),
        (["torch @ https://example.com/torch-2.9.1-cp312-cp312-linux_x86_64.whl"], None),
        (["torch"], UNPINNED + "accepts any torch"),
        (["torch>=2.0"], UNPINNED + "accepts torch>=2.0"),
        (["torch~=2.9"], UNPINNED + "accepts torch~=2.9"),
        (["torchvision==2.9.*", 'torch==2.9.*; extra == "test"'], UNPINNED + "does not require torch"),
        (
            ["torch==2.8.*"],
            "warning torch-pin: the local version label says torch 2.9, but the wheel requires torch==2.8.*",
        ),
    ],
)
def test_a_wheel_must_require_the_series_of_its_label(mill, tmp_path, requirements, finding):
    assert mill.audit(extension_wheel(tmp_path, *requirements)) == ([finding] if finding else [])


def test_without_a_label_any_one_series_will_do(mill, tmp_path):
    assert mill.audit(extension_wheel(tmp_path, "torch==2.4.*", version="1")) == []
    assert mill.audit(extension_wheel(tmp_path, "torch", version="1")) == [UNPINNED + "accepts any torch"]


def test_the_stable_abi_and_a_bundled_torch_need_no_pin(mill, tmp_path):
    source = (
        'extern "C" { int aoti_torch_abi_version(); int PyInit__C() { return aoti_torch_abi_version(); } }'
    )
    stable = {MODULE: library(source, "_C.so", "-xnone", c10()).read_bytes()}
    assert mill.audit(make_wheel(tmp_path, stable, version=LABELLED)) == []
    bundled = {MODULE: extension(), "demo.libs/libc10-1a2b.so": c10().read_bytes()}
    assert mill.audit(make_wheel(tmp_path, bundled, version=LABELLED)) == []


@pytest.mark.parametrize("installer", ["pip", "uv"])
@pytest.mark.parametrize(
    ("version", "options"),
    [
        (LABELLED, ["--pin-torch"]),
        ("1", ["--local=torch2.9", "--pin-torch"]),
        ("1", ["--pin-torch-to=2.9.0"]),
    ],
)
def test_after_retag_installers_choose_that_torch(mill, tmp_path, installer, version, options):
    for torch in ("2.9.0", "2.9.1", "2.10.0"):
        make_wheel(tmp_path / "index", project="torch", version=torch, tag="py3-none-any")
    original = extension_wheel(tmp_path, "torch!=2.9.1", version=version)
    wheel = Path(mill("wheel", "retag", original, *options).stdout.strip())
    assert mill.audit(wheel) == []
    done = install(installer, tmp_path / "site", "--no-index", "--find-links", tmp_path / "index", wheel)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "site/torch/__init__.py").read_text() == "VERSION = '2.9.0'\n"

    pinned = wheel.read_bytes()
    mill("wheel", "retag", wheel, *options)
    assert wheel.read_bytes() == pinned


@pytest.mark.parametrize(
    ("version", "option", "message"),
    [
        ("1", "--pin-torch", "does not name one series of torch"),
        ("1+torch2.9andhigher", "--pin-torch", "does not name one series of torch"),
        ("1", "--pin-torch-to=2", '"2" is not a version of torch'),
        (LABELLED, "--pin-torch-to=2.10", "says CUDA 12.8, torch 2.9, not torch 2.10"),
        ("1", "--pin-torch-to=2.3", "requires torch>=2.4, which excludes torch 2.3"),
    ],
)
def test_a_pin_that_cannot_be_right_is_refused(mill, tmp_path, version, option, message):
    wheel = extension_wheel(tmp_path, "torch>=2.4", version=version)
    assert message in mill("wheel", "retag", wheel, option, status=2).stderr
    assert list(tmp_path.iterdir()) == [wheel]
