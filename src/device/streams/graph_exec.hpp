// A graph as it was when it was instantiated. It runs its nodes one after another, in an order that its edges allow.
#pragma once

#include <unordered_map>

#include "device/streams/graph_update.hpp"

namespace anywarp::device {

// Its functions throw Failure for what CUDA forbids.
class GraphExec {
 public:
  GraphExec(Graph& source, unsigned long long instantiation_flags);

  void launch(const StreamPtr& stream);

  // Takes all the parameters of a graph of the same form, or none.
  std::optional<Mismatch> update(const Graph& source);
  // `original` is a node of the graph that was instantiated, or of one inside it.
  void change(const Node& original, const Action& action);
  Node& copy_of(const Node& original) const;

  const uint64_t id = new_id();
  const unsigned long long flags;

 private:
  GraphPtr graph_;
  std::vector<NodePtr> order_;
  std::unordered_map<uint64_t, Node*> copies_;  // By the original's id.
  std::shared_ptr<void> lease_ = std::make_shared<char>();
  EventPtr latest_launch_;
};

}  // namespace anywarp::device
