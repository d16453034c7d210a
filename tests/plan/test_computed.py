"""Tests plans of computed matrices and called workflows, and the options that choose among their cells."""

import pytest
from cli.scratch_project import WORKFLOW, marks_in, read_until

LIST = """\
  list:
    runs-on: ubuntu-latest
    outputs: {systems: '${{ steps.a.outputs.systems }}'}
    steps:
      - id: a
        run: echo @@listed; echo 'systems=["linux", "macos-14"]' >> $GITHUB_OUTPUT
"""
BUILD = """\
  build:
    needs: list
    runs-on: ${{ matrix.os }}
    strategy:
      matrix: {os: '${{ fromJSON(needs.list.outputs.systems) }}', py: ['3.12', '3.13']}
    steps: [run: 'echo @@built ${{ matrix.py }}']
"""
OTHER = "  other: {runs-on: ubuntu-latest, steps: [run: echo @@other]}\n"
PUSH = "on: push\njobs:\n"
CALLED = "on: workflow_call\njobs:\n"
CALLEE = ".github/workflows/called.yml"
CALL = "  call: {uses: ./.github/workflows/called.yml}\n"
CELLS = ["build (linux, 3.12)", "build (linux, 3.13)", "build (macos-14, 3.12)", "build (macos-14, 3.13)"]


def names(cells):
    return [cell["name"] for cell in cells]


def test_compute_shows_the_cells_and_leaves_no_trace(project):
    release = "      - {uses: softprops/action-gh-release@v2, with: {tag_name: v1}}\n"
    in_sandbox = "      - run: test $HOME = /home/runner\n"
    project.commit({WORKFLOW: PUSH + LIST + release + in_sandbox + BUILD + OTHER})
    assert "pass --compute, which runs list in the sandbox" in project.call("plan")

    text = project.call("plan", "--compute", "--backend", "host")
    assert [line for line in text.splitlines() if line.startswith("Running")] == [
        "Running list in the sandbox"
    ]
    assert all(cell in text for cell in CELLS)
    assert 'no runner has the label "macos-14" (2 cells)' in text
    assert not (project.state / "runs").exists()
    assert not (project.state / "releases").exists()


def test_compute_reaches_a_matrix_inside_a_called_workflow(project):
    project.commit({WORKFLOW: PUSH + CALL, CALLEE: CALLED + LIST + BUILD + OTHER})
    text = project.call("plan", "w", "--compute")
    assert [line for line in text.splitlines() if line.startswith("Running")] == [
        "Running call/list in the sandbox"
    ]
    assert all(cell in text for cell in CELLS)


def test_compute_follows_a_workflow_of_another_repository_and_its_outputs(project):
    outputs = (
        "on: {workflow_call: {outputs: {systems: {value: '${{ jobs.list.outputs.systems }}'}}}}\njobs:\n"
    )
    project.commit({CALLEE: outputs + LIST}, project.folder / "infra")
    project.commit({WORKFLOW: PUSH + f"  list: {{uses: example/infra/{CALLEE}@main}}\n" + BUILD})
    assert "pass --mirror example/infra=DIRECTORY, or --compute to fetch it" in project.call("plan")
    plan = project.json("plan", "--compute", "--offline", "--mirror", "example/infra=../infra")
    assert names(plan["jobs"]) == ["list", *CELLS]


def test_compute_does_not_run_a_job_that_builds(project):
    project.commit({WORKFLOW: PUSH + LIST + "      - run: python setup.py bdist_wheel\n" + BUILD})
    text = project.call("plan", "--compute")
    assert "--compute does not run list, because it builds" in text
    assert "Running" not in text


def test_a_computing_job_that_fails_shows_its_log(project):
    project.commit({WORKFLOW: PUSH + LIST + "      - run: echo the-$((1 + 1))nd-step; false\n" + BUILD})
    text = project.call("plan", "--compute", status=1)
    assert "[list] the-2nd-step" in text
    assert "cannot compute a matrix, because list failed" in text


def test_labels_are_found_although_another_input_is_unknown(project):
    call = """\
  call:
    needs: list
    strategy: {matrix: {os: [linux, macos-14]}}
    uses: ./.github/workflows/called.yml
    with: {os: '${{ matrix.os }}', tag: '${{ needs.list.outputs.systems }}'}
"""
    called = """\
on: {workflow_call: {inputs: {os: {type: string}, tag: {type: string, required: true}}}}
jobs:
  a: {runs-on: '${{ inputs.os }}', steps: [run: echo @@built]}
  b: {runs-on: '${{ inputs.tag }}', if: "inputs.tag == 'linux'", steps: [run: echo @@never]}
"""
    project.commit({WORKFLOW: PUSH + LIST + call, CALLEE: called})
    plan = project.json("plan", "w")
    assert [cell for cell in plan["called_jobs"] if cell["id"] == "call/a"][1] == {
        "id": "call/a",
        "name": "call (macos-14) / a",
        "matrix": {},
        "runs_on": ["macos-14"],
        "needs": [],
        "caller": 2,
    }
    assert [job["id"] for job in plan["undecided"]] == ["call/b"]
    assert [(refusal["file"], refusal["line"]) for refusal in plan["refusals"]] == [(CALLEE, 3)]
    assert project.marks("w", status=2) == []
    assert project.marks("w", "--only-runnable") == ["listed", "built"]


