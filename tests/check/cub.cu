// CUB reads shared memory that it has not written, its blocks look back at each other, and its allocator keeps memory.
// None of that is a finding.
#include <cstdio>
#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/util_allocator.cuh>

cub::CachingDeviceAllocator pool(/*skip_cleanup=*/true);

__global__ void sum_part(const int* in, int count, int* sum) {
  using Load = cub::BlockLoad<int, 64, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Reduce = cub::BlockReduce<int, 64>;
  __shared__ Load::TempStorage for_load;
  __shared__ Reduce::TempStorage for_reduce;
  int items[4];
  Load(for_load).Load(in, items, count, 0);
  const int total = Reduce(for_reduce).Sum(items[0], 45);
  if (threadIdx.x == 0) *sum = total;
}

int main() {
  constexpr int count = 20001;
  int* data = nullptr;
  cudaMallocManaged(&data, count * sizeof(int));
  for (int i = 0; i < count; ++i) data[i] = 1;
  void* scratch = nullptr;
  size_t bytes = 0;
  cub::DeviceScan::InclusiveSum(scratch, bytes, data, data, count);
  pool.DeviceAllocate(&scratch, bytes);
  cub::DeviceScan::InclusiveSum(scratch, bytes, data, data, count);
  sum_part<<<1, 64>>>(data, 201, data + 300);
  cudaDeviceSynchronize();
  std::printf("%d %d\n", data[count - 1], data[300]);
  pool.DeviceFree(scratch);
  cudaFree(data);
}
