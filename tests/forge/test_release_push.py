"""Tests `release push` against a local server that simulates the failures of GitHub and of indexes."""

import os
import pty
import subprocess
from pathlib import Path

import pytest
from forge.faulty_forge import TOKEN, FaultyForge, push
from forge.rehearsal import CHECKOUT, add_tools, assets, job, packages, rehearse, releases, uses

BUILD = "python3 make_dist.py 1.0; mv dist/*.whl .; for n in 1 2 3; do echo file $n > f+$n; done"
RELEASE = uses(
    "softprops/action-gh-release", {"files": "*.whl,f+*", "body": "Notes", "generate_release_notes": True}
)
PUBLISH = uses("pypa/gh-action-pypi-publish", {})
PUBLISH_ELSEWHERE = uses("pypa/gh-action-pypi-publish", {"repository-url": "https://index.invalid/"})


@pytest.fixture
def rehearsed(project, remote):
    rehearse(project, job(CHECKOUT, BUILD, RELEASE))
    return sorted(assets(project).items())


def test_a_failed_runs_release_is_pushed_only_after_a_rerun_has_succeeded(project, remote):
    rehearse(project, job(CHECKOUT, BUILD, RELEASE, "test $GITHUB_RUN_ATTEMPT = 2"), status=1)
    assert "run 1 did not succeed" in push(project, "--yes", status=1)
    assert not remote.releases
    push(project, "--dry-run", "--force")
    project.call("rerun", "--failed")
    project.call("release", "push", "refs/tags/v1", "--dry-run")
    assert 'did you mean "v1"' in project.call("release", "push", "V1", status=2)


def test_what_pypi_would_refuse_is_found_before_anything_is_sent(project, remote):
    rehearse(project, job(CHECKOUT, "python3 make_dist.py 1.0+cu128", PUBLISH))
    push(project, "--dry-run")
    del project.env["TWINE_REPOSITORY_URL"]
    assert "a local version" in push(project, "--dry-run", status=1)


@pytest.mark.parametrize(
    ("steps", "for_pypi"),
    [
        ([PUBLISH_ELSEWHERE], False),
        (["twine upload --skip-existing --repository-url https://index.invalid/ dist/*"], False),
        (["twine upload -r testpypi dist/*"], False),
        ([{"run": "twine upload dist/*", "env": {"TWINE_REPOSITORY_URL": "https://index.invalid/"}}], False),
        ([{"run": "uv publish --token any", "env": {"UV_PUBLISH_URL": "https://index.invalid/"}}], False),
        ([PUBLISH_ELSEWHERE, "twine upload --repository pypi dist/*"], True),
        ([PUBLISH, PUBLISH_ELSEWHERE], True),
    ],
)
def test_packages_for_another_index_do_not_go_to_pypi_by_default(project, remote, need, steps, for_pypi):
    add_tools(project, need, "twine", "uv")
    rehearse(project, job(CHECKOUT, "python3 make_dist.py 1.0", *steps))
    push(project, "--dry-run")
    del project.env["TWINE_REPOSITORY_URL"]
    output = push(project, "--dry-run", "--force", status=0 if for_pypi else 1)
    assert ("to another index than PyPI" in output) != for_pypi


def test_a_new_release_is_published_after_all_assets_are_uploaded(project, remote, rehearsed):
    commit = project.git("rev-parse", "HEAD")
    assert f"commit {commit[:12]}" in push(project, "--dry-run")
    assert "pass --yes" in push(project, status=2)
    assert remote.count("GET") == len(remote.requests)

    assert "as the new release v1" in push(project, "--yes")
    [release] = remote.releases.values()
    assert remote.files() == rehearsed
    wanted = {"body": "Notes", "draft": False, "target_commitish": commit, "generate_release_notes": True}
    assert release.items() >= (wanted | {"assets_when_changed": 4}).items()

    remote.requests.clear()
    assert push(project, "--yes").count("is there already") == 4
    assert remote.count("GET") == len(remote.requests)


def test_transient_failures_are_retried_without_duplicates(project, remote, rehearsed):
    for number in range(3):
        remote.add_release(tag_name=f"other{number}")
    remote.inject("GET /releases/tags", 500, "hang up")
    remote.inject("POST /releases", 503, "lose the reply")
    remote.inject("POST /up", "half done", "hang up", "lose the reply", "damage", None, 502, "retry-after")
    remote.inject("DELETE", "lose the reply")
    remote.inject("GET /releases/./assets", "last of the limit")
    remote.inject("PATCH", "lose the reply")
    output = push(project, "--yes")
    assert remote.files() == rehearsed
    assert [release["draft"] for release in remote.releases.values() if release["tag_name"] == "v1"] == [
        False
    ]
    assert output.count("for the rate limit") == 2
    assert remote.too_early == []


def test_a_failed_push_can_be_resumed(project, remote, rehearsed):
    project.env["http_proxy"] = "http://127.0.0.1:9"
    remote.inject("POST /up", None, None, 500, 500, "half done")
    assert "after 3 tries" in push(project, "--yes", "--retries", "2", status=1)
    assert [release["draft"] for release in remote.releases.values()] == [True]

    remote.requests.clear()
    push(project, "--yes")
    assert remote.count("POST") == 2
    assert remote.files() == rehearsed
    assert [(release["draft"], release["body"]) for release in remote.releases.values()] == [(False, "Notes")]


