// What the interpreter tells a checker or a profiler, a warp at a time. Calls come from every worker of a launch.
#pragma once

#include "engine/block.hpp"
#include "engine/operations/operation.hpp"

namespace anywarp::interpreter {

struct Context;
using engine::Place;

// An instruction that some lanes of a warp execute. Valid during the call.
struct Step {
  const Context& context;
  const ptx::Instruction& instruction;
  const engine::Block& block;
  uint32_t warp;
  uint32_t depth;         // Of calls.
  ptx::LaneMask present;  // They are at this instruction.
  ptx::LaneMask active;   // Its guard holds too.

  // They have not exited.
  ptx::LaneMask live() const { return block.live_lanes[warp]; }
  const ptx::Function& function() const;
  // The instruction itself, or the innermost call around it that is in the user's code.
  Place blame() const;
  // The instruction, and then the calls around it.
  std::vector<Place> calls() const;
  // Differs between two calls that lead to the same instruction.
  uint64_t call_path() const;

  // These are not for calls and their parameters. A row is laid out as for a ptx::LaneFunction.
  void* source_row(unsigned index) const;
  const void* result_row(unsigned index) const;
  uint64_t source(unsigned index, unsigned lane) const;
  const ptx::LaneMask* members() const;

  // The innermost call in progress whose local variables start at or before this local address, and where they start.
  std::pair<const ptx::Function*, uint32_t> frame_at(uint64_t local_address) const;
  // How much of a thread's local memory belongs to calls in progress.
  uint64_t local_bytes() const;
  // Whether these local bytes lie within what the lane holds from `alloca`.
  bool is_from_alloca(uint64_t local_address, unsigned bytes, unsigned lane) const;

  // Whether `following` is to be called for this warp from now on.
  void follow(bool follows) const;
};

struct Access : engine::Access {
  const engine::Block* owner;  // Whose shared memory it is.

  // Whether a plain store writes what the lane's bytes hold, or what another of its lanes writes.
  bool changes_nothing(const Step& step, unsigned lane) const;
  bool stores_alike(const Step& step, unsigned lane, unsigned other_lane) const;
};

// What a warp does at a waypoint, which is where code built for the debugger comes to another line.
enum class Pace {
  go_on,
  give_way,  // It ends its turn, and comes to the same waypoint in the next.
  hold,      // The same, and if all of a block's warps do, so that other blocks start.
};

// Any of these may stop the launch by throwing an engine::Fault. Unconditional branches, hints, and instructions that
// no lane reaches are not reported.
class Observer {
 public:
  virtual ~Observer() = default;

  // Asked once: whether to call `executing`, which costs as much as most instructions.
  virtual bool wants(const ptx::Function& /*function*/, const ptx::Instruction& /*instruction*/) const { return false; }

  // Before an instruction, in this order. Lanes may still have to wait at a barrier or a collective.
  virtual Pace reaching(const Step& /*waypoint*/) { return Pace::go_on; }
  virtual void following(const Step& /*step*/) {}
  virtual void executing(const Step& /*step*/) {}
  virtual void accessing(const Step& /*step*/, const Access& /*access*/) {}
  // After an operation that it wants.
  virtual void executed(const Step& /*step*/) {}

  // The active lanes have all arrived at a warp barrier or a collective, though maybe not at this one, and go on.
  virtual void lanes_met(const Step& /*step*/) {}
  virtual void barrier_released(const engine::Block& /*block*/, const engine::Barrier& /*barrier*/) {}

  // A worker may have several blocks under way. Those of a cluster start together, and finish together.
  virtual void block_started(const engine::Block& /*block*/) {}
  virtual void block_finished(const engine::Block& /*block*/) {}
};

}  // namespace anywarp::interpreter
