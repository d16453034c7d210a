"""Which runs read and write which entries, in the store and in the local cache."""

import pytest
from remote.faulty_proxy import proxy_for
from remote.servers import run_cache_service

BRANCH = {"GITHUB_EVENT_NAME": "push", "GITHUB_REF": "refs/heads/main"}
TAG = {"GITHUB_EVENT_NAME": "push", "GITHUB_REF": "refs/tags/v1"}
PULL_REQUEST = {"GITHUB_EVENT_NAME": "pull_request", "GITHUB_REF": "refs/pull/1/merge"}
AGAIN = "rm -f *.o && ninja"


def test_a_tag_uses_only_its_own_entries(cells, store):
    cells("main", store, **BRANCH).build()
    output = cells("tag", store, **TAG).build()
    assert "2 compiled, 0 reused" in output
    assert "only the entries of refs/tags/v1" in output
    assert "0 compiled, 2 reused" in cells("same", store, **TAG).build()
    assert "2 compiled" in cells("other", store, **TAG | {"GITHUB_REF": "refs/tags/v2"}).build()
    assert "0 compiled" in cells("trusting", store, **TAG, WHEELMILL_REMOTE_SCOPE="shared").build()


def test_a_download_does_not_reach_a_release_through_the_local_cache(cells, s3):
    cells("elsewhere", s3, **BRANCH).build()
    machine = cells("machine", s3, **BRANCH)
    assert "0 local, 2 remote" in machine.build()
    assert "0 compiled, 2 reused" in machine.build(AGAIN, "--remote", "none")
    machine.variables |= TAG
    for options in (["--remote", "none"], []):
        machine.output = ""
        assert "2 compiled, 0 reused" in machine.build(AGAIN, *options)


@pytest.mark.parametrize("trigger", [PULL_REQUEST, BRANCH | {"GITHUB_EVENT_NAME": "pull_request_target"}])
def test_a_pull_request_only_reads_s3(cells, s3, trigger):
    cells("main", s3, count=1, **BRANCH).build()
    with proxy_for(s3) as proxy:
        machine = cells("machine", proxy.store, **trigger)
        assert "not written to, because the run is for the event pull_request" in machine.build()
        assert machine.compiled() == ["k1.o"]
        assert not any(request.writes for request in proxy.requests)
        # A later job on the same self-hosted runner does not get its object either.
        machine.variables |= BRANCH
        machine.build(AGAIN)
        assert machine.compiled() == ["k1.o", "k1.o"]


def test_a_pull_request_writes_only_to_its_own_scope_on_github(cells, github, project):
    cells("main", github, count=1, **BRANCH).build()
    with run_cache_service(project, "--event", "pull_request") as scoped:
        assert "1 compiled, 1 reused" in cells("pull", scoped, **PULL_REQUEST).build()
        assert "0 compiled, 2 reused" in cells("again", scoped, **PULL_REQUEST).build()
    assert "1 compiled, 1 reused" in cells("later", github, **BRANCH).build()


@pytest.mark.parametrize(
    ("mode", "reads", "writes"), [("read", True, False), ("write-only", False, True), ("none", False, False)]
)
def test_the_jobs_cache_mode_is_honoured(cells, github, mode, reads, writes):
    with proxy_for(github) as proxy:
        assert f"the job's cache-mode is {mode}" in cells("a", proxy.store, ACTIONS_CACHE_MODE=mode).build()
        assert any(not request.writes for request in proxy.requests) == reads
        assert any(request.writes for request in proxy.requests) == writes
