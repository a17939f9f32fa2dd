#include "spellings.hpp"

using namespace spellings;

namespace {

constexpr int nodes = 1 << 17;

// One node in eight is on the frontier, and sums over its neighbours.
struct Graph {
  const unsigned *starts, *targets, *levels;
  const float* ranks;
};

__host__ __device__ void visit(const Graph& graph, int node, float* out) {
  if (graph.levels[node] != 0) return;
  float sum = 0;
  for (unsigned edge = graph.starts[node]; edge < graph.starts[node + 1]; ++edge)
    sum += graph.ranks[graph.targets[edge]];
  out[node] = sum;
}

__global__ void node_for_thread(Graph graph, float* out) { visit(graph, blockIdx.x * blockDim.x + threadIdx.x, out); }

__global__ void node_for_warp(Graph graph, float* out) {
  const int node = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  if (graph.levels[node] != 0) return;
  float sum = 0;
  for (unsigned edge = graph.starts[node] + lane; edge < graph.starts[node + 1]; edge += 32)
    sum += graph.ranks[graph.targets[edge]];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (lane == 0) out[node] = sum;
}

const Job graph_sweep("graph_sweep", [] {
  unsigned* starts = random_integers(nodes + 1, 64);
  for (int node = 1; node <= nodes; ++node) starts[node] += starts[node - 1];
  const Graph graph{starts, random_integers(starts[nodes], nodes), random_integers(nodes, 8), random_floats(nodes)};
  float* out = zeros(nodes);
  const auto on_host = [=] {
    for (int node = 0; node < nodes; ++node) visit(graph, node, out);
  };
  compare(out, nodes, on_host,
          {{"thread", [=] { node_for_thread<<<nodes / 256, 256>>>(graph, out); }},
           {"warp", [=] { node_for_warp<<<nodes / 8, 256>>>(graph, out); }}});
});

}  // namespace
