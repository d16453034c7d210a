"""The GitHub Action: how it installs wheelmill, and what it does in whole workflows."""

import functools
import hashlib
import os
import re
import shutil
import subprocess
import threading
import zipfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from remote.cells import ROOT, sources, warnings_in

VERSION = re.search(r"project\(wheelmill VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
WHEEL = f"wheelmill-{VERSION}-py3-none-manylinux_2_28_{os.uname().machine}.whl"


@pytest.fixture(scope="module")
def wheel(build, tmp_path_factory):
    """The built programs, laid out as in the release wheel."""
    path = tmp_path_factory.mktemp("wheel") / WHEEL
    with zipfile.ZipFile(path, "w") as archive:
        for name in ("bin/wheelmill", "libexec/wheelmill/wheelmill-agent"):
            archive.write(build / name, f"wheelmill-{VERSION}.data/data/{name}")
        hook = "libexec/wheelmill/libwheelmill-hook.so"
        archive.write(build / hook, f"wheelmill-{VERSION}.data/data/{hook}", zipfile.ZIP_DEFLATED)
        archive.writestr(f"wheelmill-{VERSION}.data/data/bin/../../../../outside", "")
    return path


@pytest.fixture
def release(wheel, tmp_path):
    """A release on a local server. Yields its directory, and the variables that lead the action to it."""
    directory = tmp_path / f"site/owner/wheelmill/releases/download/v{VERSION}"
    directory.mkdir(parents=True)
    shutil.copy(wheel, directory)
    other = f"{'0' * 64}  wheelmill-{VERSION}-py3-none-manylinux_2_28_other.whl"
    (directory / "SHA256SUMS").write_text(
        f"{other}\n{hashlib.sha256(wheel.read_bytes()).hexdigest()}  {WHEEL}\n"
    )
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        url = f"http://127.0.0.1:{server.server_port}"
        yield directory, {"GITHUB_SERVER_URL": url, "GITHUB_ACTION_REPOSITORY": "owner/wheelmill"}
        server.shutdown()


def test_without_inputs_it_installs_the_checked_release(cells, github, release):
    cell = cells("a", github, **release[1])
    assert "is on for the later steps" in cell.call_action("main")
    assert shutil.which("wheelmill", path=cell.variables["PATH"])
    assert "No compile finished" in cell.call_action("post")
    assert list(cells.directory.rglob("outside")) == []


@pytest.mark.parametrize(("damaged", "problem"), [(WHEEL, "does not match"), ("SHA256SUMS", "has no wheel")])
def test_a_damaged_release_is_not_installed_and_the_job_continues(cells, github, release, damaged, problem):
    (release[0] / damaged).write_text("damaged")
    cell = cells("a", github, **release[1])
    [warning] = warnings_in(cell.call_action("main"))
    assert problem in warning
    assert "LD_PRELOAD" not in cell.variables
    assert cell.call_action("post") == ""


def test_a_wrong_input_fails_the_step(cells, github, wheel, build):
    cell = cells("a", github)
    for inputs, problem in (
        ({"path": wheel, "sha256": "0" * 64}, "which the input `sha256` does not list"),
        ({"path": "missing"}, "neither a wheel of wheelmill nor a directory"),
        ({"path": build, "remote": "bucket"}, 'invalid remote store "bucket"'),
        ({}, "needs the input `path`"),
    ):
        assert problem in cell.call_action("main", inputs, status=1)
    pinned = f"{'0' * 64}\n{hashlib.sha256(wheel.read_bytes()).hexdigest().upper()}"
    assert "is on" in cell.call_action("main", {"path": wheel, "sha256": pinned})


def test_it_keeps_the_credentials_of_another_store_from_later_steps(cells, s3):
    cell = cells("a", s3)
    cell.uses_action = True
    assert "uploaded 2 files" in cell.build("ninja && env")
    assert "    wheelmill: 2 compiled, 0 reused" in (cell.home / "STEP_SUMMARY").read_text()


def test_exec_in_a_later_step_uses_the_actions_store(cells, github):
    assert "uploaded 2 files" in cells("a", github).build("wheelmill exec --remote github -- ninja")


@pytest.mark.parametrize("flag", ["--remote-mode read", "--remote-scope other"])
def test_exec_does_not_use_the_actions_store_against_its_own_flags(cells, github, flag):
    output = cells("a", github).build(f"wheelmill doctor; wheelmill exec {flag} -- ninja")
    assert "this job has a store" in output
    assert "this build uses no remote store" in output
    assert "uploaded nothing" in output


def action_files():
    files = [ROOT / "action.yml", *(ROOT / "action").iterdir()]
    return {f"vendor/{file.relative_to(ROOT)}": file.read_text() for file in files}


def commit_job(project, commons, script, job=""):
    steps = f"""
        - uses: actions/checkout@v4
        - uses: ./vendor
          with: {{path: "{commons}"}}
        - run: {script}
        """
    project.commit_steps(steps, action_files() | sources(2), job=job)


def test_rerunning_a_failed_job_resumes_its_build(project, commons, need):
    need(shutil.which("node"), "node")
    commit_job(project, commons, """gcc -c k0.c && [ "$GITHUB_RUN_ATTEMPT" = 2 ] && gcc -c k1.c""")
    assert "1 compiled, 0 reused" in project.call("run", "--no-compile-cache", "--mount", commons, status=1)
    assert "1 compiled, 1 reused" in project.call("rerun", "--failed")


def test_under_run_it_leaves_the_runs_own_cache_alone(project, commons, need):
    need(shutil.which("node"), "node")
    commit_job(project, commons, "gcc -c k0.c")
    assert project.json("run", "--offline")["compiles"]["compiled"] == 1
    assert "this step does nothing" in project.call("run", "--offline")


def test_a_rehearsal_needs_no_copy_of_the_published_action(project):
    steps = (
        "- uses: actions/checkout@v4\n- uses: any-owner/wheelmill@v9\n  with: {mode: read}\n- run: gcc -c a.c"
    )
    project.commit_steps(steps, {"a.c": "int a;"})
    assert project.call("check") == "No findings in 1 file\n"
    assert project.json("run", "--offline")["compiles"]["compiled"] == 1


def test_check_and_actionlint_accept_the_step_that_init_adds(project, need):
    actionlint = need(
        shutil.which("actionlint", path=f"{ROOT}/build/stores/bin:{os.environ['PATH']}"), "actionlint"
    )
    shutil.copytree(
        ROOT / "examples/attention", project.repo, dirs_exist_ok=True, ignore=lambda *_: [".github"]
    )
    assert "takes OWNER/wheelmill@VERSION" in project.call("init", "--cache-action", "a: b", status=2)
    project.call("init", "--torch", "2.11", "--cache-action", f"owner/wheelmill@v{VERSION}")
    workflow = project.repo / ".github/workflows/wheels.yml"
    assert f"      - uses: owner/wheelmill@v{VERSION}\n" in workflow.read_text()
    assert project.call("check") == "No findings in 1 file\n"
    subprocess.run([actionlint, "-shellcheck=", "-pyflakes=", workflow], check=True)

    workflow.write_text(workflow.read_text().replace(f"      - uses: owner/wheelmill@v{VERSION}\n", ""))
    assert "[unshared-kernels]" in project.call("check")


def test_the_docs_name_this_version_of_the_action():
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
    assert {
        found for page in pages for found in re.findall(r"OWNER/wheelmill@v([\d.]+)", page.read_text())
    } == {VERSION}
