"""Only `release remove` deletes a release or a package that has not been pushed."""

import json
import re
import shutil

import pytest
from forge.faulty_forge import push
from forge.rehearsal import (
    CHECKOUT,
    add_tools,
    assets,
    contents,
    job,
    packages,
    rehearse,
    releases,
    uses,
)

RELEASE = uses("softprops/action-gh-release", {"files": "*.bin"})
PUBLISH = uses("pypa/gh-action-pypi-publish", {})
BUILD = 'echo $GITHUB_RUN_ID > "${CELL:-w}.bin"; python3 make_dist.py 1.0 $GITHUB_RUN_ID'
PIPELINE = job(CHECKOUT, BUILD, RELEASE, PUBLISH, 'test -z "$FAIL"')
WHEEL = "demo_pkg-1.0-py3-none-any.whl"
OTHER_WORKFLOW = ".github/workflows/other.yml"


def kept(project):
    return [contents(release["assets"]) for release in project.json("release", "list")["other_releases"]]


def package_runs(project, key="packages"):
    return [package["run"] for package in project.json("release", "list")[key] if package["name"] == WHEEL]


def test_a_later_rehearsal_supersedes_only_when_it_succeeds(project, remote):
    rehearse(project, PIPELINE)
    first_wheel = packages(project)[WHEEL]
    project.write({"change": ""})
    rehearse(project, None, "--env", "FAIL=1", status=1)
    assert (assets(project), kept(project)) == ({"w.bin": b"1\n"}, [{"w.bin": b"2\n"}])
    assert (package_runs(project), package_runs(project, "other_packages")) == (["1"], ["2"])
    output = push(project, "--dry-run")
    assert "Left out: the later rehearsal by run 2" in output and WHEEL in output
    assert "run 2 did not succeed" in push(project, "--dry-run", "--run", "2", status=1)
    project.call("index", "--output", project.folder / "site")
    assert {path.read_bytes() for path in (project.folder / "site").rglob(WHEEL)} == {first_wheel}

    rehearse(project, None)
    assert (assets(project), package_runs(project)) == ({"w.bin": b"3\n"}, ["3"])
    assert "Release v1 of o/r: run 1" in project.call("release", "list")
    assert WHEEL in push(project, "--dry-run", "--run", "1")
    push(project, "--yes", "--no-packages", "--run", "1")
    assert remote.files() == [("w.bin", b"1\n")]

    assert "these runs have one: 3, 2, 1" in project.call("release", "remove", "v1", "--run", "9", status=2)
    project.call("release", "remove", "v1", "--run", "3")
    assert (assets(project), package_runs(project)) == ({"w.bin": b"1\n"}, ["1"])
    project.call("release", "remove", "v1")
    assert not any(project.json("release", "list").values())


@pytest.mark.parametrize(
    ("untracked", "names"),
    [
        (["first.log", "nohup.out", "logs/a", "log2.txt"], ["a.bin", "b.bin", "c.bin"]),
        (["kernel.cu", "version.txt"], ["c.bin"]),
    ],
)
def test_cells_fill_one_release_when_only_untracked_logs_differ(project, remote, untracked, names):
    rehearse(project, PIPELINE, "--env", "CELL=a")
    for cell in "bc":
        project.write(dict.fromkeys(untracked, cell))
        rehearse(project, None, "--env", f"CELL={cell}")
    assert list(assets(project)) == names
    output = push(project, "--dry-run")
    assert all(f"    {name}\n" in output for name in untracked)


def test_filling_prefers_the_files_of_runs_that_succeeded(project, remote):
    rehearse(project, PIPELINE, "--env", "CELL=a")
    rehearse(project, None, "--env", "CELL=a", "--env", "FAIL=1", status=1)
    rehearse(project, None, "--env", "CELL=b")
    push(project, "--yes", "--no-packages")
    assert remote.files() == [("a.bin", b"1\n"), ("b.bin", b"3\n")]


