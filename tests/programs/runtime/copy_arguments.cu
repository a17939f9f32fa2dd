// Every kind of copy and fill: what it moves, and which arguments it refuses.
// engines: interpreted
#include <unistd.h>

#include "resources.cuh"

__device__ char symbol[64];
__constant__ char constant[64];
__managed__ char managed_symbol[64];
constexpr size_t size = 4096;
char *d, *e, *h, p[size], q[size];
cudaStream_t s;

void start() {
  if (d) return;
  d = zeros<char>(size), e = zeros<char>(size), h = new_pinned(size), s = new_stream(0);
  for (size_t i = 0; i < size; ++i) p[i] = h[i] = i * 7 + i / 256;
  CHECK(cudaMemcpy(e, p, size, up));
}

// With what has become of `d`, which is cleared again.
void moved(const char* label, cudaError_t status) {
  cudaGetLastError();
  finish();
  const std::vector<char> bytes = to_host(d, size);
  printf("%s: %s", label, cudaGetErrorName(status));
  bytes == std::vector<char>(size) ? printf("\n") : printf(", %08x\n", digest(bytes));
  CHECK(cudaMemset(d, 0, size));
}
#define MOVE(...) moved(#__VA_ARGS__, __VA_ARGS__)

void directions() {
  start();
  const std::pair<const char*, char*> kinds[] = {
      {"device", e + 2048}, {"managed", new_managed(size)}, {"pinned", new_pinned(size)}, {"pageable", q}};
  for (const auto& [from_name, from] : kinds) {
    for (const auto& [to_name, to] : kinds) {
      printf("%s to %s:", from_name, to_name);
      for (int kind = 0; kind < 6; ++kind) printf(" %d", cudaMemcpy(to, from + 512, 8, cudaMemcpyKind(kind)));
      printf(", async");
      for (int kind = 0; kind < 6; ++kind) printf(" %d", cudaMemcpyAsync(to, from + 512, 8, cudaMemcpyKind(kind), s));
      printf(", 2-D");
      for (int kind = 0; kind < 6; ++kind)
        printf(" %d", cudaMemcpy2D(to, 64, from + 512, 64, 8, 2, cudaMemcpyKind(kind)));
      printf(", peer %d\n", cudaMemcpyPeer(to, 0, from + 512, 0, 8));
    }
  }
  cudaGetLastError();
  CHECK(cudaMemcpy(e, p, size, up));
}

void planes() {
  start();
  const auto bad = cudaMemcpyKind(7);
  MOVE(cudaMemcpy(nullptr, nullptr, 0, bad));
  MOVE(cudaMemcpyAsync(nullptr, nullptr, 0, up, s));
  MOVE(cudaMemcpy(d, p, SIZE_MAX, up));
  MOVE(cudaMemcpy(d, h + 8, size, up));
  MOVE(cudaMemcpy2DAsync(d + 1, 33, h + 2, 17, 9, 5, up, s));
  MOVE(cudaMemcpy2DAsync(d + 1, 33, e + 2, 17, 9, 5, across, s));
  MOVE(cudaMemcpy2D(d, 8, p, 16, 9, 2, up));
  MOVE(cudaMemcpy2D(d, 16, p, 8, 9, 2, up));
  MOVE(cudaMemcpy2D(d, 8, p, 16, 9, 1, up));
  MOVE(cudaMemcpy2D(d, 0, p, 0, 9, 1, up));
  MOVE(cudaMemcpy2D(d, 16, p, 0, 9, 2, up));
  MOVE(cudaMemcpy2DAsync(d, 8, p, 16, 9, 1, up, s));
  MOVE(cudaMemcpy2DAsync(d, 8, p, 16, 9, 2, up, s));
  MOVE(cudaMemcpy2D(d, 8, p, 8, 9, 0, up));
  MOVE(cudaMemcpy2D(nullptr, 8, nullptr, 8, 0, 2, bad));
  MOVE(cudaMemcpy2D(d, size_t{1} << 31, p, 16, 8, 1, up));
  MOVE(cudaMemcpy2D(d, size_t{1} << 31, p, 16, 8, 2, up));
  MOVE(cudaMemcpy2D(d, 1024, p, 8, 8, 4, up));
  MOVE(cudaMemcpy2D(d + 1016, 1024, p, 8, 8, 4, up));
  MOVE(cudaMemcpy2D(d + 1017, 1024, p, 8, 8, 4, up));
  MOVE(cudaMemcpy2D(d, 8, nullptr, 8, 8, 2, up));
  MOVE(cudaMemset2DAsync(d + 1, 33, 0x1ab, 9, 5, s));
  MOVE(cudaMemset2D(d, 8, 1, 9, 2));
  MOVE(cudaMemset2D(d, 8, 1, 9, 1));
  MOVE(cudaMemset2D(d, 0, 1, 9, 2));
  MOVE(cudaMemset2D(nullptr, 8, 1, 9, 0));
  MOVE(cudaMemset2D(d, 1024, 1, 8, 5));
  MOVE(cudaMemset2D(d, size_t{1} << 40, 1, 8, 1));
  MOVE(cudaMemset2D(q, 16, 1, 8, 2));
  MOVE(cudaMemset(nullptr, 1, 0));
  MOVE(cudaMemset(nullptr, 1, 1));
  MOVE(cudaMemset(d + 1, -1, size));
}

