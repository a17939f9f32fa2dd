// The latest time that is known of each of many agents.
//
// It is a Patricia tree whose nodes never change, so a copy costs nothing, and a join skips all that two clocks share
// (Okasaki and Gill, "Fast mergeable integer maps", 1998).
#pragma once

#include <bit>
#include <cstdint>
#include <memory>

namespace anywarp {

class VectorClock {
 public:
  bool is_empty() const { return !root_; }
  // Equal clocks that were made apart are not the same.
  bool is_same(const VectorClock& other) const { return root_ == other.root_; }

  // 0 if nothing is known.
  uint64_t of(uint64_t agent) const {
    const Node* node = root_.get();
    while (node && node->bit != 0) node = node->halves[(agent & node->bit) != 0].get();
    return node && node->prefix == agent ? node->time : 0;
  }

  void advance(uint64_t agent, uint64_t time) {
    if (of(agent) < time) root_ = joined(root_, std::make_shared<Node>(Node{agent, 0, time}));
  }

  void join(const VectorClock& other) {
    if (other.root_ && !is_same(other)) root_ = joined(root_, other.root_);
  }

  // Visits the agents of which it knows more than an earlier copy does, and skips all that the two share.
  void for_each_later(const VectorClock& earlier, const auto& visit) const {
    visit_later(root_.get(), earlier.root_.get(), visit);
  }

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;

  struct Node {
    uint64_t prefix = 0;  // What its agents have in common, above `bit`.
    uint64_t bit = 0;     // That which tells its halves apart, or 0 in a leaf.
    uint64_t time = 0;
    Tree halves[2] = {};
  };

  static uint64_t above(uint64_t bit, uint64_t agent) { return bit == 0 ? agent : agent & -bit & ~bit; }

  static void visit_later(const Node* node, const Node* earlier, const auto& visit) {
    if (!node) return;
    while (earlier && earlier->bit > node->bit) earlier = earlier->halves[(node->prefix & earlier->bit) != 0].get();
    if (node == earlier) return;
    if (node->bit == 0 && (!earlier || earlier->prefix != node->prefix || earlier->time < node->time))
      visit(node->prefix);
    for (const Tree& half : node->halves) visit_later(half.get(), earlier, visit);
  }

  static Tree joined(const Tree& one, const Tree& other) {
    if (!one) return other;
    if (one == other) return one;
    if (one->bit < other->bit) return joined(other, one);
    Tree halves[] = {one->halves[0], one->halves[1]};
    if (above(one->bit, other->prefix) != one->prefix) {
      const uint64_t bit = std::bit_floor(one->prefix ^ other->prefix);
      const bool is_upper = (one->prefix & bit) != 0;
      return std::make_shared<Node>(
          Node{above(bit, one->prefix), bit, 0, {is_upper ? other : one, is_upper ? one : other}});
    }
    if (one->bit == 0) return one->time >= other->time ? one : other;
    if (one->bit == other->bit) {
      for (const int half : {0, 1}) halves[half] = joined(halves[half], other->halves[half]);
    } else {
      Tree& half = halves[(other->prefix & one->bit) != 0];
      half = joined(half, other);
    }
    for (const Tree* whole : {&one, &other}) {
      if (halves[0] == (*whole)->halves[0] && halves[1] == (*whole)->halves[1]) return *whole;
    }
    return std::make_shared<Node>(Node{one->prefix, one->bit, 0, {std::move(halves[0]), std::move(halves[1])}});
  }

  Tree root_;
};

}  // namespace anywarp
