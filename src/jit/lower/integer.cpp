// Integer arithmetic and bit operations. Nothing here may give poison, whatever an inactive lane holds.
#include <llvm/ADT/StringSwitch.h>

#include "jit/lower/rules.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

Value* multiply(Operation& x) {
  if (x.has("lo")) return x.ir.CreateMul(x.a, x.b);
  Type* twice = x.ir.getIntNTy(2 * x.bits());
  Value* product =
      x.ir.CreateMul(x.ir.CreateIntCast(x.a, twice, x.is_signed()), x.ir.CreateIntCast(x.b, twice, x.is_signed()));
  return x.has("wide") ? product : x.ir.CreateTrunc(x.ir.CreateLShr(product, x.bits()), x.a->getType());
}

Value* multiply_24(Operation& x) {
  const auto low = [&](Value* value) {
    return x.is_signed() ? x.ir.CreateAShr(x.ir.CreateShl(value, 8), 8) : x.ir.CreateAnd(value, 0xffffff);
  };
  return x.ir.CreateMul(low(x.a), low(x.b));
}

Value* divide(Operation& x) {
  return x.bits() < 32 ? nullptr : x.lowering.call({Op::divide, {}, false, &x.instruction}, x.a->getType(), {x.a, x.b});
}

// A count past the width shifts everything out.
Value* shift(IRBuilder<>& ir, Instruction::BinaryOps direction, Value* value, Value* count) {
  Type* type = value->getType();
  Value* most = ir.getInt32(type->getIntegerBitWidth() - 1);
  Value* fits = ir.CreateICmpULE(count, most);
  Value* shifted = ir.CreateBinOp(direction, value, ir.CreateZExtOrTrunc(ir.CreateSelect(fits, count, most), type));
  return direction == Instruction::AShr ? shifted : ir.CreateSelect(fits, shifted, Constant::getNullValue(type));
}

Value* funnel_shift(Operation& x) {
  Value* shifted = x.apply(x.has("l") ? Intrinsic::fshl : Intrinsic::fshr, {x.b, x.a, x.c});
  if (x.has("wrap")) return shifted;
  return x.ir.CreateSelect(x.ir.CreateICmpULT(x.c, x.ir.getInt32(32)), shifted, x.has("l") ? x.a : x.b);
}

Value* extract_field(Operation& x) {
  IRBuilder<>& ir = x.ir;
  Value* position = ir.CreateAnd(x.b, 0xff);
  Value* length = ir.CreateAnd(x.c, 0xff);
  if (!x.is_signed()) {
    Value* above = shift(ir, Instruction::Shl, Constant::getAllOnesValue(x.a->getType()), length);
    return ir.CreateAnd(shift(ir, Instruction::LShr, x.a, position), ir.CreateNot(above));
  }
  Value* width = ir.getInt32(x.bits());
  Value* spare = ir.CreateSelect(ir.CreateICmpULT(length, width), ir.CreateSub(width, length), ir.getInt32(0));
  return shift(ir, Instruction::AShr, shift(ir, Instruction::Shl, shift(ir, Instruction::AShr, x.a, position), spare),
               spare);
}

Value* insert_field(Operation& x) {
  IRBuilder<>& ir = x.ir;
  Value* position = ir.CreateAnd(x.c, 0xff);
  Value* above = shift(ir, Instruction::Shl, Constant::getAllOnesValue(x.a->getType()), ir.CreateAnd(x.d, 0xff));
  Value* field = shift(ir, Instruction::Shl, ir.CreateNot(above), position);
  return ir.CreateOr(ir.CreateAnd(shift(ir, Instruction::Shl, x.a, position), field),
                     ir.CreateAnd(x.b, ir.CreateNot(field)));
}

Value* permute_bytes(Operation& x) {
  IRBuilder<>& ir = x.ir;
  const auto has_bit = [&](unsigned bit) { return ir.CreateIsNotNull(ir.CreateAnd(x.c, 1 << bit)); };
  Value* result = ir.getInt32(0);
  for (unsigned byte = 0; byte < 4; ++byte) {
    Value* source = ir.CreateSelect(has_bit(4 * byte + 2), x.b, x.a);
    Value* picked = ir.CreateLShr(source, ir.CreateShl(ir.CreateAnd(ir.CreateLShr(x.c, 4 * byte), 3), 3));
    Value* sign = ir.CreateAShr(ir.CreateShl(picked, 24), 31);
    picked = ir.CreateSelect(has_bit(4 * byte + 3), sign, picked);
    result = ir.CreateOr(ir.CreateShl(ir.CreateAnd(picked, 0xff), 8 * byte), result);
  }
  return result;
}

