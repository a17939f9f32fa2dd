#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/CFG.h>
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

// Copies a function without loops from the math library. All its paths are computed, and selections choose among them.
Value* expand(IRBuilder<>& ir, const Function& function, Value* argument) {
  DenseMap<const Value*, Value*> copy_of{{function.getArg(0), argument}};
  const auto copied = [&](Value* value) -> Value* {
    if (const auto* callee = dyn_cast<Function>(value))
      return ir.GetInsertBlock()
          ->getModule()
          ->getOrInsertFunction(callee->getName(), callee->getFunctionType())
          .getCallee();
    return isa<Constant>(value) ? value : copy_of.lookup(value);
  };
  // The copy of a block is whether it is reached.
  const auto is_taken = [&](const BasicBlock* from, const BasicBlock* to) {
    const auto* branch = cast<BranchInst>(from->getTerminator());
    if (branch->isUnconditional()) return copy_of[from];
    Value* condition = copied(branch->getCondition());
    return ir.CreateLogicalAnd(copy_of[from], branch->getSuccessor(0) == to ? condition : ir.CreateNot(condition));
  };
  Value* result = nullptr;
  for (const BasicBlock* block : ReversePostOrderTraversal(&function)) {
    Value* is_reached = ir.getInt1(block->isEntryBlock());
    for (const BasicBlock* from : predecessors(block)) is_reached = ir.CreateOr(is_taken(from, block), is_reached);
    copy_of[block] = is_reached;
    for (const PHINode& phi : block->phis()) {
      Value* chosen = copied(phi.getIncomingValue(0));
      for (const auto [value, from] : drop_begin(zip(phi.incoming_values(), phi.blocks())))
        chosen = ir.CreateSelect(is_taken(from, block), copied(value), chosen);
      copy_of[&phi] = chosen;
    }
    for (const Instruction& original : make_range(block->getFirstNonPHIIt(), block->getTerminator()->getIterator())) {
      Instruction* made = ir.Insert(original.clone());
      made->dropPoisonGeneratingAnnotations();
      for (Use& operand : made->operands()) operand = copied(operand);
      if (auto* call = dyn_cast<CallInst>(made)) call->setAttributes({});
      copy_of[&original] = made;
    }
    if (isa<ReturnInst>(block->getTerminator())) result = copied(block->getTerminator()->getOperand(0));
  }
  return result;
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
    // The others may have subnormal arguments or results.
    const Function* function = !unit.flushes_in_hardware || primitive.form ? find(name) : nullptr;
    const Function* takes = find(name + " takes");
    if (function) {
      inline_call(*call, *function, takes);
    } else if (primitive.form) {
      unit.remark(site_of(*call), name + " is a call, not inline code");
    }
  }
}

}  // namespace anywarp::jit
