"""torch.distributed's "nccl" back end, over anywarp's NCCL. PyTorch's own is a part of its GPU code."""

import contextlib
import ctypes
import functools
import os
import sys
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import Any

import torch
from torch import Tensor
from torch._C import _distributed_c10d as c10d

from anywarp import Unsupported, installation, pytorch

# As NCCL numbers them.
_TYPES = {
    torch.int8: 0,
    torch.uint8: 1,
    torch.bool: 1,
    torch.int32: 2,
    torch.uint32: 3,
    torch.int64: 4,
    torch.uint64: 5,
    torch.float16: 6,
    torch.float32: 7,
    torch.float64: 8,
    torch.bfloat16: 9,
    torch.float8_e4m3fn: 10,
    torch.float8_e5m2: 11,
}
_OPERATIONS = {"SUM": 0, "PRODUCT": 1, "MAX": 2, "MIN": 3, "AVG": 4}
_OWN_FOLDERS = (f"{installation.PACKAGE}/", f"{torch.__path__[0]}/", contextlib.__file__)


class _UniqueId(ctypes.Structure):
    _fields_ = [("internal", ctypes.c_ubyte * 128)]


@functools.cache
def _library() -> ctypes.CDLL:
    nccl = ctypes.CDLL(str(installation.library("nccl")))
    nccl.ncclGetLastError.restype = ctypes.c_char_p
    return nccl


def _call(function: str, *arguments: object) -> None:
    if getattr(_library(), function)(*arguments):
        raise torch.distributed.DistBackendError(f"NCCL error: {_library().ncclGetLastError(None).decode()}")


def _name_callers_line() -> None:
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(_OWN_FOLDERS):
        frame = frame.f_back
    _library().anywarp_name_call_site(os.fsencode(f"{frame.f_code.co_filename}:{frame.f_lineno}"))


def _address(tensor: Tensor) -> ctypes.c_void_p:
    if not torch._prims_common.is_non_overlapping_and_dense_or_false(tensor):
        raise ValueError("Tensors must be contiguous")
    return ctypes.c_void_p(tensor.data_ptr())


def _elements(tensor: Tensor) -> tuple[ctypes.c_size_t, int]:
    if tensor.dtype not in _TYPES:
        raise TypeError(f"Input tensor data type is not supported for NCCL process group: {tensor.dtype}")
    return ctypes.c_size_t(tensor.numel()), _TYPES[tensor.dtype]


def _operation(options: Any, tensor: Tensor) -> int:
    name = options.reduceOp.op.name
    if name not in _OPERATIONS:
        raise Unsupported(f"ReduceOp.{name} is not supported by the nccl back end on the CPU")
    return _OPERATIONS["MAX" if name == "SUM" and tensor.dtype == torch.bool else name]


def _require_multiple(whole: Tensor, part: Tensor, ranks: int) -> None:
    if whole.dtype != part.dtype or whole.numel() != part.numel() * ranks:
        raise ValueError("One tensor must have the other's type, and world_size times its size")


class _Work(c10d.Work):  # type: ignore[misc]
    """What a stream holds so far. Waiting makes the current stream wait, as with a GPU."""

    def __init__(self, stream: Any, results: list[Tensor], makes_host_wait: bool = False) -> None:
        super().__init__()
        self._stream, self._event = stream, stream.record_event()
        self._results, self._makes_host_wait = results, makes_host_wait

    def wait(self, timeout: object = None) -> bool:
        torch.cuda.current_stream(self._stream.device).wait_event(self._event)
        if self._makes_host_wait:
            self._event.synchronize()
        return True

    def is_completed(self) -> bool:
        return bool(self._event.query())

    def result(self) -> list[Tensor]:
        return self._results

    def get_future(self) -> Any:
        future: Any = torch.futures.Future(devices=[self._stream.device])
        with torch.cuda.stream(self._stream):
            future.set_result(self._results)
        return future


class _Communicator:
    def __init__(self, store: Any, rank: int, size: int, device: torch.device) -> None:
        identity, key = _UniqueId(), f"nccl id {(store.add('nccl ids', 1) - 1) // size}"
        if rank == 0:
            _call("ncclGetUniqueId", ctypes.byref(identity))
            store.set(key, bytes(identity))
        self.handle = ctypes.c_void_p()
        with torch.cuda.device(device):
            self.stream = torch.cuda.Stream()
            _call("ncclCommInitRank", ctypes.byref(self.handle), size, _UniqueId.from_buffer_copy(store.get(key)), rank)


