// Without mask registers, a comparison gives a word for each lane and a blend takes one. But LLVM packs a mask that
// outlives its basic block into halfwords, and unpacks it for each use. So masks are made words here.
#include <llvm/IR/InstIterator.h>

#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

bool combines_masks(const Value* value) {
  if (!isa<VectorType>(value->getType()) || !value->getType()->isIntOrIntVectorTy(1)) return false;
  const auto* instruction = dyn_cast<Instruction>(value);
  return instruction && (instruction->isBitwiseLogicOp() || isa<PHINode, SelectInst, FreezeInst>(instruction));
}

Value* combine(IRBuilder<>& ir, const Instruction& original, ArrayRef<Value*> words) {
  if (isa<FreezeInst>(original)) return ir.CreateFreeze(words[0]);
  if (const auto* logic = dyn_cast<BinaryOperator>(&original))
    return ir.CreateBinOp(logic->getOpcode(), words[0], words[1]);
  if (!words[0]->getType()->isVectorTy()) return ir.CreateSelect(words[0], words[1], words[2]);
  // A selection hides poison in the lanes that it leaves out.
  const auto where = [&](Value* mask, Value* value) {
    return ir.CreateAnd(mask, isa<Constant>(value) ? value : ir.CreateFreeze(value));
  };
  return ir.CreateOr(where(words[0], words[1]), where(ir.CreateNot(words[0]), words[2]));
}

class Spreader {
 public:
  Value* words_of(Value* mask) {
    if (const auto found = words_.find(mask); found != words_.end()) return found->second;
    Type* type = mask->getType()->getWithNewBitWidth(32);
    auto* instruction = dyn_cast<Instruction>(mask);
    if (!instruction) return IRBuilder<>(mask->getContext()).CreateSExt(mask, type);
    IRBuilder<> ir(instruction->getParent(), *instruction->getInsertionPointAfterDef());
    if (auto* phi = dyn_cast<PHINode>(mask)) {
      phis_.push_back(phi);
      return words_[mask] = PHINode::Create(type, phi->getNumIncomingValues(), "", phi->getIterator());
    }
    if (!combines_masks(mask)) return words_[mask] = ir.CreateSExt(mask, type);
    const auto operands = map_to_vector(instruction->operand_values(), [&](Value* operand) {
      return operand->getType() == mask->getType() ? words_of(operand) : operand;
    });
    return words_[mask] = combine(ir, *instruction, operands);
  }

  void fill_phis() {
    while (!phis_.empty()) {
      PHINode* phi = phis_.pop_back_val();
      for (const auto [value, block] : zip(phi->incoming_values(), phi->blocks())) {
        Value* words = words_of(value);
        cast<PHINode>(words_[phi])->addIncoming(words, block);
      }
    }
  }

 private:
  DenseMap<Value*, Value*> words_;
  SmallVector<PHINode*> phis_;
};

}  // namespace

void spread_masks(Unit& unit) {
  Type* mask_type = FixedVectorType::get(Type::getInt1Ty(unit.context), unit.target.chunk_lanes());
  SmallVector<Use*> uses;
  for (Instruction& user : instructions(*unit.function)) {
    if (combines_masks(&user) && user.getType() == mask_type) continue;
    for (Use& use : user.operands()) {
      const auto* mask = dyn_cast<Instruction>(use);
      if (mask && mask->getType() == mask_type && (combines_masks(mask) || mask->getParent() != user.getParent()))
        uses.push_back(&use);
    }
  }
  Spreader spreader;
  for (Use* use : uses) *use = IRBuilder<>(cast<Instruction>(use->getUser())).CreateIsNeg(spreader.words_of(*use));
  spreader.fill_phis();
}

}  // namespace anywarp::jit
