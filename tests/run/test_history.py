"""The history: `runs`, `logs`, `artifacts` and `rerun`."""

import shutil
import signal
import sqlite3

import pytest
from cli.scratch_project import WORKFLOW, marks_in, read_until
from compile.harness import wait_until

# The cell "b" fails until the environment variable FIXED is given.
PIPELINE = {
    WORKFLOW: """
on: push
jobs:
  version:
    runs-on: ubuntu-latest
    outputs: {number: "${{ steps.a.outputs.number }}"}
    steps:
      - {id: a, run: 'echo @@version; echo number=4$GITHUB_RUN_ATTEMPT >> $GITHUB_OUTPUT'}
  build:
    needs: version
    strategy: {fail-fast: false, matrix: {cell: [a, b]}}
    uses: ./.github/workflows/build.yml
    with: {cell: "${{ matrix.cell }}", number: "${{ needs.version.outputs.number }}"}
  gather:
    needs: build
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with: {merge-multiple: true}
      - run: echo @@gather $(cat *.txt) $GITHUB_RUN_ID
""",
    ".github/workflows/build.yml": """
on:
  workflow_call:
    inputs: {cell: {type: string}, number: {type: string}}
jobs:
  wheel:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: |
          echo @@build ${{ inputs.cell }}
          test ${{ inputs.cell }} = a -o -n "$FIXED"
          echo "${{ inputs.cell }}-${{ inputs.number }}-$(cat data)" > ${{ inputs.cell }}.txt
      - uses: actions/upload-artifact@v4
        with: {name: "${{ inputs.cell }}", path: "*.txt"}
""",
    "data": "committed",
}


@pytest.fixture
def failed(project):
    project.commit(PIPELINE)
    project.write({"data": "edited"})
    assert "To resume: wheelmill rerun 1 --failed" in project.call("run", WORKFLOW, status=1)
    return project


def test_a_rerun_keeps_successful_cells_and_uses_the_same_source(failed):
    failed.commit({"data": "later", WORKFLOW: "broken", ".github/workflows/build.yml": "broken"})
    assert marks_in(failed.call("rerun", "--failed", status=1)) == ["build b", "gather a-41-edited 1"]
    shutil.rmtree(failed.state / "runs/1")
    output = failed.call("rerun", "2", "--failed", "--env", "FIXED=1")
    assert marks_in(output) == ["build b", "gather a-41-edited b-41-edited 1"]
    kept = {job["name"]: job["kept_from"] for job in failed.json("runs", "latest")["jobs"]}
    assert kept == {"version": "1", "build (a) / wheel": "1", "build (b) / wheel": None, "gather": None}

    assert "no job of run 3 failed" in failed.call("rerun", "--failed", status=2)
    everything = ["build a", "build b", "gather a-41-edited b-41-edited 4", "version"]
    assert sorted(marks_in(failed.call("rerun"))) == everything


def test_a_cell_whose_artifact_is_lost_runs_again(failed):
    (failed.state / "runs/1/artifacts/a/a.txt").unlink()
    assert "build a" in marks_in(failed.call("rerun", "--failed", "--env", "FIXED=1"))


def test_past_runs_logs_and_artifacts_can_be_read(failed, tmp_path):
    [run] = failed.json("runs")["runs"]
    assert (run["id"], run["result"], run["workflow"]) == ("1", "failure", WORKFLOW)
    assert "failure" in failed.call("runs")
    assert len(marks_in(failed.call("logs"))) == 4
    assert sorted(marks_in(failed.call("logs", "build"))) == ["build a", "build b"]
    assert marks_in(failed.call("logs", "1", "build (a) / wheel")) == ["build a"]
    assert marks_in(failed.call("logs", "1", "1")) == ["version"]
    assert marks_in(failed.call("logs", "--failed")) == ["build b"]
    assert 'its cells are 1 "version"' in failed.call("logs", "nope", status=2)
    assert "there is no run 9" in failed.call("logs", "9", status=2)

    assert [one["files"] for one in failed.json("artifacts")["artifacts"]] == [["a.txt"]]
    failed.call("artifacts", "--output", tmp_path)
    failed.call("artifacts", "1", "--name", "a", "--output", tmp_path / "flat")
    assert (tmp_path / "a/a.txt").read_text() == (tmp_path / "flat/a.txt").read_text() == "a-41-edited\n"


