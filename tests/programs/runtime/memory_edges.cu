// Allocation, registration, hints and questions about pointers in both APIs, at their edges.
// options: -lcuda -arch=sm_90
// engines: auto
#include "contexts.cuh"

#include <sys/mman.h>

__device__ int table[4];
static char *device, *pinned, *managed, *pages;

static void prepare() {
  device = zeros<char>(1000);
  CHECK(cudaMallocHost(&pinned, 1000));
  CHECK(cudaMallocManaged(&managed, 1000));
  pages = (char*)mmap(nullptr, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void runtime_allocation() {
  cudaPitchedPtr volume;
  prepare();
  TRY(cudaMallocPitch(nullptr, &bytes, 4, 4));
  TRY(cudaMallocPitch(&pointer, nullptr, 4, 4));
  TRY(cudaMallocPitch(&pointer, &bytes, 4, 0), bytes, pointer != nullptr);
  TRY(cudaMallocPitch(&pointer, &bytes, size_t{1} << 40, size_t{1} << 40));
  TRY(cudaMallocPitch(&pointer, &bytes, 1 << 20, 1 << 30));
  TRY(cudaMalloc3D(nullptr, {4, 4, 4}));
  TRY(cudaMalloc3D(&volume, {5, 3, 2}), volume.pitch, volume.xsize, volume.ysize);
  TRY(cudaMalloc3D(&volume, {5, 3, 0}), volume.pitch, volume.xsize, volume.ysize, volume.ptr != nullptr);
  TRY(cudaMallocManaged((void**)nullptr, 4));
  TRY(cudaMallocManaged(&pointer, 4, cudaMemAttachHost));
  TRY(cudaMallocManaged(&pointer, 4, cudaMemAttachSingle));
  TRY(cudaMallocManaged(&pointer, 0, 0));
  TRY(cudaMallocHost((void**)nullptr, 4));
  TRY(cudaHostAlloc(&pointer, 0, 64));
  TRY(cudaMemGetInfo(nullptr, nullptr));
  TRY(cudaMemGetInfo(&bytes, &total), bytes <= total);
  for (unsigned wanted : {0, 1, 2, 4, 7}) {
    CHECK(cudaHostAlloc(&pointer, 8, wanted));
    TRY(cudaHostGetFlags(&flags, (char*)pointer + 1), wanted, flags);
  }
  TRY(cudaFreeHost((char*)pointer + 1));
  TRY(cudaHostUnregister(pointer));
  TRY(cudaHostGetFlags(nullptr, pinned));
  for (char* each : {(char*)nullptr, pages, device, managed}) TRY(cudaHostGetFlags(&flags, each));
  TRY(cudaHostGetDevicePointer(&pointer, pinned + 3, 0), pointer == pinned + 3);
  TRY(cudaHostGetDevicePointer(&pointer, pinned, 1));
  TRY(cudaHostGetDevicePointer((void**)nullptr, pinned, 0));
  TRY(cudaPointerGetAttributes(nullptr, device));
  UNDEFINED(cudaGetSymbolAddress(nullptr, table));
  TRY(cudaGetSymbolAddress(&pointer, (void*)nullptr));
  TRY(cudaGetSymbolAddress(&pointer, (void*)(table + 1)));
  UNDEFINED(cudaGetSymbolSize(nullptr, table));
  TRY(cudaGetSymbolSize(&bytes, (void*)pages));
  TRY(cudaGetSymbolSize(&bytes, table), bytes);
}

static void registration() {
  cudaPointerAttributes attributes;
  prepare();
  for (unsigned wanted : {0, 1, 2, 8, 16}) {
    TRY(cudaHostRegister(pages, 4096, wanted), wanted);
    flags = 99;
    TRY(cudaHostGetFlags(&flags, pages), flags);
    cudaHostUnregister(pages);
  }
  TRY(cudaHostRegister(nullptr, 4096, 0));
  TRY(cudaHostRegister(device, 64, 0));
  TRY(cudaHostRegister(managed, 64, 0));
  TRY(cudaHostUnregister(nullptr));
  TRY(cudaHostUnregister(device));
  TRY(cudaHostUnregister(managed));
  TRY(cudaHostRegister(pages + 100, 100, 0));
  TRY(cudaHostRegister(pages + 200, 100, 0));
  TRY(cudaHostRegister(pages + 50, 51, 0));
  TRY(cudaHostRegister(pages, 4096, 0));
  TRY(cudaPointerGetAttributes(&attributes, pages + 99), attributes.type);
  TRY(cudaPointerGetAttributes(&attributes, pages + 300), attributes.type);
  TRY(cudaMemcpy(device, pages + 100, 200, cudaMemcpyDefault));
  TRY(cudaMemcpy(device, pages, 1000, cudaMemcpyDefault));
  TRY(cudaFreeHost(pages + 100));
  TRY(cudaFree(pages + 100));
  mprotect(pages + 8192, 4096, PROT_READ);
  TRY(cudaHostRegister(pages + 8000, 400, 0));
  TRY(cudaHostRegister(pages + 8192, 4096, cudaHostRegisterReadOnly));
  TRY(cudaMemcpy(device, pages + 8192, 4, cudaMemcpyDefault));
  mprotect(pages + 16384, 4096, PROT_NONE);
  TRY(cudaHostRegister(pages + 16384, 4096, cudaHostRegisterReadOnly));
  munmap(pages + 32768, 4096);
  TRY(cudaHostRegister(pages + 28672, 3 * 4096, 0));
  TRY(cudaHostRegister(pages + 65536, 4096, cudaHostRegisterReadOnly));
  TRY(cudaMemcpy(pages + 65536, device, 4, cudaMemcpyDefault));
  TRY(cudaMemset(pages + 65536, 0, 4));
  TRY(cudaDeviceSynchronize());
}

static void hints() {
  const cudaMemLocation here = {cudaMemLocationTypeDevice, 0}, absent = {cudaMemLocationTypeDevice, 9};
  cudaStream_t stream;
  prepare();
  CHECK(cudaStreamCreate(&stream));
  for (int advice = 0; advice <= 7; ++advice) {
    const auto answer = [&](int type, int id) {
      return cudaMemAdvise(managed, 8, cudaMemoryAdvise(advice), cudaMemLocation{cudaMemLocationType(type), id});
    };
    TRY(answer(1, 0), advice, answer(0, 0), answer(1, 9), answer(2, 0), answer(3, 0), answer(3, 99), answer(4, 0),
        answer(5, 0));
  }
  TRY(cudaMemAdvise(managed, 0, cudaMemAdviseSetReadMostly, here));
  TRY(cudaMemAdvise(managed, 1001, cudaMemAdviseSetReadMostly, here));
  TRY(cudaMemAdvise(managed, 1 << 30, cudaMemAdviseSetReadMostly, here));
  for (char* each : {(char*)nullptr, pages, device, pinned})
    TRY(cudaMemAdvise(each, 8, cudaMemAdviseSetReadMostly, here), cudaMemPrefetchAsync(each, 8, here, 0, stream));
  TRY(cudaMemPrefetchAsync(managed, 0, here, 0, stream));
  TRY(cudaMemPrefetchAsync(managed, 1001, here, 0, stream));
  TRY(cudaMemPrefetchAsync(managed, 8, here, 1, stream));
  TRY(cudaMemPrefetchAsync(managed, 8, absent, 0, stream));
  for (int type : {0, 2, 3, 4, 5})
    TRY(cudaMemPrefetchAsync(managed, 8, cudaMemLocation{cudaMemLocationType(type), 0}, 0, stream), type);
  UNDEFINED(cudaStreamAttachMemAsync(stream, managed, 0, 0));
  for (unsigned how : {1, 2, 3, 4, 8}) TRY(cudaStreamAttachMemAsync(stream, managed, 0, how), how);
  TRY(cudaStreamAttachMemAsync(stream, managed, 1000));
  TRY(cudaStreamAttachMemAsync(stream, managed, 8));
  TRY(cudaStreamAttachMemAsync(stream, managed + 8));
  TRY(cudaStreamAttachMemAsync(stream, device));
  TRY(cudaStreamAttachMemAsync(stream, pages, 8));
  TRY(cudaStreamAttachMemAsync(cudaStreamPerThread, managed));
  TRY(cudaStreamAttachMemAsync(0, managed, 0, cudaMemAttachGlobal));
  const CUmemLocation on_device = {CU_MEM_LOCATION_TYPE_DEVICE, 0}, on_absent = {CU_MEM_LOCATION_TYPE_DEVICE, 9};
  TRY(cuMemAdvise((CUdeviceptr)managed, 8, CU_MEM_ADVISE_SET_ACCESSED_BY, on_device));
  TRY(cuMemAdvise((CUdeviceptr)managed, 8, CU_MEM_ADVISE_SET_ACCESSED_BY, on_absent));
  TRY(cuMemPrefetchAsync((CUdeviceptr)managed, 8, on_device, 0, stream));
  TRY(cuMemPrefetchAsync((CUdeviceptr)managed, 0, on_device, 0, stream));
  TRY(cuMemPrefetchAsync((CUdeviceptr)managed, 8, on_absent, 0, stream));
}

static void driver_allocation() {
  prepare();
  TRY(cuMemAlloc(nullptr, 4));
  TRY(cuMemAlloc(&address, 0));
  TRY(cuMemAlloc(&address, size_t{1} << 50));
  TRY(cuMemAllocManaged(nullptr, 4, 1));
  TRY(cuMemAllocManaged(&address, 0, 1));
  TRY(cuMemAllocManaged(&address, 4, 0));
  TRY(cuMemAllocHost(nullptr, 4));
  TRY(cuMemAllocHost(&pointer, 0), pointer != nullptr);
  TRY(cuMemHostAlloc(&pointer, 0, 0), pointer != nullptr);
  TRY(cuMemHostAlloc(&pointer, 4, 8));
  TRY(cuMemHostAlloc(&pointer, 4, 5));
  TRY(cuMemHostGetFlags(&flags, pointer), flags);
  TRY(cuMemHostGetFlags(&flags, pages));
  for (unsigned element : {0, 1, 2, 4, 8, 12, 16, 32}) TRY(cuMemAllocPitch(&address, &bytes, 513, 2, element), element);
  TRY(cuMemAllocPitch(&address, &bytes, 513, 2, 4), bytes);
  TRY(cuMemAllocPitch(&address, &bytes, 0, 2, 4));
  TRY(cuMemAllocPitch(&address, &bytes, 8, 0, 4));
  TRY(cuMemAllocPitch(&address, nullptr, 8, 2, 4));
  TRY(cuMemFree(0));
  TRY(cuMemFree((CUdeviceptr)device + 8));
  TRY(cuMemFreeHost(nullptr));
  TRY(cuMemFreeHost(device));
  TRY(cuMemGetInfo(nullptr, nullptr));
  TRY(cuMemHostRegister(pages, 0, 0));
  TRY(cuMemHostRegister(pages, 4096, 64));
  TRY(cuMemHostRegister(pages, 4096, CU_MEMHOSTREGISTER_DEVICEMAP));
  TRY(cuMemHostRegister(pages, 4096, 0));
  TRY(cuMemHostGetDevicePointer(&address, pages + 5, 0), address == (CUdeviceptr)pages + 5);
  TRY(cuMemHostGetDevicePointer(&address, pages + 5000, 0));
  TRY(cuMemHostGetDevicePointer(nullptr, pages, 0));
  TRY(cuMemGetAddressRange(nullptr, nullptr, (CUdeviceptr)device));
  for (char* each : {(char*)nullptr, pages + 5000, pages + 5, pinned + 5, managed + 5, device + 5, device + 1000}) {
    address = bytes = 0;
    TRY(cuMemGetAddressRange(&address, &bytes, (CUdeviceptr)each), address == (CUdeviceptr)each - 5, bytes);
  }
  TRY(cuMemHostUnregister(pages));
  TRY(cuMemHostUnregister(pages));
  TRY(cuMemFree((CUdeviceptr)pinned));
  TRY(cuMemFreeHost(managed));
}

// Addresses and handles are shown by what they equal.
static long long shown(unsigned long long value, const char* about) {
  if (value == (CUdeviceptr)current_context()) return -100;
  if (cudaMemPool_t pool; cudaDeviceGetDefaultMemPool(&pool, 0) == 0 && value == (CUdeviceptr)pool) return -400;
  if (about && value + 5 - (CUdeviceptr)about <= 5) return -200 - ((CUdeviceptr)about - value);
  return value >> 32 == 0x77777777 ? int(value) : value >> 32 != 0 ? -300 : value;
}

static void pointer_attributes() {
  char* pooled;
  prepare();
  CHECK(cudaHostRegister(pages, 1000, 0));
  CHECK(cudaMallocAsync(&pooled, 1000, 0));
  for (int each : {1, 2, 3, 4, 8, 9, 11, 12, 13, 17}) {
    auto attribute = CUpointer_attribute(each);
    printf("attribute %d:", each);
    for (char* about : {pages + 5000, pages + 5, pinned + 5, managed + 5, device + 5, pooled + 5}) {
      id = other_id = 0x7777777777777777;
      pointer = &other_id;
      const int one = cuPointerGetAttribute(&id, attribute, (CUdeviceptr)about);
      const int several = cuPointerGetAttributes(1, &attribute, &pointer, (CUdeviceptr)about);
      printf(" | %d %lld, %d %lld", one, shown(id, about), several, shown(other_id, about));
    }
    puts("");
  }
  auto attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  TRY(cuPointerGetAttribute(nullptr, attribute, (CUdeviceptr)device));
  TRY(cuPointerGetAttribute(&id, CUpointer_attribute(0), (CUdeviceptr)device));
  TRY(cuPointerGetAttribute(&id, attribute, 0));
  TRY(cuPointerGetAttributes(0, &attribute, &pointer, (CUdeviceptr)device));
  TRY(cuPointerGetAttributes(1, nullptr, &pointer, (CUdeviceptr)device));
  TRY(cuPointerGetAttributes(1, &attribute, nullptr, (CUdeviceptr)device));
  TRY(cuPointerGetAttributes(1, &attribute, &pointer, 0));
}

int main() {
  SECTION(runtime_allocation);
  SECTION(registration);
  SECTION(hints);
  SECTION(driver_allocation);
  SECTION(pointer_attributes);
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcuda
