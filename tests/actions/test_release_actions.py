"""The built-in actions that publish."""

import json

from cli.scratch_project import marks_in
from forge.rehearsal import CHECKOUT, MAKE_DIST, assets, job, packages, rehearse, releases, uses

FILES = "mkdir -p d/sub; echo a > d/a.bin; echo b > d/b.txt; echo c > d/sub/c.bin; echo h > d/.h.bin"


def show(*expressions):
    return {"run": 'echo "@@$TEXT"', "env": {"TEXT": " ".join(f"${{{{ {each} }}}}" for each in expressions)}}


def failing(action, inputs):
    """A step that must fail, and one that says whether it did."""
    name = f"s{abs(hash(json.dumps(inputs)))}"
    return uses(action, inputs, id=name, **{"continue-on-error": True}), show(f"steps.{name}.outcome")


def test_create_get_and_upload_across_jobs(project):
    create = {
        "tag_name": "${{ github.ref }}",
        "release_name": "Release ${{ github.ref }}",
        "body_path": "notes",
    }
    upload = {
        "upload_url": "${{ steps.got.outputs.upload_url }}",
        "asset_path": "./d/a.bin",
        "asset_name": "x+cu12.bin",
        "asset_content_type": "application/*",
    }
    jobs = {
        "a": job("echo Notes > notes", uses("actions/create-release", create)),
        "b": job(
            FILES,
            uses("joutvhu/get-release", {}, id="got"),
            show(*(f"steps.got.outputs.{name}" for name in ("tag_name", "name", "draft"))),
            uses("actions/upload-release-asset", upload),
            *failing("actions/upload-release-asset", upload),
            *failing("actions/upload-release-asset", upload | {"asset_path": "missing", "asset_name": "m"}),
            *failing("actions/create-release", {"tag_name": "v1"}),
            *failing("joutvhu/get-release", {"tag_name": "v9"}),
            *failing("joutvhu/get-release", {"tag_name": "v9", "throwing": "yes"}),
            uses("actions/create-release", {"tag_name": "v2-rc", "prerelease": True}),
            uses("actions/create-release", {"tag_name": "nightly"}),
            uses("joutvhu/get-release", {"latest": True, "pattern": "^v\\d"}, id="stable"),
            uses("joutvhu/get-release", {"latest": True, "pattern": "^v\\d", "prerelease": True}, id="any"),
            show("steps.stable.outputs.tag_name", "steps.any.outputs.tag_name"),
            needs="a",
        ),
    }
    expected = ["v1 Release v1 false", "failure", "failure", "failure", "success", "failure", "v1 v2-rc"]
    assert marks_in(rehearse(project, jobs)) == expected
    assert marks_in(rehearse(project, None)) == expected
    assert assets(project) == {"x+cu12.bin": b"a\n"}
    assert releases(project)["v1"]["body"] == "Notes\n"


def test_racing_cells_share_one_release(project):
    steps = [
        "echo ${{ matrix.n }} | tee soft-${{ matrix.n }} sven-${{ matrix.n }}",
        uses("softprops/action-gh-release", {"files": "soft-*", "tag_name": "draft", "draft": True}),
        uses("svenstaro/upload-release-action", {"file": "sven-${{ matrix.n }}"}),
    ]
    rehearse(project, job(*steps, strategy={"matrix": {"n": list(range(6))}}))
    assert len(project.json("release", "list")["releases"]) == 2
    assert sorted(assets(project, "draft")) == [f"soft-{n}" for n in range(6)]
    assert sorted(assets(project)) == [f"sven-{n}" for n in range(6)]


def test_gh_release(project):
    action = "softprops/action-gh-release"
    steps = [
        FILES,
        uses(action, {"files": "d/*.{bin,none}, nothing\nd/sub", "body": "one", "draft": True}, id="it"),
        show("fromJSON(steps.it.outputs.assets)[1].name"),
        "echo new | tee d/a.bin d/.h.bin",
        uses(action, {"files": "a.bin", "working_directory": "d", "body": "two", "append_body": True}),
        uses(action, {"files": "d/**/*.bin", "overwrite_files": False}),
        *failing(action, {"files": "nothing", "fail_on_unmatched_files": True}),
    ]
    output = rehearse(project, job(*steps))
    assert marks_in(output) == ["a.bin", "failure"]
    assert "no file matches d/sub" in output
    assert assets(project) == {"a.bin": b"new\n", "default.h.bin": b"h\n", "c.bin": b"c\n"}
    release = releases(project)["v1"]
    assert (release["name"], release["body"], release["draft"]) == ("v1", "one\ntwo", False)

    assert "a release needs a tag" in rehearse(project, job(uses(action, {})), tag=None, status=1)
    assert "contents: write" in rehearse(project, job(uses(action, {}), permissions="read-all"), status=1)


def test_upload_release_action(project):
    action = "svenstaro/upload-release-action"
    steps = [
        FILES + "; touch d/empty",
        uses(action, {"file": "d/*", "file_glob": True, "prerelease": True, "body": "a%0Ab"}),
        *failing(action, {"file": "d/a.bin"}),
        *failing(action, {"file": "none*", "file_glob": True}),
        uses(action, {"file": "d/sub/c.bin", "asset_name": "a.bin", "overwrite": True, "promote": True}),
        uses(action, {"file": "d/b.txt", "asset_name": "b-$tag"}),
    ]
    assert marks_in(rehearse(project, job(*steps))) == ["failure", "failure"]
    assert assets(project) == {"a.bin": b"c\n", "b.txt": b"b\n", "b-v1": b"b\n"}
    release = releases(project)["v1"]
    assert (release["body"], release["prerelease"]) == ("a\nb", False)


def test_an_unsupported_pattern_fails_instead_of_omitting_files(project):
    release = uses("softprops/action-gh-release", {"files": "a.@(whl|zip)"})
    output = rehearse(project, job("echo a > a.whl", release), status=1)
    assert 'does not support "@(...)" in the pattern a.@(whl|zip)' in output


def test_pypi_publish(project):
    action = "pypa/gh-action-pypi-publish"
    project.write({"make_dist.py": MAKE_DIST})
    steps = [
        CHECKOUT,
        *failing(action, {}),
        "python3 make_dist.py 1.0 first",
        uses(action, {"repository-url": "https://index.invalid/"}),
        uses(action, {}),
        "python3 make_dist.py 1.0 second; mv dist out",
        *failing(action, {"packages-dir": "out/"}),
        uses(action, {"packages_dir": "out", "skip-existing": True}),
    ]
    assert marks_in(rehearse(project, job(*steps))) == ["failure", "failure"]
    stored = packages(project)
    assert len(stored) == 2
    assert b"# first" in stored["demo_pkg-1.0-py3-none-any.whl"]


def test_actions_for_disk_and_swap_do_nothing_and_say_so(project):
    output = rehearse(project, job(uses("pierotofy/set-swap-space", {"swap-size-gb": 10})))
    assert output.count("pierotofy/set-swap-space did nothing") == 2
    assert "has no input" not in output
