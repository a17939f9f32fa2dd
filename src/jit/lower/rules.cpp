#include "jit/lower/rules.hpp"

#include "jit/passes/passes.hpp"

#include <llvm/ADT/StringExtras.h>

#include <limits>

namespace anywarp::jit {

using namespace llvm;

namespace {

const Rule* find_rule(std::span<const Rule> rules, const ptx::Instruction& instruction) {
  for (const Rule& rule : rules) {
    if (rule.opcode != instruction.opcode) continue;
    const auto is_understood = [&](std::string_view modifier) {
      return is_contained(split(rule.modifiers, ' '), StringRef(modifier));
    };
    if (all_of(instruction.modifiers, is_understood)) return &rule;
  }
  return nullptr;
}

const Rule* find_rule(const ptx::Instruction& instruction) {
  if (instruction.types.empty()) return nullptr;
  if (const Rule* rule = find_rule(any_type_rules(), instruction)) return rule;
  const ptx::Type last = instruction.types.back();
  if (last == ptx::Type::f32 || last == ptx::Type::f64) return find_rule(float_rules(), instruction);
  if (instruction.types.size() == 1 && is_narrow_float(last)) return find_rule(narrow_float_rules(), instruction);
  return none_of(instruction.types, ptx::is_float) ? find_rule(integer_rules(), instruction) : nullptr;
}

Value* flush_subnormal(Lowering& lowering, ArrayRef<Value*> arguments) {
  return lowering.call({Op::flush}, lowering.ir.getFloatTy(), arguments);
}

// A GPU also flushes a product or quotient that only the coarseness of subnormals rounds up to a normal number. The
// same operation with twice the result tells.
Value* flush_result(const Rule& rule, Operation x, Value* result) {
  if (rule.opcode == "sqrt" || rule.opcode == "rsqrt") return result;
  if (!is_contained({"mul", "fma", "mad", "div", "rcp"}, rule.opcode)) return flush_subnormal(x.lowering, result);
  Value* twice = nullptr;
  if (rule.opcode == "rcp") {
    twice = x.ir.CreateFDiv(ConstantFP::get(result->getType(), 2), x.a);
  } else {
    x.a = x.ir.CreateFAdd(x.a, x.a);
    if (x.c) x.c = x.ir.CreateFAdd(x.c, x.c);
    twice = rule.lower(x);
  }
  return flush_subnormal(x.lowering, {result, twice});
}

Value* saturate(IRBuilder<>& ir, Value* value) {
  Constant* zero = ConstantFP::get(value->getType(), 0);
  Constant* one = ConstantFP::get(value->getType(), 1);
  value = ir.CreateSelect(ir.CreateFCmpOGT(value, zero), value, zero);
  return ir.CreateSelect(ir.CreateFCmpOLT(value, one), value, one);
}

}  // namespace

Value* finish_comparison(Operation& x, Value* holds) {
  const auto combine = [&](Value* value) {
    if (!x.c) return value;
    return x.has("and")  ? x.ir.CreateAnd(value, x.c)
           : x.has("or") ? x.ir.CreateOr(value, x.c)
                         : x.ir.CreateXor(value, x.c);
  };
  if (x.instruction.results.size() > 1) x.lowering.write(x.instruction.results[1], combine(x.ir.CreateNot(holds)));
  return combine(holds);
}

bool lower_by_rule(Lowering& lowering, const ptx::Instruction& instruction) {
  const Rule* rule = find_rule(instruction);
  if (!rule || instruction.sources.size() > 4) return false;

  IRBuilder<>& ir = lowering.ir;
  const bool flushes =
      instruction.has("ftz") && !(lowering.unit.flushes_in_hardware && is_flushed_by_hardware(instruction));
  const bool is_arithmetic = is_contained({"add", "sub", "mul", "fma", "mad", "div"}, rule->opcode);
  std::array<Value*, 4> sources{};
  for (const auto [index, source] : enumerate(instruction.sources)) {
    Value* value = lowering.read(source);
    if (source.type == ptx::Type::f32) value = ir.CreateBitCast(value, ir.getFloatTy());
    if (source.type == ptx::Type::f64) value = ir.CreateBitCast(value, ir.getDoubleTy());
    if (flushes && source.type == ptx::Type::f64 && rule->opcode != "cvt") return false;
    sources[index] = flushes && source.type == ptx::Type::f32 ? flush_subnormal(lowering, value) : value;
    // LLVM would take `x * 1` for `x`, but a GPU changes a NaN or a subnormal.
    if (is_arithmetic && source.type == ptx::Type::f32)
      sources[index] = ir.CreateArithmeticFence(sources[index], ir.getFloatTy());
  }
  Operation operation{lowering, ir, instruction, sources[0], sources[1], sources[2], sources[3]};
  Value* result = rule->lower(operation);
  if (!result) return false;
  if (flushes && result->getType()->isFloatTy()) result = flush_result(*rule, operation, result);
  if (instruction.has("sat") && result->getType()->isFloatingPointTy()) result = saturate(ir, result);
  lowering.write(instruction.results[0], result);
  return true;
}

}  // namespace anywarp::jit
