"""Tests steps that call docker themselves, with real podman and a private image store."""

import os
import subprocess
import time
from pathlib import Path

import pytest
from backend.podman_store import SMALL, TOOLS, project  # noqa: F401 (a fixture)
from cli.scratch_project import WORKFLOW, marks_in, read_until
from remote.cells import sources
from remote.conftest import cells, nginx, webdav  # noqa: F401 (fixtures)

# ruff: noqa: F811
pytestmark = pytest.mark.xdist_group("containers")

# podman's own limits can be higher than this machine allows.
LIMITS = "--ulimit nofile=1024 --ulimit nproc=1024"
PLACES = {"sandbox": "", "host": "", "container": f"container: {TOOLS}"}


@pytest.fixture
def users_things(podman, tmp_path):
    """A dangling image, a stopped container and a volume of the user's. Yields the ids of the first two."""
    (tmp_path / "Dockerfile").write_text(f"FROM {SMALL}\nENV USERS=1\n")
    image = podman("build", "--quiet", tmp_path).split()[-1]
    container = podman("create", "--name=box", SMALL, "true").strip()
    podman("volume", "create", "data")

    def everything():
        return podman("images", "--format={{.Repository}}:{{.Tag}} {{.ID}}").splitlines() + podman.leftovers()

    before = everything()
    yield image, container
    after = everything()
    podman("rm", "box")
    podman("volume", "rm", "data")
    podman("image", "prune", "--force")
    assert set(before) <= set(after)
    assert [item for item in after if item not in before and "<none>" not in item] == []


def test_a_job_sees_and_removes_only_its_own_containers_and_images(project, users_things):
    image, container = users_things
    project.commit_steps(f"""
        - run: |
            echo "@@at first:" $(docker images -q) $(docker ps -aq)
            docker images -q -f dangling=true | xargs --no-run-if-empty docker rmi
            for call in "rmi {image}" "rmi {SMALL}" "rm box" "stop {container}" \\
              "inspect {image}" "cp box:/etc ."
            do docker $call 2>&1 | grep -q "No such"; done

            printf 'FROM {SMALL}\\nENV USERS=1\\n' > Dockerfile
            docker build -t {TOOLS} -t mine .
            printf 'ARG BASE\\nFROM $BASE\\nCOPY Dockerfile /copied\\n' > Dockerfile
            BASE=mine; docker build --build-arg BASE=$BASE -t second:1 .
            docker tag second:1 {SMALL}
            docker run --name box -v data:/data second:1 sh -c 'echo @@$USERS $(ls /copied)'
            echo "@@own:" $(docker images --format '{{{{.Repository}}}}:{{{{.Tag}}}}')
            echo "@@own:" $(docker ps -a --filter 'name=^box$' --format '{{{{.Names}}}}')
            docker rmi mine {SMALL}
            docker system prune --all --force --volumes
            echo "@@at last:" $(docker images -q) $(docker ps -aq)
            docker create {SMALL} id; podman rm -af; podman rmi -af
            echo "@@after --all:" $(docker images -q) $(docker ps -aq)
            docker run --detach --volume /anonymous {SMALL} sleep 600
    """)
    assert project.marks("--offline") == [
        "at first:",
        "1 /copied",
        f"own: {TOOLS}:latest mine:latest second:1 {SMALL}:latest",
        "own: box",
        "at last:",
        "after --all:",
    ]


def test_the_rocm_workflows_clean_job_removes_nothing_of_the_users(project, shared, users_things):
    text = (shared / "workflows/xformers-rocm-ci.yml").read_text()
    build = "  build: {runs-on: ubuntu-latest, steps: [run: 'true']}\n"
    project.commit({WORKFLOW: "on: push\njobs:\n" + build + text[text.index("  clean:") :]})
    assert "error" not in project.call("run")


