"""anywarp's runtime library, which has both of CUDA's APIs."""

import atexit
import ctypes
import enum
import functools
import os
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from anywarp import installation

# A finding names the lines that called these, and not their own.
_FRAMEWORKS = ("torch", "triton", "cupy", "cupyx", "numba", "numba_cuda", "cuda", "tinygrad")
_RUNNERS = ("_pytest", "pytest", "pluggy", "IPython", "ipykernel")

_NEEDED_LIBSTDCXX = b"GLIBCXX_3.4.30"


class Attribute(enum.IntEnum):
    THREADS_PER_BLOCK = 1
    SHARED_BYTES_PER_BLOCK = 8
    WARP_SIZE = 10
    REGISTERS_PER_BLOCK = 12
    CLOCK_RATE = 13
    MULTIPROCESSORS = 16
    PCI_BUS = 33
    PCI_DEVICE = 34
    MEMORY_CLOCK_RATE = 36
    MEMORY_BUS_WIDTH = 37
    L2_BYTES = 38
    THREADS_PER_MULTIPROCESSOR = 39
    PCI_DOMAIN = 50
    MAJOR = 75
    MINOR = 76
    SHARED_BYTES_PER_MULTIPROCESSOR = 81
    REGISTERS_PER_MULTIPROCESSOR = 82
    OPT_IN_SHARED_BYTES = 97


def _offer_script_lines(runtime: ctypes.CDLL) -> None:
    source = (installation.PACKAGE / "script_lines.c").read_text()
    walker = ctypes.CDLL(str(installation.build_library("libanywarp_script_lines.so", source, "-O2")))
    standard = sysconfig.get_path("stdlib")
    own = [os.path.join(standard, name) for name in os.listdir(standard) if not name.endswith("-packages")]
    installed = [os.path.join(folder, name, "") for folder in sys.path for name in _FRAMEWORKS + _RUNNERS]
    scripts = os.path.join(sysconfig.get_path("scripts"), "")
    for start in ["<frozen ", "<string>", scripts, f"{installation.PACKAGE}/", *own, *filter(os.path.isdir, installed)]:
        walker.anywarp_skip_files(os.fsencode(start))
    runtime.anywarp_set_script_walker(walker.anywarp_walk_script)
    atexit.register(runtime.anywarp_set_script_walker, None)


@functools.cache
def library() -> ctypes.CDLL:
    # A process has one libstdc++, and conda's packages need conda's, which is newer than the machine's.
    environments = Path(sys.base_prefix, "lib/libstdc++.so.6")
    if environments.exists() and _NEEDED_LIBSTDCXX in environments.read_bytes():
        ctypes.CDLL(str(environments))
    runtime = ctypes.CDLL(str(installation.library("runtime")))
    runtime.cudaGetErrorName.restype = runtime.cudaGetErrorString.restype = ctypes.c_char_p
    if installation.tool():
        _offer_script_lines(runtime)
    return runtime


def error_name(status: int) -> str:
    return str(library().cudaGetErrorName(status).decode())


def error_text(status: int) -> str:
    return str(library().cudaGetErrorString(status).decode())


def call(function: str, *arguments: object) -> None:
    """Calls a function of either API, whose error codes are the same."""
    if status := getattr(library(), function)(*arguments):
        library().cudaGetLastError()
        raise RuntimeError(f"CUDA error: {error_text(status)}")


def ask(function: str, *arguments: object) -> int:
    """For a function that puts an int where its first argument points."""
    answer = ctypes.c_int()
    call(function, ctypes.byref(answer), *arguments)
    return answer.value


def create(function: str, *arguments: object) -> ctypes.c_void_p:
    """Likewise for a handle."""
    handle = ctypes.c_void_p()
    call(function, ctypes.byref(handle), *arguments)
    return handle


def attribute(which: Attribute, device: int) -> int:
    return ask("cudaDeviceGetAttribute", which, device)


def name_array(
    address: int, noun: str, element_bytes: int = 0, shape: Sequence[int] = (), row_major: bool = True
) -> None:
    """Tells check what an allocation holds, and that it is a framework's to free."""
    sizes = (ctypes.c_int64 * len(shape))(*shape)
    library().anywarp_name_array(ctypes.c_void_p(address), noun.encode(), element_bytes, sizes, len(shape), row_major)


def name_typed(address: int, dtype: str, noun: str, element_bytes: int, shape: Sequence[int], row_major: bool) -> None:
    name_array(address, f"{'an' if dtype.startswith('i') else 'a'} {dtype} {noun}", element_bytes, shape, row_major)


def name_argument(address: int, argument: str) -> None:
    library().anywarp_name_argument(ctypes.c_void_p(address), argument.encode())
