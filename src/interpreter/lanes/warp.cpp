// The inner loop. The earliest lanes run until they reach others, which they then join or give way to.
//
// That order alone would let lanes that spin on a lock starve the one that holds it, so a loop whose polls keep seeing
// the same is deferred. So is, in the end, any other loop: it may be waiting in a way that does not show.
#include "interpreter/lanes/warp.hpp"

#include "interpreter/announce.hpp"
#include "interpreter/lanes/barriers.hpp"
#include "interpreter/lanes/calls.hpp"
#include "interpreter/lanes/groups.hpp"
#include "interpreter/lanes/rendezvous.hpp"

namespace anywarp::interpreter {
namespace {

using engine::Stop;

// Lanes that could run meanwhile may hold the lock, so they get their turn sooner.
constexpr uint32_t idle_polls_before_deferring = 16, idle_polls_before_rivals = 2;
// A turn is counted in operations. A round that polls counts for more, so that a loop which waits gives way soon.
constexpr int32_t turn_length = 1 << 16, cost_of_polling_round = 1024, cost_of_call = 64;
// How many turns a loop may keep the warp's other lanes waiting, and how much less patient polling makes them.
constexpr uint32_t rivals_patience = 256, cost_of_polling_turn = 16;

template <bool is_watched>
class Turn {
 public:
  explicit Turn(Context& context) : context_(context), warp_(*context.warp) {}

  Stop run() {
    context_.has_worked = false;
    Stop stop{run_groups()};
    if (stop.reason == Stop::Reason::blocked && context_.live() == 0) stop.reason = Stop::Reason::exited;
    if (stop.reason == Stop::Reason::blocked) {
      const std::optional<engine::Arrival> arrival = gather_at_barrier(context_);
      warp_.is_at_barrier = arrival.has_value();
      if (arrival) stop = {.reason = Stop::Reason::barrier, .arrival = *arrival};
    }
    if (engine::Examination& examination = context_.block->examination(); is_watched && examination.is_on)
      examination.is_inexact |= context_.steering.end_turn();
    stop.has_worked = context_.has_worked;
    stop.is_idle = is_idle_;
    stop.has_polled = has_polled_;
    stop.is_held = is_held_;
    return stop;
  }

 private:
  Stop::Reason run_groups() {
    do {
      while (!warp_.ready.empty()) {
        const Group group = warp_.ready.back();
        warp_.ready.pop_back();
        run_group(group);
        if (work_left_ <= 0) return Stop::Reason::turn_over;
      }
      if (!warp_.waiting.empty()) release_rendezvous(context_);
    } while (!warp_.ready.empty());
    if (warp_.deferred.empty()) return Stop::Reason::blocked;
    for (const Group& group : warp_.deferred) make_ready(warp_, group);
    warp_.deferred.clear();
    is_idle_ = true;
    return Stop::Reason::turn_over;
  }

  const Op* find_stop(const Frame& frame) const {
    const Op* stop = warp_.ready.empty() ? nullptr : yielding_point(frame, warp_.ready.back());
    return stop ? stop : frame.routine->ops.data() + frame.routine->ops.size();
  }

