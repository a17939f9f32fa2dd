"""Existing builds, unchanged, under `anywarp exec`."""

import re
import shutil
from pathlib import Path

import pytest
from harness import BUILD, execute
from samples import ARCH, printing

# ./bootstrap test puts a recent CMake here, beside the system's.
CMAKES = {"system": shutil.which("cmake"), "recent": BUILD / "deps/recent-cmake/cmake/data/bin/cmake"}

MAKEFILE = """
CUDA_PATH ?= /usr/local/cuda
NVCC := $(CUDA_PATH)/bin/nvcc
test: by_nvcc by_gxx
\t@./by_nvcc && ./by_gxx
a.o: a.cu
\t@$(NVCC) -O2 -arch=sm_75 -c $< -o $@
by_nvcc: a.o
\t@nvcc $(LDFLAGS) $^ -L$(CUDA_PATH)/lib64 -lcudart -o $@
by_gxx: a.o host.cpp
\t@$(CXX) $^ -lcudart -Wl,-rpath,$(CUDA_PATH)/lib64 -o $@
"""


def assert_uses_only_anywarp(executable):
    libraries = execute("ldd", executable).stdout
    assert f"{BUILD}/" in libraries
    assert "not found" not in libraries
    assert "libcu" not in libraries


def test_make(project):
    project.write("Makefile", MAKEFILE)
    project.write("a.cu", printing("ARCH", ARCH))
    project.write("host.cpp", "#include <cuda_runtime.h>\n#include <anywarp/api/memory.h>\n")
    assert project.anywarp("exec", "--", "make", "test").stdout == "750\n750\n"
    assert execute(project / "by_gxx").stdout == "750\n"
    assert_uses_only_anywarp(project / "by_gxx")


def test_makefile_that_fixes_the_toolkits_place(project):
    project.write(
        "Makefile",
        """
NVCC = /usr/local/cuda-12.1/bin/nvcc $(LATER)
ROOT := /usr/local/cuda
FLAGS := -I$(ROOT)/include -L/usr/local/cuda/lib64 \\# -Isrc/cuda
OWN = src/cuda /usr/local/cuda-samples $(firstword $(MAKEFILE_LIST))
LATER = -O2
show:
\t@echo '$(NVCC) $(FLAGS) $(OWN) $(GIVEN)'
""",
    )
    printed = project.anywarp("exec", "--", "make", "GIVEN=/usr/local/cuda").stdout
    root = BUILD / "share/anywarp/cuda"
    redirected = f"{root}/bin/nvcc -O2 -I{root}/include -L{root}/lib64 # -Isrc/cuda"
    assert printed == f"{redirected} src/cuda /usr/local/cuda-samples Makefile {root}\n"


def test_openmp_from_both_compilers_in_one_program(project):
    threads = """#include <omp.h>
    int NAME() {
      int seen = 0;
    #pragma omp parallel num_threads(3) reduction(| : seen)
      seen |= 1 << omp_get_thread_num();
      return seen;
    }"""
    project.write("a.cu", printing("4", threads + '\nint by_gcc(), shown = printf("%d %d ", NAME(), by_gcc());'))
    project.write("b.cpp", threads.replace("NAME", "by_gcc"))
    steps = """nvcc -Xcompiler -fopenmp -c a.cu && g++ -fopenmp -c b.cpp
    g++ -fopenmp a.o b.o -lcudart && ./a.out
    nvcc a.o b.o -lgomp -Xcompiler -fopenmp && ./a.out"""
    assert project.anywarp("exec", "--", "sh", "-ec", steps).stdout == "7 7 4\n7 7 4\n"
    # Without exec, and with GCC's own library first or last.
    libraries = BUILD / "share/anywarp/cuda/lib64"
    gomp = execute("g++", "-print-file-name=libgomp.so").stdout.strip()
    for order in ([gomp, libraries / "libcudart.so"], [libraries / "libcudart.so", gomp]):
        execute("g++", "a.o", "b.o", *order, f"-Wl,-rpath,{libraries}", cwd=project.folder)
        assert execute(project / "a.out").stdout == "7 7 4\n"


def test_host_compiler_is_told_what_is_unsupported(project):
    project.write("a.c", "int main(void) {}")
    result = project.anywarp("exec", "gcc", "a.c", "-lcudnn", status=1)
    assert "cudnn is not supported on the CPU" in result.stderr
    project.write("b.c", "#if __has_include(<cusolverMg.h>)\n#include <cusolverMg.h>\n#endif\n")
    assert "cusolverMg.h is not supported on the CPU" in project.anywarp("exec", "gcc", "-c", "b.c", status=1).stderr
    project.anywarp("exec", "nvcc", "-c", "b.c")


