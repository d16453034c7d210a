"""Fused attention, forward pass only."""

# torch comes first: it loads the shared libraries that _C links against.
import torch

from ._C import gpu_head_sizes

__all__ = ["attention", "gpu_head_sizes"]


def attention(
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    *,
    is_causal: bool = False,
    scale: float | None = None,
) -> torch.Tensor:
    """Return softmax(scale * query @ key.mT) @ value for tensors of [batch, heads, length, head size].

    As in scaled_dot_product_attention, `scale` defaults to 1 / sqrt(head size), and with `is_causal`
    query i sees keys 0 to i.
    """
    if torch.is_grad_enabled() and any(tensor.requires_grad for tensor in (query, key, value)):
        raise ValueError("attention has no backward pass; call it under torch.no_grad()")
    output: torch.Tensor = torch.ops.tiny_attention.forward(query, key, value, is_causal, scale)
    return output
