"""Nothing of a CUDA toolkit on the machine is included, linked or loaded on the CPU path."""

import re
import shutil
from pathlib import Path

import pytest
from harness import BUILD, ROOT, execute
from samples import printing, printing_in_c

TRAPPED_HEADERS = [
    "cuda_runtime.h",
    "cuda_runtime_api.h",
    "driver_types.h",
    "cuda.h",
    "vector_types.h",
    "cusparseLt.h",
    "cudnn.h",
    "nvjpeg.h",
    "crt/host_runtime.h",
    "cuda/version",
    "cccl/cuda/version",
]

# Prints the libraries that are loaded after a kernel has run.
PROGRAM = """
#include <cuda.h>
#include <cuda_runtime.h>
#include <cuda/version>
#include <stdio.h>
#if __has_include(<cusparseLt.h>) || __has_include(<nvjpeg.h>) || __has_include(<crt/host_runtime.h>)
#error the toolkit shows
#endif
__global__ void kernel() {}
int main() {
  kernel<<<1, 1>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  FILE* maps = fopen("/proc/self/maps", "r");
  for (int letter; (letter = fgetc(maps)) != EOF;) putchar(letter);
}
"""


@pytest.fixture(scope="module")
def toolkit(tmp_path_factory):
    """Any use of it is fatal: its headers are #error, and its libraries abort when loaded."""
    root = tmp_path_factory.mktemp("cuda")
    for name in TRAPPED_HEADERS:
        (root / "include" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "include" / name).write_text("#error the toolkit was included\n")
    (root / "include/cuda_occupancy.h").write_text("")
    (root / "include/neighbour.h").write_text("#define NEIGHBOUR 1\n")
    (root / "lib").mkdir()
    trap = "__attribute__((constructor)) static void trap(void) { __builtin_trap(); } int cudaOnlyInToolkit;"
    execute("gcc", "-shared", "-xc", "-", "-Wl,-soname,libcudart.so.13", "-o", root / "lib/libcudart.so", input=trap)
    for name in ("libcudart.so.13", "libcudart_static.a", "libcuda.so", "libcuda.so.1", "libcusparse.so"):
        (root / "lib" / name).symlink_to("libcudart.so")
    return root


def routes(root, libraries):
    """The ways in which a toolkit comes within a compiler's reach."""
    links = [f"-L{libraries}", "-lcudart", "-lcuda", "-Xlinker", "-lcudart_static", libraries / "libcudart.so"]
    by_options = [f"-I{root}/include", f"-I{root}/include/cccl", *links]
    by_environment = {
        "CPATH": root / "include",
        "CPLUS_INCLUDE_PATH": root / "include",
        "LIBRARY_PATH": libraries,
        "LD_LIBRARY_PATH": libraries,
        "CUDA_HOME": root,
        "CUDA_PATH": root,
    }
    return [(by_options, {}), (["-lcudart", "-lcuda"], by_environment)]


def assert_untouched(project, root, options, env):
    project.write("a.cu", PROGRAM)
    project.cc("a.cu", *options, "-MD", env=env)
    included = {Path(name).resolve() for name in re.findall(r"/\S+", (project / "a.d").read_text())}
    assert ROOT / "toolkit/include/cuda_runtime.h" in included
    assert [file for file in included if file.is_relative_to(root.resolve())] == []

    loaded = set(re.findall(r"/\S+", project.run("a.cu", *options, env=env).stdout))
    assert any(name.startswith(f"{BUILD}/lib/libanywarp_runtime") for name in loaded)
    assert [name for name in loaded if re.search(r"/lib(cuda|cublas|nv)", name) or name.startswith(str(root))] == []


@pytest.mark.parametrize("route", [0, 1], ids=["options", "environment"])
def test_mock_toolkit(project, toolkit, route):
    assert_untouched(project, toolkit, *routes(toolkit, toolkit / "lib")[route])


@pytest.mark.parametrize("route", [0, 1, 2], ids=["options", "environment", "unasked"])
def test_installed_toolkit(project, route):
    root = Path(shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc").resolve().parent.parent
    if not (root / "lib64/libcudart.so").exists():
        pytest.skip("no CUDA toolkit is installed")
    assert_untouched(project, root, *[*routes(root, root / "lib64"), ([], {})][route])


def test_other_headers_in_the_toolkits_folder_stay_visible(project, toolkit):
    """As when it is installed in /usr/include, or linked into /usr/local/include."""
    for entry in (toolkit / "include").iterdir():
        (project / "system").mkdir(exist_ok=True)
        (project / "system" / entry.name).symlink_to(entry)
    project.write("own/cuda_utils.h", "#define OWN 2")
    includes = '#include <cuda_runtime.h>\n#include <neighbour.h>\n#include "cuda_utils.h"'
    project.write("a.c", printing_in_c("NEIGHBOUR + OWN", includes))
    assert project.run("a.c", "-Isystem", "-Iown").stdout == "3\n"


@pytest.mark.parametrize("name", ["nccl.h", "cudnn.h", "cuda_fp8.h"])
def test_header_is_not_hidden_for_its_name(project, name):
    project.write("a.c", printing_in_c("VALUE", f"#include <{name}>"))
    project.write(f"own/{name}", "// Stands in for NVIDIA's.\n#define VALUE 7")
    assert project.run("a.c", "-Iown").stdout == "7\n"


def test_header_from_a_package_of_its_own_is_hidden(project):
    project.write("a.c", "#include <cudnn.h>")
    project.write("package/cudnn.h", "/*\n * Copyright 2020 NVIDIA Corporation.\n */")
    assert "NVIDIA's header cudnn.h is not supported" in project.refusal("cc", "-c", "a.c", "-Ipackage")


def test_what_anywarp_lacks_is_named(project, toolkit):
    env = {"CPATH": toolkit / "include", "LIBRARY_PATH": toolkit / "lib"}
    project.write("a.cu", printing("1", "#include <cusparseLt.h>"))
    assert "NVIDIA's header cusparseLt.h is not supported" in project.refusal("cc", "a.cu", env=env)
    project.write("a.c", printing_in_c("cudaOnlyInToolkit", "extern int cudaOnlyInToolkit;"))
    assert "NVIDIA's library cudnn" in project.refusal("cc", "a.c", "-lcudnn", env=env)
    assert "not supported on the CPU: cudaOnlyInToolkit" in project.refusal("cc", "a.c", "-lcudart", env=env)


def test_roundabout_ways_are_refused(project, toolkit):
    project.write("a.c", f'#include "{toolkit}/include/cuda_occupancy.h"')
    assert "belongs to NVIDIA's toolkit" in project.refusal("cc", "-c", "a.c")

    project.write("a.c", printing_in_c("1"))
    project.write("libscript.so", f"INPUT({toolkit}/lib/libcudart.so)")
    assert "would use NVIDIA's" in project.refusal("cc", "a.c", "libscript.so")

    linked = ["gcc", "a.c", "-Wl,--no-as-needed", toolkit / "lib/libcudart.so"]
    execute(*linked, "-shared", "-fPIC", "-o", "libuser.so", cwd=project.folder)
    execute(*linked, "-o", "user", cwd=project.folder)
    assert "built against NVIDIA's libcudart.so.13" in project.refusal("cc", "a.c", "libuser.so")
    assert "built against NVIDIA's libcudart.so.13" in project.refusal("run", "--device", "cpu", "user")
