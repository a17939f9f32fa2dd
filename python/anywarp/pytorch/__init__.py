"""A "cuda" device for PyTorch's CPU and CUDA builds alike. imports.py calls these as `import torch` goes on."""

import ctypes
import sys
from pathlib import Path
from types import ModuleType

from anywarp import Unsupported, installation, nvidia_libraries, runtime
from anywarp.pytorch import build

# None if this PyTorch is not supported. Then it has no device.
plugin: ctypes.CDLL | None = None


def load_plugin(torch: ModuleType) -> None:
    """It must be there before PyTorch's own libraries ask for libtorch_cuda.so, or look for an accelerator."""
    global plugin
    installation.become_the_toolkit()
    runtime.library()
    installed = build.Installed(Path(torch.__path__[0]))
    for name in build.REPLACED:
        nvidia_libraries.note_replaced(name)
    try:
        file, is_whole = build.plugin(installed), True
    except Unsupported as refusal:
        print(f"{refusal}, so torch.cuda.is_available() is false", file=sys.stderr)
        file, is_whole = build.refusals_alone(installed), False
    loaded = ctypes.CDLL(str(file))
    for stand_in in build.companions():
        ctypes.CDLL(str(stand_in))
        installation.prepend_to("LIBRARY_PATH", stand_in.parent)
    installation.prepend_to("LIBRARY_PATH", file.parent)
    installation.prepend_to("CPLUS_INCLUDE_PATH", build.HEADERS)
    plugin = loaded if is_whole else None


def adapt_version(version: ModuleType) -> None:
    vars(version)["cuda"] = "13.0" if plugin else None


def keep_builtins(registry: ModuleType) -> None:
    """PyTorch would put kernels in Triton or CuTe in the place of some built-in operators."""
    vars(registry)["_register_all_overrides"] = lambda: None


def adapt(torch: ModuleType) -> None:
    vars(torch.cuda)["_device_count_nvml"] = lambda: -1
    torch.backends.cudnn.is_acceptable = lambda tensor: False  # Without its warning.
    if plugin:
        from anywarp.pytorch import bindings, operators

        if not Path(torch.__path__[0], "lib", build.REPLACED[0]).exists():
            bindings.allow_storages()
        operators.register()
