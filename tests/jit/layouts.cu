// Kernels whose lanes are laid out in other ways than a warp at a time, or that move several elements for each lane.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "launch.cuh"

// The block is one gang, and its shared memory is variables.
KERNEL(scan_in_steps) {
  __shared__ float sums[1024];
  const int t = threadIdx.x, size = blockDim.x;
  sums[t] = global_x() < n ? in[global_x()] : 0;
  for (int step = 1; step < size; step *= 2) {
    __syncthreads();
    const float earlier = t >= step ? sums[t - step] : 0;
    __syncthreads();
    if (t != m) sums[t] += earlier;
  }
  __syncthreads();
  out[global_x()] = sums[size - 1 - t];
}

KERNEL(bitonic_sort) {
  __shared__ float keys[64];
  const unsigned t = threadIdx.x;
  keys[t] = in[global_x() + m];
#pragma unroll
  for (unsigned run = 2; run <= 64; run *= 2) {
#pragma unroll
    for (unsigned step = run / 2; step > 0; step /= 2) {
      __syncthreads();
      const unsigned other = t ^ step;
      if (other < t) continue;
      if (const float a = keys[t], b = keys[other]; (a > b) == ((t & run) == 0)) keys[t] = b, keys[other] = a;
    }
  }
  __syncthreads();
  out[global_x()] = keys[t];
}

// Its last steps count on a warp's lanes being in step, and some warps have left by then.
KERNEL(doubles_then_shuffles) {
  extern __shared__ double partial[];
  const unsigned t = threadIdx.y * blockDim.x + threadIdx.x, size = blockDim.x * blockDim.y;
  partial[t] = in[blockIdx.x * size + t] * 0.1;
  for (unsigned half = size / 2; half >= 32; half /= 2) {
    __syncthreads();
    if (t < half) partial[t] += partial[t + half];
  }
  __syncthreads();
  if (t >= 64 || blockIdx.x == unsigned(m)) return;
  double sum = partial[t];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
  out[blockIdx.x * 64 + t] = sum + __popc(__ballot_sync(~0U, partial[t] > 0.2));
}

KERNEL(counted_votes) {
  int total = 0;
  for (int round = 0; round < 4; ++round) total += __syncthreads_count(in[global_x() + round * n] > 0.5f);
  out[global_x()] = total;
}

