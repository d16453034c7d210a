#!/usr/bin/env python3
"""Update src/workflow/action_releases.txt from the release tags on GitHub."""

import re
import subprocess
from pathlib import Path

# The built-in actions whose behaviour depends on the version.
REPOSITORIES = (
    "actions/checkout",
    "actions/download-artifact",
    "actions/setup-python",
    "actions/upload-artifact",
    "actions/upload-pages-artifact",
    "astral-sh/setup-uv",
)
COMMIT_DIGITS = 12
HEADING = (
    "# The commit of each release of some built-in actions. tools/list_action_releases.py writes this file."
)


def releases_of(repository: str) -> list[str]:
    listing = subprocess.check_output(
        ["git", "ls-remote", "--tags", f"https://github.com/{repository}"], text=True
    )
    # An annotated tag is listed twice. Its second line has the commit, and replaces the first.
    found = re.findall(r"^(\w+)\trefs/tags/v(\d+\.\d+\.\d+)(?:\^\{\})?$", listing, re.MULTILINE)
    commits = {version: commit[:COMMIT_DIGITS] for commit, version in found}
    versions = sorted(commits, key=lambda version: [int(number) for number in version.split(".")])
    return [f"{repository} v{version} {commits[version]}" for version in versions]


def main() -> None:
    lines = [HEADING, *(line for repository in REPOSITORIES for line in releases_of(repository))]
    (Path(__file__).parent.parent / "src/workflow/action_releases.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
