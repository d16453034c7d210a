"""Tests `plan`'s estimate of which cells will share kernels."""

import pytest
from check.checking import completed

WORKFLOW = ".github/workflows/w.yml"


def groups(project, *arguments):
    return [group["cells"] for group in project.json("plan", *arguments)["kernel_groups"]]


@pytest.mark.parametrize(
    ("matrix", "expected"),
    [
        ("{python-version: ['3.12', 3.13t], cuda: [cu126, cu128]}", [[0, 2], [1, 3]]),
        ("{py: [3.9, '3.12'], cuda: [cu126, cu128], exclude: [{py: 3.9, cuda: cu128}]}", [[0, 1]]),
        ("{config: [{py: '3.12', abi: cp312, cu: 128}, {cu: 128, abi: cp313, py: '3.13'}]}", [[0, 1]]),
        ("{py: ['3.12', '3.13'], include: [{py: '3.13', torch: 2.9.1}]}", []),
        ("{cuda: [cu126, cu128]}", []),
        ("{snake: ['3.12', '3.13']}", []),
    ],
)
def test_cells_that_differ_only_in_python_form_a_group(project, matrix, expected):
    project.commit({WORKFLOW: completed(f"strategy: {{matrix: {matrix}}}\nsteps: [run: make]\n")})
    assert groups(project) == expected


def test_the_settings_name_the_axis_and_the_text_shows_the_groups(project):
    job = "strategy: {matrix: {snake: ['3.12', '3.13']}}\nsteps: [run: make]\n"
    project.commit({WORKFLOW: completed(job), "wheelmill.toml": "check.axes.python = 'snake'"})
    text = project.call("plan")
    assert "  build (3.13)  ubuntu-latest  group 1\n" in text
    assert "2 cells form 1 group in which only Python differs" in text
    assert groups(project, "--no-compile-cache") == []


PYTHONS = "strategy: {matrix: {py: ['3.12', '3.13']}}\n"


def test_cells_that_run_cibuildwheel_share_kernels(project):
    project.commit({WORKFLOW: completed(PYTHONS + "steps: [run: python -m cibuildwheel]\n")})
    assert len(groups(project)) == 1


@pytest.mark.parametrize(
    "job",
    [
        PYTHONS + "steps: [run: pytest]\n",
        PYTHONS + "steps: [run: docker build . && make]\n",
        PYTHONS + "steps:\n- run: docker run python:${{ matrix.py }} pip wheel . && make\n",
        PYTHONS + "container: alpine\nsteps: [run: make]\n",
        PYTHONS + "container: python:${{ matrix.py }}\nsteps: [run: make]\n",
        "strategy: {matrix: {py: ['3.12', '3.13'], cuda: [cpu]}}\nsteps: [run: make]\n",
    ],
)
def test_cells_that_will_share_no_kernel_form_no_group(project, job):
    project.commit({WORKFLOW: completed(job)})
    assert groups(project) == []


def test_only_cells_with_a_linux_runner_form_a_group(project):
    project.commit_steps("- run: make", job=PYTHONS, runs_on="windows-2022")
    assert groups(project) == []
    assert groups(project, "--runner=windows-2022=wine") == []
    assert groups(project, "--runner=windows-2022=sandbox") == [[0, 1]]


def test_a_kernel_file_that_defines_the_module_is_not_shared(project):
    project.commit_steps("- run: make", {"a.cu": "\nPYBIND11_MODULE(a, m) {}\n"}, PYTHONS)
    assert "a.cu:2: this kernel file defines a Python module" in project.call("plan")
    assert groups(project) == []
    project.write({"b.cu": "__global__ void b() {}\n"})
    assert groups(project) == [[0, 1]]


def test_the_cells_of_a_call_form_a_group_if_the_called_job_builds(project):
    call = "on: push\njobs:\n  a:\n    uses: ./.github/workflows/b.yml\n    " + PYTHONS
    called = "on: workflow_call\njobs:\n  test: {runs-on: linux, steps: [run: pytest]}\n"
    called += "  build: {runs-on: linux, steps: [run: 'STATUS=$(bash build.sh | tail -1)']}\n"
    project.commit({WORKFLOW: call, ".github/workflows/b.yml": called, "build.sh": "pip wheel .\n"})
    assert project.json("plan", "w")["kernel_groups"] == [{"cells": [0, 1], "called_cells": [1, 3]}]
