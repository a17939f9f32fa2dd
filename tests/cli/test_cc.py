"""`anywarp cc`: nvcc's options and the files that they ask for."""

import shutil
from pathlib import Path

import pytest
from harness import ENGINES, execute
from samples import ARCH, printing, printing_in_c


def test_every_kind_of_input_links_together(project):
    # Only device code uses the two members of the second library.
    project.write(
        "function.cu", "extern __constant__ int factor[]; __device__ int twice(int x) { return *factor * x; }"
    )
    project.write("variable.cu", "__constant__ int factor[3] = {2};")
    project.write(
        "archived.cu",
        """__device__ int twice(int);
        static __global__ void kernel(int* x) { *x = twice(*x); }
        void launch(int* x) { kernel<<<1, 1>>>(x); }""",
    )
    project.write("plain.c", "int from_c(void) { int class = 21; return class; }")
    project.write(
        "main.cpp",
        """#include <cuda_runtime.h>
        #include <iostream>
        extern "C" int from_c();
        void launch(int*);
        int main() {
          int* x;
          cudaMallocManaged(&x, sizeof *x);
          *x = from_c();
          launch(x);
          cudaDeviceSynchronize();
          std::cout << *x;
        }""",
    )
    project.cc("-dc", "function.cu")
    project.cc("-lib", "function.o", "variable.cu", "-o", "libdevice.a")
    project.cc("-lib", "archived.cu", "-o", "libarchived.a")
    project.cc("-dlink", "libarchived.a", "libdevice.a", "-o", "dlink.o")
    project.cc("main.cpp", "plain.c", "dlink.o", "-L.", "-larchived", "-ldevice", "-lcudart", "-lcudadevrt")
    assert [execute(project / "a.out", engine=engine).stdout for engine in ENGINES] == ["42", "42"]


def test_spellings_of_options(project):
    for index, folder in enumerate(["one", "two", "with,comma", "a space"]):
        project.write(f"{folder}/h{index}.h", f"#define H{index} 1\n")
    project.write("forced.h", "__device__ constexpr int forced = 1;\n")
    project.write("options", '-I "a space"\r\n-DFROM_FILE=1\r\n'.encode("utf-8-sig"))
    includes = "".join(f'#include "h{index}.h"\n' for index in range(4))
    checks = "static_assert(__cplusplus == 202002 && sizeof TEXT == 4 && GONE_IS_GONE);"
    undefined = "#ifndef GONE\n#define GONE_IS_GONE 1\n#endif\n"
    terms = "H0 + H1 + H2 + H3 + A + B + HOST + forced + FROM_FILE + APPENDED + PAIR(0, 1)"
    project.write("a.cpp", printing(f"{terms} + ARCH", includes + undefined + checks + ARCH))
    project.cc(
        *["a.cpp", "-x", "cu", "-Ione,two", "--include-path=with,comma", "--options-file", "options", "-std", "c++20"],
        *["-DA=1,B=1", '-DTEXT="a,b"', "-DPAIR(x,y)=y", "-DGONE", "-U", "GONE", "-include", "forced.h", "-O3", "-m64"],
        *["-Xcompiler", "-DHOST=1,-Wall -march=native", "-gencode", "arch=compute_86,code=[sm_86,compute_86]"],
        *["-lineinfo", "--extended-lambda", "-Xptxas", "-v", "-maxrregcount=32", "-t0", "-Xlinker=-z,now", "-fPIC"],
        *["-Wno-deprecated-gpu-targets", "-ccbin", "g++", "--output-file", "a"],
        env={"NVCC_APPEND_FLAGS": "-DAPPENDED=1"},
    )
    assert execute(project / "a").stdout == "871\n"


@pytest.mark.parametrize(
    ("options", "target", "noted"),
    [
        ("-arch=sm_35", "sm_70", True),
        ("-arch=sm_120", "sm_90", True),
        ("-arch=native", "sm_80", False),
        ("-gencode=arch=compute_52,code=sm_52 -gencode=arch=compute_70,code=sm_70", "sm_70", False),
    ],
)
def test_architecture(project, options, target, noted):
    project.write("a.cu", printing("1"))
    result = project.cc("-ptx", "a.cu", *options.split())
    assert f".target {target}" in (project / "a.ptx").read_text()
    assert (f"is built as {target}" in result.stderr) == noted


def test_fmad_decides_whether_operations_fuse(project):
    project.write("a.cu", "__global__ void k(float* x) { x[0] = x[1] * x[2] + x[3]; }")
    assert "fma.rn" in project.cc("-ptx", "a.cu", "-o", "-").stdout
    assert "fma.rn" not in project.cc("-ptx", "--fmad=false", "a.cu", "-o", "-").stdout


