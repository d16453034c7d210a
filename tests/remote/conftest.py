import os
import shutil
from pathlib import Path

import pytest
from remote.cells import Cells
from remote.servers import run_cache_service, run_minio, run_nginx


@pytest.fixture(scope="session")
def minio(need, tmp_path_factory):
    """`./dev test` installs MinIO if micromamba is available."""
    installed = Path(__file__).parents[2] / "build/stores/bin"
    program = need(shutil.which("minio", path=f"{installed}:{os.environ['PATH']}"), "minio")
    with run_minio(program, tmp_path_factory.mktemp("minio")) as make_store:
        yield make_store


@pytest.fixture(scope="session")
def nginx(need, tmp_path_factory):
    program = need(shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin"), "nginx")
    with run_nginx(program, tmp_path_factory.mktemp("nginx")) as make_store:
        yield make_store


@pytest.fixture
def s3(minio):
    return minio()


@pytest.fixture
def webdav(nginx):
    return nginx()


@pytest.fixture
def github(need, project):
    need(shutil.which("node"), "node")
    with run_cache_service(project) as store:
        yield store


@pytest.fixture(params=["s3", "webdav", "github"])
def store(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["s3", "github"])
def store_with_claims(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def cells(build, tmp_path):
    made = Cells(build, tmp_path)
    yield made
    for cell in made.made:
        cell.kill()
    # ninja gives each compile its own process group, so a held compile outlives its killed cell.
    for hold in tmp_path.glob("hold-*"):
        hold.unlink()