@pytest.mark.parametrize(
    ("change", "after"),
    [
        ("echo new > w.bin; gh release upload v1 w.bin --clobber", {"w.bin": b"new\n"}),
        ("gh release delete-asset v1 w.bin --yes", {}),
        ("gh release delete v1 --yes; gh release create v1 -n ''", {}),
        ("gh release delete v1 --yes", None),
        ("echo x > x; gh release upload v1 x; gh release delete v1 --yes", None),
    ],
)
def test_another_workflow_cannot_destroy_a_release(project, remote, need, change, after):
    add_tools(project, need, "gh")
    other = {"on": "push", "jobs": {"a": job(CHECKOUT, change, 'test -z "$FAIL"')}}
    project.write({OTHER_WORKFLOW: json.dumps(other)})
    rehearse(project, PIPELINE)
    rehearse(project, None, "--env", "FAIL=1", file=OTHER_WORKFLOW, status=1)
    assert assets(project) == {"w.bin": b"1\n"}

    rehearse(project, None, file=OTHER_WORKFLOW)
    assert (assets(project) if releases(project) else None) == after
    push(project, "--yes", "--no-packages", "--run", "1")
    assert remote.files() == [("w.bin", b"1\n")]


def test_projects_with_one_directory_name_stay_apart(project, remote):
    project.env["GH_TOKEN"] = ""
    first = project.repo
    rehearse(project, PIPELINE, tag="v0")
    second = shutil.copytree(first, project.folder / "elsewhere" / first.name)
    project.call("run", "--offline", "--ref", "refs/tags/v1", "--env", "CELL=first")
    project.repo = second
    assert "not in this directory" in project.call("release", "remove", "v1", status=2)
    project.call("run", "--offline", "--ref", "refs/tags/v1", "--env", "CELL=second")
    assert "first.bin" not in push(project, "--dry-run")
    assert package_runs(project) == ["3", "2", "1"]
    index = ("index", "--repository", "local/repo", "--output", project.folder / "site")
    for project.repo, run in ((first, 2), (second, 3)):
        project.call(*index)
        [built] = [
            p
            for p in project.json("release", "list")["packages"]
            if (p["run"], p["name"]) == (str(run), WHEEL)
        ]
        assert {path.read_bytes() for path in (project.folder / "site").rglob(WHEEL)} == {
            contents([built])[WHEEL]
        }

    project.call("release", "remove", "v1")
    project.repo = first
    assert "first.bin" in push(project, "--dry-run")
    assert package_runs(project) == ["2", "1"]


def test_projects_with_one_directory_name_do_not_share_caches(project):
    cache = {"uses": "actions/cache@v4", "with": {"path": "out", "key": "k"}}
    steps = job(cache, 'test -e out || echo $OWNER > out; echo "@@$(cat out)"')
    project.commit({".github/workflows/w.yml": json.dumps({"on": "push", "jobs": {"a": steps}})})
    first = project.repo
    second = shutil.copytree(first, project.folder / "elsewhere" / first.name)
    for project.repo, owner, seen in ((first, "a", "a"), (second, "b", "b"), (first, "c", "a")):
        assert project.marks("--offline", "--env", f"OWNER={owner}") == [seen]


def test_removing_a_rehearsal_does_not_strip_a_later_one(project, remote):
    build = "echo $CELL > $CELL.bin; python3 make_dist.py $CELL; rm dist/*.gz"
    rehearse(project, job(CHECKOUT, build, RELEASE, PUBLISH), "--env", "CELL=1")
    rehearse(project, None, "--env", "CELL=2")
    output = project.call("release", "remove", "v1", "--run", "1")
    assert "Kept 1.bin" in output and "Kept demo_pkg-1-py3" in output
    assert (assets(project), kept(project)) == ({"1.bin": b"1\n", "2.bin": b"2\n"}, [])
    output = push(project, "--dry-run")
    assert "demo_pkg-1-py3" in output and "demo_pkg-2-py3" in output
    project.call("release", "remove", "v1")
    assert not any(project.json("release", "list").values())


def test_an_ambiguous_run_number_is_refused(project, remote):
    rehearse(project, PIPELINE, "--env", "CELL=old")
    shutil.rmtree(project.state / "runs")
    project.write({"change": ""})
    rehearse(project, None, "--env", "CELL=new")
    before = project.json("release", "list")
    push(project, "--yes", "--run", "1", status=2)
    _, older = re.findall(r"--run (1@\d+)", project.call("release", "remove", "v1", "--run", "1", status=2))
    assert project.json("release", "list") == before
    project.call("release", "remove", "v1", "--run", older)
    assert (list(assets(project)), kept(project)) == (["new.bin"], [])


