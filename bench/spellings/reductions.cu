#include "spellings.hpp"

using namespace spellings;

namespace {

constexpr int n = 1 << 20;

__global__ void halving(const float* in, float* sums) {
  __shared__ float partial[256];
  const int t = threadIdx.x;
  partial[t] = in[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) partial[t] += partial[t + step];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

__global__ void by_remainder(const float* in, float* sums) {
  extern __shared__ float partial[];
  const unsigned t = threadIdx.x;
  partial[t] = in[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    if (t % (2 * step) == 0) partial[t] += partial[t + step];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

__global__ void by_stride(const float* in, float* sums) {
  extern __shared__ float partial[];
  partial[threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
  __syncthreads();
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    if (const unsigned at = 2 * step * threadIdx.x; at < blockDim.x) partial[at] += partial[at + step];
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

__global__ void by_shuffles(const float* in, float* sums) {
  __shared__ float partial[8];
  float sum = in[blockIdx.x * blockDim.x + threadIdx.x];
  for (int step = warpSize / 2; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (unsigned warp = 1; warp < blockDim.x / 32; ++warp) sum += partial[warp];
  sums[blockIdx.x] = sum;
}

const Job sum("sum", [] {
  float *in = random_floats(n), *sums = zeros(n / 256);
  const auto on_host = [=] {
    for (int block = 0; block < n / 256; ++block) {
      float sum = 0;
      for (int i = 0; i < 256; ++i) sum += in[block * 256 + i];
      sums[block] = sum;
    }
  };
  compare(sums, n / 256, on_host,
          {{"halving", [=] { halving<<<n / 256, 256>>>(in, sums); }},
           {"remainder", [=] { by_remainder<<<n / 256, 256, 1024>>>(in, sums); }},
           {"stride", [=] { by_stride<<<n / 256, 256, 1024>>>(in, sums); }},
           {"shuffles", [=] { by_shuffles<<<n / 256, 256>>>(in, sums); }}});
});

__global__ void two_barriers(const float* in, float* out) {
  __shared__ float sums[256];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  sums[t] = in[i];
  __syncthreads();
  for (int step = 1; step < static_cast<int>(blockDim.x); step *= 2) {
    const float earlier = t >= step ? sums[t - step] : 0;
    __syncthreads();
    sums[t] += earlier;
    __syncthreads();
  }
  out[i] = sums[t];
}

__global__ void up_and_down(const float* in, float* out) {
  __shared__ float sums[256];
  const int t = threadIdx.x, size = 2 * blockDim.x, i = blockIdx.x * size + t;
  sums[t] = in[i];
  sums[t + blockDim.x] = in[i + blockDim.x];
  for (int step = 1; step < size; step *= 2) {
    __syncthreads();
    if (const int at = 2 * step * (t + 1) - 1; at < size) sums[at] += sums[at - step];
  }
  for (int step = size / 4; step > 0; step /= 2) {
    __syncthreads();
    if (const int at = 2 * step * (t + 1) - 1; at + step < size) sums[at + step] += sums[at];
  }
  __syncthreads();
  out[i] = sums[t];
  out[i + blockDim.x] = sums[t + blockDim.x];
}

__global__ void scan_by_shuffles(const float* in, float* out) {
  __shared__ float totals[8];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32, i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = in[i];
  for (int step = 1; step < 32; step *= 2) {
    if (const float earlier = __shfl_up_sync(~0U, sum, step); lane >= step) sum += earlier;
  }
  if (lane == 31) totals[warp] = sum;
  __syncthreads();
  for (int earlier = 0; earlier < warp; ++earlier) sum += totals[earlier];
  out[i] = sum;
}

const Job scan("scan", [] {
  float *in = random_floats(n), *out = zeros(n);
  const auto on_host = [=] {
    for (int start = 0; start < n; start += 256) {
      float sum = 0;
      for (int i = start; i < start + 256; ++i) out[i] = sum += in[i];
    }
  };
  compare(out, n, on_host,
          {{"two_barriers", [=] { two_barriers<<<n / 256, 256>>>(in, out); }},
           {"up_and_down", [=] { up_and_down<<<n / 256, 128>>>(in, out); }},
           {"shuffles", [=] { scan_by_shuffles<<<n / 256, 256>>>(in, out); }}});
});

__global__ void in_global(const unsigned* in, unsigned* counts, int count) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    atomicAdd(&counts[in[i]], 1);
}

__global__ void in_shared(const unsigned* in, unsigned* counts, int count) {
  __shared__ unsigned bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    atomicAdd(&bins[in[i]], 1);
  __syncthreads();
  atomicAdd(&counts[threadIdx.x], bins[threadIdx.x]);
}

const Job histogram("histogram", [] {
  unsigned *in = random_integers(n, 256), *counts = random_integers(256, 1);
  float* out = zeros(256);
  const auto counted = [=](auto work) {
    return [=] {
      work();
      cudaDeviceSynchronize();
      for (int bin = 0; bin < 256; ++bin) out[bin] = counts[bin], counts[bin] = 0;
    };
  };
  const auto on_host = [=] {
    for (int i = 0; i < n; ++i) ++counts[in[i]];
  };
  compare(out, 256, counted(on_host),
          {{"global", counted([=] { in_global<<<n / 256, 256>>>(in, counts, n); })},
           {"global_grid_stride", counted([=] { in_global<<<64, 256>>>(in, counts, n); })},
           {"shared", counted([=] { in_shared<<<64, 256>>>(in, counts, n); })}});
});

}  // namespace
