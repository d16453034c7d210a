"""The manual's workflow for hosted runners. Each job has a fresh HOME, and so an empty cache."""

import re
from pathlib import Path

from cli.scratch_project import WORKFLOW, Project
from harness import write

MANUAL = Path(__file__).parents[2] / "docs/guides/exec.md"
# This script stands in for a build that is interrupted on its first attempt.
PIP = """#!/bin/sh
gcc -c a.c && [ "$GITHUB_RUN_ATTEMPT" = 2 ] && gcc -c b.c
"""


def test_a_second_attempt_resumes_from_the_first(project: Project, commons: Path) -> None:
    [recipe] = re.findall(r"```yaml\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    install = f"""- run: printf '%s\\n' {commons}/bin "$PWD/tools" >> "$GITHUB_PATH\""""
    write(project.repo, {"tools/pip": PIP})
    project.commit(
        {WORKFLOW: re.sub("# Install .*", lambda _: install, recipe), "a.c": "int a;", "b.c": "int b;"}
    )
    first = project.call("run", "--no-compile-cache", "--mount", commons, status=1)
    assert "wheelmill: 1 compiled, 0 reused" in first
    assert "wheelmill: 1 compiled, 1 reused" in project.call("rerun", "--failed")
