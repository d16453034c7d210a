"""Runs tests/cases/*.case. A case is a header, then files, each opened by a line "-- path --".

The header holds:
  # ...          the rule that the case shows
  args: ...      further arguments for `run .github/workflows/w.yml`
  exit: N        the exit status, or "nonzero"; 0 by default
  mark: TEXT     a line "@@TEXT" that the run prints; these and no others, in any order
  says: TEXT     text that the output must hold
  hidden: TEXT   text that neither the output nor a stored log may hold
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from cli.scratch_project import WORKFLOW, marks_in

CASES = sorted((Path(__file__).parent.parent / "cases").glob("*.case"))


@pytest.mark.parametrize("backend", ["sandbox", "host"])
@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_case(project, need, case, backend):
    if "using: node" in case.read_text():
        need(shutil.which("node"), "node")
    header, *parts = re.split(r"^-- (.+) --\n", case.read_text(), flags=re.M)

    def values(key):
        return re.findall(rf"^{key}: ?(.*)$", header, re.M)

    project.commit(dict(zip(parts[::2], parts[1::2], strict=True)))
    [status] = values("exit") or ["0"]
    arguments = [WORKFLOW, "--backend", backend, "--allow-root", *shlex.split(" ".join(values("args")))]
    output = project.call("run", *arguments, status=None if status == "nonzero" else int(status))

    assert "ThreadSanitizer" not in output
    assert sorted(marks_in(output)) == sorted(values("mark")), output
    for text in values("says"):
        assert text in output
    stored = "".join(log.read_text(errors="replace") for log in project.state.glob("runs/*/logs/*"))
    for text in values("hidden"):
        assert text not in output + stored
