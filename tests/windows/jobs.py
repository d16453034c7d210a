"""Windows jobs that build CUDA files as torch does, with the cache that wheelmill-cache.exe serves."""

import json
import ntpath
import subprocess
from collections import Counter

from remote.cells import write
from remote.servers import wait_until
from windows.machine import PROGRAMS, windows_path

FATBIN_MAGIC = bytes.fromhex("50ed55ba0100")
# Like torch's headers, this one has its own path in host code.
HEADER = """#pragma once
const char* report_error(const char* file, int line);
inline const char* where() { return report_error(__FILE__, __LINE__); }
constexpr int factor = 3;
"""


def kernel(name, code="*value *= factor;"):
    return f"""#include <library.h>
namespace {{
__global__ void hidden(int* value) {{ {code} }}
}}
const char* {name}(int* value) {{
  hidden<<<1, 1>>>(value);
  return where();
}}
"""


def ninja_file(names, nvcc, flags):
    """The rule is the one that torch writes on Windows."""
    command = f"$nvcc -MD -MF $out.d --use-local-env {flags} -c $in -o $out"
    rule = f"nvcc = {nvcc}\nrule cuda_compile\n  command = {command}\n"
    return rule + "".join(f"build {name}.obj: cuda_compile {name}.cu\n" for name in names)


def gpu_code(file):
    """Return the object's fatbin. Its header of 16 bytes ends with the size of the rest."""
    rest = file.read_bytes().split(FATBIN_MAGIC)[1]
    size = int.from_bytes(rest[2:10], "little")
    assert 0 < size <= len(rest) - 10
    return rest[10 : 10 + size]


class Job:
    """`include` is the directory of the job's Python, relative to the job, as the command line spells it."""

    def __init__(self, jobs, name, include, files, flags, variables):
        self.jobs, self.directory = jobs, jobs.directory / name
        self.project = self.directory / "project"
        self.header = self.directory / ntpath.normpath(include).replace("\\", "/").lower() / "library.h"
        self.names = list(files)
        self.flags = f'"-I{windows_path(self.directory)}\\{include}" {flags}'
        write(self.project, {f"{name}.cu": text for name, text in files.items()})
        write(self.header.parent, {self.header.name: HEADER})
        self.log = self.directory / "log"
        self.log.mkdir()
        self.variables = jobs.machine.variables | {
            "WINEPATH": ";".join(map(windows_path, (PROGRAMS / "bin", jobs.machine.msvc))),
            "CUDA_HOME": windows_path(jobs.machine.toolkit),
            "WHEELMILL_HOME": windows_path(jobs.directory / "home"),
            "GITHUB_WORKSPACE": windows_path(self.project),
            "TOOL_LOG": windows_path(self.log),
            "TOOL_HOLD": windows_path(self.directory / "hold"),
        }
        self.variables |= variables
        self.served = None
        self.processes = []

    def launch(self, *command, **variables):
        """The output goes to a file, which a process that lives on cannot keep open as it could a pipe."""
        output = self.directory / f"output-{len(self.processes)}"
        with output.open("w") as file:
            options = {"stdin": subprocess.DEVNULL, "stdout": file, "stderr": file, "cwd": self.project}
            process = subprocess.Popen(["wine", *command], env=self.variables | variables, **options)
        self.processes.append(process)
        process.output = output
        return process

    def wait(self, process, status=0):
        process.wait(timeout=240)
        output = process.output.read_text(errors="replace")
        assert process.returncode == status, output
        return output

    def serve(self, **variables):
        self.served = self.directory / f"cache {len(self.processes)}"
        self.server = self.launch(
            self.jobs.programs / "wheelmill-cache.exe", windows_path(self.served), **variables
        )
        wait_until(lambda: (self.served / "environment.json").exists() or self.server.poll() is not None)
        assert self.server.poll() is None, self.server.output.read_text()
        return self

    def step_variables(self, exported):
        variables = dict(exported)
        variables["WINEPATH"] = ";".join(
            filter(None, (variables.pop("PATH", ""), self.variables["WINEPATH"]))
        )
        return variables

    def exported(self):
        return json.loads((self.served / "environment.json").read_text())

    def start_ninja(self, exported):
        nvcc = exported.get("PYTORCH_NVCC", f'"{self.variables["CUDA_HOME"]}\\bin\\nvcc.exe"')
        write(self.project, {"build.ninja": ninja_file(self.names, nvcc, self.flags)})
        for old in self.project.glob("*.obj"):
            old.unlink()
        self.ninja = self.launch("ninja", "-v", "-j", "1", **self.step_variables(exported))
        return self

    def start(self, **variables):
        """Start the call that torch makes with MAX_JOBS=1."""
        if not self.served:
            self.serve()
        return self.start_ninja(self.exported() | {"WHEELMILL_CPUS": "1"} | variables)

    def finish(self, status=0):
        """Return the build's output and the summary."""
        output = self.wait(self.ninja, status)
        (self.served / "stop").touch()
        self.wait(self.server)
        summary = json.loads((self.served / "summary.json").read_text())
        self.served = None
        assert summary["warning"] is None
        return output + summary["summary"]

    def build(self, **variables):
        return self.start(**variables).finish()

    def gpu_code(self):
        return [gpu_code(self.project / f"{name}.obj") for name in self.names]

    def plain_gpu_code(self):
        self.wait(self.start_ninja({"TOOL_LOG": windows_path(self.directory)}).ninja)
        return self.gpu_code()

    def events(self):
        events = [file.name.split() for file in self.log.iterdir()]
        return [(event, tool) for _, event, tool in sorted(events, key=lambda event: int(event[0]))]

    def runs(self):
        """Return how often cicc and ptxas have run since the last call."""
        counts = Counter(tool for event, tool in self.events() if event == "start")
        for file in self.log.iterdir():
            file.unlink()
        return counts["cicc"], counts["ptxas"]


class Jobs:
    def __init__(self, machine, build, directory):
        self.machine, self.directory, self.made = machine, directory, []
        self.programs = build / "libexec/wheelmill/windows-x86_64"

    def __call__(self, name, include="python\\include", files=None, flags="-arch=sm_80", **variables):
        self.made.append(Job(self, name, include, files or {"k": kernel("k")}, flags, variables))
        return self.made[-1]
