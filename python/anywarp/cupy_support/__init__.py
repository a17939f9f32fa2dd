"""CuPy's wheel runs as it is, but for the five modules that hold a copy of NVIDIA's runtime. These replace them."""

import contextlib
import inspect
import os
import re
import sys
import tempfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Annotated, Any, NoReturn

from anywarp import Unsupported, cython_exports, installation, runtime

_RELEASE = "14"
_CONSTANTS = {
    "memcpy": "HostToHost HostToDevice DeviceToHost DeviceToDevice Default",
    "hostAlloc": "Default Portable Mapped _ WriteCombined",
    "streamCaptureMode": "Global ThreadLocal Relaxed",
    "streamCaptureStatus": "None Active Invalidated",
    "event": "Default BlockingSync DisableTiming _ Interprocess",
    "memoryType": "Unregistered Host Device Managed",
}
_VARIABLES = {
    "errorInvalidValue": 1,
    "errorMemoryAllocation": 2,
    "errorInvalidResourceHandle": 400,
    "errorPeerAccessAlreadyEnabled": 704,
    "errorContextIsDestroyed": 709,
    "deviceAttributeComputeCapabilityMajor": runtime.Attribute.MAJOR.value,
    "deviceAttributeComputeCapabilityMinor": runtime.Attribute.MINOR.value,
    "_is_hip_environment": 0,
}


def prepare(cupy: ModuleType) -> None:
    found = re.search(r"__version__ = .((\d+)[\w.]*)", Path(cupy.__path__[0], "_version.py").read_text())
    if not found or found[2] != _RELEASE:
        raise ImportError(f"anywarp: CuPy {found and found[1]} is not supported, only {_RELEASE}.x")
    installation.become_the_toolkit()
    # CuPy's own kernels serve in the place of CUB's. What it caches here would not run on a GPU.
    os.environ["CUPY_ACCELERATORS"] = ""
    os.environ["CUPY_CACHE_DIR"] = str(installation.cache_folder() / f"cupy-{installation.tool() or 'run'}")


def fill_runtime(module: ModuleType) -> None:
    from anywarp.cupy_support import runtime_api as api

    enumerations = vars(import_module("cupy_backends.cuda.api._runtime_enum"))
    names = vars(module)
    names.update({name: value for name, value in enumerations.items() if not name.startswith("_")})
    for prefix, suffixes in _CONSTANTS.items():
        names.update({prefix + suffix: value for value, suffix in enumerate(suffixes.split()) if suffix != "_"})
    names.update(streamDefault=0, streamNonBlocking=1, streamLegacy=1, streamPerThread=2, is_hip=False)
    names.update({name: getattr(api, name) for name in ("CUDARuntimeError", "PointerAttributes", "MemPoolProps")})
    functions = {
        name: function
        for name, function in inspect.getmembers(api, inspect.isfunction)
        if function.__module__ == api.__name__ and re.fullmatch(r"[a-z]\w*|_\w*[A-Z]\w*", name)
    }
    cython_exports.export(module, functions, dict(inspect.getmembers(api.OnlyForC, inspect.isfunction)), _VARIABLES)


def _refusal(feature: str) -> Callable[..., NoReturn]:
    def refuse(*_: object, **__: object) -> NoReturn:
        raise Unsupported(f"{feature} is not supported on the CPU")

    return refuse


def fill_cub(module: ModuleType) -> None:
    def is_compatible(axes: tuple[int], dimensions: Annotated[int, "Py_ssize_t"], order: str) -> bool:
        return False

    vars(module).update(available=False, get_build_version=lambda: 0)
    cython_exports.export(module, {"_cub_device_segmented_reduce_axis_compatible": is_compatible}, {}, {})


def fill_thrust(module: ModuleType) -> None:
    from anywarp.cupy_support import sorting

    names = ("available", "sort", "argsort", "lexsort", "get_build_version")
    vars(module).update({name: getattr(sorting, name) for name in names})


def fill_jitify(module: ModuleType) -> None:
    refuse = _refusal("CuPy's jitify=True")
    vars(module).update(available=False, get_build_version=lambda: -1, jitify=refuse, _init_module=refuse)


class _Sampler:
    """Draws without replacement, for cupy.random.choice."""

    num_rounds = 24

    def __init__(self, population: int, keys: Any) -> None:
        self._population, self._keys = population, keys

    def __call__(self, count: int) -> Any:
        generator = sys.modules["numpy"].random.default_rng(self._keys)
        return sys.modules["cupy"].asarray(generator.choice(self._population, count, replace=False))


def fill_generators(module: ModuleType) -> None:
    refuse = _refusal("cupy.random.Generator, unlike the functions of cupy.random and RandomState,")
    generator = type("Generator", (), {"__init__": refuse})
    vars(module).update(Generator=generator, FeistelBijection=_Sampler, init_curand=refuse, random_raw=refuse)


def _name_arrays(arguments: tuple[Any, ...]) -> None:
    for array in arguments:
        if isinstance(array, sys.modules["cupy"].ndarray) and array.nbytes == array.data.mem.size:
            runtime.name_typed(
                array.data.ptr, array.dtype.name, "array", array.itemsize, array.shape, array.flags.c_contiguous
            )


def adapt(cupy: Any) -> None:
    if installation.tool():
        # A report quotes the source of a kernel, which CuPy would delete.
        kept = contextlib.nullcontext(os.environ["CUPY_CACHE_DIR"])
        cupy.cuda.compiler.tempfile = SimpleNamespace(**vars(tempfile) | {"TemporaryDirectory": lambda: kept})
    if installation.tool() == "check":
        _keep_arrays_apart(cupy)


def _keep_arrays_apart(cupy: Any) -> None:
    """A pool rounds sizes up and packs arrays together, which would hide an overrun."""
    set_allocator = cupy.cuda.set_allocator
    set_allocator(None)

    def set_unless_pooled(allocator: Any = None) -> None:
        set_allocator(None if isinstance(getattr(allocator, "__self__", None), cupy.cuda.MemoryPool) else allocator)

    def launch(kernel: Any, grid: object, block: object, arguments: tuple[Any, ...], **options: object) -> None:
        _name_arrays(arguments)
        raw_kernel.__call__(kernel, grid, block, arguments, **options)

    raw_kernel = cupy.RawKernel
    cupy.RawKernel = type("RawKernel", (raw_kernel,), {"__call__": launch})
    cupy.cuda.set_allocator = cupy.cuda.memory.set_allocator = set_unless_pooled
