"""What PyTorch computes on the CPU and refuses on a GPU. tests/python/programs/torch_refusals.py holds these tables
against PyTorch's own."""

import functools
import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

_WHOLE_NUMBERS = [torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64]
_HALVES = [torch.float16, torch.bfloat16]
_COMPLEX = [torch.complex32, torch.complex64, torch.complex128]

# Operators, the name in the refusal, and types of their first tensor.
TYPES = [
    ("mm addmm addmm_ addbmm addbmm_ _addmm_activation", "addmm_cuda", _WHOLE_NUMBERS),
    ("bmm baddbmm baddbmm_", "baddbmm_cuda", _WHOLE_NUMBERS),
    ("addmv addmv_", "addmv_impl_cuda", _WHOLE_NUMBERS),
    ("dot vdot", "dot", _WHOLE_NUMBERS),
    ("convolution _convolution", "slow_conv2d_cuda", _WHOLE_NUMBERS),
    ("avg_pool2d avg_pool3d", "avg_pool_cuda", _WHOLE_NUMBERS),
    ("max_pool2d_with_indices max_pool3d_with_indices", "max_pool_cuda", _WHOLE_NUMBERS),
    ("upsample_bilinear2d _upsample_bilinear2d_aa", "upsample_bilinear2d_out_frame", [torch.uint8]),
    ("upsample_bicubic2d _upsample_bicubic2d_aa", "upsample_bicubic2d_out_frame", [torch.uint8]),
    ("igamma igamma_", "igamma_cuda", _HALVES),
    ("igammac igammac_", "igammac_cuda", _HALVES),
    ("histc", "histc", _HALVES),
    ("norm linalg_vector_norm", "norm_cuda", [torch.complex32]),
    ("native_dropout_backward", "masked_scale", _WHOLE_NUMBERS + _COMPLEX),
]

# Operators, or single overloads, that have no kernel for a GPU. They get none here, so the refusal is PyTorch's own.
CPU_ONLY = """histogram _histogramdd_bin_edges _histogramdd_from_bin_cts _histogramdd_from_bin_tensors
    _upsample_lanczos2d_aa _upsample_lanczos2d_aa_backward _upsample_inter_area2d _add_relu _add_relu_ narrow_copy.out
    slow_conv3d_forward _spdiags from_file to_mkldnn mkldnn_rnn_layer mkldnn_rnn_layer_backward
    _scaled_dot_product_flash_attention_for_cpu _scaled_dot_product_flash_attention_for_cpu_backward
    _convert_weight_to_int4pack_for_cpu _weight_int4pack_mm_for_cpu _dyn_quant_pack_4bit_weight _dyn_quant_matmul_4bit
    quantize_per_tensor.tensors _empty_affine_quantized _empty_per_channel_affine_quantized
    _functional_assert_async _make_dep_token"""

_library = torch.library.Library("aten", "IMPL")


def refuse_type(kernel: str, values: Tensor) -> None:
    raise NotImplementedError(f"\"{kernel}\" not implemented for '{values.dtype}'")


def _check_scatter(values: Tensor, _dim: int, _index: Tensor, _source: Tensor, reduce: str, **_: Any) -> None:
    if values.dtype == torch.bool and reduce in ("prod", "amin", "amax"):
        refuse_type(f"scatter_reduce_cuda_{reduce}", values)


def _check_bags(gradient: Tensor, *others: Any) -> None:
    is_maximum = others[7] == 2  # The argument `mode`.
    if gradient.dtype == torch.bfloat16 and is_maximum:
        refuse_type("embedding_bag_backward_cuda_max", gradient)


def _check_scaled_product(left: Tensor, right: Tensor, *_: Any, **__: Any) -> None:
    if torch.cuda.get_device_capability() < (8, 9):
        raise RuntimeError("torch._scaled_mm needs compute capability 8.9 or 9.0: set ANYWARP_CAPABILITY")
    if {left.dtype, right.dtype} not in ({torch.float8_e4m3fn}, {torch.float8_e4m3fn, torch.float8_e5m2}):
        raise RuntimeError(f"a GPU has no scaled product of {left.dtype} and {right.dtype}")
    if left.dim() != 2 or right.dim() != 2 or left.numel() == 0 or right.numel() == 0:
        return
    if left.stride(1) != 1 or right.stride(0) != 1:
        raise RuntimeError("a GPU's scaled product needs a row-major matrix and a column-major one")
    if any(size % 16 for size in right.shape):
        raise RuntimeError(f"a GPU's scaled product needs the sizes of mat2 divisible by 16, not {tuple(right.shape)}")


# Refusals that depend on more than a type.
_CHECKS: dict[str, Callable[..., None]] = {
    "scatter_reduce.two scatter_reduce.two_out scatter_reduce_.two": _check_scatter,
    "_embedding_bag_backward": _check_bags,
    "_scaled_mm _scaled_mm.out _scaled_mm_v2 _scaled_mm_v2.out": _check_scaled_product,
}


def _checked(check: Callable[..., None], kernel: Any, keys: Any, *arguments: Any, **named: Any) -> Any:
    check(*arguments, **named)
    return kernel.call_boxed(keys, *arguments, **named)


def guard_arguments() -> None:
    """Puts each check in front of its operators' kernels."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # That a kernel is replaced.
        for names, check in _CHECKS.items():
            for name in names.split():
                kernel = torch.library.get_kernel(f"aten::{name}", "CUDA")
                _library.impl(name, functools.partial(_checked, check, kernel), "CUDA", with_keyset=True)
