#include "jit/primitives.hpp"

#include <llvm/IR/Module.h>

namespace anywarp::jit {

using namespace llvm;

CallInst* Primitives::call(IRBuilderBase& ir, const Primitive& primitive, Type* result, ArrayRef<Value*> arguments) {
  SmallVector<Type*> types;
  for (Value* argument : arguments) types.push_back(argument->getType());
  FunctionType* type = FunctionType::get(result, types, false);

  std::string name;
  raw_string_ostream(name) << "op" << int(primitive.op) << '.' << int(primitive.space) << '.' << primitive.is_volatile
                           << '.' << (primitive.form ? std::string_view(primitive.form->spelling) : primitive.library)
                           << '.' << primitive.alignment << '.' << *type;
  Module& module = *ir.GetInsertBlock()->getModule();
  Function* function = module.getFunction(name);
  if (!function) {
    function = Function::Create(type, Function::ExternalLinkage, name, module);
    function->setDoesNotThrow();
    const Op op = primitive.op;
    if (op == Op::lane || op == Op::gang || op == Op::divide || op == Op::packed || op == Op::flush ||
        op == Op::pure_lanes) {
      function->setDoesNotAccessMemory();
      function->setWillReturn();
    }
    if (op == Op::lane || op == Op::gang || op == Op::packed || op == Op::flush) function->setSpeculatable();
    // A copy of a printf for each side of a branch would let lanes print out of turn.
    if (op == Op::barrier || op == Op::lanes || joins_warp(op) || op >= Op::count_lanes) function->setConvergent();
    declared_[function] = primitive;
  }
  return ir.CreateCall(function, arguments);
}

Primitive Primitives::of(const Value* value) const {
  const auto* call = dyn_cast<CallInst>(value);
  return call ? declared_.lookup(call->getCalledFunction()) : Primitive{};
}

void set_site(Instruction& instruction, Site site) {
  LLVMContext& context = instruction.getContext();
  Constant* bits = ConstantInt::get(Type::getInt64Ty(context), site.pack());
  instruction.setMetadata("site", MDNode::get(context, ConstantAsMetadata::get(bits)));
}

Site site_of(const Instruction& instruction) {
  const MDNode* node = instruction.getMetadata("site");
  return node ? Site::unpack(mdconst::extract<ConstantInt>(node->getOperand(0))->getZExtValue()) : Site{};
}

Value* load_invariant(IRBuilderBase& ir, Type* type, Value* base, uint64_t offset) {
  LoadInst* load = ir.CreateAlignedLoad(type, ir.CreatePtrAdd(base, ir.getInt64(offset)), Align(1));
  load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(ir.getContext(), {}));
  return load;
}

std::optional<uint64_t> context_field_of(const Function& function, const Value* value) {
  const auto* load = dyn_cast<LoadInst>(value);
  if (!load) return std::nullopt;
  APInt offset(64, 0);
  const Value* base =
      load->getPointerOperand()->stripAndAccumulateConstantOffsets(function.getDataLayout(), offset, true);
  return base == function.getArg(0) ? std::optional(offset.getZExtValue()) : std::nullopt;
}

}  // namespace anywarp::jit