def test_only_runnable_names_the_cells_that_it_leaves_out(project):
    after = "  after: {needs: build, runs-on: ubuntu-latest, steps: [run: 'true']}\n"
    project.commit({WORKFLOW: PUSH + LIST + BUILD + after})
    assert names(project.json("plan", "--compute", "--only-runnable")["left_out"]) == CELLS[2:]
    run = project.json("run", "--only-runnable")
    reason = 'no runner has the label "macos-14"'
    assert {job["name"]: job["reason"] for job in run["jobs"] if job["result"] != "success"} == dict.fromkeys(
        CELLS[2:], reason
    )
    assert f"--only-runnable left out 2 cells, because {reason}" in run["notes"]


def test_the_plan_and_the_run_both_skip_what_needs_a_call_that_is_left_out(project):
    after = "  after: {needs: call, runs-on: ubuntu-latest, steps: [run: echo @@after]}\n"
    project.commit(
        {WORKFLOW: PUSH + CALL + after + OTHER, CALLEE: CALLED + "  a: {runs-on: macos-14, steps: [run: a]}"}
    )
    assert [job["id"] for job in project.json("plan", "w", "--only-runnable")["skipped"]] == [
        "call",
        "call/a",
        "after",
    ]
    assert project.marks("w", "--only-runnable") == ["other"]


@pytest.mark.parametrize(
    ("option", "message"), [("pyy=3.12", 'did you mean "py"?'), ("py=3.9", 'no cell has "3.9"')]
)
def test_a_matrix_option_that_fits_no_computed_cell_starts_no_other_job(project, option, message):
    project.commit({WORKFLOW: PUSH + OTHER + LIST + BUILD})
    output = project.call("run", "--only-runnable", "--matrix", option, status=2)
    assert message in output
    assert marks_in(output) == ["listed"]
    assert message in project.call("plan", "--compute", "--matrix", option, status=2)


def test_a_matrix_option_that_fits_a_computed_cell_runs_it(project):
    project.commit({WORKFLOW: PUSH + OTHER + LIST + BUILD})
    assert sorted(project.marks("--matrix", "os=linux", "--matrix", "py=3.13")) == [
        "built 3.13",
        "listed",
        "other",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["pyy=3.12"], 'did you mean "py"?'),
        (["py=3.9"], 'no cell has "3.9"'),
        (["py=3.12", "cuda=13"], "no cell matches all the --matrix options together"),
    ],
)
def test_a_matrix_option_that_fits_no_called_cell_starts_no_job(project, options, message):
    matrix = "{include: [{py: '3.12', cuda: 12}, {py: '3.13', cuda: 13}]}"
    called = CALLED + f"  a: {{runs-on: linux, strategy: {{matrix: {matrix}}}, steps: [run: echo @@built]}}\n"
    project.commit({WORKFLOW: PUSH + OTHER + CALL, CALLEE: called})
    output = project.call("run", "w", *(f"--matrix={option}" for option in options), status=2)
    assert message in output
    assert not (project.state / "runs").exists()


def test_a_matrix_that_a_called_workflow_computes_is_checked_at_the_end(project):
    project.commit({WORKFLOW: PUSH + CALL, CALLEE: CALLED + LIST + BUILD})
    assert 'no cell has "3.9"' in project.call("run", "w", "--matrix", "py=3.9", status=1)


def test_compute_can_be_interrupted_and_does_not_cancel_a_run_in_the_same_concurrency_group(project):
    wait = '      - run: if [ -n "$WAIT" ]; then echo waiting; sleep 600; fi\n'
    project.commit(
        {WORKFLOW: "concurrency: {group: g, cancel-in-progress: true}\n" + PUSH + LIST + wait + BUILD}
    )
    with project.running("run", "--env=WAIT=1") as run:
        read_until(run, "] waiting")
        with project.running("plan", "--compute", "--env=WAIT=1") as plan:
            read_until(plan, "Running list in the sandbox")
            plan.terminate()
            assert plan.wait() == 130
        assert run.poll() is None
