"""Where PyTorch's built-in operators differ between a GPU and the CPU, whose kernels native/operators.cpp runs."""

import torch

from anywarp.pytorch import gpu_kernels, refusals

# These make the host wait on a GPU, since it needs their values. They cannot be captured.
_WAITING = """_local_scalar_dense equal nonzero masked_select bincount _unique _unique2 unique_dim unique_consecutive
    unique_dim_consecutive _ctc_loss"""

# Arguments that are overwritten, or of which only some elements count. It is no finding if they are unwritten.
_UNREAD = {
    "self": """copy_ fill_ zero_ normal_ uniform_ random_ bernoulli_ exponential_ cauchy_ log_normal_ geometric_
        index index_select gather take masked_select where masked_fill_ masked_scatter_ index_fill_ index_copy
        index_copy_ _index_put_impl_ put_ scatter scatter_ addmm addmm_ addmv addmv_ baddbmm baddbmm_ addbmm addbmm_
        tril tril_ triu triu_""",
    "other": "where",
    "noise": "rrelu_with_noise rrelu_with_noise_",
    "weight": "_embedding_bag _embedding_bag_forward_only",
}

_MAY_BE_ON_HOST = {
    "indices": "index _index_put_impl_",
    "input_lengths": "_ctc_loss _ctc_loss_backward",
    "target_lengths": "_ctc_loss _ctc_loss_backward",
    "targets": "_ctc_loss _ctc_loss_backward",
}

_TOUCHING_NO_DATA = "set_ is_set_to"

# These would choose among kernels that only a GPU has, so the CPU does the choosing.
_WHOLE = "convolution _convolution convolution_backward"


def register() -> None:
    gpu_kernels.register()
    refused = {name: (kernel, types) for names, kernel, types in refusals.TYPES for name in names.split()}
    lists = [_WAITING, _TOUCHING_NO_DATA, _WHOLE, *_UNREAD.values(), *_MAY_BE_ON_HOST.values()]
    for name in {*refused, *" ".join(lists).split()}:
        kernel, types = refused.get(name, ("", []))
        torch.ops.anywarp.set_rules(
            name,
            [argument for argument, names in _UNREAD.items() if name in names.split()],
            [argument for argument, names in _MAY_BE_ON_HOST.items() if name in names.split()],
            types,
            kernel,
            *(name in names.split() for names in (_WAITING, _TOUCHING_NO_DATA, _WHOLE)),
        )
    torch.ops.anywarp.register_builtins([f"aten::{name}" for name in refusals.CPU_ONLY.split()])
    refusals.guard_arguments()
