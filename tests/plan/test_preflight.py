"""Tests the obstacles that `plan` lists, and that its advice works as printed."""

import platform
import shlex
import shutil
import textwrap

import pytest
from cli.scratch_project import WORKFLOW

OTHER_ARCH = "ubuntu-24.04" if platform.machine() == "aarch64" else "ubuntu-24.04-arm"


def obstacles(project, *arguments):
    """Each obstacle as its kind and its effect."""
    found = project.json("plan", *arguments)["obstacles"]
    return [f"{obstacle['kind']} {obstacle['effect']}" for obstacle in found]


def keep_on_path(project, *programs):
    directory = project.folder / "bin"
    directory.mkdir()
    for name in ("git", *programs):
        (directory / name).symlink_to(shutil.which(name, path=project.env["PATH"]))
    project.env["PATH"] = str(directory)


def test_the_printed_advice_gets_a_workflow_to_its_end(project):
    workflow = f"""\
        on: push
        jobs:
          build:
            strategy: {{matrix: {{os: [big box, windows-2022, {OTHER_ARCH}]}}}}
            uses: ./.github/workflows/build.yml
            with: {{os: '${{{{ matrix.os }}}}'}}
        """
    called = """\
        on: {workflow_call: {inputs: {os: {type: string}}}}
        jobs:
          wheel:
            runs-on: ${{ inputs.os }}
            steps:
              - {name: 'Log in "first"', uses: example/registry-login@v1}
              - run: echo @@built
              - run: gsutil cp a.whl gs://bucket
              - {name: Twice, run: 'curl https://user:word@files.example.invalid/a'}
              - {name: Twice, run: echo @@ended}
        """
    project.commit(
        {WORKFLOW: textwrap.dedent(workflow), ".github/workflows/build.yml": textwrap.dedent(called)}
    )
    assert 'no runner has the label "big box"' in project.call("run", "w", "--offline", status=2)

    text = project.call("plan", "w", "--offline")
    assert 'build.yml:9: the step "Twice" downloads from files.example.invalid\n' in text
    assert "user:word" not in text
    flags, toml = text.split("Add these flags to `plan` and `run`:")[1].split(
        "Add these lines to wheelmill.toml:"
    )
    assert project.json("plan", "w", "--offline")["advice"] == {"flags": flags.strip(), "toml": toml.lstrip()}

    project.write({"wheelmill.toml": toml})
    arguments = ["w", "--offline", *shlex.split(flags)]
    assert "No obstacle was found" in project.call("plan", *arguments)
    assert project.marks(*arguments) == ["built", "ended"]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("- run: gh release create v1", ["program stops"]),
        ("- {run: Get-Date, shell: pwsh}\n- {run: Get-Date, shell: pwsh}", ["program stops"]),
        ("- run: V=$(jq .v a.json)", ["program stops"]),
        ("- run: sudo -E cmake -B build", ["program stops"]),
        ("- run: if [ -f a ]; then jq . a; fi", ["program may_stop"]),
        ("- {run: jq . a, if: steps.a.outputs.b}", ["program may_stop"]),
        ("- {run: jq . a, if: github.event_name == 'release'}", []),
        ("- {run: jq . a, if: runner.os == 'Windows'}", []),
        ("- run: sudo apt-get install -y jq\n- run: jq . a", []),
        ("- run: pip install cmake==3.31\n- run: cmake -B build", ["program stops"]),  # Only pip is missing.
        ("- run: command -v jq && jq . a", []),
        ("- run: echo jq; my-own-tool; ./jq", []),
        ("- run: bash checkout/ci/build.sh", ["program stops"]),
        ("- uses: ./ci\n  with: {tool: jq}", ["program stops"]),
        ("- uses: ./ci", []),
    ],
)
def test_missing_programs(project, steps, expected):
    action = "inputs: {tool: {default: echo}}\n"
    action += "runs: {using: composite, steps: [{run: '${{ inputs.tool }} a', shell: bash}]}"
    project.commit_steps(steps, {"ci/build.sh": "source ci/build.sh\nzip a.zip a\n", "ci/action.yml": action})
    keep_on_path(project)
    assert obstacles(project) == expected


