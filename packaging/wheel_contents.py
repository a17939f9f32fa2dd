"""Makes an installation that a wheel can hold: it carries its compiler and its libraries, and has no symbolic link."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
_BUILD = ROOT / "build"

# Every Linux has these.
_OF_THE_SYSTEM = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|mvec|gcc_s|stdc\+\+|z))\.so.*")
# LLVM wants these for features that anywarp does not use. With what they need, they are a third of its size.
_UNUSED = re.compile(r"lib(z3|xml2|edit|curl(-\w+)?)\.so.*")
_STAND_IN = "libanywarp_unused.so"
# Debian's are second copies of what OpenBLAS's own library has.
_IN_OPENBLAS, _OPENBLAS = ("libblas.so.3", "liblapack.so.3"), "libopenblas.so.0"


def _run(*command: str | Path) -> str:
    own = {"PATH": f"{_BUILD}/deps/conda/bin:{os.environ['PATH']}"}
    return subprocess.run(command, env=os.environ | own, check=True, stdout=subprocess.PIPE, text=True).stdout


def _is_elf(file: Path) -> bool:
    with open(file, "rb") as opened:
        return opened.read(4) == b"\x7fELF"


def _compile(source: str, output: Path, *options: str) -> None:
    with tempfile.NamedTemporaryFile("w", suffix=".c") as file:
        print(source, file=file, flush=True)
        _run("gcc", "-shared", "-fPIC", "-s", file.name, "-Wl,--no-as-needed", *options, "-o", output)


def _write_script(file: Path, command: str) -> None:
    file.parent.mkdir(exist_ok=True)
    file.write_text(f'#!/bin/sh\nexec "${{0%/*}}"/{command} "$@"\n')
    file.chmod(0o755)


def _add_compiler(prefix: Path) -> dict[Path, Path]:
    """Gives the original of each program and library."""
    clang = Path(re.findall(r"ANYWARP_CLANG:FILEPATH=(.*)", (_BUILD / "CMakeCache.txt").read_text())[0]).resolve()
    llvm = clang.parent.parent
    originals = {prefix / "libexec" / name: llvm / "bin" / name for name in ("ld.lld", "llvm-ar", "llvm-symbolizer")}
    openmp = _run("patchelf", "--print-soname", llvm / "lib/libomp.so").strip()
    originals |= {prefix / "libexec/clang": clang, prefix / "lib" / openmp: llvm / "lib/libomp.so"}
    (prefix / "libexec").mkdir()
    for copy, original in originals.items():
        shutil.copy(original, copy)
    if openmp != "libomp.so":
        (prefix / "lib/libomp.so").symlink_to(openmp)
    for script in prefix.glob("share/anywarp/cuda/lib*/*"):
        if not script.is_symlink():
            script.write_text(script.read_text().replace(str(llvm / "lib/libomp.so"), "../../../../lib/libomp.so"))
    headers = Path(_run(clang, "-print-resource-dir").strip())
    shutil.copytree(headers / "include", prefix / "lib/clang" / headers.name / "include")
    # PyTorch and Triton call these to build extensions.
    _write_script(prefix / "libexec/host/gcc", "../clang -Qunused-arguments -fuse-ld=lld")
    _write_script(prefix / "libexec/host/c++", "../clang -Qunused-arguments -fuse-ld=lld --driver-mode=g++")
    return originals


def _add_libraries(prefix: Path, originals: dict[Path, Path]) -> None:
    own = [file for folder in ("bin", "lib") for file in (prefix / folder).iterdir() if file not in originals]
    originals = {
        file: _BUILD / file.relative_to(prefix) for file in own if file.is_file() and not file.is_symlink()
    } | originals
    waiting, symbols = list(originals), set[str]()
    for file in waiting:
        places = dict(re.findall(r"(\S+) => (\S+)", _run("ldd", originals[file])))
        changes = ["--set-rpath", "$ORIGIN/../lib"]
        for name in _run("patchelf", "--print-needed", file).split():
            if name in _IN_OPENBLAS and _OPENBLAS in places:
                changes += ["--replace-needed", name, _OPENBLAS]
                name = _OPENBLAS
            copy = prefix / "lib" / name
            if _UNUSED.fullmatch(name):
                changes += ["--replace-needed", name, _STAND_IN]
                offered = set(_run("nm", "-Dj", "--defined-only", "--without-symbol-versions", places[name]).split())
                symbols |= {each for each in _run("nm", "-Dju", file).split() if each.partition("@")[0] in offered}
            elif not _OF_THE_SYSTEM.fullmatch(name) and not copy.exists():
                shutil.copy(places[name], copy)
                originals[copy] = Path(places[name])
                waiting.append(copy)
        _run("patchelf", *changes, file)
    _write_stand_in(prefix / "lib" / _STAND_IN, symbols)
    _add_notices(prefix / "share/doc/anywarp/carried", originals.values())


def _add_notices(folder: Path, files: Iterable[Path]) -> None:
    """Debian's, of the packages that these came from."""
    folder.mkdir()
    if shutil.which("dpkg-query"):
        patterns = [f"*/{file.resolve().name}" for file in files if not file.resolve().is_relative_to(_BUILD)]
        owners = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True).stdout
        for package in set(re.findall(r"(?m)^[^:, ]+", owners)):
            if (notice := Path("/usr/share/doc", package, "copyright")).exists():
                shutil.copy(notice, folder / package)


def _write_stand_in(library: Path, symbols: set[str]) -> None:
    """Each is NAME or NAME@VERSION."""
    names: dict[str, list[str]] = {}
    for name, _, version in (symbol.partition("@") for symbol in sorted(symbols)):
        names.setdefault(version or "ANYWARP", []).append(name)
    with tempfile.NamedTemporaryFile("w") as versions:
        print(*(f"{version} {{ {'; '.join(each)}; }};" for version, each in names.items()), file=versions, flush=True)
        source = "\n".join(f"int {name}() {{ return 0; }}" for each in names.values() for name in each)
        _compile(source, library, f"-Wl,--version-script={versions.name}")


def _replace_link(link: Path, target: Path) -> None:
    """With a file that leads there too."""
    relative = os.path.relpath(target, link.parent)
    if target.is_dir():
        link.mkdir()
        for entry in target.iterdir():
            _replace_link(link / entry.name, entry)
    elif command := {"nvcc": "cc", "anywarp-gdb": "debug"}.get(link.name):
        _write_script(link, f"{relative} {command}")
    elif not _is_elf(target):
        link.write_text(f'#include "{relative}"\n')
    elif link.suffix in (".so", ".a"):
        link.write_text(f"INPUT({relative})\n")
    else:
        _compile("", link)
        _run("patchelf", "--add-needed", f"$ORIGIN/{relative}", link)


def assemble(package: Path) -> None:
    prefix = package / "prefix"
    shutil.copytree(ROOT / "python/anywarp", package, ignore=shutil.ignore_patterns("__pycache__"))
    _run("cmake", "--install", _BUILD, "--prefix", prefix, "--strip")
    _add_libraries(prefix, _add_compiler(prefix))
    for link, target in [(file, file.resolve()) for file in prefix.rglob("*") if file.is_symlink()]:
        link.unlink()
        _replace_link(link, target)
