"""An HTTP proxy that records the requests to a store, and makes some of them fail."""

import contextlib
import http.client
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    method: str
    path: str
    body: bytes

    def names(self, text):
        """GitHub's service has the name in the body."""
        return text in self.path or (self.method == "POST" and text.encode() in self.body)

    @property
    def writes(self):
        return self.method == "PUT" or self.path.endswith(("CreateCacheEntry", "FinalizeCacheEntryUpload"))


class Handler(BaseHTTPRequestHandler):
    def forward(self):
        proxy = self.server
        request = Request(
            self.command, self.path, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        )
        proxy.requests.append(request)
        fault = proxy.fault(request)
        if fault == "stall":
            return proxy.closing.wait()
        if isinstance(fault, int):
            return self.answer(fault, b"", {"Retry-After": "1"} if fault == 429 else {})

        with contextlib.closing(http.client.HTTPConnection(proxy.target.removeprefix("http://"))) as server:
            server.request(self.command, self.path, request.body, dict(self.headers))
            response = server.getresponse()
            body = response.read()
        if request.method == "POST":
            body = body.replace(proxy.target.encode(), proxy.origin.encode())
        if response.status == 200 and fault == "damage":
            body = body[:-1] + bytes([body[-1] ^ 1])
        if response.status == 200 and fault == "shorten":
            body = body[: len(body) // 2]
        self.answer(response.status, body, {}, breaks_off=response.status == 200 and fault == "break off")

    def answer(self, status, body, headers, breaks_off=False):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if breaks_off else body)

    do_GET = do_PUT = do_POST = forward

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def proxy_for(store):
    """Set the proxy's `fault` to a function of a Request. It returns None, a status, or one of "stall",
    "damage", "shorten" and "break off"."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as proxy:
        proxy.target, proxy.origin = store.origin, f"http://127.0.0.1:{proxy.server_port}"
        proxy.store = store.behind(proxy.origin)
        proxy.requests, proxy.fault, proxy.closing = [], lambda request: None, threading.Event()
        threading.Thread(target=proxy.serve_forever, args=[0.02]).start()
        try:
            yield proxy
        finally:
            proxy.closing.set()
            proxy.shutdown()
