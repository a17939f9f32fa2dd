"""Adapts torch.compile's default back end."""

from typing import Any


def adapt_config(config: Any) -> None:
    # That launcher loads machine code for a GPU. Triton's own serves instead.
    config.use_static_cuda_launcher = False


def adapt_graphs(compile_fx: Any) -> None:
    """mode="reduce-overhead" needs the insides of PyTorch's caching allocator, and would gain nothing on a CPU."""
    compile_fx.cudagraphify = lambda model, *_, **__: model