def test_rules_for_make_cover_both_passes(project):
    project.write("a.cu", '#ifdef __CUDA_ARCH__\n#include "on device.h"\n#else\n#include "host.h"\n#endif\n')
    project.write("on device.h", "")
    project.write("host.h", "")
    rule = ["a.o", ":", "a.cu", "\\", "host.h", "\\", "on\\", "device.h"]
    assert project.cc("-MM", "a.cu").stdout.split() == rule
    project.cc("-c", "-MMD", "-MP", "a.cu")
    assert (project / "a.d").read_text().split() == rule + ["host.h:", "on\\", "device.h:"]
    project.cc("-c", "-MD", "-MT", "x", "-MF", "rules", "a.cu")
    assert (project / "rules").read_text().startswith("x : a.cu")
    assert "/cuda_runtime.h" in (project / "rules").read_text()


def test_run_option_builds_and_then_runs(project):
    project.write("a.c", "#include <stdio.h>\nint main(int count, char** words) { return puts(words[2]), count; }")
    assert project.cc("a.c", "-o", "a", "-run", "-run-args", "one,two", status=3).stdout == "two\n"
    assert (project / "a").exists()


def test_object_with_more_sections_than_its_header_can_count(project):
    sections = "".join(f".section s{number};" for number in range(66_000))
    on_host = f'#ifndef __CUDA_ARCH__\nasm("{sections} last:");\n#endif\n'
    project.write("a.cu", printing("seven()", on_host + "__device__ int seven() { return 7; }"))
    assert project.run("a.cu").stdout == "7\n"


def test_host_code_under_a_sanitizer(project):
    if not list(Path(execute("clang-22", "-print-resource-dir").stdout.strip()).rglob("libclang_rt.asan*.a")):
        pytest.skip("needs clang's sanitizer libraries")
    project.write("a.cu", printing("8", 'char small[4];\nint overrun = small[4 * !!getenv("OVERRUN")];'))
    project.cc("-Xcompiler", "-fsanitize=address", "a.cu")
    assert execute(project / "a.out").stdout == "8\n"
    assert "global-buffer-overflow" in execute(project / "a.out", env={"OVERRUN": 1}, status=1).stderr


@pytest.mark.parametrize("source", ["a.cu", "a.cpp", "a.c"])
def test_preprocessing(project, source):
    project.write(source, "int version[] = {__CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, __CUDACC_VER_BUILD__};")
    assert "int version[] = {13, 0, 88};" in project.cc("-E", source).stdout


def test_warnings_show_once_each_time(project):
    project.write("a.cu", printing("1", "#warning careful"))
    for _ in range(2):
        assert project.cc("-c", "a.cu").stderr.count("warning: careful") == 1


def test_failed_build_keeps_the_earlier_output(project):
    project.write("a.c", printing_in_c("1"))
    project.cc("a.c")
    project.write("a.c", printing_in_c("nowhere()", "int nowhere(void);"))
    assert "undefined symbol: nowhere" in project.cc("a.c", status=125).stderr
    assert execute(project / "a.out").stdout == "1\n"


def test_old_standard_is_raised_for_libraries_that_need_it(project):
    project.write(
        "a.cpp", "#include <cuda/std/version>\n#include <cuda/std/climits>\nstatic_assert(__cplusplus == 201703);"
    )
    project.write("b.cpp", 'static_assert(__cplusplus == 201103, "");')
    errors = project.cc("-c", "-std=c++11", "a.cpp", "b.cpp").stderr
    assert errors == "anywarp: note: Thrust, CUB and libcu++ need C++17, so a.cpp is built as that\n"


def test_a_mistake_under_the_nvcc_macro_does_not_select_the_other_branch(project):
    project.write("a.cu", printing("VALUE", "#ifdef __NVCC__\n#define VALUE 1\n#else\n#define VALUE 2\n#endif"))
    assert project.run("a.cu").stdout == "1\n"
    project.write("own.h", "#ifdef __NVCC__\n#define VALUE typo\n#else\n#define VALUE 2\n#endif\n")
    for source in ("a.cu", "a.cpp"):
        project.write(source, '#include "own.h"\nint value = VALUE;')
        assert "undeclared identifier 'typo'" in project.cc("-c", source, status=125).stderr


def gencodes(*architectures):
    return [f"-gencode=arch=compute_{each},code=sm_{each}" for each in architectures]


