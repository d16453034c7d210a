"""A fake server on the loopback that fails when a test tells it to.

It simulates GitHub's releases API, and a package index that rejects every file name it already has.
It shares no code with wheelmill's forge, so that the two cannot share a mistake.
"""

import email
import hashlib
import itertools
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TOKEN = "the-users-own-token"


def push(project, *arguments, status=0):
    output = project.call("release", "push", "v1", "--pause", "0", *arguments, status=status)
    assert TOKEN not in output
    return output


class FaultyForge(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = self.upload_url = f"http://127.0.0.1:{self.server_port}"
        self.releases, self.assets, self.packages, self.tags = {}, {}, {}, {}
        self.ids = itertools.count(1)
        self.faults, self.requests = [], []
        self.digests, self.page_size = True, 2
        self.immutable_releases, self.is_admin, self.pypi_files = False, True, []
        self.closed_until, self.too_early = 0.0, []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def inject(self, pattern, *faults):
        """Apply these faults in order to the next requests that match "METHOD PATH". None means no fault."""
        self.faults.append((pattern, list(faults)))

    def count(self, pattern):
        return sum(bool(re.match(pattern, request)) for request in self.requests)

    def files(self):
        return sorted((asset["name"], asset["data"]) for asset in self.assets.values())

    def add_release(self, **fields):
        number = next(self.ids)
        self.releases[number] = {"id": number, "body": "", "draft": False, "html_url": "the-page", **fields}
        return number

    def add_asset(self, release, name, data, state="uploaded"):
        number = next(self.ids)
        self.assets[number] = {"id": number, "release": release, "name": name, "data": data, "state": state}
        return number

    def show_release(self, number):
        return self.releases[number] | {"upload_url": f"{self.upload_url}/up/{number}{{?name,label}}"}

    def show_asset(self, number):
        asset = dict(self.assets[number])
        data = asset.pop("data")
        return asset | {
            "size": len(data),
            "digest": f"sha256:{hashlib.sha256(data).hexdigest()}" if self.digests else None,
        }


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def reply(self, status, body=b"", headers=None):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), "Connection": "close", **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def handle_request(self):
        forge, parts = self.server, urlsplit(self.path)
        self.query = dict(parse_qsl(parts.query))
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.line = f"{self.command} {parts.path.removeprefix('/repos/o/r')}"
        self.close_connection = True
        forge.requests.append(self.line)
        if time.time() < forge.closed_until:
            forge.too_early.append(self.line)
        self.fault = next(
            (left.pop(0) for key, left in forge.faults if left and re.match(key, self.line)), None
        )
        if isinstance(self.fault, int):
            return self.reply(self.fault, b"<html>A fault</html>")
        if self.fault == "retry-after":
            forge.closed_until = time.time() + 1
            return self.reply(
                403, {"message": "You have exceeded a secondary rate limit"}, {"Retry-After": 1}
            )
        if self.fault == "hang up":
            return None
        status, body, *headers = self.answer()
        if self.fault == "last of the limit":
            forge.closed_until = int(time.time()) + 2
            headers = [{"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": forge.closed_until}]
        if self.fault == "half done":
            return self.reply(502)
        return None if self.fault == "lose the reply" else self.reply(status, body, *headers)

    do_GET = do_POST = do_PATCH = do_DELETE = handle_request

    def page(self, items):
        end = int(self.query.get("page", 1)) * self.server.page_size
        link = {"Link": '<next>; rel="next"'} if end < len(items) else {}
        return 200, items[end - self.server.page_size : end], link

    def take_package(self):
        form = email.message_from_bytes(
            f"Content-Type: {self.headers['Content-Type']}\n\n".encode() + self.body
        )
        file = next(part for part in form.walk() if part.get_filename())
        if file.get_filename() in self.server.packages:
            return 409, b""
        self.server.packages[file.get_filename()] = file.get_payload(decode=True)
        return 200, b""

    def take_asset(self, release):
        forge, name = self.server, self.query["name"]
        if forge.releases[release].get("immutable"):
            return 422, {"message": "Cannot upload assets to an immutable release."}
        if self.fault == "lose the others":
            forge.assets.clear()
        if any((asset["release"], asset["name"]) == (release, name) for asset in forge.assets.values()):
            return 422, {
                "message": "Validation Failed",
                "errors": [{"field": "name", "code": "already_exists"}],
            }
        data = self.body[::-1] if self.fault == "damage" else self.body
        state = "starter" if self.fault == "half done" else "uploaded"
        return 201, forge.show_asset(forge.add_asset(release, name, data, state))

    def answer(self):
        forge = self.server
        if self.line == "POST /legacy/":
            return self.take_package()
        if self.line == "GET /simple/demo-pkg/":
            return (200, {"files": forge.pypi_files}) if forge.pypi_files else (404, b"")
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials"}
        match [int(part) if part.isdigit() else part for part in re.split(" /|/", self.line)]:
            case ["GET "]:
                return 200, {"permissions": {"admin": forge.is_admin}}
            case ["GET", "immutable-releases"] if forge.immutable_releases and forge.is_admin:
                return 200, {"enabled": True}
            case ["GET", "releases"]:
                return self.page([forge.show_release(number) for number in forge.releases])
            case ["POST", "releases"]:
                return 201, forge.show_release(forge.add_release(**json.loads(self.body)))
            case ["GET", "releases", "tags", tag]:
                for number, release in forge.releases.items():
                    if release["tag_name"] == tag and not release["draft"]:
                        return 200, forge.show_release(number)
            case ["PATCH", "releases", number]:
                forge.releases[number] |= json.loads(self.body)
                forge.releases[number]["assets_when_changed"] = len(forge.assets)
                if forge.immutable_releases and not forge.releases[number]["draft"]:
                    forge.releases[number]["immutable"] = True
                return 200, forge.show_release(number)
            case ["GET", "releases", "assets", number]:
                return 200, forge.assets[number]["data"]
            case ["GET", "releases", release, "assets"]:
                return self.page(
                    [forge.show_asset(n) for n, asset in forge.assets.items() if asset["release"] == release]
                )
            case ["POST", "up", release]:
                return self.take_asset(release)
            case ["DELETE", "releases", "assets", number] if forge.assets.pop(number, None):
                return 204, b""
            case ["GET", "git", "ref", "tags", tag] if tag in forge.tags:
                return 200, {"object": {"type": "tag", "sha": tag}}
            case ["GET", "git", "tags", tag]:
                return 200, {"object": {"type": "commit", "sha": forge.tags[tag]}}
        return 404, {"message": "Not Found"}
