#!/usr/bin/env python3
"""Shows how the time of `anywarp check` grows with launches, allocations and streams. Run ./bootstrap first."""

import argparse
import resource
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = HERE.parent.parent / "build"
ANYWARP = BUILD / "bin" / "anywarp"
PROGRAM = BUILD / "benchmark" / "check-queues"
SHAPES = ["launches", "allocations", "pool", "ring", "fork-join", "waits", "default-stream", "host-functions", "graph"]
MOST_GROWTH = 15


def processor_seconds(shape: str, count: int) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    subprocess.run([ANYWARP, "check", PROGRAM, shape, str(count)], check=True, stderr=subprocess.DEVNULL)
    return used() - before


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000, help="the smaller size")
    parser.add_argument("shapes", nargs="*", default=SHAPES)
    options = parser.parse_args()
    PROGRAM.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run([ANYWARP, "cc", "--check", "-O2", HERE / "queues.cu", "-o", PROGRAM], check=True)
    print(f"| Shape | CPU s at {options.count} | At {10 * options.count} | Ratio |\n|---|--:|--:|--:|")
    worst = 0.0
    for shape in options.shapes:
        start, small, large = (processor_seconds(shape, count) for count in (1, options.count, 10 * options.count))
        growth = (large - start) / (small - start)
        worst = max(worst, growth)
        print(f"| {shape} | {small - start:.2f} | {large - start:.2f} | {growth:.1f} |", flush=True)
    return int(worst > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