  void run_group(const Group& group) {
    Context& context = context_;
    Frame& frame = *group.frame;
    context.enter(frame);
    std::byte *const registers = frame.registers(), *const constants_end = context.constants_end;
    LaneMask lanes = group.lanes;
    const Op* stop = find_stop(frame);
    const Op* op = group.op;
    while (op < stop) {
      const LaneMask active = lanes & (*reinterpret_cast<const LaneMask*>(registers + op->guard) ^ op->guard_flip);
      if (is_watched && (warp_.is_followed ? op->is_principal : op->is_announced)) {
        if (op->is_waypoint && pauses_at(*op, lanes)) break;
        announce(*op, context, lanes, active);
      }
      if (is_watched && context.block->examination().is_on) context.steering.trace(*op, frame, lanes, active);
      if (active == 0) [[unlikely]] {
        ++op;
      } else if (op->action == Action::compute) [[likely]] {
        const auto source = [&](unsigned i) { return locate_quickly(op->quick_operands[i], registers, constants_end); };
        void* const operands[quick_operand_count] = {registers + op->quick_operands[0], source(1), source(2),
                                                     source(3)};
        op++->lanes(operands, active);
      } else if (op->action == Action::handle ||
                 (op->action == Action::rendezvous && has_all_members(*op, context, active))) {
        context.op = op;
        is_watched ? context.watch.run(*op, context, active) : op->handler(*op, context, active);
        ++op;
      } else if (op->action != Action::branch) {
        make_ready(warp_, {op + 1, &frame, lanes & ~active});
        return leave({op, &frame, active});
      } else if (op->distance <= 0) {
        if (active != lanes) {
          make_ready(warp_, {op + 1, &frame, lanes & ~active});
          lanes = active;
          stop = op + 1;
        }
        if (!go_round({op + op->distance, &frame, lanes}, *op)) return;
        op += op->distance;
      } else if (active == lanes) {
        op += op->distance;
      } else {
        make_ready(warp_, {op + op->distance, &frame, active});
        stop = std::min(stop, op + op->distance);
        lanes &= ~active;
        ++op;
      }
    }
    make_ready(warp_, {op, &frame, lanes});
  }

  bool pauses_at(const Op& waypoint, LaneMask lanes) {
    context_.op = &waypoint;
    const Pace pace = context_.code->observer->reaching(step_of(waypoint, context_, lanes, lanes));
    if (pace == Pace::go_on) return false;
    is_held_ = pace == Pace::hold;
    context_.has_worked = true;
    work_left_ = 0;
    return true;
  }

  void leave(const Group& group) {
    switch (group.op->action) {
      case Action::call:
        work_left_ -= cost_of_call;
        context_.has_worked |= work_left_ <= 0;
        return call(context_, group);
      case Action::ret: return return_to_caller(context_, group);
      case Action::exit: return exit_kernel(context_, group);
      default: warp_.waiting.push_back(group);
    }
  }

  // False if the lanes have been set aside instead.
  bool go_round(const Group& group, const Op& latch) {
    has_polled_ |= latch.polls;
    if (warp_.idle_polls >= (warp_.ready.empty() ? idle_polls_before_deferring : idle_polls_before_rivals))
        [[unlikely]] {
      warp_.idle_polls = 0;
      warp_.deferred.push_back(group);
      return false;
    }
    work_left_ -= (latch.polls ? cost_of_polling_round : 1) - latch.distance;
    if (work_left_ > 0) return true;
    end_long_turn(group);
    return false;
  }

  void end_long_turn(const Group& group) {
    const uint64_t digest = engine::mix_digest(reinterpret_cast<uint64_t>(group.op) + group.lanes,
                                               group.frame->registers(), group.frame->routine->register_bytes);
    is_idle_ = std::exchange(warp_.last_turn_end, digest) == digest;
    context_.has_worked |= !is_idle_;
    const bool has_rivals = !warp_.ready.empty() || !warp_.deferred.empty() || !warp_.waiting.empty();
    warp_.patience_used = has_rivals ? warp_.patience_used + (has_polled_ ? cost_of_polling_turn : 1) : 0;
    if (has_rivals && (is_idle_ || warp_.patience_used >= rivals_patience)) {
      warp_.patience_used = 0;
      warp_.deferred.push_back(group);
    } else {
      make_ready(warp_, group);
    }
  }

  Context& context_;
  Warp& warp_;
  int32_t work_left_ = turn_length;
  bool is_idle_ = false, has_polled_ = false, is_held_ = false;
};

}  // namespace

Stop run_warp(Context& context) {
  if (std::exchange(context.warp->is_to_start, false)) enter_kernel(context);
  if (std::exchange(context.warp->is_at_barrier, false)) pass_barrier(context);
  const bool is_watched = context.code->observer || context.block->examination().is_on || context.launch->is_rehearsal;
  return is_watched ? Turn<true>(context).run() : Turn<false>(context).run();
}

}  // namespace anywarp::interpreter
