"""actions/checkout, and which source a run uses."""

import hashlib
import shutil

from cli.scratch_project import WORKFLOW, marks_in

SHOW = """
    - uses: actions/checkout@v4
    - run: |
        echo "@@$(cat *.txt | xargs)"
        echo "@@$GITHUB_REF $(git status --porcelain | wc -l) $(git rev-list --count HEAD)"
        test "$(git rev-parse HEAD)" = "$GITHUB_SHA"
"""


def fingerprint(folder):
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in folder.rglob("*") if path.is_file()}


def test_the_working_tree_is_used_as_it_is_and_never_written(any_project):
    project = any_project
    project.commit_steps(SHOW, {"a.txt": "old\n", "b.txt": "deleted\n", ".gitignore": "i.txt\n"})
    project.write({"a.txt": "edited\n", "c.txt": "new\n", "i.txt": "ignored\n"})
    (project.repo / "b.txt").unlink()
    before = fingerprint(project.repo)
    assert project.marks() == ["edited new", "refs/heads/main 0 1"]
    assert project.marks("--ref", "refs/tags/v9") == ["edited new", "refs/tags/v9 0 1"]
    assert fingerprint(project.repo) == before


def test_ref_names_another_commit(project):
    project.commit_steps(SHOW, {"a.txt": "first\n"})
    project.git("tag", "--annotate", "--message=v1", "v1")
    project.commit({"a.txt": "second\n"})
    project.write({"a.txt": "edited\n"})
    assert project.marks("--ref", "v1") == ["first", "refs/tags/v1 0 1"]
    assert project.marks("--ref", "main") == ["edited", "refs/heads/main 0 1"]


def test_a_directory_without_commits_can_be_the_source(project):
    project.commit_steps(SHOW, {"a.txt": "plain\n"})
    shutil.rmtree(project.repo / ".git")
    assert project.marks() == ["plain", "refs/heads/main 0 1"]
    assert not (project.repo / ".git").exists()
    project.git("init", "--quiet", "--initial-branch=trunk")
    assert project.marks() == ["plain", "refs/heads/trunk 0 1"]


def test_path_ref_depth_and_sparseness(project):
    first = project.commit({"a.txt": "1", "docs/d": "", "src/s": ""})
    project.git("tag", "v1")
    project.git("branch", "old")
    project.commit({"a.txt": "2"})
    project.commit_steps(f"""
        - {{uses: actions/checkout@v4, with: {{path: all, fetch-depth: 0}}}}
        - {{uses: actions/checkout@v4, with: {{path: two, fetch-depth: 2, sparse-checkout: src}}}}
        - {{uses: actions/checkout@v4, with: {{path: branch, ref: old}}}}
        - {{uses: actions/checkout@v4, with: {{path: commit, ref: '{first}'}}, id: c}}
        - run: |
            for folder in all two branch commit; do
              cd $folder
              echo @@$(cat a.txt) $(git rev-list --count HEAD) $(git branch --show-current) $(git tag) */
              cd ..
            done
            echo @@${{{{ steps.c.outputs.commit }}}}
    """)
    assert project.marks() == [
        "2 3 main v1 docs/ src/",
        "2 2 main src/",
        "1 1 old docs/ src/",
        "1 1 docs/ src/",
        first,
    ]


def test_a_shallow_clone_is_a_source(project):
    project.commit({"a.txt": "1"})
    project.commit_steps("""
        - {uses: actions/checkout@v4, with: {fetch-depth: 0}}
        - run: git fsck; echo @@$(git rev-list --count HEAD)
    """)
    deep = project.repo.rename(project.folder / "deep")
    project.git("clone", "--quiet", "--depth=1", f"file://{deep}", project.repo, folder=project.folder)
    assert project.marks() == ["1"]


def test_other_repositories_come_from_mirrors(project):
    other = project.folder / "other"
    project.commit({"o.txt": "tagged"}, other)
    project.git("tag", "v1", folder=other)
    project.commit({"o.txt": "latest"}, other)
    project.commit_steps("""
        - {uses: actions/checkout@v4, with: {repository: Some/other, path: x}}
        - {uses: actions/checkout@v4, with: {repository: some/other, path: y, ref: v1}}
        - run: echo @@$(cat x/o.txt) $(cat y/o.txt) $(git -C y remote get-url origin)
    """)
    assert "--mirror Some/other=DIRECTORY" in project.call("run", "--offline", status=1)
    marks = project.marks("--offline", "--mirror", f"some/Other={other}")
    assert marks == ["latest tagged https://github.com/some/other"]


def add_submodule(project, parent, name):
    project.git("submodule", "--quiet", "add", project.folder / name, name, folder=parent)
    project.git("config", "--file=.gitmodules", f"submodule.{name}.url", f"../{name}.git", folder=parent)
    project.commit({}, parent)


