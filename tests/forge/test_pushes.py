"""Pushes and uploads by the real git, twine and uv must stay on this machine."""

from cli.scratch_project import marks_in
from forge.rehearsal import CHECKOUT, MAKE_DIST, TOKEN, add_tools, job, packages, rehearse

WHEEL, SDIST = "demo_pkg-1.0-py3-none-any.whl", "demo_pkg-1.0.tar.gz"


def test_a_push_reaches_later_jobs_and_nothing_else(project):
    project.commit({"version": "1"})
    push = f"""
        echo "@@$(git remote get-url origin)"
        git config user.name t; git config user.email t@example.com
        echo 2 > version; head -c 3000000 /dev/urandom > big; git add .; git commit -qm Bump; git tag v2
        git push origin HEAD:main v2
        git push "https://x-access-token:{TOKEN}@github.com/o/r.git" HEAD:refs/heads/by-token
        git push git@github.com:o/r.git HEAD:refs/heads/by-ssh
        git push https://pages.invalid/other/site HEAD:refs/heads/pages
        echo "@@$(git ls-remote --refs origin | cut -f2 | xargs)"
        git push origin --delete by-ssh
    """
    look = """
        echo "@@$(cat version) $(cat tagged/version)"
        git fetch -q --unshallow --tags; echo "@@$(git rev-list --count v2)"
    """
    tagged = CHECKOUT | {"with": {"ref": "v2", "path": "tagged"}}
    jobs = {"a": job(CHECKOUT, push), "b": job(CHECKOUT, tagged, look, needs="a")}
    output = rehearse(project, jobs, tag=None)
    assert marks_in(output) == [
        "https://github.com/o/r",
        "refs/heads/by-ssh refs/heads/by-token refs/heads/main refs/tags/v2",
        "1 2",
        "3",
    ]
    assert "pushed to github.com/o/r stayed on this machine" in output
    assert "pushed to pages.invalid/other/site stayed" in output
    assert project.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert project.git("rev-list", "--count", "main") == "2"


def test_twine_uploads_land_locally(project, need):
    add_tools(project, need, "twine")
    project.write({"make_dist.py": MAKE_DIST})
    unset = {"TWINE_USERNAME": "${{ secrets.NOT_GIVEN }}", "TWINE_REPOSITORY_URL": "https://index.invalid/"}
    plain = """
        python3 make_dist.py 1.0 "run $GITHUB_RUN_ID"; python3 -m twine upload dist/*
        python3 make_dist.py 1.0 other
        twine upload -r testpypi dist/*.whl > log 2>&1 || echo; echo "@@$(grep -c 'File already exists' log)"
    """
    options = """
        python3 -m twine upload --skip-existing --repository-url https://index.invalid/ dist/*.whl
        rm dist/*; python3 make_dist.py 2.0+cu12
        twine upload --repository-url=https://index.invalid/ -u me -p mine dist/*.whl
        echo; echo "@@$(python3 -c 'import sys; print(*sys.argv[1:])' upload --skip-existing)"
    """
    output = rehearse(project, job(CHECKOUT, {"run": plain, "env": unset}, options))
    assert marks_in(output) == ["1", "upload --skip-existing"]
    assert "PyPI itself would refuse demo_pkg-2.0+cu12-py3-none-any.whl: a local version" in output
    stored = packages(project)
    assert sorted(stored) == [WHEEL, SDIST, "demo_pkg-2.0+cu12-py3-none-any.whl"]
    assert b"# run 1" in stored[WHEEL]

    rehearse(project, job(CHECKOUT, "python3 make_dist.py 1.0 again; twine upload dist/*.whl"))
    assert b"# again" in packages(project)[WHEEL]


def test_uv_publishes_locally_and_bad_forms_are_refused(project, need):
    add_tools(project, need, "uv", "curl")
    project.write({"make_dist.py": MAKE_DIST})
    script = """
        python3 make_dist.py 1.0; uv publish --token any
        form=(-F :action=file_upload -F name=demo-pkg -F version=3)
        send() { echo "@@$(curl -s "${form[@]}" "$@" "$TWINE_REPOSITORY_URL")"; }
        send -F 'content=@make_dist.py;filename=../demo_pkg-3.tar.gz'
        send -F 'content=@make_dist.py;filename=other-3.tar.gz'
        send -F 'content=@make_dist.py;filename=demo_pkg-3.tar.gz' -F sha256_digest=00
        send
    """
    marks = marks_in(rehearse(project, job(CHECKOUT, script)))
    for mark, words in zip(
        marks, ["Invalid file name", "project's name", "sha256", "have a file"], strict=True
    ):
        assert words in mark
    assert sorted(packages(project)) == [WHEEL, SDIST]
