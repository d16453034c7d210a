"""Tests each rule on the examples in docs/reference/rules.md and on the cases in tests/check/cases/RULE.txt.

Each case starts with a line `== title`, followed by a workflow or a fragment as in the examples. A line
`-- PATH` starts another file in the same repository.
"""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from check.checking import completed, findings, marked, summary

HERE = Path(__file__).parent
WORKFLOW = ".github/workflows/w.yml"
SECTIONS = dict(
    re.findall(
        r"^### (\S+)\n(.*?)(?=^##|\Z)",
        (HERE / "../../docs/reference/rules.md").read_text(),
        re.MULTILINE | re.DOTALL,
    )
)
EXAMPLES = [
    pytest.param(rule, example, id=f"{rule}-{number}")
    for rule, section in SECTIONS.items()
    for number, example in enumerate(re.findall(r"```yaml\n(.*?)```", section, re.DOTALL))
]


def cases_in(file):
    parts = re.split(r"^== (.*)\n", file.read_text(), flags=re.MULTILINE)
    for title, case in zip(parts[1::2], parts[2::2], strict=True):
        yield pytest.param(file.stem, case, id=f"{file.stem}: {title}")


@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_example(project, need, rule, example):
    arguments = []
    if rule in ("shellcheck", "pyflakes"):
        project.env["PATH"] += os.pathsep + os.path.dirname(sys.executable)
        need(shutil.which(rule, path=project.env["PATH"]), rule)
    else:
        arguments = ["--ignore", "shellcheck"]
    text = completed(example)
    project.write({"action.yml" if "\nruns:" in text else WORKFLOW: text, ".git/HEAD": ""})
    found = findings(project, *arguments)
    assert found, "an example shows a finding"
    assert summary(found) == marked(text, rule), found
    assert all(finding["help"] for finding in found)


def test_every_rule_has_an_example(project):
    project.write({WORKFLOW: completed("- run: make\n")})
    rules = json.loads(project.call("check", "--format", "sarif"))["runs"][0]["tool"]["driver"]["rules"]
    assert {rule["id"] for rule in rules} == {example.values[0] for example in EXAMPLES}


@pytest.mark.parametrize(
    ("rule", "case"), [case for file in sorted(HERE.glob("cases/*")) for case in cases_in(file)]
)
def test_case(project, rule, case):
    first, *others = re.split(r"^-- (\S+)\n", case, flags=re.MULTILINE)
    text = completed(first)
    project.write({WORKFLOW: text, **dict(zip(others[::2], others[1::2], strict=True))})
    found = findings(project, "--ignore", "shellcheck", WORKFLOW)
    assert summary(found) == marked(text, rule), found
