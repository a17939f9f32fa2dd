#include "device/streams/graph_exec.hpp"

#include <algorithm>

#include "device/failure.hpp"
#include "device/streams/capture.hpp"
#include "device/streams/graph_memory.hpp"
#include "device/streams/transfer.hpp"

namespace anywarp::device {
namespace {

template <class Visit>
void visit_graphs(const Graph& graph, const Visit& visit) {
  visit(graph);
  for (const NodePtr& node : graph.nodes) {
    for (const GraphPtr& child : node->action.children) visit_graphs(*child, visit);
  }
}

// A GPU runs the bodies of conditions without the host's help.
void check_body(const Graph& graph) {
  for (const NodePtr& node : graph.nodes) {
    const Action& action = node->action;
    const Copy* copy = copy_in(action);
    if (action.type == cudaGraphNodeTypeHost || action.event || is_memory_node(action) ||
        copies_pageable_memory(action) || (copy && (copy->to.array || copy->from.array))) {
      fail(cudaErrorInvalidValue,
           "the body of a conditional node can have no host function, event or memory node, and no copy of an array "
           "or of pageable memory");
    }
  }
}

void check_runnable(const Graph& graph) {
  std::set<uint64_t> conditions;
  visit_graphs(graph, [&](const Graph& each) {
    for (const auto& condition : each.conditions) conditions.insert(condition->address);
    if (each.role == Graph::Role::body) visit_graphs(each, check_body);
    for (const NodePtr& node : each.in_order()) {
      if (node->action.condition != 0 && conditions.erase(node->action.condition) == 0)
        fail(cudaErrorInvalidValue, "a conditional node's handle is another graph's, or another node's too");
    }
  });
  if (!conditions.empty()) fail(cudaErrorInvalidValue, "the graph has a conditional handle that no node uses");
}

void reset_conditions(const StreamPtr& stream, const Graph& graph) {
  for (const auto& condition : graph.conditions) {
    if (!condition->initial_value) continue;
    const Pitched place{reinterpret_cast<void*>(condition->address)};
    enqueue(stream, action_for(Fill{place, {sizeof(unsigned)}, *condition->initial_value, sizeof(unsigned)}));
  }
}

}  // namespace

GraphExec::GraphExec(Graph& source, unsigned long long instantiation_flags) : flags(instantiation_flags) {
  if (source.role != Graph::Role::own) fail(cudaErrorNotSupported, "the graph belongs to a node of another graph");
  if (!source.lease.expired()) source.refuse_if_unique("instantiated while it has an instance");
  check_runnable(source);
  graph_ = source.clone(Graph::Role::own);
  order_ = graph_->in_order();
  visit_graphs(*graph_, [&](const Graph& each) {
    for (const NodePtr& node : each.nodes) copies_.emplace(node->original_id, node.get());
  });
  source.lease = lease_;
}

void GraphExec::launch(const StreamPtr& stream) {
  refuse_capture_of(*stream, "the launch of a graph");
  std::vector<const Action*> copies;
  visit_graphs(*graph_, [&](const Graph& each) {
    for (const NodePtr& node : each.nodes) {
      if (node->is_enabled && node->action.type == cudaGraphNodeTypeMemcpy) copies.push_back(&node->action);
    }
  });
  const bool waits = !stage_sources(copies);
  // Launches of one graph never overlap.
  if (latest_launch_) wait_in(stream, *latest_launch_);
  prepare_memory(*graph_, stream, flags & cudaGraphInstantiateFlagAutoFreeOnLaunch);
  visit_graphs(*graph_, [&](const Graph& each) { reset_conditions(stream, each); });
  enqueue_nodes(stream, order_);
  latest_launch_ = std::make_shared<Event>(Event{.context = &stream->context});
  record(stream, *latest_launch_);
  if (waits) complete(stream);
}

std::optional<Mismatch> GraphExec::update(const Graph& source) {
  if (const auto other = source.lease.lock(); other && other != lease_ && source.has_memory_nodes())
    source.refuse_if_unique("given to an instance while it has another");
  return update_graph(*graph_, source, Pairs::by_edges);
}

void GraphExec::change(const Node& original, const Action& action) {
  Node& node = copy_of(original);
  if (node.action.type != action.type) fail(cudaErrorInvalidValue, "the node is of another type");
  if (action.type == cudaGraphNodeTypeGraph) {
    if (update_graph(*node.action.children.front(), *action.children.front(), Pairs::by_order_too))
      fail(cudaErrorGraphExecUpdateFailure, "the new child graph differs in its form, or in what cannot change");
  } else if (refusal_of_change(node.action, action) != cudaGraphExecUpdateSuccess ||
             (copy_in(action) && !copy_in(action)->volume.is_one_row())) {
    fail(cudaErrorInvalidValue,
         "a copy of several rows cannot change, nor a fill of several its shape, nor a copy its kind");
  } else {
    node.action = action;
  }
}

Node& GraphExec::copy_of(const Node& original) const {
  const auto found = copies_.find(original.id);
  if (found == copies_.end()) fail(cudaErrorInvalidValue, "the node was not in the graph when that was instantiated");
  return *found->second;
}

}  // namespace anywarp::device
