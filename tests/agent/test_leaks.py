"""A job gets the user's toolchains and index settings, but not the user's projects or credentials."""

import os

import pytest

# A script that prints a file whose path is relative to the script's real location.
TOOL = '#!/bin/sh\necho "@@$(cat "$(dirname "$(readlink -f "$0")")/{}")"\n'
ALONE = "#!/bin/sh\necho @@ran\n"


def install(project, files, links, path):
    """Create files and links in the home directory. A file that starts with #! is made executable."""
    home = project.home
    project.write(files, home)
    for name, text in files.items():
        if text.startswith("#!"):
            (home / name).chmod(0o755)
    for name, target in links.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).symlink_to(os.path.relpath(home / target, (home / name).parent))
    project.env["PATH"] += "".join(f":{home}/{folder}" for folder in path)


def test_programs_run_and_the_projects_around_them_stay_hidden(any_project):
    files = {
        # A link into a project that has bin and lib.
        "billing/bin/linked": ALONE,
        "billing/.env": "private",
        "billing/lib/code.py": "private",
        # A project's bin on the PATH, and a link there to one of its scripts.
        "shop/bin/direct": ALONE,
        "shop/bin/settings.ini": "private",
        "shop/scripts/real": ALONE,
        "shop/.git/config": "private",
        "shop/lib/code.py": "private",
        # A part of a larger checkout.
        "shop/services/pay/bin/nested": ALONE,
        "shop/services/pay/lib/code.py": "private",
        # A project's top directory, and a directory of projects.
        "site/top": ALONE,
        "site/pyproject.toml": "private",
        "work/loose": ALONE,
        "work/secret/.git/config": "private",
        # Nothing marks this one as a project.
        "plain/bin/unmarked": ALONE,
        "plain/lib/data": "",
        "plain/notes.txt": "private",
        # The directory on the PATH is itself a link.
        "blog/bin/aliased": ALONE,
        "blog/package.json": "private",
        "blog/lib/code.js": "private",
        ".cargo/bin/crate": ALONE,
        ".cargo/lib/data": "",
        ".cargo/credentials.toml": "private",
        ".local/share/keyrings/login": "private",
    }
    links = {
        ".local/bin/linked": "billing/bin/linked",
        "shop/bin/renamed": "shop/scripts/real",
        "bin": "blog/bin",
    }
    path = [
        ".local/bin",
        "shop/bin",
        "shop/services/pay/bin",
        "site",
        "work",
        "plain/bin",
        "bin",
        ".cargo/bin",
    ]
    install(any_project, files, links, path)
    programs = ["linked", "direct", "renamed", "nested", "loose", "unmarked", "aliased", "crate"]
    any_project.commit_steps(f"""
        - run: |
            {"; ".join(programs)}; {any_project.home}/site/top
            grep -Rls private {any_project.home} | sed 's/^/@@/'
    """)
    assert any_project.marks() == ["ran"] * 9


def test_toolchains_work_inside_projects_and_checkouts(any_project):
    files = {
        "app/.git/config": "private",
        "app/.venv/pyvenv.cfg": "venv",
        "app/.venv/bin/in-venv": TOOL.format("../pyvenv.cfg"),
        "app/node_modules/tsc/bin/tsc": TOOL.format("../../helper/index.js"),
        "app/node_modules/helper/index.js": "node",
        "app/build/bin/built": TOOL.format("../lib/libLLVM.so"),
        "app/build/lib/libLLVM.so": "llvm",
        # python -m venv .
        "flat/pyvenv.cfg": "flat",
        "flat/bin/in-flat": TOOL.format("../pyvenv.cfg"),
        "flat/setup.py": "private",
        ".pyenv/.git/HEAD": "",
        ".pyenv/shims/shim": TOOL.format("../version"),
        ".pyenv/version": "pyenv",
        ".pyenv/versions/3.12.1/lib/data": "",
        ".local/share/pipx/venvs/t/pyvenv.cfg": "pipx",
        ".local/share/pipx/venvs/t/bin/from-pipx": TOOL.format("../pyvenv.cfg"),
        "cuda/bin/in-cuda": TOOL.format("../nvvm/data"),
        "cuda/nvvm/data": "cuda",
        "conda/conda-meta/history": "",
        "conda/condabin/in-conda": TOOL.format("../envs/a/data"),
        "conda/envs/a/data": "conda",
    }
    links = {
        "app/node_modules/.bin/tsc": "app/node_modules/tsc/bin/tsc",
        ".local/bin/from-pipx": ".local/share/pipx/venvs/t/bin/from-pipx",
    }
    path = ["app/.venv/bin", "app/node_modules/.bin", "app/build/bin", "flat/bin", ".pyenv/shims"]
    install(any_project, files, links, [*path, ".local/bin", "cuda/bin", "conda/condabin"])
    any_project.commit_steps(f"""
        - run: |
            in-venv; tsc; built; in-flat; shim; from-pipx; in-cuda; in-conda
            grep -Rls private {any_project.home} | sed 's/^/@@/'
    """)
    assert any_project.marks() == ["venv", "node", "llvm", "flat", "pyenv", "pipx", "cuda", "conda"]


