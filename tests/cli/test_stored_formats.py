"""Executables that a release has built must run with every later release. Add to this file; never change it."""

import struct
from pathlib import Path

from harness import BUILD, execute

PTX = b""".version 8.7
.target sm_80
.address_size 64
.visible .entry answer(.param .u64 out) {
  .reg .b64 %rd<2>;
  ld.param.u64 %rd1, [out];
  st.u32 [%rd1], 42;
  ret;
}
"""

# What clang's host pass writes, spelled out, so that no header of today's is involved.
HOST = """
#include <stdio.h>
struct dim3 { unsigned x, y, z; } one = {1, 1, 1};
void** __cudaRegisterFatBinary(void*);
void __cudaRegisterFunction(void**, void*, const char*, const char*, int, void*, void*, void*, void*, void*);
void __cudaRegisterFatBinaryEnd(void**);
int cudaLaunchKernel(void*, struct dim3, struct dim3, void**, size_t, void*);
int cudaMalloc(void**, size_t);
int cudaMemcpy(void*, void*, size_t, int);
_Alignas(8) static const unsigned char container[] = {BYTES};
static struct { int magic, version; const void *data, *unused; } wrapper = {0x466243b1, 1, container};
static void stub(void) {}
int main(void) {
  void** module = __cudaRegisterFatBinary(&wrapper);
  __cudaRegisterFunction(module, stub, "answer", "answer", -1, 0, 0, 0, 0, 0);
  __cudaRegisterFatBinaryEnd(module);
  void *out, *arguments[] = {&out};
  int result = 0;
  cudaMalloc(&out, 4);
  if (cudaLaunchKernel(stub, one, one, arguments, 0, 0) != 0) return 3;
  cudaMemcpy(&result, out, 4, 2);
  printf("%d\\n", result);
}
"""

# A program allots these, and the runtime fills or reads them.
STRUCT_SIZES = {
    "cudaDeviceProp": 1048,
    "cudaFuncAttributes": 144,
    "cudaPointerAttributes": 64,
    "cudaMemcpy3DParms": 160,
    "cudaKernelNodeParams": 56,
    "cudaResourceDesc": 72,
    "cudaTextureDesc": 72,
    "cudaMemPoolProps": 88,
}


def container(version, sections):
    data = b"anywarp\0" + struct.pack("<II", version, len(sections))
    for kind, text in sections:
        data += struct.pack("<IIQ", kind, 0, len(text)) + text + bytes(-len(text) % 8)
    return data


def link(project, data):
    project.write("a.c", HOST.replace("BYTES", ",".join(map(str, data))))
    libraries = BUILD / "lib"
    execute("gcc", "a.c", libraries / "libanywarp_runtime.so.1", f"-Wl,-rpath,{libraries}", cwd=project.folder)
    return project / "a.out"


def test_version_1_runs_and_unknown_sections_are_skipped(project, engine):
    executable = link(project, container(1, [(999, b"from a later release"), (1, PTX)]))
    assert "[libanywarp_runtime.so.1]" in execute("readelf", "-d", executable).stdout
    assert execute(executable, engine=engine).stdout == "42\n"


def test_later_version_asks_for_a_newer_anywarp(project):
    assert "newer anywarp" in execute(link(project, container(1000, [(1, PTX)])), status=3).stderr


def test_cc_writes_version_1(project):
    project.write("a.cu", "__global__ void kernel() {}")
    project.cc("-c", "a.cu")
    project.cc("-ptx", "a.cu")
    assert container(1, [(1, (project / "a.ptx").read_bytes())]) in (project / "a.o").read_bytes()


def test_ptx_past_the_limit_is_refused_unread(project):
    data = container(1, [(1, PTX)]).replace(struct.pack("<Q", len(PTX)), struct.pack("<Q", 2 << 30))
    assert "2.0 GiB of PTX: the limit is 1.0 GiB" in execute(link(project, data), status=3).stderr


def test_a_query_of_the_device_reads_only_the_start_of_the_ptx(project):
    """A program with much device code would pay for all of it at each query. Here a part of it cannot be read."""
    data = container(1, [(1, PTX + b" " * 262144)])
    start = HOST.partition("  void *out")[0].replace("BYTES", ",".join(map(str, data)))
    query = """int major = 0;
      if (mprotect((void*)(((size_t)container + 131072) & -65536), 65536, PROT_NONE) != 0) return 2;
      return cudaDeviceGetAttribute(&major, 75, 0) != 0 || major != 8;
    }"""
    project.write("a.c", "#include <sys/mman.h>\nint cudaDeviceGetAttribute(int*, int, int);\n" + start + query)
    libraries = BUILD / "lib"
    execute("gcc", "a.c", libraries / "libanywarp_runtime.so.1", f"-Wl,-rpath,{libraries}", cwd=project.folder)
    execute(project / "a.out")


def test_released_functions_stay():
    """A release adds its new names to released_functions.txt."""
    released = set((Path(__file__).parent / "released_functions.txt").read_text().split())
    for library in ("runtime", "cublas", "cublasLt", "cufft", "curand", "nvrtc", "mpi"):
        listing = execute("nm", "-D", "--defined-only", "-j", BUILD / f"lib/libanywarp_{library}.so.1").stdout
        released -= set(listing.split())
    assert released == set()


def test_released_structs_keep_their_size(project):
    checks = [f'_Static_assert(sizeof(struct {name}) == {size}, "{name}");' for name, size in STRUCT_SIZES.items()]
    project.write("a.c", "#include <cuda_runtime_api.h>\n" + "\n".join(checks))
    project.cc("-c", "a.c")
