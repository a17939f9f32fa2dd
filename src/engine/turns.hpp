// Gives a block's warps their turns, in order, and takes them through barriers.
#pragma once

#include "engine/block.hpp"

namespace anywarp::engine {

class Turns {
 public:
  // How a visit to the block ended.
  enum class Status {
    finished,
    idle,  // It seems to wait for something outside itself.
    busy,  // It has used up a slice of turns.
  };
  struct Visit {
    Status status = Status::finished;
    bool has_worked = false, has_polled = false;
  };

  // Makes it the launch's block with this index, about to begin.
  void reset(const Launch& launch, Dim3 index);
  // Runs it for as long as it gets anywhere. Throws Fault.
  Visit visit(Runner& runner, const Launch& launch, BlockQueue& queue);
  void list_waits(const Runner& runner, cause::Deadlock& deadlock) const;

  Block block;

 private:
  struct Round {
    bool has_worked = false, was_idle = false, has_long_turn = false, is_held = true;
  };

  Round give_turns(Runner& runner, const Launch& launch);
  void arrive(const Runner& runner, const Launch& launch, unsigned warp, const Arrival& arrival);
  void release_if_complete(Runner& runner, Barrier& barrier, Round& round);

  bool has_started_ = false, has_polled_ = false;
  WarpMask idle_warps_ = 0;  // They have been idle, and have not worked since.
  uint32_t slice_used_ = 0;
};

}  // namespace anywarp::engine
