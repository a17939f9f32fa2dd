"""Operators, and forms of them, that PyTorch has only for a GPU, made of others."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from anywarp.pytorch.refusals import refuse_type

aten = torch.ops.aten
_library = torch.library.Library("aten", "IMPL")


def _widened(values: Tensor) -> Tensor:
    """A GPU sums a row as a tree of singles and rounds once. The CPU's kernels lose far more on the way."""
    return values.double() if values.is_floating_point() and values.element_size() > 1 else values


def _softmax(kernel: Any, values: Tensor, dim: int, half_to_float: bool) -> Tensor:
    wide = _widened(values)
    result = kernel.out(wide, dim, False, out=wide.new_empty(0))
    return result.to(torch.float32 if half_to_float else values.dtype)


def _softmax_backward(kernel: Any, gradient: Tensor, result: Tensor, dim: int, input_type: torch.dtype) -> Tensor:
    out_name, wide = kernel.out._schema.arguments[-1].name, _widened(gradient)
    return kernel.out(wide, _widened(result), dim, wide.dtype, **{out_name: wide.new_empty(0)}).to(input_type)


def _dropout(values: Tensor, probability: float, is_training: bool | None) -> tuple[Tensor, Tensor]:
    """The CPU's takes no generator, and would draw from the CPU's."""
    if is_training is False:
        return values.clone(), torch.ones_like(values, dtype=torch.bool)
    if not values.is_floating_point():
        refuse_type("fused_dropout", values)
    kept = torch.empty_like(values, dtype=torch.bool).bernoulli_(1 - probability)
    return values * kept * (1 / (1 - probability) if probability < 1 else 0), kept


def _biased(gates: Tensor, bias: Tensor | None) -> Tensor:
    return gates if bias is None else gates + bias


def _lstm_cell(
    from_input: Tensor,
    from_hidden: Tensor,
    cell: Tensor,
    input_bias: Tensor | None = None,
    hidden_bias: Tensor | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    gates = _biased(from_input, input_bias) + _biased(from_hidden, hidden_bias)
    admit, keep, candidate, emit = gates.chunk(4, 1)
    cell = keep.sigmoid() * cell + admit.sigmoid() * candidate.tanh()
    return emit.sigmoid() * cell.tanh(), cell, gates


def _gru_cell(
    from_input: Tensor,
    from_hidden: Tensor,
    hidden: Tensor,
    input_bias: Tensor | None = None,
    hidden_bias: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    inputs, hiddens = _biased(from_input, input_bias).chunk(3, 1), _biased(from_hidden, hidden_bias).chunk(3, 1)
    reset, update = (inputs[0] + hiddens[0]).sigmoid(), (inputs[1] + hiddens[1]).sigmoid()
    candidate = (inputs[2] + reset * hiddens[2]).tanh()
    return candidate + update * (hidden - candidate), candidate


def _in_wider_type(
    product: Callable[..., Tensor], *arguments: Any, out: Tensor | None = None, **factors: Any
) -> Tensor:
    """A product whose last argument is the type of its result."""
    *operands, result_type = arguments
    if operands[-1].dtype != operands[-2].dtype or not operands[-1].dtype.is_floating_point:
        raise RuntimeError("input dtypes must be the same, and floating-point")
    result = product(*(operand.to(result_type) for operand in operands), **factors)
    return result if out is None else out.resize_(result.shape).copy_(result)


def register() -> None:
    kernels: dict[str, Callable[..., object]] = {"native_dropout": _dropout}
    for name in ("_use_cudnn_ctc_loss", "_use_miopen_ctc_loss"):
        kernels[name] = kernels[f"{name}.Tensor"] = lambda *_: False
    for name in ("_softmax", "_log_softmax"):
        kernels[name] = functools.partial(_softmax, getattr(aten, name))
        kernels[f"{name}_backward_data"] = functools.partial(_softmax_backward, getattr(aten, f"{name}_backward_data"))
    for name in ("mm", "bmm", "addmm", "baddbmm"):
        kernels[f"{name}.dtype"] = kernels[f"{name}.dtype_out"] = functools.partial(
            _in_wider_type, getattr(torch, name)
        )
    # Autograd sees through these, so they need no kernels for their gradients.
    cells: dict[str, Callable[..., object]] = {"_thnn_fused_lstm_cell": _lstm_cell, "_thnn_fused_gru_cell": _gru_cell}
    for name, kernel in (kernels | cells).items():
        _library.impl(name, kernel, "CUDA")
    for name, kernel in cells.items():
        _library.impl(name, kernel, "AutogradCUDA")
