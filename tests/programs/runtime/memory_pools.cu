// Stream-ordered allocation: the pools' settings and accounts, and their misuse.
// engines: interpreted
#include <unistd.h>

#include "resources.cuh"

cudaMemPool_t pool, found;
void *p, *q;

cudaMemPoolProps plain() { return {cudaMemAllocationTypePinned, cudaMemHandleTypeNone, on_gpu}; }

void counts(const char* when) {
  uint64_t values[4];
  for (int i = 0; i < 4; ++i)
    CHECK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttr(cudaMemPoolAttrReservedMemCurrent + i), values + i));
  printf("%s: used %lu, at most %lu; reserved %lu MiB, at most %lu\n", when, values[2], values[3], values[0] >> 20,
         values[1] >> 20);
}

void accounts() {
  cudaStream_t s = new_stream();
  CHECK(cudaMemPoolCreate(&pool, at(plain())));
  counts("new");
  CHECK(cudaMallocFromPoolAsync(&p, 1000, pool, s));
  counts("1000 bytes");
  CHECK(cudaMallocFromPoolAsync(&q, 40 << 20, pool, s));
  counts("and 40 MiB");
  CHECK(cudaFreeAsync(q, s));
  counts("those freed");
  CHECK(cudaStreamSynchronize(s));
  counts("waited for");
  TRY(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, at(uint64_t{0}))), counts("one peak reset");
  TRY(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReservedMemHigh, at(uint64_t{0}))), counts("the other");
  CHECK(cudaFreeAsync(p, s));
  counts("all freed");
  cudaDeviceSynchronize(), counts("waited for");
  TRY(cudaMemPoolTrimTo(pool, 0)), counts("trimmed to 0");
  CHECK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, at(uint64_t{70 << 20})));
  CHECK(cudaMallocFromPoolAsync(&p, 150 << 20, pool, s) || cudaFreeAsync(p, s));
  counts("150 MiB, and freed");
  cudaDeviceSynchronize(), counts("with a threshold of 70");
  TRY(cudaMemPoolTrimTo(pool, 40 << 20)), counts("trimmed to 40");
  TRY(cudaMemPoolTrimTo(pool, 0)), counts("trimmed to 0");
  TRY(cudaMemPoolTrimTo(nullptr, 0));
}

void attributes() {
  CHECK(cudaMemPoolCreate(&pool, at(plain())));
  for (int attribute = 0; attribute < 10; ++attribute) {
    uint64_t before = ~0ULL, after = ~0ULL;
    const auto name = cudaMemPoolAttr(attribute);
    const int got = cudaMemPoolGetAttribute(pool, name, &before),
              set = cudaMemPoolSetAttribute(pool, name, at(uint64_t{5}));
    cudaMemPoolGetAttribute(pool, name, &after);
    printf("attribute %d: %d %lx, set to 5: %d %lx, to 0: %d\n", attribute, got, before, set, after,
           cudaMemPoolSetAttribute(pool, name, at(uint64_t{0})));
  }
  TRY(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, nullptr));
  UNDEFINED(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, nullptr));
}

void kinds() {
  for (int type = 0; type < 4; ++type) {
    for (cudaMemLocation location : std::vector<cudaMemLocation>{{},
                                                                 on_gpu,
                                                                 {cudaMemLocationTypeDevice, 9},
                                                                 on_host,
                                                                 {cudaMemLocationTypeHostNuma, 0},
                                                                 {cudaMemLocationTypeHostNuma, 999},
                                                                 {cudaMemLocationTypeHostNumaCurrent, 0},
                                                                 {cudaMemLocationType(7), 0}}) {
      const cudaMemPoolProps wanted{cudaMemAllocationType(type), cudaMemHandleTypeNone, location};
      const cudaError_t made = cudaMemPoolCreate(&pool, &wanted);
      printf("type %d at %d:%d: default %d, made %d", type, location.type, location.id,
             cudaMemGetDefaultMemPool(&found, &location, wanted.allocType), made);
      if (!made) {
        cudaPointerAttributes pointer{};
        printf(", allocated %d", cudaMallocFromPoolAsync(&p, 64, pool, 0));
        cudaPointerGetAttributes(&pointer, p);
        printf(" of type %d", pointer.type);
        for (cudaMemLocation user : {on_gpu, on_host}) {
          auto flags = cudaMemAccessFlags(2);
          printf(", access %d", cudaMemPoolGetAccess(&flags, pool, &user));
          printf(" %d, set", flags);
          for (const int wish : {0, 1, 2, 3})
            printf(" %d", cudaMemPoolSetAccess(pool, at(cudaMemAccessDesc{user, cudaMemAccessFlags(wish)}), 1));
        }
        printf(", current %d", cudaDeviceSetMemPool(0, pool));
        printf(", freed %d", cudaFreeAsync(p, 0));
        printf(", destroyed %d", cudaMemPoolDestroy(pool));
      }
      printf("\n");
      cudaGetLastError();
    }
  }
}

