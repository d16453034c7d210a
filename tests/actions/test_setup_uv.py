"""astral-sh/setup-uv, with the real uv."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from cli.scratch_project import marks_in

TOOLS = Path(sys.executable).parent
SYSTEM_PYTHON = Path("/usr/bin/python3")


@pytest.fixture
def uv_version(project, need):
    """Puts uv, and nothing else of the tests' environment, on the PATH."""
    uv = need(shutil.which("uv", path=TOOLS), "uv")
    (project.home / "bin").mkdir()
    shutil.copy(uv, project.home / "bin")
    project.env["PATH"] = f"{project.home}/bin:{project.env['PATH']}"
    return subprocess.check_output([uv, "--version"], text=True).split()[1]


def test_each_version_of_the_action_activates_an_environment_in_its_own_way(project, need, uv_version):
    need(SYSTEM_PYTHON.exists(), str(SYSTEM_PYTHON))
    python = subprocess.check_output([SYSTEM_PYTHON, "--version"], text=True).split()[1].rpartition(".")[0]
    project.commit_steps(f"""
        - {{uses: astral-sh/setup-uv@v7, id: uv, with: {{python-version: '{python}', tool-bin-dir: ~/tools}}}}
        - run: |
            test "$(command -v uv)" = '${{{{ steps.uv.outputs.uv-path }}}}'
            [[ $PATH == *$HOME/tools:* ]]
            uvx --help > /dev/null
            echo "@@${{{{ steps.uv.outputs.uv-version }}}} $UV_PYTHON [$VIRTUAL_ENV]"
        - {{uses: astral-sh/setup-uv@v5, with: {{python-version: '{python}'}}}}
        - run: echo "@@$(realpath --relative-to=. "$VIRTUAL_ENV")"; mkdir sub
        - uses: astral-sh/setup-uv@v7
          with: {{activate-environment: true, working-directory: sub, venv-path: env}}
        - run: python -c 'import os, sys; print("@@" + os.path.relpath(sys.prefix))'
    """)
    assert project.marks("--offline") == [f"{uv_version} {python} []", ".venv", "sub/env"]


def test_the_project_s_required_version_counts(project, uv_version):
    steps = "- uses: actions/checkout@v7\n- uses: astral-sh/setup-uv@v7"
    project.commit_steps(steps, {"pyproject.toml": '[tool.uv]\nrequired-version = "<0.2"\n'})
    assert 'no uv that matches "<0.2"' in project.call("run", "--offline", status=1)
    project.commit_steps("- {uses: astral-sh/setup-uv@v7, with: {version: newest}}")
    assert 'invalid uv version "newest"' in project.call("run", "--offline", status=2)


def test_a_uv_that_the_machine_lacks_is_installed_once(project, uv_version):
    """This test downloads from PyPI."""
    project.commit_steps(
        "- {uses: astral-sh/setup-uv@v7, with: {version: 0.5.31}}\n- run: echo @@$(uv --version)",
        job="strategy: {matrix: {n: [1, 2]}}",
    )
    output = project.call("run")
    assert marks_in(output) == ["uv 0.5.31"] * 2
    assert output.count("Installing uv") == 1
    assert project.marks("--offline") == ["uv 0.5.31"] * 2
