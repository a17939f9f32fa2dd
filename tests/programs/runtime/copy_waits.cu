// Which calls wait for a stream's earlier work, and when a copy reads its source.
// engines: interpreted
#include <atomic>
#include <chrono>
#include <functional>
#include <thread>

#include "graph_support.cuh"

std::atomic<bool> is_calling, has_returned, is_open;

// Holds its stream until the call returns, or seems to wait.
void gate(void*) {
  while (!is_calling) std::this_thread::yield();
  for (int i = 0; i < 40 && !has_returned; ++i) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  is_open = true;
}

// A call that is only slow seems to wait, so it gets more tries.
bool waits(cudaStream_t held, const std::function<cudaError_t()>& call, const std::function<void()>& prepare = [] {}) {
  for (int attempt = 0; attempt < 3; ++attempt) {
    prepare();
    is_calling = has_returned = is_open = false;
    CHECK(cudaLaunchHostFunc(held, gate, nullptr));
    is_calling = true;
    CHECK(call());
    const bool has_waited = is_open;
    has_returned = true;
    CHECK(cudaDeviceSynchronize());
    if (!has_waited) return false;
  }
  return true;
}

#define WAITS(held, ...) \
  printf("%s, behind %s: %s\n", #__VA_ARGS__, #held, waits(held, [&] { return __VA_ARGS__; }) ? "waits" : "returns")
#define WAITS_AFTER(preparation, ...) \
  printf("%s: %s\n", #__VA_ARGS__, waits(s, [&] { return __VA_ARGS__; }, [&] { preparation; }) ? "waits" : "returns")

constexpr size_t large = 16 << 20;
__device__ int symbol[4];
char pageable[2 * large];

void copies() {
  cudaStream_t s = new_stream();
  char *device = zeros<char>(2 * large), *pinned = new_pinned(4096), *managed = new_managed(4096);
  const std::pair<const char*, char*> kinds[] = {
      {"device", device}, {"managed", managed}, {"pinned", pinned}, {"pageable", pageable}};
  for (const auto& from : kinds) {
    for (const auto& to : kinds) {
      printf("%s to %s: %d", from.first, to.first,
             waits(0, [&] { return cudaMemcpy(to.second, from.second + 64, 8, either); }));
      printf(", async %d\n", waits(s, [&] { return cudaMemcpyAsync(to.second, from.second + 64, 8, either, s); }));
    }
  }
  for (const size_t bytes : {size_t{65536}, size_t{65537}, size_t{1} << 19, size_t{1} << 20, size_t{2} << 20,
                             size_t{3} << 20, size_t{4} << 20, large})
    printf("%zu pageable bytes up, async: %d\n", bytes,
           waits(s, [&] { return cudaMemcpyAsync(device, pageable, bytes, up, s); }));
  cudaArray_t array = new_array<char>({64, 4, 0}), second = new_array<char>({64, 4, 0});
  cudaMemcpy3DPeerParms peers{nullptr, {},       {device, 16, 16, 2}, 0, nullptr, {}, {device + 512, 16, 16, 2},
                              0,       {8, 2, 2}};
  WAITS(s, cudaMemcpy(pageable, device, 8, down));
  WAITS(0, cudaMemcpy(pageable, device, 0, down));
  WAITS(0, cudaMemcpy(managed, device, 8, across));
  WAITS(0, cudaMemcpy(pinned, device, 8, across));
  WAITS(0, cudaMemcpy(pageable, pageable + 8, 8, cudaMemcpyHostToHost));
  WAITS(0, cudaMemcpy2D(device, 64, pageable, 64, 8, 2, up));
  WAITS(0, cudaMemcpy2D(device, 64, device + 512, 64, 8, 2, across));
  WAITS(s, cudaMemcpy2DAsync(device, 64, pageable, 64, 8, 2, up, s));
  WAITS(s, cudaMemcpy2DAsync(pinned, 64, pinned + 512, 64, 8, 2, either, s));
  WAITS(0, cudaMemcpyToSymbol(symbol, pageable, 8));
  WAITS(0, cudaMemcpyToSymbol(symbol, device, 8, 0, across));
  WAITS(s, cudaMemcpyToSymbolAsync(symbol, pageable, 8, 0, up, s));
  WAITS(s, cudaMemcpyFromSymbolAsync(pageable, symbol, 8, 0, down, s));
  WAITS(0, cudaMemcpy2DToArray(array, 0, 0, pageable, 64, 8, 2, up));
  WAITS(0, cudaMemcpy2DToArray(array, 0, 0, device, 64, 8, 2, across));
  WAITS(0, cudaMemcpy2DArrayToArray(array, 0, 0, second, 0, 0, 8, 2));
  WAITS(s, cudaMemcpy2DToArrayAsync(array, 0, 0, pageable, 64, 8, 2, up, s));
  WAITS(s, cudaMemcpy2DFromArrayAsync(pinned, 64, array, 0, 0, 8, 2, down, s));
  WAITS(0, cudaMemcpyPeer(device, 0, device + 64, 0, 8));
  WAITS(s, cudaMemcpyPeer(device, 0, device + 64, 0, 8));
  WAITS(0, cudaMemcpy3DPeer(&peers));
  WAITS(s, cudaMemcpyPeerAsync(device, 0, device + 64, 0, 8, s));
  const auto batch = [&](void* to, const void* from, cudaMemcpySrcAccessOrder order) {
    return cudaMemcpyBatchAsync(&to, &from, at(size_t{8}), 1, at(cudaMemcpyAttributes{order}), at(size_t{0}), 1, s);
  };
  WAITS(s, batch(device, pageable, cudaMemcpySrcAccessOrderStream));
  WAITS(s, batch(device, pageable, cudaMemcpySrcAccessOrderDuringApiCall));
  WAITS(s, batch(device, pinned, cudaMemcpySrcAccessOrderDuringApiCall));
  WAITS(s, batch(device, pageable, cudaMemcpySrcAccessOrderAny));
  WAITS(s, batch(pageable, device, cudaMemcpySrcAccessOrderStream));
  WAITS(0, cudaMemset(device, 0, 8));
  WAITS(0, cudaMemset(managed, 0, 8));
  WAITS(0, cudaMemset(pinned, 0, 8));
  WAITS(0, cudaMemset2D(managed, 64, 0, 8, 2));
  WAITS(0, cudaMemset2D(pinned, 64, 0, 8, 2));
  WAITS(s, cudaMemsetAsync(managed, 0, 8, s));
  WAITS(s, cudaMemsetAsync(pinned, 0, 8, s));
}

void others() {
  cudaStream_t s = new_stream();
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  cudaArray_t array;
  cudaMipmappedArray_t mipmap;
  cudaResourceDesc resource = resource_of(new_array<int>({4, 4, 0}, cudaArraySurfaceLoadStore));
  unsigned long long object;
  cudaMemPool_t pool;
  cudaGraphExec_t exec;
  void* p;
  digits();
  cudaGraph_t graph = captured(s, [&] { cudaMemcpyAsync(pageable, digits(), 4, down, s); });
  WAITS_AFTER(cudaMallocArray(&array, &format, 4), cudaFreeArray(array));
  WAITS_AFTER(cudaMallocMipmappedArray(&mipmap, &format, (cudaExtent{4, 4, 0}), 2), cudaFreeMipmappedArray(mipmap));
  WAITS_AFTER(cudaCreateTextureObject(&object, &resource, at(cudaTextureDesc{}), nullptr),
              cudaDestroyTextureObject(object));
  WAITS_AFTER(cudaCreateSurfaceObject(&object, &resource), cudaDestroySurfaceObject(object));
  WAITS_AFTER(cudaMallocAsync(&p, 8, s), cudaFree(p));
  WAITS_AFTER(cudaMallocAsync(&p, 8, s), cudaFreeAsync(p, s));
  WAITS_AFTER(cudaMalloc(&p, 8), cudaFreeAsync(p, s));
  WAITS_AFTER(cudaDeviceGetMemPool(&pool, 0), cudaMemPoolTrimTo(pool, 0));
  WAITS_AFTER(exec = instance_of(graph), cudaGraphLaunch(exec, s));
  WAITS_AFTER(exec = instance_of(graph), cudaGraphExecDestroy(exec));
  char* const pinned = new_pinned(4);
  cudaGraph_t upwards = captured(s, [&] { cudaMemcpyAsync(digits(), pageable, 4, up, s); }),
              to_pinned = captured(s, [&] { cudaMemcpyAsync(pinned, digits(), 4, down, s); }),
              on_the_host = captured(s, [&] { cudaMemcpyAsync(pinned, pageable, 4, either, s); });
  WAITS_AFTER(exec = instance_of(upwards), cudaGraphLaunch(exec, s));
  WAITS_AFTER(exec = instance_of(to_pinned), cudaGraphLaunch(exec, s));
  WAITS_AFTER(exec = instance_of(on_the_host), cudaGraphLaunch(exec, s));
  WAITS_AFTER(cudaGraphLaunch(exec = instance_of(graph), s) || cudaDeviceSynchronize(), cudaGraphLaunch(exec, s));
}

int main() {
  copies();
  others();
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
