"""Takes the place of NVIDIA's libdevice. Compilers leave their calls of it in the PTX, and those are linked here."""

import ctypes
import functools
import re
from pathlib import Path

from anywarp import installation, runtime

_PTX_INPUT = 1
_FUNCTION = rb"\.func\s+(?:\([^)]*\)\s*)?(__nv_\w+)"


@functools.cache
def ptx() -> bytes:
    source = installation.PACKAGE / "libdevice.cu"

    def make(output: Path) -> None:
        installation.run("cc", "-ptx", "-rdc=true", "-O2", "-arch=sm_70", source, "-o", output)

    return installation.cached(
        "libdevice.ptx", [source.read_text(), installation.stamp(installation.command())], make
    ).read_bytes()


def is_needed_by(code: bytes) -> bool:
    called = set(re.findall(rb"\.extern\s+" + _FUNCTION, code))
    return bool(called) and not called.isdisjoint(re.findall(rb"\.visible\s+" + _FUNCTION, ptx()))


def link(*images: bytes) -> bytes:
    """An image for cuModuleLoadData, of these and as much of libdevice as they need."""
    if any(map(is_needed_by, images)):
        images += (ptx(),)
    runtime.call("cudaFree", None)  # Makes a context current.
    state, image, size = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_size_t()
    runtime.call("cuLinkCreate", 0, None, None, ctypes.byref(state))
    try:
        for each in images:
            runtime.call("cuLinkAddData", state, _PTX_INPUT, each, ctypes.c_size_t(len(each)), None, 0, None, None)
        runtime.call("cuLinkComplete", state, ctypes.byref(image), ctypes.byref(size))
        return ctypes.string_at(image, size.value)
    finally:
        runtime.call("cuLinkDestroy", state)