// Lanes follow threadIdx.y.
KERNEL(x_is_row) {
  const int row = global_x() + threadIdx.z * m, column = global_y();
  if (global_x() >= m || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += in[row * n + k] * in[k * n + column];
  out[row * n + column] = sum;
}

KERNEL(wide_flat_index) {
  const size_t i = global_x() + (size_t(m) << 30), row = i / size_t(n), column = i % size_t(n);
  const long long negative = -(long long)i / (long long)(n + threadIdx.x % 2);
  out[global_x()] = in[row % 1000] + in[column] + in[global_x() / 300] * in[global_x() % 300] + negative % 1001;
}

KERNEL(common_divisor) {
  const unsigned near_multiple = global_x() / 3 * 2654435761u / (n ? n : 1) * n + global_x() % 3 - 1;
  const unsigned a = global_x() < 8 ? 0x7ffffffc + global_x() : near_multiple;
  int results[4];
  asm("div.u32 %0, %4, %5; rem.u32 %1, %4, %5; div.s32 %2, %4, %5; rem.s32 %3, %4, %5;"
      : "=&r"(results[0]), "=&r"(results[1]), "=&r"(results[2]), "=&r"(results[3])
      : "r"(a), "r"(n));
  for (int i = 0; i < 4; ++i) out[4 * global_x() + i] = __int_as_float(results[i]);
}

// With m from -9 to 9 the stores meet the loads of other rounds.
KERNEL(own_rows) {
  float* row = out + 16 + global_x() * 100;
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += in[global_x() * n + i] * in[i];
  for (int i = 0; i < n; ++i) row[i + m] = row[i] * 0.5f + sum;
  for (int i = 0; i < n - int(threadIdx.x % 3); ++i) {
    row[i] = expf(row[i + m]);
    sum += row[i + m];
  }
  float* volatile total = row + 3 + m;
  float* const same = total;
  for (int i = 0; i < n; ++i) *same += row[i];
  row[80] = sum;
}

template <class Element>
__device__ void copy_own_row(const float* in, float* out, int n, int m) {
  const Element* from = reinterpret_cast<const Element*>(in) + global_x() * n;
  Element* to = reinterpret_cast<Element*>(out) + global_x() * n;
  __syncwarp();  // Or its threads would run one at a time.
  if (global_x() % 7 == m) return;
  for (int i = 0; i < n; ++i) to[i] = from[i] + Element(i);
}
KERNEL(rows_of_bytes) { copy_own_row<unsigned char>(in, out, n, m); }
KERNEL(rows_of_shorts) { copy_own_row<short>(in, out, n, m); }
KERNEL(rows_of_longs) { copy_own_row<unsigned long long>(in, out, n, m); }

template <class Record>
__device__ void permute_records(const float* in, float* out, int n, int m) {
  const unsigned i = global_x();
  if (i % 5 == unsigned(m)) return;
  Record record = reinterpret_cast<const Record*>(in)[i * i * n % 4096];
  record.x += record.y;
  __syncwarp(__activemask());
  reinterpret_cast<Record*>(out)[i * (2 * n + 1) % 4096] = record;
}
KERNEL(float4_records) { permute_records<float4>(in, out, n, m); }
KERNEL(float3_records) { permute_records<float3>(in, out, n, m); }
KERNEL(long2_records) { permute_records<ulonglong2>(in, out, n, m); }
KERNEL(short4_records) { permute_records<ushort4>(in, out, n, m); }
KERNEL(char2_records) { permute_records<uchar2>(in, out, n, m); }

// Any bits, so that products overflow, underflow and tie.
template <class Pair>
__device__ void multiply_add_pairs(float* out, int n) {
  const auto draw = [&](unsigned which) {
    unsigned bits = (global_x() * 3 + which + n * 1000003) * 2654435761u;
    bits = (bits ^ bits >> 15) * 0x85ebca6bu & (n % 2 ? 0xffe1ffe1 : ~0u);
    return reinterpret_cast<Pair&>(bits);
  };
  reinterpret_cast<Pair*>(out)[2 * global_x()] = __hfma2(draw(0), draw(1), draw(2));
  reinterpret_cast<Pair*>(out)[2 * global_x() + 1] = __hmul2(draw(0), __hsub2(draw(1), draw(2)));
}
KERNEL(half_pairs) { multiply_add_pairs<__half2>(out, n); }
KERNEL(brain_pairs) { multiply_add_pairs<__nv_bfloat162>(out, n); }

int main() {
  fill_input();
  for (const int block : {100, 256}) {
    for (const int n : {130, 1024}) LAUNCH(scan_in_steps, 3, block, n, 40);
  }
  LAUNCH(bitonic_sort, 3, 64, 0, 1);
  for (const dim3 block : {dim3(128), dim3(16, 32)}) LAUNCH(doubles_then_shuffles, 3, block, 0, 1);
  LAUNCH(counted_votes, 2, 128, 77, 0);
  for (const int n : {16, 45}) {
    LAUNCH(x_is_row, {3, 3}, {16, 16}, n, 37);
    LAUNCH(x_is_row, {8, 4}, {5, 12, 2}, n, 37);
  }
  for (const int n : {7, 640}) {
    for (const int m : {0, 2, 9}) LAUNCH(wide_flat_index, 8, 256, n, m);
  }
  for (const int n : {0, 1, -1, 3, -49, 65537, 0x7fffffff, -0x7fffffff - 1}) LAUNCH(common_divisor, 32, 256, n, 0);
  for (const int n : {1, 8, 21, 64}) {
    for (const int m : {-9, -8, -7, -1, 0, 1, 7, 8}) LAUNCH(own_rows, 3, 70, n, m);
    LAUNCH(rows_of_bytes, 3, 64, n, 2);
    LAUNCH(rows_of_shorts, 3, 64, n, 2);
    LAUNCH(rows_of_longs, 3, 64, n, 9);
  }
  for (const int m : {2, 9}) {
    LAUNCH(float4_records, 9, 96, 17, m);
    LAUNCH(float3_records, 9, 96, 17, m);
    LAUNCH(long2_records, 9, 96, 17, m);
    LAUNCH(short4_records, 9, 96, 17, m);
    LAUNCH(char2_records, 9, 96, 17, m);
  }
  for (int n = 0; n < 8; ++n) {
    LAUNCH(half_pairs, 128, 256, n, 0);
    LAUNCH(brain_pairs, 128, 256, n, 0);
  }
}
