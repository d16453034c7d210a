"""The command line's contract: exit statuses, JSON documents, settings and messages."""

import collections
import os
import pty
import re
import subprocess

import pytest
from cli.scratch_project import WORKFLOW, marks_in

TWO_JOBS = """\
on: push
jobs:
  list:
    runs-on: ubuntu-latest
    steps:
      - run: echo listed
  build:
    needs: list
    runs-on: [self-hosted, linux]
    strategy:
      fail-fast: false
      matrix:
        py: ['3.12', '3.13']
    steps:
      - run: echo the-cause; test ${{ matrix.py }} = 3.12
  release:
    if: github.event_name == 'release'
    runs-on: ubuntu-latest
    steps:
      - run: echo released
"""


@pytest.mark.parametrize(
    ("name", "job", "cells"),
    [
        ("flash-attention-publish", "build_wheels", 20),
        ("flash-attention-windows", "build_wheels", 4),
        ("xformers-gpu-test", "gpu_test_gh", 2),
    ],
)
def test_plan_counts_the_cells_of_the_reference_workflows(project, shared, name, job, cells):
    jobs = project.json("plan", shared / f"workflows/{name}.yml")["jobs"]
    assert collections.Counter(cell["id"] for cell in jobs)[job] == cells


def test_plan_lists_cells_and_reasons_and_stores_nothing(project):
    project.commit({WORKFLOW: TWO_JOBS})
    plan = project.json("plan")
    assert plan["jobs"][2] == {
        "id": "build",
        "name": "build (3.13)",
        "matrix": {"py": "3.13"},
        "runs_on": ["self-hosted", "linux"],
        "needs": ["list"],
    }
    assert "github.event_name == 'release'" in project.call("plan", "w")
    assert not (project.state / "runs").exists()


def test_run_prints_one_json_document(project):
    project.commit({WORKFLOW: TWO_JOBS})
    run = project.json("run", status=1)
    assert (run["id"], run["result"]) == ("1", "failure")
    assert run["compiles"] == {"compiled": 0, "reused": 0, "uncached": 0}
    assert sorted((job["id"], job["name"], job["matrix"], job["result"]) for job in run["jobs"]) == [
        ("build", "build (3.12)", {"py": "3.12"}, "success"),
        ("build", "build (3.13)", {"py": "3.13"}, "failure"),
        ("list", "list", {}, "success"),
        ("release", "release", {}, "skipped"),
    ]


def test_job_and_matrix_narrow_a_run(project):
    project.commit({WORKFLOW: TWO_JOBS})
    run = project.json("run", "-j", "build", "--matrix", "py=3.12")
    assert [job["name"] for job in run["jobs"]] == ["list", "build (3.12)"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "--matrix", "py=2.7"], "2.7"),
        (["run", "-j", "biuld"], "build"),
        (["run", "-j", "release"], "no job would run"),
        (["run", "other.yml"], "w.yml"),
        (["run", "--backend", "docker"], "sandbox"),
        (["run", "--env", "A"], "KEY=VALUE"),
        (["run", "--ref", "v9"], "refs/tags/"),
        (["run", "--parallel", "0"], "--parallel"),
        (["run", "--mount", "missing"], "missing"),
        (["run", "--repository", "a/.."], "OWNER/NAME"),
        (["run", "--mirror", "cutlass=."], "OWNER/NAME"),
        (["run", "--base", "main"], "--event"),
        (["run", "--secret", "NOT_SET"], "NOT_SET"),
        (["cache", "gc", "--max-size", "20"], "20G"),
        (["run", "--no-such-flag"], "--no-such-flag"),
        (["eval", "1 +"], "error"),
        (["cache", "gc", "--max-size", "lots"], "lots"),
        ([], "Usage"),
    ],
)
def test_what_cannot_start_exits_with_2(project, arguments, message):
    project.commit({WORKFLOW: TWO_JOBS})
    assert message in project.call(*arguments, status=2)


