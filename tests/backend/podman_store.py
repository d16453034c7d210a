"""Real podman with a private image store. The test files that use it share one store."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from backend.images import import_image, make_root

TOOLS, SMALL, REDIS = "localhost/tools", "localhost/small", "localhost/redis"


class Podman:
    def __init__(self, folder):
        self.folder = folder
        settings = folder / "storage.conf"
        settings.write_text(
            f'[storage]\ndriver = "overlay"\nrunroot = "{folder}/run"\ngraphroot = "{folder}/store"\n'
        )
        self.env = {"CONTAINERS_STORAGE_CONF": str(settings)}

    def __call__(self, *arguments):
        command = ["podman", *map(str, arguments)]
        return subprocess.run(
            command, env=os.environ | self.env, check=True, capture_output=True, text=True
        ).stdout

    def leftovers(self):
        return self("ps", "--all", "--quiet").split() + self("volume", "ls", "--quiet").split()


@pytest.fixture(scope="session")
def podman(need):
    need(os.geteuid() == 0, "root, for podman's networks")
    for program in ("podman", "busybox", "redis-server"):
        need(shutil.which(program), program)
    with tempfile.TemporaryDirectory(prefix="wm-", dir="/tmp") as name:
        folder = Path(name)
        engine = Podman(folder)
        cc1 = subprocess.check_output(["gcc", "-print-prog-name=cc1"], text=True).strip()
        make_root(
            folder / "tools",
            [
                "bash",
                "sh",
                "git",
                "getconf",
                "gcc",
                "as",
                cc1,
                "redis-cli",
                os.path.realpath(need(shutil.which("node"), "node")),
            ],
        )
        for node in (folder / "tools").rglob("node"):
            node.unlink()  # Keep only node's libraries.
        import_image(engine, folder / "tools", TOOLS, "ENV FROM_IMAGE=yes", "ENV PATH=/opt/image:/usr/bin")
        make_root(folder / "small", [])
        import_image(engine, folder / "small", SMALL)
        make_root(folder / "redis", ["redis-server", "redis-cli"])
        import_image(engine, folder / "redis", REDIS, 'CMD ["redis-server", "--protected-mode", "no"]')
        yield engine
        engine("rm", "--all", "--force", "--time=0")
        subprocess.run(["umount", folder / "store/overlay"], capture_output=True)


@pytest.fixture
def project(project, podman):
    project.env |= podman.env
    project.env["PATH"] += ":/usr/sbin"
    yield project
    assert podman.leftovers() == []
