"""The project's own workflow, which tests the action and publishes the files that the action installs."""

import hashlib
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from remote.cells import ROOT
from remote.conftest import cells, github  # noqa: F401 (fixtures)

WORKFLOW = ".github/workflows/wheel.yml"
WHEELS = [f"wheelmill-1.2.3-py3-none-manylinux_2_28_{arch}.whl" for arch in ("x86_64", "aarch64")]

# These take the place of the jobs that need minutes, an image or an Arm machine.
QUICK_JOBS = """
  install:
    needs: version
    runs-on: ubuntu-latest
    strategy: {matrix: {arch: [x86_64, aarch64]}}
    env: {VERSION: "${{ needs.version.outputs.version }}", ARCH: "${{ matrix.arch }}"}
    steps:
      - run: echo "$ARCH" > "wheelmill-$VERSION-py3-none-manylinux_2_28_$ARCH.whl"
      - {uses: actions/upload-artifact@v4, with: {name: "wheel-${{ matrix.arch }}", path: "*.whl"}}
  action-download: {runs-on: ubuntu-latest, steps: [{run: "true"}]}
"""


@pytest.fixture
def release_project(project, need):
    need(shutil.which("gh"), "gh")
    start, *jobs = re.split(r"^(?=  [\w-]+:\n    name:)", (ROOT / WORKFLOW).read_text(), flags=re.M)
    kept = [job for job in jobs if job.startswith(("  version:", "  publish:"))]
    project.commit(
        {
            WORKFLOW: "".join([start, *kept, QUICK_JOBS]),
            "CMakeLists.txt": "project(wheelmill VERSION 1.2.3 LANGUAGES C CXX)\n",
        }
    )
    return project


def test_a_tag_publishes_both_wheels_and_their_hashes(release_project):
    release_project.call("run", "--offline", "--ref", "refs/tags/v1.2.3")
    [release] = release_project.json("release", "list")["releases"]
    assert (release["tag"], release["draft"]) == ("v1.2.3", False)
    assets = {asset["name"]: Path(asset["path"]).read_bytes() for asset in release["assets"]}
    assert assets.keys() == {*WHEELS, "SHA256SUMS"}
    lines = [f"{hashlib.sha256(assets[name]).hexdigest()}  {name}" for name in WHEELS]
    assert assets["SHA256SUMS"].decode().splitlines() == lines


def test_a_branch_or_a_tag_of_another_version_publishes_nothing(release_project):
    release_project.call("run", "--offline")
    output = release_project.call("run", "--offline", "--ref", "refs/tags/v1.2.4", status=1)
    assert "the tag is v1.2.4, but the version is 1.2.3" in output
    assert release_project.json("release", "list")["releases"] == []


def test_the_workflows_script_tells_a_remote_hit_from_a_compile(cells, github):  # noqa: F811
    script = f'echo "@@$({ROOT}/tests/install/compile-large-file.sh)"'
    for name, run, outcome in (("a", "1", "compiled"), ("b", "1", "reused"), ("c", "2", "compiled")):
        assert f"@@{outcome}\n" in cells(name, github, GITHUB_RUN_ID=run).build(script)


def test_actionlint_accepts_the_projects_workflows(need):
    program = need(
        shutil.which("actionlint", path=f"{ROOT}/build/stores/bin:{os.environ['PATH']}"), "actionlint"
    )
    subprocess.run([program], cwd=ROOT, check=True)
