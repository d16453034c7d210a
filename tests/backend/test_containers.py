"""Tests `container`, `services` and Docker actions with real podman and a private image store."""

import shutil
import socket
import subprocess
import time

import pytest
from backend.podman_store import REDIS, SMALL, TOOLS, project  # noqa: F401 (a fixture)
from cli.scratch_project import WORKFLOW, marks_in, read_until

# ruff: noqa: F811
pytestmark = pytest.mark.xdist_group("containers")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def test_a_job_runs_in_its_image_as_on_github(project):
    project.commit_steps(
        """
        - uses: actions/checkout@v4
        - run: |
            echo "@@$(readlink /proc/$$/exe) $PWD $HOME $FROM_IMAGE $OWN $(id -Gn) ${PATH#*:}"
            test -n "${{ job.container.id }}" -a ! -e /usr/bin/python3
            gcc -c x.c
            echo kept > /data/file
            (sleep 0 &); sleep 0.1; ! ps -o stat | grep Z
        - uses: ./action
        - run: cat /data/file > out; head -c 3000000 /dev/urandom > noise; sha256sum noise >> out
        - uses: actions/upload-artifact@v4
          with: {name: "${{ matrix.n }}", path: "out\\nnoise"}
        """,
        {
            "x.c": "int x;",
            "action/action.yml": "runs: {using: node20, main: main.js}",
            "action/main.js": "console.log('@@node')",
        },
        job=f"""
        strategy: {{matrix: {{n: [1, 2]}}}}
        container:
          image: {TOOLS}
          env: {{OWN: "${{{{ secrets.S }}}}"}}
          volumes: ["data:/data"]
          options: --group-add video --ipc=host --shm-size 8G --cap-add=SYS_PTRACE -it
        """,
    )
    output = project.call("run", "--secret", "S=hidden-value")
    shown = "/usr/bin/sh /__w/repo/repo /github/home yes *** root video /opt/image:/usr/bin"
    assert sorted(marks_in(output)) == [shown, shown, "node", "node"]
    assert "Compiles: 1 done, 1 reused" in output, output
    files = project.state / "runs/1/artifacts/1"
    digest = subprocess.check_output(["sha256sum", "noise"], cwd=files, text=True)
    assert (files / "out").read_text() == "kept\n" + digest


def test_a_container_that_runs_as_another_user_reaches_the_private_caches(project):
    steps = '- run: echo "int x;" > x.c; gcc -c x.c; ls "${PIP_CACHE_DIR%/*}"'
    project.commit_steps(steps, job=f"container: {{image: {TOOLS}, options: '--user ${{{{ vars.ID }}}}'}}")
    assert project.json("run", "--var", "ID=0")["compiles"]["compiled"] == 1
    assert project.state.stat().st_mode & 0o077 == 0
    assert project.json("run", "--var", "ID=1234")["compiles"]["reused"] == 1


def test_a_container_sees_only_the_packages_of_a_find_links_directory(project):
    project.write({"links/a-1.0-py3-none-any.whl": "wheel\n", "links/my.env": "private\n"}, project.home)
    project.env["PIP_FIND_LINKS"] = str(project.home / "links")
    project.commit_steps('- run: echo "@@$(cat $PIP_FIND_LINKS/*)"', job=f"container: {TOOLS}")
    assert project.marks() == ["wheel"]


def test_the_user_may_swap_the_image_drop_options_and_allow_a_mount(project):
    (project.folder / "data").mkdir()
    project.commit_steps(
        "- run: id -u > /mounted/user",
        job=f"""
        container:
          image: far.example/image:1
          options: --device=/dev/kfd --user 1234 -v {project.folder}/data:/mounted
        """,
    )
    (project.folder / "data").chmod(0o777)
    refusal = project.call("run", status=2)
    assert f"--allow-option volume={project.folder}/data" in refusal
    assert "w.yml:8:" in refusal

    allow = ["--allow-option", f"volume={project.folder}", "--offline"]
    assert "is not on this machine" in project.call("run", *allow, "--drop-option=device", status=2)
    project.configure(
        f'[containers]\ndrop_options = ["--device"]\nimages = {{"far.example/image" = "{SMALL}"}}'
    )
    notes = project.json("run", *allow)["notes"]
    assert f"the image {SMALL} was used in place of far.example/image:1" in notes
    assert "the options of far.example/image:1 were used without --device=/dev/kfd" in notes
    assert (project.folder / "data/user").read_text() == "1234\n"


