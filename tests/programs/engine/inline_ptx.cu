// Inline PTX: lop3, prmt, bit fields, carry chains, oversized shifts, lane registers, local labels and shared
// addresses.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "../support.cuh"

constexpr int kRows = 21, kThreads = 96;
__global__ void evaluate(unsigned* out) {
  __shared__ unsigned stage[kThreads];
  unsigned t = threadIdx.x, a = 0x9e3779b9u * (t + 1), b = t % 5 ? 0x85ebca6bu * t : ~a, c = a >> 7 ^ b, r[kRows];
  unsigned pos = t % 40, len = t * 7 % 37;
  asm("lop3.b32 %0, %1, %2, %3, 0xe8;" : "=r"(r[0]) : "r"(a), "r"(b), "r"(c));
  asm("lop3.b32 %0, %1, %2, %3, 0x1d;" : "=r"(r[1]) : "r"(a), "r"(b), "r"(c));
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(r[2]) : "r"(a), "r"(b), "r"(c));
  asm("prmt.b32.f4e %0, %1, %2, %3;" : "=r"(r[3]) : "r"(a), "r"(b), "r"(t));
  asm("prmt.b32.rc16 %0, %1, %2, %3;" : "=r"(r[4]) : "r"(a), "r"(b), "r"(t));
  asm("bfe.u32 %0, %1, %2, %3;" : "=r"(r[5]) : "r"(a), "r"(pos), "r"(len));
  asm("bfe.s32 %0, %1, %2, %3;" : "=r"(r[6]) : "r"(a), "r"(pos), "r"(len));
  asm("bfi.b32 %0, %1, %2, %3, %4;" : "=r"(r[7]) : "r"(a), "r"(b), "r"(pos), "r"(len));
  asm("bfind.s32 %0, %1;" : "=r"(r[8]) : "r"((int)a >> t % 32));
  r[9] = a;
  r[10] = b;
  r[11] = c;
  asm("add.cc.u32 %0, %0, %3;\n\taddc.cc.u32 %1, %1, %4;\n\taddc.u32 %2, %2, 0;"
      : "+r"(r[9]), "+r"(r[10]), "+r"(r[11])
      : "r"(c * 3), "r"(a + t % 2));
  r[12] = t;
  r[13] = b;
  asm("sub.cc.u32 %0, %0, %2;\n\tsubc.u32 %1, %1, 1;" : "+r"(r[12]), "+r"(r[13]) : "r"(pos * 2));
  asm("shl.b32 %0, %1, %2;" : "=r"(r[14]) : "r"(a), "r"(t));
  asm("shr.s32 %0, %1, %2;" : "=r"(r[15]) : "r"(a), "r"(t));
  asm("mov.u32 %0, %%laneid;" : "=r"(r[16]));
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(r[17]));
  asm("{\n\t.reg .pred more;\n\t.reg .u32 left, sum;\n\tmov.u32 left, %1;\n\tmov.u32 sum, 0;\n"
      "AGAIN:\n\tadd.u32 sum, sum, left;\n\tsetp.ne.u32 more, left, 0;\n\tsub.u32 left, left, 1;\n\t"
      "@more bra AGAIN;\n\tmov.u32 %0, sum;\n}"
      : "=r"(r[18])
      : "r"(pos));
  asm("add.sat.s32 %0, %1, %2;" : "=r"(r[19]) : "r"(a), "r"(b));
  unsigned base = (unsigned)__cvta_generic_to_shared(stage);
  asm volatile("st.shared.u32 [%0], %1;" ::"r"(base + 4 * t), "r"(a) : "memory");
  asm volatile("bar.sync 1, 96;" ::: "memory");
  asm volatile("ld.shared.u32 %0, [%1];" : "=r"(r[20]) : "r"(base + 4 * (kThreads - 1 - t)) : "memory");
  for (int k = 0; k < kRows; ++k) out[k * kThreads + t] = r[k];
}

int main() {
  unsigned* out = zeros<unsigned>(kRows * kThreads);
  evaluate<<<1, kThreads>>>(out);
  finish();
  for (int k = 0; k < kRows; ++k) {
    std::vector<unsigned> h = to_host(out + k * kThreads, kThreads);
    printf("row %d: %08x %08x %08x\n", k, h[3], h[70], digest(h));
  }
  CHECK(cudaFree(out));
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
