"""Compiles native/ for the PyTorch that is installed, on first use."""

import ctypes
import re
import sys
from pathlib import Path

from anywarp import Unsupported, elf, installation

OLDEST = (2, 14)
HEADERS = installation.PACKAGE / "pytorch/include"
# PyTorch's libraries that hold or call NVIDIA's code. The plug-in has the first's name, and the others' contents too.
REPLACED = ("libtorch_cuda.so", "libc10_cuda.so", "libtorch_nvshmem.so")

_SOURCES = installation.PACKAGE / "pytorch/native"
# Functions that must not throw, and what they do instead.
_ANSWERS = {
    "^cupti": "return 27",  # CUPTI_ERROR_NOT_SUPPORTED
    "get_gil_checker|shmem_ops": "static long place[64]; return (long)place",
    # A default argument of the bindings, which they count references to and never look into.
    r"NCCL\d*OptionsC[12]": "struct Counted { virtual ~Counted() {} long counts[3]{}; }; new (self) Counted; return 0",
    "is_nvshmem_available|is_flash_attention_available|can_use_.*_attention": "return false",
}


class Installed:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # conda-forge keeps them with the environment's other headers.
        self.headers = folder / "include" if (folder / "include/ATen").exists() else Path(sys.base_prefix, "include")
        found = re.search(r"__version__\b.*?(\d+)\.(\d+)", (folder / "version.py").read_text())
        self.release = (int(found[1]), int(found[2])) if found else (0, 0)
        self.name = "PyTorch {}.{}".format(*self.release)

    def library(self, name: str) -> Path:
        return self.folder / "lib" / name

    def key(self) -> list[str]:
        return [installation.stamp(self.library("libtorch_cpu.so"))]


def _refusals(installed: Installed) -> str:
    """C++ that defines, weakly, what PyTorch's CUDA build and its extensions may ask of the libraries that we replace.
    Each function fails by name."""
    users = [elf.Library(installed.library(name)) for name in ("libtorch_cpu.so", "libtorch_python.so")]
    wanted = {symbol.name for user in users for symbol in user.symbols() if not symbol.is_defined}
    functions = {name for name in wanted if re.match(r"cu(pti|File|dnn|blas|sparse|solver)|nccl|nvshmem", name)}
    lacking = wanted - _defined(elf.Library(installation.library("runtime")))
    functions |= {name for name in lacking if re.match(r"cuda[A-Z]", name)}
    data = set[str]()
    for file in filter(Path.exists, map(installed.library, REPLACED)):
        for name, is_defined, is_function in elf.Library(file).symbols():
            if is_defined and (name in wanted or is_function and re.match(r"_ZNK?3c104cuda", name)):
                (functions if is_function else data).add(name)
    # They carry copies of the C++ library's newer functions, such as those that pass an exception between threads.
    standard = ctypes.CDLL("libstdc++.so.6")
    functions = {name for name in functions if not hasattr(standard, name)}
    data = {name for name in data if not hasattr(standard, name)}
    # The tables of a class are weak where they are defined, and named only where they are used.
    data |= {name for name in wanted if re.match(r"_ZT[VIS]N.*(cuda|Cuda|CUDA|NCCL)", name)} - _defined(users[0])
    lines = ["#include <cxxabi.h>", "#include <new>", 'extern "C" [[noreturn]] void anywarp_torch_refuse(const char*);']
    for number, name in enumerate(sorted(functions)):
        answers = (body for pattern, body in _ANSWERS.items() if re.search(pattern, name))
        body = next(answers, f'anywarp_torch_refuse("{name}")')
        lines.append(f'[[gnu::weak]] long f{number}(void*) asm("{name}"); long f{number}(void* self) {{ {body}; }}')
    for number, name in enumerate(sorted(data)):
        if name.startswith("_ZTI"):
            lines.append(f'[[gnu::weak]] abi::__class_type_info d{number} asm("{name}") {{"{name[4:]}"}};')
        else:
            lines.append(f'[[gnu::weak]] void* d{number}[128] asm("{name}");')
    return "\n".join(lines)


def _defined(library: elf.Library) -> set[str]:
    return {symbol.name for symbol in library.symbols(with_weak=True) if symbol.is_defined}


def _link_key() -> list[str]:
    return [Path(__file__).read_text(), installation.stamp(installation.library("runtime"))]


def _link(output: Path, sources: dict[str, str], *options: str | Path) -> None:
    for name, text in sources.items():
        output.with_name(name).write_text(text)
    files = [output.with_name(name) for name in sources]
    installation.run("cc", "-shared", "-w", *files, *options, "-Xlinker", f"-soname={REPLACED[0]}", "-o", output)


def _compile(installed: Installed, output: Path) -> None:
    if sys.stderr and sys.stderr.isatty():
        print(f"anywarp: building the CPU device for {installed.name}, once", file=sys.stderr)
    whole = output.with_suffix(".cpp")
    whole.write_text("".join(f'#include "{part.name}"\n' for part in sorted(_SOURCES.glob("*.cpp"))))
    folders = [f"-I{folder}" for folder in (_SOURCES, installed.headers, HEADERS)]
    try:
        installation.run("cc", "-c", "-w", "-std=c++20", "-O1", "-DNDEBUG", *folders, whole, "-o", output)
    except Unsupported as failure:
        log = installation.cache_folder() / "pytorch.log"
        log.write_text(str(failure))
        raise Unsupported(f"the CPU device did not compile for {installed.name} (see {log})") from None


def plugin(installed: Installed) -> Path:
    if installed.release < OLDEST:
        raise Unsupported("{} is not supported, only {}.{} and later".format(installed.name, *OLDEST))
    key = [*installed.key(), *(file.read_text() for file in sorted(_SOURCES.iterdir()))]

    def make(output: Path) -> None:
        code = installation.cached("plugin.o", key, lambda file: _compile(installed, file))
        libraries = [installed.library(name).resolve() for name in ("libc10.so", "libtorch_cpu.so")]
        options: list[str | Path] = [code, *map(_named_like, libraries), "-Xlinker", f"-rpath={libraries[0].parent}"]
        _link(output, {"refusals.cpp": _refusals(installed)}, *options)

    return installation.cached(REPLACED[0], [*key, *_link_key()], make)


def _named_like(library: Path) -> Path:
    """An empty library to link with in its place, since anywarp links with none that needs NVIDIA's."""
    return installation.build_library(library.name, "", "-Xlinker", f"-soname={library.name}")


def refusals_alone(installed: Installed) -> Path:
    """Enough for a CUDA build to be imported without NVIDIA's libraries."""
    refuse = """#include <stdexcept>
        extern "C" void anywarp_torch_refuse(const char*) { throw std::runtime_error("anywarp: no device"); }"""
    return installation.cached(
        REPLACED[0],
        [*installed.key(), *_link_key()],
        lambda output: _link(output, {"refuse.cpp": refuse, "refusals.cpp": _refusals(installed)}),
    )


def companions() -> list[Path]:
    """They lead to the plug-in: an extension that was linked with the CUDA build's may need only one of them."""
    first = str(_named_like(Path(REPLACED[0])))
    return [installation.build_library(name, "", "-Xlinker", f"-soname={name}", first) for name in REPLACED[1:]]
