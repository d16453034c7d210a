"""Tests `index` and `serve` with the real pip and uv."""

import contextlib
import functools
import hashlib
import http.client
import http.server
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import quote, urljoin, urlsplit

import pytest

sys.path.append(str(Path(__file__).parent.parent / "wheel"))
from wheel_maker import MACHINE, TAG, Wheelmill, install, make_wheel, read_zip

JSON = "application/vnd.pypi.simple.v1+json"
VERSIONS = [
    "1.0+cu128torch2.9",
    "1.1+cu128torch2.9",
    "1.1+pt28cu126",
    "1.1+cu122torch2.4cxx11abiFALSE",
    "1.1+cu122torch2.4cxx11abiTRUE",
    "1.1+rocm6.4torch2.9",
    "2.0+cpu",
]
INDEXES = {
    "cpu": ["2.0+cpu"],
    "cu122-torch2.4": ["1.1+cu122torch2.4cxx11abifalse"],
    "cu122-torch2.4-cxx11abifalse": ["1.1+cu122torch2.4cxx11abifalse"],
    "cu122-torch2.4-cxx11abitrue": ["1.1+cu122torch2.4cxx11abitrue"],
    "cu126-torch2.8": ["1.1+pt28cu126"],
    "cu128-torch2.9": ["1.0+cu128torch2.9", "1.1+cu128torch2.9"],
    "rocm6.4-torch2.9": ["1.1+rocm6.4torch2.9"],
    "simple": sorted(["1.1", *map(str.lower, VERSIONS)]),
}


@pytest.fixture
def mill(build, tmp_path):
    dist = tmp_path / "dist"
    for version in VERSIONS:
        make_wheel(dist, version=version, headers="Requires-Python: >=3.8,<4\nRequires-Dist: Pure.Part\n")
    make_wheel(dist, version="1.1+cu128torch2.9", tag=f"cp38-cp38-linux_{MACHINE}")
    make_wheel(dist / "deeper", project="pure_part", tag="py3-none-any")
    (dist / "demo-1.1.tar.gz").write_bytes(b"source")
    (dist / "notes.txt").write_text("not for the index")
    return Wheelmill(build, tmp_path)


@contextlib.contextmanager
def serving(mill, *arguments):
    command = [mill.program, "serve", "--port", "0", *arguments]
    with subprocess.Popen(command, cwd=mill.folder, env=mill.environment, stdout=subprocess.PIPE) as server:
        try:
            yield server.stdout.readline().decode().split()[-1]
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 130


@contextlib.contextmanager
def plain_web_server(folder):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def get(url, method="GET", **headers):
    parts = urlsplit(url)
    with contextlib.closing(http.client.HTTPConnection(parts.netloc, timeout=20)) as connection:
        connection.request(method, parts.path, headers={k.replace("_", "-"): v for k, v in headers.items()})
        response = connection.getresponse()
        return response.status, response.headers, response.read()


def installed_version(installer, folder, index, requirement="demo"):
    done = install(installer, folder, "--index-url", index, requirement)
    assert done.returncode == 0, done.stderr
    assert (folder / "pure_part").is_dir()
    return (folder / "demo/__init__.py").read_text().split("'")[1]


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_installers_get_the_right_wheel_from_serve(mill, tmp_path, installer):
    with serving(mill, "dist") as url:
        assert url.startswith("http://127.0.0.1:")
        assert installed_version(installer, tmp_path / "a", f"{url}cu128-torch2.9") == "1.1+cu128torch2.9"
        assert installed_version(installer, tmp_path / "b", f"{url}cu122-torch2.4/").endswith("abiFALSE")


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_installers_get_the_right_wheel_from_the_static_index(mill, tmp_path, installer):
    mill("index", "dist", "-o", "www/under/a/path")
    shutil.rmtree(tmp_path / "dist")
    with plain_web_server(tmp_path / "www") as url:
        index = f"{url}under/a/path/cu126-torch2.8/"
        assert installed_version(installer, tmp_path / "a", index) == "1.1+pt28cu126"
    index = (tmp_path / "www/under/a/path/simple").as_uri()
    assert installed_version(installer, tmp_path / "b", index, "demo==1.0+cu128torch2.9") == VERSIONS[0]


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_the_files_can_be_hosted_elsewhere(mill, tmp_path, installer):
    release = tmp_path / "assets/v1.1"
    release.mkdir(parents=True)
    for wheel in (tmp_path / "dist").rglob("*.whl"):
        shutil.copy(wheel, release)
    with plain_web_server(tmp_path) as url:
        mill("index", "dist", "--release", "v1.1", "--base-url", url + "assets/{tag}")
        assert not (tmp_path / "index/files").exists()
        assert installed_version(installer, tmp_path / "site", f"{url}index/cpu/") == "2.0+cpu"


