// The order and nesting in which a gang goes through one thread's control flow.
//
// Each block nests inside its dominator, after every sibling that can lead to it, so lanes that part always meet
// again at the first block they share. What follows a loop nests beside it, in its preheader. Needs a reducible
// function in LoopSimplify and LCSSA form.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "jit/unit.hpp"

namespace anywarp::jit {

class Structure {
 public:
  // A block whose lanes never meet the others again, and which runs at once, even inside a loop.
  enum class Ending { none, leaves, faults };

  struct Node {
    llvm::BasicBlock* parent = nullptr;
    llvm::SmallVector<llvm::BasicBlock*, 2> children;  // In the order that they run.
    unsigned position = 0;
    Ending ending = Ending::none;
    bool is_arm = false;  // Only its parent leads here, so it runs as part of that branch.
  };

  // Which blocks are endings: those that only return or fault, or also whatever leads away from a barrier.
  enum class Endings { bare, all };

  Structure(const Unit& unit, Endings kind);

  const Node& operator[](const llvm::BasicBlock* block) const { return nodes_.find(block)->second; }
  const std::vector<llvm::BasicBlock*>& order() const { return order_; }
  bool is_back_edge(const llvm::BasicBlock* from, const llvm::BasicBlock* to) const {
    return dominators.dominates(to, from);
  }

  const Endings endings;
  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;

 private:
  void find_endings(const Unit& unit, llvm::ArrayRef<llvm::BasicBlock*> blocks);
  void nest(llvm::BasicBlock* block);

  llvm::DenseMap<const llvm::BasicBlock*, Node> nodes_;
  std::vector<llvm::BasicBlock*> order_;
};

}  // namespace anywarp::jit
