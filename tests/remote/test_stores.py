"""Each kind of store works as a cache, and a store that fails costs one warning."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from remote.cells import warnings_in, write
from remote.faulty_proxy import proxy_for
from remote.servers import ACCESS_KEY, SECRET_KEY, Store, free_port


def test_a_second_machine_compiles_nothing(cells, store):
    first, second = cells("a", store), cells("b", store)
    output = first.build()
    assert "downloaded nothing, uploaded 2 files" in output
    assert "No other job has compiled these files" in output
    output = second.build("ninja && rm k0.o && ninja && env")
    assert "Cache hits: 1 local, 2 remote." in output
    assert "downloaded 2 files" in output
    assert warnings_in(first.output + output) == []
    assert second.compiled() == []
    assert second.objects() == first.objects()


def test_doctor_tests_the_store(cells, store):
    expected = "so jobs cannot split their files" if store.url.startswith("http") else "claims work"
    assert re.fullmatch(f"ok: .*{expected}", cells("a", store).doctor())
    assert "nothing was written" in cells("b", store).doctor("--remote-mode", "read")
    store.variables = {
        name: "wrong" if value in store.secrets else value for name, value in store.variables.items()
    }
    assert re.match(
        r"broken: .*cannot write to it: it answered with HTTP status 40[13]", cells("c", store).doctor()
    )


def test_a_missing_login_is_named(cells, s3, webdav):
    for store, variable in ((s3, "AWS_ACCESS_KEY_ID"), (webdav, "WHEELMILL_REMOTE_TOKEN")):
        store.variables = {name: value for name, value in store.variables.items() if "ENDPOINT" in name}
        assert f"{variable} is empty or not set" in cells(variable, store).doctor()


def test_a_missing_bucket_is_named(cells, s3):
    s3.url = "s3://other"
    [warning] = warnings_in(cells("a", s3).build())
    assert "NoSuchBucket" in warning


def test_a_session_token_is_sent_and_signed(cells, s3):
    answer = subprocess.check_output(
        [
            *("curl", "--silent", "--noproxy", "*", "--aws-sigv4", "aws:amz:us-east-1:sts"),
            *("--user", f"{ACCESS_KEY}:{SECRET_KEY}", "--data", "Action=AssumeRole&Version=2011-06-15"),
            s3.origin + "/",
        ],
        text=True,
    )
    names = {
        "ACCESS_KEY_ID": "AccessKeyId",
        "SECRET_ACCESS_KEY": "SecretAccessKey",
        "SESSION_TOKEN": "SessionToken",
    }
    s3.variables |= {f"AWS_{name}": re.search(f"<{tag}>(.*?)<", answer)[1] for name, tag in names.items()}
    s3.secrets = (s3.variables["AWS_SESSION_TOKEN"], s3.variables["AWS_SECRET_ACCESS_KEY"])
    assert "uploaded 2 files" in cells("a", s3).build("ninja && env")
    del s3.variables["AWS_SESSION_TOKEN"]
    assert len(warnings_in(cells("b", s3).build())) == 1


def test_cheap_compiles_stay_local_and_a_small_slow_file_is_shared(cells, webdav):
    # The assembler uses CPU time until it has had more than two seconds.
    slow = '#!/bin/sh\n(ulimit -t 3; while :; do :; done) 2>/dev/null\nexec /usr/bin/as "$@"\n'
    files = {f"cheap{n}.c": f"int cheap{n};" for n in range(5)} | {"small.c": "int small;", "slow/as": slow}
    script = "for f in cheap*.c; do gcc -c $f; done; gcc -Bslow -c small.c"
    with proxy_for(webdav) as proxy:
        first, second = cells("a", proxy.store), cells("b", proxy.store)
        for cell in (first, second):
            write(cell.project, files)
        assert "5 small files compiled too quickly" in first.build(script)
        proxy.requests.clear()
        assert "Cache hits: 0 local, 1 remote." in second.build(script)
        assert [request.method for request in proxy.requests] == ["GET", "GET"]


@pytest.mark.parametrize("fault", ["damage", "shorten", "break off"])
def test_a_bad_entry_is_a_miss(cells, store, fault):
    first = cells("a", store, GITHUB_RUN_ID="1")
    first.build()
    with proxy_for(store) as proxy:
        proxy.fault = lambda request: fault if request.method == "GET" else None
        second = cells("b", proxy.store, GITHUB_RUN_ID="2")
        assert len(warnings_in(second.build())) == 1
    assert len(second.compiled()) == 2
    assert second.objects() == first.objects()


def test_an_entry_that_is_damaged_in_the_store_is_replaced(cells, webdav):
    cells("a", webdav).build()
    one, other = sorted(webdav.directory.glob("*bundle*"))
    other.write_bytes(one.read_bytes())
    one.write_bytes(b"<html>Please log in</html>")
    [warning] = warnings_in(cells("b", webdav).build())
    assert "damaged" in warning
    assert "0 local, 2 remote" in cells("c", webdav).build()


def test_a_damaged_entry_in_githubs_cache_is_replaced_although_it_cannot_be_changed(cells, github, project):
    cells("a", github, GITHUB_RUN_ID="1").build()
    for entry in project.state.glob("**/entries/*/entry.json"):
        if "bundle" in entry.read_text():
            archive = entry.with_name("archive")
            archive.write_bytes(archive.read_bytes()[::-1])
    assert "uploaded 2 files" in cells("b", github, GITHUB_RUN_ID="2").build()
    assert "0 local, 2 remote" in cells("c", github, GITHUB_RUN_ID="3").build()


@pytest.mark.parametrize("status", [403, 500, 503])
def test_a_store_that_always_fails_costs_one_warning_and_few_requests(cells, store, status):
    with proxy_for(store) as proxy:
        proxy.fault = lambda request: status
        cell = cells("a", proxy.store, count=6)
        [warning] = warnings_in(cell.build())
        assert str(status) in warning
        assert len(cell.objects()) == 6
        assert "6 files could not be uploaded" in cell.output
        assert len([request for request in proxy.requests if not request.writes]) < 10


def test_a_full_store_is_still_read(cells, store):
    cells("a", store, count=1).build()
    with proxy_for(store) as proxy:
        proxy.fault = lambda request: 507 if request.writes else None
        output = cells("b", proxy.store, count=3).build()
        assert len(warnings_in(output)) == 1
        assert "2 compiled, 1 reused" in output
        assert sum(request.writes for request in proxy.requests) == 1


@pytest.mark.parametrize("status", [429, 502])
def test_a_passing_failure_loses_nothing(cells, store, status):
    with proxy_for(store) as proxy:
        failed = set()

        def fail_once(request):
            kind = (request.names("bundle"), request.writes)
            return None if kind in failed else failed.add(kind) or status

        proxy.fault = fail_once
        output = cells("a", proxy.store).build()
        assert "uploaded 2 files" in output
        assert ("rate limit was reached" in output) == (status == 429)
        failed.clear()
        output += cells("b", proxy.store).build()
        assert "0 local, 2 remote" in output
        assert warnings_in(output) == []


def test_a_store_that_stalls_or_is_gone_does_not_stop_the_build(cells, s3, webdav, github):
    gone = f"http://127.0.0.1:{free_port()}"
    with ExitStack() as proxies, ThreadPoolExecutor(4) as threads:
        builds = [cells("gone", Store(gone, gone), count=4)]
        for name, store in {"s3": s3, "webdav": webdav, "github": github}.items():
            proxy = proxies.enter_context(proxy_for(store))
            proxy.fault = lambda request: "stall"
            builds.append(cells(name, proxy.store, count=4))
        for cell, output in zip(builds, threads.map(lambda cell: cell.build(), builds), strict=True):
            assert len(warnings_in(output)) == 1
            assert len(cell.objects()) == 4


def test_verification_replaces_a_wrong_object_in_the_store(cells, webdav):
    # The assembler reads a file that is not in the cache key.
    files = {"tools/as": '#!/bin/sh\nexec /usr/bin/as $(cat "$HOME/flags") "$@"\n'}
    first, second, third = (cells(name, webdav, count=1) for name in "abc")
    for cell, flags in ((first, "--defsym wrong=1"), (second, ""), (third, "")):
        write(cell.project, files)
        write(cell.home, {"flags": flags})
    first.build()
    assert "verification failed" in second.start("ninja", "--verify-cache", "100").finish(status=1)
    assert "1 compiled, 0 reused" in third.build()
    assert b"wrong" not in third.objects()["k0.o"]


@pytest.mark.parametrize(
    ("url", "problem"),
    [
        ("https://user:hunter2@example.com/x", "must not have a login"),
        ("https://example.com/x?token=hunter2", "must not have a login"),
        ("ftp://example.com", "invalid remote store"),
        ("s3://", "invalid remote store"),
    ],
)
def test_a_bad_url_is_refused_before_the_build(cells, url, problem):
    cell = cells("a", Store(url, url, secrets=("hunter2",)))
    assert problem in cell.start().finish(status=2)
    assert cell.objects() == {}


def test_githubs_store_without_its_token_says_what_to_do(cells):
    cell = cells("a", Store("github", ""))
    cell.uses_action = False
    [warning] = warnings_in(cell.build())
    assert "only wheelmill's action" in warning