def test_programs_are_looked_for_only_where_the_job_would_find_them(project):
    project.commit_steps("- run: jq . a")
    keep_on_path(project)
    assert obstacles(project, "--runner", "ubuntu-latest=ssh:box") == []
    [obstacle] = project.json("plan", "-P", "ubuntu-latest=debian")["obstacles"]
    assert obstacle["message"] == "the job needs a container, but podman or docker is not on the PATH"


@pytest.mark.parametrize(
    ("steps", "arguments", "expected"),
    [
        ("- run: curl https://example.invalid/a", [], []),
        ("- run: curl https://example.invalid/a", ["--offline"], ["network stops"]),
        ("- run: curl http://localhost:80/a; echo https://example.invalid", ["--offline"], []),
        ("- run: uv pip install torch", ["--offline"], ["network may_stop"]),
        ("- run: uv pip install --no-index torch", ["--offline"], []),
        ("- run: $PY -m pip install -i https://example.invalid torch", ["--offline"], ["network stops"]),
        (
            "- run: $PY -m pip install -i https://example.invalid torch",
            ["--offline", "--env=PIP_NO_INDEX=1"],
            [],
        ),
        ("- {uses: actions/checkout@v4, with: {repository: a/b}}", ["--offline"], ["network stops"]),
        ("- {uses: actions/checkout@v4, with: {repository: a/b}}", ["--offline", "--mirror=a/b=."], []),
        ("- uses: jlumbroso/free-disk-space@v1", ["--offline"], []),
        ("- uses: jlumbroso/free-disk-space@v1", ["--offline", "--no-builtin"], ["network stops"]),
        ("- {uses: a/upload@v1, with: {key: '${{ secrets.KEY }}'}}", [], ["login may_stop"]),
        ("- {uses: a/upload@v1, with: {key: '${{ secrets.KEY }}'}}", ["--secret=key=given-value"], []),
        ("- run: aws s3 cp a.whl s3://bucket", [], []),
        ("- run: aws cloudfront create-invalidation", [], ["login stops"]),
        ("- run: docker run --rm --net host -v /:/host -e A image make", [], []),
        ("- run: docker run --privileged --gpus all image make", [], ["docker stops", "docker stops"]),
        ("- run: docker run --privileged image make", ["--allow-option=privileged"], []),
        ("- run: docker build -t image .", [], ["docker prevents_sharing"]),
        ("- run: docker network create n", [], ["docker stops"]),
        ("- run: docker network create n", ["--allow-docker"], []),
        ("- run: docker run image make", ["--offline"], ["network may_stop"]),
        ("- run: docker run $(cat name) make", ["--offline"], ["network may_stop"]),
        ("- run: docker run image make", ["--offline", "--image=image=other"], []),
        ("- run: uvx cibuildwheel", [], []),
        ("- run: uv pip install cibuildwheel", [], []),
        ("- {uses: Jimver/cuda-toolkit@v0.2.30, with: {cuda: 9.0.1}}", [], ["toolchain stops"]),
        (
            "- {uses: actions/setup-python@v5, with: {python-version: '3.99'}}",
            ["--offline"],
            ["toolchain stops"],
        ),
    ],
)
def test_downloads_logins_containers_and_toolchains(project, steps, arguments, expected):
    project.commit_steps(steps)
    assert [found for found in obstacles(project, *arguments) if not found.startswith("program")] == expected


@pytest.mark.parametrize(
    ("job", "flags"),
    [
        ("container: {image: a, options: --ipc host}", []),
        ("container: {image: a, options: --device /dev/nvidia99}", ["--drop-option device=/dev/nvidia99"]),
        ("container: {image: a, options: --device /dev/missing}", ["--drop-option device=/dev/missing"]),
        ("container: {image: a, volumes: ['/data:/d']}", ["--allow-option volume=/data"]),
        ("container: {image: a, options: '${{ matrix.option }}'}", ["--allow-option privileged"]),
        ("container: {image: '${{ matrix.none }}', options: --privileged}", []),
        ("services: {db: {image: a, options: --privileged}}", ["--allow-option privileged"]),
    ],
)
def test_the_options_of_a_jobs_containers_get_flags_that_work(project, job, flags):
    matrix = "strategy: {matrix: {option: [--privileged], none: ['']}}"
    project.commit_steps("- run: make", job=f"{matrix}\n{job}")
    assert project.json("plan")["advice"]["flags"] == " ".join(flags)
    assert not any(found.startswith("docker") for found in obstacles(project, *shlex.split(" ".join(flags))))