void misuse() {
  cudaMemPool_t usual;
  cudaMemPoolProps wanted = plain();
  cudaMemAccessFlags flags;
  char pageable[8];
  TRY(cudaDeviceGetDefaultMemPool(&usual, 0));
  TRY(cudaDeviceGetDefaultMemPool(&found, 9));
  TRY(cudaDeviceGetDefaultMemPool(nullptr, 0));
  TRY(cudaMemGetDefaultMemPool(&found, &wanted.location, cudaMemAllocationTypePinned)), VALUE(found == usual);
  TRY(cudaDeviceGetMemPool(&found, 9));
  TRY(cudaDeviceSetMemPool(9, usual));
  TRY(cudaDeviceSetMemPool(0, nullptr));
  TRY(cudaMemPoolDestroy(usual));
  TRY(cudaMemPoolDestroy(nullptr));
  TRY(cudaMemPoolCreate(nullptr, &wanted));
  TRY(cudaMemPoolCreate(&pool, nullptr));
  TRY(cudaMemPoolSetAccess(usual, nullptr, 0));
  UNDEFINED(cudaMemPoolSetAccess(usual, nullptr, 1));
  TRY(cudaMemPoolSetAccess(usual,
                           at(cudaMemAccessDesc{{cudaMemLocationTypeDevice, 9}, cudaMemAccessFlagsProtReadWrite}), 1));
  TRY(cudaMemPoolGetAccess(&flags, usual, at(cudaMemLocation{cudaMemLocationTypeDevice, 9})));
  TRY(cudaMemPoolGetAccess(&flags, usual, at(cudaMemLocation{})));
  TRY(cudaMallocAsync(&(p = pageable), 0, 0)), VALUE(p == nullptr);
  TRY(cudaMallocAsync(&(p = pageable), size_t{1} << 50, 0)), VALUE(p == nullptr);
  TRY(cudaMallocAsync(static_cast<void**>(nullptr), 8, 0));
  TRY(cudaMallocFromPoolAsync(&p, 8, nullptr, 0));
  TRY(cudaFreeAsync(pageable, 0));
  TRY(cudaFreeAsync(zeros<int>(1), 0));
  TRY(cudaFreeAsync(new_managed(8), 0));
  TRY(cudaFreeAsync(new_pinned(8), 0));
  CHECK(cudaMallocAsync(&p, 1024, 0));
  TRY(cudaFreeAsync(static_cast<char*>(p) + 8, 0));
  TRY(cudaFreeHost(p));
  TRY(cudaFreeAsync(p, 0));
  TRY(cudaFreeAsync(p, 0));
  wanted.maxSize = 3 << 20;
  TRY(cudaMemPoolCreate(&pool, &wanted));
  TRY(cudaDeviceSetMemPool(0, pool));
  TRY(cudaDeviceGetMemPool(&found, 0)), VALUE(found == pool);
  for (const int mebibytes : {2, 2, 27, 2})
    printf("%d MiB more: %d\n", mebibytes, cudaMallocAsync(mebibytes == 2 ? &q : &p, mebibytes << 20, 0));
  counts("a pool of 3 MiB");
  CHECK(cudaMemPoolCreate(&pool, &wanted));
  CHECK(cudaLaunchHostFunc(0, [](void*) { usleep(20000); }, nullptr));
  for (int round = 0; round < 40; ++round) {  // A free makes room before its stream has come to it.
    CHECK(cudaMallocFromPoolAsync(&p, 2 << 20, pool, 0));
    CHECK(cudaFreeAsync(p, 0));
  }
  counts("used again and again");
  CHECK(cudaMemPoolCreate(&pool, at(plain())));
  CHECK(cudaDeviceSetMemPool(0, pool));
  CHECK(cudaMallocAsync(&p, 64, 0));
  TRY(cudaMemPoolDestroy(pool));
  TRY(cudaDeviceGetMemPool(&found, 0)), VALUE(found == usual);
  TRY(cudaMemset(p, 0, 64));
  TRY(cudaFreeAsync(p, 0));
  wanted = plain(), wanted.reserved[3] = 1;
  SHOW("a reserved byte", cudaMemPoolCreate(&pool, &wanted));
  wanted = plain(), wanted.usage = 1;
  SHOW("an unknown usage", cudaMemPoolCreate(&pool, &wanted));
  wanted = plain(), wanted.handleTypes = cudaMemHandleTypePosixFileDescriptor;
  SHOW("one that could be shared", cudaMemPoolCreate(&pool, &wanted));
  wanted.handleTypes = cudaMemHandleTypeWin32;
  SHOW("one for Windows", cudaMemPoolCreate(&pool, &wanted));
}

void probe_all() {
  accounts();
  attributes();
  kinds();
  misuse();
}

int main() { run_probes(probe_all); }

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
