"""What Windows jobs share, with NVIDIA's nvcc.exe, cicc.exe and ptxas.exe under wine."""

import os
import shutil

import pytest
from windows.jobs import HEADER, kernel
from windows.machine import PROGRAMS, windows_path

pytestmark = pytest.mark.xdist_group("windows")
TWO_ARCHITECTURES = "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90"


def test_two_pythons_run_each_phase_once_and_get_the_gpu_code_of_plain_nvcc(jobs):
    first = jobs("a", "Python\\3.10.11\\x64\\include", flags=TWO_ARCHITECTURES)
    assert "1 compiled, 0 reused, 0 uncached" in first.build()
    assert first.runs() == (2, 2)
    code = first.gpu_code()
    assert code == first.plain_gpu_code()

    for name, include in (("b", "Program Files/PYTHON312\\Include"), ("c", "\\".join(["long" * 20] * 4))):
        other = jobs(name, include, flags=TWO_ARCHITECTURES)
        assert "0 compiled, 1 reused" in other.build()
        assert other.runs() == (0, 0)
        assert other.gpu_code() == code
        # Host code has the job's own path.
        assert (
            f"{other.directory}/{include}".replace("\\", "/").encode()
            in (other.project / "k.obj").read_bytes()
        )


def test_a_changed_header_flag_setting_or_tool_misses(jobs, tmp_path):
    job = jobs("a")
    job.build()
    assert job.runs() == (1, 1)
    code = job.gpu_code()

    job.header.write_text(HEADER.replace("3", "5"))
    job.build()
    assert job.runs() == (1, 1) and job.gpu_code() != code

    job.flags += " -Xptxas -O1"
    assert "1 of 2 device phases were reused" in job.build()
    assert job.runs() == (0, 1)

    job.build(NVCC_APPEND_FLAGS="--fmad=false")
    assert job.runs() == (1, 1)

    toolkit = shutil.copytree(jobs.machine.toolkit, tmp_path / "toolkit", copy_function=os.link)
    cicc = toolkit / "nvvm/bin/cicc.exe"
    changed = cicc.read_bytes() + b"changed"
    cicc.unlink()
    cicc.write_bytes(changed)
    job.build(CUDA_HOME=windows_path(toolkit))
    assert job.runs() == (1, 0)


@pytest.mark.parametrize(
    "path",
    [
        'inline __device__ int path(int i) { return printf("%s", __FILE__); }',
        "inline __device__ int path(int) { return length(__FILE__, 0); }",
    ],
    ids=["text", "length"],
)
def test_device_code_that_depends_on_a_path_is_not_shared_with_other_paths(jobs, path):
    helpers = """extern "C" int printf(const char*, ...);
        inline __device__ int length(const char* text, int n) { return text[n] ? length(text, n + 1) : n; }
        """
    for name in ("a", "longer"):
        job = jobs(name, files={"k": kernel("k", "*value = path(*value);")})
        job.header.write_text(HEADER + helpers + path)
        job.build()
        assert job.runs()[0] == 1
    job.build()
    assert job.runs() == (0, 0)


def test_a_file_with_only_templates_is_shared(jobs):
    """cudafe++ gives such a file a new module id each time."""
    text = "template <int N> __global__ void k(int* to) { *to = N; }\ntemplate __global__ void k<1>(int*);"
    for name in "ab":
        job = jobs(name, files={"k": text})
        job.build()
    assert job.runs() == (0, 0)
    assert job.gpu_code() == job.plain_gpu_code()


def test_line_tables_name_the_jobs_own_files(jobs):
    job = jobs("a", "first", {"k": kernel("k", "*value = twice(*value);")}, "-arch=compute_80 -lineinfo")
    header = HEADER + "inline __device__ int twice(int value) { return 2 * value * value; }\n"
    job.header.write_text(header)
    job.build()
    job.runs()
    (job.directory / "second").mkdir()
    (job.directory / "second/library.h").write_text(header)
    job.flags = job.flags.replace('first"', 'second"')
    job.build()
    assert job.runs()[0] == 0
    assert job.gpu_code() == job.plain_gpu_code()


@pytest.mark.parametrize(("flag", "reason"), [("--keep", "as with --keep"), ("-G", "has the option -g")])
def test_what_is_not_recognised_runs_uncached_and_the_summary_says_why(jobs, flag, reason):
    job = jobs("a", flags=f"-arch=sm_80 {flag}")
    output = job.build()
    assert "0 compiled, 0 reused, 1 uncached" in output and reason in output
    assert job.runs() == (1, 1)


def test_a_hit_repeats_warnings_and_an_error_comes_from_plain_nvcc(jobs):
    for name in ("a", "b"):
        job = jobs(name, files={"k": kernel("k", "int unused; *value = 1;")})
        assert f'{name}\\project\\k.cu(3): warning #177-D: variable "unused"' in job.build()
    assert job.runs() == (0, 0)
    output = jobs("c", files={"k": kernel("k", "missing();")}).start().finish(status=2)
    assert output.count('identifier "missing" is undefined') == 1 and "1 failed" in output


def test_the_first_hits_are_compiled_again_with_the_unwrapped_toolkit(new_jobs):
    toolkit = windows_path(PROGRAMS / "nvidia/cu13")
    outputs = [new_jobs(name, flags=TWO_ARCHITECTURES, CUDA_HOME=toolkit).build() for name in "abc"]
    assert "was compiled again and matched" in outputs[1]
    assert "0 compiled, 1 reused" in outputs[2]
    assert new_jobs.made[2].gpu_code() == new_jobs.made[0].plain_gpu_code()


def test_a_difference_turns_reuse_off_and_the_build_gets_the_fresh_code(new_jobs):
    job = new_jobs("a")
    job.build(TOOL_EXTRA="-O0")
    wrong = job.gpu_code()
    assert "warning: reuse is off for this ptxas" in job.build()
    assert job.gpu_code() != wrong
    job.runs()
    assert "1 file uncached: reuse is off for this ptxas" in job.build()
    assert job.runs()[1] == 1
    assert job.gpu_code() == job.plain_gpu_code()
