// Compilers make one access of those that end the arms of a branch. If the arms spell their addresses differently, it
// becomes a gather or a scatter. Copying the start of the block where they meet into each arm undoes that.
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "jit/analysis/shapes.hpp"
#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

constexpr unsigned most_arms = 6, most_copied = 40;

bool has_shape_in_each_arm(const Shapes& shapes, const BasicBlock& meeting, const Value* value) {
  if (!shapes.of(value).is_varying) return true;
  const auto* instruction = cast<Instruction>(value);
  if (instruction->getParent() != &meeting) return false;
  if (isa<PHINode>(value))
    return none_of(instruction->operands(), [&](const Value* each) { return shapes.of(each).is_varying; });
  const bool keeps_shapes = isa<SExtInst, ZExtInst, TruncInst>(value) || match(value, m_Add(m_Value(), m_Value())) ||
                            match(value, m_Mul(m_Value(), m_Constant())) ||
                            match(value, m_Shl(m_Value(), m_Constant()));
  return keeps_shapes && all_of(instruction->operands(),
                                [&](const Value* each) { return has_shape_in_each_arm(shapes, meeting, each); });
}

// The last instruction that is worth copying, if any is.
Instruction* find_end(const Unit& unit, const Shapes& shapes, BasicBlock& block) {
  const LoopInfo& loops = shapes.structure.loops;
  const auto is_arm = [&](const BasicBlock* from) { return loops.getLoopFor(from) == loops.getLoopFor(&block); };
  if (!shapes.divergence.is_join(&block) || loops.isLoopHeader(&block) || pred_size(&block) > most_arms ||
      !all_of(predecessors(&block), is_arm))
    return nullptr;
  Instruction* end = nullptr;
  unsigned count = 0;
  for (Instruction& instruction : make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator())) {
    const Primitive primitive = unit.primitives.of(&instruction);
    const bool is_access = (primitive.op == Op::load || primitive.op == Op::store) && !primitive.is_volatile;
    if (++count > most_copied || (!is_access && instruction.mayHaveSideEffects())) break;
    const Value* offset = is_access ? instruction.getOperand(1) : nullptr;
    if (offset && shapes.of(offset).is_varying && has_shape_in_each_arm(shapes, block, offset)) end = &instruction;
  }
  while (end && isa<ExtractValueInst>(end->getNextNode())) end = end->getNextNode();
  const auto is_taken_apart = [&](const Instruction& instruction) {
    return !instruction.getType()->isStructTy() || end->comesBefore(&instruction) ||
           all_of(instruction.users(), [&](const User* user) {
             return cast<Instruction>(user)->getParent() == &block && !end->comesBefore(cast<Instruction>(user));
           });
  };
  return end && all_of(block, is_taken_apart) ? end : nullptr;
}

void copy_into_arms(Instruction& end) {
  BasicBlock* start = end.getParent();
  BasicBlock* rest = start->splitBasicBlock(end.getNextNode());
  SmallVector<Instruction*> results;
  for (Instruction& instruction : *start) {
    if (instruction.isUsedOutsideOfBlock(start)) results.push_back(&instruction);
  }
  SmallVector<PHINode*> merged;
  for (Instruction* result : results) {
    merged.push_back(PHINode::Create(result->getType(), 2, "", rest->begin()));
    result->replaceUsesOutsideBlock(merged.back(), start);
  }
  for (BasicBlock* from : SmallSetVector<BasicBlock*, 4>(pred_begin(start), pred_end(start))) {
    ValueToValueMapTy copies;
    BasicBlock* copy = CloneBasicBlock(start, copies, "", start->getParent());
    for (PHINode& phi : start->phis()) {
      auto* copied = cast<PHINode>(copies[&phi]);
      copies[&phi] = phi.getIncomingValueForBlock(from);
      copied->eraseFromParent();
    }
    remapInstructionsInBlocks({copy}, copies);
    from->getTerminator()->replaceSuccessorWith(start, copy);
    for (const auto [phi, result] : zip(merged, results)) phi->addIncoming(copies[result], copy);
  }
  start->dropAllReferences();
  start->eraseFromParent();
}

}  // namespace

bool split_merged_accesses(Unit& unit, const Shapes& shapes) {
  SmallVector<Instruction*> ends;
  for (BasicBlock& block : *unit.function) {
    if (Instruction* end = find_end(unit, shapes, block)) ends.push_back(end);
  }
  for (Instruction* end : ends) copy_into_arms(*end);
  if (!ends.empty()) restore_form(unit);
  return !ends.empty();
}

}  // namespace anywarp::jit
