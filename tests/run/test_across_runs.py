"""Features that span several repositories or runs: fetched actions and workflows, and concurrency groups."""

import shutil

from cli.scratch_project import WORKFLOW, marks_in


def composite(text):
    return {"sub/action.yml": f"runs: {{using: composite, steps: [{{shell: bash, run: echo @@{text}}}]}}\n"}


def stand_in_for_github(project):
    """A directory that git fetches from instead of GitHub."""
    folder = project.folder / "github"
    project.write({".gitconfig": f'[url "{folder}/"]\ninsteadOf = https://github.com/\n'}, project.home)
    return folder


def test_a_fetched_action_is_cached_and_used_when_a_later_fetch_fails(project):
    remote = stand_in_for_github(project) / "some/action"
    pinned = project.commit(composite("old"), remote)
    project.commit_steps(f"- uses: some/action/sub@main\n- uses: some/action/sub@{pinned}")
    assert "--mirror some/action=DIRECTORY" in project.call("run", "--offline", status=1)
    assert project.marks() == ["old", "old"]

    project.commit(composite("new"), remote)
    assert project.marks("--offline") == ["old", "old"]
    assert project.marks() == ["new", "old"]
    shutil.rmtree(remote)
    output = project.call("run")
    assert marks_in(output) == ["new", "old"]
    assert "some/action@main could not be fetched" in output


def test_an_action_that_cannot_run_fails_the_job_before_its_steps(project):
    project.commit({"action.yml": "runs: {using: perl}\n"}, project.folder / "mirror")
    project.commit_steps("- run: echo @@ran\n- uses: some/action@main")
    output = project.call("run", "--mirror", f"some/action={project.folder / 'mirror'}", status=1)
    assert "some/action/action.yml:1:" in output
    assert not marks_in(output)


def test_no_builtin_runs_the_real_action(project):
    mirror = project.folder / "mirror"
    project.commit({"action.yml": composite("real")["sub/action.yml"]}, mirror)
    project.commit_steps("- uses: actions/checkout@main")
    assert project.marks("--mirror", f"actions/checkout={mirror}") == []
    assert project.marks("--mirror", f"actions/checkout={mirror}", "--no-builtin") == ["real"]


def test_a_workflow_of_another_repository_calls_its_own_files(project):
    call = "on: workflow_call\njobs:\n  inner: {uses: ./.github/workflows/inner.yml}\n"
    inner = "on: workflow_call\njobs:\n  a: {runs-on: ubuntu-latest, steps: [uses: $/sub]}\n"
    files = {".github/workflows/outer.yml": call, ".github/workflows/inner.yml": inner}
    project.commit(files | composite("$GITHUB_REPOSITORY"), stand_in_for_github(project) / "some/tools")
    project.commit(
        {WORKFLOW: "on: push\njobs:\n  outer: {uses: some/tools/.github/workflows/outer.yml@main}\n"}
    )
    assert project.marks() == ["local/repo"]
    assert [job["id"] for job in project.json("run")["jobs"]] == ["outer/inner/a"]


GROUPED = """\
on: push
concurrency:
  group: one
  cancel-in-progress: ${{ vars.CANCEL == 'yes' }}
jobs:
  a:
    runs-on: ubuntu-latest
    steps:
      - run: echo @@started; sleep ${{ vars.SECONDS || 0 }}
  last:
    needs: a
    if: cancelled()
    runs-on: ubuntu-latest
    steps: [run: echo @@cleanup]
"""


def start_until(project, text, *arguments):
    process = project.start("run", *arguments)
    assert any(text in line for line in iter(process.stdout.readline, ""))
    return process


def test_a_later_run_displaces_the_pending_one_and_may_cancel_the_running_one(project):
    project.commit({WORKFLOW: GROUPED})
    running = start_until(project, "] @@started", "--var", "SECONDS=600")
    pending = start_until(project, "Waiting for")
    later = start_until(project, "Waiting for")
    assert "= cancelled" in pending.communicate(timeout=60)[0]
    assert running.poll() is None

    assert project.marks("--var", "CANCEL=yes") == ["started"]
    outputs = [process.communicate(timeout=60)[0] for process in (running, later)]
    assert all("a later run or job in its concurrency group" in output for output in outputs)
    assert [marks_in(output) for output in outputs] == [["cleanup"], []]
    assert [process.returncode for process in (running, pending, later)] == [1, 1, 1]


def test_a_killed_run_leaves_its_group(project):
    project.commit({WORKFLOW: GROUPED})
    running = start_until(project, "] @@started", "--var", "SECONDS=600")
    running.kill()
    running.communicate()
    assert project.marks() == ["started"]


def test_a_project_with_the_same_directory_name_has_its_own_groups(project):
    project.commit({WORKFLOW: GROUPED})
    with start_until(project, "] @@started", "--var", "SECONDS=600") as running:
        project.repo = shutil.copytree(project.repo, project.folder / "elsewhere" / project.repo.name)
        project.call("run", "--var", "CANCEL=yes")
        results = [run["result"] for run in project.json("runs")["runs"]]
        running.kill()
    assert results == ["success", "in_progress"]
