#include "spellings.hpp"

using namespace spellings;

namespace {

constexpr int side = 1024, depth = 96;

__host__ __device__ float smooth(const float* a, int w) { return 0.2F * (a[0] + a[-1] + a[1] + a[-w] + a[w]); }

__global__ void edge_first(const float* a, float* b, int w) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * w + x;
  if (x >= w || y >= w) return;
  if (x == 0 || y == 0 || x == w - 1 || y == w - 1) {
    b[i] = a[i];
  } else {
    b[i] = smooth(a + i, w);
  }
}

__global__ void inside_first(const float* a, float* b, int w) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * w + x;
  if (x > 0 && y > 0 && x < w - 1 && y < w - 1) {
    b[i] = smooth(a + i, w);
  } else if (x < w && y < w) {
    b[i] = a[i];
  }
}

__global__ void flat_index(const float* a, float* b, int w) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, x = i % w, y = i / w;
  if (y < w) b[i] = x == 0 || y == 0 || x == w - 1 || y == w - 1 ? a[i] : smooth(a + i, w);
}

struct View {
  float* data;
  size_t width;

  __device__ float& operator()(size_t y, size_t x) const { return data[y * width + x]; }
};

__global__ void through_views(View a, View b) {
  const size_t x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, w = a.width;
  if (x >= w || y >= w) return;
  const bool is_edge = x == 0 || y == 0 || x == w - 1 || y == w - 1;
  b(y, x) = is_edge ? a(y, x) : 0.2F * (a(y, x) + a(y, x - 1) + a(y, x + 1) + a(y - 1, x) + a(y + 1, x));
}

const Job stencil_2d("stencil_2d", [] {
  float *a = random_floats(side * side), *b = zeros(side * side);
  const auto on_host = [=] {
    for (int i = 0; i < side; ++i) {
      for (const int at : {i, i * side, i * side + side - 1, (side - 1) * side + i}) b[at] = a[at];
    }
    for (int y = 1; y < side - 1; ++y) {
      for (int i = y * side + 1; i < (y + 1) * side - 1; ++i) b[i] = smooth(a + i, side);
    }
  };
  const dim3 grid(side / 16, side / 16), block(16, 16);
  compare(b, side * side, on_host,
          {{"edge_first", [=] { edge_first<<<grid, block>>>(a, b, side); }},
           {"inside_first", [=] { inside_first<<<grid, block>>>(a, b, side); }},
           {"blocks_of_8x8", [=] { inside_first<<<dim3(side / 8, side / 8), dim3(8, 8)>>>(a, b, side); }},
           {"flat_index", [=] { flat_index<<<side * side / 256, 256>>>(a, b, side); }},
           {"views", [=] { through_views<<<grid, block>>>({a, side}, {b, side}); }}});
});

__host__ __device__ float laplacian(const float* a, int w) {
  return a[-1] + a[1] + a[-w] + a[w] + a[-w * w] + a[w * w] - 6 * a[0];
}

__global__ void cell_each(const float* a, float* b, int w) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y,
            z = blockIdx.z * blockDim.z + threadIdx.z, i = (z * w + y) * w + x;
  if (x > 0 && y > 0 && z > 0 && x < w - 1 && y < w - 1 && z < w - 1) b[i] = laplacian(a + i, w);
}

__global__ void column_each(const float* a, float* b, int w) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x >= w - 1 || y >= w - 1) return;
  for (int z = 1; z < w - 1; ++z) b[(z * w + y) * w + x] = laplacian(a + (z * w + y) * w + x, w);
}

const Job stencil_3d("stencil_3d", [] {
  constexpr int cells = depth * depth * depth;
  float *a = random_floats(cells), *b = zeros(cells);
  const auto on_host = [=] {
    for (int z = 1; z < depth - 1; ++z) {
      for (int y = 1; y < depth - 1; ++y) {
        for (int x = 1, i = (z * depth + y) * depth; x < depth - 1; ++x) b[i + x] = laplacian(a + i + x, depth);
      }
    }
  };
  compare(
      b, cells, on_host,
      {{"blocks_of_32x4x2",
        [=] { cell_each<<<dim3(depth / 32, depth / 4, depth / 2), dim3(32, 4, 2)>>>(a, b, depth); }},
       {"blocks_of_8x8x8", [=] { cell_each<<<dim3(depth / 8, depth / 8, depth / 8), dim3(8, 8, 8)>>>(a, b, depth); }},
       {"column_each", [=] { column_each<<<dim3(depth / 32, depth / 8), dim3(32, 8)>>>(a, b, depth); }}});
});

constexpr int radius = 2, taps = 2 * radius + 1;

__global__ void skip_outside(const float* a, const float* weights, float* b, int w, int r) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int dy = -r; dy <= r; ++dy) {
    for (int dx = -r; dx <= r; ++dx) {
      if (x + dx >= 0 && x + dx < w && y + dy >= 0 && y + dy < w)
        sum += a[(y + dy) * w + x + dx] * weights[(dy + r) * (2 * r + 1) + dx + r];
    }
  }
  b[y * w + x] = sum;
}

__global__ void from_tile(const float* a, const float* weights, float* b, int w) {
  constexpr int span = 16 + 2 * radius;
  __shared__ float tile[span][span];
  for (int i = threadIdx.y * 16 + threadIdx.x; i < span * span; i += 256) {
    const int y = blockIdx.y * 16 + i / span - radius, x = blockIdx.x * 16 + i % span - radius;
    tile[i / span][i % span] = x >= 0 && x < w && y >= 0 && y < w ? a[y * w + x] : 0;
  }
  __syncthreads();
  float sum = 0;
  for (int dy = 0; dy < taps; ++dy) {
    for (int dx = 0; dx < taps; ++dx) sum += tile[threadIdx.y + dy][threadIdx.x + dx] * weights[dy * taps + dx];
  }
  b[(blockIdx.y * 16 + threadIdx.y) * w + blockIdx.x * 16 + threadIdx.x] = sum;
}

const Job convolution("convolution", [] {
  float *a = random_floats(side * side), *weights = random_floats(taps * taps), *b = zeros(side * side);
  const auto on_host = [=] {
    for (int y = 0; y < side; ++y) {
      for (int tap = 0; tap < taps * taps; ++tap) {
        const int from = y + tap / taps - radius, dx = tap % taps - radius;
        const float weight = weights[tap];
        if (from < 0 || from >= side) continue;
        for (int x = max(0, -dx); x < min(side, side - dx); ++x) b[y * side + x] += a[from * side + x + dx] * weight;
      }
    }
  };
  const dim3 grid(side / 16, side / 16), block(16, 16);
  compare(b, side * side, on_host,
          {{"skip_outside", [=] { skip_outside<<<grid, block>>>(a, weights, b, side, radius); }},
           {"from_tile", [=] { from_tile<<<grid, block>>>(a, weights, b, side); }}});
});

}  // namespace
