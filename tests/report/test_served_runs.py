"""Tests the run history and reports that `serve` shows, and who may see them."""

import contextlib
import http.client
import os
import socket
import subprocess

import pytest

pytestmark = pytest.mark.xdist_group("chromium")


@contextlib.contextmanager
def serving(project, *arguments):
    with project.running("serve", "--port", "0", *arguments) as server:
        yield int(server.stdout.readline().rpartition(":")[2].strip("/\n"))


def get(port, path, method="GET", address="127.0.0.1", **headers):
    with contextlib.closing(http.client.HTTPConnection(address, port, timeout=20)) as connection:
        connection.request(method, path, headers={k.replace("_", "-"): v for k, v in headers.items()})
        response = connection.getresponse()
        return response.status, response.read().decode()


def test_the_front_page_leads_to_each_report(project, page):
    with serving(project) as port:
        page.open(f"http://127.0.0.1:{port}/")
        page("click", "text=Runs and their reports")
        page.shows("#history", "There are no runs yet")

        project.commit_steps("- run: echo said in run $GITHUB_RUN_ID; exit ${{ vars.STATUS }}")
        project.call("run", "--var", "STATUS=0")
        project.call("run", "--var", "STATUS=1", status=1)
        page.open(f"http://localhost:{port}/runs/?limit=1")
        page("click", "text=Show older runs")
        page.shows("#history", "Run 1")
        assert page.each("#history .mark", "e.ariaLabel") == ["failed", "succeeded"]
        page("click", "text=Run 2")
        page("click", "text=Show in the log")
        page.shows("#rows", "said in run")
        page("click", "#up")
        page("click", "#up >> text=Wheels")
        page.shows("h1", "Find your wheel")

        assert "Run" in get(port, "/runs/latest")[1]
        assert get(port, "/runs")[0] == 301
        assert get(port, "/runs/1", "POST")[0] == 405
        for path in ("3", "1/", "1/logs/1-a.log", "history.db", "../runs/1", "%2e%2e", "1%00"):
            assert get(port, f"/runs/{path}")[0] == 404, path


@pytest.mark.parametrize("audience", ["me", "anyone"])
def test_runs_are_not_shown_for_an_unknown_host_header(project, audience):
    with serving(project, "--runs-for", audience, "--allow-host", "Builds.example") as port:
        for host in ("localhost:9000", "[::1]", socket.gethostname(), "builds.example:80"):
            assert get(port, "/runs/", Host=host)[0] == 200, host
        for host in ("other.example", "localhost.other.example", "127.0.0.1.other.example", "[", ""):
            assert get(port, "/runs/", Host=host)[0] == 403, host
            status, front = get(port, "/", Host=host)
            assert (status, "runs/" in front) == (200, False)
        assert get(port, "/runs/", X_Forwarded_For="192.0.2.1")[0] == (403 if audience == "me" else 200)


@pytest.mark.parametrize(
    ("audience", "mine", "theirs"), [("", 200, 403), ("anyone", 200, 200), ("nobody", 403, 403)]
)
def test_another_user_gets_wheels_but_no_runs(ordinary_project, audience, mine, theirs):
    project = ordinary_project
    if os.geteuid() != 0:
        pytest.skip("needs root")
    with serving(project, *(["--runs-for", audience] if audience else [])) as port:
        assert get(port, "/runs/")[0] == theirs
        assert get(port, "/simple/")[0] == 200
        curl = ["curl", "-q", "-s", "--noproxy", "*", "-w", "%{http_code}", f"http://127.0.0.1:{port}/runs/"]
        assert subprocess.check_output(curl, user=project.user, text=True).endswith(str(mine))


def test_the_owner_is_known_over_ipv6_too(project):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("needs IPv6")
    for host, addresses in [("::1", ["::1"]), ("::ffff:127.0.0.1", ["127.0.0.1", "::ffff:127.0.0.1"])]:
        with serving(project, "--host", host) as port:
            assert [get(port, "/runs/", address=one)[0] for one in addresses] == [200] * len(addresses)


def test_an_unknown_audience_is_refused(project):
    assert "me, anyone or nobody" in project.call("serve", "--runs-for", "all", status=2)
