// LLVM merges a function's local arrays into one nameless variable, in which an overrun of one lands in the next. For
// the checker, each becomes a variable of its own, between two gaps.
#include <fmt/core.h>
#include <llvm/IR/InlineAsm.h>

#include "frontend/passes/facts.hpp"
#include "frontend/passes/passes.hpp"
#include "support/checking_marks.hpp"

namespace anywarp::frontend {

void set_locals_apart(llvm::Module& module, FactFinder& facts) {
  // These must be given an alloca, and matter only to an optimiser.
  for (auto* marker : all_of_kind<llvm::LifetimeIntrinsic>(module)) marker->eraseFromParent();
  for (llvm::AllocaInst* local : all_of_kind<llvm::AllocaInst>(module)) {
    if (local->isArrayAllocation()) continue;
    const auto* record = llvm::dyn_cast<llvm::StructType>(local->getAllocatedType());
    const bool is_printed = record && record->hasName() && record->getName().starts_with("printf_args");
    const std::string name = is_printed ? std::string(checking_marks::printed_name) : plain_name(*local);
    // What is left of a struct whose members are in registers is its padding.
    const bool is_padding = local->getName().contains(".sroa.");
    const std::string_view prefix = is_padding ? checking_marks::member_prefix : checking_marks::local_prefix;
    facts.add_local(*local, std::string(prefix) + name);
    // nvcc keeps most arrays in registers, so programs cast them to vectors whatever their alignment.
    std::string variable =
        fmt::format(".local .align {} .b8 {}{}[{}];", std::max<uint64_t>(16, local->getAlign().value()), prefix, name,
                    module.getDataLayout().getTypeAllocSize(local->getAllocatedType()).getFixedValue());
    if (!local->hasMetadata(never_overrun)) {
      variable = fmt::format(".local .align 16 .b8 {0}before[64]; {1} .local .b8 {0}after[256];",
                             checking_marks::gap_prefix, variable);
    }
    const std::string text = fmt::format("{{ {} mov.u64 $0, {}{}; cvta.local.u64 $0, $0; }}", variable, prefix, name);
    llvm::IRBuilder<> builder(local);
    replace(local, builder.CreateCall(
                       llvm::InlineAsm::get(llvm::FunctionType::get(local->getType(), false), text, "=l", true)));
  }
}

}  // namespace anywarp::frontend
