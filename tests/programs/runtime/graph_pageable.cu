// When a graph reads pageable memory.
// engines: interpreted
#include <chrono>
#include <thread>

#include "graph_support.cuh"

void dawdle(void*) { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }

template <class Before>
void show(const char* title, size_t count, bool is_child, Before before) {
  const cudaStream_t stream = new_stream();
  std::vector<int> host(count, 1);
  int* const device = zeros<int>(count);
  CHECK(cudaDeviceSynchronize());
  cudaGraph_t graph = captured(stream, [&] {
    before(host.data(), stream);
    CHECK(cudaMemcpyAsync(device, host.data(), count * sizeof(int), up, stream));
  });
  if (cudaGraphNode_t node; is_child) {
    const cudaGraph_t parent = new_graph();
    CHECK(cudaGraphAddChildGraphNode(&node, parent, nullptr, 0, graph));
    graph = parent;
  }
  const cudaGraphExec_t exec = instance_of(graph);
  printf("%s:", title);
  for (const int value : {2, 3}) {
    host[0] = value;
    CHECK(cudaLaunchHostFunc(stream, dawdle, nullptr));
    CHECK(cudaGraphLaunch(exec, stream));
    host[0] = -1;
    CHECK(cudaStreamSynchronize(stream));
    printf(" %d", to_host(device, 1)[0]);
  }
  printf("\n");
}

int main() {
  const auto nothing = [](int*, cudaStream_t) {};
  show("small", 1, false, nothing);
  show("large", 1 << 22, false, nothing);
  show("in a child graph", 1, true, nothing);
  show("after a host function that writes it", 1, false, [](int* host, cudaStream_t stream) {
    CHECK(cudaLaunchHostFunc(stream, [](void* word) { *static_cast<int*>(word) = 7; }, host));
  });
  digits();
  show("after a copy to it", 1, false,
       [](int* host, cudaStream_t stream) { CHECK(cudaMemcpyAsync(host, digits(), sizeof(int), down, stream)); });
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
