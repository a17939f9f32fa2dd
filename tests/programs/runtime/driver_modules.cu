// Contexts, and PTX that is loaded or linked while the program runs.
// options: -lcuda
// stderr: the module has no kernel named absent
#include <cuda.h>

#include <cstring>
#include <string>

#include "driver.cuh"

const std::string header = ".version 8.0\n.target sm_70\n.address_size 64\n";
const std::string caller = header + R"(
.extern .func (.param .b32 result) factor();
.visible .global .align 4 .u32 offset = 5;
.visible .entry scale(.param .u32 base, .param .u64 out) {
  .reg .b32 %r<6>;
  .reg .b64 %d<3>;
  { .param .b32 got; call.uni (got), factor, (); ld.param.b32 %r0, [got]; }
  ld.param.u32 %r1, [base];
  ld.param.u64 %d0, [out];
  ld.global.u32 %r2, [offset];
  mov.u32 %r3, %tid.x;
  add.u32 %r4, %r1, %r2;
  mad.lo.u32 %r5, %r3, %r0, %r4;
  mad.wide.u32 %d1, %r3, 4, %d0;
  st.u32 [%d1], %r5;
  ret;
})";

CUmodule link_with_factor(int factor) {
  const std::string callee = header + ".visible .func (.param .b32 result) factor() { st.param.b32 [result], " +
                             std::to_string(factor) + "; ret; }";
  CUlinkState link;
  DRIVER(cuLinkCreate(0, nullptr, nullptr, &link));
  for (const std::string& text : {caller, callee})
    DRIVER(cuLinkAddData(link, CU_JIT_INPUT_PTX, (void*)text.c_str(), text.size() + 1, "part", 0, nullptr, nullptr));
  void* image;
  size_t bytes;
  CUmodule module;
  DRIVER(cuLinkComplete(link, &image, &bytes));
  DRIVER(cuModuleLoadData(&module, image));
  DRIVER(cuLinkDestroy(link));
  return module;
}

void print_values(const char* label, CUdeviceptr values) {
  unsigned host[4];
  DRIVER(cuMemcpyDtoH(host, values, sizeof host));
  printf("%s: %u %u %u %u\n", label, host[0], host[1], host[2], host[3]);
}

void test_modules() {
  CUmodule tens = link_with_factor(10), hundreds = link_with_factor(100), broken;
  CUfunction by_ten, by_hundred, absent;
  CUdeviceptr out, offset;
  size_t bytes;
  DRIVER(cuModuleGetFunction(&by_ten, tens, "scale"));
  DRIVER(cuModuleGetFunction(&by_hundred, hundreds, "scale"));
  DRIVER(cuModuleGetGlobal(&offset, &bytes, hundreds, "offset"));
  DRIVER(cuMemsetD32(offset, 7, 1));
  DRIVER(cuMemAlloc(&out, 16));
  printf("the variable has %zu bytes\n", bytes);

  unsigned base = 1000;
  void* arguments[] = {&base, &out};
  DRIVER(cuLaunchKernel(by_ten, 1, 1, 1, 4, 1, 1, 0, nullptr, arguments, nullptr));
  print_values("tens", out);
  struct {
    unsigned base;
    CUdeviceptr out;
  } packed = {2000, out};
  size_t packed_bytes = sizeof packed;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &packed_bytes,
                   CU_LAUNCH_PARAM_END};
  DRIVER(cuModuleUnload(tens));
  DRIVER(cuLaunchKernel(by_hundred, 1, 1, 1, 4, 1, 1, 0, nullptr, nullptr, extra));
  print_values("hundreds", out);

  int grid, block;
  DRIVER(cuOccupancyMaxPotentialBlockSize(&grid, &block, by_hundred, nullptr, 0, 200));
  printf("best block of up to 200: %d\n", block);

  show("both kinds of arguments", cuLaunchKernel(by_hundred, 1, 1, 1, 4, 1, 1, 0, nullptr, arguments, extra));
  show("too large a block", cuLaunchKernel(by_hundred, 1, 1, 1, 2048, 1, 1, 0, nullptr, arguments, nullptr));
  show("no such kernel", cuModuleGetFunction(&absent, hundreds, "absent"));
  show("no such variable", cuModuleGetGlobal(&offset, nullptr, hundreds, "absent"));
  show("no such file", cuModuleLoad(&broken, "absent.ptx"));
  show("no device code", cuModuleLoadData(&broken, "some other text"));
  char log[200] = "";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log, (void*)sizeof log};
  show("bad PTX", cuModuleLoadDataEx(&broken, (header + ".entry (").c_str(), 2, options, values));
  printf("the log says why: %d\n", strlen(log) > 10);
}

void test_library() {
  const std::string text = header + ".visible .const .u32 answer = 42;\n.visible .entry idle() { ret; }";
  CUlibrary library;
  CUkernel kernel;
  CUdeviceptr answer;
  unsigned value;
  DRIVER(cuLibraryLoadData(&library, text.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  DRIVER(cuLibraryGetKernel(&kernel, library, "idle"));
  DRIVER(cuLaunchKernel((CUfunction)kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  DRIVER(cuLibraryGetGlobal(&answer, nullptr, library, "answer"));
  DRIVER(cuMemcpyDtoH(&value, answer, sizeof value));
  printf("the library's constant: %u\n", value);
  DRIVER(cuLibraryUnload(library));
}

int main() {
  CUcontext outer, inner, current;
  CUdeviceptr kept, lost;
  DRIVER(cuInit(0));
  DRIVER(cuCtxCreate(&outer, nullptr, 0, 0));
  DRIVER(cuMemAlloc(&kept, 64));
  DRIVER(cuCtxCreate(&inner, nullptr, 0, 0));
  DRIVER(cuMemAlloc(&lost, 64));
  test_modules();
  test_library();
  DRIVER(cuCtxDestroy(inner));
  DRIVER(cuCtxGetCurrent(&current));
  printf("the outer context is current again: %d\n", current == outer);
  show("its memory", cuMemFree(kept));
  show("the destroyed one's memory", cuMemFree(lost));
  DRIVER(cuCtxDestroy(outer));
}
