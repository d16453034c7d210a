"""Configuration that exists and cannot be read is an error, and never the same as having none."""

import pytest


@pytest.mark.parametrize(
    ("file", "command"),
    [
        (".config/wheelmill/config.toml", ["run"]),
        (".config/wheelmill/config.toml", ["check"]),
        (".config/act/actrc", ["run", "--act"]),
        (".config/pip/pip.conf", ["run"]),
    ],
)
@pytest.mark.parametrize("problem", ["closed directory", "closed file", "broken link"])
def test_unreadable_configuration_is_an_error(ordinary_project, file, command, problem):
    project = ordinary_project
    project.commit_steps("- run: echo @@ran")
    path = project.home / file
    if problem == "broken link":
        path.parent.parent.mkdir()
        path.parent.symlink_to("gone")
    else:
        project.write({file: ""}, project.home)
        (path if problem == "closed file" else path.parent).chmod(0)
    output = project.call(*command, status=2)
    assert f"cannot read {path}" in output
    assert "] @@ran" not in output
