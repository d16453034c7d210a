"""Cells that start together split their files, and survive each other's failures."""

import re
import shutil
import signal
import sysconfig

from compile.harness import find_nvcc
from remote.cells import ROOT, warnings_in, write
from remote.faulty_proxy import proxy_for
from remote.servers import wait_until


def test_cells_that_start_together_compile_each_file_once(cells, store_with_claims):
    group = [cells(name, store_with_claims, count=9).hold().start() for name in "abc"]
    # Each cell has one CPU, and so must not claim more than one file while its compile is held.
    for cell in group:
        cell.wait_for_compiles(1)
    group[1].release()
    group[1].wait_for_compiles(7)
    for cell in (group[0], group[2]):
        cell.release()
    outputs = [cell.finish() for cell in group]

    assert sorted(file for _, file in cells.compiles()) == [f"k{n}.o" for n in range(9)]
    assert group[0].objects() == group[1].objects() == group[2].objects()
    assert "Cache hits: 0 local, 2 remote" in outputs[1]
    assert warnings_in("".join(outputs)) == []


def test_the_summary_counts_the_files_that_a_cell_waited_for(cells, s3):
    holder = cells("a", s3, count=1).hold().start().wait_for_compiles(1)
    with proxy_for(s3) as proxy:
        waiter = cells("b", proxy.store, count=1).start()
        wait_until(lambda: any(request.names("status") and not request.writes for request in proxy.requests))
        holder.release()
        assert "This job waited for 1 file that other jobs were compiling" in waiter.finish()


def test_ninja_without_a_job_count_offers_its_whole_queue(cells, s3):
    holders = [cells(name, s3, count=5).hold().start().wait_for_compiles(1) for name in "abcd"]
    last = cells("e", s3, count=5).start("taskset -c $(taskset -cp $$ | sed 's/.*[ ,-]//') ninja")
    last.wait_for_compiles(1)
    for cell in holders:
        cell.release()
    assert "only a few compiles" not in last.finish()
    assert len(cells.compiles()) == 5


def test_a_killed_cell_loses_only_its_compile_in_flight(cells, s3):
    victim = cells("a", s3, count=4)
    victim.start("ninja k0.o && touch $MEETING/hold-a && ninja").wait_for_compiles(2)
    wait_until(lambda: list(s3.directory.glob("*bundle*")))
    survivor = cells("b", s3, count=4).start().wait_for_compiles(2)
    victim.kill()
    assert "took over 1 file" in survivor.finish()
    assert sorted(survivor.compiled()) == ["k1.o", "k2.o", "k3.o"]
    assert "0 compiled, 4 reused" in cells("again", s3, count=4).build()


def test_a_new_attempt_does_not_wait_for_a_killed_one(cells, github):
    victim = cells("a", github, GITHUB_RUN_ID="7", GITHUB_RUN_ATTEMPT="1")
    with proxy_for(github) as proxy:
        victim.store = proxy.store
        victim.start("ninja k0.o && touch $MEETING/hold-a && ninja").wait_for_compiles(2)
        wait_until(
            lambda: any(request.names("bundle") and "Finalize" in request.path for request in proxy.requests)
        )
        victim.kill()
    output = cells("b", github, GITHUB_RUN_ID="7", GITHUB_RUN_ATTEMPT="2").build()
    assert "1 compiled, 1 reused" in output
    assert "took over" not in output


def test_a_cancelled_cell_uploads_its_work_and_gives_up_its_claims(cells, store_with_claims):
    with proxy_for(store_with_claims) as proxy:
        # The upload cannot succeed before the cancellation.
        proxy.fault = lambda request: 500 if request.writes and request.names("bundle") else None
        cancelled = cells("a", proxy.store).start("ninja k0.o && touch $MEETING/hold-a && exec ninja")
        cancelled.wait_for_compiles(2)
        wait_until(lambda: sum(request.writes and request.names("bundle") for request in proxy.requests) >= 3)
        proxy.fault = lambda request: None
        cancelled.process.send_signal(signal.SIGTERM)
        assert "uploaded 1 file" in cancelled.finish(status=130)
    other = cells("b", store_with_claims)
    assert "took over" not in other.build()
    assert other.compiled() == ["k1.o"]


