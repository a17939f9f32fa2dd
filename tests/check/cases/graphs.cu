// What a graph keeps, and the order of its nodes.
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>
#include <thread>

#include "cases.cuh"

namespace {

__global__ void fill_ones(int* data) { data[threadIdx.x] = 1; }

struct Capture {
  Capture() { cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed); }
  ~Capture() {
    cudaGraphExecDestroy(ready);
    cudaGraphDestroy(graph);
  }
  operator cudaStream_t() const { return stream; }

  cudaGraphExec_t end() {
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&ready, graph);
    return ready;
  }
  void run() {
    cudaGraphLaunch(end(), stream);
    cudaStreamSynchronize(stream);
  }

  Stream stream;
  cudaGraph_t graph;
  cudaGraphExec_t ready;
};

}  // namespace

CASE(graph_copies_from_a_dead_vector, "use-after-free") {
  Array<int> device(64);
  Capture capture;
  std::vector<int> host(64);
  cudaMemcpyAsync(device, host.data() + 8, 128, cudaMemcpyHostToDevice, capture);  // <- here
  if (bug) std::vector<int>().swap(host);                                          // <- here
  const std::vector<int> in_its_place(64);
  cudaGraphLaunch(capture.end(), nullptr);  // <- here
  cudaDeviceSynchronize();
}

CASE(graph_copies_to_a_block_that_has_moved, "use-after-free") {
  Array<int> device(64);
  void* host = std::malloc(256);
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  cudaGraphNode_t node;
  cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, host, device, 256, cudaMemcpyDeviceToHost);  // <- here
  cudaGraphExec_t ready;
  cudaGraphInstantiate(&ready, graph);
  cudaGraphLaunch(ready, nullptr);
  host = std::realloc(host, 1 << 20);  // <- here
  if (!bug) cudaGraphExecMemcpyNodeSetParams1D(ready, node, host, device, 256, cudaMemcpyDeviceToHost);
  cudaGraphLaunch(ready, nullptr);  // <- here
  std::free(host);
}

CASE(graph_copies_from_an_unmapped_file, "use-after-free") {
  Array<int> device(64);
  Capture capture;
  void* host = mmap(nullptr, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  cudaMemcpyAsync(device, host, 256, cudaMemcpyHostToDevice, capture);  // <- here
  if (bug) munmap(host, 4096);                                          // <- here
  capture.run();
}

CASE(graph_copies_from_freed_pinned_memory, "use-after-free") {
  Array<int> device(64);
  void* host = nullptr;
  cudaMallocHost(&host, 256);
  Capture capture;
  cudaMemcpyAsync(device, host, 256, cudaMemcpyHostToDevice, capture);  // <- here
  capture.end();
  if (bug) cudaFreeHost(host);  // <- here
  cudaGraphLaunch(capture.ready, nullptr);
  if (!bug) cudaFreeHost(host);
}

[[gnu::noinline]] static void send_shape(int* device, const int* lasting, cudaStream_t stream) {
  const int shape[4] = {1, 2, 3, 4};
  cudaMemcpyAsync(device, lasting ? lasting : shape, sizeof shape, cudaMemcpyHostToDevice, stream);  // <- here
}
CASE(graph_copies_from_a_dead_frame, "use-after-free") {
  Array<int> device(4);
  Capture capture;
  const int shape[4] = {};
  send_shape(device, bug ? nullptr : shape, capture);
  capture.run();
}

CASE(graph_copies_from_an_ended_thread, "use-after-free") {
  Array<int> device(1);
  Capture capture;
  const int lasting = 0;
  std::thread([&] {
    const int own = 0;
    cudaMemcpyAsync(device, bug ? &own : &lasting, 4, cudaMemcpyHostToDevice, capture);  // <- here
  }).join();
  capture.run();
}

[[gnu::noinline]] static void log_step(int* lasting, cudaStream_t stream) {
  int step = 0;
  const auto print = [](void* number) { std::fprintf(stderr, "%d\n", *static_cast<int*>(number)); };
  cudaLaunchHostFunc(stream, print, lasting ? lasting : &step);  // <- here
}
CASE(graph_gives_a_host_function_a_dead_frame, "use-after-free") {
  Capture capture;
  int step = 0;
  log_step(bug ? nullptr : &step, capture);
  capture.run();
}

CASE(graph_with_a_host_function_that_deletes_its_argument, "none") {
  Capture capture;
  cudaLaunchHostFunc(capture, [](void* number) { delete static_cast<int*>(number); }, new int);
  capture.run();
}

// A GPU reads pageable memory within the call that launches the graph.
CASE(graph_source_changed_between_launches, "none") {
  Array<int> device(1);
  Capture capture;
  std::vector<int> step(1);
  cudaMemcpyAsync(device, step.data(), sizeof(int), cudaMemcpyHostToDevice, capture);
  for (capture.end(); step[0] < 3; ++step[0]) cudaGraphLaunch(capture.ready, capture);
}

CASE(graph_frees_beside_a_use, "stream-race") {
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  cudaMemAllocNodeParams memory{};
  memory.poolProps.allocType = cudaMemAllocationTypePinned;
  memory.poolProps.location.type = cudaMemLocationTypeDevice;
  memory.bytesize = 128;
  cudaGraphNode_t allocation, use, release;
  cudaGraphAddMemAllocNode(&allocation, graph, nullptr, 0, &memory);
  void* arguments[] = {&memory.dptr};
  const cudaKernelNodeParams kernel{reinterpret_cast<void*>(fill_ones), 1, 32, 0, arguments};
  cudaGraphAddKernelNode(&use, graph, &allocation, 1, &kernel);
  cudaGraphAddMemFreeNode(&release, graph, bug ? &allocation : &use, 1, memory.dptr);
  cudaGraphExec_t ready;
  cudaGraphInstantiate(&ready, graph);
  for (int k = 0; k < 2; ++k) cudaGraphLaunch(ready, nullptr);  // <- here
}

CASE(child_graph_without_an_edge, "stream-race") {
  Array<int> data(32);
  cudaGraph_t child, parent;
  cudaGraphCreate(&child, 0);
  cudaGraphCreate(&parent, 0);
  void* arguments[] = {&data.data};
  const cudaKernelNodeParams kernel{reinterpret_cast<void*>(fill_ones), 1, 32, 0, arguments};
  cudaGraphNode_t first, second, inner;
  cudaGraphAddKernelNode(&first, child, nullptr, 0, &kernel);
  cudaGraphAddKernelNode(&second, child, &first, !bug, &kernel);
  cudaGraphAddKernelNode(&first, parent, nullptr, 0, &kernel);
  cudaGraphAddChildGraphNode(&inner, parent, &first, 1, child);
  cudaGraphAddKernelNode(&second, parent, &inner, 1, &kernel);
  cudaGraphExec_t ready;
  cudaGraphInstantiate(&ready, parent);
  for (int k = 0; k < 2; ++k) cudaGraphLaunch(ready, nullptr);  // <- here
}
