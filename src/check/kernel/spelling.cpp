#include "check/kernel/spelling.hpp"

#include <ranges>

namespace anywarp::check {
namespace {

struct SignalForm {
  std::string_view opcode, modifiers;
  Signal signal;
};

// The first that fits counts.
constexpr SignalForm signal_forms[] = {
    {"fence", "proxy async", Signal::proxy_fence},
    {"fence", "proxy async::generic", Signal::proxy_fence},
    {"fence", "proxy", Signal::none},
    {"fence", "", Signal::fence},
    {"membar", "proxy", Signal::none},
    {"membar", "", Signal::fence},
    {"barrier", "cluster arrive", Signal::cluster_arrival},
    {"barrier", "cluster wait", Signal::cluster_wait},
    {"barrier", "arrive", Signal::barrier_arrival},
    {"bar", "arrive", Signal::barrier_arrival},
    {"griddepcontrol", "wait", Signal::dependency_wait},
    {"cp", "bulk commit_group", Signal::commit_stores},
    {"cp", "bulk wait_group read", Signal::wait_for_sources},
    {"cp", "bulk wait_group", Signal::wait_for_stores},
    {"cp", "commit_group", Signal::commit_copies},
    {"cp", "wait_group", Signal::wait_for_copies},
    {"cp", "wait_all", Signal::wait_for_all_copies},
    {"wgmma", "commit_group", Signal::commit_products},
    {"wgmma", "wait_group", Signal::wait_for_products},
    {"mbarrier", "pending_count", Signal::none},
    {"mbarrier", "init", Signal::mbarrier_init},
    {"mbarrier", "async arrive", Signal::mbarrier_copies},
    {"mbarrier", "async complete_tx", Signal::mbarrier_tracking},
    {"mbarrier", "test_wait", Signal::mbarrier_test},
    {"mbarrier", "try_wait", Signal::mbarrier_test},
    {"mbarrier", "", Signal::mbarrier_update},
};

Signal signal_of(const ptx::Instruction& instruction) {
  const auto has = [&](auto modifier) { return instruction.has({modifier.begin(), modifier.end()}); };
  for (const auto& [opcode, modifiers, signal] : signal_forms) {
    if (opcode == instruction.opcode && std::ranges::all_of(std::views::split(modifiers, ' '), has)) return signal;
  }
  return Signal::none;
}

void describe_flight(const ptx::Instruction& instruction, Traits& traits) {
  if (instruction.kind != ptx::Kind::operation || traits.signal != Signal::none) return;
  traits.is_of_async_proxy = instruction.has("bulk") || instruction.has("mma_async");
  if (instruction.has("mma_async")) {
    traits.manner_of_read = Manner::product;
  } else if (instruction.has("bulk_group")) {
    traits.manner_of_read = Manner::bulk_source;
    traits.manner_of_write = Manner::bulk_destination;
  } else if (instruction.has("async")) {
    const bool has_groups = instruction.opcode == "cp" && !instruction.has("bulk");
    traits.manner_of_read = traits.manner_of_write = has_groups ? Manner::copy : Manner::tracked;
  }
}

}  // namespace

Traits traits_of_spelling(const ptx::Instruction& instruction) {
  using ptx::Kind;
  const bool is_object = instruction.opcode == "mbarrier" && !instruction.has("init");
  const bool is_atomic = instruction.kind == Kind::atomic || instruction.opcode == "red" || instruction.has("reduce");
  const bool is_load = instruction.kind == Kind::load || instruction.opcode == "ldmatrix";
  const bool is_two_way = instruction.has("acq_rel") || (instruction.kind == Kind::fence &&
                                                         !instruction.has("acquire") && !instruction.has("release"));
  const std::optional<ptx::Operand>& members = instruction.members;
  Traits traits{
      .is_strong = is_atomic || is_object || instruction.is_ordered(),
      .is_volatile = instruction.has("volatile"),
      .is_block_scoped = instruction.has("cta") || is_object,
      .is_system_scoped = instruction.has("sys"),
      .releases = is_two_way || instruction.has("release"),
      .acquires = is_two_way || instruction.has("acquire"),
      .needs_old_value = is_load || instruction.opcode == "cp" || instruction.opcode == "wgmma" ||
                         (is_atomic && !instruction.has("exch")),
      .skips_cache = instruction.kind == Kind::load && instruction.has("cg"),
      .is_shuffle = instruction.opcode == "shfl",
      .has_full_mask = members && members->kind == ptx::Operand::Kind::immediate &&
                       static_cast<ptx::LaneMask>(members->bits) == ptx::all_lanes,
      .signal = signal_of(instruction),
      .scalar_bytes = static_cast<uint8_t>(instruction.types.empty() ? 0 : bits_of(instruction.types[0]) / 8)};
  describe_flight(instruction, traits);
  return traits;
}

}  // namespace anywarp::check
