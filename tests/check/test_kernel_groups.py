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
