// What an instruction is for, as far as the code around it shows.
#pragma once

#include <deque>

#include "check/kernel/annotations.hpp"
#include "check/kernel/pointers.hpp"
#include "check/order/record.hpp"

namespace anywarp::check {

// How a value that is loaded steers the thread.
enum class Steering : uint8_t { none, some, ends_loop };

// What a load may be a part of, which may include padding.
enum class Copy : uint8_t { none, bytes_or_vector, members };

// Its part in the order of accesses, unless it is a barrier or a flag.
enum class Signal : uint8_t {
  none,
  fence,
  proxy_fence,
  barrier_arrival,
  scaffolding_barrier,
  cluster_arrival,
  cluster_wait,
  dependency_wait,
  commit_copies,
  wait_for_copies,
  wait_for_all_copies,
  commit_stores,
  wait_for_stores,
  wait_for_sources,
  commit_products,
  wait_for_products,
  mbarrier_init,
  mbarrier_update,
  mbarrier_copies,
  mbarrier_tracking,
  mbarrier_test,
};

using CheckSet = uint16_t;  // A bit for each of all_checks().

// A .param variable of a call, by the callee's name for it.
struct Parameter {
  bool is_callees = false;
  int index = 0;  // From 1 for arguments, and from -1 for results.
};

struct Traits {
  bool is_strong = false;
  bool is_volatile = false;
  bool is_block_scoped = false;
  bool is_system_scoped = false;
  bool releases = false, acquires = false;
  bool observes = false;  // It is strong, and its result is used.
  bool needs_old_value = false;
  bool is_librarys = false;  // Of CUB, or of a function of the toolkit's.
  bool is_assembly = false;
  bool is_scaffolding = false;    // See Origin::scaffolding.
  bool is_past_barriers = false;  // In a kernel with barriers, where no path leads to one any more.
  bool skips_cache = false;
  bool is_of_async_proxy = false;
  bool may_be_widened = false;  // libcu++ does a small atomic on the whole word around it.
  bool is_shuffle = false, has_full_mask = false;
  Steering steering = Steering::some;
  Copy copy = Copy::none;
  Signal signal = Signal::none;
  Manner manner_of_read = Manner::plain, manner_of_write = Manner::plain;  // Unless it is strong.
  uint8_t scalar_bytes = 0;
  Parameter parameter;
  const Pointer* pointer = nullptr;  // That its address comes from, or that it introduces.
  // Of a comparison of what a plain load saw: the atomic on that address that follows, and which source is the other.
  const ptx::Instruction* guarded_atomic = nullptr;
  uint8_t tested_source = 0;
  uint32_t ordinal = 0;  // Within the kernel.
  CheckSet on_execution = 0, on_access = 0, on_earlier_write = 0;
};

// An atomic through which no thread learns anything, so that their order does not matter.
inline bool is_counter(const ptx::Instruction& instruction, const Traits& traits) {
  return instruction.has("reduce") ||
         (instruction.kind == ptx::Kind::atomic && !traits.observes && !traits.is_block_scoped);
}

struct FunctionTraits {
  std::vector<Traits> of_instruction;
  std::deque<Pointer> pointers;
};

FunctionTraits find_traits(const ptx::Function& function, const ModuleAnnotations& annotations);

bool reads_special(const ptx::Kernel& kernel, ptx::Special special);

}  // namespace anywarp::check
