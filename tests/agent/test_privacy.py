"""What wheelmill stores is private to its user, and a group can share a cache on purpose."""

import os
import subprocess

import pytest

ALICE, BOB, OUTSIDER, GROUP = 54321, 54322, 54323, 54400
STEPS = """
    - uses: actions/checkout@v4
    - run: gcc -c a.c; mkdir -p $PIP_CACHE_DIR; cp a.c $PIP_CACHE_DIR
    - uses: actions/upload-artifact@v4
      with: {path: a.o}
"""


def as_user(user, project, *command):
    """Run a command with the usual umask. All users but the outsider are in the group."""
    groups = [] if user == OUTSIDER else [GROUP]
    return subprocess.run(
        list(map(str, command)),
        user=user,
        group=user,
        extra_groups=groups,
        umask=0o022,
        cwd=project.repo,
        env=project.env,
        capture_output=True,
        text=True,
    )


def readable_by(user, project, folder):
    return as_user(user, project, "find", folder, "-type", "f", "-size", "+0", "-readable").stdout.split()


@pytest.fixture
def open_project(project, need):
    """A project in directories that every user may enter, as on a cluster."""
    need(os.geteuid() == 0, "root, to be several users")
    project.write({".gitconfig": "[safe]\ndirectory = *\n"}, project.home)
    project.commit_steps(STEPS, {"a.c": "int a;\n"})
    project.folder.chmod(0o755)
    return project


@pytest.mark.parametrize("command", [["run"], ["exec", "--", "gcc", "-c", "a.c"]], ids=["run", "exec"])
@pytest.mark.parametrize("place", ["default", "new", "public", "linked"])
def test_other_users_can_read_nothing(open_project, command, place):
    project = open_project
    store = project.home / "store"
    project.env["WHEELMILL_HOME"] = str(store)
    if place == "default":
        del project.env["WHEELMILL_HOME"]
    elif place == "public":
        store.mkdir()
        store.chmod(0o1777)
    elif place == "linked":
        store.mkdir()
        for part in ("runs", "objects", "downloads"):
            (project.home / part).mkdir()
            (store / part).symlink_to(project.home / part)
    project.call(*command)
    assert list(project.home.rglob("entries/*/*"))
    assert readable_by(OUTSIDER, project, project.home) == [f"{project.home}/.gitconfig"]


def test_a_world_readable_home_is_made_private(open_project):
    project = open_project
    project.call("run")
    subprocess.run(["chmod", "-R", "go+rX", project.state], check=True)
    assert readable_by(OUTSIDER, project, project.state)
    assert project.json("runs")["runs"][0]["id"] == "1"
    assert readable_by(OUTSIDER, project, project.state) == []


def test_a_home_with_inherited_group_access_is_made_private(open_project):
    project = open_project
    project.call("run")
    subprocess.run(["chgrp", "-R", str(GROUP), project.folder], check=True)
    subprocess.run(["chmod", "-R", "g+rwX", project.state], check=True)
    for folder in (project.folder, project.state):
        folder.chmod(0o2775)
    assert "1 object," in project.call("cache", "stats")
    assert readable_by(BOB, project, project.state) == []


def test_a_shared_cache_shares_objects_and_keeps_runs_private(open_project):
    project = open_project
    shared = project.folder / "shared"
    subprocess.run(["install", "-d", "-m", "2770", "-g", str(GROUP), shared], check=True)
    project.env["WHEELMILL_HOME"] = str(shared)

    def wheelmill(user, *arguments):
        done = as_user(user, project, project.binary, *arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    first = wheelmill(ALICE, "run")
    assert "Compiles: 1 done, 0 reused" in first
    assert "held in memory" not in first
    assert "Compiles: 0 done, 1 reused" in wheelmill(BOB, "run")
    assert "1 object," in wheelmill(BOB, "cache", "stats")

    tops = {os.path.relpath(file, shared).split("/")[0] for file in readable_by(BOB, project, shared)}
    assert tops - {"machines"} == {"objects", f"user-{BOB}"}
    assert (shared / f"user-{ALICE}/runs/1/artifacts/artifact/a.o").exists()
    assert readable_by(OUTSIDER, project, shared) == []
    assert "Removed 1 object" in wheelmill(BOB, "cache", "gc", "--max-size", "0")


def test_runs_stay_listed_and_private_when_their_home_becomes_shared(open_project):
    project = open_project
    project.call("run")
    os.chown(project.state, 0, GROUP)
    project.state.chmod(0o2770)
    assert project.json("run")["id"] == "2"
    tops = {
        os.path.relpath(file, project.state).split("/")[0]
        for file in readable_by(BOB, project, project.state)
    }
    assert tops <= {"objects", "machines"}
