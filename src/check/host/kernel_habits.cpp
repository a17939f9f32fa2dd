#include "check/host/kernel_habits.hpp"

#include <span>
#include <unordered_set>
#include <utility>

namespace anywarp::check::host {
namespace {

using Body = std::span<const ptx::Instruction>;

bool may_see_flag(const ptx::Instruction& instruction) {
  return (instruction.kind == ptx::Kind::load || instruction.kind == ptx::Kind::atomic) && instruction.may_poll() &&
         (instruction.space == ptx::Space::generic || instruction.space == ptx::Space::global);
}

// Unoptimised code gets there by a row of jumps.
bool leads_out(Body body, size_t index, size_t first, size_t last) {
  constexpr int most_jumps = 8;
  for (int jumps = 0; jumps < most_jumps && index >= first && index <= last; ++jumps) {
    const ptx::Instruction& instruction = body[index];
    if (instruction.kind == ptx::Kind::ret || instruction.kind == ptx::Kind::exit) return true;
    if (instruction.kind != ptx::Kind::branch || instruction.guard) return false;
    index = instruction.targets[0];
  }
  return index < first || index > last;
}

// The loop is taken to be the instructions from a backward branch's target to that branch.
bool is_polling_loop(Body body, size_t first, size_t last) {
  std::unordered_set<uint32_t> heard;
  const auto is_heard = [&](const ptx::Operand& operand) {
    return operand.kind == ptx::Operand::Kind::reg && heard.contains(operand.reg);
  };
  // Twice, for what is read in one round and tested in the next.
  for (int round = 0; round < 2; ++round) {
    for (size_t index = first; index <= last; ++index) {
      const ptx::Instruction& instruction = body[index];
      if (may_see_flag(instruction) || std::ranges::any_of(instruction.sources, is_heard)) {
        for (const ptx::Operand& result : instruction.results) heard.insert(result.reg);
      }
      if (instruction.kind == ptx::Kind::branch && instruction.guard && heard.contains(instruction.guard->reg) &&
          (leads_out(body, instruction.targets[0], first, last) || leads_out(body, index + 1, first, last)))
        return true;
    }
  }
  return false;
}

bool has_polling_loop(Body body) {
  std::optional<size_t> latest_look;
  for (size_t index = 0; index < body.size(); ++index) {
    if (may_see_flag(body[index])) latest_look = index;
    if (body[index].kind != ptx::Kind::branch || !latest_look) continue;
    const size_t target = body[index].targets[0];
    if (target <= *latest_look && is_polling_loop(body, target, index)) return true;
  }
  return false;
}

bool is_grid_dependency(const ptx::Instruction& instruction, std::string_view action) {
  return instruction.opcode == "griddepcontrol" && instruction.has(action);
}

bool may_wait_before_release(Body body) {
  std::vector<bool> is_seen(body.size());
  for (std::vector<uint32_t> pending{0}; !pending.empty();) {
    const uint32_t index = pending.back();
    pending.pop_back();
    if (index >= body.size() || is_seen[index]) continue;
    is_seen[index] = true;
    const ptx::Instruction& instruction = body[index];
    if (is_grid_dependency(instruction, "wait")) return true;
    pending.insert(pending.end(), instruction.targets.begin(), instruction.targets.end());
    const bool ends_path = !instruction.targets.empty() || instruction.kind == ptx::Kind::ret ||
                           instruction.kind == ptx::Kind::exit || is_grid_dependency(instruction, "launch_dependents");
    if (!ends_path || instruction.guard) pending.push_back(index + 1);
  }
  return false;
}

}  // namespace

KernelHabits habits_of(const ptx::Kernel& kernel) {
  KernelHabits habits{.lets_through = !may_wait_before_release(kernel.entry->body)};
  for (const ptx::Function* function : kernel.functions) {
    habits.polls |= has_polling_loop(function->body);
    for (const ptx::Instruction& instruction : function->body) {
      habits.acquires |= instruction.kind == ptx::Kind::load && may_see_flag(instruction) && instruction.has("acquire");
      habits.lets_through &= function == kernel.entry || !is_grid_dependency(instruction, "wait");
    }
  }
  return habits;
}

}  // namespace anywarp::check::host
