"""Steps and jobs that wheelmill.toml skips or replaces."""

import pytest
from cli.scratch_project import WORKFLOW

FILES = {
    WORKFLOW: """
on: push
jobs:
  build:
    runs-on: ubuntu-latest
    strategy: {matrix: {torch: ["2.9"]}}
    steps:
      - name: Install torch ${{ matrix.torch }}
        id: torch
        env: {OWN: kept}
        run: exit 1
      - uses: far/away@v1
      - run: echo "@@${{ steps.torch.outputs.version }} ${{ steps.torch.outcome }}"
      - {name: Twice, run: echo @@first}
      - {name: Twice, run: echo @@second}
      - {name: Never, if: false, run: exit 1}
  call:
    uses: ./.github/workflows/called.yml
  images:
    runs-on: ubuntu-latest
    container: far/away
    steps: [run: exit 1]
""",
    ".github/workflows/called.yml": """
on: workflow_call
jobs:
  inner:
    runs-on: ubuntu-latest
    steps: [{id: only, run: exit 1}]
""",
    ".github/workflows/other.yml": "on: push\njobs: {docs: {runs-on: ubuntu-latest, steps: [run: exit 1]}}",
}

SETTINGS = """
[[replace]]
job = "build"
name = "Install torch ${{ matrix.torch }}"
reason = "no network"
run = '''
echo "@@$OWN"
echo version=${{ matrix.torch }} >> "$GITHUB_OUTPUT"
'''

[[replace]]
job = "build"
uses = "far/away"
skip = true

[[replace]]
job = "build"
index = 5
shell = "sh"
run = "echo @@replaced"

[[replace]]
job = "build"
name = "Never"
run = "echo @@its condition was lost"

[[replace]]
workflow = "called.yml"
job = "inner"
id = "only"
run = "echo @@inner"

[[replace]]
job = "images"
skip = true

[[replace]]
job = "docs"
index = 1
skip = true
"""


@pytest.mark.parametrize(
    "saved", [SETTINGS, "\ufeff" + SETTINGS.replace("\n", "\r\n")], ids=["clean", "windows"]
)
def test_replacements_are_applied_and_reported(project, saved):
    project.commit({**FILES, "wheelmill.toml": saved})
    assert sorted(project.marks(WORKFLOW, "--offline")) == [
        "2.9 success",
        "first",
        "inner",
        "kept",
        "replaced",
    ]
    summary = project.call("runs", "1")
    assert 'build: step 1, "Install torch ${{ matrix.torch }}", is replaced: no network' in summary
    assert 'build: step 2, "far/away@v1", is skipped' in summary
    assert "images: the job is skipped" in summary
    named = [(step["job"], step["index"]) for step in project.json("runs", "1")["replaced_steps"]]
    assert named == [("build", 1), ("build", 2), ("build", 5), ("build", 6), ("images", 0), ("inner", 1)]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (
            'job = "build"\nname = "Twice"\nskip = true',
            'this replacement matches the steps 4 and 5 of the job "build"',
        ),
        ('job = "build"\nname = "Twise"\nskip = true', 'did you mean "Twice"?'),
        ('job = "build"\nindex = 7\nskip = true', "has no such step"),
        ('job = "build"\nindex = 0\nskip = true', "counted from 1"),
        ('job = "biuld"\nindex = 1\nskip = true', 'no workflow has a job "biuld"'),
        ('workflow = "x.yml"\njob = "build"\nindex = 1\nskip = true', "there is no workflow x.yml"),
        ('job = "call"\nindex = 1\nskip = true', "has no steps"),
        ('job = "build"\nindex = 1', "either `run` or `skip = true`"),
        ('job = "build"\nrun = "true"', "names no step"),
        ('job = "build"\nindex = 1\nrun = "${{ nope }}"', "nope"),
        (
            'job = "build"\nindex = 1\nskip = true\n[[replace]]\njob = "build"\nid = "torch"\nskip = true',
            "same step",
        ),
        ('job = "build"\nindex = 1\nskip = true\n[[mounts]]\npath = "/"', 'a repository cannot set "mounts"'),
    ],
)
def test_a_bad_replacement_stops_the_run(project, table, message):
    project.commit({**FILES, "wheelmill.toml": f"[[replace]]\n{table}\n"})
    output = project.call("run", WORKFLOW, status=2)
    assert message in output
    assert "--> wheelmill.toml:" in output
