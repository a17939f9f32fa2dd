"""The base of torch.cuda.CUDAGraph. native/graphs.cpp keeps its memory and its generators."""

import ctypes
import itertools
import weakref
from typing import Any

import torch

from anywarp import Unsupported, pytorch, runtime
from anywarp.pytorch import streams

_CAPTURE_MODES = {"global": 0, "thread_local": 1, "relaxed": 2}
_pool_numbers = itertools.count(1)


def _new_pool() -> tuple[int, int]:
    return 0, next(_pool_numbers)


class _Parts:
    """Apart from the graph, so that they can be destroyed when that is gone."""

    def __init__(self) -> None:
        self.graph, self.instance, self.holdings = ctypes.c_void_p(), ctypes.c_void_p(), 0

    def destroy_instance(self) -> None:
        if self.instance:
            runtime.library().cudaGraphExecDestroy(self.instance)
            self.instance = ctypes.c_void_p()

    def destroy(self) -> None:
        self.destroy_instance()
        if self.graph:
            runtime.library().cudaGraphDestroy(self.graph)
        if self.holdings and pytorch.plugin:
            pytorch.plugin.anywarp_torch_destroy_graph(ctypes.c_void_p(self.holdings))
        self.graph, self.holdings = ctypes.c_void_p(), 0


class GraphBase:
    _parts: _Parts

    def __new__(cls, *_: object) -> Any:
        graph = super().__new__(cls)
        graph._parts = _Parts()
        weakref.finalize(graph, graph._parts.destroy).atexit = False
        return graph

    def capture_begin(self, pool: tuple[int, int] | None = None, capture_error_mode: str = "global") -> None:
        if self._parts.holdings:
            raise RuntimeError(
                "This CUDAGraph instance already owns a captured graph. To capture a new graph, create a new instance."
            )
        if capture_error_mode not in _CAPTURE_MODES:
            raise RuntimeError(
                f"Unknown capture error mode. Expected `global`, `thread_local`, or `relaxed`, got {capture_error_mode}"
            )
        self._stream, self._device = streams.current_handle(), torch.cuda.current_device()
        if not self._stream:
            raise RuntimeError("CUDA graphs must be captured on a non-default stream.")
        self._pool = pool or _new_pool()
        self._parts.holdings = torch.ops.anywarp.begin_graph(self._pool[1])
        try:
            runtime.call("cudaStreamBeginCapture", self._stream, _CAPTURE_MODES[capture_error_mode])
        except RuntimeError:
            self._parts.destroy()
            raise

    def capture_end_pre(self) -> None:
        if streams.current_handle().value != self._stream.value:
            raise RuntimeError("Capture must end on the same stream it began on.")
        torch.ops.anywarp.end_graph()
        runtime.call("cudaStreamEndCapture", self._stream, ctypes.byref(self._parts.graph))

    def capture_end_post(self) -> None:
        pass

    def capture_end(self) -> None:
        GraphBase.capture_end_pre(self)

    @property
    def _has_graph_exec(self) -> bool:
        return bool(self._parts.instance)

    def instantiate(self) -> None:
        if not self._parts.graph:
            raise RuntimeError("Called CUDAGraph::replay without a preceding successful capture.")
        self._parts.destroy_instance()
        self._parts.instance = runtime.create("cudaGraphInstantiateWithFlags", self._parts.graph, ctypes.c_uint64())

    def replay(self) -> None:
        if not self._parts.instance:
            GraphBase.instantiate(self)
        with torch.cuda.device(self._device):
            torch.ops.anywarp.prepare_replay(self._parts.holdings)
            runtime.call("cudaGraphLaunch", self._parts.instance, streams.current_handle())

    def reset(self) -> None:
        self._parts.destroy()

    def pool(self) -> tuple[int, int]:
        return self._pool

    def pools(self) -> list[tuple[int, int]]:
        return [self._pool]

    def raw_cuda_graph(self) -> int | None:
        return self._parts.graph.value

    def raw_cuda_graph_exec(self) -> int | None:
        return self._parts.instance.value

    def register_generator_state(self, generator: object) -> None:
        """A generator joins the graph when it is first used."""

    def enable_debug_mode(self) -> None:
        pass

    def _get_rng_state_buffers(self) -> list[object]:
        return []

    @staticmethod
    def get_currently_capturing_graph() -> None:
        raise Unsupported("conditional nodes in the graphs of torch.cuda are not supported on the CPU")


def _is_capturing() -> bool:
    if not torch.cuda.is_initialized():
        return False
    status = ctypes.c_int()
    runtime.call("cudaStreamIsCapturing", streams.current_handle(), ctypes.byref(status))
    return status.value != 0


def bindings() -> dict[str, object]:
    return {"_CUDAGraph": GraphBase, "_graph_pool_handle": _new_pool, "_cuda_isCurrentStreamCapturing": _is_capturing}
