"""A page in real Chromium, driven through drive.cjs."""

import contextlib
import json
import os
import subprocess
import time
from pathlib import Path

HERE = Path(__file__).parent
MODULES = Path(os.environ.get("WHEELMILL_NODE_MODULES", HERE.parents[1] / "build/node/node_modules"))


class Page:
    def __init__(self, driver):
        self.driver = driver

    def __call__(self, method, *arguments):
        """Call a method of Playwright's page."""
        print(json.dumps([method, *arguments], default=str), file=self.driver.stdin, flush=True)
        answer = json.loads(self.driver.stdout.readline())
        assert "error" not in answer, answer["error"]
        return answer["value"]

    def open(self, address, width=1280, height=800, colours="light"):
        self("goto", "about:blank")
        self("setViewportSize", {"width": width, "height": height})
        self("emulateMedia", {"colorScheme": colours})
        self("goto", address.as_uri() if isinstance(address, Path) else address)

    def each(self, selector, expression):
        """Return the value of a JavaScript expression for each matching element `e`."""
        return self(
            "evaluate", f"[...document.querySelectorAll({json.dumps(selector)})].map((e) => {expression})"
        )

    def texts(self, selector):
        return self.each(selector, "e.innerText.replace(/\\s+/g, ' ').trim()")

    def text(self, selector):
        return " ".join(self.texts(selector))

    def shows(self, selector, text):
        """Wait until the matching elements contain the text."""
        deadline = time.monotonic() + 30
        while text not in (shown := self.text(selector)):
            assert time.monotonic() < deadline, (
                f"{selector} lacks {text!r}: {shown[:500]!r} {self('trouble')}"
            )
            time.sleep(0.01)

    def press(self, *keys):
        for key in keys:
            self("keyboard.press", key)


@contextlib.contextmanager
def open_browser(node, chromium):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [node, HERE / "drive.cjs", chromium]
    with subprocess.Popen(command, env=os.environ | {"NODE_PATH": str(MODULES)}, **pipes) as driver:
        yield Page(driver)
