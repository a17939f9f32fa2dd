// Integer division, which traps on a CPU where it does not on a GPU, and which has no vector instruction.
#include <llvm/Analysis/VectorUtils.h>

#include "jit/widen/widener.hpp"

namespace anywarp::jit {

using namespace llvm;

Value* Widener::divide(const ptx::Instruction& form, Value* a, Value* b) {
  Type* type = a->getType();
  const bool is_signed = ptx::is_signed(form.types[0]);
  const bool is_remainder = form.opcode == "rem";
  Constant* all_ones = Constant::getAllOnesValue(type);
  Value* by_zero = ir_.CreateIsNull(b);
  Value* negates = is_signed ? ir_.CreateICmpEQ(b, all_ones) : ConstantInt::getFalse(by_zero->getType());
  Value* divisor = ir_.CreateSelect(ir_.CreateOr(by_zero, negates), ConstantInt::get(type, 1), b);

  Value* result = nullptr;
  if (type->isVectorTy() && type->getScalarSizeInBits() == 32 && !isa<Constant>(divisor)) {
    // A double holds the quotient closely enough that truncating it is exact.
    Type* doubles = type->getWithNewType(ir_.getDoubleTy());
    const auto convert = [&](Value* value) {
      return is_signed ? ir_.CreateSIToFP(value, doubles) : ir_.CreateUIToFP(value, doubles);
    };
    Value* quotient = nullptr;
    if (Value* common = getSplatValue(b)) {
      // So is multiplying by the reciprocal, once half a step outwards keeps the product clear of whole numbers.
      Value* number =
          is_signed ? ir_.CreateSIToFP(common, ir_.getDoubleTy()) : ir_.CreateUIToFP(common, ir_.getDoubleTy());
      Value* reciprocal = splat(ir_.CreateFDiv(ConstantFP::get(ir_.getDoubleTy(), 1), number));
      Value *dividend = convert(a), *half = ConstantFP::get(doubles, 0.5);
      quotient =
          ir_.CreateFMul(ir_.CreateFAdd(dividend, is_signed ? ir_.CreateCopySign(half, dividend) : half), reciprocal);
    } else {
      quotient = ir_.CreateFDiv(convert(a), convert(divisor));
    }
    result = ir_.CreateFreeze(is_signed ? ir_.CreateFPToSI(quotient, type) : ir_.CreateFPToUI(quotient, type));
    if (is_remainder)
      result =
          ir_.CreateSelect(negates, Constant::getNullValue(type), ir_.CreateSub(a, ir_.CreateMul(result, divisor)));
  } else {
    const auto opcode = is_remainder ? (is_signed ? Instruction::SRem : Instruction::URem)
                                     : (is_signed ? Instruction::SDiv : Instruction::UDiv);
    result = ir_.CreateBinOp(opcode, a, divisor);
  }
  if (!is_remainder) result = ir_.CreateSelect(negates, ir_.CreateNeg(a), result);
  return ir_.CreateSelect(by_zero, all_ones, result);
}

Chunks Widener::divide_vectors(const ptx::Instruction& form, const Chunks& a, const Chunks& b) {
  const auto in_type = [&](Type* type) {
    return each_chunk([&](unsigned chunk) {
      return ir_.CreateSExt(divide(form, ir_.CreateTrunc(a[chunk], type), ir_.CreateTrunc(b[chunk], type)),
                            a[0]->getType());
    });
  };
  Type* type = a[0]->getType();
  if (type->getScalarSizeInBits() != 64) return in_type(type);
  // Most 64-bit numbers are small.
  const Chunks are_large = each_chunk([&](unsigned chunk) {
    return ir_.CreateIsNotNull(ir_.CreateLShr(ir_.CreateFreeze(ir_.CreateOr(a[chunk], b[chunk])), 31));
  });
  const auto by_lane = [&] {
    Value *dividends = spill(a, 0), *divisors = spill(b, 1), *common = all_equal(b) ? getSplatValue(b[0]) : nullptr;
    for_each_lane(mask_, [&](Value* lane) {
      Value* result = divide(form, spilled_lane(ir_.getInt64Ty(), dividends, lane),
                             common ? common : spilled_lane(ir_.getInt64Ty(), divisors, lane));
      ir_.CreateStore(result, ir_.CreateGEP(ir_.getInt64Ty(), dividends, lane));
    });
    return each_chunk([&](unsigned chunk) {
      return ir_.CreateAlignedLoad(type, ir_.CreateConstGEP1_32(type, dividends, chunk), Align(1));
    });
  };
  return choose(any(both(mask_, are_large)), Odds::even, by_lane,
                [&] { return in_type(type->getWithNewBitWidth(32)); });
}

Wide Widener::divide(const CallInst& call) {
  const ptx::Instruction& form = *unit_.primitives.of(&call).form;
  const Value* a = call.getArgOperand(0);
  const Value* b = call.getArgOperand(1);
  const Shape& shape = shapes_.of(&call);
  if (shape.is_varying && !isa<Constant>(b)) unit_.remark(site_of(call), "each lane divides by itself");
  if (shape.is_varying) return {.chunks = divide_vectors(form, vector(a), vector(b))};

  Wide result;
  Value* is_valid = ir_.CreateAnd(validity(a), validity(b));
  for (unsigned first = 0; first < unit_.lanes; first += shape.segment) {
    Value* dividend = in_lane(a, first);
    Value* divisor = in_lane(b, first);
    if (shape.check != Shape::Check::same_quotient) {
      result.bases.push_back(divide(form, dividend, divisor));
      continue;
    }
    // The test admits only positive numbers, far from overflow, so the sign makes no difference.
    Type* type = dividend->getType();
    const auto [least, greatest] = shapes_.of(a).reach(first, shape.segment);
    const auto below_half = [&](Value* value) {
      return ir_.CreateICmpULT(value, ir_.getInt(APInt::getSignedMaxValue(type->getIntegerBitWidth()) - greatest));
    };
    Value* nonzero = ir_.CreateBinaryIntrinsic(Intrinsic::umax, divisor, ConstantInt::get(type, 1));
    Value* remainder = ir_.CreateURem(dividend, nonzero);
    result.bases.push_back(form.opcode == "rem" ? remainder : ir_.CreateUDiv(dividend, nonzero));
    is_valid =
        ir_.CreateAnd({is_valid, below_half(dividend), ir_.CreateICmpUGE(remainder, ConstantInt::get(type, -least)),
                       ir_.CreateICmpSLT(ir_.CreateAdd(remainder, ConstantInt::get(type, greatest)), divisor),
                       ir_.CreateIsNotNeg(divisor)});
  }
  if (shape.is_guarded) {
    result.is_valid = is_valid;
    result.chunks = choose(
        is_valid, Odds::likely, [&] { return spread(result.bases, shape); },
        [&] { return divide_vectors(form, seldom_needed_vector(a), seldom_needed_vector(b)); });
  }
  return result;
}

}  // namespace anywarp::jit
