"""The real gh, curl and @actions/github against the forge's releases."""

import json
import os
import shutil
from pathlib import Path

import pytest
from cli.scratch_project import marks_in
from forge.rehearsal import API, CHECKOUT, add_tools, assets, job, rehearse, releases, uses

HERE = Path(__file__).parent


@pytest.fixture
def gh(project, need):
    add_tools(project, need, "gh", "curl")


def test_gh_creates_uploads_views_edits_lists_and_deletes(project, gh):
    script = """
        echo one > a.bin; echo two > 'b+cu12 x.bin'
        gh release create v1 a.bin --title First --generate-notes --verify-tag
        gh release create v1 2>&1 | grep -q 'already exists'
        gh release upload v1 'b+cu12 x.bin#A label'
        echo new > a.bin
        gh release upload v1 a.bin 2>&1 | grep -q 'already exists'
        gh release upload v1 a.bin --clobber
        gh release edit v1 --notes Notes --prerelease
        query='[.name, .body, .isPrerelease, .assets[].name]'
        echo "@@$(gh release view v1 --json name,body,isPrerelease,assets -q "$query")"
        gh release download v1 --dir got --pattern 'a.*'; echo "@@$(cat got/*)"

        (token=$GITHUB_TOKEN; unset GITHUB_TOKEN; gh auth login --with-token <<< "$token"; gh release view v1)
        gh release create next --draft --notes '' --repo "$GITHUB_REPOSITORY"
        gh release upload next a.bin; gh release delete-asset next a.bin --yes
        echo "@@$(gh release list | cut -f2,3 | xargs)"
        gh release edit next --draft=false
        echo "@@$(gh release view --json tagName -q .tagName) $(git ls-remote origin refs/tags/next | wc -l)"
        gh release delete next --yes --cleanup-tag
        gh release create nowhere --verify-tag 2>&1 | grep -q "doesn't exist"
        gh api repos/o/r/issues 2>&1 | grep -q 'a run is a rehearsal'
    """
    assert marks_in(rehearse(project, job(CHECKOUT, script))) == [
        '["First","Notes",true,"b+cu12.x.bin","a.bin"]',
        "new",
        "Draft next Pre-release v1",
        "next 1",
    ]
    assert list(releases(project)) == ["v1"]
    assert assets(project) == {"a.bin": b"new\n", "b+cu12.x.bin": b"two\n"}


def test_gh_works_for_an_ordinary_user_and_under_sudo(ordinary_project, need):
    need(os.path.exists("/usr/bin/gh"), "gh")
    rehearse(
        ordinary_project,
        job("gh release create v1 -R o/r -n ''; echo x > f; sudo gh release upload v1 f -R o/r"),
    )
    assert assets(ordinary_project) == {"f": b"x\n"}


def test_a_tag_can_be_rehearsed_again(project, gh):
    script = """
        echo "$GITHUB_RUN_ID" | tee same "cell-$CELL" > /dev/null
        gh release create v1 same -R o/r -n ''
        gh release upload v1 "cell-$CELL" -R o/r
    """
    rehearse(project, job(script), "--env", "CELL=a")
    project.call("report")
    assert "of run 1 is kept, and is superseded only by a run that succeeds\n" in rehearse(
        project, None, "--env", "CELL=b"
    )
    assert assets(project) == {"same": b"2\n", "cell-a": b"1\n", "cell-b": b"2\n"}

    # Another workflow finds the release, as it would on GitHub.
    rehearse(
        project, job("echo x > more; gh release upload v1 more -R o/r"), file=".github/workflows/more.yml"
    )
    assert "more" in assets(project)

    # Assets built from other commits must not be published with the assets of this commit.
    project.commit({"changed": ""})
    assert "kept with 4 assets built from another source" in rehearse(project, None, "--env", "CELL=c")
    assert assets(project) == {"same": b"4\n", "cell-c": b"4\n"}
    kept = project.json("release", "list")["other_releases"]
    assert [len(release["assets"]) for release in kept] == [4, 3, 2]