def test_newest_architecture_that_the_device_offers_runs(project):
    listed = "constexpr int listed[] = {__CUDA_ARCH_LIST__};\nstatic_assert(sizeof listed == 12 && listed[2] == 1200);"
    specific = "#ifndef __CUDA_ARCH_SPECIFIC__\n#define __CUDA_ARCH_SPECIFIC__ 0\n#endif\n"
    project.write("a.cu", printing("ARCH + __CUDA_ARCH_SPECIFIC__", ARCH + "\n" + specific + listed))
    result = project.run("a.cu", *gencodes("120", "90a", "80"))
    assert (result.stdout, result.stderr) == ("1800\n", "")
    for broken in ("800", "900", "1200"):
        project.write("a.cu", f"#if __CUDA_ARCH__ == {broken}\n__global__ void k() {{ typo(); }}\n#endif\n")
        assert "typo" in project.cc("-c", "a.cu", *gencodes("120", "90a", "80"), status=125).stderr


def test_hopper_features_pass_through(project):
    kernel = """__global__ void __cluster_dims__(16) k(int* out) {
      asm volatile("wgmma.fence.sync.aligned; mov.u32 %0, %cluster_ctarank;" : "=r"(*out));
    }"""
    project.write("a.cu", kernel)
    ptx = project.cc("-ptx", "-arch=sm_90a", "a.cu", "-o", "-").stdout
    assert all(
        text in ptx for text in (".target sm_90a", ".reqnctapercluster 16, 1, 1", "wgmma.fence", "%cluster_ctarank")
    )


def test_objects_link_with_those_of_gcc(project):
    shared = """#include <stdexcept>
    #include <string>
    #include <type_traits>
    template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0> std::string by_gcc(T);
    template <auto value> int by_clang();
    """
    gcc = """template <class T, std::enable_if_t<std::is_integral_v<T>, int>> std::string by_gcc(T x) {
      throw std::runtime_error(std::to_string(x + by_clang<2>()));
    }
    template std::string by_gcc(int);"""
    clang = """template <auto value> int by_clang() { return value; }
    template int by_clang<2>();
    int main() { try { by_gcc(1); } catch (const std::exception& error) { puts(error.what()); } }"""
    execute("g++", "-c", project.write("b.cpp", shared + gcc), cwd=project.folder)
    assert project.run(project.write("a.cu", shared + clang), "b.o").stdout == "3\n"


def test_allocation_around_a_pointer(project):
    sizes = """#include <cuda.h>
    #include <cuda_runtime.h>
    int size_around(int offset) {
      void* memory;
      CUdeviceptr base;
      size_t size;
      cudaMalloc(&memory, 100);
      const CUresult status = cuMemGetAddressRange(&base, &size, (CUdeviceptr)memory + offset);
      return status == CUDA_SUCCESS && base == (CUdeviceptr)memory ? size : -status;
    }"""
    project.write("a.c", printing_in_c("size_around(99) + size_around(1 << 30)", sizes))
    assert project.run("a.c", "-lcuda").stdout == "-400\n"


LOADER = """#include <cuda.h>
int main(int, char** files) {
  CUcontext context; CUmodule module; CUfunction kernel;
  cuInit(0); cuCtxCreate(&context, 0, 0);
  if (cuModuleLoad(&module, files[1]) || cuModuleGetFunction(&kernel, module, files[2])) return 1;
  return cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0) || cuCtxDestroy(context);
}"""


def test_device_code_in_a_file_of_its_own(project, run):
    project.write("k.cu", 'extern "C" __global__ void plain() { printf("loaded\\n"); }\n__global__ void mangled() {}')
    project.cc(project.write("loader.cpp", LOADER), "-lcuda", "-o", "loader")
    for kind in ("ptx", "cubin", "fatbin"):
        project.cc(f"-{kind}", "k.cu")
        assert run(project / "loader", project / f"k.{kind}", "plain").stdout == "loaded\n"

    project.write("short.cubin", (project / "k.cubin").read_bytes()[:100])
    project.write("foreign.cubin", b"\x7fELF\2\1\1")
    for file, kernel, cause in [
        ("k.ptx", "mangled", 'it has _Z7mangledv, so declare that extern "C"'),
        ("short.cubin", "plain", "cut short"),
        ("foreign.cubin", "plain", "machine code for a GPU"),
    ]:
        assert cause in run(project / "loader", project / file, kernel, status=1).stderr


