"""A scratch repository in which to run wheelmill, as the current user or as an unprivileged user."""

import contextlib
import json
import os
import shutil
import subprocess
import textwrap

WORKFLOW = ".github/workflows/w.yml"
IDENTITY = ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "protocol.file.allow=always"]


class Project:
    def __init__(self, folder, binary, user):
        self.folder, self.binary, self.user = folder, binary, user
        self.repo, self.home, self.state = folder / "repo", folder / "home", folder / "state"
        self.env = os.environ | {
            "HOME": str(self.home),
            "WHEELMILL_HOME": str(self.state),
            "HOST_ONLY": "leak",
            "WHEELMILL_PYPI_INDEX": "none",
        }
        for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "WHEELMILL_CONFIG", "PYENV_ROOT"):
            self.env.pop(name, None)
        self.env["PATH"] = "/usr/local/bin:/usr/bin:/bin"
        if node := shutil.which("node"):
            self.env["PATH"] += ":" + os.path.dirname(os.path.realpath(node))
        self.prefix = []  # A command that wheelmill is started through.
        self.home.mkdir()
        self.repo.mkdir()

    def write(self, files, folder=None):
        for name, text in files.items():
            path = (folder or self.repo) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)

    def configure(self, text):
        self.write({".config/wheelmill/config.toml": textwrap.dedent(text)}, self.home)

    def git(self, *arguments, folder=None):
        command = ["git", "-c", "safe.directory=*", *IDENTITY, *map(str, arguments)]
        return subprocess.check_output(command, cwd=folder or self.repo, env=self.env, text=True).strip()

    def commit(self, files, folder=None):
        folder = folder or self.repo
        self.write(files, folder)
        if not (folder / ".git").exists():
            self.git("init", "--quiet", "--initial-branch=main", folder=folder)
        self.git("add", "--all", folder=folder)
        self.git("commit", "--quiet", "--allow-empty", "--message=A change", folder=folder)
        return self.git("rev-parse", "HEAD", folder=folder)

    def commit_steps(self, steps, files=None, job="", runs_on="ubuntu-latest"):
        """Commit a workflow of one job with these steps."""
        body = textwrap.indent(textwrap.dedent(job) + "\nsteps:\n" + textwrap.dedent(steps), "    ")
        return self.commit(
            {WORKFLOW: f"on: push\njobs:\n  a:\n    runs-on: {runs_on}\n{body}", **(files or {})}
        )

    def start(self, *arguments, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT):
        as_user = {}
        if self.user is not None:
            subprocess.run(["chown", "-hR", f"{self.user}:{self.user}", self.folder], check=True)
            as_user = {"user": self.user, "group": self.user, "extra_groups": []}
        return subprocess.Popen(
            [*self.prefix, self.binary, *map(str, arguments)],
            cwd=self.repo,
            env=self.env,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            text=True,
            errors="replace",
            **as_user,
        )

    @contextlib.contextmanager
    def running(self, *arguments, **streams):
        """Like `start`, but kills the process when the block ends."""
        with self.start(*arguments, **streams) as process:
            try:
                yield process
            finally:
                process.kill()

    def call(self, *arguments, status=0, stderr=subprocess.STDOUT):
        """Run wheelmill and return its output. `status` is the expected exit status; None means nonzero."""
        with self.running(*arguments, stderr=stderr) as process:
            output, errors = process.communicate(timeout=300)
        assert process.returncode > 0 if status is None else process.returncode == status, output + (
            errors or ""
        )
        return output

    def json(self, *arguments, status=0):
        return json.loads(self.call(*arguments, "--json", status=status, stderr=subprocess.PIPE))

    def marks(self, *arguments, status=0):
        """What follows "@@" in the lines that a run prints."""
        return marks_in(self.call("run", *arguments, status=status))


def marks_in(output):
    lines = (line.partition("] ")[2] for line in output.splitlines())
    return [line[2:].rstrip() for line in lines if line.startswith("@@")]


def read_until(process, text):
    """A process's output, up to the line that ends with the text."""
    output = ""
    while not output.rstrip().endswith(text) or "* Run" in output.splitlines()[-1]:
        line = process.stdout.readline()
        assert line, output
        output += line
    return output