def test_the_api_pages_and_refuses_as_github_does(project, gh):
    script = """
        echo "@@$(api POST releases -d '{"tag_name": "v1"}') $(api POST releases -d '{"tag_name": "v1"}')"
        echo "@@$(field 'reply["errors"][0]["code"]')"
        for body in '{}' '{"tag_name": "a..b"}' '{"tag_name": "x", "draft": "yes"}' '[' ; do
          echo "@@$(api POST releases -d "$body")"
        done
        api GET releases/tags/v1 > /dev/null; url=$(field 'reply["upload_url"].split("{")[0]')
        for n in 1 2 3 4 5; do api POST "$url?name=f$n" -d "$n" > /dev/null; done
        echo "@@$(api POST "$url?name=f1" -d again) $(field 'reply["errors"][0]["code"]')"
        echo "@@$(api POST "$url?name=empty" -d '') $(api POST "$url" -d x) $(api GET releases/tags/v2)"
        echo "@@$(api POST "$url?name=../../up+a%2Bb" -d x) $(field 'reply["name"]')"
        echo "@@$(curl -s "$(field 'reply["browser_download_url"]')")"
        curl -sf "$GITHUB_API_URL/o/r/releases/latest/download/f2" | grep -qx 2
        echo "@@$(api PATCH "$(field 'reply["url"]')" -d '{"name": "renamed"}')"
        api GET "$url?per_page=2&page=2" > /dev/null
        echo "@@$(field '*[a["name"] for a in reply]') $(grep -o 'page=.>; rel="[a-z]*' head | paste -sd' ')"
        echo "@@$(gh api --paginate "$url?per_page=2" -q '.[].name' | xargs)"

        echo "@@$(GITHUB_TOKEN=wrong api POST releases -d '{"tag_name": "v2"}')"
        code() { curl -s -o /dev/null -w '%{http_code}' "$@"; }
        echo "@@$(code -d '{"tag_name": "v2"}' "$GITHUB_API_URL/repos/o/r/releases")"
        echo "@@$(code -u "me:$GITHUB_TOKEN" -d '{"draft":true}' "${{ github.api_url }}/repos/o/r/releases")"
        echo "@@$(code -H "Authorization: token $GITHUB_TOKEN" "${GITHUB_API_URL%/*}/repos/o/r/releases")"
    """
    output = rehearse(project, job(API + script), "--env", "http_proxy=http://127.0.0.1:9")
    assert marks_in(output) == [
        *("201 422", "already_exists", "422", "422", "422", "422", "422 already_exists", "422 422 404"),
        *("201 default.up.a+b", "x", "200"),
        'f3 f4 page=1>; rel="prev page=3>; rel="next page=3>; rel="last page=1>; rel="first',
        "f1 f2 f3 f4 f5 renamed",
        *("401", "401", "201", "401"),
    ]
    assert "send %2B" in output


def test_permissions_limit_the_job_token_but_not_a_personal_token(project, gh):
    script = (
        API
        + """
        echo "@@$(api POST releases -d '{"tag_name": "v1"}') $(api GET releases)"
        echo "@@$(GITHUB_TOKEN=${{ secrets.PAT }} api POST releases -d '{"tag_name": "v1"}')"
    """
    )
    output = rehearse(project, job(script, permissions={"contents": "read"}), "--secret", "PAT=personal")
    assert marks_in(output) == ["403 200", "201"]


