"""The CUDA part of torch._C. The CPU build lacks it, and the CUDA build's was compiled for NVIDIA's structures."""

import ctypes
import enum
import functools
import os
import re
import sys
import types
import uuid
from typing import Any

import torch

from anywarp import Unsupported, pytorch, runtime
from anywarp.runtime import Attribute

_CLOCK_RATE = 1.98e9


class DeviceProperties:
    _ATTRIBUTES = {
        "major": Attribute.MAJOR,
        "minor": Attribute.MINOR,
        "multi_processor_count": Attribute.MULTIPROCESSORS,
        "max_threads_per_multi_processor": Attribute.THREADS_PER_MULTIPROCESSOR,
        "max_threads_per_block": Attribute.THREADS_PER_BLOCK,
        "warp_size": Attribute.WARP_SIZE,
        "pci_bus_id": Attribute.PCI_BUS,
        "pci_device_id": Attribute.PCI_DEVICE,
        "pci_domain_id": Attribute.PCI_DOMAIN,
        "L2_cache_size": Attribute.L2_BYTES,
        "clock_rate": Attribute.CLOCK_RATE,
        "memory_clock_rate": Attribute.MEMORY_CLOCK_RATE,
        "memory_bus_width": Attribute.MEMORY_BUS_WIDTH,
        "shared_memory_per_block": Attribute.SHARED_BYTES_PER_BLOCK,
        "shared_memory_per_block_optin": Attribute.OPT_IN_SHARED_BYTES,
        "shared_memory_per_multiprocessor": Attribute.SHARED_BYTES_PER_MULTIPROCESSOR,
        "regs_per_multiprocessor": Attribute.REGISTERS_PER_MULTIPROCESSOR,
    }
    major: int
    minor: int
    multi_processor_count: int
    is_integrated = is_multi_gpu_board = 0
    xcc_count = None

    def __init__(self, device: int) -> None:
        vars(self).update({name: runtime.attribute(which, device) for name, which in self._ATTRIBUTES.items()})
        name, identity, total = ctypes.create_string_buffer(256), ctypes.create_string_buffer(16), ctypes.c_size_t()
        runtime.call("cuDeviceGetName", name, len(name), device)
        runtime.call("cuDeviceGetUuid", identity, device)
        runtime.call("cuDeviceTotalMem", ctypes.byref(total), device)
        self.name = self.gcnArchName = name.value.decode()
        self.uuid = uuid.UUID(bytes=identity.raw)
        self.total_memory = total.value

    def __repr__(self) -> str:
        return (
            f"_CudaDeviceProperties(name={self.name!r}, major={self.major}, minor={self.minor}, "
            f"total_memory={self.total_memory >> 20}MB, multi_processor_count={self.multi_processor_count})"
        )


def _cudart(native: Any) -> types.ModuleType:
    library, module = runtime.library(), types.ModuleType("torch._C._cudart")
    vars(module).update(
        cudaError=enum.IntEnum("cudaError", {"success": 0}),
        cudaGetErrorString=lambda status: runtime.error_text(int(status)),
        cudaMemGetInfo=lambda device: native._accelerator_getMemoryInfo(device),
        cudaProfilerStart=lambda: library.cudaProfilerStart(),
        cudaProfilerStop=lambda: library.cudaProfilerStop(),
        cudaHostRegister=lambda address, size, flags: library.cudaHostRegister(
            ctypes.c_void_p(address), ctypes.c_size_t(size), flags
        ),
        cudaHostUnregister=lambda address: library.cudaHostUnregister(ctypes.c_void_p(address)),
    )
    return module


def _nvtx() -> types.ModuleType:
    module = types.ModuleType("torch._C._nvtx")
    vars(module).update(dict.fromkeys(("rangePushA", "rangePop", "rangeStartA", "rangeEnd", "markA"), lambda *_: 0))
    return module


