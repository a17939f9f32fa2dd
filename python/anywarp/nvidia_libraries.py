"""Keeps NVIDIA's libraries out of the process, wherever they are installed.

The dynamic loader takes a library that is already loaded under the wanted name before it looks anywhere. So, just
before anything that needs one of NVIDIA's is loaded, a stand-in of that name is: it leads to anywarp's, or is empty."""

import os
import re
from types import ModuleType

from anywarp import elf

_UNDER_OTHER_NAMES = {"cuda": "driver", "cudart": "runtime", "nvToolsExt": "runtime"}
_NAMES = (
    r"cuda|cudart|cublas\w*|cudnn\w*|cudss\w*|cufft\w*|cufile\w*|cupti|curand|cusolver\w*|cusparse\w*|cutensor\w*|nccl|"
    r"npp\w+|nvblas|nvfatbin|nvidia-[\w-]+?|nvJitLink|nvjpeg\w*|nvperf_\w+|nvrtc|nvrtc-builtins[\w.]*?|nvshmem\w*|"
    r"nvToolsExt|nvvm"
)
# Wheels add a checksum to the name of a library that they carry.
_NAME = re.compile(rf"lib({_NAMES})([-.][0-9a-f]{{8}})?\.so[.\d]*")

_looked_at: set[str] = set()


def _name_of(file: str) -> str | None:
    match = _NAME.fullmatch(os.path.basename(file))
    return match and match[1]


def own_library(name: str) -> str | None:
    from anywarp import installation, runtime

    file = installation.library(_UNDER_OTHER_NAMES.get(name, name))
    if not file.exists():
        return None
    runtime.library()
    return str(file)


def supply(soname: str, name: str | None = None) -> None:
    """`name` is that of the library to lead to, if the soname does not tell."""
    import _ctypes

    from anywarp import installation, runtime

    runtime.library()
    own = own_library(name or _name_of(soname) or "")
    if own and soname == "libcuda.so.1":
        _ctypes.dlopen(own, os.RTLD_NOW)
        return
    options = ["-Xlinker", f"-soname={soname}", *([own] if own else [])]
    _ctypes.dlopen(str(installation.build_library("libanywarp_stand_in.so", "", *options)), os.RTLD_NOW)


def supply_what_is_needed(file: str) -> None:
    """For a library that is about to be loaded, and those that it brings from its own folders."""
    if file in _looked_at:
        return
    _looked_at.add(file)
    try:
        library = elf.Library(file)
    except (OSError, ValueError):
        return  # The loader will say what is wrong.
    for needed in library.needed():
        if needed in _looked_at:
            continue
        _looked_at.add(needed)
        if _name_of(needed):
            supply(needed)
            continue
        for folder in library.search_folders():
            supply_what_is_needed(os.path.join(folder, needed))


def note_replaced(soname: str) -> None:
    """Says that something else is loaded under this name, so that the installed file's needs do not count."""
    _looked_at.add(soname)


def guard_ctypes(ctypes: ModuleType) -> None:
    dlopen = ctypes._dlopen

    def guarded(file: str | bytes | None, mode: int = os.RTLD_LOCAL) -> object:
        path = os.fsdecode(file or "")
        if name := _name_of(path):
            own = own_library(name)
            if not own:
                raise OSError(f"anywarp: NVIDIA's library {name} is not supported on the CPU")
            return dlopen(own, mode)
        if "/" in path:
            supply_what_is_needed(path)
        return dlopen(file, mode)

    vars(ctypes)["_dlopen"] = guarded
