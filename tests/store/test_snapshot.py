"""What enters a run's snapshot of the source."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from cli.scratch_project import marks_in

LIST = """
    - uses: actions/checkout@v4
      with: {submodules: true}
    - run: echo @@$(git ls-files --recurse-submodules | grep -v '^.git') $(grep -rl TOKEN=made-u[p] .)
"""
SECRET = "TOKEN=made-up-token\n"


def stored_objects(project, run):
    """The contents of the objects that the run's own repository holds, without those it borrows."""
    source = shutil.copytree(project.state / f"runs/{run}/source", project.folder / f"copy-{run}")
    (source / "objects/info/alternates").unlink(missing_ok=True)
    command = ["git", "--git-dir", source, "cat-file", "--batch-all-objects", "--batch"]
    return subprocess.check_output(command, env=project.env)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("a [1].txt", ["--secret-file", "a [1].txt"]),
        ("sub/v", ["--var-file", "sub/../sub/v"]),
        ("e", ["--env-file", "e"]),
        (".secrets", []),
        ("sub/.secrets", []),
        ("sub/.secrets/token", []),
        (".env", ["--act"]),
        (".vars", ["--act", "--var-file", "/dev/null"]),
        ("named-in-actrc", ["--act"]),
    ],
)
def test_untracked_files_of_secrets_and_variables_stay_out(project, name, arguments):
    project.commit_steps(LIST)
    project.write({".actrc": "--secret-file named-in-actrc\n"}, project.home)
    project.write({name: SECRET, "new": ""})
    assert project.marks(*arguments) == ["new"]
    assert b"made-up-token" not in stored_objects(project, 1)


def test_a_secret_file_stays_out_under_any_name_and_in_any_state(project):
    project.commit({"inner": ""}, project.repo / "module")
    project.write({".gitmodules": '[submodule "m"]\npath = module\nurl = https://example.invalid/o/m\n'})
    project.commit_steps(LIST, {"edited": "TOKEN=\n"})
    project.write({"module/real": SECRET, "staged": SECRET, "edited": SECRET})
    project.git("add", "staged")
    (project.folder / "outside").symlink_to(project.repo / "module/real")
    os.link(project.repo / "module/real", project.repo / "hard")
    files = ["--secret-file", project.folder / "outside", "--secret-file", "staged", "--env-file", "edited"]
    assert project.marks(*files) == ["edited module/inner"]
    assert b"made-up-token" not in stored_objects(project, 1)
    [run] = project.json("runs")["runs"]
    assert (run["commit"], run["uncommitted_changes"]) == (project.git("rev-parse", "HEAD"), False)


def test_a_rerun_leaves_out_a_secret_file_that_the_first_run_saw(project):
    project.commit_steps(LIST)
    project.write({"tokens": SECRET, "new": ""})
    assert project.marks()[0].startswith("new tokens")
    assert marks_in(project.call("rerun", "--secret-file", "tokens")) == ["new"]
    assert b"made-up-token" not in stored_objects(project, 2)
    assert marks_in(project.call("rerun", "2")) == ["new"]


def test_the_time_of_a_git_lfs_file_does_not_matter(project, need):
    unpacked = Path(__file__).parents[2] / "build/git-lfs/usr/bin"
    lfs = need(shutil.which("git-lfs", path=unpacked) or shutil.which("git-lfs"), "git-lfs")
    project.env["PATH"] += ":" + os.path.dirname(lfs)
    project.git("lfs", "install", "--skip-repo")
    files = {".gitattributes": "*.bin filter=lfs\n", "w.bin": "contents\n"}
    steps = """
        - run: git lfs install --skip-repo
        - uses: actions/checkout@v4
        - run: echo "@@$(tail -1 w.bin) $GITHUB_SHA"
    """
    project.commit_steps(steps, files)
    project.write({"new": ""})
    os.utime(project.repo / "w.bin", (1e9, 1e9))
    project.git("add", "w.bin")
    before = project.marks("--offline")
    assert before[0].startswith("size 9 ")
    os.utime(project.repo / "w.bin")
    assert project.marks("--offline") == before

    project.write({"new.bin": "more contents\n"})
    project.marks("--offline")
    assert len([path for path in (project.repo / ".git/lfs/objects").rglob("*") if path.is_file()]) == 1


def test_a_partial_clone_works_or_is_named_as_the_cause(project):
    project.commit({"f": "old"})
    steps = "- uses: actions/checkout@v4\n  with: {fetch-depth: '${{ vars.DEPTH }}'}\n- run: echo @@$(cat f)"
    project.commit_steps(steps, {"f": "new"})
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "--quiet", "--filter=blob:none", f"file://{project.repo}", project.folder / "clone")
    project.repo = project.folder / "clone"
    project.write({"f": "edited"})
    assert project.marks("--var", "DEPTH=1") == ["edited"]
    output = project.call("run", "--var", "DEPTH=0", status=1)
    assert "partial clone" in output and "git fetch --refetch --no-filter" in output
    project.git("fetch", "--quiet", "--refetch", "--no-filter")
    assert project.marks("--var", "DEPTH=0") == ["edited"]
