// x86 can flush subnormals itself, just as .ftz does, but then in all arithmetic. That suits most kernels that are
// built with --use_fast_math. The mode is on while the kernel's own code runs, and off in whatever that calls.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsX86.h>

#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

// With all flags of exceptions set, since the processor is slow to set one.
constexpr uint32_t usual_mode = 0x1fbf, flushing_mode = usual_mode | 0x8040;

bool could_tell_mode(const ptx::Instruction& instruction) {
  using enum ptx::Type;
  const auto has = [&](ptx::Type type) { return is_contained(instruction.types, type); };
  if (instruction.kind != ptx::Kind::compute || is_contained({"mov", "selp", "copysign", "tanh"}, instruction.opcode))
    return false;
  if (has(f64) || instruction.opcode == "sin") return true;
  if (instruction.opcode == "cvt")
    return !instruction.has("ftz") && instruction.types[1] == f32 &&
           (instruction.types[0] == f32 || ptx::is_integer(instruction.types[0]));
  return has(bf16) || has(bf16x2) || (has(f32) && !instruction.has("ftz"));
}

// Calls its first argument with the others, in a mode.
Function* make_switcher(Module& module, FunctionType* type, uint32_t during, uint32_t after) {
  SmallVector<Type*> parameters{PointerType::getUnqual(module.getContext())};
  append_range(parameters, type->params());
  Function* switcher = Function::Create(FunctionType::get(type->getReturnType(), parameters, false),
                                        Function::InternalLinkage, "switcher", module);
  switcher->setDoesNotThrow();
  IRBuilder<> ir(BasicBlock::Create(module.getContext(), "", switcher));
  Value* mode = ir.CreateAlloca(ir.getInt32Ty());
  const auto set = [&](uint32_t bits) {
    ir.CreateStore(ir.getInt32(bits), mode);
    ir.CreateIntrinsic(Intrinsic::x86_sse_ldmxcsr, {}, {mode});
  };
  set(during);
  const auto arguments = to_vector_of<Value*>(make_pointer_range(switcher->args()));
  Value* result = ir.CreateCall(type, arguments[0], ArrayRef(arguments).drop_front());
  set(after);
  ir.CreateRet(type->getReturnType()->isVoidTy() ? nullptr : result);
  return switcher;
}

}  // namespace

bool suits_hardware_flushing(const Unit& unit) {
  bool gains = false;
  for (const ptx::Function* function : unit.kernel.functions) {
    if (any_of(function->body, could_tell_mode)) return false;
    gains |= any_of(function->body, is_flushed_by_hardware);
  }
  return gains && unit.target.simd >= Target::Simd::avx2;
}

bool is_flushed_by_hardware(const ptx::Instruction& instruction) {
  return is_contained({"add", "sub", "mul", "fma", "mad"}, instruction.opcode) && instruction.has("ftz") &&
         instruction.types[0] == ptx::Type::f32;
}

void flush_in_hardware(Unit& unit) {
  DenseMap<FunctionType*, Function*> switchers;
  for (Instruction& instruction : make_early_inc_range(instructions(*unit.function))) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (!call || !call->isIndirectCall()) continue;
    Function*& switcher = switchers[call->getFunctionType()];
    if (!switcher) switcher = make_switcher(unit.module, call->getFunctionType(), usual_mode, flushing_mode);
    SmallVector<Value*> arguments{call->getCalledOperand()};
    append_range(arguments, call->args());
    call->replaceAllUsesWith(IRBuilder<>(call).CreateCall(switcher, arguments));
    call->eraseFromParent();
  }
  FunctionType* type = unit.function->getFunctionType();
  Function* entry = Function::Create(type, Function::ExternalLinkage, "", unit.module);
  entry->takeName(unit.function);
  entry->setDoesNotThrow();
  unit.function->setName("flushing");
  unit.function->setLinkage(Function::InternalLinkage);
  IRBuilder<> ir(BasicBlock::Create(unit.context, "", entry));
  SmallVector<Value*> arguments{unit.function};
  append_range(arguments, make_pointer_range(entry->args()));
  ir.CreateRet(ir.CreateCall(make_switcher(unit.module, type, flushing_mode, usual_mode), arguments));
}

}  // namespace anywarp::jit
