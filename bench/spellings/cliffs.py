#!/usr/bin/env python3
"""Looks for cliffs: times each job in several natural spellings, on one thread. Arguments name jobs."""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = HERE.parent.parent / "build"
PROGRAM = BUILD / "benchmark" / "spellings"
INSTRUCTION_SETS = {"widest": {}, "AVX2": {"ANYWARP_SIMD": "avx2"}}


def milliseconds(job: str, settings: dict[str, str]) -> dict[str, float]:
    environment = os.environ | settings | {"ANYWARP_ENGINE": "compiled", "ANYWARP_THREADS": "1"}
    output = subprocess.check_output([PROGRAM, job], env=environment, text=True)
    return {name: float(time) for name, time in map(str.split, output.splitlines())}


def main() -> None:
    PROGRAM.parent.mkdir(parents=True, exist_ok=True)
    sources = [*sorted(HERE.glob("*.cu")), HERE / "main.cpp"]
    subprocess.run([BUILD / "bin" / "anywarp", "cc", "-std=c++20", "-O3", *sources, "-o", PROGRAM], check=True)
    print("| Job | Instructions | Host's loop, ms | Slowest / fastest | Each / the host's loop |")
    print("|---|---|--:|--:|---|")
    for job in sys.argv[1:] or subprocess.check_output([PROGRAM], text=True).split():
        for name, settings in INSTRUCTION_SETS.items():
            times = milliseconds(job, settings)
            host = times.pop("host")
            each = ", ".join(f"{spelling} {time / host:.2f}" for spelling, time in times.items())
            print(
                f"| {job} | {name} | {host:.2f} | {max(times.values()) / min(times.values()):.1f} | {each} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