@pytest.mark.parametrize(
    "guard", ["github.repository == 'upstream/{name}'", "true && 'upstream' == github.repository_owner"]
)
def test_a_fork_is_advised_to_take_the_originals_name(project, guard):
    project.commit_steps("- run: echo", job=f"if: {guard.format(name='fork')}")
    advice = project.json("plan", "--repository", "me/fork")["advice"]
    assert advice["flags"] == "--repository upstream/fork"
    assert obstacles(project, *advice["flags"].split()) == []


def test_a_docker_call_that_may_fail_does_not_put_allow_docker_among_the_flags(project):
    project.commit_steps("- run: if docker manifest inspect a; then echo found; fi")
    assert "docker may_stop" in obstacles(project)
    assert project.json("plan")["advice"]["flags"] == ""


def test_the_test_of_a_wheel_is_not_advised_to_be_skipped(project):
    project.commit_steps("- run: make\n- run: pip install dist/*.whl pytest && pytest")
    assert project.json("plan", "--offline")["advice"]["toml"] == ""


def test_offline_an_action_for_another_system_need_not_be_available(project):
    project.commit_steps("- {uses: a/msvc@v1, if: runner.os == 'Windows'}\n- run: echo")
    assert obstacles(project, "--offline") == []
    assert "a/msvc@v1 is not available offline" in project.call("run", "--offline")
    project.commit_steps("- {uses: a/msvc@v1, if: runner.os == 'Linux'}")
    assert obstacles(project, "--offline") == ["network stops"]
    assert "has no mirror" in project.call("run", "--offline", status=1)


def test_a_step_that_only_removes_packages_is_advised_to_be_skipped(project):
    project.commit_steps("- run: sudo apt purge -y google-chrome-stable; df -h")
    assert "skip = true" in project.json("plan")["advice"]["toml"]
    project.commit_steps("- run: sudo apt purge -y firefox; sudo apt install -y cuda")
    assert (obstacles(project), project.json("plan")["advice"]["toml"]) == (["program may_stop"], "")
    project.commit_steps("- run: sudo apt purge -y firefox || true")
    assert obstacles(project) == []


def test_compute_shows_the_log_of_a_job_whose_output_is_no_matrix(project):
    workflow = """
        on: push
        jobs:
          a:
            runs-on: ubuntu-latest
            outputs: {matrix: "${{ steps.s.outputs.matrix }}"}
            steps:
              - id: s
                run: echo "matrix=$(echo the cause | tr a-z A-Z >&2; false)" >> $GITHUB_OUTPUT
          b:
            needs: a
            runs-on: ubuntu-latest
            strategy: {matrix: "${{ fromJSON(needs.a.outputs.matrix) }}"}
            steps: [run: make]
    """
    project.commit({WORKFLOW: textwrap.dedent(workflow)})
    assert "THE CAUSE" in project.call("plan", "--compute", status=2)


def test_a_step_that_builds_is_never_advised_to_be_skipped(project):
    project.commit_steps("- run: curl https://example.invalid/a && make")
    plan = project.json("plan", "--offline")
    assert plan["obstacles"]
    assert plan["advice"]["toml"] == ""


def test_a_submodule_that_is_not_checked_out_needs_the_network(project):
    modules = '[submodule "c"]\n\tpath = third/c\n\turl = https://github.com/example/c.git\n'
    project.commit_steps("- {uses: actions/checkout@v4, with: {submodules: true}}", {".gitmodules": modules})
    (project.repo / "third/c").mkdir(parents=True)
    assert 'fetches submodules from "example/c"' in project.call("plan", "--offline")
    assert obstacles(project, "--offline", "--mirror", "example/c=.") == []


def test_a_secret_in_an_obstacle_is_masked(project):
    project.commit_steps("- run: curl https://$HOST/a")
    text = project.call("plan", "--offline", "--env=HOST=tulip7741.invalid", "--secret=A=tulip7741")
    assert "downloads from ***.invalid" in text


def test_only_runnable_is_not_advised_if_it_would_leave_nothing(project):
    project.commit_steps("- run: make", runs_on="windows-2022")
    assert project.json("plan")["advice"]["flags"] == ""
    assert "no job would run" in project.call("run", "--only-runnable", status=2)
