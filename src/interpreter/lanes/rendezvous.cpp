#include "interpreter/lanes/rendezvous.hpp"

#include "engine/meetings.hpp"
#include "interpreter/announce.hpp"
#include "interpreter/lanes/groups.hpp"
#include "interpreter/operations/vectors.hpp"

namespace anywarp::interpreter {
namespace {

// Only instructions with a member mask may meet from different places.
bool can_meet(const Group& a, const Group& b) {
  if (a.op == b.op && a.frame == b.frame) return true;
  if (b.op->action != Action::rendezvous) return false;
  const ptx::Instruction &first = *a.op->instruction, &second = *b.op->instruction;
  return first.members && first.kind == second.kind && first.lanes == second.lanes &&
         a.op->operand_count == b.op->operand_count;
}

// The waiting lanes that meet this one, with the same mask.
LaneMask find_party(const Context& context, const Group& own, LaneMask members) {
  LaneMask party = 0;
  for (const Group& group : context.warp->waiting) {
    if (!can_meet(own, group)) continue;
    for_each_lane(group.lanes,
                  [&](unsigned lane) { party |= LaneMask{members_of(context, group, lane) == members} << lane; });
  }
  return party;
}

// Brings the sources from their frames into one place, and takes the results back.
void exchange_between_places(Context& context, const Op& model, LaneMask party) {
  struct alignas(64) Row {
    uint64_t lanes[warp_size];
  };
  Row rows[most_lane_operands];
  void* operands[most_lane_operands];
  for (unsigned i = 0; i < model.operand_count; ++i) operands[i] = &(rows[i] = {});
  const auto move = [&](unsigned begin, unsigned end, bool is_inward) {
    for (const Group& group : context.warp->waiting) {
      for (unsigned i = begin; i < end && (group.lanes & party) != 0; ++i) {
        const Slot slot = group.op->operands[i];
        void* own = context.at(slot, *group.frame);
        copy_lanes(is_inward ? operands[i] : own, is_inward ? own : operands[i], slot.storage, group.lanes & party);
      }
    }
  };
  move(model.result_count, model.operand_count, true);
  model.lanes(operands, party);
  move(0, model.result_count, false);
}

void carry_out(Context& context, const Group& first, LaneMask party) {
  context.enter(*first.frame);
  context.op = first.op;
  if (Observer* observer = context.code->observer) observer->lanes_met(step_of(*first.op, context, party, party));
  first.op->lanes ? exchange_between_places(context, *first.op, party) : context.watch.run(*first.op, context, party);
  for (Group& group : context.warp->waiting) {
    make_ready(*context.warp, {group.op + 1, group.frame, group.lanes & party});
    group.lanes &= ~party;
  }
}

}  // namespace

LaneMask members_of(const Context& context, const Group& group, unsigned lane) {
  const Slot members = group.op->operands[group.op->operand_count - 1];
  return static_cast<const LaneMask*>(context.at(members, *group.frame))[lane];
}

bool has_all_members(const Op& op, const Context& context, LaneMask active) {
  const Slot members = op.operands[op.operand_count - 1];
  const LaneMask* masks = context.row<LaneMask>(members);
  return members.area == Slot::constants ? (masks[0] & context.live() & ~active) == 0
                                         : engine::are_all_members_present(masks, active, context.live());
}

void release_rendezvous(Context& context) {
  Warp& warp = *context.warp;
  for (const Group& group : warp.waiting) {
    if (group.op->action != Action::rendezvous) continue;
    for (LaneMask untried = group.lanes; untried != 0;) {
      const LaneMask members = members_of(context, group, lowest_lane(untried));
      const LaneMask party = find_party(context, group, members);
      if ((members & context.live() & ~party) == 0) carry_out(context, group, party);
      untried &= ~party;
    }
  }
  std::erase_if(warp.waiting, [](const Group& group) { return group.lanes == 0; });
}

}  // namespace anywarp::interpreter
