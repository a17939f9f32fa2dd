// rcp.approx has a GPU's bits for every significand, and at the exponents where it scales or flushes.
#include "../support.cuh"

constexpr unsigned significands = 1 << 23, threads = 1024;

// Each thread sums its results, with odd weights so that no error is lost.
__global__ void sum_reciprocals(unsigned top_bits, unsigned step, unsigned* sums) {
  for (unsigned i = threadIdx.x * step; i < significands; i += threads * step) {
    float kept, flushed;
    asm("rcp.approx.f32 %0, %1;" : "=f"(kept) : "f"(__uint_as_float(top_bits << 23 | i)));
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(flushed) : "f"(__uint_as_float(top_bits << 23 | i)));
    sums[threadIdx.x] += __float_as_uint(kept) * (2 * i + 1);
    sums[threads + threadIdx.x] += __float_as_uint(flushed) * (2 * i + 1);
  }
}

int main() {
  for (const unsigned exponent : {127, 0, 1, 2, 60, 252, 253, 254, 255})
    for (const unsigned sign : {0, 1}) {
      OnDevice<unsigned> sums(2 * threads);
      sum_reciprocals<<<1, threads>>>(sign << 8 | exponent, exponent == 127 && sign == 0 ? 1 : 251, sums);
      const std::vector<unsigned> values = sums.values();
      printf("sign %u, exponent %u: %08x %08x\n", sign, exponent, digest(&values[0], threads),
             digest(&values[threads], threads));
    }
}

// recorded: NVIDIA H100 80GB HBM3, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
