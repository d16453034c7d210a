"""Every wheel that a run uploads is audited."""

import subprocess
import sys

import pytest

SOURCE = {"pyproject.toml": '[project]\nname = "demo"\nversion = "1.0"\n', "demo.py": ""}
RENAMED = "demo-1.0+cu128-py3-none-any.whl"


@pytest.fixture
def built(project):
    project.write(SOURCE)
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=project.repo, check=True)
    return project


def test_findings_are_shown_and_fail_only_a_strict_run(built):
    built.commit_steps(f"""
        - uses: actions/checkout@v4
        - uses: actions/upload-artifact@v4
          with: {{name: wheels, path: dist}}
        - id: release
          uses: actions/create-release@v1
          env: {{GITHUB_TOKEN: "${{{{ github.token }}}}"}}
          with: {{tag_name: v1, release_name: v1}}
        - uses: actions/upload-release-asset@v1
          if: vars.RENAME
          env: {{GITHUB_TOKEN: "${{{{ github.token }}}}"}}
          with:
            upload_url: ${{{{ steps.release.outputs.upload_url }}}}
            asset_path: dist/demo-1.0-py3-none-any.whl
            asset_name: {RENAMED}
            asset_content_type: application/zip
    """)
    assert "Audit: 1 wheel, none with findings" in built.call("run", "--strict")

    summary = built.call("run", "--var", "RENAME=1").partition("Audit: 2 wheels, 1 with findings")[2]
    assert RENAMED in summary
    assert "[name-mismatch]" in summary

    result = built.json("run", "--var", "RENAME=1", "--strict", status=1)
    assert (result["result"], result["jobs"][0]["result"]) == ("failure", "success")
    rules = {wheel["name"]: {one["rule"] for one in wheel["findings"]} for wheel in result["wheels"]}
    assert rules == {"demo-1.0-py3-none-any.whl": set(), RENAMED: {"name-mismatch"}}
    assert [(file["release"], file["name"]) for file in result["published"]] == [("v1", RENAMED)]
