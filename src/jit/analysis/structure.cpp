#include "jit/analysis/structure.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>

namespace anywarp::jit {

using namespace llvm;

namespace {

using BlockSet = df_iterator_default_set<const BasicBlock*, 32>;

BlockSet leading_to_synchronisation(const Unit& unit) {
  BlockSet found;
  for (const Instruction& instruction : instructions(*unit.function)) {
    const Op op = unit.primitives.of(&instruction).op;
    if (!stops_warp(op) && !joins_warp(op) && op != Op::hand_over) continue;
    for ([[maybe_unused]] const BasicBlock* block : inverse_depth_first_ext(instruction.getParent(), found)) {
    }
  }
  return found;
}

bool always_faults(const Unit& unit, const BasicBlock& block) {
  return any_of(block, [&](const Instruction& instruction) {
    return unit.primitives.is(&instruction, Op::fault_if) &&
           instruction.getOperand(0) == ConstantInt::getTrue(block.getContext());
  });
}

bool does_more_than_hand_over(const Unit& unit, const BasicBlock& block) {
  return any_of(block, [&](const Instruction& instruction) {
    const Op op = unit.primitives.of(&instruction).op;
    return stops_warp(op) || joins_warp(op) || op == Op::call_out;
  });
}

}  // namespace

Structure::Structure(const Unit& unit, Endings kind) : endings(kind), dominators(*unit.function), loops(dominators) {
  const ReversePostOrderTraversal<Function*> traversal(unit.function);
  const std::vector<BasicBlock*> blocks(traversal.begin(), traversal.end());
  for (BasicBlock* block : blocks) nodes_[block];
  find_endings(unit, blocks);
  for (BasicBlock* block : drop_begin(blocks)) nest(block);
  for (auto& [block, node] : nodes_) {
    const auto rank = [&](const BasicBlock* child) {
      return (*this)[child].ending != Ending::none ? 0 : (*this)[child].is_arm ? 1 : 2;
    };
    stable_sort(node.children, [&](const BasicBlock* a, const BasicBlock* b) { return rank(a) < rank(b); });
  }
  for (SmallVector<BasicBlock*> pending{blocks.front()}; !pending.empty();) {
    Node& node = nodes_[order_.emplace_back(pending.pop_back_val())];
    node.position = order_.size();
    append_range(pending, reverse(node.children));
  }
}

// Lanes that leave early must be gone before the others pass a barrier, so their last block runs first. The code after
// an ordinary loop is no ending: it would run again for each lane that leaves the loop.
void Structure::find_endings(const Unit& unit, ArrayRef<BasicBlock*> blocks) {
  const auto synchronising = leading_to_synchronisation(unit);
  for (BasicBlock* block : blocks) {
    const BasicBlock* from = block->getSinglePredecessor();
    if (!from || from->getSingleSuccessor()) continue;
    if (holds(unit, *block, Op::hand_over) && !does_more_than_hand_over(unit, *block))
      nodes_[block].ending = Ending::leaves;
    if (synchronising.contains(block)) continue;
    const bool returns = isa<ReturnInst>(block->getTerminator());
    const bool leaves_others_waiting =
        any_of(successors(from), [&](const BasicBlock* other) { return synchronising.contains(other); });
    const auto is_own = [&](const BasicBlock* later) { return dominators.dominates(block, later); };
    if (returns && always_faults(unit, *block)) {
      nodes_[block].ending = Ending::faults;
    } else if ((returns && block->size() == 1) ||
               (endings == Endings::all && leaves_others_waiting && all_of(depth_first(block), is_own))) {
      nodes_[block].ending = Ending::leaves;
    }
  }
}

void Structure::nest(BasicBlock* block) {
  Node& node = nodes_[block];
  BasicBlock* dominator = dominators.getNode(block)->getIDom()->getBlock();
  node.parent = dominator;
  if (node.ending == Ending::none) {
    for (const Loop* loop = loops.getLoopFor(dominator); loop && !loop->contains(block); loop = loop->getParentLoop()) {
      node.parent = loop->getLoopPreheader();
    }
  }
  node.is_arm = node.parent == dominator && (block->getSinglePredecessor() || loops.isLoopHeader(block));
  nodes_[node.parent].children.push_back(block);
}

}  // namespace anywarp::jit