void volumes() {
  start();
  const cudaPitchedPtr to{d, 32, 20, 8}, from{p, 16, 16, 4};
  const auto copy = [](cudaMemcpy3DParms parameters) { return cudaMemcpy3D(&parameters); };
  MOVE(cudaMemcpy3DAsync(at(box(to, from, {5, 2, 3}, {1, 2, 3}, {3, 1, 2})), s));
  MOVE(cudaMemcpy3D(nullptr));
  MOVE(copy({}));
  MOVE(copy(box(to, {}, {5, 2, 0})));
  MOVE(copy(box(to, from, {5, 2, 0})));
  MOVE(copy(box(to, from, {0, 9, 3})));
  MOVE(copy(box(to, from, {17, 0, 3})));
  MOVE(copy(box(to, from, {5, 2, 0}, {}, {}, cudaMemcpyKind(7))));
  MOVE(copy(box(to, from, {17, 1, 1})));
  MOVE(copy(box(to, from, {17, 2, 1})));
  MOVE(copy(box(to, from, {17, 1, 2})));
  MOVE(copy(box(to, from, {8, 1, 1}, {}, {9, 0, 0})));
  MOVE(copy(box(to, from, {8, 2, 1}, {}, {9, 0, 0})));
  MOVE(copy(box(to, from, {8, 2, 2}, {25, 0, 0})));
  MOVE(copy(box(to, from, {16, 2, 2}, {10, 0, 0})));
  MOVE(copy(box(to, from, {8, 5, 1})));
  MOVE(copy(box(to, from, {8, 5, 2})));
  MOVE(copy(box(to, from, {8, 5, 1}, {}, {0, 0, 1})));
  MOVE(copy(box(to, from, {8, 2, 1}, {}, {0, 3, 0})));
  MOVE(copy(box(to, from, {8, 2, 2}, {}, {0, 3, 0})));
  MOVE(copy(box(to, {p, 16, 0, 0}, {8, 2, 1})));
  MOVE(copy(box(to, {p, 16, 0, 0}, {8, 2, 2})));
  MOVE(copy(box(to, {p, 16, 0, 0}, {8, 2, 1}, {}, {0, 0, 1})));
  MOVE(copy(box(to, {p, 0, 0, 0}, {8, 1, 1})));
  MOVE(copy(box(to, {p, 0, 8, 2}, {8, 2, 1})));
  MOVE(copy(box(to, {p, 0, 8, 2}, {8, 1, 1}, {}, {1, 1, 0})));
  MOVE(copy(box(to, {p, 0, 8, 2}, {8, 1, 1}, {}, {3, 2, 1})));
  MOVE(copy(box(to, {p, 16, 0, 0}, {8, 2, 1}, {}, {0, 1, 1})));
  MOVE(copy(box(to, from, {8, 2, 17})));
  MOVE(copy(box(to, from, {8, 2, 1}, {0, 0, 16})));
  MOVE(copy(box(to, from, {8, 2, 2}, {}, {}, down)));
  MOVE(copy(box(to, from, {8, 2, 2}, {}, {}, cudaMemcpyKind(7))));
  MOVE(cudaMemset3DAsync(to, 3, {5, 2, 3}, s));
  MOVE(cudaMemset3D(to, 3, {32, 8, 16}));
  MOVE(cudaMemset3D(to, 3, {32, 8, 17}));
  MOVE(cudaMemset3D(to, 3, {33, 1, 1}));
  MOVE(cudaMemset3D(to, 3, {33, 2, 1}));
  MOVE(cudaMemset3D(to, 3, {33, 1, 2}));
  MOVE(cudaMemset3D(to, 3, {25, 2, 2}));
  MOVE(cudaMemset3D(to, 3, {5, 9, 1}));
  MOVE(cudaMemset3D(to, 3, {5, 9, 2}));
  MOVE(cudaMemset3D({}, 3, {5, 9, 0}));
  MOVE(cudaMemset3D({d, 32, 0, 0}, 3, {5, 2, 2}));
  MOVE(cudaMemset3D(to, 3, {33, 0, 2}));
}

