// Arithmetic: on the bases where the result has a shape, and on vectors where it has none or might not.
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>

#include "jit/widen/widener.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

constexpr unsigned deepest_recomputation = 8;

iterator_range<const Use*> inputs_of(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call ? call->args() : instruction.operands();
}

}  // namespace

void Widener::widen(const Instruction& instruction) {
  if (const Primitive primitive = unit_.primitives.of(&instruction);
      primitive.op != Op::none && primitive.op != Op::packed) {
    return widen_primitive(cast<CallInst>(instruction), primitive);
  }
  if (const auto* element = dyn_cast<ExtractValueInst>(&instruction)) {
    values_[element] = results_.at(element->getAggregateOperand())[element->getIndices()[0]];
    return;
  }
  if (isa<FenceInst>(instruction)) {
    ir_.Insert(instruction.clone());
    return;
  }
  if (isa<AllocaInst>(instruction)) throw Declined("a parameter is indexed by a run-time value");

  const Shape& shape = shapes_.of(&instruction);
  Wide result;
  for (unsigned first = 0; !shape.is_varying && first < unit_.lanes; first += shape.segment) {
    SmallVector<Value*> operands;
    for (const Value* input : inputs_of(instruction)) operands.push_back(in_lane(input, first));
    result.bases.push_back(apply(instruction, operands));
  }
  if (!shape.is_varying && shape.is_guarded) {
    result.is_valid = check_wrap(instruction);
    for (const Value* input : inputs_of(instruction)) result.is_valid = ir_.CreateAnd(result.is_valid, validity(input));
  }
  if (!shape.is_exact())
    result.chunks = apply_to_chunks(instruction, [&](const Value* input) { return vector(input); });
  values_[&instruction] = result;
}

// The same operation on scalars or on vectors. It leaves out flags such as nsw, and freezes what could be poison:
// both rest on branch conditions that inactive lanes do not meet.
Value* Widener::apply(const Instruction& instruction, ArrayRef<Value*> operands) {
  Type* type = instruction.getType();
  if (auto* vector = dyn_cast<VectorType>(operands[isa<SelectInst>(instruction) ? 1 : 0]->getType()))
    type = VectorType::get(type, vector);
  if (const Primitive primitive = unit_.primitives.of(&instruction); primitive.op == Op::packed)
    return apply_packed(*primitive.form, operands);
  if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction))
    return ir_.CreateIntrinsic(type, intrinsic->getIntrinsicID(), operands);
  if (const auto* binary = dyn_cast<BinaryOperator>(&instruction)) {
    Value* result = ir_.CreateBinOp(binary->getOpcode(), operands[0], operands[1]);
    return binary->isShift() && !isa<Constant>(binary->getOperand(1)) ? ir_.CreateFreeze(result) : result;
  }
  if (const auto* conversion = dyn_cast<CastInst>(&instruction))
    return ir_.CreateCast(conversion->getOpcode(), operands[0], type);
  if (const auto* comparison = dyn_cast<CmpInst>(&instruction))
    return ir_.CreateCmp(comparison->getPredicate(), operands[0], operands[1]);
  if (isa<SelectInst>(instruction)) return ir_.CreateSelect(operands[0], operands[1], operands[2]);

  Instruction* copy = instruction.clone();
  copy->mutateType(type);
  copy->dropPoisonGeneratingAnnotations();
  for (const auto [index, operand] : enumerate(operands)) copy->setOperand(index, operand);
  return ir_.Insert(copy);
}

Chunks Widener::apply_to_chunks(const Instruction& instruction, function_ref<Chunks(const Value*)> operand) {
  SmallVector<Chunks> inputs;
  for (const Use& input : inputs_of(instruction)) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    const bool stays_scalar =
        call ? call->paramHasAttr(input.getOperandNo(), Attribute::ImmArg)
             : isa<SelectInst>(instruction) && input.getOperandNo() == 0 && shapes_.of(input).is_uniform();
    inputs.push_back(stays_scalar ? Chunks(chunk_count_, scalar(input)) : operand(input));
  }
  return each_chunk([&](unsigned chunk) {
    if (Value* decided = decide(instruction, chunk)) return decided;
    return apply(instruction, map_to_vector(inputs, [&](const Chunks& input) { return input[chunk]; }));
  });
}

// Where a comparison is known for a whole chunk, as `threadIdx.x < 8` is for all but the first, its code is dropped.
Value* Widener::decide(const Instruction& instruction, unsigned chunk) {
  const auto* comparison = dyn_cast<ICmpInst>(&instruction);
  const auto* bound = comparison ? dyn_cast<ConstantInt>(comparison->getOperand(1)) : nullptr;
  if (!bound || !shapes_.of(comparison->getOperand(0)).is_exact()) return nullptr;
  const Shape& shape = shapes_.of(comparison->getOperand(0));
  for (const bool outcome : {false, true}) {
    const auto is_certain = [&](unsigned lane) {
      const APInt offset = APInt(64, shape.offset(lane), true).sextOrTrunc(bound->getBitWidth());
      return ICmpInst::compare(KnownBits::add(shape.known, KnownBits::makeConstant(offset)),
                               KnownBits::makeConstant(bound->getValue()), comparison->getPredicate()) == outcome ||
             ConstantRange::fromKnownBits(shape.known, false)
                 .add(offset)
                 .icmp(outcome ? comparison->getPredicate() : comparison->getInversePredicate(), bound->getValue());
    };
    if (all_of(seq(chunk * chunk_lanes_, (chunk + 1) * chunk_lanes_), is_certain)) return splat(ir_.getInt1(outcome));
  }
  return nullptr;
}

