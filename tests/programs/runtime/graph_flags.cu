// Which of its flags an instance of a graph remembers.
#include <cstdio>
#include <initializer_list>

int main() {
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  constexpr int frees = cudaGraphInstantiateFlagAutoFreeOnLaunch, by_node = cudaGraphInstantiateFlagUseNodePriority;
  for (const int given : {0, frees, by_node, frees | by_node}) {
    cudaGraphExec_t instance;
    cudaGraphInstantiate(&instance, graph, given);
    unsigned long long flags = ~0ULL;
    const cudaError_t status = cudaGraphExecGetFlags(instance, &flags);
    printf("%s %llu\n", cudaGetErrorName(status), flags);
    if (given == 0) puts(cudaGetErrorName(cudaGraphExecGetFlags(instance, nullptr)));
    cudaGraphExecDestroy(instance);
  }
  unsigned long long flags = 0;
  puts(cudaGetErrorName(cudaGraphExecGetFlags(nullptr, &flags)));
}

// recorded: NVIDIA H100 80GB HBM3, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
