#include "device/streams/graph_memory.hpp"

#include <unordered_set>

#include "device/failure.hpp"
#include "device/memory/memory.hpp"
#include "device/observer.hpp"
#include "device/streams/function_work.hpp"

namespace anywarp::device {
namespace {

enum class Freer { nobody, owner, others };

// Which graphs have a node that frees each allocation. An entry is overwritten when its address is used again.
std::map<uint64_t, Freer>& freers() {
  static auto& instance = *new std::map<uint64_t, Freer>;
  return instance;
}

bool is_allocated(uint64_t address) {
  const auto allocation = memory().find(address);
  return allocation && !allocation->is_freed;
}

bool follows_allocation(const Node& release, uint64_t address) {
  std::vector<const Node*> ancestors{&release};
  std::unordered_set<const Node*> seen;
  for (size_t next = 0; next < ancestors.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows.
    const Node& node = *ancestors[next];
    if (node.action.type == cudaGraphNodeTypeMemAlloc && memory_of(*node.action.work) == address) return true;
    for (const Edge& edge : node.dependencies) {
      if (seen.insert(edge.from).second) ancestors.push_back(edge.from);
    }
  }
  return false;
}

}  // namespace

// The memory is the program's at once, so only an observer needs a step.
void allocate_in_order(const StreamPtr& stream, uint64_t address) {
  if (observer) enqueue(stream, {cudaGraphNodeTypeMemAlloc, allocation_of(address)});
}

void free_in_order(const StreamPtr& stream, uint64_t address) {
  enqueue(stream, {cudaGraphNodeTypeMemFree, release_of(address)});
}

void admit_memory_node(Graph& graph, const Node& node) {
  const Action& action = node.action;
  if (graph.role == Graph::Role::child)
    fail(cudaErrorNotSupported, "a graph inside another cannot allocate or free memory");
  const uint64_t address = memory_of(*action.work);
  Freer& freer = freers()[address];
  if (action.type == cudaGraphNodeTypeMemAlloc) {
    freer = Freer::nobody;
    graph.allocated.insert(address);
    return;
  }
  const bool is_owner = graph.allocated.contains(address);
  if (graph.freed.contains(address) || freer == Freer::owner || (is_owner && freer == Freer::others))
    fail(cudaErrorInvalidValue, "{:#x} has a node that frees it already", address);
  if (is_owner && !follows_allocation(node, address))
    fail(cudaErrorInvalidValue, "no edges lead from the node that allocates {:#x} to the one that frees it", address);
  freer = is_owner ? Freer::owner : Freer::others;
  graph.freed.insert(address);
}

void prepare_memory(const Graph& graph, const StreamPtr& stream, bool frees_leftovers) {
  for (const uint64_t address : graph.freed) {
    if (!graph.allocated.contains(address) && !is_allocated(address))
      fail(cudaErrorInvalidValue, "the graph frees {:#x}, which is not allocated now", address);
  }
  for (const uint64_t address : graph.allocated) {
    if (!is_allocated(address)) continue;
    if (!frees_leftovers) {
      fail(cudaErrorInvalidValue,
           "{:#x} is still allocated from an earlier launch: free it, or use cudaGraphInstantiateFlagAutoFreeOnLaunch",
           address);
    }
    free_in_order(stream, address);
  }
}

}  // namespace anywarp::device
