"""Fixtures of all whole-program tests."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from cli.scratch_project import Project

ORDINARY_USER = 54321
ROOT = Path(__file__).parent.parent

# `--quick` leaves these out. They compile a lot, install toolchains, start servers or wait.
SLOW_TESTS = """
    actions/test_checkout.py actions/test_conda.py actions/test_cuda_toolkit.py actions/test_setup_python.py
    agent/test_macos.py agent/test_privacy.py backend/test_arm.py backend/test_containers.py
    backend/test_cibuildwheel.py backend/test_docker_calls.py
    backend/test_slurm.py backend/test_ssh.py backend/test_windows.py cli/test_isolation.py
    compile/test_build_systems.py
    cli/test_sharing.py compile/test_exec.py compile/test_hip.py compile/test_launcher.py
    compile/test_memory.py compile/test_nvcc.py compile/test_paths.py compile/test_phases.py
    forge/test_release_push.py forge/test_toolkit.py forge/test_unpushed.py index/test_index.py
    install/test_install.py report/test_live_view.py report/test_report.py report/test_served_runs.py
    run/test_kills.py run/test_waits.py scaffold/test_init.py wheel/test_audit.py wheel/test_gpu_code.py
    wheel/test_retag.py wheel/test_torch_pin.py wheel/test_loading.py forge/test_push_limits.py
    actions/test_setup_uv.py forge/test_s3.py
    compile/test_any_python.py compile/test_device_keys.py
    remote/test_action.py remote/test_run.py remote/test_splitting.py remote/test_stores.py
    remote/test_trust.py remote/test_container_job.py
    pool/test_progress.py pool/test_slurm_workers.py pool/test_ssh_workers.py
    windows/test_shared_phases.py windows/test_scheduling.py windows/test_workflows.py
"""


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the slow test files")


def pytest_ignore_collect(collection_path, config):
    is_slow = any(collection_path == ROOT / "tests" / name for name in SLOW_TESTS.split())
    return (is_slow and config.getoption("quick")) or None


@pytest.fixture(scope="session")
def build():
    """The folder that holds bin/wheelmill."""
    return Path(os.environ.get("WHEELMILL_BUILD", ROOT / "build")).resolve()


@pytest.fixture(scope="session")
def need():
    """need(found, what) returns `found`. Without it the test skips, or in CI fails."""

    def check(found, what):
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
        return found

    return check


@pytest.fixture(scope="session")
def shared():
    """The reference material beside the checkout, which is not ours to ship."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the folder ../shared")
    return folder


@pytest.fixture(scope="session")
def commons(build):
    """What the tests of an ordinary user share: the programs, since the checkout may be closed to that user,
    and the sandbox's skeleton, which takes seconds to make."""
    with tempfile.TemporaryDirectory(prefix="wheelmill-test-") as name:
        folder = Path(name)
        for part in ("bin", "libexec"):
            shutil.copytree(build / part, folder / part)
        (folder / "skeletons").mkdir()
        subprocess.run(["chmod", "-R", "a+rwX", folder], check=True)
        yield folder


def make_project(commons, as_ordinary_user):
    with tempfile.TemporaryDirectory(prefix="wheelmill-test-") as name:
        user = ORDINARY_USER if as_ordinary_user and os.geteuid() == 0 else None
        project = Project(Path(name).resolve(), commons / "bin/wheelmill", user)
        machine = project.state / "machines" / os.uname().nodename
        machine.mkdir(parents=True)
        (machine / "skeletons").symlink_to(commons / "skeletons")
        yield project


@pytest.fixture
def project(commons):
    yield from make_project(commons, as_ordinary_user=False)


@pytest.fixture
def ordinary_project(commons):
    yield from make_project(commons, as_ordinary_user=True)


@pytest.fixture(params=["root", "ordinary"])
def any_project(request, commons):
    if request.param == "root" and os.geteuid() != 0:
        pytest.skip("needs root")
    yield from make_project(commons, as_ordinary_user=request.param == "ordinary")
