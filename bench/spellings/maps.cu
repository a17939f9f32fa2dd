#include "spellings.hpp"

using namespace spellings;

namespace {

constexpr int n = 1 << 20;

template <class Index>
__global__ void one_each(const float* x, float* y, Index count) {
  const Index i = static_cast<Index>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < count) y[i] += 2 * x[i];
}

template <class Index>
__global__ void grid_stride(const float* x, float* y, Index count) {
  for (Index i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) y[i] += 2 * x[i];
}

__global__ void in_fours(const float4* x, float4* y, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const float4 a = x[i], b = y[i];
  y[i] = {b.x + 2 * a.x, b.y + 2 * a.y, b.z + 2 * a.z, b.w + 2 * a.w};
}

__global__ void own_run(const float* x, float* y, int count, int run) {
  const int first = (blockIdx.x * blockDim.x + threadIdx.x) * run;
  for (int i = first; i < min(first + run, count); ++i) y[i] += 2 * x[i];
}

const Job map("map", [] {
  const float* x = random_floats(n);
  float* y = zeros(n);
  const auto on_host = [=] {
    for (int i = 0; i < n; ++i) y[i] += 2 * x[i];
  };
  compare(
      y, n, on_host,
      {{"int", [=] { one_each<<<n / 256, 256>>>(x, y, n); }},
       {"size_t", [=] { one_each<size_t><<<n / 256, 256>>>(x, y, n); }},
       {"blocks_of_100", [=] { one_each<<<n / 100 + 1, 100>>>(x, y, n); }},
       {"blocks_of_1", [=] { one_each<<<n, 1>>>(x, y, n); }},
       {"grid_stride", [=] { grid_stride<<<64, 256>>>(x, y, n); }},
       {"grid_stride_size_t", [=] { grid_stride<size_t><<<64, 256>>>(x, y, n); }},
       {"float4",
        [=] { in_fours<<<n / 1024, 256>>>(reinterpret_cast<const float4*>(x), reinterpret_cast<float4*>(y), n / 4); }},
       {"own_run", [=] { own_run<<<n / 64 / 256, 256>>>(x, y, n, 64); }}});
});

}  // namespace
