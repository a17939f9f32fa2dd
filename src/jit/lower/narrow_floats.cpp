// Arithmetic on f16 and bf16, alone and in pairs. It is done on singles, and rounded once.
#include "jit/lower/rules.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

bool is_brain_float(ptx::Type type) { return type == ptx::Type::bf16 || type == ptx::Type::bf16x2; }

Value* bits_of_float(IRBuilder<>& ir, Value* value) {
  return ir.CreateBitCast(value, ir.getIntNTy(value->getType()->getPrimitiveSizeInBits()));
}

Value* to_single(IRBuilder<>& ir, ptx::Type type, Value* bits) {
  if (!is_brain_float(type)) return ir.CreateFPExt(ir.CreateBitCast(bits, ir.getHalfTy()), ir.getFloatTy());
  return ir.CreateBitCast(ir.CreateShl(ir.CreateZExt(bits, ir.getInt32Ty()), 16), ir.getFloatTy());
}

Value* to_nearest(IRBuilder<>& ir, ptx::Type type, Value* single) {
  Value* result = nullptr;
  if (is_brain_float(type)) {
    Value* bits = bits_of_float(ir, single);
    Value* half_up = ir.CreateAdd(ir.CreateAnd(ir.CreateLShr(bits, 16), 1), ir.getInt32(0x7fff));
    result = ir.CreateTrunc(ir.CreateLShr(ir.CreateAdd(bits, half_up), 16), ir.getInt16Ty());
  } else {
    result = bits_of_float(ir, ir.CreateFPTrunc(single, ir.getHalfTy()));
  }
  return ir.CreateSelect(ir.CreateFCmpUNO(single, single), ir.getInt16(0x7fff), result);
}

Value* pair_of(IRBuilder<>& ir, Value* high, Value* low) {
  return ir.CreateOr(ir.CreateShl(ir.CreateZExt(high, ir.getInt32Ty()), 16), ir.CreateZExt(low, ir.getInt32Ty()));
}

// An inexact result has its last bit set, so that rounding it again to fewer bits is harmless.
Value* odd_sum(IRBuilder<>& ir, Value* a, Value* b) {
  Value* sum = ir.CreateFAdd(a, b);
  Value* b_part = ir.CreateFSub(sum, a);
  Value* error = ir.CreateFAdd(ir.CreateFSub(a, ir.CreateFSub(sum, b_part)), ir.CreateFSub(b, b_part));
  Value* zero = ConstantFP::getZero(sum->getType());
  Value* bits = bits_of_float(ir, sum);
  Value* was_rounded_away = ir.CreateXor(ir.CreateFCmpOLT(sum, zero), ir.CreateFCmpOLT(error, zero));
  Value* odd = ir.CreateOr(ir.CreateSub(bits, ir.CreateZExt(was_rounded_away, bits->getType())), 1);
  return ir.CreateSelect(ir.CreateFCmpONE(error, zero), ir.CreateBitCast(odd, sum->getType()), sum);
}

bool has_conversions(const Operation& x, ptx::Type type) {
  return is_brain_float(type) || x.lowering.unit.target.has_half_conversions();
}

Value* on_singles(Operation& x, function_ref<Value*(Value*, Value*, Value*)> compute) {
  const ptx::Type type = x.instruction.types.back();
  if (!has_conversions(x, type)) return nullptr;
  const auto at = [&](unsigned shift) {
    const auto single = [&](Value* source) {
      if (!source) return source;
      return to_single(x.ir, type, x.ir.CreateTrunc(x.ir.CreateLShr(source, shift), x.ir.getInt16Ty()));
    };
    const std::array singles{single(x.a), single(x.b), single(x.c)};
    return to_nearest(x.ir, type, std::apply(compute, singles));
  };
  Value* low = at(0);
  return x.bits() == 16 ? low : pair_of(x.ir, at(16), low);
}

// The product of two halves is exact as a single. That of two bfloat16s may be out of its range.
Value* multiply_add(Operation& x) {
  if (is_brain_float(x.instruction.types.back())) return nullptr;
  return on_singles(x, [&](Value* a, Value* b, Value* c) {
    Value* product = x.ir.CreateFMul(a, b);
    return c ? odd_sum(x.ir, product, c) : product;
  });
}

constexpr Rule for_narrow_floats[] = {
    {"add", "rn",
     [](Operation& x) { return on_singles(x, [&](Value* a, Value* b, Value*) { return x.ir.CreateFAdd(a, b); }); }},
    {"sub", "rn",
     [](Operation& x) { return on_singles(x, [&](Value* a, Value* b, Value*) { return x.ir.CreateFSub(a, b); }); }},
    {"mul", "rn", multiply_add},
    {"fma", "rn", multiply_add},
};

}  // namespace

bool is_narrow_float(ptx::Type type) {
  return is_brain_float(type) || type == ptx::Type::f16 || type == ptx::Type::f16x2;
}

std::span<const Rule> narrow_float_rules() { return for_narrow_floats; }

Value* convert_narrow_float(Operation& x, ptx::Type to, ptx::Type from) {
  IRBuilder<>& ir = x.ir;
  if (x.has("ftz") || x.has("sat")) return nullptr;
  if (from == ptx::Type::f32 && is_narrow_float(to) && has_conversions(x, to)) {
    Value* first = to_nearest(ir, to, x.a);
    return x.b ? pair_of(ir, first, to_nearest(ir, to, x.b)) : first;
  }
  if (to != ptx::Type::f32 || !is_narrow_float(from) || !has_conversions(x, from)) return nullptr;
  return to_single(ir, from, x.a);
}

}  // namespace anywarp::jit
