"""Tests that need a real conda client and conda-forge: setup-miniconda and free-threaded Pythons."""

import shutil
import subprocess

import pytest
from cli.scratch_project import marks_in


@pytest.fixture
def project(project, need):
    folder = project.folder / "bin"
    folder.mkdir()
    shutil.copy(need(shutil.which("micromamba"), "micromamba"), folder)
    project.env["PATH"] += f":{folder}"
    return project


def test_the_environment_is_active_in_a_login_bash_and_in_pwsh(project):
    project.commit_steps(
        """
        - uses: actions/checkout@v4
        - uses: conda-incubator/setup-miniconda@v3
          with: {activate-environment: build, environment-file: environment.yml, use-mamba: true}
        - run: echo @@${CONDA_DEFAULT_ENV-none}; echo $CONDA/envs/build/bin >> $GITHUB_PATH
        - run: echo @@$CONDA_DEFAULT_ENV; mamba install --quiet --yes --no-deps zlib
          shell: bash -el {0}
        - run: echo "@@$env:CONDA_DEFAULT_ENV $env:RUNNER_OS"
          shell: pwsh
        """,
        {"environment.yml": "dependencies: [powershell]"},
        runs_on="windows-2022",
    )
    output = project.call("run", "--runner=windows-2022=sandbox")
    assert marks_in(output) == ["none", "build", "build Linux"]
    assert "steps without a `shell` run in bash" in output


def test_a_rehearsal_of_windows_has_its_shell_and_its_paths(project):
    prefix = project.folder / "pwsh"
    install = ["micromamba", "create", "--quiet", "--yes", "--channel", "conda-forge", "--prefix", prefix]
    subprocess.run([*install, "powershell"], env=project.env, check=True)
    project.env["PATH"] += f":{prefix}/bin"
    project.commit_steps(
        r"""
        - run: New-Item -Force dist\sub\a.txt; echo "@@$($PSVersionTable.PSEdition) $(Test-Path $env:TEMP)"
        - {run: 'echo "@@$((dir).Name)"', shell: powershell, working-directory: 'dist\sub'}
        - {uses: actions/upload-artifact@v4, with: {name: made, path: 'dist\sub\*.txt'}}
        """,
        runs_on="windows-2022",
    )
    assert project.marks("--runner=windows-2022=sandbox") == ["Core True", "a.txt"]
    assert (project.state / "runs/1/artifacts/made/a.txt").exists()


def test_a_fork_runs_as_its_original_and_python_may_be_free_threaded(project):
    project.configure('[aliases]\n"Some/setup-python" = "actions/setup-python"')
    project.commit_steps("""
        - {uses: some/setup-python@fork, with: {python-version: 3.13t}}
        - run: python -c 'import pip, sys; print("@@", sys._is_gil_enabled(), sys.version_info[1], sep="")'
    """)
    assert project.marks() == ["False13"]
