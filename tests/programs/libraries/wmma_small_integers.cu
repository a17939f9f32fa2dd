// Tensor-core products of small integers, which are exact, in several shapes and types, staged through shared memory.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "../support.cuh"

namespace wmma = nvcuda::wmma;
constexpr int kSize = 32;
template <int M, int N, class In, class Acc>
__global__ void product(const In* a, const In* b, int* out) {
  __shared__ __align__(32) unsigned char raw[kSize * kSize * sizeof(Acc)];
  Acc* c = reinterpret_cast<Acc*>(raw);
  int warp = threadIdx.x / 32, row = warp / (kSize / N) * M, col = warp % (kSize / N) * N;
  wmma::fragment<wmma::matrix_a, M, N, 16, In, wmma::row_major> fa;
  wmma::fragment<wmma::matrix_b, M, N, 16, In, wmma::col_major> fb;
  wmma::fragment<wmma::accumulator, M, N, 16, Acc> fc;
  wmma::fill_fragment(fc, Acc(1));
  for (int panel = 0; panel < 2; ++panel) {
    wmma::load_matrix_sync(fa, a + (panel * kSize + row) * 16, 16);
    wmma::load_matrix_sync(fb, b + (panel * kSize + col) * 16, 16);
    wmma::mma_sync(fc, fa, fb, fc);
  }
  for (int k = 0; k < fc.num_elements; ++k) fc.x[k] = fc.x[k] + fc.x[k];
  wmma::store_matrix_sync(c + row * kSize + col, fc, kSize, wmma::mem_row_major);
  __syncthreads();
  for (int k = threadIdx.x; k < kSize * kSize; k += blockDim.x) out[k] = (int)(float)c[k];
}

static int valueA(int k) { return k * 5 % 7 - 3; }
static int valueB(int k) { return k * 3 % 11 - 5; }
template <int M, int N, class In, class Acc>
void run(const char* label) {
  const int n = kSize * kSize;
  std::vector<In> ha(n), hb(n);
  for (int k = 0; k < n; ++k) {
    ha[k] = In((float)valueA(k));
    hb[k] = In((float)valueB(k));
  }
  In* a = to_device(ha);
  In* b = to_device(hb);
  int* out = zeros<int>(n);
  product<M, N, In, Acc><<<1, 128>>>(a, b, out);
  finish();
  std::vector<int> h = to_host(out, n);
  int wrong = 0;
  for (int i = 0; i < n; ++i) {
    int sum = 1;
    for (int k = 0; k < 32; ++k) {
      int offset = k / 16 * kSize * 16 + k % 16;
      sum += valueA(offset + i / kSize * 16) * valueB(offset + i % kSize * 16);
    }
    wrong += h[i] != 2 * sum;
  }
  printf("%s: wrong %d %08x\n", label, wrong, digest(h));
  CHECK(cudaFree(a));
  CHECK(cudaFree(b));
  CHECK(cudaFree(out));
}

int main() {
  run<16, 16, __half, float>("half to float 16x16");
  run<32, 8, __half, float>("half to float 32x8");
  run<8, 32, __half, __half>("half to half 8x32");
  run<16, 16, __nv_bfloat16, float>("bfloat16 to float 16x16");
  run<16, 16, signed char, int>("int8 to int 16x16");
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
