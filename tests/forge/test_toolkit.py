"""The real @actions/artifact, @actions/cache and @actions/core against the forge, from an action."""

import io
import json
import os
import shutil
import stat
import zipfile
from pathlib import Path

import pytest
from cli.scratch_project import WORKFLOW, marks_in

HERE = Path(__file__).parent
OFFLINE = ("--offline",)
HOST = ("--backend", "host", "--allow-root")


def script(text, **keys):
    return {"uses": "./action", "with": {"script": text}, **keys}


def uses(action, **inputs):
    return {"uses": f"actions/{action}", "with": inputs}


def job(*steps, **keys):
    return {"runs-on": "ubuntu-latest", "steps": [uses("checkout@v4"), *steps], **keys}


@pytest.fixture
def run(project, need):
    """run(jobs) commits a workflow of these jobs, and returns the output of running it."""
    modules = Path(os.environ.get("WHEELMILL_NODE_MODULES", HERE.parents[1] / "build/node/node_modules"))
    need(modules.is_dir(), "the packages of tests/package.json, which ./dev test installs")
    project.env["PATH"] = f"{Path(need(shutil.which('node'), 'node')).parent}:{project.env['PATH']}"
    shutil.copytree(HERE / "action", project.repo / "action")
    (project.repo / "action/node_modules").symlink_to(modules.resolve())

    def run_jobs(jobs, arguments=OFFLINE):
        project.commit({WORKFLOW: json.dumps({"on": "push", "jobs": jobs}, ensure_ascii=False)})
        return project.call("run", "--mount", modules.resolve(), *arguments)

    return run_jobs


def test_the_package_and_the_builtins_share_artifacts(run, project):
    # The big file needs several blocks. The wheel is written to a pipe, so it contains the data descriptors
    # that mark the end of a zip entry.
    make = """
        mkdir -p in/sub; echo text > 'in/sub/grüß 100%'; touch in/empty
        head -c 20000000 /dev/urandom > in/big
        python3 -m zipfile -c /dev/stdout action/main.mjs | cat > in/x.whl
        (cd in; find . -type f -exec sha256sum {} +) > sums; mv sums in
    """
    upload = """
        const artifact = await loadArtifact()
        const files = sh('find in -type f').split('\\n')
        await artifact.uploadArtifact('by package', files, 'in', {compressionLevel: 0})
        await artifact.uploadArtifact('', ['in/x.whl'], 'in', {skipArchive: true})
        const doomed = await artifact.uploadArtifact('doomed', ['in/sums'], 'in')
        await artifact.uploadArtifact('doomed', ['in/sums'], 'in').catch(e => mark(/409/.test(e.message)))
        mark((await artifact.deleteArtifact('doomed')).id === doomed.id)
    """
    download = """
        const artifact = await loadArtifact()
        const {artifacts} = await artifact.listArtifacts()
        mark(artifacts.map(each => each.name).join())
        for (const {id, name, digest} of artifacts) {
          const {digestMismatch} = await artifact.downloadArtifact(id, {path: name, expectedHash: digest})
          if (digestMismatch) core.setFailed(name)
        }
        const {artifact: found} = await artifact.getArtifact('by built-in')
        mark(found.size > 20e6, Math.abs(Date.now() - found.createdAt) < 600e3)
        await artifact.downloadArtifact(found.id, {path: 'packed', skipDecompress: true})
        await artifact.getArtifact('doomed').catch(e => mark(e.name))
    """
    check = """
        python3 -m zipfile -e 'packed/by built-in.zip' unpacked
        for folder in 'by package' 'by built-in' builtin unpacked; do
          (cd "$folder"; sha256sum --check --quiet sums; echo "@@$(find . -type f | wc -l) files")
        done
        cmp x.whl/x.whl builtin/x.whl
    """
    output = run(
        {
            "up": job(
                {"run": make}, script(upload), uses("upload-artifact@v4", name="by built-in", path="in")
            ),
            "down": job(
                script(download),
                uses("download-artifact@v4", name="by package", path="builtin"),
                {"run": check},
                needs="up",
            ),
        }
    )
    listed = ["by package,x.whl,by built-in", "true true", "ArtifactNotFoundError"]
    assert marks_in(output) == ["true", "true", *listed, *["5 files"] * 4], output
    [stored] = project.state.glob("runs/*/artifacts")
    assert sorted(path.name for path in stored.iterdir()) == ["by built-in", "by package", "x.whl"]
    assert (stored / "by package/sub/grüß 100%").read_text() == "text\n"


def test_the_package_and_the_builtins_share_caches_across_runs(run):
    # Above 128 MiB the package sends blocks, and below it the whole file.
    save = """
        const cache = await loadCache()
        sh('mkdir big; head -c 140000000 /dev/urandom > big/f; sha256sum big/f > big/sum; echo old > small')
        mark(await cache.restoreCache(['big'], 'big') ?? 'miss')
        mark(await cache.saveCache(['big'], 'big') > 0, await cache.saveCache(['small'], 'k-package') > 0)
        sh('echo new > small')
        mark(await cache.saveCache(['small'], 'k-package'))
    """
    first = run({"a": job(script(save), uses("cache/save@v4", path="small", key="k-builtin"))})
    assert marks_in(first) == ["miss", "true true", "-1"], first

    restore = """
        const cache = await loadCache()
        mark(await cache.restoreCache(['big'], 'big'), sh('sha256sum --check big/sum'))
        mark(await cache.restoreCache(['small'], 'none', ['other', 'k-']), sh('cat small'))
    """
    builtin = uses("cache/restore@v4", path="small", key="k-package")
    second = run({"a": job(script(restore), builtin, {"run": 'echo "@@$(cat small)"'})})
    assert marks_in(second) == ["big big/f: OK", "k-builtin new", "old"], second


