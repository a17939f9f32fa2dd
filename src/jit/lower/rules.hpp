// The computing instructions that become inline code. Any other form is a call of its LaneFunction, so a rule only
// buys speed, and must give the same bits.
#pragma once

#include <span>

#include "jit/lower/lowering.hpp"

namespace anywarp::jit {

// An instruction with its sources read: integers as integers, and f32 and f64 as floats, flushed under .ftz.
struct Operation {
  Lowering& lowering;
  llvm::IRBuilder<>& ir;
  const ptx::Instruction& instruction;
  llvm::Value *a = nullptr, *b = nullptr, *c = nullptr, *d = nullptr;

  bool has(std::string_view modifier) const { return instruction.has(modifier); }
  bool is_signed() const { return ptx::is_signed(instruction.types.back()); }
  unsigned bits() const { return ptx::bits_of(instruction.types.back()); }
  llvm::Value* apply(llvm::Intrinsic::ID id, llvm::ArrayRef<llvm::Value*> operands) const {
    return ir.CreateIntrinsic(id, {operands[0]->getType()}, operands);
  }
};

struct Rule {
  std::string_view opcode;
  std::string_view modifiers;           // Those that it understands, separated by spaces.
  llvm::Value* (*lower)(Operation& x);  // Gives the first result and writes any others. Null to leave it a call.
};

std::span<const Rule> integer_rules();  // For forms whose types are all integers or predicates.
std::span<const Rule> float_rules();    // For forms whose last type is f32 or f64.
std::span<const Rule> narrow_float_rules();
std::span<const Rule> any_type_rules();

bool is_narrow_float(ptx::Type type);  // f16, bf16, or a pair of either.
// Null unless the other type is f32.
llvm::Value* convert_narrow_float(Operation& x, ptx::Type to, ptx::Type from);

// Finishes a setp: combines with the third source, and writes the second result.
llvm::Value* finish_comparison(Operation& x, llvm::Value* holds);

bool lower_by_rule(Lowering& lowering, const ptx::Instruction& instruction);

// The sources and the result are 16-bit integers, or vectors of them.
llvm::Value* compute_narrow_floats(llvm::IRBuilderBase& ir, const ptx::Instruction& form,
                                   llvm::ArrayRef<llvm::Value*> sources);

}  // namespace anywarp::jit
