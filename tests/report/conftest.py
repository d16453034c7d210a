"""Fixtures of the tests that open reports in Chromium."""

import shutil

import pytest
from browser import MODULES, open_browser


@pytest.fixture(scope="session")
def chromium(need):
    need((MODULES / "playwright-core").is_dir(), "playwright-core")
    program = need(shutil.which("chromium") or shutil.which("chromium-browser"), "chromium")
    with open_browser(need(shutil.which("node"), "node"), program) as page:
        yield page


@pytest.fixture
def page(chromium):
    """Fail the test if the page throws, violates its security policy, opens a dialog or loads a file."""
    yield chromium
    assert chromium("trouble") == []