def test_a_release_remembers_its_result_without_the_history(project, remote):
    rehearse(project, PIPELINE, "--env", "FAIL=1", status=1)
    shutil.rmtree(project.state / "runs")
    rehearse(project, None, tag="v2")
    assert "run 1 did not succeed" in push(project, "--dry-run", status=1)
    shutil.rmtree(project.state / "runs")
    project.call("release", "push", "v2", "--dry-run")


def test_gc_removes_only_what_has_been_pushed(project, remote):
    rehearse(project, PIPELINE)
    project.configure('[runs]\nmax_size = "1 B"\n')
    everything = ("cache", "gc", "--max-age", "0", "--max-size", "0", "--delete-wheels")
    assert "v1 of o/r" in project.call(*everything)
    assert assets(project) == {"w.bin": b"1\n"}

    push(project, "--yes", "--no-packages")
    project.call(*everything)
    assert (releases(project), package_runs(project)) == ({}, ["1"])


def test_gc_keeps_a_run_that_holds_the_only_copy_of_a_wheel(project, remote):
    upload = {"uses": "actions/upload-artifact@v4", "with": {"path": "dist"}}
    rehearse(project, job(CHECKOUT, BUILD, upload))
    rehearse(project, job(CHECKOUT, BUILD, upload, PUBLISH))
    rehearse(project, job("true"))

    def runs_after_gc(*options):
        project.call("cache", "gc", "--max-age", "0", *options)
        return [run["id"] for run in project.json("runs")["runs"]]

    assert runs_after_gc() == ["3", "1"]
    assert runs_after_gc("--delete-wheels") == ["3"]


def test_gc_looks_for_wheels_inside_archives(project, remote):
    upload = {"uses": "actions/upload-artifact@v4", "with": {"path": "out"}}
    rehearse(
        project, job(CHECKOUT, BUILD, 'mkdir out; eval "$PACK"', upload), "--env", "PACK=cp dist/*.gz out"
    )
    for pack in (
        "python3 -m zipfile -c out/a.zip make_dist.py",
        "python3 -m zipfile -c out/a.zip dist/*.whl",
        "tar -czf out/a.tar.gz dist/*.whl",
        "tar -cf a.tar dist/*.whl; python3 -m zipfile -c out/a.zip a.tar",
        "echo damaged > out/a.tar.zst",
        "true",
    ):
        rehearse(project, None, "--env", f"PACK={pack}")
    project.call("cache", "gc", "--max-age", "0")
    assert [run["id"] for run in project.json("runs")["runs"]] == ["7", "6", "5", "4", "3"]


def test_the_wheels_of_a_failed_job_are_saved_with_the_run(project, remote):
    project.write({"vendor/committed-1-py3-none-any.whl": "committed"})
    upload = {"uses": "actions/upload-artifact@v4", "with": {"path": "dist"}}
    others = "mkdir .venv; echo seed > .venv/pip-1-py3-none-any.whl; rm -r dist; python3 make_dist.py 2.0"
    build = (
        CHECKOUT,
        BUILD,
        upload,
        "mv dist uploaded; python3 make_dist.py 3.0",
        PUBLISH,
        "mv dist published; mkdir dist",
    )
    output = rehearse(project, job(*build, others, "false"), status=1)
    [saved] = project.state.glob("runs/1/wheels/**/*.whl")
    assert saved == project.state / "runs/1/wheels/1/dist/demo_pkg-2.0-py3-none-any.whl"
    assert str(saved) in output

    rehearse(project, job(CHECKOUT, BUILD, "false"), status=1)
    rehearse(project, job(CHECKOUT, BUILD))
    rehearse(project, job("true"))
    project.call("cache", "gc", "--max-age", "0")
    assert [run["id"] for run in project.json("runs")["runs"]] == ["4", "2", "1"]
    project.call("cache", "gc", "--max-age", "0", "--delete-wheels")
    assert not saved.exists()
