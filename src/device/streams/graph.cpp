#include "device/streams/graph.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_map>
#include <unordered_set>

#include "device/failure.hpp"
#include "device/memory/memory.hpp"
#include "device/streams/graph_memory.hpp"

namespace anywarp::device {
namespace {

void check_edge(const Dependency& earlier, const Node& later) {
  if (earlier.node->graph != later.graph) fail(cudaErrorInvalidValue, "a dependency is a node of another graph");
  if (earlier.node.get() == &later) fail(cudaErrorInvalidValue, "a node cannot depend on itself");
  if (std::ranges::count(later.dependencies, earlier.node.get(), &Edge::from) != 0)
    fail(cudaErrorInvalidValue, "the graph has this edge already");
  const cudaGraphEdgeData& data = earlier.data;
  if (data.from_port > cudaGraphKernelNodePortLaunchCompletion || data.type > cudaGraphDependencyTypeProgrammatic ||
      !is_same(data, {data.from_port, 0, data.type})) {
    fail(cudaErrorInvalidValue, "the edge's data has an unknown port or type");
  }
  if (data.type == cudaGraphDependencyTypeProgrammatic ? data.from_port == 0
                                                       : data.from_port == cudaGraphKernelNodePortProgrammatic) {
    fail(cudaErrorInvalidValue, "a programmatic edge needs a port, and the programmatic port such an edge");
  }
  if (!is_plain(data) &&
      (earlier.node->action.type != cudaGraphNodeTypeKernel ||
       (data.type != cudaGraphDependencyTypeDefault && later.action.type != cudaGraphNodeTypeKernel))) {
    fail(cudaErrorInvalidValue, "only a kernel has ports, and only a kernel can start early");
  }
}

void refuse_removal(const Graph& graph) {
  if (graph.has_memory_nodes())
    fail(cudaErrorNotSupported, "a graph that allocates or frees memory cannot lose a node or an edge");
}

}  // namespace

bool is_plain(const cudaGraphEdgeData& data) { return is_same(data, {}); }

bool is_same(const cudaGraphEdgeData& left, const cudaGraphEdgeData& right) {
  return std::memcmp(&left, &right, sizeof left) == 0;
}

// Held, so that a reset of the device does not give its address to another allocation.
Condition::Condition(int device, std::optional<unsigned> initial_value)
    : address(memory().allocate({.bytes = sizeof(unsigned), .owner = Owner::graph, .device = device})),
      initial_value(initial_value) {
  memory().hold(address);
}

Condition::~Condition() {
  memory().free(address);
  memory().let_go(address);
}

NodePtr Graph::add(Action action, const std::vector<Dependency>& dependencies) {
  auto node = std::make_shared<Node>(Node{.action = std::move(action), .graph = this});
  for (const Dependency& dependency : dependencies) connect(dependency, *node);
  if (is_memory_node(node->action)) admit_memory_node(*this, *node);
  return nodes.emplace_back(std::move(node));
}

void Graph::remove(Node& node) {
  refuse_removal(*this);
  node.graph = nullptr;
  told_count = 0;
  for (const NodePtr& other : nodes)
    std::erase_if(other->dependencies, [&](const Edge& edge) { return edge.from == &node; });
  std::erase_if(nodes, [&](const NodePtr& other) { return other.get() == &node; });
}

void Graph::connect(const Dependency& earlier, Node& later) const {
  if (later.graph != this) fail(cudaErrorInvalidValue, "the edge ends at a node of another graph");
  check_edge(earlier, later);
  later.dependencies.push_back({earlier.node.get(), earlier.data});
}

void Graph::disconnect(const Dependency& earlier, Node& later) const {
  refuse_removal(*this);
  const auto matches = [&](const Edge& edge) {
    return edge.from == earlier.node.get() && (is_plain(earlier.data) || is_same(edge.data, earlier.data));
  };
  if (later.graph != this || std::erase_if(later.dependencies, matches) == 0)
    fail(cudaErrorInvalidValue, "the graph has no such edge");
}

void Graph::refuse_if_unique(const char* use) const {
  if (has_memory_nodes()) fail(cudaErrorNotSupported, "a graph that allocates or frees memory cannot be {}", use);
  if (!conditions.empty()) fail(cudaErrorNotSupported, "a graph with a conditional handle cannot be {}", use);
  if (role == Role::body) fail(cudaErrorNotSupported, "the body of a conditional node cannot be {}", use);
  for (const NodePtr& node : nodes) {
    if (node->action.condition != 0) fail(cudaErrorNotSupported, "a graph with a conditional node cannot be {}", use);
    for (const GraphPtr& child : node->action.children) child->refuse_if_unique(use);
  }
}

GraphPtr Graph::clone(Role new_role) const {
  auto copy = std::make_shared<Graph>(Graph{.role = new_role,
                                            .conditions = conditions,
                                            .user_objects = user_objects,
                                            .allocated = allocated,
                                            .freed = freed});
  std::unordered_map<const Node*, Node*> twins;
  for (const NodePtr& node : nodes) {
    Node& twin = *copy->nodes.emplace_back(std::make_shared<Node>(Node{
        .action = node->action, .graph = copy.get(), .dependencies = node->dependencies, .original_id = node->id}));
    for (GraphPtr& child : twin.action.children) child = child->clone(child->role);
    twins.emplace(node.get(), &twin);
  }
  for (const NodePtr& node : copy->nodes) {
    for (Edge& edge : node->dependencies) edge = {twins.at(edge.from), edge.data};
  }
  return copy;
}

std::vector<NodePtr> Graph::in_order() const {
  std::unordered_map<const Node*, std::vector<NodePtr>> followers;
  std::unordered_map<const Node*, size_t> met;
  std::vector<NodePtr> order;
  for (const NodePtr& node : nodes) {
    for (const Edge& edge : node->dependencies) followers[edge.from].push_back(node);
    if (node->dependencies.empty()) order.push_back(node);
  }
  for (size_t index = 0; index < order.size(); ++index) {
    for (const NodePtr& follower : followers[order[index].get()]) {
      if (++met[follower.get()] == follower->dependencies.size()) order.push_back(follower);
    }
  }
  if (order.size() != nodes.size()) fail(cudaErrorInvalidValue, "the graph's dependencies form a cycle");
  return order;
}

std::vector<NodePtr> Graph::exits() const {
  std::unordered_set<const Node*> followed;
  for (const NodePtr& node : nodes) {
    for (const Edge& edge : node->dependencies) followed.insert(edge.from);
  }
  std::vector<NodePtr> found = nodes;
  std::erase_if(found, [&](const NodePtr& node) { return followed.contains(node.get()); });
  return found;
}

}  // namespace anywarp::device
