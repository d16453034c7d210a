"""mikepenz/action-junit-report, on reports from the real pytest."""

import os
import sys

TESTS = """
import os
import pytest

def test_passes():
    pass

@pytest.mark.skip
def test_is_skipped():
    pass

class TestKernels:
    def test_fails(self):
        assert os.environ["N"] == "1", "<b>wrong</b> with " + os.environ["S"]
"""


def test_totals_and_failures_reach_the_summary_by_cell(project):
    project.env["PATH"] = f"{os.path.dirname(sys.executable)}:{project.env['PATH']}"
    project.commit_steps(
        """
        - uses: actions/checkout@v4
        - run: python -m pytest --color=yes -v --junitxml=results/junit.xml
          env: {N: "${{ matrix.n }}", S: "${{ secrets.S }}"}
        - id: report
          if: always()
          uses: mikepenz/action-junit-report@v3
          with: {report_paths: results/*.xml}
        - {if: always(), run: "echo @@${{ steps.report.outputs.total }} ${{ steps.report.outputs.failed }}"}
        """,
        {"tests/test_it.py": TESTS},
        job="strategy: {fail-fast: false, matrix: {n: [1, 2]}}",
    )
    output = project.call("run", "--secret", 'S=hidden<"value>', status=1)
    assert "@@3 0" in output
    assert "@@3 1" in output
    assert (
        "  a (1): 2 passed, 0 failed, 1 skipped\n  a (2): 1 passed, 1 failed, 1 skipped\n"
        "    tests.test_it.TestKernels.test_fails: AssertionError: <b>wrong</b> with ***\n"
    ) in output

    failed = project.json("runs", "1")["jobs"][1]
    [annotation] = failed["annotations"]
    assert (annotation["file"], annotation["line"]) == ("tests/test_it.py", 14)
    assert failed["tests"][0]["failures"][0]["name"] == annotation["title"]
    stored = "".join(log.read_text() for log in project.state.glob("runs/1/logs/*.md"))
    assert "&lt;b>wrong" in stored
    assert "hidden" not in stored and "#x1B" not in stored


def test_the_step_fails_only_when_it_is_told_to(project):
    project.commit_steps(
        """
        - uses: actions/checkout@v4
        - id: report
          continue-on-error: true
          uses: mikepenz/action-junit-report@v5
          with: ${{ matrix.with }}
        - run: echo @@${{ strategy.job-index }} ${{ steps.report.outcome }}
        """,
        {
            "cut.xml": "<testsuite>\n<testcase",
            "flaky.xml": '\ufeff<testsuite>\r\n<testcase name="a"><error/></testcase>'
            '<testcase name="a"/></testsuite>',
        },
        job="""
        strategy:
          matrix:
            with:
              - {report_paths: "*.xml"}
              - {report_paths: flaky.xml, fail_on_failure: true, check_retries: true}
              - {report_paths: flaky.xml, fail_on_failure: true}
              - {report_paths: cut.xml, fail_on_parse_error: true}
              - {report_paths: none.xml, require_tests: true}
        """,
    )
    output = project.call("run")
    for index, outcome in enumerate(["success", "success", "failure", "failure", "failure"]):
        assert f"@@{index} {outcome}" in output
    assert "cut.xml:2: the test report is not XML" in output