def test_the_service_enforces_the_cache_mode(run):
    attempt = """
        const entry = {key: 'k', version: 'v'}
        const write = await call('CacheService/CreateCacheEntry', entry)
        const read = await call('CacheService/GetCacheEntryDownloadURL', entry)
        mark(process.env.ACTIONS_CACHE_MODE, write.message?.split(':')[0], '/', read.msg?.split(':')[0])
    """
    output = run({mode: job(script(attempt), **{"cache-mode": mode}) for mode in ("read", "write-only")})
    assert sorted(marks_in(output)) == ["read cache write denied /", "write-only  / cache read denied"], (
        output
    )


@pytest.mark.parametrize("arguments", [OFFLINE, HOST], ids=["sandbox", "host"])
def test_only_the_jobs_own_token_opens_the_forge(run, project, arguments):
    keep = """
        fs.writeFileSync('token', [...process.env.ACTIONS_RUNTIME_TOKEN].reverse().join(''))
        mark(process.env.ACTIONS_RUNTIME_TOKEN)
    """
    attempt = """
        const list = async token => (await call('ArtifactService/ListArtifacts', {}, token)).status
        mark(await list(), await list(''), await list([...sh('cat token')].reverse().join('')))
        const down = (await call('ArtifactService/GetSignedArtifactURL', {name: 'artifact'})).signed_url
        const up = (await call('ArtifactService/CreateArtifact', {name: 'new'})).signed_upload_url
        for (const [url, method] of [[down, 'GET'], [up, 'PUT']]) {
          const status = async address => (await fetch(address, {method})).status
          mark(await status(url), await status(url + 'x'), await status(url.split('?')[0]))
        }
    """
    output = run(
        {
            "a": job(script(keep), uses("upload-artifact@v4", path="token")),
            "b": job(uses("download-artifact@v4", name="artifact"), script(attempt), needs="a"),
        },
        arguments,
    )
    assert marks_in(output) == ["***", "200 401 401", "200 401 401", "201 401 401"], output
    [token] = project.state.glob("runs/*/artifacts/artifact/token")
    assert all(token.read_text()[::-1] not in log.read_text() for log in project.state.glob("runs/*/logs/*"))


def zip_with(name, mode=stat.S_IFREG):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (mode | 0o644) << 16
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(entry, "..")
    return data.getvalue()


def test_a_bad_upload_is_refused_and_leaves_nothing(run, project):
    (project.repo / "good.zip").write_bytes(zip_with("f"))
    (project.repo / "up.zip").write_bytes(zip_with("../../escaped"))
    (project.repo / "link.zip").write_bytes(zip_with("link", stat.S_IFLNK))
    attempt = """
        mark((await call('ArtifactService/CreateArtifact', {name: '../escaped'})).msg)
        const cases = [['up.zip'], ['link.zip'], ['action/main.mjs'], ['good.zip', {size: '1'}],
                       ['good.zip', {hash: 'sha256:0'}]]
        for (const [file, claims] of cases) {
          const body = fs.readFileSync(file)
          const {signed_upload_url} = await call('ArtifactService/CreateArtifact', {name: 'a'})
          await fetch(signed_upload_url, {method: 'PUT', body})
          const finished = {name: 'a', size: body.length, ...claims}
          mark((await call('ArtifactService/FinalizeArtifact', finished)).msg)
        }
    """
    marks = marks_in(run({"a": job(script(attempt))}))
    reasons = [
        "artifact's name",
        "leaves the artifact",
        "only plain files",
        "read the zip",
        "but expected 1",
        "the hash",
    ]
    for reason, mark in zip(reasons, marks, strict=True):
        assert reason in mark
    assert not [*project.folder.rglob("escaped"), *project.state.glob("runs/*/artifacts/*")]


def test_core_sets_outputs_variables_paths_and_masks(run, project):
    action = """
        core.setSecret('hush' + 'hush')
        core.setOutput('lines', 'one\\ntwo')
        core.exportVariable('EXPORTED', 'hush' + 'hush')
        core.addPath('/added')
        await core.summary.addHeading('Summed up').write()
    """
    check = {
        "run": 'echo @@$LINES_GIVEN $EXPORTED ${PATH%%:*} "[$ACTIONS_RUNTIME_TOKEN]"',
        "env": {"LINES_GIVEN": "${{ steps.s.outputs.lines }}"},
    }
    assert marks_in(run({"a": job(script(action, id="s"), check)})) == ["one two *** /added []"]
    [summary] = project.state.glob("runs/*/logs/*.md")
    assert "<h1>Summed up</h1>" in summary.read_text()


def test_uploads_bypass_a_proxy_and_a_deleted_artifact_leaves_the_summary(run, project):
    # Nothing listens on this port in the job's network, so any request through the proxy fails.
    project.env |= {"HTTPS_PROXY": "http://127.0.0.1:9", "HTTP_PROXY": "http://127.0.0.1:9"}
    upload = """
        const artifact = await loadArtifact()
        for (const name of ['kept', 'doomed']) await artifact.uploadArtifact(name, ['action/main.mjs'], '.')
        await artifact.deleteArtifact('doomed')
    """
    summary = run({"a": job(script(upload))}).partition("\nArtifacts:")[2]
    assert "artifacts/kept" in summary
    assert "doomed" not in summary