def test_other_calls_and_options_name_the_flag_that_allows_them(project):
    calls = [
        "login -p hidden-word",
        "volume rm data",
        "--root /tmp ps",
        "rm --latest",
        "pull docker-archive:/tmp/image.tar",
        "exec --privileged box id",
        "build --output /tmp .",
        f"run --privileged --pid host {SMALL} id",
        f"run -v /var/run/docker.sock:/docker.sock {SMALL} id",
    ]
    script = "".join(f"    docker {call} 2>&1 | grep -c -e --allow-docker | sed s/^/@@/\n" for call in calls)
    project.commit_steps(f"""- run: |\n{script}    docker run --gpus all {SMALL} id || echo @@failed""")
    output = project.call("run")
    assert marks_in(output) == ["1"] * len(calls) + ["failed"]
    assert "--drop-option gpus" in output


def test_the_users_rules_apply_to_a_steps_container(project):
    project.write({"data/file": "machine's\n"}, project.folder)
    project.commit_steps(f"""
        - run: >
            docker run --rm --gpus all --cap-add SYS_ADMIN -v {project.folder}/data:/data far.example/image
            sh -c 'echo @@$(cat /data/file) $(ls /sys/class/net)'
    """)
    rules = ["--drop-option=gpus", "--allow-option=cap-add", f"--allow-option=volume={project.folder}"]
    assert project.marks(*rules, f"--image=far.example/image={SMALL}", "--offline") == ["machine's lo"]


def test_the_docker_run_action_uses_the_jobs_docker_and_the_cache(project):
    steps = f"""
        - uses: actions/checkout@v4
        - uses: addnab/docker-run-action@v3
          with:
            image: {TOOLS}
            options: -v ${{{{ github.workspace }}}}:/src -e NAME=a
            run: |
              cd /src

              gcc -c $NAME.c
              exit ${{{{ vars.STATUS || 0 }}}}
        - run: test -f a.o
    """
    project.commit_steps(steps, {"a.c": "int a;"})
    assert project.json("plan")["obstacles"] == []
    assert project.json("run")["compiles"]["compiled"] == 1
    assert "the container ended with status 3" in project.call("run", "--var", "STATUS=3", status=1)


def test_a_mounts_source_is_the_jobs_file_and_never_the_machines(project):
    project.write({"private": "user's\n"}, project.home)
    name = f"made-{project.folder.name}"
    project.commit_steps(f"""
        - run: |
            echo workspace > file; echo overlay > /opt/{name}
            ln -s /etc etc; ln -s {project.home} home; ln -s {project.home}/private private
            docker run --name c -v /:/host -v "$PWD/etc:/linked" --mount type=bind,src=$PWD,dst=/in,ro \\
              -v ./new:/new -v /opt/{name}:/single {SMALL} sh -ec "
                echo @@\\$(cat /host$PWD/file /host/opt/{name} /in/file /single)
                test ! -e /host{project.home}; ! touch /in/file
                echo a > /linked/{name}; echo b > /host/usr/{name}; echo c > /new/file"
            echo @@$(cat /etc/{name} /usr/{name} new/file)
            docker cp c:/etc/group etc/{name}; docker cp c:/etc/. copied; docker cp file c:/file
            echo @@$(head -1 /etc/{name}) $(head -1 copied/group) $(docker cp c:/file - | tar -xO)
            for call in "cp private c:/" "cp c:/file private" "run -v $PWD/home:/h {SMALL} cat /h/private"
            do docker $call || echo @@refused; done
    """)
    assert project.marks() == [
        "workspace overlay workspace overlay",
        "a b c",
        "root:x:0: root:x:0: workspace",
        *["refused"] * 3,
    ]
    assert (project.home / "private").read_text() == "user's\n"
    assert not any(Path(directory, name).exists() for directory in ("/etc", "/usr", "/opt"))
    assert str(project.state) not in Path("/proc/self/mountinfo").read_text()


def test_streams_variables_and_the_exit_status_pass_through(project):
    project.commit_steps(f"""
        - run: |
            head -c 300000 /dev/urandom > noise; printf '\\020\\021' >> noise
            docker run -d --name c -e LINES -e HOST_ONLY --env-file <(echo A=b) {SMALL} sleep 600
            docker exec -i c cat < noise | cmp - noise
            docker exec -e C=d c sh -c 'echo @@$LINES $A $C ${{HOST_ONLY-unset}}; exit 3' || echo @@$?
            docker run --rm -i {SMALL} sh -c 'read x; exit $x' <<< 7 || echo @@$?
            docker version -f '{{{{.Server.Version}}}}'
          env: {{LINES: "1\\n2"}}
    """)
    assert project.marks() == ["1 2 b d unset", "3", "7"]


