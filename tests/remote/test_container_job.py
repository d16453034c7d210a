"""The action in a `container:` job. The steps are started as GitHub's runner starts them: with `exec` of the
container engine, whose own process gets the step's environment variables."""

import os
import shutil
import subprocess

import pytest
from backend.images import import_image, make_root
from backend.podman_store import podman  # noqa: F401 (a fixture)
from remote.cells import ROOT, saved_values, sources, write

pytestmark = pytest.mark.xdist_group("containers")


@pytest.fixture
def container(podman, build, tmp_path):  # noqa: F811
    """An image that has only the libcurl that Debian's git needs. The steps do not run as root."""
    cc1 = subprocess.check_output(["gcc", "-print-prog-name=cc1"], text=True).strip()
    libcurl = f"/usr/lib/{os.uname().machine}-linux-gnu/libcurl-gnutls.so.4"
    node = os.path.realpath(shutil.which("node"))
    make_root(
        tmp_path / "root", ["bash", "sh", "gcc", "as", cc1, node, libcurl, str(build / "bin/wheelmill")]
    )
    import_image(podman, tmp_path / "root", "localhost/job", "ENV PATH=/usr/bin")

    work = tmp_path / "work"
    write(work / "project", sources(2))
    (work / "_temp").mkdir()
    for name in ("ENV", "PATH", "STATE", "STEP_SUMMARY"):
        (work / "_temp" / name).touch()
    shutil.copytree(ROOT / "action", work / "action")
    for part in ("bin", "libexec"):
        shutil.copytree(build / part, work / "programs" / part)
    subprocess.run(["chown", "-R", "1001", work], check=True)
    options = ("--detach", "--network=host", "--user=1001", f"--volume={work}:/__w")
    # podman's own limits can be higher than this machine allows.
    limits = ("--ulimit=nofile=1024:1024", "--ulimit=nproc=4096:4096")
    name = podman("run", *options, *limits, "localhost/job", "tail", "-f", "/dev/null").strip()
    yield name, work, node
    podman("rm", "--force", "--time=0", name)


def test_every_shell_gets_the_cache_and_no_log_has_a_loader_error(container, podman, webdav):  # noqa: F811
    name, work, node = container
    files = {f"GITHUB_{each}": f"/__w/_temp/{each}" for each in ("ENV", "PATH", "STATE", "STEP_SUMMARY")}

    def run_step(*command, **own):
        state = {f"STATE_{key}": value for key, value in saved_values(work / "_temp/STATE").items()}
        variables = files | state | saved_values(work / "_temp/ENV") | own | {"RUNNER_TEMP": "/__w/_temp"}
        path = ":".join([*reversed((work / "_temp/PATH").read_text().split()), "/usr/bin"])
        passed = [f"--env={each}" for each in (*variables, f"PATH={path}", "HOME=/__w/_temp")]
        ran = subprocess.run(
            ["podman", "exec", "--workdir=/__w/project", *passed, name, *command],
            env=os.environ | podman.env | variables,
            capture_output=True,
            text=True,
        )
        assert (ran.returncode, ran.stderr) == (0, ""), ran.stdout
        return ran.stdout

    inputs = {"INPUT_PATH": "/__w/programs", "INPUT_REMOTE": webdav.url, "INPUT_TOKEN": webdav.secrets[0]}
    assert "is on" in run_step(node, "/__w/action/main.mjs", **inputs)
    assert run_step("sh", "-ec", "gcc -c k0.c; command -v bash") == "/usr/bin/bash\n"
    assert webdav.secrets[0] not in run_step("bash", "-ec", "gcc -c k1.c; env")
    assert "uploaded 2 files" in run_step(node, "/__w/action/post.mjs")
