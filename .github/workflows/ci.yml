name: CI

on:
  push:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    # The tests are written for Debian 12 and for root. They start sandboxes, containers and a Slurm cluster.
    container:
      image: debian:12
      options: --privileged --init --tmpfs /tmp:exec,size=8g
    steps:
      - name: Install git
        run: |
          apt-get update
          apt-get install -y --no-install-recommends bzip2 ca-certificates git
          git config --global --add safe.directory "$GITHUB_WORKSPACE"

      - uses: actions/checkout@v4

      # For the nvcc of CUDA 12, and for the tests of conda.
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none

      - uses: actions/setup-node@v4
        with:
          node-version: 20

      - run: .ci/run