def test_links_to_a_github_release(mill, tmp_path):
    assert "--release TAG" in mill("index", "dist", "--github", status=2).stderr
    name = f"demo-2.0+cpu-{TAG}.whl"
    (tmp_path / f"dist/{name}.metadata").write_text("published too")
    mill("index", "dist", "--github", "--repository", "octo/demo", "--release", 'v1+"x')
    [file] = json.loads((tmp_path / "index/cpu/demo/index.json").read_text())["files"]
    assert file["url"] == f"https://github.com/octo/demo/releases/download/v1%2B%22x/{quote(name)}"
    assert "core-metadata" in file
    assert "metadata" not in (tmp_path / "index/cu126-torch2.8/demo/index.html").read_text()


def test_each_pair_has_its_sub_index(mill):
    with serving(mill, "dist") as url:
        assert re.findall(r'<li><a href="(.*)/">', get(url)[2].decode()) == list(INDEXES)
        for index, versions in INDEXES.items():
            assert sorted(json.loads(get(f"{url}{index}/demo/", Accept=JSON)[2])["versions"]) == versions
            projects = json.loads(get(f"{url}{index}/", Accept=JSON)[2])["projects"]
            assert projects == [{"name": "demo"}, {"name": "pure-part"}]


def test_hashes_sizes_and_metadata(mill, tmp_path):
    wheel = tmp_path / f"dist/demo-2.0+cpu-{TAG}.whl"
    metadata = read_zip(wheel)["demo-2.0+cpu.dist-info/METADATA"]
    digest, metadata_digest = (hashlib.sha256(data).hexdigest() for data in (wheel.read_bytes(), metadata))
    with serving(mill, "dist") as url:
        page = f"{url}cpu/demo/"
        answer = json.loads(get(page, Accept=JSON)[2])
        assert answer["meta"] == {"api-version": "1.1"}
        [file] = answer["files"]
        address = urljoin(page, file.pop("url"))
        assert file == {
            "filename": wheel.name,
            "hashes": {"sha256": digest},
            "size": wheel.stat().st_size,
            "requires-python": ">=3.8,<4",
            "core-metadata": {"sha256": metadata_digest},
        }
        assert (get(address)[2], get(address + ".metadata")[2]) == (wheel.read_bytes(), metadata)
        assert get(address, "HEAD")[1]["Content-Length"] == str(file["size"])
        assert get(address, If_None_Match=f'"{digest}"')[0] == 304
        attributes = f'data-requires-python="&gt;=3.8,&lt;4" data-core-metadata="sha256={metadata_digest}"'
        assert f'#sha256={digest}" {attributes}' in get(page)[2].decode()


def test_negotiation_redirects_and_refusals(mill):
    html = "application/vnd.pypi.simple.v1+html"
    with serving(mill, "dist") as url:
        for accept, expected in {
            "*/*": "text/html; charset=utf-8",
            f"{JSON}, {html}; q=0.1, text/html; q=0.01": JSON,
            f"{JSON};q=0.2, {html}": html,
            "application/vnd.pypi.simple.latest+json, */*": JSON,
            "text/html;q=0, */*": JSON,
        }.items():
            assert get(f"{url}simple/", Accept=accept)[1]["Content-Type"] == expected
        assert get(f"{url}simple/", Accept="image/png")[0] == 406
        assert get(f"{url}simple/Pure_Part")[1]["Location"] == "/simple/pure-part/"
        assert get(f"{url}simple/", "POST")[0] == 405
        for path in (
            "cu999/",
            "simple/absent/",
            "simple/demo/x",
            "files/notes.txt",
            "files/../dist/notes.txt",
        ):
            assert get(url + path)[0] == 404
        port = urlsplit(url).port
        assert "Address already in use" in mill("serve", "dist", "--port", str(port), status=2).stderr
        # An idle client must not block other clients or the server's shutdown.
        idle = socket.create_connection(("127.0.0.1", port))
        assert get(url)[0] == 200
    idle.close()


def test_serve_notices_changes_in_its_directory(mill, tmp_path):
    def hashes():
        status, _, body = get(f"{url}cu130/demo/", Accept=JSON)
        return [file["hashes"]["sha256"] for file in json.loads(body)["files"]] if status == 200 else []

    with serving(mill, "dist") as url:
        assert hashes() == []
        for text in ("first", "and second"):
            wheel = make_wheel(tmp_path / "dist", {"demo/a": text}, version="3+cu130")
            assert hashes() == [hashlib.sha256(wheel.read_bytes()).hexdigest()]
        wheel.unlink()
        assert hashes() == []


