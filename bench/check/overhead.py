#!/usr/bin/env python3
"""Measures `anywarp check` beside a plain compiled run of the same executable. Run ./bootstrap first."""

import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ANYWARP = str(HERE.parent.parent / "build/bin/anywarp")
THREADS = {"map": 20 << 20, "stencil": 20 << 20, "tiled_product": 5 << 20, "shuffle_reduction": 20 << 20}


@dataclass
class Run:
    device_bytes: int
    first_seconds: float
    seconds: float
    peak_bytes: int


def run(command: list[str], kernel: str, threads: int, **settings: str) -> Run:
    """The cache is empty, so the first launch under `check` starts in the interpreter."""
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryFile("w+") as output:
        environment = os.environ | settings | {"ANYWARP_CACHE_DIR": cache}
        child = subprocess.Popen(
            [*command, kernel, str(threads)], env=environment, stdout=output, stderr=subprocess.DEVNULL
        )
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode != 0:
            sys.exit(f"{kernel} failed")
        output.seek(0)
        device_bytes, first, later = output.read().split()
    return Run(int(device_bytes), float(first), float(later), usage.ru_maxrss * 1024)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/overhead"
        subprocess.run([ANYWARP, "cc", "--check", "-std=c++20", str(HERE / "overhead.cu"), "-o", program], check=True)
        checked = [ANYWARP, "check", program]
        print("| Kernel | Plain, ms | Check / plain | First | Interpreted | One core / all | Tenfold | Memory |")
        print("|---|--:|--:|--:|--:|--:|--:|--:|")
        ratios = []
        for kernel, threads in THREADS.items():
            plain = run([program], kernel, threads, ANYWARP_ENGINE="compiled").seconds
            whole, tenth = run(checked, kernel, threads), run(checked, kernel, threads // 10)
            interpreted = run(checked, kernel, threads // 10, ANYWARP_ENGINE="interpreted")
            alone = run(checked, kernel, threads // 10, ANYWARP_THREADS="1")
            added = (whole.peak_bytes - tenth.peak_bytes) / (whole.device_bytes - tenth.device_bytes)
            ratios.append(whole.seconds / plain)
            row = [1e3 * plain, ratios[-1], whole.first_seconds / plain, 10 * interpreted.seconds / plain]
            row += [alone.seconds / tenth.seconds, whole.seconds / tenth.seconds, added]
            print(f"| {kernel} | {' | '.join(f'{value:.1f}' for value in row)} |", flush=True)
        print(f"\nGeometric mean of check / plain: {statistics.geometric_mean(ratios):.1f}")


if __name__ == "__main__":
    main()