def test_a_compile_that_fails_in_one_cell_is_taken_over(cells, s3):
    failing = cells("a", s3, count=1).hold().start("ninja; cat $MEETING/pipe")
    write(cells.directory, {"fail-a": ""})
    failing.wait_for_compiles(1)
    with proxy_for(s3) as proxy:
        other = cells("b", proxy.store, count=1).start()
        wait_until(lambda: any(request.names("status") for request in proxy.requests))
        failing.release()
        assert "took over 1 file" in other.finish()


def test_a_store_without_conditional_writes_is_still_a_cache(cells, webdav):
    group = [cells(name, webdav, count=1).hold().start() for name in "ab"]
    for cell in group:
        cell.wait_for_compiles(1)
    for cell in group:
        cell.release()
        assert "ignores conditional writes" in cell.finish()
    assert list(webdav.directory.glob("*claim*")) == []


def test_a_serial_build_waits_and_the_summary_says_why(cells, s3):
    script = "gcc -Btools -I. -c k0.c -o k0.o"
    first = cells("a", s3).hold().start(script).wait_for_compiles(1)
    with proxy_for(s3) as proxy:
        second = cells("b", proxy.store).start(script)
        wait_until(lambda: any(request.names("status") for request in proxy.requests))
        first.release()
        assert "started only a few compiles at a time" in second.finish()
    assert second.compiled() == []


def test_another_python_gets_the_device_code_if_it_cannot_have_the_object(cells, s3, need):
    nvcc = need(find_nvcc(), "nvcc")
    pythons = [sysconfig.get_path("include"), ROOT / "build/python313/include/python3.13"]
    need(pythons[1].is_dir(), "a second Python's headers")
    # g++ numbers unnamed types, so an object that has one depends on the headers before it.
    kernel = "#include <Python.h>\n__global__ void k(int* p) { *p = 1; }\n"
    files = {
        "shared.cu": kernel,
        "unnamed.cu": kernel + "struct { int f() { return 1; } } s; int g() { return s.f(); }\n",
    }
    outputs = []
    for name, python in zip("abc", [*pythons, pythons[1]], strict=True):
        cell = cells(name, s3)
        write(cell.project, files)
        outputs.append(cell.build(f"for f in *.cu; do {nvcc} -arch=sm_80 -I{python} -c $f || exit; done"))
    assert "1 compiled, 1 reused" in outputs[1]
    assert "2 of 2 device phases were reused" in outputs[1]
    assert "0 compiled, 2 reused" in outputs[2]


ASSERTING_KERNEL = """#include <assert.h>
__global__ void k(int* p) { assert(p); *p = 1; }
const char* where() { return __FILE__; }
"""


def build_asserting_kernel(cell, nvcc):
    write(cell.project, {"k.cu": ASSERTING_KERNEL})
    return cell.build(f"{nvcc} -arch=sm_80 -c $PWD/k.cu")


def test_a_checkout_at_another_path_gets_the_device_code_and_keeps_its_own_path(cells, s3, need):
    nvcc = need(find_nvcc(), "nvcc")
    first, second = cells("a", s3), cells("b", s3)
    build_asserting_kernel(first, nvcc)
    assert "2 of 2 device phases were reused" in build_asserting_kernel(second, nvcc)
    for cell, other in ((first, second), (second, first)):
        assert bytes(cell.project / "k.cu") in cell.objects()["k.o"]
        assert bytes(other.project / "k.cu") + b"\0" not in cell.objects()["k.o"]
        shutil.rmtree(cell.home / ".cache")
        assert "0 local, 1 remote" in build_asserting_kernel(cell, nvcc)


def test_githubs_cache_gets_no_device_code_for_other_paths(cells, github, s3, need):
    nvcc = need(find_nvcc(), "nvcc")
    outputs = [build_asserting_kernel(cells(name, store), nvcc) for name, store in (("a", github), ("b", s3))]
    small, large = (float(re.search(r"uploaded 1 file \(([\d.]+) kB", output)[1]) for output in outputs)
    assert small < large
