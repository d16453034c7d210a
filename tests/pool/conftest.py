"""Fixtures of the tests of --compile-on."""

import pytest
from backend.test_ssh import host  # noqa: F401
from pool.kernels import find_nvcc


@pytest.fixture
def nvcc(need):
    return need(find_nvcc(), "nvcc")
