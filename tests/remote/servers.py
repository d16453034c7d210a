"""Real stores for the tests: MinIO, nginx, and wheelmill's own cache service. All listen on the loopback."""

import contextlib
import hashlib
import json
import os
import socket
import subprocess
import time
import urllib.request
import uuid
from dataclasses import dataclass, field, replace
from pathlib import Path

TOKEN = "the-stores-own-token"
ACCESS_KEY, SECRET_KEY = "the-access-key", "the-secret-key"


@dataclass
class Store:
    url: str
    origin: str
    variables: dict = field(default_factory=dict)
    secrets: tuple = ()
    directory: Path | None = None  # Where the server keeps this store's files.

    def behind(self, origin):
        """The same store, reached through a proxy."""
        variables = {name: value.replace(self.origin, origin) for name, value in self.variables.items()}
        return replace(self, url=self.url.replace(self.origin, origin), origin=origin, variables=variables)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out waiting for the condition"
        time.sleep(0.02)
    return result


def answers(url):
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=5):
            return True
    except OSError:
        return False


@contextlib.contextmanager
def serving(command, ready_url, **options):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **options) as server:
        try:
            wait_until(lambda: server.poll() is not None or answers(ready_url))
            assert server.poll() is None, f"{command[0]} did not start"
            yield
        finally:
            server.terminate()


@contextlib.contextmanager
def run_minio(program, directory):
    """Yields a function that makes an empty store."""
    address = f"127.0.0.1:{free_port()}"
    (directory / "data/bucket").mkdir(parents=True)
    settings = {
        "HOME": str(directory),
        "MINIO_ROOT_USER": ACCESS_KEY,
        "MINIO_ROOT_PASSWORD": SECRET_KEY,
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    variables = {
        "AWS_ENDPOINT_URL": f"http://{address}",
        "AWS_ACCESS_KEY_ID": ACCESS_KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
        "AWS_EC2_METADATA_DISABLED": "true",
    }

    def make_store():
        prefix = f"a+prefix/{uuid.uuid4().hex}"
        files = directory / "data/bucket" / prefix
        return Store(f"s3://bucket/{prefix}", f"http://{address}", dict(variables), (SECRET_KEY,), files)

    command = [program, "server", "--quiet", "--address", address, directory / "data"]
    with serving(command, f"http://{address}/minio/health/cluster", env=settings):
        yield make_store


@contextlib.contextmanager
def run_nginx(program, directory):
    """Yields a function that makes an empty store. nginx ignores If-None-Match on a PUT."""
    address = f"127.0.0.1:{free_port()}"
    temporary = "".join(
        f"{kind}_temp_path tmp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (directory / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid; error_log error.log; events {{}}
        http {{
          access_log off; {temporary}
          server {{
            listen {address};
            location = /ready {{ return 204; }}
            location / {{
              if ($http_authorization != "Bearer {TOKEN}") {{ return 401; }}
              root data;
              dav_methods PUT;
              create_full_put_path on;
              client_max_body_size 0;
            }}
          }}
        }}""")

    def make_store():
        name, origin = uuid.uuid4().hex, f"http://{address}"
        variables = {"WHEELMILL_REMOTE_TOKEN": TOKEN}
        return Store(f"{origin}/{name}", origin, variables, (TOKEN,), directory / "data" / name)

    with serving(
        [program, "-p", directory, "-c", "nginx.conf", "-e", "error.log"], f"http://{address}/ready"
    ):
        yield make_store


@contextlib.contextmanager
def run_cache_service(project, *arguments):
    """Keeps one job of `wheelmill run` open, and yields the cache service of that job as a store."""
    lent = project.folder / f"service-{hashlib.sha256(repr(arguments).encode()).hexdigest()}"
    script = """
        const fs = require("fs");
        const lent = Object.entries(process.env).filter(([name]) => name.startsWith("ACTIONS_"));
        fs.writeFileSync(process.env.LENT + ".new", JSON.stringify(Object.fromEntries(lent)));
        fs.renameSync(process.env.LENT + ".new", process.env.LENT);
        setInterval(() => {}, 1000);"""
    if not (project.repo / ".git").exists():
        job = "{runs-on: ubuntu-latest, steps: [{uses: actions/checkout@v4}, {uses: ./lend}]}"
        project.commit(
            {
                ".github/workflows/w.yml": f"on: [push, pull_request]\njobs:\n  a: {job}\n",
                "lend/action.yml": "runs: {using: node20, main: main.js}",
                "lend/main.js": script,
            }
        )
    host = ("--backend", "host", "--allow-root", "--env", f"LENT={lent}")
    with project.running("run", *host, *arguments) as run:
        wait_until(lambda: run.poll() is not None or lent.exists())
        assert lent.exists(), run.stdout.read()
        variables = json.loads(lent.read_text())
        os.unlink(lent)
        origin = variables["ACTIONS_RESULTS_URL"].rstrip("/")
        yield Store("github", origin, variables, (variables["ACTIONS_RUNTIME_TOKEN"],))
