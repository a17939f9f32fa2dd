// Graphs that allocate and free. The address is settled when the node is made, and the memory is the program's from a
// launch of that node until something frees it. All throw Failure for what CUDA forbids.
#pragma once

#include "device/streams/graph.hpp"

namespace anywarp::device {

inline bool is_memory_node(const Action& action) {
  return action.type == cudaGraphNodeTypeMemAlloc || action.type == cudaGraphNodeTypeMemFree;
}

// For cudaMallocAsync and cudaFreeAsync, outside a capture.
void allocate_in_order(const StreamPtr& stream, uint64_t address);
void free_in_order(const StreamPtr& stream, uint64_t address);

// Notes it in the graph that is about to take it. What that both allocates and frees, it must allocate first.
void admit_memory_node(Graph& graph, const Node& node);

// Before a launch: what the graph allocates must be free, and what it only frees must be allocated.
void prepare_memory(const Graph& graph, const StreamPtr& stream, bool frees_leftovers);

}  // namespace anywarp::device