def _devices(native: Any) -> dict[str, object]:
    forks = types.SimpleNamespace(is_bad=False)

    def device_count() -> int:
        count = ctypes.c_int()
        return count.value if runtime.library().cudaGetDeviceCount(ctypes.byref(count)) == 0 else 0

    def initialise() -> None:
        count = runtime.ask("cudaGetDeviceCount")
        os.register_at_fork(after_in_child=lambda: setattr(forks, "is_bad", True))
        vars(torch.cuda)["_get_device_properties"] = functools.cache(DeviceProperties)
        generators = (torch.ops.anywarp.default_generator(device) for device in range(count))
        vars(torch.cuda)["default_generators"] = tuple(generators)

    def exchange_device(device: int) -> int:
        return int(native._accelerator_exchangeDevice(device)) if device >= 0 else -1

    def current_device() -> int:
        torch.cuda._lazy_init()
        return runtime.ask("cudaGetDevice")

    return {
        "_CudaDeviceProperties": DeviceProperties,
        "_cuda_init": initialise,
        "_cuda_isInBadFork": lambda: forks.is_bad,
        "_cuda_getDeviceCount": device_count,
        "_cuda_getDevice": current_device,
        "_cuda_setDevice": lambda device: native._accelerator_setDeviceIndex(device),
        "_cuda_exchangeDevice": exchange_device,
        "_cuda_maybeExchangeDevice": lambda device: exchange_device(device),
        "_cuda_hasPrimaryContext": lambda device: torch.cuda.is_initialized(),
        "_cuda_canDeviceAccessPeer": lambda device, peer: bool(runtime.ask("cudaDeviceCanAccessPeer", device, peer)),
        "_cuda_synchronize": lambda: native._accelerator_synchronizeDevice(current_device()),
        "_cuda_sleep": lambda cycles: torch.ops.anywarp.sleep(cycles / _CLOCK_RATE),
        "_cuda_getArchFlags": lambda: "sm_70 sm_75 sm_80 sm_86 sm_89 sm_90",
        "_cuda_getCompiledVersion": lambda: runtime.ask("cudaRuntimeGetVersion"),
        "_cuda_getCurrentBlasHandle": lambda *_: torch.ops.anywarp.blas_handle(),
    }


def _memory(native: Any) -> dict[str, object]:
    return {
        "_cuda_memoryStats": lambda device: native._accelerator_getDeviceStats(device),
        "_cuda_resetPeakMemoryStats": lambda device: native._accelerator_resetPeakStats(device),
        "_cuda_resetAccumulatedMemoryStats": lambda device: native._accelerator_resetAccumulatedStats(device),
        "_cuda_getMemoryFraction": lambda device: torch.ops.anywarp.memory_fraction(device),
        "_cuda_setMemoryFraction": lambda fraction, device: torch.ops.anywarp.set_memory_fraction(fraction, device),
        "_cuda_cudaCachingAllocator_raw_alloc": lambda size, stream: torch.ops.anywarp.allocate(size),
        "_cuda_cudaCachingAllocator_raw_delete": lambda address: torch.ops.anywarp.release(address),
        "_cuda_getAllocatorBackend": lambda: "native",
        "_cuda_isHistoryEnabled": lambda: False,
        # Nothing is cached.
        "_cuda_emptyCache": lambda: None,
        "_host_emptyCache": lambda: None,
        "_cuda_clearCublasWorkspaces": lambda: None,
        "_cuda_ipc_collect": lambda: None,
    }


def _missing(name: str) -> object:
    """For the CPU build: in the CUDA build these are there, and fail by name."""
    if not re.match(r"_cuda_[a-z]", name):
        raise AttributeError(f"module 'torch._C' has no attribute {name!r}")

    def refuse(*_: object, **__: object) -> None:
        raise Unsupported(f"torch._C.{name} is not supported on the CPU")

    return refuse


def supply(native: Any) -> None:
    names = vars(native)
    names.pop("_cudnn", None)
    sys.modules.pop("torch._C._cudnn", None)
    names.update(_has_cudnn=False, _has_cusparselt=False, _has_magma=False, _has_cuda=bool(pytorch.plugin))
    if not pytorch.plugin:
        names.pop("_cuda_getDeviceCount", None)
        return
    vars(torch).setdefault("_C", native)
    from anywarp.pytorch import graphs, streams

    names.update(_devices(native) | _memory(native) | streams.bindings() | graphs.bindings())
    vars(native._dynamo.guards)["_empty_strided_cuda"] = lambda size, strides, dtype: torch.empty_strided(
        size, strides, dtype=dtype, device="cuda"
    )
    names.update(_cudart=_cudart(native), _nvtx=_nvtx(), __getattr__=_missing)


def allow_storages() -> None:
    """The CPU build makes none on a CUDA device, which torch.load needs."""
    construct = torch.UntypedStorage.__new__

    def on_any_device(kind: type, *arguments: Any, **options: Any) -> Any:
        device = options.get("device")
        if device is None or "allocator" in options or torch.device(device).type != "cuda":
            return construct(kind, *arguments, **options)
        contents = arguments[0] if arguments else options.get("size", 0)
        make = torch.empty if isinstance(contents, int) else torch.tensor
        return make(contents, dtype=torch.uint8, device=device).untyped_storage()

    torch.UntypedStorage.__new__ = on_any_device
