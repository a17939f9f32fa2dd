#include <cooperative_groups.h>

#include <cstdio>

__global__ void __cluster_dims__(2, 1, 1) read_neighbour(int* out, int n) {
  extern __shared__ int words[];
  const auto cluster = cooperative_groups::this_cluster();
  for (int i = threadIdx.x; i < n; i += blockDim.x) words[i] = i;
  cluster.sync();
  asm volatile("{ .reg .u32 a; mapa.shared::cluster.u32 a, %1, %2; ld.shared::cluster.u32 %0, [a]; }"
               : "=r"(out[blockIdx.x])
               : "r"(unsigned(__cvta_generic_to_shared(words + 5))), "r"(cluster.block_rank() ^ 1));
  cluster.sync();
}

int main() {
  int* out;
  cudaMallocManaged(&out, 2 * sizeof(int));
  read_neighbour<<<2, 64, 256 * sizeof(int)>>>(out, 256);
  const cudaError_t status = cudaDeviceSynchronize();
  printf("%s %d\n", cudaGetErrorName(status), out[1]);
  read_neighbour<<<2, 64, 256 * sizeof(int)>>>(out, 999);
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
