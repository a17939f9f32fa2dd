"""cuda.pathfinder is how CuPy and NVIDIA's own packages find a toolkit. Here it finds only anywarp."""

import ctypes
from types import SimpleNamespace
from typing import Any

from anywarp import installation, nvidia_libraries


def adapt(pathfinder: Any) -> None:
    toolkit = installation.toolkit()

    def load(name: str) -> object:
        own = nvidia_libraries.own_library(name)
        if not own:
            raise pathfinder.DynamicLibNotFoundError(f"anywarp: NVIDIA's library {name} is not supported on the CPU")
        # Callers take the folder above the library's for the toolkit.
        return pathfinder.LoadedDL(str(toolkit / f"lib/lib{name}.so"), False, ctypes.CDLL(own)._handle, "anywarp")

    def headers(name: str) -> str | None:
        return str(toolkit / "include") if name == "cccl" or nvidia_libraries.own_library(name) else None

    vars(pathfinder).update(
        load_nvidia_dynamic_lib=load,
        find_nvidia_header_directory=headers,
        locate_nvidia_header_directory=lambda name: (
            headers(name) and SimpleNamespace(abs_path=headers(name), found_via="anywarp")
        ),
        find_nvidia_binary_utility=lambda name: str(toolkit / "bin/nvcc") if name == "nvcc" else None,
    )
