"""`run` and `rerun` with a remote store."""

import shutil

import pytest
from cli.scratch_project import WORKFLOW
from remote.cells import sources

JOB = """
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: gcc -c k0.c && gcc -c k1.c && env
"""


@pytest.fixture
def project(project, s3):
    project.env |= s3.variables
    project.commit(
        {WORKFLOW: f"on: [push, pull_request]\njobs:\n  a:\n    strategy: {{matrix: {{n: [1, 2]}}}}{JOB}"}
        | sources(2)
    )
    return project


def forget_objects(project):
    shutil.rmtree(project.state / "objects")


@pytest.mark.parametrize("backend", [["--backend", "sandbox"], ["--backend", "host", "--allow-root"]])
def test_jobs_use_the_store_without_its_credentials(project, s3, backend):
    output = project.call("run", "--remote", s3.url, *backend)
    assert "uploaded 2 files" in output
    forget_objects(project)
    output += project.call("rerun")
    assert "Cache hits: 2 local, 2 remote." in output
    forget_objects(project)
    assert project.json("rerun")["remote_hits"] == 2
    forget_objects(project)
    assert project.json("rerun", "--remote", "none")["compiles"]["compiled"] == 2

    [secret] = s3.secrets
    assert secret not in output
    assert not any(
        secret.encode() in file.read_bytes() for file in project.state.rglob("*") if file.is_file()
    )


def test_the_store_comes_from_the_environment_or_the_configuration(project, s3):
    project.configure(f'[cache]\nremote = "{s3.url}"')
    assert "uploaded 2 files" in project.call("run")
    project.env["WHEELMILL_REMOTE"] = "none"
    assert "Remote store" not in project.call("run")
    project.configure('[cache]\nremote = "bucket"')
    assert "config.toml:2:10" in project.call("run", status=2)


def test_the_trust_rules_apply_to_a_rehearsal(project, s3):
    project.env["WHEELMILL_REMOTE"] = s3.url
    assert "uploaded nothing" in project.call("run", "--event", "pull_request")
    assert "uploaded 2 files" in project.call("run")
    assert project.json("run", "--ref", "refs/tags/v1")["compiles"]["compiled"] == 2


def test_a_jobs_cache_mode_and_offline_keep_it_from_the_store(project, s3):
    project.commit({WORKFLOW: f"on: push\njobs:\n  a:\n    cache-mode: read{JOB}"})
    assert "uploaded nothing" in project.call("run", "--remote", s3.url)
    assert "not used, because of --offline" in project.call("run", "--remote", s3.url, "--offline")
    assert not s3.directory.exists()
