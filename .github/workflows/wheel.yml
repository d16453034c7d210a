name: Wheel

on:
  push:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  version:
    name: Read the version
    runs-on: ubuntu-latest
    outputs:
      version: ${{ steps.read.outputs.version }}
    steps:
      - uses: actions/checkout@v4

      # The action downloads its wheel from the release that is named after the version in CMakeLists.txt.
      - name: Read the version, and compare it with the tag
        id: read
        run: |
          version=$(sed -nE 's/^project\(wheelmill VERSION ([0-9.]+).*/\1/p' CMakeLists.txt)
          if [[ $GITHUB_REF == refs/tags/v* && $GITHUB_REF_NAME != "v$version" ]]; then
            echo "::error file=CMakeLists.txt::the tag is $GITHUB_REF_NAME, but the version is $version"
            exit 1
          fi
          echo "version=$version" >> "$GITHUB_OUTPUT"

  build:
    name: Build for ${{ matrix.arch }}
    needs: version
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # The Arm programs are linked with Debian 12's libraries.
    container: debian:12
    strategy:
      matrix:
        arch: [x86_64, aarch64]
    steps:
      - name: Install git and the cross compilers
        run: |
          apt-get update
          apt-get install -y --no-install-recommends bzip2 ca-certificates git g++-aarch64-linux-gnu \
            g++-mingw-w64-x86-64-posix libz-mingw-w64-dev

      - uses: actions/checkout@v4

      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none

      - name: Build the wheel
        run: ./dev wheel ${{ matrix.arch == 'aarch64' && '--arm' || '' }} -Ccmake.define.WHEELMILL_CROSS_AGENTS=ON

      # glibc would load this machine's libraries for a user's or host's name, and a static program then crashes.
      - name: Check that the agent looks up no name
        run: test "$(grep -c nsswitch.conf build/wheel*/libexec/wheelmill/wheelmill-agent)" = 0

      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.arch }}
          path: build/dist/*.whl
          if-no-files-found: error

  install:
    name: Install with ${{ matrix.installer }}
    needs: build
    runs-on: ubuntu-latest
    strategy:
      matrix:
        installer: [pipx, uv tool]
    steps:
      - uses: actions/checkout@v4

      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - uses: actions/download-artifact@v4
        with:
          name: wheel-x86_64
          path: dist

      - name: Install the wheel
        run: |
          pip install pipx uv
          ${{ matrix.installer }} install dist/*.whl
          echo "$HOME/.local/bin" >> "$GITHUB_PATH"

      # On the host back end, since a runner may allow no namespaces.
      - name: Run a workflow with it
        run: |
          cp -r tests/install/project "$RUNNER_TEMP"
          cd "$RUNNER_TEMP/project"
          git init --quiet
          git add .
          git -c user.name=test -c user.email=test@example.com commit --quiet --message Start
          wheelmill run --backend host --allow-root --json > "$RUNNER_TEMP/run.json"
          python -c 'import json, sys; assert json.load(sys.stdin)["compiles"]["reused"] == 1' < "$RUNNER_TEMP/run.json"

  action-upload:
    name: Compile with the action on ${{ matrix.arch }}${{ matrix.container && ' in a container' || '' }}
    needs: [version, build]
    # The containers have glibc 2.28, the oldest that the wheels support.
    strategy: &machines
      fail-fast: false
      matrix:
        arch: [x86_64, aarch64]
        container: [false, true]
    runs-on: &runner ${{ matrix.arch == 'aarch64' && 'ubuntu-24.04-arm' || 'ubuntu-24.04' }}
    container: &image ${{ matrix.container && format('quay.io/pypa/manylinux_2_28_{0}', matrix.arch) || '' }}
    steps:
      - uses: actions/checkout@v4

      - &download-wheel
        uses: actions/download-artifact@v4
        with:
          name: wheel-${{ matrix.arch }}
          path: dist

      - &start-cache
        uses: ./
        with:
          path: dist/wheelmill-${{ needs.version.outputs.version }}-py3-none-manylinux_2_28_${{ matrix.arch }}.whl

      - name: Check the workflows
        run: wheelmill check

      - name: Compile a file
        run: tests/install/compile-large-file.sh

  action-download:
    name: Get a cache hit on ${{ matrix.arch }}${{ matrix.container && ' in a container' || '' }}
    needs: [version, action-upload]
    strategy: *machines
    runs-on: *runner
    container: *image
    steps:
      - uses: actions/checkout@v4
      - *download-wheel
      - *start-cache

      # This is a new machine, so a hit can only come from GitHub's cache.
      - name: Compile the same file
        run: test "$(tests/install/compile-large-file.sh)" = reused

  # The second Python starts on a new machine after the first, so a hit can only come from GitHub's cache.
  windows:
    name: Build the example with MSVC for Python ${{ matrix.python }}
    needs: [version, build]
    runs-on: windows-2022
    timeout-minutes: 60
    strategy:
      max-parallel: 1
      matrix:
        python: ["3.12", "3.13"]
    env:
      DISTUTILS_USE_SDK: "1"
      MAX_JOBS: "1"
      TORCH_CUDA_ARCH_LIST: "8.0;9.0"
    steps:
      - uses: actions/checkout@v4

      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}

      - uses: ilammy/msvc-dev-cmd@v1

      - uses: Jimver/cuda-toolkit@v0.2.29
        with:
          cuda: 13.0.0
          method: network
          use-github-cache: false

      - name: Install torch
        run: pip install torch==2.11.0 --index-url https://download.pytorch.org/whl/cu130

      - name: Install the build tools
        run: pip install "setuptools>=70.1" ninja numpy

      - uses: actions/download-artifact@v4
        with:
          name: wheel-x86_64
          path: dist

      - uses: ./
        with:
          path: dist/wheelmill-${{ needs.version.outputs.version }}-py3-none-manylinux_2_28_x86_64.whl

      - name: Build the wheel
        working-directory: examples/attention
        run: python setup.py bdist_wheel

      - name: Check that no kernel was uncached, and that the second Python had cache hits
        shell: bash
        run: |
          cut -f 1,5,6 "$WHEELMILL_COMPILE_LOG"
          test "$(grep -c ^uncached "$WHEELMILL_COMPILE_LOG")" = 0
          test ${{ matrix.python }} = 3.12 || grep -q ^reused "$WHEELMILL_COMPILE_LOG"

  publish:
    name: Publish the release
    if: github.event_name == 'push' && startsWith(github.ref, 'refs/tags/v')
    needs: [install, action-download]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: wheel-*
          merge-multiple: true

      - name: Write SHA256SUMS
        run: sha256sum wheelmill-*_x86_64.whl wheelmill-*_aarch64.whl > SHA256SUMS

      # gh uploads the files to a draft and then publishes it, which an immutable release requires.
      - name: Create the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh release create "$GITHUB_REF_NAME" wheelmill-*.whl SHA256SUMS --verify-tag \
            --title "wheelmill ${GITHUB_REF_NAME#v}" \
            --notes "The changes are listed in $GITHUB_SERVER_URL/$GH_REPO/blob/$GITHUB_REF_NAME/CHANGELOG.md"
