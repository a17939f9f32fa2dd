// Tells the observer what the current warp does.
#pragma once

#include "interpreter/state.hpp"

namespace anywarp::interpreter {

// Sets Op::is_announced and Op::is_wanted.
void choose_announcements(Code& code, Observer& observer);

void announce(const Op& op, Context& context, LaneMask present, LaneMask active);

inline Step step_of(const Op& op, const Context& context, LaneMask present, LaneMask active) {
  return {context, *op.instruction, *context.block, context.warp->index, context.frame->depth, present, active};
}

}  // namespace anywarp::interpreter
