"""--compile-on through the real ssh and a private sshd, with the real nvcc."""

import os
import re
import shlex
import shutil
import signal
import subprocess

import pytest
from backend.slurm_cluster import wait_until
from pool.kernels import (
    AWAIT_WORKER,
    HEADER,
    STAND_IN,
    TWO_ARCHITECTURES,
    find_nvcc_12,
    kernel,
    ninja_project,
    processes_under,
    stand_in_tasks,
    take_objects,
)


def build(project, script, *options, status=0):
    return project.call("exec", *options, "--", "sh", "-ec", script, status=status)


def messages_of(output):
    return output.partition("wheelmill: ")[0]


def tasks_on(host):
    return processes_under(host / "cache dir/worker-tools")


@pytest.mark.parametrize("toolkit", ["13", "12"])
def test_a_worker_gives_the_same_objects_and_warnings(project, host, nvcc, need, toolkit):
    nvcc = nvcc if toolkit == "13" else need(find_nvcc_12(), "nvcc 12")
    project.write({"setup.py": "", "real/k.cu": kernel("launch"), "include/h.h": HEADER})
    (project.repo / "link").symlink_to("real")
    project.env["TMPDIR"] = str(project.home)
    script = f"""cd link
        {nvcc} -I../include -c k.cu -o lines.o -lineinfo {TWO_ARCHITECTURES}
        {nvcc} -I../include -c "$PWD/k.cu" -o relocatable.o -rdc=true -arch=sm_80"""
    local = build(project, script)
    expected = take_objects(project)
    output = build(project, f"{AWAIT_WORKER}; {script}", "--compile-on", "box")
    assert "7 of 7 nvcc phases ran on workers" in output, output
    assert take_objects(project) == expected
    assert "never referenced" in local and messages_of(output) == messages_of(local)
    assert not list(host.glob("cache dir/machines/*/jobs/*"))

    again = build(project, f"{AWAIT_WORKER}; {script}", "--compile-on", "box")
    assert "sent 0 B of tools" in again and "sent 0 B of tools" not in output
    assert "2 reused" in build(project, script)


def test_errors_come_from_the_jobs_machine_and_some_phases_stay_there(project, host, nvcc):
    project.write({"bad.cu": "__global__ void k() {\n#ifdef __CUDA_ARCH__\nmissing();\n#endif\n}\n"})
    project.write({"k.cu": kernel("launch"), "h.h": HEADER})
    script = f"{nvcc} -w -I. -c k.cu -rdc=true -gencode arch=compute_80,code=lto_80; {nvcc} -c bad.cu"
    local = build(project, script, status=None)
    expected = take_objects(project)
    output = build(project, f"{AWAIT_WORKER}; {script}", "--compile-on", "box", status=None)
    assert '"missing" is undefined' in local and messages_of(output) == messages_of(local)
    assert "left out" not in output
    assert take_objects(project) == expected


def test_the_cells_of_a_run_share_one_pool(project, host, nvcc):
    files = ninja_project(nvcc, 3)
    project.commit_steps(
        """
        - uses: actions/checkout@v4
        - run: echo "int cell${{ matrix.n }};" >> k0.cu; ninja -j1
        """,
        files,
        job="strategy: {matrix: {n: [1, 2]}}",
    )
    toolkit = os.path.dirname(os.path.dirname(nvcc))
    run = project.json("run", "--compile-on", "box", "--cpus", "1", "--mount", toolkit)
    assert run["compiles"] == {"compiled": 4, "reused": 2, "uncached": 0}
    [worker] = run["workers"]
    assert (worker["runner"], worker["problem"]) == ("box", None) and worker["phases"] > 0
    assert any(
        re.match(rf"{worker['phases']} of 1\d nvcc phases ran on workers", note) for note in run["notes"]
    )
    assert '"title":"cicc k' in project.call("report", "-o", "-")

    rerun = project.json("rerun")
    assert rerun["workers"] == [] and any("no worker was needed" in note for note in rerun["notes"])
    assert not any("worker" in note for note in project.json("rerun", "--compile-on", "none")["notes"])


def test_a_tool_cannot_reach_the_workers_files_or_network(project, host):
    project.env["SECRET_TOKEN"] = "hunter2"
    secret = host / "user"
    attempts = {
        "reading": ["/bin/cat", secret],
        "writing": ["/bin/touch", host / "planted"],
        "truncating": ["/usr/bin/truncate", "--size=0", secret],
        "a change of mode": ["/bin/chmod", "777", secret],
        "a signal": ["/bin/bash", "-c", "kill -0 $PPID"],
        "a socket": [
            "/bin/bash",
            "-c",
            "echo > /dev/udp/127.0.0.1/" + re.search(r"Port (\d+)", (host / "ssh").read_text())[1],
        ],
        "a new process": ["/usr/bin/timeout", "5", "/bin/true"],
    }
    for name, command in attempts.items():
        [task], _ = stand_in_tasks(project, "box", *command)
        assert re.search("Permission denied|Operation not permitted", task["error"]), (name, task)
    [task], _ = stand_in_tasks(project, "box", "/bin/bash", "-c", "compgen -e")
    assert set(task["output"].split()) - {"PWD", "OLDPWD", "SHLVL", "_"} == {"LD_LIBRARY_PATH", "TMPDIR"}


