"""Builds workflows from fragments, and compares the findings with the `# error` and `# warning` marks."""

import json
import re
import subprocess
import textwrap

MARK = re.compile(r"# (error|warning)(?: ([a-z-]+))?$")


def completed(fragment):
    """Wraps a list of steps or the keys of a job in a workflow. Returns a whole file unchanged."""
    if fragment.startswith("-"):
        fragment = "steps:\n" + textwrap.indent(fragment, "  ")
    if re.search(r"^(on|jobs|runs):", fragment, re.MULTILINE):
        return fragment
    if not re.search(r"^(runs-on|uses):", fragment, re.MULTILINE):
        fragment = "runs-on: ubuntu-latest\n" + fragment
    return "on: push\njobs:\n  build:\n" + textwrap.indent(fragment, "    ")


def marked(text, rule):
    """Returns (line, severity, rule) for each `# error` or `# warning`. A mark may name another rule."""
    marks = ((number, MARK.search(line)) for number, line in enumerate(text.splitlines(), 1))
    return {(number, mark[1], mark[2] or rule) for number, mark in marks if mark}


def findings(project, *arguments):
    """Runs `check` and returns its findings. Asserts that it exits with 1 exactly when there is an error."""
    with project.start("check", "--format", "json", *arguments, stderr=subprocess.PIPE) as process:
        output, errors = process.communicate(timeout=120)
    assert process.returncode in (0, 1), errors
    found = json.loads(output)["findings"]
    assert process.returncode == any(finding["severity"] == "error" for finding in found)
    return found


def summary(found):
    return {(finding["line"], finding["severity"], finding["rule"]) for finding in found}
