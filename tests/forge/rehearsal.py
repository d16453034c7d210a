"""Helpers that run publishing workflows and read the results. Runs are offline, so nothing is uploaded."""

import json
import os
import shutil
import sys
from pathlib import Path

from cli.scratch_project import WORKFLOW

TOKEN = "${{ secrets.GITHUB_TOKEN }}"
CHECKOUT = {"uses": "actions/checkout@v4"}
TOOLS = Path(sys.executable).parent

# api METHOD PATH [CURL OPTIONS] prints the status, and leaves the body in `reply`.
API = """
api() {
  local method=$1 url=$2; shift 2
  [[ $url == http* ]] || url=$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/$url
  curl -sg -X "$method" -H "Authorization: Bearer $GITHUB_TOKEN" -oreply -Dhead -w '%{http_code}' "$@" "$url"
}
field() { python3 -c "import json; reply = json.load(open('reply')); print($1)"; }
"""


def job(*steps, **keys):
    steps = [{"run": step} if isinstance(step, str) else step for step in steps]
    return {"runs-on": "ubuntu-latest", "env": {"GITHUB_TOKEN": TOKEN}, "steps": steps, **keys}


def uses(action, inputs, **keys):
    return {"uses": f"{action}@v1", "with": inputs, **keys}


def add_tools(project, need, *names):
    """Put programs on the job's PATH. Look in this Python environment first, then on the test's PATH."""
    for name in names:
        found = need(shutil.which(name, path=f"{TOOLS}:{os.environ['PATH']}"), name)
        project.env["PATH"] = f"{Path(found).parent}:{project.env['PATH']}"


def rehearse(project, jobs, *arguments, tag="v1", on="push", file=WORKFLOW, status=0):
    """Commit a workflow with `jobs`, unless that is None. Run it for a tag and return the output."""
    if jobs is not None:
        project.commit({file: json.dumps({"on": on, "jobs": jobs if "steps" not in jobs else {"a": jobs}})})
    ref = ("--ref", f"refs/tags/{tag}") if tag else ()
    return project.call("run", file, "--offline", "--repository", "o/r", *ref, *arguments, status=status)


def releases(project):
    return {release["tag"]: release for release in project.json("release", "list")["releases"]}


def contents(files):
    return {file["name"]: Path(file["path"]).read_bytes() for file in files}


def assets(project, tag="v1"):
    return contents(releases(project)[tag]["assets"])


def packages(project):
    return contents(project.json("release", "list")["packages"])


# Usage: make_dist.py VERSION [TEXT]. Writes a valid wheel and sdist into `dist`.
MAKE_DIST = """
import base64, hashlib, io, os, sys, tarfile, zipfile
version, text = sys.argv[1], " ".join(sys.argv[2:])
metadata = f"Metadata-Version: 2.1\\nName: demo-pkg\\nVersion: {version}\\nRequires-Python: >=3.9\\n"
info = f"demo_pkg-{version}.dist-info"
files = {
    "demo.py": f"# {text}",
    f"{info}/METADATA": metadata,
    f"{info}/WHEEL": "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n",
}
digest = lambda data: base64.urlsafe_b64encode(hashlib.sha256(data.encode()).digest()).decode().rstrip("=")
record = [f"{name},sha256={digest(data)},{len(data)}\\n" for name, data in files.items()]
files[f"{info}/RECORD"] = "".join(record) + f"{info}/RECORD,,\\n"
os.makedirs("dist", exist_ok=True)
with zipfile.ZipFile(f"dist/demo_pkg-{version}-py3-none-any.whl", "w") as wheel:
    for name, data in files.items():
        wheel.writestr(zipfile.ZipInfo(name), data)
with tarfile.open(f"dist/demo_pkg-{version}.tar.gz", "w:gz") as sdist:
    for name, data in {"PKG-INFO": metadata, "demo.py": text}.items():
        entry = tarfile.TarInfo(f"demo_pkg-{version}/{name}")
        entry.size = len(data)
        sdist.addfile(entry, io.BytesIO(data.encode()))
"""
