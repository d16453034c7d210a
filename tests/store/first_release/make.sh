#!/bin/bash
# Writes home.tar.gz: a home and an exported cache, as commit 592dd7b stores them. test_first_release.py checks
# that today's program still opens all of it. Never make the archive again with a later program.
#
# As root, with the installed program of that commit:  make.sh PREFIX/bin/wheelmill
# It runs in private namespaces, so that the archive has neutral paths and a neutral host name.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
if [ -z "${INSIDE:-}" ]; then
  exec unshare --mount --uts --net env -i INSIDE=1 PATH=/usr/sbin:/usr/bin:/bin HOME=/srv/user USER=user bash "$0" "$1"
fi
hostname builder
python3 -c "import fcntl, socket, struct; fcntl.ioctl(socket.socket(), 0x8914, struct.pack('16sH22x', b'lo', 1))" # lo up
mount -t tmpfs none /srv
mkdir -p /srv/user /srv/program /srv/demo/.github/workflows
prefix=$(dirname "$(realpath "$1")")/..
cp -rL "$prefix/bin" "$prefix/libexec" /srv/program
export WHEELMILL_HOME=/srv/home PATH=/srv/program/bin:$PATH

PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$here/../.. python3 -c 'from forge.rehearsal import MAKE_DIST; print(MAKE_DIST)' > /srv/demo/make_dist.py
echo 'int answer(void) { return 42; }' > /srv/demo/answer.c
cat > /srv/demo/.github/workflows/wheels.yml <<'END'
on: {push: {tags: ['v*']}}
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: |
          gcc -c answer.c
          python3 make_dist.py "${GITHUB_REF_NAME#v}"
          echo "@@built $GITHUB_REF_NAME"
          echo "A summary of $GITHUB_REF_NAME" >> "$GITHUB_STEP_SUMMARY"
      - {uses: actions/upload-artifact@v4, with: {name: wheels, path: dist}}
      - {uses: softprops/action-gh-release@v2, with: {files: dist/*.whl}}
      - uses: pypa/gh-action-pypi-publish@release/v1
  test:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
      - run: echo "@@tested" wheels/*.whl answer.c; test -z "$FAIL"
END

# The project is no git repository and the runs start in /, so a rerun needs nothing outside the home.
cd /
run() { wheelmill run /srv/demo/.github/workflows/wheels.yml --offline "$@"; }
run --ref refs/tags/v1.0
run --ref refs/tags/v2.0 --env FAIL=1 || true
run --ref refs/tags/v3.0 --env FAIL=1 || true
wheelmill rerun 3 --failed --env FAIL=
wheelmill cache export /srv/exported-cache
tar -C /srv --sort=name --owner=0 --group=0 --numeric-owner -c home/runs home/releases home/objects exported-cache |
  gzip -9n > "$here/home.tar.gz"
