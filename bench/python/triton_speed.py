#!/usr/bin/env python3
"""Times warm launches of three Triton kernels on anywarp and under TRITON_INTERPRET=1, in CPU seconds.

anywarp exec -- python bench/python/triton_speed.py
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable

from triton_kernels import workloads

INTERPRETS = os.environ.get("TRITON_INTERPRET") == "1"


def seconds(launch: Callable[[], object]) -> float:
    """Of all threads, so more cores do not add to the ratio. The best of several, after the one that compiles."""
    times = []
    for _ in range(1 if INTERPRETS else 6):
        start = time.process_time()
        launch()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    os.environ["ANYWARP_ENGINE"] = "compiled"
    times = {name: seconds(launch) for name, launch in workloads("cpu" if INTERPRETS else "cuda")}
    if INTERPRETS:
        return print(json.dumps(times))
    peer = json.loads(subprocess.check_output([sys.executable, __file__], env=os.environ | {"TRITON_INTERPRET": "1"}))
    print("| Warm launch | anywarp, s | Interpreter, s | Ratio |\n|---|---|---|---|")
    for name, own in times.items():
        print(f"| {name} | {own:.4f} | {peer[name]:.2f} | {peer[name] / own:.0f}x |")


if __name__ == "__main__":
    main()
