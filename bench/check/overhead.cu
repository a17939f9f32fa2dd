// Usage: PROGRAM KERNEL THREADS. Prints the device bytes that the kernel touches, and the seconds of its first launch
// and of a later one.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

__global__ void map(int n, float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

__global__ void stencil(int height, int width, const float* in, float* out) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= height || column >= width) return;
  const int i = row * width + column;
  if (row == 0 || column == 0 || row == height - 1 || column == width - 1) {
    out[i] = in[i];
  } else {
    out[i] = in[i] + 0.2F * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width] - 4 * in[i]);
  }
}

constexpr int tile = 32;

__global__ void tiled_product(int n, const float* a, const float* b, float* c) {
  __shared__ float a_tile[tile][tile], b_tile[tile][tile];
  const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;
  float sum = 0;
  for (int start = 0; start < n; start += tile) {
    a_tile[y][x] = a[row * n + start + x];
    b_tile[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < tile; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__global__ void shuffle_reduction(int n, const float* in, float* sums) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = i < n ? in[i] : 0;
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset);
  if (threadIdx.x % 32 == 0) atomicAdd(&sums[blockIdx.x], sum);
}

int main(int /*argc*/, char** argv) {
  constexpr int width = 2048, depth = 256;
  const std::string kernel = argv[1];
  const int n = std::atoi(argv[2]);
  const size_t counts[] = {size_t(n), size_t(kernel == "shuffle_reduction" ? n / 256 : n), depth * depth};
  float* arrays[3];
  for (int index = 0; index < 3; ++index) {
    cudaMalloc(&arrays[index], counts[index] * sizeof(float));
    cudaMemset(arrays[index], 0, counts[index] * sizeof(float));
  }
  const auto [in, out, square] = arrays;
  std::vector<double> seconds;
  for (double total = 0; seconds.size() < 4 || total < 2; total += seconds.back()) {
    cudaDeviceSynchronize();
    const auto start = std::chrono::steady_clock::now();
    if (kernel == "map") map<<<n / 256, 256>>>(n, 2, in, out);
    if (kernel == "stencil") stencil<<<dim3(width / 16, n / width / 16), dim3(16, 16)>>>(n / width, width, in, out);
    if (kernel == "tiled_product")
      tiled_product<<<dim3(depth / tile, n / depth / tile), dim3(tile, tile)>>>(depth, in, square, out);
    if (kernel == "shuffle_reduction") shuffle_reduction<<<n / 256, 256>>>(n, in, out);
    if (cudaDeviceSynchronize() != cudaSuccess) return 1;
    seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  const double first = seconds[0];
  std::sort(seconds.begin(), seconds.end());
  std::printf("%zu %g %g\n", (counts[0] + counts[1]) * sizeof(float), first, seconds[seconds.size() / 2]);
  cudaDeviceReset();
}