void peers() {
  start();
  const auto parameters = [](int to_device, int from_device, cudaExtent extent) {
    return cudaMemcpy3DPeerParms{nullptr, {1, 1, 1},      {e, 16, 16, 4}, from_device, nullptr,
                                 {},      {d, 32, 32, 8}, to_device,      extent};
  };
  MOVE(cudaMemcpyPeer(d, 0, e, 0, 100));
  MOVE(cudaMemcpyPeerAsync(d, 0, e + 1, 0, 100, s));
  MOVE(cudaMemcpyPeer(d, 9, e, 0, 100));
  MOVE(cudaMemcpyPeerAsync(d, 0, e, -1, 100, s));
  MOVE(cudaMemcpyPeer(d, 9, e, 0, 0));
  MOVE(cudaMemcpyPeer(d, 0, e, 0, size + 1));
  MOVE(cudaMemcpyPeer(d, 0, nullptr, 0, 1));
  MOVE(cudaMemcpy3DPeer(at(parameters(0, 0, {5, 2, 3}))));
  MOVE(cudaMemcpy3DPeerAsync(at(parameters(0, 0, {4, 3, 2})), s));
  MOVE(cudaMemcpy3DPeer(at(parameters(0, 9, {5, 2, 3}))));
  MOVE(cudaMemcpy3DPeer(at(parameters(0, 9, {5, 2, 0}))));
  MOVE(cudaMemcpy3DPeer(nullptr));
}

void symbols() {
  start();
  MOVE(cudaMemcpyToSymbolAsync(symbol, p, 60, 4, up, s));
  MOVE(cudaMemcpyFromSymbolAsync(d, symbol, 50, 2, across, s));
  MOVE(cudaMemcpyToSymbolAsync(constant, e, 64, 0, either, s));
  MOVE(cudaMemcpyFromSymbolAsync(d, constant, 64, 0, either, s));
  MOVE(cudaMemcpyToSymbol(managed_symbol, p, 64));
  MOVE(cudaMemcpyFromSymbol(d, managed_symbol, 64, 0, either));
  MOVE(cudaMemcpyToSymbolAsync(symbol, p, 61, 4, up, s));
  MOVE(cudaMemcpyToSymbol(symbol, p, 0, 65));
  MOVE(cudaMemcpyFromSymbolAsync(q, symbol, 8, SIZE_MAX, down, s));
  MOVE(cudaMemcpyToSymbol(q, p, 0));
  MOVE(cudaMemcpyToSymbolAsync(q, p, 8, 0, up, s));
  MOVE(cudaMemcpyToSymbol(symbol, nullptr, 8));
  MOVE(cudaMemcpyToSymbolAsync(symbol, p, 8, 0, down, s));
  MOVE(cudaMemcpyFromSymbolAsync(q, symbol, 8, 0, up, s));
  MOVE(cudaMemcpyToSymbol(symbol, p, 8, 0, across));
  MOVE(cudaMemcpyFromSymbol(d, symbol, 8, 0, down));
}

void batches() {
  start();
  void* to[] = {d, d + 100, d + 200};
  const void* from[] = {e, h + 1, p + 2};
  size_t sizes[] = {10, 20, 30};
  cudaMemcpyAttributes orders[] = {{cudaMemcpySrcAccessOrderStream},
                                   {cudaMemcpySrcAccessOrderAny},
                                   {cudaMemcpySrcAccessOrderDuringApiCall},
                                   {cudaMemcpySrcAccessOrderStream}};
  const auto batch = [&](size_t count, std::vector<size_t> firsts, cudaStream_t stream = s) {
    return cudaMemcpyBatchAsync(to, from, sizes, count, orders, firsts.data(), firsts.size(), stream);
  };
  CHECK(cudaLaunchHostFunc(s, [](void*) { usleep(10000), ++p[2]; }, nullptr));  // Before the batch reads it.
  MOVE(batch(3, {0}));

  MOVE(batch(3, {0, 1, 2}));
  MOVE(batch(3, {0}, 0));
  MOVE(batch(3, {0}, cudaStreamPerThread));
  MOVE(batch(0, {0}));
  MOVE(batch(0, {}));
  MOVE(batch(3, {}));
  MOVE(batch(3, {1}));
  MOVE(batch(3, {0, 0}));
  MOVE(batch(3, {0, 3}));
  MOVE(batch(3, {0, 2, 1}));
  MOVE(batch(3, {0, 1, 2, 2}));
  MOVE((orders[0].flags = 1, batch(3, {0})));
  MOVE((orders[0].flags = 2, batch(3, {0})));
  MOVE((orders[0] = {}, batch(3, {0})));
  MOVE((orders[0] = {cudaMemcpySrcAccessOrder(4)}, batch(3, {0})));
  orders[0] = orders[3];
  MOVE((sizes[1] = 0, batch(3, {0})));
  MOVE((sizes[1] = size, batch(3, {0}))), sizes[1] = 20;
  MOVE((from[2] = nullptr, batch(3, {0})));
}

int main() {
  directions();
  planes();
  volumes();
  peers();
  symbols();
  batches();
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