@pytest.mark.parametrize("call", [f"run {SMALL} sh script", "build ."])
def test_nothing_keeps_running_after_a_killed_engine(project, podman, call):
    sleep = f"sleep 6{os.getpid()}"
    files = {
        "script": f"echo @@started; {sleep}",
        "Dockerfile": f"FROM {SMALL}\nCOPY script /\nRUN sh script\n",
    }
    command = call.replace("run ", "run -v $PWD/script:/script ")
    project.commit_steps(f"- uses: actions/checkout@v4\n- run: docker {command}", files)
    with project.running("run") as run:
        read_until(run, "@@started")
    deadline = time.monotonic() + 60
    while list(project.state.glob("machines/*/jobs/*")) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert subprocess.run(["pgrep", "-fx", sleep]).returncode == 1
    assert podman("ps", "--all", "--external", "--quiet") == ""


@pytest.mark.parametrize("place", PLACES)
def test_compiles_in_a_steps_containers_use_the_cache(project, place):
    project.commit_steps(
        f"""
        - run: |
            echo "int x;" > x.c
            docker run --rm -v "$PWD:/in" -w /in {TOOLS} sh -c "gcc -c x.c" && rm x.o
            docker run --rm -v "$PWD:/in" -w /in {TOOLS} gcc -c x.c && rm x.o
        """,
        job=PLACES[place],
    )
    backend = ["--backend", "host", "--allow-root"] if place == "host" else []
    compiles = project.json("run", *backend)["compiles"]
    assert (compiles["compiled"], compiles["reused"]) == (1, 1)


def test_containers_reach_the_remote_store_under_run_and_the_action(project, podman, webdav, cells):
    project.env |= webdav.variables
    compile_once = f"podman run --rm --network none {LIMITS} -v $PWD:/in -w /in {TOOLS} gcc -I. -c k0.c"
    project.commit_steps(f"- uses: actions/checkout@v4\n- run: {compile_once}", sources(1))
    assert "uploaded 1 file" in project.call("run", "--remote", webdav.url)

    cell = cells("hosted", webdav, count=1, **podman.env)
    cell.uses_action = True
    assert "1 remote" in cell.build(compile_once)


def test_with_consent_a_steps_own_podman_gets_the_cache(project):
    project.commit_steps(f"""
        - run: podman run --rm --network=none {LIMITS} {TOOLS} sh -c 'echo "int x;" > x.c; gcc -c x.c'
    """)
    assert project.json("run", "--allow-docker")["compiles"]["compiled"] == 1


def test_under_exec_the_users_podman_only_gains_the_cache(project, podman):
    project.write({"x.c": "int x;"})
    script = f"""
        podman container run -d --name c --privileged --network none {LIMITS} -e LD_PRELOAD \\
          -v $PWD:/in -w /in {TOOLS} sleep 600
        podman exec c sh -c 'gcc -c x.c; echo @$LD_PRELOAD'; podman exec c gcc -c x.c
        podman commit --quiet c localhost/saved; podman rm -f -t0 c
    """
    output = project.call("exec", "--", "sh", "-ec", script)
    assert "@/run/wheelmill/programs/libwheelmill-hook.so\n" in output
    assert "1 compiled, 1 reused" in output
    assert "libwheelmill-hook" not in podman("inspect", "--format={{.Config.Env}}", "localhost/saved")
    podman("rmi", "localhost/saved")


def test_a_container_that_cannot_load_the_hook_is_as_without_wheelmill(project, podman):
    words = [
        "run",
        "--rm",
        "--network=none",
        "--hostname=h",
        *LIMITS.split(),
        SMALL,
        "sh",
        "-c",
        "env; ls /run",
    ]
    under_exec = project.call("exec", "--quiet", "--", "podman", *words)
    assert sorted(under_exec.split()) == sorted(podman(*words).split())
