// Arithmetic on f16 and bf16, alone and in pairs. It is done on singles, and rounded once.
#include "jit/lower/rules.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

bool is_brain_float(ptx::Type type) { return type == ptx::Type::bf16 || type == ptx::Type::bf16x2; }

// These take scalars or vectors.
Value* cast_to(IRBuilderBase& ir, Value* value, Type* element) {
  return ir.CreateBitCast(value, value->getType()->getWithNewType(element));
}

Value* bits_of_float(IRBuilderBase& ir, Value* value) {
  return cast_to(ir, value, ir.getIntNTy(value->getType()->getScalarSizeInBits()));
}

Value* to_single(IRBuilderBase& ir, ptx::Type type, Value* bits) {
  Type* single = bits->getType()->getWithNewType(ir.getFloatTy());
  if (!is_brain_float(type)) return ir.CreateFPExt(cast_to(ir, bits, ir.getHalfTy()), single);
  return ir.CreateBitCast(ir.CreateShl(ir.CreateZExt(bits, bits->getType()->getWithNewBitWidth(32)), 16), single);
}

Value* to_nearest(IRBuilderBase& ir, ptx::Type type, Value* single) {
  Type* narrow = single->getType()->getWithNewType(ir.getInt16Ty());
  Value* result = nullptr;
  if (is_brain_float(type)) {
    Value* bits = bits_of_float(ir, single);
    Value* half_up = ir.CreateAdd(ir.CreateAnd(ir.CreateLShr(bits, 16), 1), ConstantInt::get(bits->getType(), 0x7fff));
    result = ir.CreateTrunc(ir.CreateLShr(ir.CreateAdd(bits, half_up), 16), narrow);
  } else {
    result = bits_of_float(ir, ir.CreateFPTrunc(single, narrow->getWithNewType(ir.getHalfTy())));
  }
  return ir.CreateSelect(ir.CreateFCmpUNO(single, single), ConstantInt::get(narrow, 0x7fff), result);
}

Value* pair_of(IRBuilder<>& ir, Value* high, Value* low) {
  return ir.CreateOr(ir.CreateShl(ir.CreateZExt(high, ir.getInt32Ty()), 16), ir.CreateZExt(low, ir.getInt32Ty()));
}

// An inexact result has its last bit set, so that rounding it again to fewer bits is harmless. The product is exact as
// a single, unless it is too large or too small for that bit to matter.
Value* odd_multiply_add(IRBuilderBase& ir, ptx::Type type, Value* a, Value* b, Value* c) {
  Value* product = ir.CreateFMul(a, b);
  Value* sum = is_brain_float(type) ? ir.CreateFMA(a, b, c) : ir.CreateFAdd(product, c);
  Value* c_part = ir.CreateFSub(sum, product);
  Value* error = ir.CreateFAdd(ir.CreateFSub(product, ir.CreateFSub(sum, c_part)), ir.CreateFSub(c, c_part));
  Value* bits = bits_of_float(ir, sum);
  Value* if_rounded_away = ir.CreateAShr(ir.CreateXor(bits, bits_of_float(ir, error)), 31);
  Value* odd = ir.CreateBitCast(ir.CreateOr(ir.CreateAdd(bits, if_rounded_away), 1), sum->getType());
  return ir.CreateSelect(ir.CreateFCmpONE(error, ConstantFP::getZero(sum->getType())), odd, sum);
}

bool has_conversions(const Operation& x, ptx::Type type) {
  return is_brain_float(type) || x.lowering.unit.target.has_half_conversions();
}

Value* on_singles(Operation& x) {
  const ptx::Type type = x.instruction.types.back();
  if (!has_conversions(x, type)) return nullptr;
  SmallVector<Value*, 3> sources{x.a, x.b};
  if (x.c) sources.push_back(x.c);
  if (x.bits() == 16) return compute_narrow_floats(x.ir, x.instruction, sources);
  if (!is_brain_float(type))
    return x.lowering.unit.primitives.call(x.ir, {.op = Op::packed, .form = &x.instruction}, x.ir.getInt32Ty(),
                                           sources);
  const auto at = [&](unsigned shift) {
    return compute_narrow_floats(x.ir, x.instruction, map_to_vector(sources, [&](Value* pair) {
                                   return x.ir.CreateTrunc(x.ir.CreateLShr(pair, shift), x.ir.getInt16Ty());
                                 }));
  };
  Value* low = at(0);
  return pair_of(x.ir, at(16), low);
}

constexpr Rule for_narrow_floats[] = {
    {"add", "rn", on_singles}, {"sub", "rn", on_singles}, {"mul", "rn", on_singles}, {"fma", "rn", on_singles}};

}  // namespace

bool is_narrow_float(ptx::Type type) {
  return is_brain_float(type) || type == ptx::Type::f16 || type == ptx::Type::f16x2;
}

Value* compute_narrow_floats(IRBuilderBase& ir, const ptx::Instruction& form, ArrayRef<Value*> sources) {
  const ptx::Type type = form.types.back();
  const auto in = map_to_vector(sources, [&](Value* bits) { return to_single(ir, type, bits); });
  return to_nearest(ir, type,
                    form.opcode == "add"   ? ir.CreateFAdd(in[0], in[1])
                    : form.opcode == "sub" ? ir.CreateFSub(in[0], in[1])
                    : form.opcode == "mul" ? ir.CreateFMul(in[0], in[1])
                                           : odd_multiply_add(ir, type, in[0], in[1], in[2]));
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
