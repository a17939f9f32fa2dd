"""The words with which a recording says what made it."""

import functools
import re
import shlex
import subprocess
from pathlib import Path

PATTERN = r"NVIDIA [^,]+, driver [\d.]+, nvcc [\d.]+, options -.+"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@functools.cache
def gpus() -> list[list[str]]:
    """Each one's name, driver and compute capability."""
    listed = output_of("nvidia-smi", "--query-gpu=name,driver_version,compute_cap", "--format=csv,noheader")
    return [line.split(", ") for line in listed.splitlines()]


def architecture_option() -> str:
    return f"-arch=sm_{gpus()[0][2].replace('.', '')}"


def stamp(options: list[str]) -> str:
    name, driver, _ = gpus()[0]
    release = re.findall(r", V([\d.]+)", output_of("nvcc", "--version"))[0]
    return f"{name}, driver {driver}, nvcc {release}, options {shlex.join(options)}"