def test_facts_follow_the_code(project):
    project.write("own/deep.h", "template <int n> __device__ int inner(const int* p) { return p[n]; }")
    project.write(
        "a.cu",
        """#include "own/deep.h"
        __constant__ float table[3];
        __device__ int outer(const int* p) { return inner<2>(p); }
        __global__ void k(int* out) {
          __shared__ short tile[8][2];
          int scratch[4] = {tile[*out][0]};
          *out = outer(out) + scratch[out[1]];
        }""",
    )
    project.cc("--check", "-c", "a.cu")
    text = (project / "a.o").read_bytes().decode("latin-1").rpartition("// anywarp source facts")[2]
    records = {kind: [line.split("\t")[1:] for line in text.split("\n") if line[:3] == "//" + kind] for kind in "fnpv"}
    places = [None] + [[int(field) for field in place] for place in records["p"]]

    def chain(index):
        file, line, _, function, caller = places[index]
        own = f"{records['n'][function][0]} {Path(records['f'][file][0]).name}:{line}"
        return f"{own}, {chain(caller)}" if caller else own

    assert "inner deep.h:1, outer a.cu:3, k a.cu:7" in map(chain, range(1, len(places)))
    variables = {name: (kind, chain(int(place))) for _, _, name, kind, place in records["v"]}
    assert [variables[name] for name in ("table", "out", "tile", "scratch")] == [
        ("float[3]", " a.cu:2"),
        ("int *", "k a.cu:4"),
        ("short[8][2]", "k a.cu:5"),
        ("int[4]", "k a.cu:6"),
    ]


def test_library_stays_known_when_its_files_are_gone(project):
    project.write("vendored/cub/block/block_radix_rank.cuh", "__device__ inline int peek(int* p) { return *p; }")
    project.write("a.cu", printing("peek((int*)8)", "#include <cub/block/block_radix_rank.cuh>"))
    project.cc("a.cu", "-Ivendored")
    shutil.rmtree(project / "vendored")
    assert "at a.cu:2" in execute(project / "a.out", status=1).stderr


def test_macro_of_an_option_that_a_system_header_changes(project):
    project.write("a.cu", "static_assert(_XOPEN_SOURCE == 700);")
    assert project.cc("-c", "a.cu", "-D_XOPEN_SOURCE=600").stderr == ""


def test_host_that_calls_a_device_function_is_told(project):
    project.write(
        "a.cu", "__device__ int one() { return 1; }\nint main() { auto address = one; return address() - 1; }"
    )
    assert "host code has called the __device__ function one" in project.run("a.cu", status=1).stderr


def test_thread_index_on_the_host_compiles_but_does_not_link(project):
    project.write("a.cu", "__host__ __device__ int own() { return threadIdx.x; }\nint main() { return own(); }")
    project.cc("-c", "a.cu")
    assert "exist only in device code" in project.cc("a.o", status=125).stderr


@pytest.mark.parametrize(
    "text",
    [
        "int main() { return one(); }",
        "int main() { return sizeof(one()) + (one)(); }",
        "int main() { return sizeof(Functor{}()) + Functor{}(); }",
        "template <class T> int get() { return one(); } int main() { return get<int>(); }",
        "template <class T> __host__ __device__ int get() { return one(); } int main() { return get<int>(); }",
        "int main() { return [] { return one(); }(); }",
        "template <class F> auto get(F f) -> decltype(f()); __global__ void kernel() { get(Functor{}); }",
    ],
)
def test_call_across_sides_that_nvcc_refuses(project, text):
    start = "__device__ int one() { return 1; } struct Functor { __device__ int operator()() { return 1; } };\n"
    project.write("a.cu", start + text)
    assert "__ function" in project.cc("-c", "a.cu", status=125).stderr


def test_fast_compilation_unrolls_nothing_and_gives_the_same(project):
    project.write(
        "a.cu",
        """#include <cstdio>
        __global__ void sum(int start) {
          int parts[8], total = 0;
          _Pragma("unroll") for (int i = 0; i < 8; ++i) parts[i] = __shfl_sync(1, start + i, 0);
          for (int part : parts) total += part;
          printf("%d\\n", total);
        }
        int main() { sum<<<1, 1>>>(1); return cudaDeviceSynchronize(); }""",
    )
    for level, shuffles in (("0", 8), ("max", 1)):
        project.cc("-ptx", "-Ofc", level, "a.cu")
        assert (project / "a.ptx").read_text().count("shfl.sync.idx.b32") == shuffles
    assert project.run("-Ofc=max", "a.cu").stdout == "36\n"


def test_nvtx_serves_a_project_with_its_own_cccl(project):
    for header in ("cuda/std/detail/__config", "cuda/__cccl_config"):
        project.write(f"cccl/{header}", "#error of another version")
    project.write("a.cpp", '#include <nvtx3/nvtx3.hpp>\nint main() { nvtx3::scoped_range range("all"); }')
    project.cc("-Icccl", "-c", "a.cpp")
    assert (project / "a.o").exists()
