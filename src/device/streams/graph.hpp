// Graphs as the program builds them. graph_exec.hpp runs them.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "device/streams/stream.hpp"

namespace anywarp::device {

// Its data can only let a node start sooner, which it need not. So that is kept for the program to read back.
struct Edge {
  Node* from = nullptr;
  cudaGraphEdgeData data{};
  uint64_t id = new_id();
};

struct Node {
  Action action;
  Graph* graph = nullptr;  // Null once it is removed.
  std::vector<Edge> dependencies;
  uint64_t id = new_id();
  uint64_t original_id = id;  // Of the node that it is a copy of.
  bool is_enabled = true;
};

using NodePtr = std::shared_ptr<Node>;

// The value that a kernel sets and a conditional node tests: a word of device memory, as long as any graph has it.
struct Condition {
  Condition(int device, std::optional<unsigned> initial_value);
  Condition(const Condition&) = delete;
  Condition& operator=(const Condition&) = delete;
  ~Condition();

  uint64_t address;
  std::optional<unsigned> initial_value;  // At each launch.
};

// Its functions throw Failure for what CUDA forbids.
struct Graph {
  enum class Role { own, child, body };

  Role role = Role::own;       // The others belong to a child node or a conditional one.
  std::vector<NodePtr> nodes;  // In the order of their creation.
  std::vector<std::shared_ptr<Condition>> conditions;
  std::map<std::shared_ptr<void>, uint64_t> user_objects;  // With the number of references.
  std::weak_ptr<void> lease;                               // Lives as long as its latest instance.
  std::set<uint64_t> allocated, freed;                     // The addresses of its memory nodes.
  size_t told_count = 0;                                   // The first so many nodes have handles.
  uint64_t id = new_id();

  NodePtr add(Action action, const std::vector<Dependency>& dependencies);
  void remove(Node& node);
  void connect(const Dependency& earlier, Node& later) const;
  void disconnect(const Dependency& earlier, Node& later) const;

  bool has_memory_nodes() const { return !allocated.empty() || !freed.empty(); }

  // Memory nodes and conditions own what cannot be shared, so a graph that has any cannot be `use`d.
  void refuse_if_unique(const char* use) const;

  std::shared_ptr<Graph> clone(Role new_role) const;
  // Fails if the edges form a cycle.
  std::vector<NodePtr> in_order() const;
  // The nodes on which none depends.
  std::vector<NodePtr> exits() const;
};

using GraphPtr = std::shared_ptr<Graph>;

bool is_plain(const cudaGraphEdgeData& data);
bool is_same(const cudaGraphEdgeData& left, const cudaGraphEdgeData& right);

}  // namespace anywarp::device
