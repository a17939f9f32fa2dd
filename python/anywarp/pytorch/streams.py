"""The bases of torch.cuda.Stream and Event. PyTorch's classes for any accelerator do the work."""

import ctypes
from typing import Any

from torch import _C

from anywarp import Unsupported, pytorch, runtime

_CUDA = 1  # As a c10::DeviceType.


class StreamBase(_C.Stream):  # type: ignore[misc]
    def __new__(cls, priority: int = 0, stream_ptr: int | None = None, **identity: int) -> Any:
        if stream_ptr is not None:
            identity = {"stream_id": stream_ptr, "device_index": _C._cuda_getDevice(), "device_type": _CUDA}
        if identity:
            return super().__new__(cls, **identity)
        return super().__new__(cls, f"cuda:{_C._cuda_getDevice()}", priority=priority)

    @property
    def cuda_stream(self) -> int:
        return int(self.stream_id)

    @property
    def priority(self) -> int:
        priority = ctypes.c_int()
        runtime.call("cudaStreamGetPriority", ctypes.c_void_p(self.stream_id), ctypes.byref(priority))
        return priority.value

    @staticmethod
    def priority_range() -> tuple[int, int]:
        return 0, -3


class EventBase(_C.Event):  # type: ignore[misc]
    _is_timed: bool

    def __new__(
        cls, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False, external: bool = False
    ) -> Any:
        if interprocess or external:
            raise Unsupported("interprocess and external events of torch.cuda are not supported on the CPU")
        event = super().__new__(cls, "cuda", enable_timing=enable_timing, blocking=blocking)
        event._is_timed = enable_timing
        return event

    @property
    def cuda_event(self) -> int:
        return int(self.event_id)

    def elapsed_time(self, end: "EventBase") -> float:
        if not (self._is_timed and end._is_timed):
            raise ValueError("Both events must be created with argument 'enable_timing=True'.")
        if not (self.event_id and end.event_id):
            raise ValueError("Both events must be recorded before calculating elapsed time.")
        if not (self.query() and end.query()):
            raise RuntimeError("Both events must be completed before calculating elapsed time.")
        milliseconds = ctypes.c_float()
        events = ctypes.c_void_p(self.event_id), ctypes.c_void_p(end.event_id)
        runtime.call("cudaEventElapsedTime", ctypes.byref(milliseconds), *events)
        return milliseconds.value


def current_handle() -> ctypes.c_void_p:
    return ctypes.c_void_p(_C._cuda_getCurrentRawStream(_C._cuda_getDevice()))


def bindings() -> dict[str, object]:
    plugin = pytorch.plugin
    assert plugin
    stream_of = plugin.anywarp_torch_current_stream
    stream_of.restype = ctypes.c_size_t

    def or_current(device: int) -> int:
        return device if device >= 0 else int(_C._cuda_getDevice())

    def set_stream(**identity: int) -> None:
        _C._accelerator_setStream(_C.Stream(**identity))

    return {
        "_CudaStreamBase": StreamBase,
        "_CudaEventBase": EventBase,
        "_cuda_getCurrentRawStream": lambda device: stream_of(or_current(device)),
        "_cuda_getCurrentStream": lambda device: (stream_of(or_current(device)), or_current(device), _CUDA),
        "_cuda_getDefaultStream": lambda device: (0, or_current(device), _CUDA),
        "_cuda_getStreamFromExternal": lambda handle, device: (handle, or_current(device), _CUDA),
        "_cuda_setStream": set_stream,
        "_cuda_get_sync_debug_mode": lambda: plugin.anywarp_torch_exchange_sync_debug_mode(-1),
        "_cuda_set_sync_debug_mode": lambda mode: plugin.anywarp_torch_exchange_sync_debug_mode(mode),
    }