def test_a_runner_label_can_map_to_an_image_and_a_failed_job_reopens(project):
    project.configure(f'[runners."ubuntu-22.04"]\nimage = "{TOOLS}"')
    project.commit_steps(
        """
        - run: echo "@@$(readlink /proc/$$/exe) $PWD $(sudo id -u)"; echo left > file; false
          env: {NAME: value}
        """,
        runs_on="ubuntu-22.04",
    )
    assert project.marks(status=1) == ["/usr/bin/bash /home/runner/work/repo/repo 0"]
    assert project.call("shell", "-c", "echo $NAME $FROM_IMAGE $(cat file)").strip() == "value yes left"


def test_checkout_works_without_git_and_a_missing_device_gives_a_hint(project):
    steps = "- uses: actions/checkout@v4\n- run: echo @@$(ls -A); false"
    project.commit_steps(steps, {"file": ""}, job=f"container: {SMALL}")
    assert project.marks(status=1) == [".github file"]
    assert project.call("shell", "-c", "ls") == "file\n"
    project.commit_steps(steps, job=f"container: {{image: {SMALL}, options: --device /dev/dri/none}}")
    assert "--drop-option device" in project.call("run", status=2)


def redis_service(ports):
    return f"""
        services:
          store:
            image: {REDIS}
            ports: {ports}
            env: {{LINES: "one\\ntwo"}}
            options: >-
              --health-cmd "redis-cli ping" --health-interval 10s --health-timeout 5s --health-retries 5
          none: {{image: "${{{{ vars.NONE }}}}"}}
    """


@pytest.mark.parametrize("options", [[], ["--offline"]])
def test_a_container_calls_a_service_by_name(project, options):
    project.commit_steps(
        "- run: echo @@$(redis-cli -h store ping)", job=redis_service([]) + f"    container: {TOOLS}"
    )
    output = project.call("run", *options)
    assert marks_in(output) == ["PONG"]
    assert "Ready to accept connections" in output


def test_cells_take_turns_at_a_services_fixed_port(project):
    port = free_port()
    project.commit_steps(
        f"""
        - run: echo @@$(redis-cli -p {port} incr visits) ${{{{ job.services.store.ports[6379] }}}}
        - uses: docker://{REDIS}
          with: {{args: redis-cli -h store echo @@by-name}}
        """,
        job=redis_service([f"{port}:6379"]) + "    strategy: {matrix: {n: [1, 2]}}",
    )
    output = project.call("run")
    assert marks_in(output) == [f"1 {port}", "by-name"] * 2
    assert f"waits for port {port}" in output


def test_an_unhealthy_service_fails_the_job_with_its_log(project):
    project.commit_steps(
        "- run: echo @@ran",
        job=f"""
        services:
          sick:
            image: {SMALL}
            entrypoint: sh
            command: -c "echo last words; sleep 600"
            options: --health-cmd nope --health-interval 1s --health-retries 1
        """,
    )
    output = project.call("run", status=1)
    assert marks_in(output) == []
    assert "last words" in output
    assert "nope: not found" in output
    assert "the service sick is unhealthy" in output


ACTION = {
    "action/action.yml": """
inputs: {who: {default: nobody}}
runs:
  using: docker
  image: Dockerfile
  args: ["${{ inputs.who }}", ""]
  env: {FROM_ACTION: "${{ inputs.who }}"}
  post-entrypoint: /after
""",
    "action/Dockerfile": f"FROM {SMALL}\nCOPY main after /\nRUN chmod +x /main /after\n"
    'ENTRYPOINT ["/main"]\n',
    "action/main": """#!/bin/sh
echo "@@$# $1|$FROM_ACTION|$PWD $HOME $GITHUB_WORKSPACE ${PIP_CACHE_DIR-none} $(echo "$LINES" | wc -l)"
echo answer=42 >> "$GITHUB_OUTPUT"
echo saved=yes >> "$GITHUB_STATE"
echo made > made
""",
    "action/after": '#!/bin/sh\necho "@@post $STATE_saved"\n',
}


