"""Writes workflows from fragments, and compares what `check` finds with the marks in them."""

import json
import re
import subprocess
import textwrap

MARK = re.compile(r"# (error|warning)(?: ([a-z-]+))?$")


def completed(fragment):
    """A workflow around a list of steps, or around the keys of a job. A whole file stays as it is."""
    if fragment.startswith("-"):
        fragment = "steps:\n" + textwrap.indent(fragment, "  ")
    if re.search(r"^(on|jobs|runs):", fragment, re.MULTILINE):
        return fragment
    if not re.search(r"^(runs-on|uses):", fragment, re.MULTILINE):
        fragment = "runs-on: ubuntu-latest\n" + fragment
    return "on: push\njobs:\n  build:\n" + textwrap.indent(fragment, "    ")


def marked(text, rule):
    """(line, severity, rule) for each `# error` or `# warning`, which may name another rule."""
    marks = ((number, MARK.search(line)) for number, line in enumerate(text.splitlines(), 1))
    return {(number, mark[1], mark[2] or rule) for number, mark in marks if mark}


def findings(project, *arguments):
    """It also holds the exit status to the findings."""
    with project.start("check", "--format", "json", *arguments, stderr=subprocess.PIPE) as process:
        output, errors = process.communicate(timeout=120)
    assert process.returncode in (0, 1), errors
    found = json.loads(output)["findings"]
    assert process.returncode == any(finding["severity"] == "error" for finding in found)
    return found


def summary(found):
    return {(finding["line"], finding["severity"], finding["rule"]) for finding in found}
