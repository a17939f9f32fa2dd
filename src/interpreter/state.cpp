#include "interpreter/state.hpp"

namespace anywarp::interpreter {

using ptx::Storage;

void Warp::reset(uint32_t new_index) {
  index = new_index;
  is_to_start = is_at_barrier = is_followed = false;
  kernel_frame = nullptr;
  idle_polls = patience_used = last_turn_end = 0;
  sights.clear();
  ready.clear();
  deferred.clear();
  waiting.clear();
}

uint64_t Context::read(Slot slot, unsigned lane) const {
  if (slot.storage == Storage::mask) return *row<LaneMask>(slot) >> lane & 1;
  return slot.storage == Storage::wide ? row<uint64_t>(slot)[lane] : row<uint32_t>(slot)[lane];
}

void Context::write(Slot slot, unsigned lane, uint64_t value) const {
  if (slot.storage == Storage::wide) {
    row<uint64_t>(slot)[lane] = value;
  } else if (slot.storage == Storage::narrow) {
    row<uint32_t>(slot)[lane] = value;
  } else {
    LaneMask& mask = *row<LaneMask>(slot);
    mask = (mask & ~(1U << lane)) | LaneMask{value != 0} << lane;
  }
}

engine::ThreadId Context::thread(unsigned lane) const {
  const auto& axes = thread_indices[warp->index].of_axis;
  return {block->index, {axes[0][lane], axes[1][lane], axes[2][lane]}};
}

void Context::fail(engine::Fault::Kind kind, engine::Fault::Cause cause, unsigned lane) const {
  throw engine::Fault{kind, std::move(cause), blame(*op, *frame), thread(lane)};
}

Place blame(const Op& op, const Frame& frame) {
  const Op* place = &op;
  for (const Frame* outer = &frame; outer; place = outer->call, outer = outer->caller) {
    if (place->instruction && place->instruction->source.is_users)
      return {outer->routine->function, place->instruction};
  }
  return {frame.routine->function, op.instruction};
}

}  // namespace anywarp::interpreter
