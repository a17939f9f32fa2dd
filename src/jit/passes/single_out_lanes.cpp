// A loop costs a gang the same whether one lane runs it or all. So a loop behind a filter gets a copy for few lanes:
//
//   if (count_lanes() > few) loop(inputs);
//   else do {
//     is_first = lane == of_first_lane(lane);
//     if (is_first) loop(of_first_lane(inputs));
//   } while (!is_first);
//
// All of the copy's values are uniform, so widening leaves it scalar code.
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "jit/analysis/shapes.hpp"
#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

// Bounds the time to compile.
constexpr size_t most_singled_instructions = 2000;

// A test of an index against a bound lets whole gangs through, but for one at the edge.
bool is_filter(const Shapes& shapes, const Value* condition) {
  if (shapes.of(condition).is_uniform()) return false;
  const Value *a = nullptr, *b = nullptr;
  if (match(condition, m_LogicalOp(m_Value(a), m_Value(b)))) return is_filter(shapes, a) || is_filter(shapes, b);
  if (match(condition, m_Not(m_Value(a)))) return is_filter(shapes, a);
  const auto* comparison = dyn_cast<ICmpInst>(condition);
  return !comparison || comparison->isEquality() ||
         any_of(comparison->operands(), [&](const Value* operand) { return shapes.of(operand).is_varying; });
}

bool is_behind_filter(const Shapes& shapes, const Loop& loop) {
  for (const BasicBlock* block = loop.getHeader(); const BasicBlock* parent = shapes.structure[block].parent;
       block = parent) {
    if (shapes.divergence.has_branch(parent) && shapes.divergence.lanes_of(block) != Divergence::Lanes::all &&
        is_filter(shapes, cast<BranchInst>(parent->getTerminator())->getCondition()))
      return true;
  }
  return false;
}

class Singler {
 public:
  Singler(Unit& unit, const Shapes& shapes) : unit_(unit), shapes_(shapes), ir_(unit.context) {
    is_in_step_ = unit.sees_warps || any_of(*unit.function, [&](BasicBlock& b) { return holds(unit, b, Op::barrier); });
  }

  void choose_among(ArrayRef<Loop*> loops) {
    for (Loop* loop : loops) {
      if (!choose(*loop)) choose_among(loop->getSubLoops());
    }
  }

  bool copy_all() {
    for (const Choice& choice : choices_) copy(choice);
    return !choices_.empty();
  }

 private:
  struct Choice {
    Loop* loop;
    SmallSetVector<Value*, 16> inputs;  // Those that differ between lanes.
    SmallVector<BasicBlock*> exits;
  };

  bool choose(Loop& loop) {
    Choice choice{&loop};
    loop.getUniqueExitBlocks(choice.exits);
    if (choice.exits.empty() || (is_in_step_ && choice.exits.size() > 1) || !is_behind_filter(shapes_, loop))
      return false;
    size_t size = 0;
    bool has_vectors = false;
    for (BasicBlock* block : loop.blocks()) {
      size += block->size();
      for (Instruction& instruction : *block) {
        const Primitive primitive = unit_.primitives.of(&instruction);
        if (primitive.is_volatile || isa<FenceInst>(instruction) ||
            !is_contained({Op::none, Op::load, Op::store, Op::divide, Op::packed, Op::pure_lanes, Op::fault_if},
                          primitive.op))
          return false;
        has_vectors |= !instruction.getType()->isVoidTy() && shapes_.of(&instruction).is_varying;
        for (Value* input : instruction.operands()) {
          if (!isa<Instruction>(input) || !loop.isLoopInvariant(input) || shapes_.of(input).is_uniform()) continue;
          if (input->getType()->isStructTy()) return false;
          choice.inputs.insert(input);
        }
      }
    }
    if (!has_vectors || size_ + size > most_singled_instructions) return false;
    size_ += size;
    choices_.push_back(std::move(choice));
    return true;
  }