def test_a_local_index_brings_only_its_packages_and_pages(any_project):
    visible = [
        "index/a/a-1.0.tar.gz",
        "index/a/index.html",
        "index/b/index.html",
        "links/a-1.0-py3-none-any.whl",
    ]
    hidden = [
        "index/a/notes.txt",
        "index/.git/index.html",
        "links/my.env",
        "links/backup.zip",
        "links/.secrets",
    ]
    hidden += ["links/sub/b-1.0.tar.gz", "empty/my.env"]
    home = any_project.home
    any_project.write(dict.fromkeys(visible + hidden, ""), home)
    any_project.write({".config/pip/pip.conf": f"[global]\nfind-links =\n  {home}/empty\n"}, home)
    any_project.env |= {"PIP_FIND_LINKS": f"{home}/links", "UV_INDEX": f"file://{home}/index"}
    any_project.env.pop("PIP_CONFIG_FILE", None)
    any_project.commit_steps(f"- run: cd {home}; test -d empty; find . -type f -printf '@@%P\\n'")
    assert sorted(any_project.marks("--offline")) == visible


SETTINGS = {
    "venv/pip.conf": "index-url = https://me:{}a.invalid/simple",
    "conda/.condarc": "channel_alias: https://{}b.invalid",
    "conda/envs/one/pip.conf": "proxy = me:{}c.invalid",
}


@pytest.fixture
def with_settings(any_project):
    files = {name: text.format("s3cret@") + "\n" for name, text in SETTINGS.items()}
    files |= {"venv/pyvenv.cfg": "", "venv/bin/a": "", "conda/conda-meta/history": "", "conda/bin/a": ""}
    install(any_project, files, {}, ["venv/bin", "conda/bin"])
    paths = " ".join(str(any_project.home / name) for name in SETTINGS)
    any_project.commit_steps(f"- run: sed 's/^/@@/' {paths}")
    yield any_project
    assert all("s3cret" in (any_project.home / name).read_text() for name in SETTINGS)
    assert not [log for log in any_project.state.glob("runs/*/logs/*") if "s3cret" in log.read_text()]


def test_credentials_in_toolchains_are_removed(with_settings):
    assert with_settings.marks() == [text.replace("me:", "").format("") for text in SETTINGS.values()]


def test_credentials_that_a_job_can_read_are_masked(with_settings):
    masked = [text.format("***@") for text in SETTINGS.values()]
    assert with_settings.marks("--share-credentials") == masked
    assert with_settings.marks("--backend", "host", "--allow-root") == masked
    with_settings.configure(f'[[mounts]]\npath = "{with_settings.home}/venv"\nwritable = true')
    assert with_settings.marks()[0] == masked[0]


def test_credentials_in_system_files_are_removed_or_masked(project, need):
    need(os.geteuid() == 0, "root")
    etc = project.folder / "etc"
    files = {
        "pip.conf": "index-url = https://me:pip-s3cret@a.invalid\n",
        "apt/auth.conf": "machine a.invalid login me password apt-s3cret\n",
    }
    project.write(files, etc)
    # Use a private mount namespace, so that the machine's /etc is not changed.
    script = f'mount -t overlay -o lowerdir={etc}:/etc overlay /etc && exec "$@"'
    project.prefix = ["unshare", "--mount", "sh", "-c", script, "sh"]
    project.commit_steps("- run: sed 's/^/@@/' /etc/pip.conf /etc/apt/auth.conf")
    assert project.marks() == ["index-url = https://a.invalid"]
    assert any("/etc/apt/auth.conf" in note for note in project.json("run")["notes"])
    assert project.marks("--share-credentials") == [
        "index-url = https://me:***@a.invalid",
        "machine a.invalid login me password ***",
    ]