Value* dot_product(Operation& x) {
  Unit& unit = x.lowering.unit;
  if (unit.target.simd >= Target::Simd::avx2 && unit.lanes > 1)
    return unit.primitives.call(x.ir, {.op = Op::packed, .form = &x.instruction}, x.c->getType(), {x.a, x.b, x.c});
  const auto byte = [&](Value* word, unsigned operand, unsigned index) {
    if (!ptx::is_signed(x.instruction.types[operand])) return x.ir.CreateAnd(x.ir.CreateLShr(word, 8 * index), 0xff);
    return x.ir.CreateAShr(x.ir.CreateShl(word, 24 - 8 * index), 24);
  };
  Value* sum = x.c;
  for (unsigned index = 0; index < 4; ++index) {
    Value* first = byte(x.a, 0, index);
    sum = x.ir.CreateAdd(sum, x.ir.CreateMul(first, byte(x.b, 1, index)));
  }
  return sum;
}

Value* look_up_logic(Operation& x) {
  const auto* table = dyn_cast<ConstantInt>(x.d);
  if (!table) return nullptr;
  Value* result = x.ir.getInt32(0);
  for (unsigned row = 0; row < 8; ++row) {
    const auto input = [&](Value* value, unsigned bit) { return row & bit ? value : x.ir.CreateNot(value); };
    if (table->getZExtValue() >> row & 1)
      result = x.ir.CreateOr(x.ir.CreateAnd({input(x.a, 4), input(x.b, 2), input(x.c, 1)}), result);
  }
  return result;
}

Value* compare_integers(Operation& x) {
  const bool is_signed = x.is_signed();
  for (const std::string_view modifier : x.instruction.modifiers) {
    const auto predicate = StringSwitch<std::optional<CmpInst::Predicate>>(modifier)
                               .Case("eq", CmpInst::ICMP_EQ)
                               .Case("ne", CmpInst::ICMP_NE)
                               .Case("lt", is_signed ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT)
                               .Case("le", is_signed ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE)
                               .Case("gt", is_signed ? CmpInst::ICMP_SGT : CmpInst::ICMP_UGT)
                               .Case("ge", is_signed ? CmpInst::ICMP_SGE : CmpInst::ICMP_UGE)
                               .Default(std::nullopt);
    if (predicate) return finish_comparison(x, x.ir.CreateICmp(*predicate, x.a, x.b));
  }
  return nullptr;
}

constexpr Rule for_integers[] = {
    {"add", "", [](Operation& x) { return x.ir.CreateAdd(x.a, x.b); }},
    {"sub", "", [](Operation& x) { return x.ir.CreateSub(x.a, x.b); }},
    {"neg", "", [](Operation& x) { return x.ir.CreateNeg(x.a); }},
    {"abs", "", [](Operation& x) { return x.apply(Intrinsic::abs, {x.a, x.ir.getFalse()}); }},
    {"min", "", [](Operation& x) { return x.apply(x.is_signed() ? Intrinsic::smin : Intrinsic::umin, {x.a, x.b}); }},
    {"max", "", [](Operation& x) { return x.apply(x.is_signed() ? Intrinsic::smax : Intrinsic::umax, {x.a, x.b}); }},
    {"mul", "lo hi wide", multiply},
    {"mad", "lo hi wide", [](Operation& x) { return x.ir.CreateAdd(multiply(x), x.c); }},
    {"mul24", "lo", multiply_24},
    {"mad24", "lo", [](Operation& x) { return x.ir.CreateAdd(multiply_24(x), x.c); }},
    {"dp4a", "", dot_product},
    {"div", "", divide},
    {"rem", "", divide},
    {"and", "", [](Operation& x) { return x.ir.CreateAnd(x.a, x.b); }},
    {"or", "", [](Operation& x) { return x.ir.CreateOr(x.a, x.b); }},
    {"xor", "", [](Operation& x) { return x.ir.CreateXor(x.a, x.b); }},
    {"not", "", [](Operation& x) { return x.ir.CreateNot(x.a); }},
    {"lop3", "", look_up_logic},
    {"shl", "", [](Operation& x) { return shift(x.ir, Instruction::Shl, x.a, x.b); }},
    {"shr", "",
     [](Operation& x) { return shift(x.ir, x.is_signed() ? Instruction::AShr : Instruction::LShr, x.a, x.b); }},
    {"shf", "l r wrap clamp", funnel_shift},
    {"popc", "", [](Operation& x) { return x.apply(Intrinsic::ctpop, {x.a}); }},
    {"clz", "", [](Operation& x) { return x.apply(Intrinsic::ctlz, {x.a, x.ir.getFalse()}); }},
    {"brev", "", [](Operation& x) { return x.apply(Intrinsic::bitreverse, {x.a}); }},
    {"bfe", "", extract_field},
    {"bfi", "", insert_field},
    {"prmt", "", permute_bytes},
    {"setp", "eq ne lt le gt ge and or xor", compare_integers},
};

}  // namespace

std::span<const Rule> integer_rules() { return for_integers; }

}  // namespace anywarp::jit
