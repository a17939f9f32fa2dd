// Launches that may start before the kernel ahead has ended.
#include "cases.cuh"

namespace {

enum class Order { waits_then_releases, releases_then_waits, only_releases };

template <Order order>
__global__ void pass_on(const int* in, int* out) {
  if (order == Order::waits_then_releases) cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
  if (order == Order::releases_then_waits) cudaGridDependencySynchronize();
  out[threadIdx.x] = in[threadIdx.x];
}

__global__ void read_early(const int* early, const int* late, int* out) {
  const int first = early[threadIdx.x];
  cudaGridDependencySynchronize();
  out[threadIdx.x] = first + late[threadIdx.x];
}

template <class... Parameters, class... Arguments>
void launch_early(void (*kernel)(Parameters...), cudaStream_t stream, const Arguments&... arguments) {
  cudaLaunchAttribute attribute{cudaLaunchAttributeProgrammaticStreamSerialization};
  attribute.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{1, 32, 0, stream, &attribute, 1};
  cudaLaunchKernelEx(&config, kernel, static_cast<Parameters>(arguments)...);
}

constexpr auto careful = pass_on<Order::waits_then_releases>, eager = pass_on<Order::releases_then_waits>,
               careless = pass_on<Order::only_releases>;

}  // namespace

CASE(dependent_launch_never_waits, "stream-race") {
  Array<int> in(32), middle(32), out(32);
  Stream stream;
  careless<<<1, 32, 0, stream>>>(in, middle);                   // <- here
  launch_early(bug ? careless : careful, stream, middle, out);  // <- here
}

CASE(dependent_launch_reads_before_its_wait, "stream-race") {
  Array<int> in(32), middle(32), out(32);
  Stream stream;
  careless<<<1, 32, 0, stream>>>(in, middle);                        // <- here
  launch_early(read_early, stream, bug ? middle : in, middle, out);  // <- here
}

CASE(dependent_launch_overwrites_the_input_ahead, "stream-race") {
  Array<int> in(32), middle(32), other(32);
  Stream stream;
  careless<<<1, 32, 0, stream>>>(in, middle);  // <- here
  if (!bug) cudaStreamSynchronize(stream);
  launch_early(careless, stream, other, in);  // <- here
}

CASE(dependent_launch_overlaps_two_kernels, "stream-race") {
  Array<int> in(32), first(32), second(32), out(32);
  Stream stream;
  careless<<<1, 32, 0, stream>>>(in, first);  // <- here
  launch_early(bug ? eager : careful, stream, first, second);
  launch_early(read_early, stream, first, second, out);  // <- here
}

CASE(dependent_launch_behind_a_copy, "none") {
  Array<int> in(32), middle(32), copy(32), out(32);
  Stream stream;
  careless<<<1, 32, 0, stream>>>(in, middle);
  cudaMemcpyAsync(copy, middle, 128, cudaMemcpyDeviceToDevice, stream);
  launch_early(read_early, stream, copy, middle, out);
}

CASE(dependent_launch_in_a_captured_graph, "stream-race") {
  Array<int> in(32), middle(32), out(32);
  Stream stream;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  careless<<<1, 32, 0, stream>>>(in, middle);
  launch_early(bug ? careless : careful, stream, middle, out);
  cudaGraph_t graph;
  cudaStreamEndCapture(stream, &graph);
  cudaGraphExec_t ready;
  cudaGraphInstantiate(&ready, graph);
  for (int k = 0; k < 2; ++k) cudaGraphLaunch(ready, stream);  // <- here
}

CASE(programmatic_edge_with_no_wait, "stream-race") {
  Array<int> in(32), middle(32), out(32);
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  void* arguments[] = {&in.data, &middle.data, &out.data};
  cudaKernelNodeParams kernel{reinterpret_cast<void*>(careless), 1, 32, 0, arguments};
  cudaGraphNode_t first, second;
  cudaGraphAddKernelNode(&first, graph, nullptr, 0, &kernel);
  kernel = {reinterpret_cast<void*>(bug ? careless : careful), 1, 32, 0, arguments + 1};
  cudaGraphAddKernelNode(&second, graph, nullptr, 0, &kernel);
  const cudaGraphEdgeData edge{cudaGraphKernelNodePortProgrammatic, 0, cudaGraphDependencyTypeProgrammatic};
  cudaGraphAddDependencies(graph, &first, &second, &edge, 1);
  cudaGraphExec_t ready;
  cudaGraphInstantiate(&ready, graph);
  cudaGraphLaunch(ready, nullptr);  // <- here
}