def test_bad_files_are_named_and_text_stays_text(mill, tmp_path):
    dist = tmp_path / "dist"
    (dist / f"cut-1-{TAG}.whl").write_bytes(b"PK\3\4")
    make_wheel(dist, project="moved").rename(dist / f"moved-1.0+cu12torch2.9-{TAG}.whl")
    make_wheel(dist, project="odd", headers='Requires-Python: "><script>\n')
    make_wheel(dist / "twin", {"demo/more": "x"}, version="2.0+cpu")
    warnings = mill("index", "dist").stderr
    assert "it has no directory; it is left out" in warnings
    assert f"pip will refuse moved-1.0+cu12torch2.9-{TAG}.whl" in warnings
    assert f"two files are called demo-2.0+cpu-{TAG}.whl" in warnings
    assert "&quot;&gt;&lt;script&gt;" in (tmp_path / "index/simple/odd/index.html").read_text()


def test_the_page_gives_the_command_for_each_choice(mill, tmp_path, need):
    here = Path(__file__).parent
    modules = Path(os.environ.get("WHEELMILL_NODE_MODULES", here.parents[1] / "build/node/node_modules"))
    need((modules / "jsdom").is_dir(), "the packages of tests/package.json")

    def choose(*choices):
        command = [need(shutil.which("node"), "node"), here / "choose.cjs", tmp_path / "index/index.html"]
        return json.loads(subprocess.check_output([*command, *choices], env={"NODE_PATH": modules}))

    moved = f"moved-1.0+cu12torch2.9-{TAG}.whl"
    make_wheel(tmp_path / "dist", project="moved").rename(tmp_path / "dist" / moved)
    mill("index", "dist")
    first = choose()
    assert first["torch"] == ["2.9", "2.8", "2.4", "any"]
    assert (first["compute"], first["release"]) == (["CUDA 12.8", "ROCm 6.4"], ["1.1", "1.0"])
    assert "abi" not in first
    assert choose("torch=2.4", "abi=True")["command"] == (
        'pip install "demo==1.1+cu122torch2.4cxx11abitrue" '
        '--extra-index-url "https://example.org/wheels/cu122-torch2.4-cxx11abitrue/"'
    )
    assert choose("torch=2.4", "python=3.8")["torch"] == ["2.9"]
    assert (
        choose("project=moved")["command"] == f'pip install "https://example.org/wheels/files/{quote(moved)}"'
    )


def test_writing_again_touches_only_its_own_files(mill, tmp_path):
    index = tmp_path / "index"
    index.mkdir()
    for name in ("CNAME", "index.html"):
        (index / name).write_text("mine")
    assert "index/index.html is in the way" in mill("index", "dist", status=2).stderr
    assert (index / "index.html").read_text() == "mine"
    (index / "index.html").unlink()
    mill("index", "dist")
    (tmp_path / f"dist/demo-2.0+cpu-{TAG}.whl").unlink()
    mill("index", "dist")
    assert (index / "CNAME").exists()
    assert not (index / "cpu").exists() and not list(index.glob("files/*cpu*"))

    # When the index is inside the source directory, its copies must not keep a deleted wheel listed.
    mill("index", "dist", "-o", "dist")
    (tmp_path / f"dist/demo-1.1+pt28cu126-{TAG}.whl").unlink()
    mill("index", "dist", "-o", "dist")
    assert not list(tmp_path.glob("dist/**/*cu126*"))
    assert "no run has published a wheel" in mill("index", status=2).stderr


WORKFLOW = """
on: push
jobs:
  release:
    runs-on: ubuntu-latest
    permissions: {contents: write}
    steps:
      - uses: actions/checkout@v4
      - uses: softprops/action-gh-release@v2
        with: {files: "dist/**/*.whl"}
"""


def test_a_rehearsed_release_is_the_default_source(mill, tmp_path):
    project = tmp_path / "project"
    (project / ".github/workflows").mkdir(parents=True)
    (project / ".github/workflows/release.yml").write_text(WORKFLOW)
    (tmp_path / "dist").rename(project / "dist")
    subprocess.run(["git", "init", "--quiet", project], check=True)
    with serving(mill) as url:
        flags = ["--backend", "host", "--allow-root", "--repository", "octo/demo"]
        mill("run", project, "--ref", "refs/tags/v1.1", *flags)
        assert installed_version("uv", tmp_path / "site", f"{url}cu128-torch2.9/") == "1.1+cu128torch2.9"
    mill("index", "--github")
    page = (tmp_path / "index/cpu/demo/index.html").read_text()
    assert "https://github.com/octo/demo/releases/download/v1.1/demo-2.0%2Bcpu-" in page
    mill("index", "--release", "v2", status=2)
    assert Path(mill("wheel", "pick", "--project", "pure-part").stdout.strip()).is_file()
