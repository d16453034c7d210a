"""What a run stores about its cells and compiles, and when."""

import json
import sqlite3
import time

from cli.scratch_project import WORKFLOW


def stored(project, kind):
    path = project.state / "runs/history.db"
    if not path.exists():
        return []
    try:
        rows = sqlite3.connect(path).execute("SELECT data FROM events WHERE kind = ? ORDER BY number", [kind])
    except sqlite3.OperationalError:  # The tables do not exist yet.
        return []
    return [json.loads(data) for (data,) in rows]


def test_a_cell_knows_the_cells_it_waited_for_and_its_callers_matrix(project):
    job = "runs-on: ubuntu-latest, steps: [run: 'true']"
    project.commit(
        {
            WORKFLOW: f"""
on: push
jobs:
  a: {{{job}}}
  ab: {{{job}}}
  call: {{needs: a, strategy: {{matrix: {{n: [open, hidden-word]}}}}, uses: ./.github/workflows/c.yml}}
  last: {{needs: call, {job}}}
""",
            ".github/workflows/c.yml": f"on: workflow_call\njobs: {{x: {{{job}}}, y: {{needs: x, {job}}}}}",
        }
    )
    project.env["WORD"] = "hidden-word"
    project.call("run", WORKFLOW, "--secret", "WORD")
    cells = stored(project, "job-queued")
    assert {cell["key"]: sorted(cells[n]["key"] for n in cell["needs"]) for cell in cells} == {
        "a[0]": [],
        "ab[0]": [],
        "call[0]/x[0]": ["a[0]"],
        "call[1]/x[0]": ["a[0]"],
        "call[0]/y[0]": ["call[0]/x[0]"],
        "call[1]/y[0]": ["call[1]/x[0]"],
        "last[0]": ["call[0]/x[0]", "call[0]/y[0]", "call[1]/x[0]", "call[1]/y[0]"],
    }
    assert sorted(cell["callers_matrix"]["n"] for cell in cells if cell["id"] == "call/y") == ["***", "open"]


def test_a_run_killed_in_mid_step_keeps_its_compiles_with_their_sizes(project):
    project.commit_steps("""
      - run: echo 'int a;' > a.c; gcc -c a.c
      - run: echo 'int b;' > b.c; gcc -c b.c; rm b.o; gcc -c b.c; sleep 600
    """)
    with project.running("run"):
        deadline = time.monotonic() + 120
        while len(stored(project, "source-compiled")) < 3 and time.monotonic() < deadline:
            time.sleep(0.1)
    assert project.json("runs", "1")["compiles"] == {"compiled": 2, "reused": 1, "uncached": 0}
    _, made, reused = (event["record"] for event in stored(project, "source-compiled"))
    assert made["peak_bytes"] > 1_000_000 and reused["peak_bytes"] == 0
    assert made["object_bytes"] == reused["object_bytes"] > 0
