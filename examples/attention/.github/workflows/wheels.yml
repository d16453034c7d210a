name: Wheels

on:
  push:
    branches: ["**"]
  pull_request:
  workflow_dispatch:
  workflow_call:

permissions:
  contents: read

jobs:
  # This workflow is meant for `wheelmill run`, which shares the kernels without the action.
  wheel: # wheelmill: ignore[unshared-kernels]
    name: Python ${{ matrix.python }}
    runs-on: ubuntu-latest
    strategy:
      matrix:
        python: ["3.11", "3.12", "3.13"]
    env:
      TORCH_CUDA_ARCH_LIST: "8.0;8.6;9.0;10.0;12.0"
      UV_SYSTEM_PYTHON: "1"
      # torch and CUDA take gigabytes: link to uv's cache instead of copying them.
      UV_LINK_MODE: symlink
    steps:
      - uses: actions/checkout@v4

      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}

      - name: Install uv, and tell it of any mirror that pip uses
        run: |
          pip install uv
          pip config list | sed -n "s/.*\.index-url='\(.*\)'/UV_INDEX_URL=\1/p" | head -1 >> "$GITHUB_ENV"

      - name: Install torch and nvcc
        run: |
          uv pip install torch==2.11.0 "cuda-toolkit[nvcc,cccl,crt,nvvm]==13.0.*" \
            "setuptools>=70.1" ninja numpy pytest
          cuda="$(python -c 'import sysconfig; print(sysconfig.get_path("platlib"))')/nvidia/cu13"
          # NVIDIA's wheel lacks the unversioned name that the linker looks for.
          ln -sf libcudart.so.13 "$cuda/lib/libcudart.so"
          echo "CUDA_HOME=$cuda" >> "$GITHUB_ENV"

      - name: Build the wheel
        env:
          # Python's own link command would leave an RPATH into this machine in the wheel.
          LDSHARED: cc -shared
          LDCXXSHARED: c++ -shared
        run: python setup.py --quiet bdist_wheel

      - name: Install the wheel
        run: uv pip install dist/*.whl

      - name: Test the wheel
        run: pytest --quiet -rs tests

      - uses: actions/upload-artifact@v4
        with:
          name: wheel-py${{ matrix.python }}
          path: dist/*.whl
          if-no-files-found: error
