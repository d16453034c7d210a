"""How Windows compiles share one machine, and how machines split their files."""

from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import pytest
from remote.servers import wait_until
from windows.jobs import kernel
from windows.machine import windows_path

pytestmark = pytest.mark.xdist_group("windows")
FILES = {name: kernel(name) for name in ("k", "l")}


def started(job, tool):
    return job.events().count(("start", tool))


def compilers_in(directory):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "cwd").readlink() == directory:
                found.append((process / "cmdline").read_bytes())
    return [command for command in found if command and b"wheelmill-cache.exe" not in command]


def test_max_jobs_of_one_still_fills_the_machine(jobs):
    job = jobs("a", files=FILES)
    hold = job.directory / "hold-cicc"
    hold.touch()
    job.start(WHEELMILL_CPUS="2", WHEELMILL_MEMORY_BYTES="16000000000")
    wait_until(lambda: started(job, "cicc") == 2)
    hold.unlink()
    assert "2 compiled" in job.finish()


def test_compiles_wait_for_memory(jobs):
    job = jobs("a", files=FILES)
    job.build(WHEELMILL_CPUS="2", WHEELMILL_MEMORY_BYTES="1000000")
    assert max(accumulate(1 if event == "start" else -1 for event, _ in job.events())) == 1


def test_jobs_that_start_together_run_each_phase_once(jobs):
    both = [jobs(name, files=FILES).serve() for name in "ab"]
    for job in both:
        job.start(WHEELMILL_CPUS="4")
    for job in both:
        job.finish()
    assert [sum(counts) for counts in zip(*(job.runs() for job in both), strict=True)] == [2, 2]
    assert both[0].gpu_code() == both[1].gpu_code()


def test_a_killed_build_resumes(jobs):
    job = jobs("a")
    hold = job.directory / "hold-ptxas"
    hold.touch()
    job.start()
    wait_until(lambda: started(job, "ptxas"))
    job.ninja.kill()
    job.ninja.wait()
    wait_until(lambda: not compilers_in(job.project))
    job.runs()
    assert "1 of 2 device phases were reused" in job.build(TOOL_HOLD="none")
    assert job.runs() == (0, 1)


def test_machines_split_their_files_and_share_the_verdict(new_jobs, s3):
    def machine(name, files):
        job = new_jobs(name, files=files, WHEELMILL_HOME=windows_path(new_jobs.directory / name / "home"))
        return job.serve(WHEELMILL_REMOTE=s3.url, **s3.variables)

    # The first machine compiles, and the second one checks its hits.
    assert "uploaded" in machine("a", FILES).build()
    assert "compiled again and matched" in machine("b", FILES).build()

    files = {name: kernel(name) for name in ("m", "n")}
    held, free = machine("c", files), machine("d", files)
    hold = held.directory / "hold-cicc"
    hold.touch()
    held.start()
    wait_until(lambda: started(held, "cicc"))
    free.start()
    wait_until(lambda: ("end", "ptxas") in free.events())
    hold.unlink()
    outputs = held.finish() + free.finish()
    assert not any(secret in outputs for secret in s3.secrets)
    assert held.runs()[0] == free.runs()[0] == 1
    assert held.gpu_code() == free.gpu_code()
