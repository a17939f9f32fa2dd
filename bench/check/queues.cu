// Long runs of small steps, in the shapes that programs give them. Usage: PROGRAM SHAPE COUNT
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <vector>

__global__ void step(const int* table, int* data) { data[threadIdx.x] += table[threadIdx.x]; }

int* zeros(int rows) {
  int* data = nullptr;
  cudaMalloc(&data, 128 * rows);
  cudaMemset(data, 0, 128 * rows);
  return data;
}

struct Streams {
  explicit Streams(int count) : streams(count), events(count) {
    for (int k = 0; k < count; ++k) cudaStreamCreate(&streams[k]), cudaEventCreate(&events[k]);
  }
  cudaStream_t operator[](int k) const { return streams[k]; }
  void order(int first, int second) const {
    cudaEventRecord(events[first], streams[first]);
    cudaStreamWaitEvent(streams[second], events[first]);
  }

  std::vector<cudaStream_t> streams;
  std::vector<cudaEvent_t> events;
};

constexpr int rounds = 4;

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int n = std::atoi(argv[2]);
  int *const table = zeros(1), *const rows = zeros(rounds * n);
  const auto each = [&](const std::function<void(int)>& body) {
    for (int k = 0; k < n; ++k) body(k);
  };
  const auto launch = [&](cudaStream_t stream, int* data) { step<<<1, 32, 0, stream>>>(table, data); };
  const std::map<std::string, std::function<void()>> shapes = {
      {"launches",
       [&] {
         for (int k = 0; k < rounds * n; ++k) launch(nullptr, rows + 32 * k);
       }},
      {"allocations",
       [&] {
         std::vector<int*> all(n);
         each([&](int k) { launch(nullptr, all[k] = zeros(1)); });
         each([&](int k) { launch(nullptr, all[k]), cudaFree(all[k]); });
       }},
      {"pool",
       [&] {
         const Streams streams(n);
         for (int k = 0; k < rounds * n; ++k) {
           int* data = nullptr;
           cudaMallocAsync(&data, 128, streams[k % n]);
           cudaMemsetAsync(data, 0, 128, streams[k % n]);
           cudaFreeAsync(data, streams[k % n]);
         }
       }},
      {"ring",
       [&] {
         const Streams streams(n);
         for (int k = 0; k < rounds * n; ++k) launch(streams[k % n], rows), streams.order(k % n, (k + 1) % n);
       }},
      {"fork-join",
       [&] {
         const Streams streams(n + 1);
         for (int round = 0; round < rounds; ++round) {
           each([&](int k) { streams.order(n, k), launch(streams[k], rows + 32 * ((k + round) % n)); });
           each([&](int k) { streams.order(k, n); });
         }
       }},
      {"waits",
       [&] {
         const Streams streams(n);
         int* pinned = nullptr;
         cudaMallocHost(&pinned, 128 * n);
         for (int round = 0; round < rounds; ++round) {
           each([&](int k) { cudaMemcpyAsync(pinned + 32 * k, table, 128, cudaMemcpyDeviceToHost, streams[k]); });
           each([&](int k) { cudaStreamSynchronize(streams[k]); });
         }
       }},
      {"default-stream",
       [&] {
         const Streams streams(n);
         for (int k = 0; k < rounds * n; ++k) launch(k % 2 == 0 ? streams[k / 2 % n] : nullptr, rows);
       }},
      {"host-functions",
       [&] {
         for (int k = 0; k < rounds * n; ++k)
           launch(nullptr, rows + 32 * k), cudaLaunchHostFunc(nullptr, [](void*) {}, nullptr);
       }},
      {"graph", [&] {
         cudaGraph_t graph;
         cudaGraphCreate(&graph, 0);
         each([&](int k) {
           const int *in = table, *out = rows + 32 * k;
           void* arguments[] = {&in, &out};
           const cudaKernelNodeParams kernel{reinterpret_cast<void*>(step), 1, 32, 0, arguments};
           cudaGraphNode_t node;
           cudaGraphAddKernelNode(&node, graph, nullptr, 0, &kernel);
         });
         cudaGraphExec_t ready;
         cudaGraphInstantiate(&ready, graph);
         for (int round = 0; round < rounds; ++round) cudaGraphLaunch(ready, nullptr);
       }}};
  shapes.at(argv[1])();
  const cudaError_t status = cudaDeviceSynchronize();
  cudaDeviceReset();
  return status;
}
