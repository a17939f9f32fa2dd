// Graphs through the driver API: built, changed and captured. Then the lifetime of a user object.
// options: -lcuda
// engines: auto
#include <atomic>

#include "contexts.cuh"

__global__ void scale(unsigned* values, unsigned factor) { values[threadIdx.x] *= factor; }

static std::atomic<int> destroyed = 0;

// A destructor runs on a thread of its own.
static int destroyed_after(int milliseconds) {
  for (int waited = 0; waited < milliseconds && destroyed == 0; ++waited) usleep(1000);
  return destroyed;
}

int main() {
  CUfunction function;
  CUdeviceptr values;
  CUstream stream;
  unsigned* seen;
  CHECK(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(scale)));
  CHECK(cuMemAlloc(&values, 16));
  CHECK(cuMemAllocHost(reinterpret_cast<void**>(&seen), 16));
  CHECK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));

  CUgraph graph;
  CUgraphNode fill, launch, copy;
  unsigned factor = 3;
  void* arguments[] = {&values, &factor};
  CUDA_MEMSET_NODE_PARAMS filling = {values, 0, 7, 4, 4, 1};
  CUDA_KERNEL_NODE_PARAMS kernel = {function, 1, 1, 1, 4, 1, 1, 0, arguments};
  CUDA_MEMCPY3D fetch = {};
  fetch.srcMemoryType = CU_MEMORYTYPE_DEVICE, fetch.srcDevice = values;
  fetch.dstMemoryType = CU_MEMORYTYPE_HOST, fetch.dstHost = seen;
  fetch.WidthInBytes = 16, fetch.Height = fetch.Depth = 1;
  CHECK(cuGraphCreate(&graph, 0));
  CHECK(cuGraphAddMemsetNode(&fill, graph, nullptr, 0, &filling, current_context()));
  CHECK(cuGraphAddKernelNode(&launch, graph, &fill, 1, &kernel));
  CHECK(cuGraphAddMemcpyNode(&copy, graph, nullptr, 0, &fetch, current_context()));
  CHECK(cuGraphAddDependencies(graph, &launch, &copy, nullptr, 1));

  size_t nodes = 0, edges = 0;
  CUgraphNodeType type;
  CUDA_KERNEL_NODE_PARAMS read_back;
  CHECK(cuGraphGetNodes(graph, nullptr, &nodes));
  CHECK(cuGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
  CHECK(cuGraphNodeGetType(fill, &type));
  CHECK(cuGraphKernelNodeGetParams(launch, &read_back));
  printf("%zu nodes, %zu edges, type %d, %u threads\n", nodes, edges, type, read_back.blockDimX);

  CUgraphExec instance;
  const auto run = [&](const char* label) {
    CHECK(cuGraphLaunch(instance, stream));
    CHECK(cuStreamSynchronize(stream));
    printf("%s: %u %u\n", label, seen[0], seen[3]);
  };
  CHECK(cuGraphInstantiate(&instance, graph, 0));
  run("as built");
  factor = 5, kernel.blockDimX = 2;
  CHECK(cuGraphExecKernelNodeSetParams(instance, launch, &kernel));
  run("another launch");
  filling.value = 2;
  CHECK(cuGraphExecMemsetNodeSetParams(instance, fill, &filling, current_context()));
  CHECK(cuGraphNodeSetEnabled(instance, launch, 0));
  run("another fill, and no launch");
  CUgraphExecUpdateResultInfo update;
  CHECK(cuGraphNodeSetEnabled(instance, launch, 1));
  CHECK(cuGraphExecUpdate(instance, graph, &update));
  run("as built again");
  printf("a launch's parameters for a fill: %d\n", cuGraphKernelNodeSetParams(fill, &kernel));
  CHECK(cuGraphExecDestroy(instance));
  CHECK(cuGraphDestroy(graph));

  CUstreamCaptureStatus status;
  CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  CHECK(cuLaunchKernel(function, 1, 1, 1, 4, 1, 1, 0, stream, arguments, nullptr));
  CHECK(cuMemcpyDtoHAsync(seen, values, 16, stream));
  CHECK(cuStreamIsCapturing(stream, &status));
  CHECK(cuStreamEndCapture(stream, &graph));
  printf("status %d\n", status);

  cudaUserObject_t object;
  CHECK(cudaUserObjectCreate(&object, &destroyed, [](void*) { ++destroyed; }, 2, cudaUserObjectNoDestructorSync));
  CHECK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  CHECK(cudaUserObjectRelease(object));
  CUDA_GRAPH_INSTANTIATE_PARAMS how = {CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD, stream};
  CHECK(cuGraphInstantiateWithParams(&instance, graph, &how));
  CHECK(cuGraphDestroy(graph));
  run("captured");
  printf("destroyed while the instance lives: %d\n", destroyed_after(20));
  CHECK(cuGraphExecDestroy(instance));
  CHECK(cuCtxSynchronize());
  printf("and after: %d\n", destroyed_after(10000));
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcuda
