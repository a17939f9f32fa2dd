// Float arithmetic that rounds to nearest. Nothing is fused or reordered.
#include "jit/lower/rules.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

Value* reciprocal(Operation& x, Value* value) { return x.ir.CreateFDiv(ConstantFP::get(value->getType(), 1), value); }

// Unfenced, LLVM takes `a < 0 ? NaN : sqrt(a)` for `sqrt(a)`, whose NaN has other bits.
Value* square_root(Operation& x) { return x.ir.CreateArithmeticFence(x.apply(Intrinsic::sqrt, {x.a}), x.a->getType()); }

Value* divide_floats(Operation& x) {
  if (!x.has("approx")) return x.ir.CreateFDiv(x.a, x.b);
  Type* type = x.b->getType();
  Value* is_huge = x.ir.CreateFCmpOGT(x.apply(Intrinsic::fabs, {x.b}), ConstantFP::get(type, 0x1p126));
  return x.ir.CreateFDiv(x.a, x.ir.CreateSelect(is_huge, x.ir.CreateFMul(x.b, ConstantFP::getInfinity(type)), x.b));
}

Value* compare_floats(Operation& x) {
  constexpr std::pair<std::string_view, CmpInst::Predicate> predicates[] = {
      {"eq", CmpInst::FCMP_OEQ},  {"ne", CmpInst::FCMP_ONE},  {"lt", CmpInst::FCMP_OLT},  {"le", CmpInst::FCMP_OLE},
      {"gt", CmpInst::FCMP_OGT},  {"ge", CmpInst::FCMP_OGE},  {"equ", CmpInst::FCMP_UEQ}, {"neu", CmpInst::FCMP_UNE},
      {"ltu", CmpInst::FCMP_ULT}, {"leu", CmpInst::FCMP_ULE}, {"gtu", CmpInst::FCMP_UGT}, {"geu", CmpInst::FCMP_UGE},
      {"num", CmpInst::FCMP_ORD}, {"nan", CmpInst::FCMP_UNO}};
  for (const auto& [name, predicate] : predicates) {
    if (x.has(name)) return finish_comparison(x, x.ir.CreateFCmp(predicate, x.a, x.b));
  }
  return nullptr;
}

constexpr Rule for_floats[] = {
    {"add", "rn ftz sat", [](Operation& x) { return x.ir.CreateFAdd(x.a, x.b); }},
    {"sub", "rn ftz sat", [](Operation& x) { return x.ir.CreateFSub(x.a, x.b); }},
    {"mul", "rn ftz sat", [](Operation& x) { return x.ir.CreateFMul(x.a, x.b); }},
    {"fma", "rn ftz sat", [](Operation& x) { return x.apply(Intrinsic::fma, {x.a, x.b, x.c}); }},
    {"mad", "rn ftz sat", [](Operation& x) { return x.apply(Intrinsic::fma, {x.a, x.b, x.c}); }},
    {"div", "rn approx full ftz", divide_floats},
    {"rcp", "rn ftz", [](Operation& x) { return reciprocal(x, x.a); }},
    {"sqrt", "rn approx ftz", square_root},
    {"rsqrt", "approx ftz", [](Operation& x) { return reciprocal(x, square_root(x)); }},
    {"neg", "ftz", [](Operation& x) { return x.ir.CreateFNeg(x.a); }},
    {"abs", "ftz", [](Operation& x) { return x.apply(Intrinsic::fabs, {x.a}); }},
    {"copysign", "", [](Operation& x) { return x.apply(Intrinsic::copysign, {x.b, x.a}); }},
    {"min", "ftz", [](Operation& x) { return x.c ? nullptr : x.apply(Intrinsic::minimumnum, {x.a, x.b}); }},
    {"max", "ftz", [](Operation& x) { return x.c ? nullptr : x.apply(Intrinsic::maximumnum, {x.a, x.b}); }},
    {"setp", "eq ne lt le gt ge equ neu ltu leu gtu geu num nan and or xor ftz", compare_floats},
};

}  // namespace

std::span<const Rule> float_rules() { return for_floats; }

}  // namespace anywarp::jit