def test_a_worker_that_cannot_run_the_tools_is_left_out(project, host, nvcc):
    project.write({"lib.c": "int f() { return 0; }", "main.c": "int f(); int main() { return f(); }"})
    subprocess.run(
        "gcc -shared lib.c -o libgone.so && gcc main.c -L. -lgone -o tool",
        shell=True,
        cwd=project.repo,
        check=True,
    )
    with project.running("exec", "--compile-on", "box", "--", *shlex.split(STAND_IN), "tool") as process:
        line = process.stdout.readline()
        process.terminate()
        process.communicate(timeout=60)
    assert "is left out: it cannot run the job's tool: libgone.so => not found" in line


def test_the_build_finishes_without_a_reachable_worker(project, host, nvcc):
    project.write({"bin/ssh": "#!/bin/sh\necho 'No route to host' >&2\nexit 255\n"}, project.home)
    (project.home / "bin/ssh").chmod(0o755)
    project.env["PATH"] = f"{project.home}/bin:{project.env['PATH']}"
    project.write(ninja_project(nvcc, 2))
    output = build(project, "ninja", "--compile-on", "ssh:nowhere", "--cpus", "1")
    assert "a worker of ssh:nowhere is left out: cannot reach nowhere: No route to host" in output
    assert "2 compiled" in output and "0 of 8 nvcc phases ran on workers" in output


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGSTOP])
def test_a_lost_worker_costs_only_its_running_tasks(project, host, ending):
    """Stopping ssh simulates a network outage."""
    config = project.home / ".config/wheelmill/config.toml"
    config.write_text(config.read_text().replace("timeout_seconds = 8", "timeout_seconds = 4\ncpus = 2"))
    command = ["exec", "--compile-on", "box", "--", *shlex.split(STAND_IN), "--count=3", "/bin/sleep", "1"]
    with project.running(*command) as process:
        wait_until(lambda: len(tasks_on(host)) == 2, "two tasks")
        [ssh] = subprocess.check_output(["pgrep", "--parent", str(process.pid), "--exact", "ssh"]).split()
        os.kill(int(ssh), ending)
        output = process.communicate(timeout=60)[0]
    assert output.count('"succeeded": true') == 3 and "2 phases started again" in output, output
    assert (
        "connection to far was lost" if ending == signal.SIGKILL else "did not respond for 4 seconds"
    ) in output
    wait_until(lambda: not processes_under(host), "the workers to end")


def test_a_task_ends_with_its_launcher_and_an_idle_worker_is_given_back(project, host):
    config = project.home / ".config/wheelmill/config.toml"
    config.write_text(config.read_text() + "idle_seconds = 1\n")
    script = f"{STAND_IN} /bin/sleep 600 & read line; kill $!; read line"
    with project.running(
        "exec", "--compile-on", "box", "--", "sh", "-c", script, stdin=subprocess.PIPE
    ) as process:
        wait_until(lambda: tasks_on(host), "the task")
        print(file=process.stdin, flush=True)
        wait_until(lambda: not processes_under(host), "the worker to end")
        assert process.poll() is None
        assert "was lost" not in process.communicate("\n", timeout=60)[0]


def test_a_users_own_files_in_the_cache_directory_stay(project, host):
    parts = (
        "tools/a tools/host downloads actions/a programs/p worker-tools/w garbage reports action-caches/a/b/c"
    )
    own = [top / part / "image-mine" for top in (host / "cache dir", project.state) for part in parts.split()]
    for file in own:
        project.write({file.name: "mine"}, file.parent)
        for old in (file, file.parent):
            os.utime(old, (0, 0))
    stand_in_tasks(project, "box", "/bin/true")
    project.call("cache", "gc", "--max-size", "0", "--max-age", "1s")
    assert [file for file in own if not file.exists()] == []


def test_gc_reaches_a_host(project, host):
    stand_in_tasks(project, "box", "/bin/true")
    project.commit_steps("- run: echo 'int x;' > x.c; gcc -c x.c; false", runs_on="box")
    project.call("run", status=1)
    project.write({f"cache dir/programs/{'0' * 16}/wheelmill-agent": "old"}, host)
    assert "far" not in project.call("cache", "gc", "--max-size", "0", "--local")
    assert "far: Removed nothing" in project.call("cache", "gc")

    output = project.call("cache", "gc", "--max-size", "0")
    for removed in ("1 object", "1 of the failed jobs'", "1 of the workers' tools", "1 of the agents"):
        assert f"far: Removed {removed}" in output
    assert not list(host.glob("cache dir/worker-tools/*")) and not list(
        host.glob("cache dir/machines/*/jobs/*")
    )

    shutil.move(host / "user.pub", host / "moved")
    assert "far: Skipped: cannot reach far" in project.call("cache", "gc")


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("slrum", 'invalid --compile-on "slrum": there is no such runner\nhelp: the choices are slurm,'),
        ("ssh", "the ssh back end needs a host"),
        ("local", 'the runner "local" cannot provide workers'),
    ],
)
def test_an_invalid_runner_is_refused_before_the_build(project, choice, message):
    project.configure('[runners.local]\nbackend = "host"')
    assert message in project.call("exec", "--compile-on", choice, "--", "touch", "ran", status=2)
    assert not (project.repo / "ran").exists()
