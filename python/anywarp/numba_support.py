"""numba-cuda, with the LLVM of its own llvmlite in the place of NVVM, and the driver's linker in that of nvJitLink."""

import enum
import functools
import re
import sys
import types
from collections.abc import Sequence
from typing import Any

from anywarp import Unsupported, installation, libdevice, runtime

_TRIPLE = "nvptx64-nvidia-cuda"


def _by_mode(name: str, parameters: str, cases: Sequence[str]) -> str:
    """A function whose second argument chooses among the cases, each of which sets %resultN."""
    labels = " ".join(f"i32 {mode}, label %case{mode}" for mode in range(1, len(cases)))
    bodies = "".join(
        f"case{mode}:\n{case.replace('N', str(mode))}\nret {{i32, i1}} %result{mode}\n"
        for mode, case in enumerate(cases)
    )
    return (
        f"define internal {{i32, i1}} @{name}(i32 %mask, i32 %mode, {parameters}) alwaysinline convergent {{\n"
        f"switch i32 %mode, label %case0 [{labels}]\n{bodies}}}\n"
    )


# NVVM has one intrinsic with a mode where LLVM has one for each.
_WITH_MODES = {
    "llvm.nvvm.shfl.sync.i32": _by_mode(
        "anywarp_shuffle",
        "i32 %value, i32 %lane, i32 %clamp",
        [
            f"%resultN = call {{i32, i1}} @llvm.nvvm.shfl.sync.{kind}.i32p"
            "(i32 %mask, i32 %value, i32 %lane, i32 %clamp)"
            for kind in ("idx", "up", "down", "bfly")
        ],
    ),
    "llvm.nvvm.vote.sync": _by_mode(
        "anywarp_vote",
        "i1 %opinion",
        [
            f"%voteN = call {result} @llvm.nvvm.vote.{kind}.sync(i32 %mask, i1 %opinion)\n"
            f"%resultN = insertvalue {{i32, i1}} zeroinitializer, {result} %voteN, {int(result == 'i1')}"
            for kind, result in (("all", "i1"), ("any", "i1"), ("uni", "i1"), ("ballot", "i32"))
        ],
    ),
}


def _for_llvm(code: str) -> str:
    for intrinsic, definition in _WITH_MODES.items():
        code, declared = re.subn(rf'(?m)^declare .*@"{re.escape(intrinsic)}"\(.*$', "", code)
        if declared:
            code = code.replace(f'@"{intrinsic}"', re.findall(r"@anywarp_\w+", definition)[0]) + "\n" + definition
    code = re.sub(r"(llvm\.nvvm\.match\.all\.sync\.i\d+)", r"\1p", code)
    # NVVM knows by itself that any call may reach a barrier.
    return re.sub(r"(?m)^(define .*?\))(?=[^()]*$)", r"\1 convergent", code)


def _compile(nvvm: Any, modules: str | Sequence[str], **options: Any) -> bytes:
    from llvmlite import binding as llvm

    if "gen-lto" in options:
        raise Unsupported("Numba's link-time optimisation is not supported on the CPU")
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    processor = options.get("arch", "compute_80").replace("compute", "sm")
    machine = llvm.Target.from_triple(_TRIPLE).create_target_machine(cpu=processor, features="+ptx87")
    texts = [modules] if isinstance(modules, str) else modules
    whole, *others = parts = [llvm.parse_assembly(_for_llvm(nvvm.llvm_replace(text))) for text in texts]
    for part in parts:
        part.triple, part.data_layout = _TRIPLE, str(machine.target_data)
    for part in others:
        whole.link_in(part)
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    builder.getModulePassManager().run(whole, builder)
    return str(machine.emit_assembly(whole)).encode()


def _error_codes() -> dict[str, int]:
    names = {runtime.error_name(code): code for code in range(1000)}
    return {name: code for name, code in names.items() if name.isidentifier()}


def supply_runtime_module(_numba_cuda: types.ModuleType) -> None:
    """Numba and cuda.core want a few things of cuda.bindings.runtime, which holds NVIDIA's runtime."""
    installation.become_the_toolkit()
    name = "cuda.bindings.runtime"

    def refuse(attribute: str) -> object:
        raise AttributeError(f"anywarp: {name}.{attribute} is not supported on the CPU")

    modes = ["cudaRoundNearest", "cudaRoundZero", "cudaRoundPosInf", "cudaRoundMinInf"]
    vars(sys.modules.setdefault(name, types.ModuleType(name))).update(
        getLocalRuntimeVersion=lambda: (0, 13000),
        cudaRoundMode=enum.IntEnum("cudaRoundMode", modes, start=0),
        cudaError_t=enum.IntEnum("cudaError_t", _error_codes()),
        __getattr__=refuse,
    )


def adapt_nvvm(nvvm: Any) -> None:
    class Compiler:
        data_layout = nvvm._datalayout

        def get_version(self) -> tuple[int, int]:
            return 2, 0

        def get_ir_version(self) -> tuple[int, int, int, int]:
            return 2, 0, 3, 1

    vars(nvvm).update(NVVM=Compiler, is_available=lambda: True, compile_ir=functools.partial(_compile, nvvm))


def adapt_driver(driver: Any) -> None:
    class Linker:
        def __init__(self, *codes: Any, options: object = None) -> None:
            self._codes = codes

        def link(self, _kind: str) -> object:
            return driver.ObjectCode.from_cubin(libdevice.link(*(bytes(each.code) for each in self._codes)))

        def get_info_log(self) -> str:
            return ""

        get_error_log = close = get_info_log

    vars(driver).update(Linker=Linker, LinkerOptions=dict, _have_nvjitlink=lambda: False)


def adapt_codegen(codegen: Any) -> None:
    """Keeps our kernels apart from a GPU's in Numba's cache."""
    key = codegen.JITCUDACodegen.magic_tuple
    codegen.JITCUDACodegen.magic_tuple = lambda self: (*key(self), "anywarp", installation.tool())


def adapt_dispatcher(dispatcher: Any) -> None:
    if not installation.tool():
        return
    construct = dispatcher.CUDADispatcher.__init__

    def with_lines(self: Any, function: Any, targetoptions: dict[str, Any], *others: Any, **options: Any) -> None:
        construct(self, function, targetoptions | {"lineinfo": not targetoptions.get("debug")}, *others, **options)

    dispatcher.CUDADispatcher.__init__ = with_lines


def adapt_arrays(devicearray: Any) -> None:
    if not installation.tool():
        return
    construct = devicearray.DeviceNDArrayBase.__init__

    def named(self: Any, shape: Any, strides: Any, dtype: Any, stream: Any = 0, gpu_data: Any = None) -> None:
        construct(self, shape, strides, dtype, stream, gpu_data)
        if gpu_data is None and self.size:
            address, is_row_major = self.device_ctypes_pointer.value, self.is_c_contiguous()
            runtime.name_typed(address, self.dtype.name, "array", self.dtype.itemsize, self.shape, is_row_major)

    devicearray.DeviceNDArrayBase.__init__ = named
