"""`rerun --failed` makes its own rehearsal, from what the kept cells published."""

from forge.rehearsal import CHECKOUT, MAKE_DIST, add_tools, assets, contents, job, rehearse, releases, uses

CELLS = {"fail-fast": False, "matrix": {"cell": [1, 2]}}
BUILD = "echo $TEXT > ${{ matrix.cell }}.bin; python3 make_dist.py ${{ matrix.cell }} $TEXT; rm dist/*.gz"
TEST = 'test "$FAIL" != ${{ matrix.cell }}'
FIRST = ("--env", "TEXT=first", "--env", "FAIL=2")


def resume(project, run, text, fail=""):
    project.call(
        "rerun", run, "--failed", "--env", f"TEXT={text}", "--env", f"FAIL={fail}", status=int(bool(fail))
    )


def rehearsals(project):
    listed = project.json("release", "list")
    every = listed["releases"] + listed["other_releases"]
    return [
        (one["run"], one["result"], b"".join(data for _, data in sorted(contents(one["assets"]).items())))
        for one in every
    ]


def can_be_pushed(project):
    project.env |= {"GH_TOKEN": "", "GITHUB_TOKEN": "", "GITHUB_API_URL": "http://127.0.0.1:9"}
    return project.call("release", "push", "v1", "--dry-run")


def test_a_rerun_leaves_earlier_rehearsals_whole(project):
    project.write({"make_dist.py": MAKE_DIST})
    publish = uses("softprops/action-gh-release", {"files": "*.bin"}), uses("pypa/gh-action-pypi-publish", {})
    rehearse(project, job(CHECKOUT, BUILD, *publish, TEST, strategy=CELLS), *FIRST, status=1)
    resume(project, 1, "good")
    resume(project, 1, "bad", fail=2)
    assert rehearsals(project) == [
        ("2", "success", b"first\ngood\n"),
        ("3", "failure", b"first\nbad\n"),
        ("1", "failure", b"first\nfirst\n"),
    ]
    listed = project.json("release", "list")
    assert [package["run"] for package in listed["packages"]] == ["2", "2"]
    assert len(listed["other_packages"]) == 4

    for run in (1, 3):
        project.call("release", "remove", "v1", "--run", run)
    assert rehearsals(project) == [("2", "success", b"first\ngood\n")]
    assert can_be_pushed(project).count("py3-none-any.whl") == 2


def test_a_kept_jobs_upload_url_works_in_every_later_attempt(project):
    create = uses("actions/create-release", {"tag_name": "v1"}, id="create")
    upload = {
        "upload_url": "${{ needs.create.outputs.url }}",
        "asset_path": "${{ matrix.cell }}.bin",
        "asset_name": "${{ matrix.cell }}.bin",
        "asset_content_type": "text/plain",
    }
    steps = "echo $TEXT > ${{ matrix.cell }}.bin", uses("actions/upload-release-asset", upload), TEST
    jobs = {
        "create": job(create, outputs={"url": "${{ steps.create.outputs.upload_url }}"}),
        "build": job(*steps, needs="create", strategy=CELLS),
    }
    rehearse(project, jobs, *FIRST, status=1)
    resume(project, 1, "bad", fail=2)
    resume(project, 2, "good")
    assert [files for _, _, files in rehearsals(project)] == [
        b"first\ngood\n",
        b"first\nbad\n",
        b"first\nfirst\n",
    ]
    can_be_pushed(project)


def test_a_job_that_runs_again_creates_its_release_again(project, need):
    add_tools(project, need, "gh")
    create = "echo $TEXT > w.bin; gh release create v1 w.bin --notes $TEXT"
    jobs = {
        "test": job('test -z "$FAIL"'),
        "kept": job("true"),
        "publish": job(CHECKOUT, create, needs=["test", "kept"], **{"if": "always()"}),
    }
    rehearse(project, jobs, *FIRST, status=1)
    resume(project, 1, "good")
    assert rehearsals(project) == [("2", "success", b"good\n"), ("1", "failure", b"first\n")]
    assert releases(project)["v1"]["body"] == "good"


def test_a_rerun_cannot_delete_the_earlier_release(project, need):
    add_tools(project, need, "gh")
    create = job(CHECKOUT, "echo first > w.bin; gh release create v1 w.bin --notes x")
    delete = job(CHECKOUT, "test $GITHUB_RUN_ATTEMPT = 1 || gh release delete v1 --yes", "false", needs="a")
    rehearse(project, {"a": create, "b": delete}, status=1)
    project.call("rerun", "--failed", status=1)
    assert assets(project) == {"w.bin": b"first\n"}