def test_all_missing_inputs_or_secrets_are_reported_together(project):
    three = "{a: {required: true}, b: {required: true}, c: {required: true}}"
    inputs = three.replace("true", "true, type: string")
    project.commit(
        {WORKFLOW: TWO_JOBS.replace("push", f"{{workflow_call: {{inputs: {inputs}, secrets: {three}}}}}")}
    )
    assert "pass --input a=VALUE --input c=VALUE" in project.call("plan", "--input", "B=1", status=2)
    given = [f"--input={name}=1" for name in "abc"]
    assert "pass --secret a=VALUE --secret c=VALUE" in project.call("plan", *given, "-s", "B=1", status=2)


def test_output_that_cannot_be_written_is_an_error(project):
    with open("/dev/full", "w") as full:
        assert (
            subprocess.run([project.binary, "eval", "1"], stdout=full, stderr=subprocess.DEVNULL).returncode
            == 2
        )


def test_eval(project):
    assert project.call("eval", "${{ format('{0}!', a.b[1]) }}", "--context", 'a={"b": [1, 2]}') == "2!\n"
    assert project.json("eval", "join(fromJSON('[1, 2]'))") == "1,2"


def test_the_configuration_maps_labels_and_reports_its_mistakes(project):
    project.commit(
        {WORKFLOW: "on: push\njobs:\n  a:\n    runs-on: H100\n    steps:\n      - run: echo @@ran\n"}
    )
    assert "--runner H100=sandbox" in project.call("run", status=2)
    assert [refusal["line"] for refusal in project.json("plan")["refusals"]] == [4]
    assert project.marks("--runner", "h100=sandbox") == ["ran"]

    config = ".config/wheelmill/config.toml"
    project.write({config: '\ufeff[runners.h100]\r\nbackend = "sandbox"\r\n'}, project.home)
    assert project.marks() == ["ran"]
    project.write({config: '[runners.h100]\nbakend = "sandbox"\n'}, project.home)
    output = project.call("run", status=2)
    assert "config.toml:2:1" in output
    assert 'did you mean "backend"' in output


def test_every_log_line_is_printed_once_with_its_jobs_name(project):
    project.commit_steps("- run: seq 200000", job="strategy: {matrix: {n: [1, 2]}}")
    lines = project.call("run").splitlines()
    for prefix in ("[a (1)] ", "[a (2)] "):
        texts = [line.removeprefix(prefix) for line in lines if line.startswith(prefix)]
        assert [text for text in texts if text.isdigit()] == [str(n + 1) for n in range(200000)]


def test_a_terminal_gets_progress_and_the_end_of_a_failed_step(project):
    project.commit({WORKFLOW: TWO_JOBS})
    ours, theirs = pty.openpty()
    env = project.env | {"TERM": "xterm"}
    with subprocess.Popen([project.binary, "run"], cwd=project.repo, env=env, stdout=theirs) as process:
        os.close(theirs)
        screen = subprocess.run(["cat"], stdin=ours, capture_output=True, text=True).stdout
    os.close(ours)
    assert process.returncode == 1
    assert re.search(r"\d running, \d waiting", screen)
    assert "failed in build (3.13):\n    the-cause\n" in screen
    assert "[build (3.12)]" not in screen


def test_secrets_come_from_a_file_or_the_environment(project):
    project.commit_steps(
        '- run: echo "@@${#A} ${#B} ${#C}"; echo "$A" "$B" "$C"',
        job="env: {A: '${{ secrets.A }}', B: '${{ secrets.B }}', C: '${{ secrets.C }}'}",
    )
    project.write(
        {"secrets": '\ufeff# ours\r\nexport a = tulip-1 # why\r\nB="tulip-2\r\ntulip-3"\r\n'}, project.home
    )
    project.env["C"] = "tulip-four"
    output = project.call("run", "--secret-file", project.home / "secrets", "--secret", "C")
    assert marks_in(output) == ["7 15 10"]
    assert "tulip" not in output

    assert "not given, and are empty: A, B" in project.call("run", "--secret", "C")

    project.write({"secrets": "A=1\ntulip-5\n"}, project.home)
    output = project.call("run", "--secret-file", project.home / "secrets", status=2)
    assert "secrets:2" in output
    assert "tulip" not in output
