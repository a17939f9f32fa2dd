#include "spellings.hpp"

using namespace spellings;

namespace {

constexpr int n = 384;

// The two differ in which index of the result threadIdx.x follows.
template <bool x_is_column>
__global__ void element_each(const float* a, const float* b, float* c, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const int row = x_is_column ? y : x, column = x_is_column ? x : y;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

__global__ void summed_in_place(const float* a, const float* b, float* c, size_t n) {
  const size_t i = blockIdx.x * blockDim.x + threadIdx.x, row = i / n, column = i % n;
  if (row >= n) return;
  for (size_t k = 0; k < n; ++k) c[i] += a[row * n + k] * b[k * n + column];
}

template <int side>
__global__ void from_tiles(const float* a, const float* b, float* c, int n) {
  __shared__ float left[side][side], right[side][side];
  const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * side + y, column = blockIdx.x * side + x;
  float sum = 0;
  for (int start = 0; start < n; start += side) {
    left[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
    right[y][x] = start + y < n && column < n ? b[(start + y) * n + column] : 0;
    __syncthreads();
    for (int k = 0; k < side; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

// Each thread has 4 x 4 sums, which are neighbours or lie 16 apart.
template <int spacing>
__global__ void in_registers(const float* a, const float* b, float* c, int n) {
  __shared__ float left[64][16], right[16][64];
  const int t = threadIdx.x, first = spacing == 1 ? 4 : 1, row = t / 16 * first, column = t % 16 * first;
  a += blockIdx.y * 64 * n, b += blockIdx.x * 64, c += blockIdx.y * 64 * n + blockIdx.x * 64;
  float sums[4][4] = {};
  for (int start = 0; start < n; start += 16) {
    for (int i = t; i < 64 * 16; i += 256) {
      left[i / 16][i % 16] = a[i / 16 * n + start + i % 16];
      right[i / 64][i % 64] = b[(start + i / 64) * n + i % 64];
    }
    __syncthreads();
    for (int k = 0; k < 16; ++k) {
      for (int i = 0; i < 4; ++i) {
        for (int j = 0; j < 4; ++j) sums[i][j] += left[row + i * spacing][k] * right[k][column + j * spacing];
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 4; ++j) c[(row + i * spacing) * n + column + j * spacing] = sums[i][j];
  }
}

const Job product("product", [] {
  float *a = random_floats(2 * n * n), *b = a + n * n, *c = zeros(n * n);
  const auto on_host = [=] {
    for (int row = 0; row < n; ++row) {
      for (int k = 0; k < n; ++k) {
        for (int column = 0; column < n; ++column) c[row * n + column] += a[row * n + k] * b[k * n + column];
      }
    }
  };
  const dim3 grid(n / 16, n / 16), block(16, 16);
  compare(c, n * n, on_host,
          {{"x_is_column", [=] { element_each<true><<<grid, block>>>(a, b, c, n); }},
           {"x_is_row", [=] { element_each<false><<<grid, block>>>(a, b, c, n); }},
           {"in_place", [=] { summed_in_place<<<n * n / 256, 256>>>(a, b, c, n); }},
           {"tiles_of_16", [=] { from_tiles<16><<<grid, block>>>(a, b, c, n); }},
           {"tiles_of_32", [=] { from_tiles<32><<<dim3(n / 32, n / 32), dim3(32, 32)>>>(a, b, c, n); }},
           {"neighbouring_sums", [=] { in_registers<1><<<dim3(n / 64, n / 64), 256>>>(a, b, c, n); }},
           {"spaced_sums", [=] { in_registers<16><<<dim3(n / 64, n / 64), 256>>>(a, b, c, n); }}});
});

constexpr int side = 1000;

template <bool reads_rows>
__global__ void directly(const float* in, float* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < n && y < n) out[reads_rows ? x * n + y : y * n + x] = in[reads_rows ? y * n + x : x * n + y];
}

__global__ void through_tile(const float* in, float* out, int n) {
  __shared__ float tile[32][33];
  const int x = threadIdx.x, left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int y = threadIdx.y; y < 32; y += blockDim.y) {
    if (top + y < n && left + x < n) tile[y][x] = in[(top + y) * n + left + x];
  }
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += blockDim.y) {
    if (left + y < n && top + x < n) out[(left + y) * n + top + x] = tile[x][y];
  }
}

const Job transposition("transposition", [] {
  float *in = random_floats(side * side), *out = zeros(side * side);
  const auto on_host = [=] {
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) out[y * side + x] = in[x * side + y];
    }
  };
  const dim3 grid(side / 16 + 1, side / 16 + 1), block(16, 16), tiles(side / 32 + 1, side / 32 + 1);
  compare(out, side * side, on_host,
          {{"reading_rows", [=] { directly<true><<<grid, block>>>(in, out, side); }},
           {"writing_rows", [=] { directly<false><<<grid, block>>>(in, out, side); }},
           {"tile_32x8", [=] { through_tile<<<tiles, dim3(32, 8)>>>(in, out, side); }},
           {"tile_32x32", [=] { through_tile<<<tiles, dim3(32, 32)>>>(in, out, side); }}});
});

__global__ void row_for_thread(const float* matrix, const float* x, float* y, int n) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n) return;
  float sum = 0;
  for (int column = 0; column < n; ++column) sum += matrix[row * n + column] * x[column];
  y[row] = sum;
}

__global__ void row_for_warp(const float* matrix, const float* x, float* y, int n) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int column = threadIdx.x; column < n; column += 32) sum += matrix[row * n + column] * x[column];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (threadIdx.x == 0) y[row] = sum;
}

const Job matrix_times_vector("matrix_times_vector", [] {
  float *matrix = random_floats(side * side), *x = random_floats(side), *y = zeros(side);
  const auto on_host = [=] {
    for (int row = 0; row < side; ++row) {
      float sum = 0;
      for (int column = 0; column < side; ++column) sum += matrix[row * side + column] * x[column];
      y[row] = sum;
    }
  };
  compare(y, side, on_host,
          {{"thread", [=] { row_for_thread<<<side / 128 + 1, 128>>>(matrix, x, y, side); }},
           {"warp", [=] { row_for_warp<<<side / 4, dim3(32, 4)>>>(matrix, x, y, side); }}});
});

}  // namespace
