"""Builds the workloads for anywarp and for each peer."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = HERE.parent / "build"
ANYWARP = BUILD / "bin" / "anywarp"
OUT = BUILD / "benchmark"
WORKLOADS = HERE / "workloads"
OPENCL_PACKAGES = {"intel": "intel-opencl-rt", "pocl": "pocl-cpu"}
HOST_FLAGS = ["-std=c++20", "-O3", f"-I{HERE / 'harness'}"]


@dataclass(frozen=True)
class InstructionSet:
    name: str
    march: str
    intel_lanes: tuple[str, ...]  # Its best is used. 0 lets it choose.
    settings: dict[str, str]  # They hold each contender that compiles at run time to it.

    @property
    def folder(self) -> Path:
        return OUT / self.name


WIDEST = InstructionSet("widest", "native", ("0", "32", "64"), {"POCL_VECTORIZER_PREFER_VECTOR_WIDTH": "512"})
AVX2 = InstructionSet(
    "avx2",
    "x86-64-v3",
    ("0", "16", "32"),
    {
        "ANYWARP_SIMD": "avx2",
        "CL_CONFIG_CPU_TARGET_ARCH": "core-avx2",
        "POCL_LLVM_CPU_NAME": "haswell",
        "POCL_KERNELLIB_NAME": "avx2",
    },
)


@dataclass
class Contender:
    executable: Path
    settings: dict[str, str] = field(default_factory=dict)
    choices: list[dict[str, str]] = field(default_factory=list)

    def with_settings(self, **settings: str) -> "Contender":
        return Contender(self.executable, self.settings | settings)

    def at_its_best(self, workload: str, seconds: float) -> "Contender":
        if not self.choices:
            return self
        variants = [self.with_settings(**choice) for choice in self.choices]
        return min(variants, key=lambda variant: variant.milliseconds(workload, seconds))

    def milliseconds(self, workload: str, seconds: float) -> float:
        """The least time of a checked workload."""
        result = subprocess.run(
            [self.executable, workload, str(seconds)],
            env=os.environ | self.settings,
            cwd=WORKLOADS,
            capture_output=True,
            text=True,
            check=False,
        )
        if result.returncode != 0:
            sys.exit(f"{self.executable.name} failed on {workload}:\n{result.stderr}")
        return float(result.stdout)


def opencl_prefix(peer: str) -> Path:
    return BUILD / "deps" / f"bench-{peer}"


def install_peers() -> None:
    client = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
    if not client:
        sys.exit("installing the OpenCL runtimes needs micromamba, mamba or conda")
    for peer, package in OPENCL_PACKAGES.items():
        if not opencl_prefix(peer).exists():
            channel = ["--override-channels", "-c", "conda-forge"]
            subprocess.run(
                [client, "create", "-q", "-y", "-p", str(opencl_prefix(peer)), *channel, package], check=True
            )


def compile_host(simd: InstructionSet, source: Path, *flags: str) -> Path:
    target = simd.folder / f"{source.parent.name}-{source.stem}.o"
    newest = max(source.stat().st_mtime, (HERE / "harness" / "bench.hpp").stat().st_mtime)
    if not target.exists() or target.stat().st_mtime < newest:
        subprocess.run(
            ["clang++-22", *HOST_FLAGS, f"-march={simd.march}", *flags, "-c", source, "-o", target], check=True
        )
    return target


def build_opencl(simd: InstructionSet, peer: str, shared: list[Path]) -> Contender | None:
    prefix = opencl_prefix(peer)
    vendors = prefix / "etc" / "OpenCL" / "vendors"
    headers = [path for name in OPENCL_PACKAGES if (path := opencl_prefix(name) / "include" / "CL").exists()]
    if not vendors.exists() or not headers:
        return None
    main = compile_host(simd, HERE / "harness" / "opencl.cpp", f"-idirafter{headers[0].parent}")
    loader = [str(prefix / "lib" / "libOpenCL.so.1"), "-Wl,--allow-shlib-undefined"]
    subprocess.run(["clang++-22", *shared, main, *loader, "-fopenmp", "-lmvec", "-o", simd.folder / peer], check=True)
    return Contender(
        simd.folder / peer,
        {
            "OCL_ICD_VENDORS": str(vendors),
            "LD_LIBRARY_PATH": str(prefix / "lib"),
            "POCL_AFFINITY": "1",
            **simd.settings,
        },
        [{"CL_CONFIG_CPU_VECTORIZER_MODE": lanes} for lanes in simd.intel_lanes if peer == "intel"],
    )


def build(simd: InstructionSet, release: Path | None) -> dict[str, Contender | None]:
    """None stands for a peer that is not installed. `release` is another anywarp to compare with."""
    simd.folder.mkdir(parents=True, exist_ok=True)
    twin_flags = ["-fopenmp", "-ffast-math", "-fveclib=libmvec", "-mprefer-vector-width=512"]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        shared = list(pool.map(lambda source: compile_host(simd, source, *twin_flags), sorted(WORKLOADS.glob("*.cpp"))))
    shared.append(compile_host(simd, HERE / "harness" / "main.cpp"))

    kernels = [*sorted(WORKLOADS.glob("*.cu")), HERE / "harness" / "cuda.cpp"]
    options = ["-std=c++20", "-O3", f"-I{HERE / 'harness'}", "-Xcompiler", "-fopenmp", "-lmvec"]
    ours = {"anywarp": ANYWARP} | ({"release": release} if release else {})
    for name, anywarp in ours.items():
        subprocess.run([anywarp, "cc", *options, *kernels, *shared, "-o", simd.folder / name], check=True)
    plain = compile_host(simd, HERE / "harness" / "openmp.cpp")
    subprocess.run(["clang++-22", *shared, plain, "-fopenmp", "-lmvec", "-o", simd.folder / "openmp"], check=True)
    return {
        **{name: Contender(simd.folder / name, {"ANYWARP_ENGINE": "compiled"} | simd.settings) for name in ours},
        **{peer: build_opencl(simd, peer, shared) for peer in OPENCL_PACKAGES},
        "openmp": Contender(simd.folder / "openmp", {"OMP_PROC_BIND": "true"}),
    }
