#include "jit/analysis/partings.hpp"

#include <llvm/IR/InstIterator.h>

#include "jit/analysis/waiting_loops.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

// The member mask, if the instruction is a meeting.
const Value* members_of(const Unit& unit, const Instruction& instruction) {
  const Op op = unit.primitives.of(&instruction).op;
  if (op == Op::warp_barrier) return instruction.getOperand(0);
  const bool is_barrier = op == Op::barrier || op == Op::numbered_barrier;
  return is_barrier ? Constant::getAllOnesValue(Type::getInt32Ty(instruction.getContext())) : nullptr;
}

bool is_whole_warp(const Value* members) {
  return isa<ConstantInt>(members) && cast<ConstantInt>(members)->isMinusOne();
}

// Enough of the loop's markers that each round passes one.
void add_rounds(const Unit& unit, const Structure& structure, const Loop& loop, std::set<uint32_t>& points) {
  SmallVector<const Instruction*> markers;
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& marker : *block) {
      if (!unit.primitives.is(&marker, Op::round)) continue;
      if (structure.loops.getLoopFor(block) == &loop && structure.dominators.dominates(block, loop.getLoopLatch()))
        return void(points.insert(point_of(marker)));
      markers.push_back(&marker);
    }
  }
  for (const Instruction* marker : markers) points.insert(point_of(*marker));
}

class MeetingProver {
 public:
  MeetingProver(const Unit& unit, const Shapes& shapes, std::set<uint32_t>& points)
      : unit_(unit), shapes_(shapes), structure_(shapes.structure), points_(points) {}

  void run() {
    for (unsigned before = 0; std::exchange(before, first_doubt_) != first_doubt_;) {
      for (const BasicBlock* block : structure_.order()) visit(*block);
    }
  }

 private:
  using Masks = SmallVector<const Value*, 2>;

  bool keeps_lanes_of_parent(const BasicBlock& block) const {
    const Structure::Node& node = structure_[&block];
    const Loop* loop = structure_.loops.getLoopFor(&block);
    if (!node.parent || (loop && loop->getHeader() == &block && shapes_.divergence.loses_lanes(*loop))) return false;
    if (!node.is_arm) return shapes_.divergence.lanes_of(&block) != Divergence::Lanes::some;
    return !shapes_.divergence.has_branch(node.parent) || any_of(successors(node.parent), [&](const BasicBlock* other) {
      return other != &block && structure_[other].ending != Structure::Ending::none &&
             !holds(unit_, *other, Op::hand_over);
    });
  }

  // An ending does not count as parting lanes, so its parent has to tell.
  bool takes_all_lanes(const BasicBlock& block) const {
    const Structure::Node& node = structure_[&block];
    return node.ending == Structure::Ending::none ||
           (shapes_.divergence.is_converged(node.parent) && !shapes_.divergence.has_branch(node.parent));
  }

  void visit(const BasicBlock& block) {
    Masks present = structure_[&block].parent ? present_after_[structure_[&block].parent] : Masks{};
    if (!present.empty() && !keeps_lanes_of_parent(block)) present.clear();
    const bool is_converged = shapes_.divergence.is_converged(&block);
    for (const Instruction& instruction : block) {
      const Op op = unit_.primitives.of(&instruction).op;
      if (op == Op::ballot && instruction.getOperand(0) == ConstantInt::getTrue(block.getContext()))
        present.push_back(&instruction);
      if (const Value* members = members_of(unit_, instruction)) {
        const bool has_all =
            (is_converged && structure_[&block].position < first_doubt_) || any_of(present, is_whole_warp);
        if (!is_contained(present, members) && !(has_all && shapes_.of(members).is_uniform()))
          points_.insert(point_of(instruction));
        if (!is_contained(present, members) && points_.contains(point_of(instruction))) present.push_back(members);
      }
      const bool is_point = op == Op::round || members_of(unit_, instruction);
      if (is_point && points_.contains(point_of(instruction)) && !is_converged) doubt_from(block);
      if (op == Op::hand_over && !(is_converged && takes_all_lanes(block))) doubt_from(block);
    }
    present_after_[&block] = std::move(present);
  }

  // Some lanes may be handed over here while others go on, to any later block.
  void doubt_from(const BasicBlock& block) {
    const BasicBlock* parent = structure_[&block].parent;
    const bool is_ending = structure_[&block].ending != Structure::Ending::none;
    const Loop* loop = structure_.loops.getLoopFor(is_ending ? parent : &block);
    first_doubt_ = std::min(first_doubt_, structure_[loop ? loop->getOutermostLoop()->getHeader() : &block].position);
  }

  const Unit& unit_;
  const Shapes& shapes_;
  const Structure& structure_;
  std::set<uint32_t>& points_;
  unsigned first_doubt_ = UINT_MAX;  // The position from which on some live lanes may be in the interpreter.
  DenseMap<const BasicBlock*, Masks> present_after_;  // The masks whose members are all among the active lanes.
};

}  // namespace

bool find_partings(Unit& unit, const Shapes& shapes) {
  std::set<uint32_t>& points = unit.points.partings;
  const size_t known = points.size();
  const std::vector<WaitingLoop> loops = find_waiting_loops(unit, shapes);
  for (const WaitingLoop& waiting : loops) add_rounds(unit, shapes.structure, *waiting.loop, points);
  MeetingProver(unit, shapes, points).run();
  if (loops.empty() && points.empty()) return false;
  return !std::exchange(unit.is_scheduled, true) || points.size() != known;
}

bool has_split_meeting(const Unit& unit, const Shapes& shapes) {
  return any_of(instructions(*unit.function), [&](const Instruction& instruction) {
    const Value* members = members_of(unit, instruction);
    // Warps that part within a larger gang stay as whole as they were by themselves.
    if (unit.lanes > ptx::warp_size && unit.primitives.is(&instruction, Op::warp_barrier)) return false;
    return members && is_whole_warp(members) && !shapes.divergence.is_converged(instruction.getParent());
  });
}

}  // namespace anywarp::jit
