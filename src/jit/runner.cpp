#include "jit/runner.hpp"

#include <cstring>

#include "ptx/semantics/values.hpp"

namespace anywarp::jit {
namespace {

using engine::Block;
using engine::Stop;
using ptx::LaneMask;

// How long a loop that still seems to get somewhere may keep the warp's other lanes waiting.
constexpr uint32_t most_starved_turns = 16;
// Short turns, since lanes that spin on a lock may be keeping the one that holds it from running.
constexpr uint32_t first_rounds = 16, waiting_rounds = 4;

}  // namespace

void Runner::prepare(const CompiledKernel& kernel, const engine::Launch& launch, const Context& context) {
  kernel_ = &kernel;
  launch_ = &launch;
  context_ = context;
  context_.runner = this;
  residents_.resize(1);
  is_interpreter_prepared_ = is_interpreting_ = false;
}

// A block's memory holds its gangs' frames, their locals, and the interpreter's stacks unless those are the locals.
size_t Runner::block_bytes() const {
  const Artifact& artifact = kernel_->artifact;
  return artifact.gang_frame_bytes * artifact.gangs + kernel_->stack.alignment + engine::read_slack +
         artifact.local_bytes * (artifact.interleaves_locals ? 2 : 1);
}

std::byte* Runner::locals_of(const Block& block) const {
  constexpr uint64_t line_bytes = 64;
  const uint64_t frames = kernel_->artifact.gang_frame_bytes * kernel_->artifact.gangs;
  return kernel_->stack.aligned(block.memory + (frames + line_bytes - 1) / line_bytes * line_bytes);
}

std::byte* Runner::stacks_of(const Block& block) const {
  return locals_of(block) + (kernel_->artifact.interleaves_locals ? kernel_->artifact.local_bytes : 0);
}

bool Runner::start(Block& block) {
  if (block.slot >= residents_.size()) residents_.resize(block.slot + 1);
  Resident& resident = residents_[block.slot];
  for (unsigned warp = 0; warp < block.warp_count; ++warp)
    resident.warps[warp] = {.live = block.live_lanes[warp], .rounds_left = first_rounds, .starved = ptx::all_lanes};
  resident.histories.clear();
  resident.has_interpreter = false;
  context_.must_return = false;
  run_code(block, 0, block.warp_count, false);
  resident.ahead = block.live_warps;
  return !context_.must_return;
}

void Runner::run_code(Block& block, unsigned first_warp, unsigned end_warp, bool resumes) {
  block_ = &block;
  context_.shared = block.shared;
  if (launch_->kernel->sees_cluster) context_.cluster = engine::cluster_registers(*launch_, block);
  context_.frames = block.memory;
  context_.locals = locals_of(block);
  context_.warps = residents_[block.slot].warps.data();
  context_.first_warp = first_warp;
  context_.end_warp = end_warp;
  context_.resumes = resumes;
  block.examination().is_estimate = true;
  const uint64_t status = kernel_->run_block(&context_, block.index.x, block.index.y, block.index.z);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  if (status != 0) throw fault_of(*launch_->kernel, status);
}

// Compiled code may then pass __syncthreads by itself.
bool Runner::can_run_in_step(const Block& block) const {
  const Resident& resident = residents_[block.slot];
  const auto is_shared_with_interpreter = [](const WarpState& state) { return (state.live & state.handed_over) != 0; };
  return resident.ahead == 0 && block.ready_warps == block.live_warps && block.barriers[0].arrivals == 0 &&
         !block.examination().wants_proof &&
         (!resident.has_interpreter ||
          std::ranges::none_of(std::span(resident.warps).first(block.warp_count), is_shared_with_interpreter));
}

auto Runner::interpret(unsigned warp, auto run) {
  LaneMask& live = residents_[block_->slot].warps[warp].live;
  block_->live_lanes[warp] = live;
  is_interpreting_ = true;
  const auto result = run(interpreter_for(*block_));
  is_interpreting_ = false;
  live = block_->live_lanes[warp];
  return result;
}

Stop Runner::resume(Block& block, unsigned warp) {
  Resident& resident = residents_[block.slot];
  WarpState& state = resident.warps[warp];
  const engine::WarpMask own = 1U << warp;
  if ((resident.ahead & own) == 0 && state.stop != 0) {
    const bool is_in_step = (block.live_warps & (own - 1)) == 0 && can_run_in_step(block);
    if (is_in_step) resident.ahead = block.live_warps;
    ptx::semantics::for_each_lane(is_in_step ? block.live_warps : own, [&](unsigned each) {
      WarpState& resumed = resident.warps[each];
      if (resumed.stop == 0) return;
      const StopPlace& place = kernel_->artifact.stops[resumed.stop - 1];
      if (place.kind == StopPlace::Kind::numbered_barrier)
        resumed.vote_result = block.votes[each].result_of(*kernel_->points[place.point].instruction);
    });
    context_.must_return = !is_in_step;
    run_code(block, is_in_step ? 0 : warp, is_in_step ? block.warp_count : warp + 1, true);
  }
  resident.ahead &= ~own;
  block.live_lanes[warp] = state.live;
  Stop stop = stop_of(block, warp);
  if ((state.live & state.handed_over) == 0) return stop;

  block_ = &block;
  const Stop interpreted = interpret(warp, [&](interpreter::Runner& runner) { return runner.resume(block, warp); });
  if (state.stop == 0) return interpreted;
  stop.has_worked |= interpreted.has_worked;
  return stop;
}

Stop Runner::stop_of(Block& block, unsigned warp) {
  const WarpState& state = residents_[block.slot].warps[warp];
  if (state.stop == 0) return {Stop::Reason::exited};
  const StopPlace& place = kernel_->artifact.stops[state.stop - 1];
  switch (place.kind) {
    case StopPlace::Kind::whole_block_barrier: return {Stop::Reason::barrier};
    case StopPlace::Kind::yield: return {.reason = Stop::Reason::turn_over, .has_worked = true};
    case StopPlace::Kind::turn_over: return judge_turn(block, warp);
    case StopPlace::Kind::numbered_barrier: break;
  }
  const bool waits = !kernel_->points[place.point].instruction->has("arrive");
  return {.reason = Stop::Reason::barrier,
          .arrival = {state.barrier_number, state.barrier_threads, waits, {state.ayes, state.noes}}};
}

// A warp is idle if it has been in this state before. Lanes that its loop keeps waiting then get to run, and in any
// case they do so before long.
Stop Runner::judge_turn(Block& block, unsigned warp) {
  Resident& resident = residents_[block.slot];
  resident.histories.resize(block.warp_count);
  History& history = resident.histories[warp];
  WarpState& state = resident.warps[warp];
  const uint64_t frame_bytes = kernel_->artifact.gang_frame_bytes;
  const uint64_t digest =
      engine::mix_digest(uint64_t{state.stop} << 32 | state.looping, block.memory + warp * frame_bytes,
                         state.has_moved && !state.has_stored ? frame_bytes : 0);
  const bool is_known = std::ranges::count(history.digests, digest) != 0;
  if (!is_known) history.digests[history.turns++ % history.digests.size()] = digest;
  const bool is_idle = is_known && !state.has_stored;

  const LaneMask starved = state.starved & state.live & ~state.handed_over;
  history.starved_turns = (history.starved & starved) != 0 ? history.starved_turns + 1 : 0;
  history.starved = history.starved_turns != 0 ? history.starved & starved : starved;
  const bool only_waits = is_idle || (!state.has_moved && !state.has_stored);
  state.must_part =
      block.examination().wants_proof || (starved != 0 && (only_waits || history.starved_turns >= most_starved_turns));
  if (only_waits) state.rounds_left = waiting_rounds;
  block.examination().reads_outside |= state.has_read_outside != 0;
  state.starved = ptx::all_lanes;
  state.has_moved = state.has_stored = state.has_read_outside = 0;
  const bool has_work = !is_idle || starved != 0;
  return {.reason = Stop::Reason::turn_over, .has_worked = has_work, .is_idle = !has_work, .has_polled = true};
}

interpreter::Runner& Runner::interpreter_for(Block& block) {
  if (!std::exchange(is_interpreter_prepared_, true)) interpreter_.prepare(kernel_->interpreted_code(), *launch_);
  if (!std::exchange(residents_[block.slot].has_interpreter, true)) interpreter_.attend(block, stacks_of(block));
  return interpreter_;
}

void Runner::operate(void* const* rows, LaneMask active, uint32_t warp, const Point& point) try {
  engine::Call call{*point.instruction, *launch_, *block_, warp, active, rows};
  point.operation->run(call);
  WarpState& state = context_.warps[warp];
  if (call.has_seen_nothing_new) state.rounds_left = 1;
  if (point.may_wait && !call.has_seen_nothing_new) state.has_stored = 1;
} catch (engine::Fault& fault) {
  fault.place = blame(*launch_->kernel, *point.position);
  throw;
}

void Runner::interpret_call(void* const* rows, LaneMask active, uint32_t warp, const Point& point) {
  context_.warps[warp].must_part = !interpret(warp, [&](interpreter::Runner& runner) {
    return runner.run_call(*block_, warp, active, *point.position, rows, point.may_wait);
  });
}

void Runner::hand_over(void* const* rows, LaneMask active, uint32_t warp, const Point& point) {
  WarpState& state = context_.warps[warp];
  state.handed_over |= active;
  state.must_part = 0;
  context_.must_return = true;
  if (kernel_->artifact.interleaves_locals) {
    const size_t words = kernel_->artifact.local_bytes / sizeof(uint32_t) / ptx::warp_size / block_->warp_count;
    const auto* interleaved = reinterpret_cast<const uint32_t*>(context_.locals) + warp * ptx::warp_size * words;
    auto* stacks = reinterpret_cast<uint32_t*>(stacks_of(*block_)) + warp * ptx::warp_size * words;
    ptx::semantics::for_each_lane(active, [&](unsigned lane) {
      for (size_t word = 0; word < words; ++word)
        stacks[lane * words + word] = interleaved[word * ptx::warp_size + lane];
    });
  }
  interpret(warp, [&](interpreter::Runner& runner) {
    runner.take_over(*block_, warp, active, *point.position, rows);
    return true;
  });
}

// Compiled lanes that do not run keep their state, and running any makes the examination an estimate.
uint64_t Runner::digest(const Block& block) {
  return residents_[block.slot].has_interpreter ? interpreter_.digest(block) : 0;
}

void Runner::list_waits(const Block& block, unsigned warp, std::vector<engine::Wait>& waits) const {
  const Resident& resident = residents_[block.slot];
  const WarpState& state = resident.warps[warp];
  if (resident.has_interpreter) interpreter_.list_waits(block, warp, waits);
  if (state.stop == 0) return;
  const StopPlace& place = kernel_->artifact.stops[state.stop - 1];
  if (place.kind == StopPlace::Kind::yield) return;
  const bool is_in_loop = place.kind == StopPlace::Kind::turn_over;
  waits.push_back({is_in_loop ? engine::Wait::For::memory : engine::Wait::For::barrier,
                   place.kind == StopPlace::Kind::numbered_barrier ? state.barrier_number : 0,
                   blame(*launch_->kernel, *kernel_->points[place.point].position), block.index,
                   static_cast<unsigned>(std::popcount(is_in_loop ? state.looping : state.live))});
}

engine::Place Runner::faulting_place() const {
  return is_interpreting_ ? interpreter_.faulting_place() : engine::Place{};
}

}  // namespace anywarp::jit