def test_nvidia_smi_answers_build_scripts_and_says_what_it_is(project):
    def smi(*options, status=0):
        env = {"ANYWARP_DEVICES": 2, "ANYWARP_MEMORY": "3G", "CUDA_VISIBLE_DEVICES": 1}
        return project.anywarp("exec", "nvidia-smi", *options, env=env, status=status)

    assert smi("--query-gpu=compute_cap", "--format=csv,noheader").stdout == "8.0\n8.0\n"
    assert (
        smi("--query-gpu=index,memory.total", "--format=csv", "-i", 1).stdout
        == "index, memory.total [MiB]\n1, 3072 MiB\n"
    )
    assert (
        smi("--id=0", "--query-gpu", "gpu_name,memory.free", "--format=csv,noheader,nounits").stdout
        == "anywarp CPU device, 3072\n"
    )
    assert [line[:32] for line in smi("-L").stdout.splitlines()] == [
        f"GPU {n}: anywarp CPU device (UUID:" for n in (0, 1)
    ]
    for options in ([], ["-q"], ["--version"]):
        assert re.search(r"CUDA Version *: 13\.0.*there is no GPU", smi(*options).stdout, re.DOTALL)
    assert "'ecc.mode.current' is not supported" in smi("--query-gpu=ecc.mode.current", status=2).stderr
    assert "'topo' is not supported" in smi("topo", "-m", status=2).stderr
    assert "there is no device 2" in smi("-i", 2, status=6).stderr


@pytest.mark.parametrize("version", CMAKES)
def test_library_that_anywarp_lacks_looks_absent_to_cmake(project, version):
    if not Path(CMAKES[version]).exists():
        pytest.skip("./bootstrap test installs this CMake")
    project.write("a.c", "int main(void) {}")
    project.write(
        "CMakeLists.txt",
        """
cmake_minimum_required(VERSION 3.20)
project(a C)
find_package(CUDAToolkit REQUIRED)
foreach(name cublas cusolverMg cudnn nvjpeg)
  find_library(${name} ${name} HINTS $ENV{CUDA_HOME}/lib64)
  find_path(${name}_folder NAMES ${name}.h ${name}_v2.h HINTS $ENV{CUDA_HOME}/include DOC "")
  if(${name} OR ${name}_folder OR TARGET CUDA::${name})
    message(STATUS "found ${${name}}")
  endif()
endforeach()
add_executable(from_habit a.c)
target_link_libraries(from_habit CUDA::cusparse)
add_executable(in_need a.c)
target_link_libraries(in_need CUDA::nppc)
""",
    )
    printed = project.anywarp("exec", CMAKES[version], "-B", "build").stdout.splitlines()
    (found,) = [line for line in printed if line.startswith("-- found ")]
    assert "anywarp/cuda/lib/libcublas.so" in found
    execute("make", "-C", project / "build", "from_habit")
    assert "nppc is not supported" in execute("make", "-C", project / "build", "in_need", status=2).stderr


@pytest.mark.parametrize("question", ["--version", "-dumpfullversion -dumpversion", "-dumpmachine"])
def test_host_compiler_answers_probes(project, question):
    for compiler, options in [("gcc", []), ("g++", ["-ccbin", "g++"])]:
        answer = project.cc(".c", *options, "-Xcompiler", question, status=125).stdout
        assert answer == execute(compiler, *question.split()).stdout


def test_stand_in_says_first_what_it_is(anywarp):
    lines = anywarp("exec", "--", "nvcc", "--version").stdout.splitlines()
    assert lines[0].startswith("anywarp ")
    assert "not NVIDIA's" in lines[0]
    assert "release 13.0" in lines[-1]


def test_status_is_the_commands(anywarp):
    assert anywarp("exec", "--", "sh", "-c", "echo out; exit 9", status=9).stdout == "out\n"


@pytest.mark.parametrize(("version", "generator"), [("system", "Unix Makefiles"), ("recent", "Ninja")])
def test_cmake(project, version, generator):
    cmake = Path(CMAKES[version])
    if not cmake.exists():
        pytest.skip("./bootstrap test installs this CMake")
    source = shutil.copytree(Path(__file__).parent / "cmake_project", project / "source dir")
    project.anywarp("exec", "--", cmake, "-G", generator, "-S", source, "-B", "build")
    # Only configuring needs exec.
    execute(cmake, "--build", project / "build")
    assert "100% tests passed" in execute(cmake.with_name("ctest"), "--test-dir", project / "build").stdout
    assert_uses_only_anywarp(project / "build/main")
    found = [line for line in (project / "build/CMakeCache.txt").read_text().splitlines() if line.startswith("CUDA")]
    foreign = [line for line in found if "PATH=/" in line and str(BUILD) not in line]
    assert [line for line in foreign if not line.endswith(("/librt.a", "/librt.so", "/libOpenCL.so"))] == []

    project.write("source dir/factor.h", "constexpr int factor = 4;")
    execute(cmake, "--build", project / "build")
    assert execute(project / "build/main").stdout == "82\n"


def test_makefiles_can_ask_for_the_architecture(anywarp):
    assert anywarp("exec", "--", "__nvcc_device_query").stdout == "80"