// Whether every lane of the first operand lies on its base's side of the point where numbers wrap around.
Value* Widener::check_wrap(const Instruction& instruction) {
  const Shape& shape = shapes_.of(&instruction);
  Value* holds = ir_.getTrue();
  if (shape.check == Shape::Check::none) return holds;
  const Value* operand = instruction.getOperand(0);
  const unsigned bits = operand->getType()->getIntegerBitWidth();
  const bool is_signed = shape.check == Shape::Check::signed_wrap;
  const APInt lowest = is_signed ? APInt::getSignedMinValue(bits) : APInt::getZero(bits);
  for (unsigned first = 0; first < unit_.lanes; first += shape.segment) {
    const auto [least, greatest] = shapes_.of(operand).reach(first, shape.segment);
    Value* base = in_lane(operand, first);
    holds = ir_.CreateAnd(
        holds, ir_.CreateICmp(is_signed ? CmpInst::ICMP_SGE : CmpInst::ICMP_UGE, base, ir_.getInt(lowest + -least)));
    holds = ir_.CreateAnd(
        holds, ir_.CreateICmp(is_signed ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE, base, ir_.getInt(~lowest - greatest)));
  }
  return holds;
}

const Wide& Widener::wide(const Value* value) {
  if (isa<Constant>(value)) {
    auto* constant = isa<UndefValue>(value) ? Constant::getNullValue(value->getType()) : const_cast<Value*>(value);
    return values_.try_emplace(value, Wide{.bases = {constant}}).first->second;
  }
  return values_.at(value);
}

Value* Widener::in_lane(const Value* value, unsigned lane) {
  const Shape& shape = shapes_.of(value);
  Value* base = wide(value).bases[lane / shape.segment];
  return shape.offset(lane) == 0 ? base
                                 : ir_.CreateAdd(base, ConstantInt::getSigned(base->getType(), shape.offset(lane)));
}

Value* Widener::validity(const Value* value) {
  Value* is_valid = wide(value).is_valid;
  return is_valid ? is_valid : ir_.getTrue();
}

// A vector is made from the bases where it is used, so that only scalars live across loops and barriers.
Chunks Widener::vector(const Value* value) {
  const Wide& parts = wide(value);
  return parts.chunks.empty() ? spread(parts.bases, shapes_.of(value)) : parts.chunks;
}

// The same, for a path that seldom runs: computed here, in a way that LLVM cannot move to the usual path.
Chunks Widener::seldom_needed_vector(const Value* value, unsigned depth) {
  const Shape& shape = shapes_.of(value);
  if (shape.is_varying || isa<Constant>(value)) return vector(value);
  if (shape.is_exact()) {
    const auto pin = [&](Value* base) -> Value* {
      if (shape.known.isConstant() && base->getType()->isIntegerTy()) return ir_.getInt(shape.known.getConstant());
      if (base->getType()->getPrimitiveSizeInBits() < 32 || !base->getType()->isIntegerTy()) return base;
      return ir_.CreateCall(
          InlineAsm::get(FunctionType::get(base->getType(), base->getType(), false), "", "=r,0", true), base);
    };
    return spread(map_to_vector(wide(value).bases, pin), shape);
  }
  const auto& instruction = cast<Instruction>(*value);
  if (depth == deepest_recomputation || isa<PHINode>(instruction) || isa<CallInst>(instruction)) return vector(value);
  return apply_to_chunks(instruction, [&](const Value* input) { return seldom_needed_vector(input, depth + 1); });
}

Chunks Widener::spread(ArrayRef<Value*> bases, const Shape& shape) {
  return each_chunk([&](unsigned chunk) {
    const unsigned first = chunk * chunk_lanes_;
    Value* vector = splat(bases[first / shape.segment]);
    for (unsigned from = shape.segment; from < chunk_lanes_; from += shape.segment) {
      const auto blend = map_to_vector(seq(chunk_lanes_),
                                       [&](unsigned lane) -> int { return lane < from ? lane : chunk_lanes_ + lane; });
      vector = ir_.CreateShuffleVector(vector, splat(bases[(first + from) / shape.segment]), blend);
    }
    if (shape.is_flat()) return vector;
    const auto offsets = map_to_vector(seq(first, first + chunk_lanes_), [&](unsigned lane) -> Constant* {
      return ConstantInt::getSigned(bases[0]->getType(), shape.offset(lane));
    });
    return ir_.CreateAdd(vector, ConstantVector::get(offsets));
  });
}

}  // namespace anywarp::jit
