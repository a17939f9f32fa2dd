"""Takes the place of cupy.cuda.thrust. It sorts with NumPy, along the last axis, and so cannot be captured."""

import math
from collections.abc import Sequence
from typing import Any

import numpy

available = True


def _on_device(address: int, dtype: Any, shape: Sequence[int]) -> Any:
    import cupy

    memory = cupy.cuda.UnownedMemory(address, math.prod(shape) * numpy.dtype(dtype).itemsize, None)
    return cupy.ndarray(tuple(shape), dtype, cupy.cuda.MemoryPointer(memory, 0))


def _store(address: int, values: Any) -> None:
    import cupy

    _on_device(address, values.dtype, values.shape).set(values)
    cupy.cuda.get_current_stream().synchronize()


def sort(dtype: Any, data: int, _keys: int, shape: Sequence[int]) -> None:
    if math.prod(shape):
        _store(data, numpy.sort(_on_device(data, dtype, shape).get(), kind="stable"))


def argsort(dtype: Any, indices: int, data: int, _keys: int, shape: Sequence[int]) -> None:
    if math.prod(shape):
        _store(indices, numpy.argsort(_on_device(data, dtype, shape).get(), kind="stable"))


def lexsort(dtype: Any, indices: int, keys: int, key_count: int, length: int) -> None:
    if length:
        _store(indices, numpy.lexsort(_on_device(keys, dtype, (key_count, length)).get()))


def get_build_version() -> int:
    return 0
