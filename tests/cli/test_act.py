"""Compatibility with act's flags and configuration files."""

import json
import os
import pty
import subprocess

import pytest
from cli.scratch_project import WORKFLOW, marks_in

SHOW = """
- run: echo "@@$A|$B|${{ vars.V }}|$(printf %s "$S" | rev)"
  env: {S: "${{ secrets.S }}"}
"""
WHERE = '- run: test "$HOME" = /home/runner && echo @@sandbox || echo @@host'


def test_files_are_read_only_when_asked_and_flags_win(project):
    project.commit_steps(SHOW)
    files = {
        ".env": "A=file\nB=${A}s",
        ".vars": "V: var",
        ".secrets": "s=hush",
        ".actrc": "--env A=rc\n--reuse",
    }
    project.write(files)
    assert project.marks() == ["|||"]
    output = project.call("run", "--act")
    assert marks_in(output) == ["rc|files|var|hsuh"] and 'ignores "--reuse"' in output
    project.write({"other.yml": "V: |-\n  0x10", "other.env": "B=$A"})
    project.env["S"] = "mine"
    flags = ["--env", "A=flag", "--var-file", "other.yml", "-s", "s"]
    assert project.marks("--act", *flags) == ["flag|files|0x10|enim"]
    assert marks_in(project.call("rerun")) == ["flag|files|0x10|enim"]
    assert project.marks("--env-file", "other.env") == ["|$A||"]
    stored = b"".join(path.read_bytes() for path in (project.state / "runs").glob("*/recipe"))
    assert b"other.env" in stored and b"hush" not in stored


def test_the_three_actrc_files_are_read_in_acts_order(project):
    project.commit_steps(SHOW)
    project.env["MINE"] = "expanded"
    project.write(
        {
            ".config/act/actrc": "--var V=xdg\n--env=A=xdg\n-sS=${MINE}",
            ".actrc": "--env B=home\n--env A=home",
        },
        project.home,
    )
    (project.repo / ".actrc").write_bytes("# Ours\r\n  --env\tB=a b \r\n".encode("utf-16"))
    assert project.marks("--act") == ["home|a b|xdg|dednapxe"]


def test_a_repository_cannot_read_the_users_variables_or_files(project):
    project.env["S"] = "private"
    project.write({"private.env": "B=private"}, project.home)
    rc = "-s S\n--env A=$S\n--env-file ../home/private.env\n--privileged\n-b\n-P ubuntu-latest=--privileged"
    project.commit_steps(SHOW, {".actrc": rc})
    output = project.call("run", "--act")
    assert marks_in(output) == ["|||"]
    assert all(f".actrc:{line}" in output for line in (1, 2, 3, 6))
    (project.repo / ".env").symlink_to(project.home / "private.env")
    assert '".env" points outside this directory' in project.call("run", "--act", status=2)
    assert project.marks("--act", "--env-file", ".env") == ["|private||"]


@pytest.mark.parametrize("label", ["ubuntu-latest", "Big"])
def test_only_the_user_chooses_the_host(project, label):
    mapping = f"{label}=-self-hosted"
    project.commit_steps(WHERE, {".actrc": f"-P {mapping}"}, runs_on=label)
    assert project.marks("--act", "--allow-root") == ["sandbox"]
    assert project.marks("--act", "--allow-root", "-P", mapping) == ["host"]
    (project.repo / ".actrc").rename(project.home / ".actrc")
    assert project.marks("--act", "--allow-root") == ["host"]
    project.configure(f'[runners."{label}"]\nbackend = "sandbox"')
    assert project.marks("--act", "--allow-root") == ["sandbox"]


def test_acts_workflow_event_and_matrix_flags(project):
    jobs = {
        "a": {
            "runs-on": "ubuntu-latest",
            "name": "${{ github.event.word }}",
            "strategy": {"matrix": {"n": [1, 2]}},
            "steps": [{"run": "true"}],
        }
    }
    text = json.dumps({"on": "push", "jobs": jobs})
    project.commit({"ci/one.yml": text, WORKFLOW: "broken", "event.json": '{"word": "given"}'})
    for place in ("ci", "ci/", "ci/one.yml"):
        (cell,) = project.json("plan", "-W", place, "-e", "event.json", "--matrix", "n:2")["jobs"]
        assert (cell["name"], cell["matrix"]) == ("given", {"n": 2})
    project.write({"ci/two.yml": text})
    assert '"one.yml" or "two.yml"' in project.call("plan", "-W", "ci", status=2)
    assert "to choose an event, use --event" in project.call("plan", "push", "-W", "ci/one.yml", status=2)
    assert "-P takes LABEL=IMAGE" in project.call("plan", "ci/one.yml", "-P", "ubuntu-latest", status=2)


def test_a_secret_without_a_value_is_asked_for_on_a_terminal(project):
    project.commit_steps(SHOW)
    assert "--secret S has no value" in project.call("run", "-s", "S", status=2)
    ours, theirs = pty.openpty()
    project.prefix = ["setsid", "--wait"]
    with project.running("run", "-s", "S", stdin=theirs, stderr=subprocess.PIPE) as process:
        assert process.stderr.read(14) == "The secret S: "
        os.write(ours, b"typed\n")
        assert marks_in(process.communicate(timeout=60)[0]) == ["|||depyt"]
    os.close(ours)
    os.close(theirs)


def test_inputs_of_files_count_only_where_the_event_declares_them(project):
    steps = [{"run": "echo @@${{ github.event_name }} ${{ inputs.who }}"}]
    events = {"push": None, "workflow_dispatch": {"inputs": {"Who": {"required": True}}}}
    workflow = {"on": events, "jobs": {"a": {"runs-on": "ubuntu-latest", "steps": steps}}}
    project.commit({WORKFLOW: json.dumps(workflow), ".input": "who=file\nother=unused"})
    assert project.marks("--act") == ["push"]
    assert project.marks("--act", "--event", "workflow_dispatch") == ["workflow_dispatch file"]
    assert project.marks("--act", "--input", "WHO=flag") == ["workflow_dispatch flag"]


@pytest.mark.parametrize("flag", ["--backend=sandbox", "--runner=Ubuntu-Latest=sandbox"])
def test_a_flag_overrides_the_image_in_actrc(project, flag):
    project.commit_steps(WHERE)
    project.write({".actrc": "-P ubuntu-latest=localhost/no-such-image"}, project.home)
    assert project.marks("--act", "--offline", flag) == ["sandbox"]
