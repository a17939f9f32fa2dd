#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "jit/math/bitcode.hpp"
#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

// Past this many, the time to compile them outweighs the calls saved.
constexpr size_t most_inlined_calls = 32;

// Copies a function of one block from the math library.
Value* expand(IRBuilder<>& ir, const Function& function, Value* argument) {
  DenseMap<const Value*, Value*> copy_of{{function.getArg(0), argument}};
  for (const Instruction& original : drop_end(function.front())) {
    Instruction* made = ir.Insert(original.clone());
    made->dropPoisonGeneratingAnnotations();
    for (Use& operand : made->operands()) {
      if (const auto* callee = dyn_cast<Function>(operand)) {
        operand = ir.GetInsertBlock()
                      ->getModule()
                      ->getOrInsertFunction(callee->getName(), callee->getFunctionType())
                      .getCallee();
      } else if (!isa<Constant>(operand)) {
        operand = copy_of.lookup(operand);
      }
    }
    if (auto* call = dyn_cast<CallInst>(made)) call->setAttributes({});
    copy_of[&original] = made;
  }
  return copy_of.lookup(function.front().getTerminator()->getOperand(0));
}

void inline_call(CallInst& call, const Function& function, const Function* takes) {
  IRBuilder<> ir(&call);
  Value* argument = ir.CreateBitCast(call.getArgOperand(1), ir.getFloatTy());
  Value* result = ir.CreateBitCast(expand(ir, function, argument), ir.getInt32Ty());
  const SmallVector<User*> readers(call.users());
  if (takes) {
    BasicBlock* usual = call.getParent();
    Instruction* unusual = SplitBlockAndInsertIfElse(expand(ir, *takes, argument), call.getIterator(), false,
                                                     MDBuilder(call.getContext()).createLikelyBranchWeights());
    PHINode* merged = PHINode::Create(ir.getInt32Ty(), 2, "", call.getIterator());
    call.moveBefore(unusual->getIterator());
    merged->addIncoming(result, usual);
    merged->addIncoming(IRBuilder<>(unusual).CreateExtractValue(&call, 0), call.getParent());
    result = merged;
  }
  for (User* reader : readers) {
    reader->replaceAllUsesWith(result);
    cast<Instruction>(reader)->eraseFromParent();
  }
  if (!takes) call.eraseFromParent();
}

}  // namespace

void inline_math(Unit& unit) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(*unit.function)) {
    if (unit.primitives.is(&instruction, Op::pure_lanes)) calls.push_back(cast<CallInst>(&instruction));
  }
  // Without a fused multiply-add, each of theirs would be a call.
  const bool inlines =
      !calls.empty() && calls.size() <= most_inlined_calls && unit.target.simd != Target::Simd::baseline;
  const auto library = inlines ? cantFail(parseBitcodeFile({math_bitcode(), "math"}, unit.context)) : nullptr;
  const auto find = [&](const std::string& name) -> const Function* {
    if (!library) return nullptr;
    const Function* function = library->getFunction(name);
    return function ? function : library->getFunction("\1" + name);
  };
  for (CallInst* call : calls) {
    const Primitive primitive = unit.primitives.of(call);
    const std::string name(primitive.form ? primitive.form->spelling : primitive.library);
    const Function* function = find(name);
    const Function* takes = find(name + " takes");
    if (function && function->size() == 1 && (!takes || takes->size() == 1)) {
      inline_call(*call, *function, takes);
    } else if (primitive.form) {
      unit.remark(site_of(*call), name + " is a call, not inline code");
    }
  }
}

}  // namespace anywarp::jit
