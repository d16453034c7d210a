import pytest
from forge.faulty_forge import TOKEN, FaultyForge
from forge.rehearsal import MAKE_DIST


@pytest.fixture
def remote(project):
    """Start a fake server, and point every URL that a push could use at it."""
    with FaultyForge() as forge:
        for name in [name for name in project.env if name.upper().endswith("_PROXY")]:
            del project.env[name]
        project.env |= {"GITHUB_API_URL": forge.url, "GH_TOKEN": TOKEN, "GITHUB_TOKEN": ""}
        project.env |= {
            "TWINE_REPOSITORY_URL": f"{forge.url}/legacy/",
            "TWINE_USERNAME": "u",
            "TWINE_PASSWORD": "p",
        }
        project.write({"make_dist.py": MAKE_DIST})
        yield forge
        forge.shutdown()
    assert not any(left for _, left in forge.faults)
