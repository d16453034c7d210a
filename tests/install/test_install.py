"""wheelmill installed outside the checkout, and run by an ordinary user.

The programs are those of the build under test. The release, with its old glibc and bundled libraries, is
tested by the project's own workflow.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
TOOLS = Path(sys.executable).parent
SYSTEM_PYTHON = "/usr/bin/python3"

# They share one wheel, and `cmake --install` writes a manifest in the build folder.
pytestmark = pytest.mark.xdist_group("install")


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def wheel(build):
    with tempfile.TemporaryDirectory(prefix="wheelmill-test-") as folder:
        command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT]
        settings = ["-Ccmake.source-dir=tests/install/built", f"-Ccmake.define.BUILD={build}"]
        subprocess.run([*command, *settings], check=True)
        [made] = Path(folder).glob("*.whl")
        yield made


def runs_a_workflow(project, program):
    project.binary = program
    shutil.copytree(HERE / "project", project.repo, dirs_exist_ok=True)
    project.commit({})
    assert project.json("run")["compiles"] == {"compiled": 1, "reused": 1, "uncached": 0}
    assert (project.state / "runs/1/artifacts/program/program").read_bytes().startswith(b"\x7fELF")


def test_cmake_installs_a_tree_that_can_be_moved(ordinary_project, build):
    first, moved = ordinary_project.folder / "first", ordinary_project.folder / "moved"
    subprocess.run(["cmake", "--install", build, "--prefix", first], check=True)
    first.rename(moved)
    assert files_under(moved / "libexec") == files_under(build / "libexec")
    for path, command in {
        "man/man1/wheelmill.1": ["manual"],
        "bash-completion/completions/wheelmill": ["completions", "bash"],
        "zsh/site-functions/_wheelmill": ["completions", "zsh"],
        "fish/vendor_completions.d/wheelmill.fish": ["completions", "fish"],
    }.items():
        assert (moved / "share" / path).read_text() == ordinary_project.call(*command)
    runs_a_workflow(ordinary_project, moved / "bin/wheelmill")


def test_the_wheel_is_for_any_python_and_holds_every_agent(wheel, build, project):
    name, version, *tags = wheel.stem.split("-")
    assert tags == ["py3", "none", f"linux_{os.uname().machine}"]
    assert project.call("--version").split()[-1] == version
    with zipfile.ZipFile(wheel) as archive:
        held = {path.removeprefix(f"{name}-{version}.data/data/") for path in archive.namelist()}
    assert held >= {f"libexec/{path}" for path in files_under(build / "libexec")}
    assert not [path for path in held if path.endswith(".py")]


@pytest.mark.parametrize(
    "installer",
    [
        [TOOLS / "pipx", "install", "--backend", "pip", "--python", SYSTEM_PYTHON],
        [TOOLS / "uv", "tool", "install", "--offline", "--python", SYSTEM_PYTHON],
        [TOOLS / "pip", "install", "--no-index", "--ignore-installed", "--prefix", ".local"],
    ],
    ids=lambda installer: installer[0].name,
)
def test_an_installer_puts_the_engine_itself_on_the_path(ordinary_project, wheel, installer):
    project = ordinary_project
    subprocess.run([*installer, wheel], cwd=project.home, env=project.env, check=True)
    program = project.home / ".local/bin/wheelmill"
    assert program.read_bytes().startswith(b"\x7fELF")
    runs_a_workflow(project, program)


def test_the_projects_own_workflows_pass_check(project):
    project.repo = ROOT
    assert "No findings" in project.call("check")
