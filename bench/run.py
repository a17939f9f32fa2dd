#!/usr/bin/env python3
"""Measures anywarp beside its peers. Run ./bootstrap first, and nothing else meanwhile."""

import argparse
import json
import math
import os
import platform
import re
import statistics
from pathlib import Path

import contenders
import costs
from contenders import Contender

Times = dict[str, float | None]

LAUNCH = "launch_and_wait"
KERNELS = sorted(source.stem for source in contenders.WORKLOADS.glob("*.cu") if source.stem != LAUNCH)
COMPUTE_BOUND = ["mandelbrot", "matmul_tiled", "nbody"]
INTERPRETED = ["heat_2d", "matmul_tiled", "saxpy"]
SECTIONS = ["peers", "threads", "engines", "cub", "tensor_cores", "costs"]


def race(field: dict[str, Contender | None], workload: str, rounds: int, seconds: float) -> Times:
    """Each contender's median over the rounds. They take turns, since the machine's speed drifts."""
    times: dict[str, list[float]] = {name: [] for name in field}
    tuned = {name: contender.at_its_best(workload, seconds) for name, contender in field.items() if contender}
    for _ in range(rounds):
        for name, contender in tuned.items():
            times[name].append(contender.milliseconds(workload, seconds))
    return {name: statistics.median(found) if found else None for name, found in times.items()}


def ratio(numerator: float | None, denominator: float | None) -> float | None:
    return numerator / denominator if numerator and denominator else None


def add_peer_ratios(times: Times) -> Times:
    fastest = min((time for peer in contenders.OPENCL_PACKAGES if (time := times[peer])), default=None)
    others = {"faster OpenCL": fastest} | {name: times[name] for name in ("openmp", "release") if name in times}
    return times | {f"{name} / anywarp": ratio(time, times["anywarp"]) for name, time in others.items()}


def geometric_means(rows: dict[str, Times]) -> Times:
    columns = [name for name in next(iter(rows.values())) if "/" in name]
    found = {name: [value for row in rows.values() if (value := row[name])] for name in columns}
    return {
        name: math.exp(statistics.fmean(map(math.log, values))) if values else None for name, values in found.items()
    }


def show(title: str, rows: dict[str, Times]) -> None:
    columns = list(next(iter(rows.values())))
    print(f"\n| {title} | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name, row in rows.items():
        cells = ["" if key not in row else "absent" if row[key] is None else f"{row[key]:.2f}" for key in columns]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def processor() -> str:
    found = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{found.group(1) if found else platform.machine()}, {len(os.sched_getaffinity(0))} cores"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=f"default: {', '.join(KERNELS)}")
    parser.add_argument("--sections", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=0.25, help="for each contender in each round")
    parser.add_argument("--avx2", action="store_true", help="hold every contender to AVX2")
    parser.add_argument("--install-peers", action="store_true", help="fetch the OpenCL runtimes from conda-forge")
    parser.add_argument("--release", type=Path, metavar="ANYWARP", help="another anywarp, for the section peers")
    parser.add_argument("--json", type=Path, default=contenders.OUT / "results.json")
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(KERNELS):
        parser.error(f"no such workload: {', '.join(sorted(unknown))}")
    if options.install_peers:
        contenders.install_peers()

    field = contenders.build(contenders.AVX2 if options.avx2 else contenders.WIDEST, options.release)
    ours = field["anywarp"]
    assert ours
    tables: dict[str, dict[str, Times]] = {}

    def report(title: str, rows: dict[str, Times]) -> None:
        tables[title] = rows
        if rows:
            show(title, rows)

    def races(group: dict[str, Contender | None], names: list[str], seconds: float) -> dict[str, Times]:
        chosen = [name for name in names if name in (options.workloads or KERNELS)]
        return {name: race(group, name, options.rounds, seconds) for name in chosen}

    print(processor())
    if "peers" in options.sections:
        rows = {name: add_peer_ratios(times) for name, times in races(field, KERNELS, options.seconds).items()}
        report("Kernel, ms", rows | {"geometric mean": geometric_means(rows)})
        report(
            "Launch and wait, µs", {"one warp": add_peer_ratios(race(field, LAUNCH, options.rounds, options.seconds))}
        )
    if "threads" in options.sections:
        rows = races({"one": ours.with_settings(ANYWARP_THREADS="1"), "all": ours}, COMPUTE_BOUND, options.seconds)
        report("Threads, ms", {name: row | {"one / all": ratio(row["one"], row["all"])} for name, row in rows.items()})
    if "engines" in options.sections:
        engines: dict[str, Contender | None] = {
            "compiled": ours,
            "for AVX2": ours.with_settings(ANYWARP_SIMD="avx2"),
            "interpreted": ours.with_settings(ANYWARP_ENGINE="interpreted"),
        }
        report("Engine, ms", races(engines, INTERPRETED, options.seconds))
        report("Interpreter, one thread", costs.interpreter())
    if "cub" in options.sections:
        report("2^23 keys, ms", costs.cub())
    if "tensor_cores" in options.sections:
        report("1024^3 in half precision, ms", costs.tensor_cores())
    if "costs" in options.sections:
        report("saxpy from source to exit, ms", costs.turnaround(options.rounds))
        report("Growth with the grid", costs.growth())
    options.json.write_text(json.dumps({"version": 1, "processor": processor(), "tables": tables}, indent=1) + "\n")


if __name__ == "__main__":
    main()
