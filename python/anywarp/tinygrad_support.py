"""tinygrad needs only the driver and NVRTC under their own names."""

import os
from types import ModuleType
from typing import Any

from anywarp import installation, runtime


def prepare(_tinygrad: ModuleType) -> None:
    installation.become_the_toolkit()
    # What it caches here would not run on a GPU.
    os.environ["CACHEDB"] = str(installation.cache_folder() / f"tinygrad-{installation.tool() or 'run'}.db")
    if installation.tool() == "check":
        # Buffers that are used again, or packed together, would hide mistakes.
        os.environ.update(LRU="0", NO_MEMORY_PLANNER="1")


def adapt_allocator(ops_cuda: Any) -> None:
    allocate = ops_cuda.CUDAAllocator._alloc

    def named(self: Any, size: int, options: Any) -> Any:
        address = allocate(self, size, options)
        runtime.name_array(address.value, f"a tinygrad buffer of {size} bytes")
        return address

    ops_cuda.CUDAAllocator._alloc = named
