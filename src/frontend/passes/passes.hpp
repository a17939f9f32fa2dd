// Each has a file of its name, whose opening comment gives its reason.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "frontend/frontend.hpp"
#include "support/source_facts.hpp"

namespace anywarp::frontend {

// nvcc's meaning, on code as clang wrote it.
void ascii_names(llvm::Module& module);
void restrict_within_barriers(llvm::Module& module);
void convert_as_hardware(llvm::Module& module);
void copy_vectors_whole(llvm::Module& module);
void align_variables(llvm::Module& module);
void print_in_step(llvm::Module& module);
void flush_subnormals(llvm::Module& module);

// After optimisation, which has worked out what is constant exactly.
void approximate(llvm::Module& module, const Arithmetic& arithmetic);
void keep_divisions(llvm::Module& module);

// Last, for the back end.
void copy_parameters(llvm::Module& module, bool is_optimised);

// For the checker. The first reads optimised code.
std::vector<SourceFacts::Pressure> bound_registers(llvm::Module& module, unsigned most_registers);
void hide_bad_indices(llvm::Module& module);
void mark_pointers(llvm::Module& module);
void mark_unwritten(llvm::Module& module);
void drop_needless_marks(llvm::Module& module);
void set_locals_apart(llvm::Module& module, class FactFinder& facts);
// Metadata of a local variable that needs no gaps.
constexpr const char* never_overrun = "anywarp.never_overrun";

// The list stays good while instructions are replaced.
template <typename Kind>
std::vector<Kind*> all_of_kind(llvm::Module& module) {
  std::vector<Kind*> found;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (auto* each = llvm::dyn_cast<Kind>(&instruction)) found.push_back(each);
    }
  }
  return found;
}

// As the source has it, in letters that PTX allows.
inline std::string plain_name(const llvm::Value& value) {
  std::string name = value.getName().split('.').first.str();
  std::erase_if(name, [](char letter) { return !llvm::isAlnum(letter) && letter != '_'; });
  return name;
}

// All uses of the pointer get it from a move that LLVM cannot see through.
inline void pass_through_move(llvm::IRBuilderBase& builder, llvm::Value& pointer, const std::string& comment) {
  auto* type = llvm::FunctionType::get(pointer.getType(), {pointer.getType()}, false);
  llvm::CallInst* moved =
      builder.CreateCall(llvm::InlineAsm::get(type, "mov.b64 $0, $1; " + comment, "=l,l", true), {&pointer});
  pointer.replaceUsesWithIf(moved, [&](const llvm::Use& use) { return use.getUser() != moved; });
}

inline void replace(llvm::Instruction* old, llvm::Value* fresh) {
  old->replaceAllUsesWith(fresh);
  old->eraseFromParent();
}

}  // namespace anywarp::frontend
