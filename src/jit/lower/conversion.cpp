// Moves, selections and conversions.
#include <cmath>

#include "jit/lower/rules.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

Value* as_integer(Operation& x, Value* value) {
  return x.ir.CreateBitCast(value, x.ir.getIntNTy(value->getType()->getPrimitiveSizeInBits()));
}

Value* move(Operation& x) {
  const std::vector<ptx::Operand>& results = x.instruction.results;
  if (x.b) {
    Type* whole = x.ir.getIntNTy(x.bits());
    const size_t count = x.instruction.sources.size();
    Value* packed = Constant::getNullValue(whole);
    const std::array parts{x.a, x.b, x.c, x.d};
    for (const auto [index, part] : enumerate(ArrayRef(parts).take_front(count))) {
      packed =
          x.ir.CreateOr(x.ir.CreateShl(x.ir.CreateZExt(as_integer(x, part), whole), index * x.bits() / count), packed);
    }
    return packed;
  }
  const unsigned part_bits = x.bits() / results.size();
  const auto part = [&](unsigned index) {
    Value* whole = as_integer(x, x.a);
    return x.ir.CreateTrunc(index == 0 ? whole : x.ir.CreateLShr(whole, index * part_bits), x.ir.getIntNTy(part_bits));
  };
  for (unsigned index = 1; index < results.size(); ++index) x.lowering.write(results[index], part(index));
  return part(0);
}

// Null if the instruction names no rounding to an integer.
Value* round_to_integer(Operation& x) {
  if (x.has("rni")) return x.apply(Intrinsic::roundeven, {x.a});
  if (x.has("rzi")) return x.apply(Intrinsic::trunc, {x.a});
  if (x.has("rmi")) return x.apply(Intrinsic::floor, {x.a});
  if (x.has("rpi")) return x.apply(Intrinsic::ceil, {x.a});
  return nullptr;
}

// Saturates. LLVM's own saturating conversion is not vectorised.
Value* float_to_integer(Operation& x, ptx::Type to) {
  IRBuilder<>& ir = x.ir;
  const unsigned bits = ptx::bits_of(to);
  const bool is_signed = ptx::is_signed(to);
  Value* value = x.has("rzi") ? x.a : round_to_integer(x);
  if (!value) return nullptr;
  IntegerType* type = ir.getIntNTy(bits);
  const double limit = std::ldexp(1, is_signed ? bits - 1 : bits);
  const APInt lowest = is_signed ? APInt::getSignedMinValue(bits) : APInt::getZero(bits);
  const bool nan_sets_top_bit = bits == 64 || value->getType()->isDoubleTy();

  Value* result = bits < 32   ? ir.CreateTrunc(ir.CreateFPToSI(value, ir.getInt32Ty()), type)
                  : is_signed ? ir.CreateFPToSI(value, type)
                              : ir.CreateFPToUI(value, type);
  result = ir.CreateFreeze(result);
  result =
      ir.CreateSelect(ir.CreateFCmpOGE(value, ConstantFP::get(value->getType(), limit)), ir.getInt(~lowest), result);
  result = ir.CreateSelect(ir.CreateFCmpOLE(value, ConstantFP::get(value->getType(), is_signed ? -limit : 0)),
                           ir.getInt(lowest), result);
  return ir.CreateSelect(ir.CreateFCmpUNO(value, value),
                         ir.getInt(nan_sets_top_bit ? APInt::getSignMask(bits) : APInt::getZero(bits)), result);
}

Value* convert(Operation& x) {
  if (x.instruction.types.size() != 2) return nullptr;
  const ptx::Type to = x.instruction.types[0];
  const ptx::Type from = x.instruction.types[1];
  const auto is_native = [](ptx::Type type) {
    return ptx::is_integer(type) || type == ptx::Type::f32 || type == ptx::Type::f64;
  };
  if (x.has("ftz") && to == from && !round_to_integer(x)) return nullptr;
  if (x.has("ftz") && to == ptx::Type::f64 && from == ptx::Type::f32) {
    // Flushing also gives a NaN the usual bits.
    Value* usual_nan = x.ir.CreateBitCast(x.ir.getInt32(0x7fffffff), x.ir.getFloatTy());
    x.a = x.ir.CreateSelect(x.ir.CreateFCmpUNO(x.a, x.a), usual_nan, x.a);
  }
  if (!is_native(to) || !is_native(from)) return convert_narrow_float(x, to, from);

  if (ptx::is_integer(to)) {
    if (ptx::is_float(from)) return float_to_integer(x, to);
    return x.has("sat") ? nullptr : x.ir.CreateIntCast(x.a, x.ir.getIntNTy(ptx::bits_of(to)), x.is_signed());
  }
  Type* type = to == ptx::Type::f32 ? x.ir.getFloatTy() : x.ir.getDoubleTy();
  if (ptx::is_integer(from)) return x.is_signed() ? x.ir.CreateSIToFP(x.a, type) : x.ir.CreateUIToFP(x.a, type);
  Value* rounded = round_to_integer(x);
  return x.ir.CreateFPCast(rounded ? rounded : x.a, type);
}

constexpr Rule for_any_type[] = {
    {"mov", "", move},
    {"selp", "", [](Operation& x) { return x.ir.CreateSelect(x.c, x.a, x.b); }},
    {"cvt", "rn rni rzi rmi rpi ftz sat", convert},
};

}  // namespace

std::span<const Rule> any_type_rules() { return for_any_type; }

}  // namespace anywarp::jit