def test_secrets_are_not_stored_and_are_asked_for_again(project):
    project.commit_steps("""
        - env: {TOKEN: "${{ secrets.TOKEN }}"}
          run: 'echo "@@${{ secrets.TOKEN }} ${#COPY}"; test $GITHUB_RUN_ATTEMPT = 2'
    """)
    given = ["--secret", "TOKEN=hunter2hunter2", "--env", "COPY=hunter2hunter2"]
    project.call("run", *given, status=1)
    stored = [path for path in project.state.rglob("*") if path.is_file() and not path.is_symlink()]
    assert not [path for path in stored if b"hunter2" in path.read_bytes()]
    assert "--env COPY=... --secret TOKEN=..." in project.call("rerun", "--failed", status=2)
    assert marks_in(project.call("rerun", "--failed", *given)) == ["*** 14"]


WAITING = """
on: push
jobs:
  first:
    runs-on: ubuntu-latest
    steps: [run: sleep 1; echo @@first]
  second:
    needs: first
    runs-on: ubuntu-latest
    steps: [run: 'echo @@second; test $GITHUB_RUN_ATTEMPT = 2 || sleep 600']
"""


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_run_is_visible_while_running_and_resumes_after_a_signal(project, ending):
    project.commit({WORKFLOW: WAITING})
    with project.running("run") as run:
        read_until(run, "@@second")
        with project.running("logs", "--follow") as follower:
            assert marks_in(read_until(follower, "@@second")) == ["first", "second"]
            assert project.json("runs")["runs"][0]["result"] == "in_progress"
            assert "is still running" in project.call("rerun", status=2)
            run.send_signal(ending)
            run.communicate()
            follower.communicate()
            assert follower.returncode == 0
    assert project.json("runs")["runs"][0]["result"] == "cancelled"
    assert marks_in(project.call("rerun", "--failed")) == ["second"]


SLOW_FIRST_CELL = """
on: push
jobs:
  build:
    runs-on: ubuntu-latest
    strategy: {fail-fast: false, max-parallel: 1, matrix: {cell: [a, b]}}
    steps:
      - run: |
          echo @@${{ matrix.cell }}; echo built > ${{ matrix.cell }}.bin
          case ${{ matrix.cell }}$GITHUB_RUN_ATTEMPT in a1) exit 1 ;; a2 | a3) sleep 300 ;; esac
      - {uses: actions/upload-artifact@v4, with: {name: "${{ matrix.cell }}", path: "*.bin"}}
      - {uses: softprops/action-gh-release@v2, with: {files: "*.bin"}}
"""


def assets_of(project):
    [release] = project.json("release", "list")["releases"]
    return sorted(asset["name"] for asset in release["assets"])


def test_a_killed_resume_does_not_forget_the_cells_that_had_succeeded(project):
    project.commit({WORKFLOW: SLOW_FIRST_CELL})
    project.call("run", "--ref", "refs/tags/v1", status=1)
    for _ in range(2):
        with project.running("rerun", "--failed") as rerun:
            read_until(rerun, "@@a")
            wait_until(lambda: "build (a)" in project.call("runs", "latest"))
    assert marks_in(project.call("rerun", "--failed")) == ["a"]
    assert sorted(item["name"] for item in project.json("runs", "latest")["artifacts"]) == ["a", "b"]
    assert assets_of(project) == ["a.bin", "b.bin"]


def test_cells_run_again_if_their_rehearsal_was_removed(project):
    project.commit({WORKFLOW: SLOW_FIRST_CELL.replace("sleep 300", "true")})
    project.call("run", "--ref", "refs/tags/v1", status=1)
    project.call("release", "remove", "v1")
    assert marks_in(project.call("rerun", "--failed")) == ["a", "b"]
    assert assets_of(project) == ["a.bin", "b.bin"]


def test_a_rerun_whose_commit_is_gone_does_not_start(project):
    project.commit_steps("- run: exit 1")
    project.call("run", status=1)
    shutil.rmtree(project.repo / ".git")
    project.commit({"another": "history"})
    assert "of run 1 is no longer in" in project.call("rerun", "--failed", status=2)


def test_several_processes_share_a_new_home(project):
    project.commit_steps("- run: echo $GITHUB_RUN_ID")
    for process in [project.start("run") for _ in range(6)]:
        output = process.communicate()[0]
        assert process.returncode == 0 and "incomplete" not in output, output
    assert [(run["id"], run["result"]) for run in project.json("runs")["runs"]] == [
        (n, "success") for n in "654321"
    ]
    assert sqlite3.connect(project.state / "runs/history.db").execute(
        "PRAGMA integrity_check"
    ).fetchall() == [("ok",)]


def test_a_damaged_history_does_not_stop_a_run(project):
    project.commit_steps("- run: echo @@ran")
    project.write({"runs/history.db": "no database" * 100}, project.state)
    assert "the history of this run is incomplete" in project.call("run")
    assert "history.db" in project.call("runs", status=2)
