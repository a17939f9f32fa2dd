"""Adapts packages as they are imported. Every Python under anywarp runs this, so it loads next to nothing itself."""

from __future__ import annotations

import sys
from importlib import import_module, machinery

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType
    from typing import Any

# Each is "MODULE:FUNCTION" in this package, and gets the module that is being imported.
BEFORE = {
    "torch": "pytorch:load_plugin",
    "cupy": "cupy_support:prepare",
    "numba.cuda": "numba_support:supply_runtime_module",
    "tinygrad": "tinygrad_support:prepare",
}
AFTER = {
    "ctypes": "nvidia_libraries:guard_ctypes",
    "torch": "pytorch:adapt",
    "torch._C": "pytorch.bindings:supply",
    "torch._native.registry": "pytorch:keep_builtins",
    "torch.distributed.distributed_c10d": "pytorch.distributed:register",
    "torch.version": "pytorch:adapt_version",
    "torch.utils.cpp_extension": "pytorch.extensions:adapt",
    "torch._inductor.config": "pytorch.inductor:adapt_config",
    "torch._inductor.compile_fx": "pytorch.inductor:adapt_graphs",
    "triton.backends.nvidia.compiler": "triton_backend:adapt_compiler",
    "triton.backends.nvidia.driver": "triton_backend:adapt_driver",
    "triton.profiler": "triton_backend:refuse_proton",
    "cuda.pathfinder": "pathfinder_support:adapt",
    "cupy": "cupy_support:adapt",
    "numba.cuda.codegen": "numba_support:adapt_codegen",
    "numba.cuda.cudadrv.devicearray": "numba_support:adapt_arrays",
    "numba.cuda.cudadrv.driver": "numba_support:adapt_driver",
    "numba.cuda.cudadrv.nvvm": "numba_support:adapt_nvvm",
    "numba.cuda.dispatcher": "numba_support:adapt_dispatcher",
    "_pytest.config": "installation:enrol_pytest_plugin",
    "tinygrad.runtime.ops_cuda": "tinygrad_support:adapt_allocator",
}
# The rest hold a copy of NVIDIA's runtime.
INSTEAD = {
    "cupy_backends.cuda.api.runtime": "cupy_support:fill_runtime",
    "cupy.cuda.cub": "cupy_support:fill_cub",
    "cupy.cuda.jitify": "cupy_support:fill_jitify",
    "cupy.cuda.thrust": "cupy_support:fill_thrust",
    "cupy.random._generator_api": "cupy_support:fill_generators",
}
REFUSED = {"cuda.bindings.runtime", "cuda.bindings.cyruntime", "cuda.bindings._internal.runtime"}


def _run_step(steps: dict[str, str], module: ModuleType) -> None:
    if step := steps.get(module.__name__):
        adaptor, function = step.split(":")
        getattr(import_module(f"anywarp.{adaptor}"), function)(module)


class _AdaptingLoader:
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        _run_step(BEFORE, module)
        self._loader.exec_module(module)
        try:
            _run_step(AFTER, module)
        except (AttributeError, KeyError) as error:
            package = module.__name__.partition(".")[0]
            print(f"anywarp: this version of {package} is not supported on the CPU: {error}", file=sys.stderr)


class _ReplacingLoader:
    def create_module(self, spec: machinery.ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        _run_step(INSTEAD, module)


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> machinery.ModuleSpec | None:
        if name in REFUSED:
            raise ImportError(f"anywarp: {name} holds NVIDIA's runtime, and is not supported on the CPU", name=name)
        if name in INSTEAD:
            return machinery.ModuleSpec(name, _ReplacingLoader())  # type: ignore[arg-type]
        if name not in BEFORE and name not in AFTER:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec:
                # A folder of that name with no __init__.py is not the package.
                if spec.origin and not isinstance(spec.loader, _AdaptingLoader):
                    spec.loader = _AdaptingLoader(spec.loader)  # type: ignore[assignment]
                return spec
        return None


def _guard_extension_modules() -> None:
    create_module = machinery.ExtensionFileLoader.create_module

    def guarded(self: machinery.ExtensionFileLoader, spec: machinery.ModuleSpec) -> ModuleType:
        # Python's own modules need no guard, and the guard needs some of them.
        if "/lib-dynload/" not in self.path:
            import_module("anywarp.nvidia_libraries").supply_what_is_needed(self.path)
        return create_module(self, spec)

    machinery.ExtensionFileLoader.create_module = guarded  # type: ignore[method-assign]


def is_adapting() -> bool:
    return any(isinstance(finder, _Finder) for finder in sys.meta_path)


def adapt_from_now_on() -> None:
    if is_adapting():
        return
    sys.meta_path.insert(0, _Finder())
    _guard_extension_modules()
    if "ctypes" in sys.modules:
        _run_step(AFTER, sys.modules["ctypes"])
