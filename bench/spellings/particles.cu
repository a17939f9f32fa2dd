#include <cmath>

#include "spellings.hpp"

using namespace spellings;

namespace {

constexpr int bodies = 1024;

struct Body {
  float x, y, z, mass, vx, vy, vz;
};

template <class Point>
__host__ __device__ float pull_along_x(const Point& on, const Point& from) {
  const float dx = from.x - on.x, dy = from.y - on.y, dz = from.z - on.z;
  const float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + 0.01F);
  return dx * inverse * inverse * inverse;
}

__global__ void as_structs(const Body* all, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int j = 0; j < n; ++j) {
    if (j != i) sum += pull_along_x(all[i], all[j]);
  }
  out[i] = sum;
}

__global__ void as_arrays(const float* x, const float* y, const float* z, float* out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    float sum = 0;
    for (int j = 0; j < n; ++j) sum += pull_along_x(float3{x[i], y[i], z[i]}, float3{x[j], y[j], z[j]});
    out[i] = sum;
  }
}

__global__ void from_tiles(const Body* all, float* out, int n) {
  extern __shared__ Body tile[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const Body own = all[i];
  float sum = 0;
  for (int start = 0; start < n; start += blockDim.x) {
    tile[threadIdx.x] = all[start + threadIdx.x];
    __syncthreads();
    for (unsigned j = 0; j < blockDim.x; ++j) sum += pull_along_x(own, tile[j]);
    __syncthreads();
  }
  out[i] = sum;
}

const Job gravity("gravity", [] {
  const auto* all = reinterpret_cast<const Body*>(random_floats(bodies * 7));
  float *x = zeros(3 * bodies), *y = x + bodies, *z = y + bodies, *out = zeros(bodies);
  for (int i = 0; i < bodies; ++i) x[i] = all[i].x, y[i] = all[i].y, z[i] = all[i].z;
  const auto on_host = [=] {
    for (int i = 0; i < bodies; ++i) {
      float sum = 0;
      for (int j = 0; j < bodies; ++j) sum += pull_along_x(all[i], all[j]);
      out[i] = sum;
    }
  };
  compare(out, bodies, on_host,
          {{"structs", [=] { as_structs<<<bodies / 128, 128>>>(all, out, bodies); }},
           {"arrays", [=] { as_arrays<<<4, 128>>>(x, y, z, out, bodies); }},
           {"tiles", [=] { from_tiles<<<bodies / 128, 128, 128 * sizeof(Body)>>>(all, out, bodies); }}});
});

constexpr int side = 256, most_rounds = 256;

struct Complex {
  float real, imaginary;
  __host__ __device__ Complex squared_plus(Complex c) const {
    return {fmaf(real, real, fmaf(-imaginary, imaginary, c.real)), fmaf(2 * real, imaginary, c.imaginary)};
  }
  __host__ __device__ bool has_escaped() const { return fmaf(real, real, imaginary * imaginary) > 4; }
};

__host__ __device__ Complex point_at(int x, int y) { return {x * 0x1p-7F - 1.5F, y * 0x1p-7F - 1}; }

__host__ __device__ int rounds_to_escape(Complex c, int most) {
  int round = 0;
  for (Complex z{}; round < most && !z.has_escaped(); ++round) z = z.squared_plus(c);
  return round;
}

__global__ void by_condition(float* out, int n, int most) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  out[y * n + x] = rounds_to_escape(point_at(x, y), most);
}

__global__ void by_return(float* out, int n, int most) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const Complex c = point_at(i % n, i / n);
  Complex z{};
  for (int round = 0; round < most; ++round) {
    if (z.has_escaped()) return void(out[i] = round);
    z = z.squared_plus(c);
  }
  out[i] = most;
}

const Job fractal("fractal", [] {
  float* out = zeros(side * side);
  const auto on_host = [=] {
    for (int i = 0; i < side * side; ++i) out[i] = rounds_to_escape(point_at(i % side, i / side), most_rounds);
  };
  compare(out, side * side, on_host,
          {{"condition", [=] { by_condition<<<dim3(side / 16, side / 16), dim3(16, 16)>>>(out, side, most_rounds); }},
           {"blocks_of_8x8", [=] { by_condition<<<dim3(side / 8, side / 8), dim3(8, 8)>>>(out, side, most_rounds); }},
           {"return", [=] { by_return<<<side * side / 256, 256>>>(out, side, most_rounds); }}});
});

constexpr int points = 1 << 15, features = 16, centres = 8;

// A point's features lie side by side, or a whole array apart.
__host__ __device__ float least_distance(const float* point, int spacing, const float* centre, int count, int width) {
  float least = INFINITY;
  for (int each = 0; each < count; ++each, centre += width) {
    float distance = 0;
    for (int i = 0; i < width; ++i) distance += (point[i * spacing] - centre[i]) * (point[i * spacing] - centre[i]);
    if (distance < least) least = distance;
  }
  return least;
}

__global__ void point_after_point(const float* all, const float* centre, float* out, int count, int width) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = least_distance(all + i * width, 1, centre, count, width);
}

__global__ void feature_after_feature(const float* all, const float* centre, float* out, int count, int width) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = least_distance(all + i, gridDim.x * blockDim.x, centre, count, width);
}

const Job nearest_centre("nearest_centre", [] {
  float *all = random_floats(points * features), *columns = zeros(points * features), *out = zeros(points);
  const float* centre = random_floats(centres * features);
  for (int i = 0; i < points * features; ++i) columns[i % features * points + i / features] = all[i];
  const auto on_host = [=] {
    for (int i = 0; i < points; ++i) out[i] = least_distance(all + i * features, 1, centre, centres, features);
  };
  compare(
      out, points, on_host,
      {{"by_point", [=] { point_after_point<<<points / 256, 256>>>(all, centre, out, centres, features); }},
       {"by_feature", [=] { feature_after_feature<<<points / 256, 256>>>(columns, centre, out, centres, features); }}});
});

}  // namespace
