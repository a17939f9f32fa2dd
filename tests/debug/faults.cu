#include <cassert>
#include <cstdio>
#include <cstring>

__device__ void put(int* data, int at) {
  data[at] = at;  // put
}

__global__ void spread(int* data, int wild) {
  const int at = blockIdx.x == 1 && threadIdx.x == 37 ? wild : threadIdx.x;
  put(data, at);  // call
}

__global__ void insist() {
  assert(threadIdx.y != 2 || threadIdx.x != 1);  // assert
}

__global__ void misalign(char* bytes) {
  *reinterpret_cast<int*>(bytes + 4 * threadIdx.x + (threadIdx.x == 9)) = 1;  // misalign
}

__global__ void starve(volatile int* flag) {
  while (*flag == 0) continue;  // starve
}

__global__ void shift(int* data) {
  __shared__ int tile[64];
  tile[threadIdx.x] = threadIdx.x;
  if (threadIdx.x == 40) data[0] = tile[3];  // race
  if (threadIdx.x == 63) data[64] = 1;       // overrun
}

__global__ void spin(volatile int* flag) {
  *flag = 1;
  for (unsigned long rounds = 0; *flag != 2; ++rounds) continue;  // spin
}

int main(int, char** words) {
  const auto is = [&](const char* name) { return std::strcmp(words[1], name) == 0; };
  int host[64], *data;
  cudaMalloc(&data, sizeof host);
  cudaMemset(data, 0, sizeof host);
  if (is("far")) spread<<<2, 64>>>(data, 1 << 30);
  if (is("host_pointer")) spread<<<2, 64>>>(host, 0);
  if (is("assert")) insist<<<1, dim3(4, 4)>>>();
  if (is("misalign")) misalign<<<1, 32>>>(reinterpret_cast<char*>(data));
  if (is("starve")) starve<<<1, 1>>>(data);
  if (is("shift")) shift<<<1, 64>>>(data);
  if (is("spin")) spin<<<1, 1>>>(data);
  if (is("device_pointer")) host[0] = data[0];       // device pointer
  if (is("bad_free")) cudaFree(data + 1), puts("");  // bad free
  if (is("too_soon")) {
    int* managed;
    cudaMallocManaged(&managed, sizeof host);
    spread<<<1, 64>>>(managed, 0);
    host[0] = managed[5];  // too soon
    host[1] = data[0];     // crash
  }
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  cudaFree(data);
}