def test_an_upload_url_serves_later_jobs_and_called_workflows(project, gh):
    upload = API + """api POST "${URL%%\\{*}?name=$NAME" -d "$NAME" """
    callee = {
        "on": {"workflow_call": {"inputs": {"url": {"type": "string"}}}},
        "jobs": {"up": job({"run": upload, "env": {"URL": "${{ inputs.url }}", "NAME": "called"}})},
    }
    project.write({".github/workflows/callee.yml": json.dumps(callee)})
    url = "${{ needs.make.outputs.url }}"
    create = uses("actions/create-release", {"tag_name": "${{ github.ref }}"}, id="it")
    jobs = {
        "make": job(create, outputs={"url": "${{ steps.it.outputs.upload_url }}"}),
        "cells": job(
            {"run": upload, "env": {"URL": url, "NAME": "cell-${{ matrix.n }}"}},
            needs="make",
            strategy={"matrix": {"n": [1, 2, 3, 4]}},
        ),
        "call": {"needs": "make", "uses": "./.github/workflows/callee.yml", "with": {"url": url}},
    }
    rehearse(project, jobs)
    assert assets(project) == {
        name: name.encode() for name in ["called", *(f"cell-{n}" for n in range(1, 5))]
    }


def test_a_release_event_has_its_release(project, gh):
    script = """
        echo "$GITHUB_RUN_ID" > f; gh release upload "${{ github.event.release.tag_name }}" f -R o/r
        url='${{ github.event.release.upload_url }}'; api POST "${url%%\\{*}?name=g" -d g
    """
    rehearse(project, job(API + script), on="release")
    rehearse(project, None)
    assert assets(project) == {"f": b"2\n", "g": b"g"}


def test_two_engines_share_the_store(project, gh):
    script = """
        gh release create "$GITHUB_REF_NAME" -R o/r -n ''
        for n in {1..20}; do echo "$GITHUB_REF_NAME" > "f$n"; done
        gh release upload "$GITHUB_REF_NAME" f* -R o/r
    """
    rehearse(project, job(script))
    runs = [project.start("run", "--offline", "--ref", f"refs/tags/{tag}") for tag in "ab"]
    for run in runs:
        output = run.communicate()[0]
        assert run.returncode == 0, output
    for tag in "ab":
        assert assets(project, tag) == {f"f{n}": f"{tag}\n".encode() for n in range(1, 21)}


def test_the_github_package_works_unchanged(project, need):
    modules = Path(os.environ.get("WHEELMILL_NODE_MODULES", HERE.parents[1] / "build/node/node_modules"))
    need((modules / "@actions/github").is_dir(), "the packages of tests/package.json")
    add_tools(project, need, "node")
    shutil.copytree(HERE / "action", project.repo / "action")
    (project.repo / "action/node_modules").symlink_to(modules.resolve())
    script = """
        const {getOctokit, context} = await loadGitHub()
        const octokit = getOctokit(process.env.GITHUB_TOKEN)
        const {repos} = octokit.rest
        for (const tag_name of ['a', 'b', 'dir/c']) await repos.createRelease({...context.repo, tag_name})
        const {data} = await repos.getReleaseByTag({...context.repo, tag: 'dir/c'})
        const upload = () => repos.uploadReleaseAsset({url: data.upload_url, name: 'x+1.bin', data: 'bytes'})
        const first = await upload()
        await upload().catch(error => mark(error.status, error.response.data.errors[0].code))
        await repos.deleteReleaseAsset({...context.repo, asset_id: first.data.id})
        await upload()
        const all = await octokit.paginate(repos.listReleases, {...context.repo, per_page: 2})
        mark(...all.map(release => `${release.tag_name}:${release.assets.length}`))
        const found = await octokit.graphql('{repository(owner: "o", name: "r") {latestRelease {tagName}}}')
        mark(found.repository.latestRelease.tagName)
    """
    steps = job(CHECKOUT, {"uses": "./action", "with": {"script": script}})
    output = rehearse(project, steps, "--mount", modules.resolve())
    assert marks_in(output) == ["422 already_exists", "dir/c:1 b:0 a:0", "dir/c"]
    assert assets(project, "dir/c") == {"x+1.bin": b"bytes"}
