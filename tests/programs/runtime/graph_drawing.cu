// The drawing of a graph names a kernel by its symbol, which programs search it for.
#include <unistd.h>

#include <cstdio>
#include <cstring>

template <class T>
__global__ void increment() {}

int main() {
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphCreate(&graph, 0);
  const cudaKernelNodeParams launch{reinterpret_cast<void*>(increment<int>)};
  cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch);
  char path[] = "/tmp/graph-XXXXXX", text[4096] = {};
  close(mkstemp(path));
  puts(cudaGetErrorName(cudaGraphDebugDotPrint(graph, path, cudaGraphDebugDotFlagsVerbose)));
  FILE* file = fopen(path, "r");
  fread(text, 1, sizeof text - 1, file);
  printf("%d %d\n", strstr(text, "digraph") != nullptr, strstr(text, "_Z9incrementIiEvv") != nullptr);
  fclose(file);
  unlink(path);
}

// recorded: NVIDIA H100 80GB HBM3, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
