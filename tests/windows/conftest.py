import shutil

import pytest
from remote.conftest import github, minio, s3  # noqa: F401
from windows.jobs import Jobs, kernel
from windows.machine import PROGRAMS, run_machine


@pytest.fixture(scope="session")
def windows_programs(need, build):
    need(shutil.which("wine"), "wine")
    need((build / "libexec/wheelmill/windows-x86_64").is_dir(), "a build with mingw-w64")
    need((PROGRAMS / "installed").exists(), "the Windows programs that `./dev test` installs")
    return PROGRAMS


@pytest.fixture(scope="session")
def machine(windows_programs, tmp_path_factory):
    with run_machine(tmp_path_factory.mktemp("windows")) as running:
        yield running


@pytest.fixture
def new_jobs(machine, build, tmp_path):
    """Jobs with an empty cache, whose first hits are therefore compiled again."""
    made = Jobs(machine, build, tmp_path)
    yield made
    for job in made.made:
        for process in job.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="session")
def trusting_home(machine, build, tmp_path_factory):
    jobs = Jobs(machine, build, tmp_path_factory.mktemp("trusting"))
    for name in ("a", "b"):
        jobs(
            name,
            files={"first": kernel("first")},
            flags="-arch=compute_75 -code=sm_75 -gencode arch=compute_86,code=sm_86",
        ).build()
    return jobs.directory / "home"


@pytest.fixture
def jobs(new_jobs, trusting_home):
    """Jobs whose cache has the verdict that the toolkit's results can be reused."""
    shutil.copytree(trusting_home, new_jobs.directory / "home")
    return new_jobs
