#include "check/kernel/watched_kernel.hpp"

#include "check/array_names.hpp"
#include "check/check.hpp"
#include "ptx/spread.hpp"

namespace anywarp::check {

WatchedKernel::WatchedKernel(const ptx::Kernel& original, uint32_t gap, Annotations& annotations)
    : kernel(ptx::spread_shared_variables(original, gap)),
      gap(gap),
      is_tritons(is_triton_kernel(original.entry->name)) {
  for (const ptx::Function* function : kernel.functions) {
    has_mbarriers |= std::ranges::count(function->body, "mbarrier", &ptx::Instruction::opcode) != 0;
    can_be_screened &= function->local_bytes == 0;
    uses_heap |= function->service == ptx::Service::malloc || function->service == ptx::Service::free;
  }
  uint32_t ordinal = 0;
  for (const ptx::Function* function : kernel.functions) {
    if (function->body.empty()) continue;
    FunctionTraits& own = traits_[function] = find_traits(*function, annotations.of(*function->module));
    for (const ptx::Instruction* instruction = function->body.data(); Traits& traits : own.of_instruction) {
      traits.ordinal = ordinal++;
      // An mbarrier may then hear from other blocks, whatever scope they name.
      traits.is_block_scoped &= !kernel.sees_cluster || instruction->opcode != "mbarrier";
      for (CheckSet bit = 1; const KnownCheck& check : all_checks()) {
        const Interest interest = check.interest(*instruction, traits, *this);
        traits.on_execution |= interest.in_execution ? bit : 0;
        traits.on_access |= interest.in_access ? bit : 0;
        traits.on_earlier_write |= interest.in_earlier_write ? bit : 0;
        can_be_screened &= interest.is_met_by_screen || !(interest.in_execution || interest.in_access);
        bit *= 2;
      }
      can_be_screened &= traits.signal == Signal::none && !traits.is_scaffolding &&
                         (!traits.is_strong || is_counter(*instruction, traits));
      interested_checks |= traits.on_execution | traits.on_access | traits.on_earlier_write;
      ++instruction;
    }
  }
}

engine::Place WatchedKernel::place_of(uint32_t ordinal) const {
  for (const ptx::Function* function : kernel.functions) {
    if (ordinal < function->body.size()) return {function, &function->body[ordinal]};
    ordinal -= function->body.size();
  }
  return {};
}

}  // namespace anywarp::check
