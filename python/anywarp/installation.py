"""Where anywarp's command and libraries are, and how to build with them."""

import fcntl
import functools
import hashlib
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType

from anywarp import Unsupported

PACKAGE = Path(os.path.abspath(__file__)).parent


@functools.cache
def prefix() -> Path:
    """A wheel has it inside the package, and any other installation around it."""
    for folder in (PACKAGE / "prefix", *PACKAGE.parents):
        if (folder / "bin/anywarp").is_file() and (folder / "share/anywarp").is_dir():
            return folder
    raise Unsupported(f"this installation is incomplete: there is no bin/anywarp around {PACKAGE}")


def command() -> Path:
    return prefix() / "bin/anywarp"


def library(name: str) -> Path:
    return prefix() / f"lib/libanywarp_{name}.so.1"


def toolkit() -> Path:
    return prefix() / "share/anywarp/cuda"


def tool() -> str | None:
    """The command under which this program runs, if that is check or profile."""
    return next((name for name in ("check", "profile") if os.environ.get(f"ANYWARP_{name.upper()}")), None)


def run(*arguments: str | Path) -> str:
    """Runs the command, with none of the options that the user has for nvcc."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("NVCC_")}
    result = subprocess.run([command(), *arguments], env=kept, stdin=subprocess.DEVNULL, capture_output=True)
    if result.returncode != 0:
        raise Unsupported(result.stderr.decode(errors="replace").strip())
    return os.fsdecode(result.stdout)


@functools.cache
def become_the_toolkit() -> None:
    """Gives this process the variables of `anywarp exec`, which it lacks in a notebook and under check."""
    if os.environ.get("CUDACXX") != str(toolkit() / "bin/nvcc"):
        for entry in run("exec", "env", "-0").split("\0")[:-1]:
            name, _, value = entry.partition("=")
            os.environ[name] = value


def prepend_to(variable: str, folder: Path) -> None:
    earlier = [each for each in os.environ.get(variable, "").split(":") if each and each != str(folder)]
    os.environ[variable] = ":".join([str(folder), *earlier])


@functools.cache
def cache_folder() -> Path:
    folder = Path(run("cache", "path").removesuffix("\n")) / "python"
    folder.mkdir(exist_ok=True)
    return folder


def stamp(file: Path) -> str:
    status = file.stat()
    return f"{file} {status.st_size} {status.st_mtime_ns}"


def cached(name: str, key: Iterable[str], make: Callable[[Path], object]) -> Path:
    """The file of this name for this key. `make` writes it, in an empty folder, and for one process at a time."""
    digest = hashlib.sha256("\0".join([name, *key]).encode(errors="surrogateescape")).hexdigest()
    file = cache_folder() / digest[:32] / name
    file.parent.mkdir(parents=True, exist_ok=True)
    with open(file.parent / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not file.exists():
            with tempfile.TemporaryDirectory() as scratch, tempfile.NamedTemporaryFile(dir=file.parent) as copy:
                make(Path(scratch) / name)
                copy.write((Path(scratch) / name).read_bytes())
                copy.flush()
                os.link(copy.name, file)
        file.touch()  # The cache drops what was used longest ago.
    return file


def build_library(name: str, source: str, *options: str, suffix: str = ".c") -> Path:
    """A small shared library that depends on nothing but its source, its options and the runtime."""

    def make(output: Path) -> None:
        output.with_name(f"source{suffix}").write_text(source)
        run("cc", "-shared", output.with_name(f"source{suffix}"), *options, "-o", output)

    return cached(name, [source, *options, str(prefix())], make)


def enrol_pytest_plugin(config: ModuleType) -> None:
    if tool() == "check":
        vars(config)["default_plugins"] += ("anywarp.pytest_plugin",)
