"""Tests `matrix` with each kind of location that may already have wheels."""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from cli.scratch_project import WORKFLOW
from forge.rehearsal import CHECKOUT, job, rehearse, uses

sys.path.append(str(Path(__file__).parent.parent / "wheel"))
from wheel_maker import make_wheel

CHOICE = ["--torch", "2.8", "--cuda", "12.6,12.8", "--python", "3.12"]
TAG = "cp312-cp312-linux_x86_64"
BUILT = f"demo-1.1+cu128torch2.8-{TAG}.whl"
OLDER = f"demo-1.0+cu126torch2.8-{TAG}.whl"
BOTH = ["cu126torch2.8", "cu128torch2.8"]


def missing(project, *arguments):
    return [
        cell["label"] for cell in project.json("matrix", *CHOICE, "--missing-from", *arguments)["include"]
    ]


@pytest.fixture
def wheels(project):
    for version in ("1.1+cu128torch2.8", "1.0+cu126torch2.8"):
        make_wheel(project.repo / "dist", version=version, tag=TAG)


@pytest.fixture
def site(project):
    """An HTTP server that serves `site.pages`, and records the tokens that it receives."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.tokens.add(self.headers["Authorization"])
            page = server.pages.get(self.path.partition("?")[0], 404)
            self.send_response(page if isinstance(page, int) else 200)
            self.end_headers()
            self.wfile.write((page if isinstance(page, str) else json.dumps(page)).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pages, server.tokens, server.url = {}, set(), f"http://127.0.0.1:{server.server_port}"
        project.env |= {"GITHUB_API_URL": server.url, "GH_TOKEN": "", "GITHUB_TOKEN": ""}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_workflow_takes_the_cells_and_the_documented_condition_skips_none(project, wheels):
    matrix = "fromJSON(vars.CELLS)"
    wheel = job("echo", strategy={"matrix": f"${{{{ {matrix} }}}}"}) | {"if": f"{matrix}.include[0]"}
    project.commit({WORKFLOW: json.dumps({"on": "push", "jobs": {"wheel": wheel, "other": job("echo")}})})
    for arguments, count in ((CHOICE, 2), ([*CHOICE, "--cuda", "12.8", "--missing-from", "dist"], 0)):
        cells = project.call("matrix", *arguments, stderr=subprocess.PIPE)
        assert cells.count("\n") == 1
        planned = project.json("plan", "--var", f"CELLS={cells}")["jobs"]
        assert [cell["matrix"] for cell in planned if cell["id"] == "wheel"] == json.loads(cells)["include"]
        assert len(planned) == count + 1


def test_github_s_limit(project):
    assert "but GitHub allows at most 256" in project.call("matrix", "--cuda", "all,cpu", status=2)
    assert len(project.json("matrix", "--cuda", "all,cpu", "--limit", "256")["include"]) == 256
    assert "from 1 to 256" in project.call("matrix", "--limit", "-1", status=2)


def test_the_version_is_the_given_one_or_the_project_s_or_the_newest(project, wheels):
    assert missing(project, "dist") == BOTH[:1]
    assert missing(project, "dist", "--project-version", "1.0") == BOTH[1:]
    make_wheel(project.repo / "dist", project="other")
    assert "one of demo and other" in project.call("matrix", "--missing-from", "dist", status=2)
    assert missing(project, "dist", "--project", "Demo") == BOTH[:1]
    project.write(
        {"setup.py": "setup(name='demo', version=read())", "demo/__init__.py": "__version__ = '1.2'"}
    )
    assert missing(project, "dist") == BOTH


def test_a_local_release(project, wheels):
    rehearse(project, job(CHECKOUT, uses("softprops/action-gh-release", {"files": "dist/*"})))
    assert (
        missing(project, "v1") == missing(project, "release:v1") == missing(project, "release:") == BOTH[:1]
    )
    assert missing(project, "release:v2") == BOTH
    assert "neither a directory nor" in project.call("matrix", "--missing-from", "v2", status=2)


def test_our_own_index_served_and_written(project, wheels):
    with project.running("serve", "dist", "--port", "0", stderr=subprocess.DEVNULL) as server:
        url = next(word for word in server.stdout.readline().split() if word.startswith("http"))
        for path in ("", "simple/", "simple", "simple/demo/", "cu128-torch2.8/"):
            assert missing(project, url + path) == BOTH[:1]
        assert missing(project, url + "simple/", "--project", "absent") == BOTH
    project.call("index", "dist", "--base-url", "https://example.com/files", "--output", "site")
    for place in ("site", (project.repo / "site/simple").as_uri(), "site/simple/demo/index.html"):
        assert missing(project, place, "--project", "demo") == BOTH[:1]


def test_pages_of_links(project, site):
    link = f'<a href="../../x/{BUILT.replace("+", "%2B")}#sha256=0">wheel</a>'
    site.pages = {
        "/links.html": link,
        "/simple/": "<a href='demo/'>demo</a>",
        "/simple/demo/": link,
        "/closed": 403,
    }
    assert missing(project, f"{site.url}/links.html") == missing(project, f"{site.url}/simple/") == BOTH[:1]
    assert "there is no page" in project.call("matrix", "--missing-from", f"{site.url}/simpel/", status=2)
    refused = project.call(
        "matrix", "--missing-from", site.url.replace("//", "//me:hush@") + "/closed", status=2
    )
    assert "status 403" in refused and "hush" not in refused


def test_releases_on_github(project, site):
    def release(tag, name, state="uploaded"):
        return {"tag_name": tag, "assets": [{"name": name, "state": state}]}

    broken = release("v3", BUILT, "starter")
    site.pages["/repos/o/r/releases/tags/v1"] = release("v1", OLDER)
    site.pages["/repos/o/r/releases"] = [broken, release("draft", BUILT), release("v1", OLDER)]
    assert missing(project, "github:o/r@v1") == BOTH[1:]
    assert missing(project, "github:o/r") == missing(project, "github:o/r@draft") == BOTH[:1]
    assert missing(project, "github:o/r@v3") == missing(project, "github:o/r@v4") == BOTH
    assert "check the repository's name" in project.call(
        "matrix", "--missing-from", "github:o/x@v1", status=2
    )
    assert site.tokens == {None}
    project.env["GH_TOKEN"] = "mine"
    missing(project, "github:o/r@v1")
    assert site.tokens == {None, "Bearer mine"}