@pytest.mark.parametrize("digests", [True, False])
def test_an_existing_release_only_gains_assets(project, remote, rehearsed, digests):
    remote.digests = digests
    remote.tags["v1"] = "a" * 40
    number = remote.add_release(tag_name="v1", body="Theirs", draft=True)
    for name, data in {"theirs": b"x", "f+1": b"file 1\n", "f+2": b"file X\n"}.items():
        remote.add_asset(number, name, data)
    output = push(project, "--yes", status=1)
    assert "differs from the one there" in output
    assert "at another commit, aaaaaaaaaaaa" in output
    assert remote.count("GET") == len(remote.requests)

    push(project, "--yes", "--clobber")
    assert remote.files() == [*rehearsed, ("theirs", b"x")]
    assert (remote.count("POST"), remote.count("PATCH")) == (3, 0)


def test_it_shows_its_sources_and_refuses_a_faulty_wheel(project, remote):
    rename = "mv demo_pkg-1.0{,+cu12}-py3-none-any.whl"
    project.write({"wheelmill.toml": '[[replace]]\njob = "a"\nid = "far"\nskip = true\n'})
    rehearse(project, job(CHECKOUT, {"id": "far", "run": "false"}, BUILD, rename, RELEASE))
    project.write({"uncommitted": ""})
    rehearse(project, None)
    output = push(project, "--yes", status=1)
    for words in (
        f"commit {project.git('rev-parse', 'HEAD')[:12]} with uncommitted changes",
        "step 2",
        "name-mismatch",
    ):
        assert words in output
    assert not remote.releases

    push(project, "--yes", "--force")
    assert len(remote.files()) == 4
    assert remote.releases[1]["target_commitish"] == project.git("rev-parse", "HEAD")


def test_permanent_failures_are_not_retried(project, remote, rehearsed):
    project.env["GH_TOKEN"] = "wrong"
    assert "Bad credentials" in push(project, "--yes", status=2)
    assert len(remote.requests) == 1
    project.env["GH_TOKEN"] = ""
    assert "no token" in push(project, "--yes", status=2)
    assert "f+3" in push(project, "--dry-run")
    project.env["GH_TOKEN"] = TOKEN
    assert "must start with https" in push(project, "--api-url", "http://forge.invalid", status=2)
    assert "nothing has been rehearsed" in project.call("release", "push", "v2", status=2)
    assert len(remote.requests) == 1

    with FaultyForge() as stranger:
        remote.upload_url = stranger.url
        assert "the token must not be sent" in push(project, "--yes", status=1)
        stranger.shutdown()
    assert stranger.requests == []

    Path(releases(project)["v1"]["assets"][1]["path"]).write_text("file 9\n")
    assert "has changed since run 1" in push(project, "--yes", "--force", status=2)


@pytest.mark.parametrize(("answer", "status"), [("\n", 1), ("y\n", 0)])
def test_on_a_terminal_it_asks(project, remote, rehearsed, answer, status):
    ours, theirs = pty.openpty()
    os.write(ours, answer.encode())
    command = [project.binary, "release", "push", "v1", "--pause", "0"]
    result = subprocess.run(command, cwd=project.repo, env=project.env, stdin=theirs, capture_output=True)
    os.close(ours)
    os.close(theirs)
    assert (result.returncode, remote.files()) == (status, [] if status else rehearsed)


def test_packages_go_through_twine_and_only_once(project, remote, need):
    add_tools(project, need, "twine")
    rehearse(project, job(CHECKOUT, "python3 make_dist.py 0.9", PUBLISH))
    rehearse(project, job(CHECKOUT, "python3 make_dist.py 1.0", PUBLISH))
    remote.inject("POST /legacy", 429, None, "lose the reply")
    assert "earlier try" in push(project, "--yes")
    assert remote.packages == {name: data for name, data in packages(project).items() if "1.0" in name}
    assert push(project, "--yes").count("was sent before") == 2
    assert len(remote.requests) == 4

    rehearse(project, job(CHECKOUT, "python3 make_dist.py 1.0 changed", PUBLISH))
    for _ in range(2):
        assert "publish a new version" in push(project, "--yes", status=1)


def test_list_and_remove(project, remote):
    assert "No run has made" in project.call("release", "list")
    rehearse(project, job(CHECKOUT, BUILD, RELEASE, PUBLISH))
    rehearse(project, job(CHECKOUT, BUILD, RELEASE), tag="v2")
    listing = project.call("release", "list")
    for words in ("Release v2 of o/r: run 2", "f+1", "demo_pkg-1.0.tar.gz"):
        assert words in listing
    project.call("release", "remove", "v1")
    assert (list(releases(project)), packages(project)) == (["v2"], {})

    [record] = project.state.glob("releases/1/releases/*/assets.json")
    record.write_text("[{")
    assert f"{record} is damaged" in project.call("release", "list", status=2)
