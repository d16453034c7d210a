name: Wheel

on:
  push:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    defaults:
      run:
        shell: bash -el {0}
    steps:
      - uses: actions/checkout@v4

      - name: Install the cross compilers
        run: |
          if ! command -v aarch64-linux-gnu-g++ || ! command -v x86_64-w64-mingw32-g++-posix; then
            sudo apt-get update
            sudo apt-get install -y --no-install-recommends g++-aarch64-linux-gnu g++-mingw-w64-x86-64-posix
          fi

      - uses: conda-incubator/setup-miniconda@v3
        with:
          miniforge-version: latest
          environment-file: environment.yml
          activate-environment: wheelmill

      - name: Build the wheel
        run: ./dev wheel -Ccmake.define.WHEELMILL_CROSS_AGENTS=ON

      - name: Load the engine with glibc 2.28
        run: |
          old=$CONDA_PREFIX/x86_64-conda-linux-gnu/sysroot/lib64
          pip install --no-index --prefix "$RUNNER_TEMP/installed" build/dist/*.whl
          "$old/ld-2.28.so" --library-path "$old:$CONDA_PREFIX/lib" \
            "$RUNNER_TEMP/installed/bin/wheelmill" check

      # glibc would load this machine's libraries for a user's or host's name, and a static program then crashes.
      - name: Check that the agent looks up no name
        run: test "$(grep -c nsswitch.conf "$RUNNER_TEMP/installed/libexec/wheelmill/wheelmill-agent")" = 0

      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: build/dist/*.whl
          if-no-files-found: error

  test:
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
          name: wheel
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