@pytest.mark.parametrize("place", ["sandbox", "host", "container"])
def test_a_docker_action_is_built_and_shares_the_jobs_files(project, place):
    project.commit_steps(
        """
        - uses: actions/checkout@v4
        - {id: it, uses: ./action, with: {who: 'a "b" $c'}, env: {LINES: "1\\n2"}}
        - run: echo @@${{ steps.it.outputs.answer }} $(cat made)
        """,
        ACTION,
        job=f"container: {TOOLS}" if place == "container" else "",
    )
    assert project.marks("--backend", "host" if place == "host" else "sandbox", "--allow-root") == [
        '2 a "b" $c|a "b" $c|/github/workspace /github/home /github/workspace none 2',
        "42 made",
        "post yes",
    ]


def test_a_docker_action_fails_times_out_and_cannot_mount_host_directories(project):
    project.commit_steps(f"""
        - {{id: fails, uses: "docker://{SMALL}", with: {{entrypoint: "false"}}, continue-on-error: true}}
        - id: slow
          uses: docker://{SMALL}
          with: {{args: sleep 600}}
          timeout-minutes: 0.03
          continue-on-error: true
        - run: |
            echo @@${{{{ steps.fails.outcome }}}} ${{{{ steps.slow.outcome }}}}
            rmdir $RUNNER_TEMP/_github_home; ln -s /etc $RUNNER_TEMP/_github_home
        - {{uses: "docker://{SMALL}", with: {{args: echo @@reached}}}}
    """)
    output = project.call("run", status=1)
    assert marks_in(output) == ["failure failure"]
    assert "is outside the job's directories" in output


def test_nothing_outlives_a_killed_engine(project, podman):
    project.commit_steps(
        "- run: echo @@started; sleep 600", job=redis_service([]) + f"    container: {SMALL}"
    )
    with project.running("run") as run:
        read_until(run, "@@started")
        assert len(podman.leftovers()) == 2
    deadline = time.monotonic() + 60
    while list(project.state.glob("machines/*/jobs/*")) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert "wheelmill-" not in podman("network", "ls")


def test_with_consent_a_step_uses_podman_and_mounts_its_workspace(project):
    project.commit_steps(f"""
        - run: |
            echo @@seen > file
            limits="--ulimit nofile=1024 --ulimit nproc=1024"
            podman run --rm --network=none $limits -v "$PWD:/in" {SMALL} cat /in/file
    """)
    assert project.marks("--allow-docker") == ["seen"]


def test_an_image_is_pulled_with_the_workflows_credentials(project, podman, need):
    port = free_port()
    registry = f"127.0.0.1:{port}"
    project.write(
        {
            # The password is "sesame-seed".
            "users": "me:$2b$04$drDhqkidOg5r9MOpCr7Np.T0P9wSRZJojKqtKIXHrR7PSf4hBzPwO\n",
            "registry.yml": f"version: 0.1\nhttp: {{addr: '{registry}'}}\n"
            f"storage: {{filesystem: {{rootdirectory: {project.folder}/registry}}}}\n"
            f"auth: {{htpasswd: {{realm: test, path: {project.folder}/users}}}}\n",
            "registries.conf": f'[[registry]]\nlocation = "{registry}"\ninsecure = true\n',
        },
        project.folder,
    )
    project.env["CONTAINERS_REGISTRIES_CONF"] = str(project.folder / "registries.conf")
    credentials = '{username: me, password: "${{ secrets.P }}"}'
    project.commit_steps(
        "- run: echo @@pulled", job=f"container: {{image: '{registry}/small', credentials: {credentials}}}"
    )
    command = [
        need(shutil.which("docker-registry"), "docker-registry"),
        "serve",
        project.folder / "registry.yml",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as server:
        try:
            next(line for line in server.stderr if "listening on" in line)
            podman("push", "--tls-verify=false", "--creds=me:sesame-seed", SMALL, f"{registry}/small")
            assert "cannot pull the image" in project.call(
                "run", WORKFLOW, "--secret", "P=wrong-one", status=2
            )
            assert project.marks("--secret", "P=sesame-seed") == ["pulled"]
        finally:
            server.kill()
