// What a captured launch tells of its cluster and of being cooperative.
#include <cstdio>

__global__ void idle() {}

void show(const char* name, cudaLaunchAttribute attribute) {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  const cudaLaunchConfig_t config{dim3(4, 2), dim3(32), 0, stream, &attribute, 1};
  cudaLaunchKernelEx(&config, idle);
  cudaGraph_t graph;
  cudaStreamEndCapture(stream, &graph);
  cudaGraphNode_t node;
  size_t count = 1;
  cudaGraphGetNodes(graph, &node, &count);
  cudaLaunchAttributeValue cluster{}, cooperative{};
  const cudaError_t first = cudaGraphKernelNodeGetAttribute(node, cudaLaunchAttributeClusterDimension, &cluster);
  const cudaError_t second = cudaGraphKernelNodeGetAttribute(node, cudaLaunchAttributeCooperative, &cooperative);
  std::printf("%s: %s %u %u %u, %s %d\n", name, cudaGetErrorName(first), cluster.clusterDim.x, cluster.clusterDim.y,
              cluster.clusterDim.z, cudaGetErrorName(second), cooperative.cooperative);
  cudaGraphAddEmptyNode(&node, graph, nullptr, 0);
  std::puts(cudaGetErrorName(cudaGraphKernelNodeGetAttribute(node, cudaLaunchAttributeCooperative, &cooperative)));
}

int main() {
  cudaLaunchAttribute attribute{};
  show("plain", attribute);
  attribute.id = cudaLaunchAttributeCooperative;
  attribute.val.cooperative = 1;
  show("cooperative", attribute);
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim = {2, 2, 1};
  show("cluster", attribute);
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
