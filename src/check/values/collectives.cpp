// Undefined values in shuffles, votes and reductions.
#include "check/values/follower.hpp"
#include "ptx/semantics/values.hpp"

namespace anywarp::check {
namespace {

using interpreter::Step;
using ptx::semantics::for_each_lane;

// As the PTX manual defines shfl.sync.
unsigned source_lane_of(const Step& step, int lane) {
  const int b = static_cast<int>(step.source(1, lane) & 31), c = static_cast<int>(step.source(2, lane) & 0x1f1f);
  const int segment = c >> 8, lowest = lane & segment, bound = lowest | (c & 31 & ~segment);
  const ptx::Instruction& shuffle = step.instruction;
  if (shuffle.has("up")) return lane - b >= bound ? lane - b : lane;
  const int source = shuffle.has("down") ? lane + b : shuffle.has("bfly") ? lane ^ b : lowest | (b & ~segment);
  return source <= bound ? source : lane;
}

}  // namespace

void Follower::follow_collective(const Step& step, WarpValues& warp) {
  const ptx::Instruction& instruction = step.instruction;
  if (instruction.opcode == "shfl") return;
  const Shadow* offered = warp.registers.find(step, instruction.sources[0]);
  if (!offered) return warp.registers.define_results(step);
  const Taint taint{offered->taint.cause};
  Bits bits{};
  for_each_lane(step.active, [&](unsigned lane) {
    const LaneMask undefined = offered->lanes & step.active & step.members()[lane];
    bits[lane] = instruction.has("ballot") || undefined == 0 ? undefined : UINT64_MAX;
  });
  for (const ptx::Operand& result : instruction.results)
    warp.registers.assign(step.depth, result, step.active, bits, taint);
}

void Follower::arrive_at_shuffle(const Event& event) {
  const Step& step = event.step;
  WarpValues& warp = values_of(step, event.block);
  const Shadow* offered = warp.registers.find(step, step.instruction.sources[0]);
  const auto is_full = [](LaneMask members) { return members == ptx::all_lanes; };
  if (!offered && step.active == ptx::all_lanes &&
      (event.traits.has_full_mask || std::all_of(step.members(), step.members() + ptx::warp_size, is_full)))
    return warp.is_followed ? warp.registers.define_results(step) : void();
  warp.offers.resize(ptx::warp_size);
  for_each_lane(step.active, [&](unsigned lane) {
    const uint64_t bits = offered ? offered->bits[lane] : 0;
    warp.offers[lane] = {&event.site,          step.depth, source_lane_of(step, static_cast<int>(lane)),
                         step.members()[lane], bits,       bits != 0 ? offered->taint : Taint{}};
  });
}

void Follower::meet(const Step& step, BlockState& block) {
  WarpValues& warp = values_of(step, block);
  if (warp.offers.empty() || step.instruction.opcode != "shfl") return;
  // The lanes may have come to different shuffles.
  for (LaneMask rest = step.active; rest != 0 && warp.offers[std::countr_zero(rest)].site;) {
    const Offer first = warp.offers[std::countr_zero(rest)];
    Cause absence{Cause::Kind::absent_lane, *first.site, block.order.number, step.warp, 0};
    LaneMask lanes = 0;
    Bits bits{};
    Taint taint;
    for_each_lane(rest, [&](unsigned lane) {
      Offer& own = warp.offers[lane];
      if (own.site != first.site) return;
      lanes |= 1U << lane;
      const bool is_absent = ((step.active & (own.members | 1U << lane)) >> own.source & 1) == 0;
      bits[lane] = is_absent ? UINT64_MAX : warp.offers[own.source].bits;
      if (!is_absent && bits[lane] != 0) taint.join(warp.offers[own.source].taint);
      if (is_absent && absence.lanes == 0) absence.members = own.members;
      absence.lanes |= LaneMask{is_absent} << lane;
      absence.sources[lane] = own.source;
      own.site = nullptr;
    });
    if (absence.lanes != 0 && !taint.cause) taint = {std::make_shared<Cause>(absence)};
    if (taint.cause) start_following(step, warp);
    if (warp.is_followed)
      warp.registers.assign(first.depth, first.site->calls[0].instruction->results[0], lanes, bits, taint);
    rest &= ~lanes;
  }
}

}  // namespace anywarp::check
