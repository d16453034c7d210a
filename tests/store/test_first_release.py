"""A home that commit 592dd7b wrote opens whole. first_release/make.sh says how the archive was made.

Run 1 rehearsed v1.0. Run 2 rehearsed v2.0 and failed. Run 3 rehearsed v3.0 and failed, and run 4 resumed it.
"""

import hashlib
import shutil
import subprocess
from pathlib import Path

import pytest
from cli.scratch_project import marks_in
from forge.rehearsal import packages, releases

ARCHIVE = Path(__file__).parent / "first_release/home.tar.gz"


@pytest.fixture
def old(project):
    unpacked = project.folder / "unpacked"
    unpacked.mkdir()
    subprocess.run(["tar", "--no-same-owner", "-xzf", ARCHIVE, "-C", unpacked], check=True)
    shutil.copytree(unpacked / "home", project.state, dirs_exist_ok=True)
    # Without a token, a dry run contacts nothing.
    project.env |= {"GH_TOKEN": "", "GITHUB_TOKEN": "", "GITHUB_API_URL": "http://127.0.0.1:9"}
    return project


def wheel(version):
    return f"demo_pkg-{version}-py3-none-any.whl"


def dry_run(project, tag, status=0):
    return project.call("release", "push", tag, "--dry-run", status=status)


def test_runs_logs_artifacts_and_reports(old):
    results = [(run["id"], run["result"]) for run in old.json("runs")["runs"]]
    assert results == [("4", "success"), ("3", "failure"), ("2", "failure"), ("1", "success")]
    assert [job["kept_from"] for job in old.json("runs", "4")["jobs"]] == ["3", None]
    assert marks_in(old.call("logs", "1")) == ["built v1.0", f"tested wheels/{wheel('1.0')} answer.c"]

    old.call("artifacts", "1", "--name", "wheels", "--output", old.folder / "out")
    assert (old.folder / "out" / wheel("1.0")).read_bytes() == packages(old)[wheel("1.0")]
    old.call("report", "1", "--output", old.folder / "report.html")
    assert wheel("1.0") in (old.folder / "report.html").read_text()


def test_releases_and_packages_keep_their_files_and_results(old):
    listed = old.json("release", "list")
    files = [asset for release in listed["releases"] for asset in release["assets"]] + listed["packages"]
    assert len(files) == 9
    for file in files:
        assert hashlib.sha256(Path(file["path"]).read_bytes()).hexdigest() == file["sha256"]

    shutil.rmtree(old.state / "runs")
    output = dry_run(old, "v1.0")
    assert output.count(wheel("1.0")) == 2 and "demo_pkg-1.0.tar.gz" in output
    assert "run 2 did not succeed" in dry_run(old, "v2.0", status=1)
    dry_run(old, "v3.0")
    old.call("release", "remove", "v1.0")
    assert (list(releases(old)), len(packages(old))) == (["v3.0", "v2.0"], 4)


def test_gc_saves_the_results_before_it_removes_the_runs(old):
    old.call("cache", "gc", "--max-age", "0")
    assert [run["id"] for run in old.json("runs")["runs"]] == ["4"]
    results = {tag: release["result"] for tag, release in releases(old).items()}
    assert results == {"v1.0": "success", "v2.0": "failure", "v3.0": "success"}


def test_a_result_that_was_lost_before_the_upgrade_is_not_taken_for_a_success(old):
    shutil.rmtree(old.state / "runs")
    assert "its result is not known" in dry_run(old, "v2.0", status=1)


def test_a_failed_run_can_be_resumed_and_then_pushed(old):
    output = old.call("rerun", "2", "--failed", "--env", "FAIL=")
    assert marks_in(output) == [f"tested wheels/{wheel('2.0')} answer.c"]
    assert wheel("2.0") in dry_run(old, "v2.0")


def test_a_rerun_supersedes_an_old_release_and_keeps_it(old):
    old.call("rerun", "1")
    assert releases(old)["v1.0"]["run"] == "5"
    assert "Made by run 1" in old.call("release", "push", "v1.0", "--run", "1", "--dry-run")


def test_the_object_cache_and_its_export(old):
    assert old.json("cache", "stats")["objects"] == 1
    shutil.rmtree(old.state / "objects")
    assert old.call("cache", "import", old.folder / "unpacked/exported-cache").startswith("Imported 1 object")
