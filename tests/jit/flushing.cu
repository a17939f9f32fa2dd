// Built with --use_fast_math. The operands lie on both sides of the least normal number, and their products do too.
#include <cuda_fp16.h>

#include "launch.cuh"

__device__ float draw(unsigned which, int n) {
  unsigned bits = (global_x() * 4 + which + n * 1000003) * 2654435761u;
  bits = (bits ^ bits >> 15) * 0x85ebca6bu;
  const unsigned exponents[] = {0, 0, 1, 1, 2, 63, 64, 126, 127, 127, 128, 255};
  const unsigned fractions[] = {0, 0x7fffff, 1, bits >> 8 & 0x7fffff};
  return __uint_as_float((bits & 0x80000000) | exponents[bits % 12] << 23 | fractions[bits >> 5 & 3]);
}

// These constants are known only once the block's size and the lane are.
__device__ void compute(float* out, int n) {
  const float a = draw(0, n), b = draw(1, n), c = draw(2, n), one = blockDim.x / 64, zero = -float(blockDim.y - 1);
  const float results[] = {a * b,         fmaf(a, b, c), a - c,
                           a * one,       a + zero,      a / b,
                           a > b ? a : b, fmaxf(a, c),   a * (threadIdx.x < 40 ? 1.0f : b),
                           -(a * c),      __expf(a) * c, __logf(b) + a,
                           tanhf(a),      floorf(a * b), powf(a, b),
                           __cosf(a) * b};
  for (int i = 0; i < 16; ++i) out[16 * global_x() + i] = results[i];
}

KERNEL(in_hardware) { compute(out, n); }

KERNEL(beside_doubles) {
  compute(out, n);
  const double tiny = draw(3, n) * 1e-300 * 1e-10;
  out[16 * global_x() + 15] = __int_as_float(__double2hiint(tiny + tiny)) + 0 * __sinf(draw(3, n));
}

// Products of halves and integers need no flush, until they are multiplied round after round.
KERNEL(from_halves) {
  const float half = __ushort_as_half(global_x() * 37 % 0x1000 + n);
  float sum = 0, product = half;
  for (int i = 0; i < m; ++i) {
    sum += half * half * float(i - 3);
    product *= half;
    out[16 * global_x() + 1 + i] = product;
  }
  out[16 * global_x()] = double(__shfl_xor_sync(~0U, sum, 1) * 0x1p-90f) * 1e30;
}

// The atomic is a call, and keeps subnormals in shared memory.
KERNEL(calls_out) {
  __shared__ float sums[64];
  sums[threadIdx.x] = draw(0, n);
  atomicAdd(&sums[threadIdx.x], draw(1, n));
  out[2 * global_x()] = sums[threadIdx.x];
  out[2 * global_x() + 1] = sums[threadIdx.x] * draw(2, n);
}

KERNEL(signs_of_roots) {
  const float a = draw(0, n), b = draw(1, n);
  const float results[] = {copysignf(b, sqrtf(a)), copysignf(sqrtf(b), a), fabsf(sqrtf(a * b)), -fabsf(rsqrtf(a))};
  for (int i = 0; i < 4; ++i) out[4 * global_x() + i] = results[i];
}

int main() {
  fill_input();
  for (int n = 0; n < 4; ++n) {
    LAUNCH(in_hardware, 64, 64, n, 0);
    LAUNCH(beside_doubles, 64, 64, n, 0);
    LAUNCH(from_halves, 64, 64, n, 12);
    LAUNCH(signs_of_roots, 64, 64, n, 0);
    LAUNCH(calls_out, 64, 64, n, 0);
  }
}
