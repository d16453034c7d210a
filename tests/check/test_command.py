"""Tests the `wheelmill check` command: finding files, output formats, --fix and errors."""

import json
import re
import shutil
from pathlib import Path

import pytest
from check.checking import completed, findings

ROOT = Path(__file__).parents[2]
WORKFLOW = ".github/workflows/w.yml"
FAULTY = completed("- uses: actions/checkout@v3\n- run: echo é ${{ matrix.os }}\n")
QUICK = ("--ignore", "shellcheck")


def test_text_shows_the_source_line_and_help(project):
    project.write({WORKFLOW: FAULTY})
    assert project.call("check", *QUICK, status=1).endswith(
        'error: job "build" has no matrix, so there is no matrix key "os" [unknown-property]\n'
        "  --> .github/workflows/w.yml:7:25\n"
        "7 |       - run: echo é ${{ matrix.os }}\n"
        "  |                         ^^^^^^^^^\n"
        "help: there are no matrix keys\n\n"
        "1 error and 1 warning in 1 file\n"
    )


def test_names_the_cells(project):
    job = """\
strategy: {matrix: {py: ["3.8", "3.9"], torch: ["2.4.0", "2.5.0", "2.5.1"]}}
steps: [run: make]
"""
    project.write({WORKFLOW: completed(job)})
    assert [finding["message"] for finding in findings(project, *QUICK)] == [
        "torch 2.5 has no build for Python 3.8, in 2 cells: build (3.8, 2.5.0) and build (3.8, 2.5.1)"
    ]


def test_names_that_collide_at_one_step_are_one_finding(project):
    job = """\
strategy: {matrix: {a: [1, 2, 3], b: [x, y]}}
steps: [{uses: actions/upload-artifact@v4, with: {name: "n${{ matrix.a }}", path: dist}}]
"""
    project.write({WORKFLOW: completed(job)})
    (finding,) = findings(project, *QUICK)
    assert (
        "by 2 cells: build (1, x) and build (1, y), and the same happens for 2 other names;"
        in finding["message"]
    )


def test_sarif(project):
    project.write(
        {"a b.yml": completed("- {run: make, env: {CUDA: 13.0}}\n- run: echo ${{ format('{1}') }}\n")}
    )
    log = json.loads(project.call("check", "a b.yml", "--format", "sarif", *QUICK, status=1))
    run = log["runs"][0]
    version, call = run["results"]
    assert log["version"] == "2.1.0"
    assert run["tool"]["driver"]["rules"][version["ruleIndex"]]["id"] == version["ruleId"] == "float-version"
    region = {"startLine": 6, "startColumn": 33, "endColumn": 37}
    assert version["locations"] == [
        {"physicalLocation": {"artifactLocation": {"uri": "a%20b.yml"}, "region": region}}
    ]
    assert version["fixes"][0]["artifactChanges"][0]["replacements"] == [
        {"deletedRegion": region, "insertedContent": {"text": '"13.0"'}}
    ]
    assert call["level"] == "error"
    assert "{{1}}" in call["message"]["text"]


def test_text_from_the_file_is_escaped(project):
    project.write({"a,b.yml": completed('- {run: make, "100%\\r::error::\\e[2J": 1}\n')})
    (line,) = project.call("check", "a,b.yml", "--format", "github", status=1).splitlines()
    assert line.startswith("::error file=a%2Cb.yml,line=6,col=21,endColumn=42,title=schema::unknown key ")
    assert "100%25%0D::error::" in line
    assert "\x1b" not in project.call("check", "a,b.yml", status=1)


def test_finds_the_files_of_a_repository_or_directory(project):
    action = "runs: {using: node24, main: action.yml}\nname: a\n"
    project.write(
        {
            WORKFLOW: FAULTY,
            ".github/workflows/action.yaml": FAULTY,
            ".github/workflows/notes.txt": "",
            ".github/actions/a/action.yml": action,
            ".github/dependabot.yml": "version: 2",
            "action.yml": action,
            "drafts/a.yml": FAULTY,
        }
    )

    def files(*paths):
        return sorted({finding["file"] for finding in findings(project, *QUICK, *paths)})

    assert (
        files()
        == files(".")
        == [".github/actions/a/action.yml", ".github/workflows/action.yaml", WORKFLOW, "action.yml"]
    )
    assert files("drafts") == ["drafts/a.yml"]
    assert files(project.repo / "drafts") == [str(project.repo / "drafts/a.yml")]


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        (["missing.yml"], "", 'there is no file "missing.yml"'),
        (["--format", "jsonl"], "", 'did you mean "json"'),
        (["--ignore", "lostenv"], "", 'did you mean "lost-env"'),
        (["--facts", ".github"], "", "there are no facts in .github"),
        ([], "[check]\nignore = ['lostenv']", "wheelmill.toml:2:11"),
        ([], "[check]\nlabel = []", 'did you mean "labels"'),
        ([], "[checks]", 'did you mean "check"'),
        ([], "check.axes.python = 3", "expected a string"),
        ([], "check.facts = 'facts'", "facts/cuda.csv:2"),
    ],
)
def test_bad_arguments_or_settings_exit_with_status_2(project, arguments, settings, message):
    project.write(
        {WORKFLOW: FAULTY, "wheelmill.toml": settings, "facts/cuda.csv": "cuda,sm_min,sm_max\n13,1,2"}
    )
    assert message in project.call("check", *arguments, status=2)


def test_needs_a_workflow(project):
    project.write({".git/HEAD": ""})
    assert "there is no workflow" in project.call("check", status=2)


