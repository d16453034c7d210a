"""Tests that `release push` knows the limits of GitHub and PyPI before it sends anything."""

import hashlib
from datetime import UTC, datetime, timedelta

import pytest
from forge.faulty_forge import push
from forge.rehearsal import CHECKOUT, job, packages, rehearse, uses

PUBLISH = uses("pypa/gh-action-pypi-publish", {})
WHEEL = "demo_pkg-1.0-py3-none-any.whl"
ONE_FILE_FOR_EACH_CELL = job(
    "echo ${{ matrix.n }} > f${{ matrix.n }}",
    uses("softprops/action-gh-release", {"files": "f*"}),
    strategy={"matrix": {"n": [1, 2]}, "max-parallel": 1},
)


def has_sent_nothing(remote):
    return remote.count("GET") == len(remote.requests)


def drafts(remote):
    return [release["draft"] for release in remote.releases.values()]


def test_a_partly_built_release_is_not_sealed(project, remote):
    remote.immutable_releases = True
    rehearse(project, ONE_FILE_FOR_EACH_CELL, "--matrix", "n=1")
    output = push(project, "--yes", "--force", status=1)
    assert "run 1 ran only some of its cells or jobs, and the repository's releases are immutable" in output
    assert has_sent_nothing(remote)

    assert "as the new draft" in push(project, "--yes", "--draft")
    assert drafts(remote) == [True]
    rehearse(project, None, "--matrix", "n=2")
    push(project, "--yes", status=1)
    push(project, "--yes", "--complete")
    assert drafts(remote) == [False] and [name for name, _ in remote.files()] == ["f1", "f2"]
    assert push(project, "--yes").count("is there already") == 2


def test_a_failed_run_is_sealed_only_where_releases_can_change(project, remote):
    rehearse(project, job(*ONE_FILE_FOR_EACH_CELL["steps"], "false"), status=1)
    remote.is_admin = False
    assert "did not succeed, and this token cannot tell" in push(project, "--yes", "--force", status=1)
    remote.inject("GET /immutable", 403)
    assert "this token cannot tell" in push(project, "--yes", "--force", status=1)
    assert has_sent_nothing(remote)
    remote.is_admin = True
    push(project, "--yes", "--force")
    assert drafts(remote) == [False]


def test_a_draft_is_published_only_with_every_file(project, remote):
    remote.immutable_releases = True
    rehearse(project, ONE_FILE_FOR_EACH_CELL)
    remote.inject("POST /up", None, "lose the others")
    assert "f1 was removed or changed during the push" in push(project, "--yes", status=1)
    unfinished = remote.add_asset(1, "theirs", b"", state="starter")
    assert "the upload of theirs is not finished" in push(project, "--yes", status=1)
    assert drafts(remote) == [True]
    del remote.assets[unfinished]
    push(project, "--yes")
    assert drafts(remote) == [False] and len(remote.files()) == 2


def test_what_github_would_refuse(project, remote):
    rehearse(project, ONE_FILE_FOR_EACH_CELL)
    number = remote.add_release(tag_name="v1", immutable=True)
    remote.add_asset(number, "f1", b"other")
    assert "is immutable, and cannot take f1 and f2" in push(project, "-y", "--force", "--clobber", status=1)

    remote.releases[number]["immutable"], remote.page_size = False, 500
    for other in range(999):
        remote.add_asset(number, f"other{other}", b"x")
    assert "would have 1001 assets" in push(project, "--yes", "--clobber", status=1)

    remote.releases.clear()
    notes = uses("softprops/action-gh-release", {"body_path": "notes"})
    rehearse(project, job("python3 -c 'print(\"n\" * 124_990)' > notes", notes))
    assert "limit of 125,000 characters" in push(project, "--yes", status=1)
    assert has_sent_nothing(remote)


@pytest.fixture
def on_pypi(project, remote):
    """Return a function that makes a dry run for PyPI, whose list of files comes from the fake server."""
    del project.env["TWINE_REPOSITORY_URL"]
    project.env["WHEELMILL_PYPI_INDEX"] = f"{remote.url}/simple"

    def dry_run(*files, status):
        remote.pypi_files = list(files)
        return push(project, "--dry-run", status=status)

    return dry_run


def pypi_file(name, days=0, size=1, data=b""):
    uploaded = datetime.now(UTC) - timedelta(days=days, hours=1)
    return {
        "filename": name,
        "size": size,
        "hashes": {"sha256": hashlib.sha256(data).hexdigest()},
        "upload-time": uploaded.strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
    }


def test_what_pypi_already_has(project, remote, on_pypi):
    rehearse(project, job(CHECKOUT, "python3 make_dist.py 1.0; rm dist/*.gz", PUBLISH))
    on_pypi(status=0)
    on_pypi(pypi_file("demo_pkg-0.9.tar.gz", days=99), pypi_file("demo_pkg-1.0.tar.gz", days=13), status=0)
    assert "first uploaded 14 days ago" in on_pypi(pypi_file("demo_pkg-1.0.0.tar.gz", days=14), status=1)
    push(project, "--dry-run", "--force")
    assert "a different file of that name" in on_pypi(pypi_file(WHEEL), status=1)
    assert "was sent before" in on_pypi(pypi_file(WHEEL, days=99, data=packages(project)[WHEEL]), status=0)
    assert "over 10 GiB" in on_pypi(pypi_file("demo_pkg-0.9.tar.gz", size=10 << 30), status=1)
    on_pypi(pypi_file("demo_pkg-0.9.tar.gz", size=11 << 30), status=0)
    remote.inject("GET /simple", 503)
    assert "were not checked" in on_pypi(pypi_file(WHEEL), status=0)


def test_what_pypi_refuses_in_a_file(project, on_pypi):
    rehearse(project, job(CHECKOUT, "python3 make_dist.py 1.0; truncate -s 101M dist/*.gz", PUBLISH))
    assert "demo_pkg-1.0.tar.gz: over 100 MiB" in on_pypi(status=1)
    on_pypi(pypi_file("demo_pkg-0.9.tar.gz", size=200 << 20), status=0)

    by_url = "sed -i 's|Requires-Python: >=3.9|Requires-Dist: x @ https://x.invalid/x.whl|' make_dist.py"
    rename = f"mv dist/{WHEEL} dist/Demo.Pkg-1.0-py3-none-linux_ppc64le.whl"
    rehearse(project, job(CHECKOUT, f"{by_url}; python3 make_dist.py 1.0; rm dist/*.gz; {rename}", PUBLISH))
    output = on_pypi(status=1)
    for reason in ("the platform linux_ppc64le", 'start with "demo_pkg-"', "a requirement on x by its URL"):
        assert reason in output
