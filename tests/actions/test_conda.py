"""What needs a real conda client, and conda-forge: setup-miniconda and free-threaded Pythons."""

import shutil

import pytest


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
        - run: echo @@${CONDA_DEFAULT_ENV-none}; mamba --version; echo $CONDA/envs/build/bin >> $GITHUB_PATH
        - run: echo @@$CONDA_DEFAULT_ENV
          shell: bash -el {0}
        - run: echo "@@$env:CONDA_DEFAULT_ENV $env:RUNNER_OS"
          shell: pwsh
        """,
        {"environment.yml": "dependencies: [powershell]"},
        runs_on="windows-2022",
    )
    assert project.marks("--runner=windows-2022=sandbox") == ["none", "build", "build Linux"]


def test_a_fork_runs_as_its_original_and_python_may_be_free_threaded(project):
    project.configure('[aliases]\n"Some/setup-python" = "actions/setup-python"')
    project.commit_steps("""
        - {uses: some/setup-python@fork, with: {python-version: 3.13t}}
        - run: python -c 'import pip, sys; print("@@", sys._is_gil_enabled(), sys.version_info[1], sep="")'
    """)
    assert project.marks() == ["False13"]
