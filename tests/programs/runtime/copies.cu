// Pitched, three-dimensional and large copies and fills; pinned, registered, managed and stream-ordered memory.
#include <cstdint>

#include "../support.cuh"

static std::vector<unsigned char> pattern(size_t bytes) {
  std::vector<unsigned char> values(bytes);
  for (size_t index = 0; index < bytes; ++index) values[index] = index * 7 + index / 251;
  return values;
}

__global__ void increment(int* values) { ++values[threadIdx.x]; }

static void volumes() {
  const cudaExtent whole = {37, 11, 5};
  cudaPitchedPtr volume;
  CHECK(cudaMalloc3D(&volume, whole));
  CHECK(cudaMemset3D(volume, 0x101, whole));
  CHECK(cudaMemset3D(volume, 2, make_cudaExtent(5, 4, 3)));
  CHECK(cudaMemset2D(static_cast<char*>(volume.ptr) + 3, 2 * volume.pitch, 3, 9, 20));
  auto source = pattern(20 * 9 * 4);
  cudaMemcpy3DParms in = {};
  in.srcPtr = make_cudaPitchedPtr(source.data(), 20, 20, 9);
  in.srcPos = make_cudaPos(2, 1, 1);
  in.dstPtr = volume;
  in.dstPos = make_cudaPos(19, 3, 2);
  in.extent = make_cudaExtent(17, 7, 3);
  in.kind = cudaMemcpyHostToDevice;
  CHECK(cudaMemcpy3D(&in));
  std::vector<unsigned char> result(40 * 55, 9);
  CHECK(cudaMemcpy2D(result.data(), 40, volume.ptr, volume.pitch, 37, 55, cudaMemcpyDeviceToHost));
  printf("volume %zu %zu %zu: %08x\n", volume.pitch, volume.xsize, volume.ysize, digest(result));
  CHECK(cudaFree(volume.ptr));
}

static void large() {
  for (size_t bytes : {300001, 17000003}) {
    const auto source = pattern(bytes);
    unsigned char *first = zeros<unsigned char>(bytes), *second = zeros<unsigned char>(bytes);
    CHECK(cudaMemcpy(first, source.data(), bytes, cudaMemcpyDefault));
    CHECK(cudaMemset(first + 1001, 5, bytes / 2));
    CHECK(cudaMemcpy2D(second + 1, 1003, first + 3, 1001, 997, bytes / 1004, cudaMemcpyDeviceToDevice));
    printf("%zu bytes: %08x\n", bytes, digest(to_host(second, bytes)));
    CHECK(cudaFree(first));
    CHECK(cudaFree(second));
  }
}

static void host_memory() {
  int *pinned = nullptr, *managed = nullptr, *mapped = nullptr;
  std::vector<int> registered(5000, 30);
  CHECK(cudaMallocHost(&pinned, 2 << 20));
  CHECK(cudaMallocManaged(&managed, 64));
  CHECK(cudaHostRegister(registered.data(), registered.size() * sizeof(int), cudaHostRegisterMapped));
  CHECK(cudaHostGetDevicePointer(&mapped, &registered[100], 0));
  pinned[3] = 10;
  managed[3] = 20;
  for (int* values : {pinned, managed, mapped}) increment<<<1, 4>>>(values);
  CHECK(cudaDeviceSynchronize());
  printf("pinned %d managed %d registered %d\n", pinned[3], managed[3], registered[103]);
  CHECK(cudaHostUnregister(registered.data()));
  CHECK(cudaFreeHost(pinned));
  CHECK(cudaFree(managed));
}

static void pools() {
  cudaMemPool_t pool;
  cudaMemPoolProps properties = {cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}};
  CHECK(cudaMemPoolCreate(&pool, &properties));
  const auto show_use = [&] {
    uint64_t used = 0, peak = 0;
    CHECK(cudaStreamSynchronize(0));
    CHECK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
    CHECK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &peak));
    printf("pool holds %zu, at most %zu\n", size_t{used}, size_t{peak});
  };
  int* values = nullptr;
  int result = 41;
  CHECK(cudaMallocAsync(&values, 4096, pool, 0));
  show_use();
  CHECK(cudaMemcpyAsync(values, &result, sizeof result, cudaMemcpyHostToDevice));
  result = 0;
  increment<<<1, 1>>>(values);
  CHECK(cudaMemcpyAsync(&result, values, sizeof result, cudaMemcpyDeviceToHost));
  printf("pageable copies act at once: %d\n", result);
  CHECK(cudaFreeAsync(values, 0));
  show_use();
  CHECK(cudaMemPoolDestroy(pool));
  CHECK(cudaDeviceGetDefaultMemPool(&pool, 0));
  SHOW("destroy the default pool", cudaMemPoolDestroy(pool));

  size_t free = 0, total = 0;
  CHECK(cudaMemGetInfo(&free, &total));
  for (int round = 0; round < 20; ++round) {
    CHECK(cudaMallocAsync(&values, total / 8, 0));
    CHECK(cudaFreeAsync(values, 0));
  }
  SHOW("stream-ordered memory is reused", cudaDeviceSynchronize());
}

int main() {
  volumes();
  large();
  host_memory();
  pools();
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