class ProcessGroupNCCL(c10d.Backend):  # type: ignore[misc]
    supports_coalescing = True
    supports_splitting = False
    uid = -1

    def __init__(self, store: Any, rank: int, size: int, timeout: object = None) -> None:
        super().__init__(rank, size)
        self._store, self._rank, self._size = store, rank, size
        self._communicator: _Communicator | None = None
        self._stream: Any = None
        self._open_groups = 0
        self._held: list[Tensor] = []  # Until their calls are queued. From then on, freeing one waits.

    def _connect(self, device: torch.device) -> _Communicator:
        self._communicator = self._communicator or _Communicator(self._store, self._rank, self._size, device)
        if device != self._communicator.stream.device:
            raise ValueError(f"This group works on {self._communicator.stream.device}, but a tensor is on {device}")
        return self._communicator

    @contextlib.contextmanager
    def _group(self, tensors: Sequence[Tensor], options: object = None) -> Iterator[None]:
        """A call that is not asynchronous runs in the current stream."""
        for tensor in tensors:
            self._stream = self._connect(tensor.device).stream
        current = torch.cuda.current_stream(self._stream.device)
        if getattr(options, "asyncOp", True) or self._open_groups:
            self._stream.wait_stream(current)
            self._held += tensors if self._open_groups else []
        else:
            self._stream = current
        _name_callers_line()
        _call("ncclGroupStart")
        try:
            yield
        finally:
            _library().anywarp_name_call_site(b"")
            _call("ncclGroupEnd")

    def _queue(self, function: str, *arguments: object) -> None:
        assert self._communicator
        _call(function, *arguments, self._communicator.handle, ctypes.c_void_p(self._stream.cuda_stream))

    def _work(self, results: list[Tensor]) -> _Work | None:
        return None if self._open_groups else _Work(self._stream, results)

    def _exchange(self, sends: dict[int, Tensor], receives: dict[int, Tensor], options: object = None) -> _Work | None:
        with self._group([*sends.values(), *receives.values()], options):
            for function, tensors in (("ncclSend", sends), ("ncclRecv", receives)):
                for peer, tensor in tensors.items():
                    self._queue(function, _address(tensor), ctypes.c_size_t(tensor.nbytes), _TYPES[torch.uint8], peer)
        return self._work(list(receives.values()))

    def broadcast(self, tensors: list[Tensor], options: Any) -> _Work | None:
        with self._group(tensors, options):
            size = ctypes.c_size_t(tensors[0].nbytes)
            self._queue("ncclBcast", _address(tensors[0]), size, _TYPES[torch.uint8], options.rootRank)
        return self._work(tensors)

    def allreduce(self, tensors: list[Tensor], options: Any) -> _Work | None:
        with self._group(tensors, options):
            for each in tensors:
                self._queue("ncclAllReduce", *[_address(each)] * 2, *_elements(each), _operation(options, each))
        return self._work(tensors)

    allreduce_coalesced = allreduce

    def reduce(self, tensors: list[Tensor], options: Any) -> _Work | None:
        (own,) = tensors
        with self._group(tensors, options):
            self._queue("ncclReduce", *[_address(own)] * 2, *_elements(own), _operation(options, own), options.rootRank)
        return self._work(tensors)

    def allgather(self, outputs: list[list[Tensor]], inputs: list[Tensor], options: Any) -> _Work | None:
        with self._group([*outputs[0], *inputs], options):
            for root, output in enumerate(outputs[0]):
                source = inputs[0] if root == self._rank else output
                _require_multiple(output, source, 1)
                self._queue("ncclBroadcast", _address(source), _address(output), *_elements(output), root)
        return self._work(outputs[0])

    def all_gather_single_coalesced(self, outputs: list[Tensor], inputs: list[Tensor], options: Any) -> _Work | None:
        with self._group([*outputs, *inputs], options):
            for output, source in zip(outputs, inputs, strict=True):
                _require_multiple(output, source, self._size)
                self._queue("ncclAllGather", _address(source), _address(output), *_elements(source))
        return self._work(outputs)

    def all_gather_single(self, output: Tensor, source: Tensor, options: Any) -> _Work | None:
        return self.all_gather_single_coalesced([output], [source], options)

    def reduce_scatter(self, outputs: list[Tensor], inputs: list[list[Tensor]], options: Any) -> _Work | None:
        with self._group([*outputs, *inputs[0]], options):
            _require_multiple(outputs[0], inputs[0][self._rank], 1)
            for root, source in enumerate(inputs[0]):
                places = _address(source), _address(outputs[0])
                self._queue("ncclReduce", *places, *_elements(source), _operation(options, source), root)
        return self._work(outputs)

    def reduce_scatter_single_coalesced(
        self, outputs: list[Tensor], inputs: list[Tensor], options: Any
    ) -> _Work | None:
        with self._group([*outputs, *inputs], options):
            for output, source in zip(outputs, inputs, strict=True):
                _require_multiple(source, output, self._size)
                places = _address(source), _address(output)
                self._queue("ncclReduceScatter", *places, *_elements(output), _operation(options, output))
        return self._work(outputs)

    def reduce_scatter_single(self, output: Tensor, source: Tensor, options: Any) -> _Work | None:
        return self.reduce_scatter_single_coalesced([output], [source], options)

    def gather(self, outputs: list[list[Tensor]], inputs: list[Tensor], options: Any) -> _Work | None:
        return self._exchange({options.rootRank: inputs[0]}, dict(enumerate(outputs[0] if outputs else [])), options)

    def scatter(self, outputs: list[Tensor], inputs: list[list[Tensor]], options: Any) -> _Work | None:
        return self._exchange(dict(enumerate(inputs[0] if inputs else [])), {options.rootRank: outputs[0]}, options)

    def alltoall(self, outputs: Sequence[Tensor], inputs: Sequence[Tensor], options: Any) -> _Work | None:
        return self._exchange(dict(enumerate(inputs)), dict(enumerate(outputs)), options)

    def all_to_all_single(
        self, output: Tensor, source: Tensor, output_rows: list[int], source_rows: list[int], options: Any
    ) -> _Work | None:
        def parts(whole: Tensor, rows: list[int]) -> Sequence[Tensor]:
            return list(whole.split_with_sizes(rows or [len(whole) // self._size] * self._size))

        return self.alltoall(parts(output, output_rows), parts(source, source_rows), options) and self._work([output])

    def send(self, tensors: list[Tensor], peer: int, tag: int) -> _Work | None:
        return self._exchange({peer: tensors[0]}, {})

    def recv(self, tensors: list[Tensor], peer: int, tag: int) -> _Work | None:
        return self._exchange({}, {peer: tensors[0]})

    def barrier(self, options: Any) -> _Work:
        device = options.device_ids[0] if options.device_ids else self._usual_device()
        self.allreduce([torch.zeros(1, device=device)], c10d.AllreduceOptions())
        return _Work(self._stream, [], makes_host_wait=True)

    def _usual_device(self) -> torch.device:
        if self._communicator:
            return torch.device(self._communicator.stream.device)
        return torch.device(
            self.bound_device_id or torch.cuda.current_device() or self._rank % torch.cuda.device_count()
        )

    def start_coalescing(self) -> None:
        self._stream = self._connect(self._usual_device()).stream
        self._open_groups += 1
        _call("ncclGroupStart")

    def end_coalescing(self) -> _Work | None:
        self._open_groups -= 1
        _call("ncclGroupEnd")
        if not self._open_groups:
            self._held.clear()
        return self._work([])

    def _close(self, function: str) -> None:
        communicator, self._communicator = self._communicator, None
        if communicator:
            _call(function, communicator.handle)

    def shutdown(self) -> None:
        self._close("ncclCommDestroy")

    def abort(self) -> None:
        self._close("ncclCommAbort")

    def getBackendName(self) -> str:  # noqa: N802
        return "nccl"


def register(module: ModuleType) -> None:
    if not pytorch.plugin:
        return
    vars(module).update(_NCCL_AVAILABLE=True, default_pg_nccl_timeout=module.default_pg_timeout)
    vars(module).setdefault("ProcessGroupNCCL", ProcessGroupNCCL)
    # DistributedDataParallel's statistics need a timer that is a part of the GPU code too.
    c10d.Logger.set_runtime_stats_and_log = lambda _: None
    vars(module)["_release_nvshmem_team_pool"] = lambda *_: None
    kind = c10d.ProcessGroup.BackendType.NCCL
    module.Backend.register_backend("nccl", ProcessGroupNCCL, devices=["cuda"], _backend_type=kind)