def test_submodules_come_from_the_working_tree_or_from_mirrors(project):
    inner, outer = project.folder / "inner", project.folder / "outer"
    project.commit({"i.txt": "inner\n"}, inner)
    project.commit({"o.txt": "outer\n"}, outer)
    add_submodule(project, outer, "inner")
    project.commit_steps("""
        - {uses: actions/checkout@v4, with: {path: none}}
        - {uses: actions/checkout@v4, with: {path: direct, submodules: true}}
        - {uses: actions/checkout@v4, with: {path: all, submodules: recursive}}
        - run: |
            for folder in none direct all; do
              echo @@$(find $folder -name '*.txt' | sort -r | xargs -r cat)
            done
            cd all
            git submodule update --init --recursive
            test -z "$(git status --porcelain)"
    """)
    add_submodule(project, project.repo, "outer")

    assert "--mirror local/inner=DIRECTORY" in project.call("run", "--offline", status=1)
    mirror = ["--offline", "--mirror", f"local/inner={inner}"]
    assert project.marks(*mirror) == ["", "outer", "outer inner"]
    project.write({"outer/o.txt": "edited\n"})
    assert project.marks(*mirror) == ["", "edited", "edited inner"]


def test_path_filters_see_the_changes(project):
    workflow = (
        "on:\n  push:\n    paths: ['src/**']\njobs:\n  a:\n    runs-on: linux\n    steps: [run: echo @@ran]\n"
    )
    project.commit({WORKFLOW: workflow})
    project.commit({"README": ""})
    project.call("run", "--event", "push", status=2)
    project.write({"src/new.c": ""})
    assert project.marks("--event", "push") == ["ran"]


def test_a_subdirectory_follows_the_ignore_rules_of_the_repository_around_it(project):
    project.commit_steps(SHOW)
    workflow = (project.repo / WORKFLOW).read_text()
    project.commit(
        {f"sub/{WORKFLOW}": workflow, ".gitignore": "secret.txt\n", "sub/a.txt": "a\n", "sub/b.txt": "b\n"}
    )
    project.write({"sub/secret.txt": "secret\n", "sub/c.txt": "c\n"})
    (project.repo / "sub/b.txt").unlink()
    assert project.marks("sub")[0] == "a c"


def test_nested_repositories_that_are_not_submodules_are_left_out(project):
    project.commit_steps(
        "- {uses: actions/checkout@v4, with: {submodules: recursive}}\n- run: echo @@$(ls)", {"a": ""}
    )
    project.git("init", "--quiet", "empty")
    project.commit({"b": ""}, project.repo / "stray")
    assert project.marks() == ["a"]


def test_refs_are_as_on_github(project):
    workflow = """\
on: [push, pull_request]
jobs:
  a:
    runs-on: ubuntu-latest
    steps:
      - {uses: actions/checkout@v7, with: {fetch-depth: 0}}
      - run: echo @@$GITHUB_REF $(git describe --abbrev=0) $(git diff --name-only origin/main...)
"""
    project.env["GIT_COMMITTER_DATE"] = "2020-01-01T00:00:00Z"
    project.commit({WORKFLOW: workflow})
    project.git("tag", "--annotate", "--message=v1", "v1")
    project.git("update-ref", "refs/remotes/origin/dev", "HEAD")
    del project.env["GIT_COMMITTER_DATE"]
    assert project.marks("--ref", "origin/dev") == ["refs/heads/dev v1"]
    assert project.marks("--ref", "refs/tags/v2") == ["refs/tags/v2 v2"]
    project.write({"new": ""})
    assert project.marks("--event", "pull_request") == ["refs/pull/1/merge v1 new"]


def test_old_releases_have_their_bugs_with_tags(project):
    project.commit({})
    project.git("tag", "--annotate", "--message=v1", "v1")
    project.commit_steps("""
        - {uses: actions/checkout@v4, with: {path: a, fetch-depth: 0}}
        - {uses: actions/checkout@v4, with: {path: b, ref: v2}}
        - {uses: actions/checkout@v6.0.1, with: {path: c, ref: main, fetch-tags: true}}
        - {uses: actions/checkout@v6.0.2, with: {path: d, fetch-tags: true}}
        - run: for d in *; do echo @@$(git -C $d tag --format='%(refname:short):%(objecttype)'); done
        - {uses: actions/checkout@v4, with: {fetch-tags: true}}
    """)
    project.git("tag", "--annotate", "--message=v2", "v2")
    output = project.call("run", "--ref", "v2", status=1)
    assert marks_in(output) == ["v1:tag v2:commit", "v2:tag", "v2:tag", "v1:tag v2:tag"]
    assert "before v6.0.2, actions/checkout fails for a tag when `fetch-tags` is true" in output


# Runs git as the real action does.
FETCHING_ACTION = {
    "action.yml": "inputs: {path: {}}\nruns: {using: node20, main: main.js}\n",
    "main.js": """require("child_process").execSync(`
        url=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY
        git init -q $INPUT_PATH && cd $INPUT_PATH && git remote add origin $url &&
        git fetch -q --depth=1 origin +$GITHUB_SHA:refs/remotes/origin/main && git checkout -q main
    `, {stdio: "inherit"})""",
}


def test_the_real_action_finds_the_local_repository(project, need):
    need(shutil.which("node"), "node")
    action = project.folder / "action"
    project.commit(FETCHING_ACTION, action)
    project.git("tag", "v7", folder=action)
    project.commit_steps("""
        - {uses: actions/checkout@v7, with: {path: here}}
        - run: cd here; git fetch -q --unshallow; echo @@$(cat a.txt) $(git remote get-url origin)
    """)
    project.write({"a.txt": "uncommitted"})
    options = ("--no-builtin", "--offline", "--repository", "o/r", "--mirror", f"actions/checkout={action}")
    assert project.marks(*options) == ["uncommitted https://github.com/o/r"]