  BasicBlock* new_block() { return BasicBlock::Create(unit_.context, "", unit_.function); }
  Value* of_first_lane(Value* value) {
    return unit_.primitives.call(ir_, {Op::of_first_lane}, value->getType(), value);
  }
  AllocaInst* new_variable(Type* type) {
    BasicBlock& entry = unit_.function->getEntryBlock();
    AllocaInst* variable = IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
    ir_.CreateStore(Constant::getNullValue(type), variable);
    return variable;
  }

  void copy(const Choice& choice) {
    const Loop& loop = *choice.loop;
    BasicBlock* before = loop.getLoopPreheader();
    BasicBlock* for_many = before->splitBasicBlock(before->getTerminator());
    BasicBlock *head = new_block(), *for_one = new_block(), *latch = new_block(), *after = new_block();
    before->getTerminator()->eraseFromParent();
    ir_.SetInsertPoint(before);
    // Lanes that may count on being in step stay so.
    const unsigned few = is_in_step_ ? 1 : std::max(2U, unit_.lanes / unit_.target.chunk_lanes());
    Value* lane = unit_.primitives.call(ir_, {Op::lane}, ir_.getInt32Ty());
    Value* count = unit_.primitives.call(ir_, {Op::count_lanes}, ir_.getInt32Ty());
    ir_.CreateCondBr(ir_.CreateICmpUGT(count, ir_.getInt32(few)), for_many, head);

    ir_.SetInsertPoint(head);
    AllocaInst* exit_taken = new_variable(ir_.getInt32Ty());
    DenseMap<PHINode*, AllocaInst*> results;
    for (BasicBlock* exit : choice.exits) {
      for (PHINode& phi : exit->phis()) results[&phi] = new_variable(phi.getType());
    }
    Value* is_first = ir_.CreateICmpEQ(lane, of_first_lane(lane));
    ir_.CreateCondBr(is_first, for_one, latch);
    ir_.SetInsertPoint(latch);
    ir_.CreateCondBr(is_first, after, head);

    ir_.SetInsertPoint(for_one);
    ValueToValueMapTy copies;
    copies[for_many] = for_one;
    for (Value* input : choice.inputs) copies[input] = of_first_lane(input);
    SmallVector<BasicBlock*> blocks;
    for (BasicBlock* block : loop.blocks())
      copies[block] = blocks.emplace_back(CloneBasicBlock(block, copies, "", unit_.function));
    remapInstructionsInBlocks(blocks, copies);
    ir_.CreateBr(blocks.front());

    for (const auto [number, exit] : enumerate(choice.exits)) {
      for (const auto [block, copied] : zip(loop.blocks(), blocks)) {
        if (!is_contained(successors(block), exit)) continue;
        ir_.SetInsertPoint(new_block());
        copied->getTerminator()->replaceSuccessorWith(exit, ir_.GetInsertBlock());
        ir_.CreateStore(ir_.getInt32(number), exit_taken);
        for (PHINode& phi : exit->phis()) {
          Value* result = phi.getIncomingValueForBlock(block);
          ir_.CreateStore(copies.count(result) ? &*copies[result] : result, results[&phi]);
        }
        ir_.CreateBr(latch);
      }
      ir_.SetInsertPoint(after);
      for (PHINode& phi : exit->phis()) phi.addIncoming(ir_.CreateLoad(phi.getType(), results[&phi]), after);
      if (number + 1 == choice.exits.size()) {
        ir_.CreateBr(exit);
      } else {
        after = new_block();
        ir_.CreateCondBr(ir_.CreateICmpEQ(ir_.CreateLoad(ir_.getInt32Ty(), exit_taken), ir_.getInt32(number)), exit,
                         after);
      }
    }
  }

  Unit& unit_;
  const Shapes& shapes_;
  IRBuilder<> ir_;
  bool is_in_step_;
  std::vector<Choice> choices_;
  size_t size_ = 0;
};

}  // namespace

bool single_out_lanes(Unit& unit, const Shapes& shapes) {
  if (unit.is_scheduled || unit.lanes == 1) return false;
  Singler singler(unit, shapes);
  singler.choose_among(shapes.structure.loops.getTopLevelLoops());
  if (!singler.copy_all()) return false;
  restore_form(unit);
  return true;
}

}  // namespace anywarp::jit
