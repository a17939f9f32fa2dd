"""Triton's own back end for NVIDIA, stopped at PTX. NVIDIA's ptxas, libdevice and headers in it are not used."""

import functools
import os
import re
import types
from collections.abc import Iterator, Sequence
from typing import Any

from anywarp import Unsupported, installation, libdevice, nvidia_libraries, runtime

# Triton would empty an H100's cache with 256 MB before each timing, which takes a CPU longer than most kernels.
_BYTES_TO_CLEAR_CACHE = 1 << 20
_INLINE_ASSEMBLY = re.compile(r"// begin inline asm.*?// end inline asm", re.DOTALL)


def _image_of(ptx: str) -> bytes:
    # The line that LLVM notes within inline assembly is that of the next instruction.
    return _INLINE_ASSEMBLY.sub(lambda block: re.sub(r"(?m)^\s*\.loc\s.*$", "", block[0]), ptx).encode()


def _supply_cublas(nvidia: Any) -> None:
    """Triton loads it from C++, and expects cuBLASLt in it."""
    construct = nvidia.cublas.CublasLt

    def with_ours(*arguments: object) -> object:
        nvidia_libraries.supply("libcublas.so", "cublasLt")
        return construct(*arguments)

    nvidia.cublas.CublasLt = with_ours


def refuse_proton(profiler: Any) -> None:
    def start(*_: object, **__: object) -> None:
        raise Unsupported("Proton needs NVIDIA's CUPTI, which is not supported on the CPU: use `anywarp profile`")

    profiler.start = start


def adapt_compiler(compiler: Any) -> None:
    nothing = installation.cached(
        "libdevice.ll", [], lambda file: file.write_text('target triple = "nvptx64-nvidia-cuda"\n')
    )
    complete_options = compiler.CUDAOptions.__post_init__

    def without_libdevice(options: Any) -> None:
        object.__setattr__(options, "extern_libs", dict(options.extern_libs or {}) | {"libdevice": str(nothing)})
        complete_options(options)

    compiler.CUDAOptions.__post_init__ = without_libdevice
    _supply_cublas(compiler.nvidia)
    compiler.get_ptxas = lambda *_: types.SimpleNamespace(version="13.0", path=None)
    # It is a part of the key of Triton's cache, so a GPU's kernels and ours are kept apart.
    compiler.get_ptxas_version = lambda *_: "anywarp 1"
    compiler.CUDABackend.make_cubin = lambda self, ptx, *_: _image_of(ptx)


def _tensors(names: Sequence[str], arguments: Sequence[Any]) -> Iterator[tuple[str, int]]:
    """Each with the address of its allocation."""
    for name, argument in zip(names, arguments, strict=False):
        argument = argument if hasattr(argument, "untyped_storage") else getattr(argument, "base", None)
        if argument is not None and hasattr(argument, "untyped_storage"):
            yield name, argument.untyped_storage().data_ptr()


def _name_arguments(launcher_class: Any) -> None:
    """While a kernel runs, check calls tensors what it calls them."""
    construct, launch = launcher_class.__init__, launcher_class.__call__
    arguments_of_launch = 9

    def __init__(self: Any, source: Any, metadata: Any) -> None:
        construct(self, source, metadata)
        # In Gluon, shared memory and barriers are the user's.
        if getattr(source, "ext", "ttir") == "ttir":
            runtime.library().anywarp_note_triton_kernel(metadata.name.encode())
        self.argument_names = [str(name) for name in source.signature]

    def __call__(self: Any, *arguments: Any) -> None:
        names: dict[int, list[str]] = {}
        for name, address in _tensors(self.argument_names, arguments[arguments_of_launch:]):
            names.setdefault(address, []).append(name)
        for address, each in names.items():
            runtime.name_argument(address, " and ".join(each))
        try:
            launch(self, *arguments)
        finally:
            for address in names:
                runtime.name_argument(address, "")

    launcher_class.__init__, launcher_class.__call__ = __init__, __call__


def adapt_driver(driver: Any) -> None:
    """Triton compiles its own launcher, here with anywarp's cuda.h."""
    installation.become_the_toolkit()
    nvidia_libraries.supply("libcuda.so.1")
    driver.include_dirs[:] = [str(installation.toolkit() / "include")]
    driver.libcuda_dirs = lambda: [str(installation.toolkit() / "lib")]
    # What it builds is cached by its source alone.
    build = driver.compile_module_from_file
    driver.compile_module_from_file = lambda src_path, name, **options: _build_apart(build, src_path, name, options)
    start = driver.CudaUtils.__init__

    @functools.wraps(start)
    def __init__(self: Any) -> None:
        start(self)
        load = self.load_binary
        self.load_binary = lambda name, ptx, *rest: load(
            name, libdevice.link(ptx) if libdevice.is_needed_by(ptx) else ptx, *rest
        )

    def cache_to_clear(self: Any) -> Any:
        import torch

        return torch.empty(_BYTES_TO_CLEAR_CACHE, dtype=torch.int8, device="cuda")

    driver.CudaUtils.__init__ = __init__
    driver.CudaDriver.get_empty_cache_for_benchmark = cache_to_clear
    if installation.tool() == "check":
        _name_arguments(driver.CudaLauncher)


def _build_apart(build: Any, source: str, name: str, options: dict[str, Any]) -> Any:
    with open(source) as file:
        text = f"{file.read()}\n// For anywarp in {installation.prefix()}\n"
    return build(
        str(installation.cached(os.path.basename(source), [text], lambda copy: copy.write_text(text))), name, **options
    )
