"""actions/setup-python, with the machine's real Python."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from cli.scratch_project import marks_in

SYSTEM_PYTHON = Path("/usr/bin/python3")
PACKAGE = {
    "package/pyproject.toml": '[project]\nname = "probe"\nversion = "1"\nscripts = {probe = "probe:main"}\n',
    "package/probe.py": "def main():\n    print('@@probe')\n",
}


@pytest.fixture
def version(need):
    need(SYSTEM_PYTHON.exists(), str(SYSTEM_PYTHON))
    return subprocess.check_output([SYSTEM_PYTHON, "--version"], text=True).split()[1]


def build_wheel(project):
    project.write(PACKAGE, project.folder)
    command = ["build", "--wheel", "--no-isolation", "--outdir", project.repo, project.folder / "package"]
    subprocess.run([sys.executable, "-m", *command], check=True, capture_output=True)


@pytest.mark.parametrize("backend", ["sandbox", "host"])
def test_each_job_installs_into_its_own_copy(ordinary_project, version, backend):
    project = ordinary_project
    build_wheel(project)
    project.commit_steps(
        """
        - uses: actions/checkout@v4
        - uses: actions/setup-python@v5
          id: python
        - run: |
            if python -c 'import probe'; then echo @@inherited; fi
            pip install --no-index *.whl
            probe
            test "$(command -v python)" = '${{ steps.python.outputs.python-path }}'
            python -c 'import ssl, sys; assert sys.prefix == sys.base_prefix'
            test -f "$(python -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h"
            python -m venv env && env/bin/pip --version
            grep -q bin/pip3, "$pythonLocation"/lib/python3*/*-packages/pip-*/RECORD
            echo @@${{ steps.python.outputs.python-version }}
        """,
        {".python-version": version.rpartition(".")[0] + "\r\n"},
        job="strategy: {max-parallel: 1, matrix: {n: [1, 2]}}",
    )
    assert project.marks("--backend", backend) == ["probe", version] * 2
    assert subprocess.run([SYSTEM_PYTHON, "-c", "import probe"], capture_output=True).returncode != 0


def test_an_old_release_cannot_read_newer_file_formats(project):
    project.commit_steps("- {uses: actions/setup-python@v5, with: {python-version-file: Pipfile}}")
    assert "use v6.0.0 or later" in project.call("run", "--offline", status=1)


def test_a_missing_python_is_explained(project):
    project.commit_steps("- {uses: actions/setup-python@v5, with: {python-version: 3.10}}")
    assert "put the version in quotes" in project.call("run", "--offline", status=1)


@pytest.fixture
def micromamba(project, need):
    """Tests that use this fixture download from conda-forge."""
    client = need(shutil.which("micromamba"), "micromamba")
    (project.home / "bin").mkdir()
    shutil.copy(client, project.home / "bin")
    project.env["PATH"] += f":{project.home}/bin"


def test_the_conda_client_s_reason_is_shown(project, micromamba):
    project.commit_steps("- {uses: actions/setup-python@v5, with: {python-version: '3.99'}}")
    output = project.call("run", status=1)
    assert "does not exist" in output and "Resolving" not in output


def test_a_python_that_the_machine_lacks_is_installed_once(project, micromamba):
    project.commit_steps(
        """
        - {uses: actions/setup-python@v5, with: {python-version: '3.9'}}
        - run: python -c 'import ssl, sys; print("@@%d.%d" % sys.version_info[:2])'; pip --version
        """,
        job="strategy: {matrix: {n: [1, 2]}}",
    )
    output = project.call("run")
    assert marks_in(output) == ["3.9", "3.9"]
    assert output.count("Installing Python") == 1
    assert project.marks("--offline") == ["3.9", "3.9"]
