"""Windows jobs under `run`, the action on Windows, and CMake."""

import re
import shutil

import pytest
from cli.scratch_project import marks_in
from remote.cells import ROOT, saved_values, write
from windows.jobs import HEADER, kernel, ninja_file
from windows.machine import windows_path

pytestmark = pytest.mark.xdist_group("windows")


def run_under_wine(project, directories, *arguments):
    project.env["WINEPATH"] = ";".join(map(windows_path, directories))
    mounts = [word for directory in directories for word in ("--mount", directory)]
    return project.call("run", "--runner", "windows-2022=wine", "--offline", *mounts, *arguments)


def test_the_cells_of_a_run_share_their_phases(project, machine, windows_programs):
    toolkit = windows_programs / "nvidia/cu13"
    flags = "-arch=sm_80 -Iinclude\\PYTHON"
    project.commit_steps(
        """
        - uses: actions/checkout@v4
        - run: |
            echo @@%CUDA_HOME%
            echo nvcc = %PYTORCH_NVCC%> nvcc.ninja
            ninja -v -j 1 -f ${{ matrix.python }}.ninja
          shell: cmd
        """,
        {f"{name}.cu": kernel(name) for name in "kl"}
        | {f"include/{python}/library.h": HEADER for python in "abc"}
        | {
            f"{python}.ninja": ninja_file("kl", "\ninclude nvcc.ninja", flags.replace("PYTHON", python))
            for python in "abc"
        },
        runs_on="windows-2022",
        job="strategy: {max-parallel: 1, matrix: {python: [a, b, c]}}",
    )
    home = windows_path(toolkit)
    options = ("--env", f"CUDA_HOME={home}", "--mount", toolkit, "--mount", machine.msvc.parents[6])
    output = run_under_wine(project, [windows_programs / "bin", machine.msvc], *options)
    assert marks_in(output) == [home] * 3
    # The second cell's hits are compiled again and compared.
    assert project.json("runs", "1")["compiles"] == {"compiled": 4, "reused": 2, "uncached": 0}


def test_builtin_actions_run_on_windows(project, windows_programs):
    project.commit_steps(
        r"""
        - uses: actions/setup-python@v5
          id: python
          if: github.run_number == 1
          with: {python-version: "3.12"}
        - uses: astral-sh/setup-uv@v6
          id: uv
        - shell: cmd
          if: github.run_number == 1
          run: |
            set EXPECTED=${{ steps.python.outputs.python-path }}
            python -c "import os, sys, pip; print('@@' + str(sys.executable == os.environ['EXPECTED']))"
            "${{ steps.uv.outputs.uv-path }}" --version
        - uses: actions/cache@v4
          id: cache
          with: {key: k, path: "kept\\sub dir\n~\\.tool"}
        - uses: nick-fields/retry@v3
          id: retry
          with: {shell: cmd, max_attempts: 2, timeout_minutes: 1, retry_wait_seconds: 0,
                 command: type missing, on_retry_command: echo made> missing}
        - shell: cmd
          run: |
            echo @@${{ steps.retry.outputs.total_attempts }} ${{ steps.cache.outputs.cache-hit }}.
            if exist "kept\sub dir\a" type "kept\sub dir\a" "%USERPROFILE%\.tool\b"
            if exist "kept\sub dir\a" dir "kept\sub dir\old"
            if exist "kept\sub dir\a" exit 0
            mkdir "kept\sub dir" "%USERPROFILE%\.tool"
            python -c "import os; os.chdir('kept/sub dir'); open('old', 'w'); os.utime('old', (1e9, 1e9))"
            echo @@a> "kept\sub dir\a"
            echo @@b> "%USERPROFILE%\.tool\b"
        """,
        runs_on="windows-2022",
    )
    directories = [windows_programs / "python", windows_programs / "bin"]
    assert marks_in(run_under_wine(project, directories)) == ["True", "2 ."]
    output = run_under_wine(project, directories)
    assert marks_in(output) == ["2 true.", "a", "b"]
    assert re.search(r"/2001 .* old", output)


def call_action(job, node, stage, variables):
    files = {f"GITHUB_{name}": job.directory / name for name in ("ENV", "PATH", "STATE", "STEP_SUMMARY")}
    for file in files.values():
        file.write_text("")
    paths = {name: windows_path(file) for name, file in (files | {"RUNNER_TEMP": job.directory}).items()}
    output = job.wait(job.launch(node, windows_path(ROOT / f"action/{stage}.mjs"), **paths, **variables))
    exported = saved_values(files["GITHUB_ENV"]) | {"PATH": files["GITHUB_PATH"].read_text().strip()}
    return (
        output,
        exported,
        {f"STATE_{name}": value for name, value in saved_values(files["GITHUB_STATE"]).items()},
    )


def test_the_action_shares_phases_through_githubs_cache(new_jobs, github, windows_programs, build):
    node = windows_programs / "nodejs/node.exe"
    summaries = []
    codes = []
    # Each of GitHub's runners is new, and has the same paths.
    runner = new_jobs.directory / "runner"
    for python in ("3.11", "3.12", "3.13"):
        shutil.rmtree(runner, ignore_errors=True)
        files = {name: kernel(name) for name in "kl"}
        job = new_jobs(runner.name, python, files, WHEELMILL_HOME=windows_path(runner / "home"))
        output, exported, state = call_action(
            job, node, "main", github.variables | {"INPUT_PATH": windows_path(build)}
        )
        assert "is on for the later steps" in output
        job.wait(job.start_ninja(exported).ninja)
        summaries.append(call_action(job, node, "post", state)[0])
        codes.append(job.gpu_code())
    assert "2 compiled, 0 reused" in summaries[0]
    assert "0 compiled, 2 reused" in summaries[2] and "0 local, 2 remote" in summaries[2]
    assert job.runs() == (0, 0)
    assert codes[0] == codes[2]


def test_cmake_uses_the_cache(jobs, windows_programs):
    cmake = windows_programs / "cmake/data/bin/cmake.exe"
    lists = """cmake_minimum_required(VERSION 3.25)
        project(k LANGUAGES CUDA)
        add_library(k OBJECT k.cu)
        target_include_directories(k PRIVATE ../python/include)"""
    # CMake's test of the compiler would need a linker.
    options = ("-G", "Ninja", "-DCMAKE_CUDA_ARCHITECTURES=80", "-DCMAKE_CUDA_COMPILER_FORCED=ON")
    for name, expected in (("a", "1 compiled, 0 reused"), ("b", "0 compiled, 1 reused")):
        job = jobs(name, CUDACXX=windows_path(jobs.machine.toolkit / "bin/nvcc.exe")).serve()
        write(job.project, {"CMakeLists.txt": lists})
        variables = job.step_variables(job.exported())
        job.wait(job.launch(cmake, "-B", "build", *options, **variables))
        job.ninja = job.launch(cmake, "--build", "build", **variables)
        assert expected in job.finish()
