#include <cstdio>

struct Scale {
  float factor;
  int shift;

  __device__ float apply(float value) const {
    const float scaled = value * factor;  // in apply
    return scaled + shift;
  }
};

constexpr int size = 64;
__constant__ int offsets[2] = {7, 9};
__device__ int visits;

template <class T>
__device__ __forceinline__ T twice(T value) {
  const T result = 2 * value;  // in twice
  return result;
}

__device__ int triangle(int n) {
  if (n == 0) return 0;  // in triangle
  return n + triangle(n - 1);
}

__global__ void reverse(const float* in, float* out, Scale scale) {  // head
  __shared__ float tile[size];
  extern __shared__ int spare[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;  // first
  float2 pair = {in[i], 1};                             // pair
  tile[threadIdx.x] = scale.apply(pair.x);              // fill
  spare[threadIdx.x] = twice(i) + offsets[1];           // spare
  __syncthreads();                                      // barrier
  const float* mirror = &tile[size - 1 - threadIdx.x];  // mirror
  float sum = *mirror;                                  // sum
  for (int k = 0; k < 3; ++k) {                         // loop
    sum += k;                                           // body
  }
  if (threadIdx.x % 2 == 1) {  // branch
    sum += triangle(3);        // odd
  }
  atomicAdd(&visits, 1);  // count
  out[i] = sum;           // last
}

int main() {
  constexpr int n = 4 * size;
  float host[n], *in, *out;
  for (int i = 0; i < n; ++i) host[i] = i;
  cudaMalloc(&in, sizeof host);
  cudaMalloc(&out, sizeof host);
  cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
  reverse<<<4, size, size * sizeof(int)>>>(in, out, {0.5F, 100});  // launch
  cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);      // copy
  printf("result %g %g\n", host[0], host[133]);
  cudaFree(in);
  cudaFree(out);
}
