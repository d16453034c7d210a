import pytest
import torch
from tiny_attention import attention, gpu_head_sizes
from torch.nn.functional import scaled_dot_product_attention

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA GPU on this machine")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_gpu)])
def device(request):
    return request.param


def inputs(queries=5, keys=7, head_size=64, **options):
    torch.manual_seed(0)
    return [torch.randn(2, 3, length, head_size, **options) for length in (queries, keys, keys)]


def assert_matches_torch(tensors, tolerance=1e-5, **options):
    """Compare with torch in float64, allowing for one rounding to the inputs' dtype."""
    actual = attention(*tensors, **options)
    expected = scaled_dot_product_attention(*(tensor.cpu().double() for tensor in tensors), **options)
    assert (actual.dtype, actual.device) == (tensors[0].dtype, tensors[0].device)
    rounding = torch.finfo(actual.dtype).eps
    torch.testing.assert_close(actual.cpu().double(), expected, rtol=rounding, atol=tolerance)


@pytest.mark.parametrize("is_causal", [False, True], ids=["full", "causal"])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16], ids=str)
@pytest.mark.parametrize("head_size", gpu_head_sizes())
def test_every_kernel(device, head_size, dtype, is_causal):
    assert_matches_torch(inputs(77, 77, head_size, dtype=dtype, device=device), is_causal=is_causal)


@pytest.mark.parametrize("is_causal", [False, True], ids=["full", "causal"])
@pytest.mark.parametrize(("queries", "keys"), [(1, 1), (16, 32), (17, 33), (1, 500), (130, 3)])
def test_lengths_around_the_tile_edges(device, queries, keys, is_causal):
    assert_matches_torch(inputs(queries, keys, device=device), is_causal=is_causal)


def test_scores_too_large_for_a_plain_exp(device):
    assert_matches_torch(inputs(40, 100, device=device), scale=20.0, tolerance=2e-3)


def test_strided_inputs(device):
    assert_matches_torch([tensor.transpose(0, 1) for tensor in inputs(device=device)])


def test_no_queries(device):
    assert attention(*inputs(queries=0, device=device)).shape == (2, 3, 0, 64)


def test_cpu_takes_any_head_size():
    assert_matches_torch(inputs(head_size=5))


@needs_gpu
def test_gpu_names_its_head_sizes():
    with pytest.raises(ValueError, match=r"head size 5; there are kernels for \[32, 64, 128\]"):
        attention(*inputs(head_size=5, device="cuda"))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda q, k, v: (q[0], k, v), "batch, heads, length, head size"),
        (lambda q, k, v: (q, k.half(), v), "same dtype and device"),
        (lambda q, k, v: (q, k, v[:, :, 1:]), "but value is"),
        (lambda q, k, v: (q[:1], k, v), "may differ only in length"),
        (lambda q, k, v: (q, k[:, :, :0], v[:, :, :0]), "at least one key"),
        (lambda q, k, v: (q.double(), k.double(), v.double()), "float32, float16 or bfloat16"),
        (lambda q, k, v: (q.requires_grad_(), k, v), "no backward pass"),
    ],
)
def test_bad_inputs_are_refused(spoil, message):
    with pytest.raises(ValueError, match=message):
        attention(*spoil(*inputs()))