def test_knows_the_labels_of_the_users_runners(project):
    project.write(
        {WORKFLOW: completed("runs-on: h100\nsteps: [run: make]\n"), "wheelmill.toml": "check.labels = []"}
    )
    assert [finding["rule"] for finding in findings(project, *QUICK)] == ["runner-label"]
    project.write({".config/wheelmill/config.toml": "runners.h100.backend = 'sandbox'"}, project.home)
    assert findings(project, *QUICK) == []


BEFORE = """\
Build wheels
on: push
jobs:
  a:   # é😀
    runs-on: ubuntu-latest
    strategy: {matrix: {name: [é😀], python: [3.10,   3.9, 3.20]}}
    steps:
      - run: echo ::set-output name=tag::${GITHUB_REF#refs/tags/}  # the tag
      - run: |
          echo '::save-state name=é::a' | tee log
          if true; then echo "::add-path::/opt/é"; fi
          echo "::set-output name=a::1" >&2
      - run: "echo '::set-output name=a::1'"
      - run: echo "::set-output name=a::1%0A2"
      - {run: 'echo "::set-output name=a::1"', shell: pwsh}"""
AFTER = (
    BEFORE.replace("Build", "# Build")
    .replace("3.10,   3.9, 3.20", '"3.10",   3.9, "3.20"')
    .replace(
        "::set-output name=tag::${GITHUB_REF#refs/tags/}", 'tag=${GITHUB_REF#refs/tags/} >> "$GITHUB_OUTPUT"'
    )
    .replace('"::add-path::/opt/é"', '"/opt/é" >> "$GITHUB_PATH"')
)


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-be", "\r")]
)
def test_fix_leaves_every_other_byte_alone(project, encoding, ending):
    file = project.repo / "real.yml"
    file.write_bytes(BEFORE.replace("\n", ending).encode(encoding))
    file.chmod(0o666)
    (project.repo / "link.yml").symlink_to("real.yml")
    assert sum(finding["fixable"] for finding in findings(project, "link.yml", *QUICK)) == 5
    left = findings(project, "link.yml", "--fix", *QUICK)
    assert file.read_bytes() == AFTER.replace("\n", ending).encode(encoding)
    assert file.stat().st_mode & 0o777 == 0o666
    assert [(finding["rule"], finding["fixable"]) for finding in left] == [("deprecated-command", False)] * 5


def test_fix_skips_silenced_findings(project):
    text = completed("- {run: make, env: {PYTHON: 3.10}} # wheelmill: ignore[float-version]\n")
    project.write({WORKFLOW: text})
    assert findings(project, "--fix", *QUICK) == []
    assert (project.repo / WORKFLOW).read_text() == text


def test_shellcheck_points_into_the_scripts_for_its_shells(project, need):
    need(shutil.which("shellcheck"), "shellcheck")
    job = """\
strategy: {matrix: {os: [ubuntu-latest, windows-latest]}}
runs-on: ${{ matrix.os }}
steps:
  - run: >
      echo é ${{ matrix.os }}
      $1
  - {run: echo $1, if: runner.os == 'Windows'}
  - {run: echo $1, shell: pwsh}
  - {run: "[[ -f a ]]", shell: sh}
"""
    project.write({WORKFLOW: completed(job)})
    assert [(one["line"], one["column"], one["message"][-8:]) for one in findings(project)] == [
        (9, 11, "[SC2086]"),
        (12, 16, "[SC3010]"),
    ]
    project.env["PATH"] = "/nowhere"
    assert findings(project) == []


def test_a_broken_shellcheck_is_reported(project):
    project.write(
        {WORKFLOW: completed("- run: make\n"), "bin/shellcheck": "#!/bin/sh\necho bad option >&2\nexit 3"}
    )
    (project.repo / "bin/shellcheck").chmod(0o755)
    project.env["PATH"] = "bin"
    assert [one["message"] for one in findings(project)] == [
        "cannot run shellcheck: it exited with 3: bad option"
    ]


def test_the_pre_commit_hook_matches_workflows_and_actions():
    pattern = re.search(r"files: '(.*)'", (ROOT / ".pre-commit-hooks.yaml").read_text())[1]
    taken = [WORKFLOW, "examples/a/.github/workflows/b.yaml", "action.yml", ".github/actions/a/action.yaml"]
    others = [".github/dependabot.yml", ".github/workflows/cuda/env.yml", "transaction.yml"]
    assert [name for name in taken + others if re.search(pattern, name)] == taken


def test_the_example_has_no_findings(project):
    assert findings(project, ROOT / "examples/attention") == []


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        (
            "flash-attention-publish",
            "deprecated-command event retired-action runner-label unknown-property untested-wheel "
            "wheel-rename",
        ),
        (
            "flash-attention-windows",
            "input-definition label-mismatch name-collision retired-action untested-wheel wheel-rename",
        ),
        ("pytorch-cpu", "retired-action runner-label wheel-rename"),
        ("xformers-gpu-test", "no-errexit retired-action"),
        ("xformers-rocm-ci", "implicit-success"),
    ],
)
def test_reference_workflows(project, shared, name, rules):
    found = findings(project, shared / "workflows" / f"{name}.yml", *QUICK)
    assert sorted({finding["rule"] for finding in found}) == rules.split()


def test_run_shows_findings_and_stops_only_for_what_github_rejects(project):
    text = (
        "on: {create: {tags: [v1]}}\njobs: {a: {runs-on: linux, steps: [run: 'echo ran${{ matrix.a }}']}}\n"
    )
    project.commit({WORKFLOW: text})
    output = project.call("run")
    assert 'warning: GitHub ignores the key "tags" here' in output
    assert output.index("[unknown-property]") < output.index("[a] ran")
    project.write({WORKFLOW: text.replace("steps", "stpes")})
    assert "[a] ran" not in project.call("run", status=2)
