// Where the threads of a running block are, and what an operation may touch.
#pragma once

#include <array>
#include <bitset>
#include <utility>

#include "engine/block.hpp"
#include "interpreter/code.hpp"
#include "interpreter/frames.hpp"
#include "interpreter/observer.hpp"
#include "interpreter/steering.hpp"
#include "interpreter/watch.hpp"

namespace anywarp::interpreter {

// Lanes at the same operation, with the same calls behind them.
struct Group {
  const Op* op = nullptr;
  Frame* frame = nullptr;
  LaneMask lanes = 0;
};

// What a warp's polls have seen of late, so that waiting can be told from working.
class Sights {
 public:
  // Whether it is new. A few pass for old that are not.
  bool add(uint64_t sight) {
    const size_t bit = (sight * 0x9e3779b97f4a7c15 >> 32) % seen_.size();
    if (seen_[bit]) return false;
    if (count_ == seen_.size() / 8) clear();
    ++count_;
    seen_.set(bit);
    return true;
  }
  void clear() {
    if (std::exchange(count_, 0) != 0) seen_.reset();
  }

 private:
  std::bitset<2048> seen_;
  size_t count_ = 0;
};

// The lanes of a warp that the interpreter runs. Compiled code may have others.
struct Warp {
  uint32_t index = 0;
  bool is_to_start = false, is_at_barrier = false;
  bool is_followed = false;  // The observer hears of every instruction.
  Frame* kernel_frame = nullptr;

  std::vector<Group> ready;     // The earliest last.
  std::vector<Group> deferred;  // They gave way, and run again when no others can.
  std::vector<Group> waiting;   // At a barrier or a rendezvous.

  Sights sights;
  uint32_t idle_polls = 0;     // In a row.
  uint32_t patience_used = 0;  // Of the lanes that one loop keeps waiting.
  uint64_t last_turn_end = 0;  // A digest of the lanes that used up the last turn.

  // Leaves it with no lanes.
  void reset(uint32_t new_index);
};

struct alignas(64) ThreadIndices {
  uint32_t of_axis[3][warp_size];
};

inline void* locate_quickly(int64_t offset, std::byte* registers, std::byte* constants_end) {
  return registers + offset + ((constants_end - registers) & (offset >> 63));
}

// One worker's view of a launch.
struct Context {
  std::array<std::byte*, 2> areas{};  // By Slot::Area.
  std::byte* constants_end = nullptr;
  const Op* op = nullptr;  // The latest that could fault.
  Frame* frame = nullptr;
  Warp* warp = nullptr;
  engine::Block* block = nullptr;
  std::byte* stacks = nullptr;  // `stack_bytes` for each thread of the block.
  bool has_worked = false;      // In this turn.

  const Code* code = nullptr;
  const engine::Launch* launch = nullptr;
  std::byte* shared = nullptr;
  uint32_t shared_bytes = 0;  // Where accesses start to fault.
  uint32_t stack_bytes = 0;
  uint32_t frames_end = 0;                    // The rest of the stack is for `alloca`.
  std::vector<ThreadIndices> thread_indices;  // By warp.
  FramePool frames;
  Watch watch;
  Steering steering;

  LaneMask& live() const { return block->live_lanes[warp->index]; }
  void enter(Frame& entered) {
    frame = &entered;
    areas[Slot::frame] = entered.registers();
  }
  void* at(Slot slot) const { return areas[slot.area] + slot.offset; }
  void* at(Slot slot, Frame& in) const {
    return (slot.area == Slot::frame ? in.registers() : areas[Slot::constants]) + slot.offset;
  }
  template <class Word>
  Word* quick_row(const Op& op, unsigned index) const {
    return static_cast<Word*>(locate_quickly(op.quick_operands[index], areas[Slot::frame], constants_end));
  }
  template <class Word>
  Word* row(Slot slot) const {
    return static_cast<Word*>(at(slot));
  }
  // One lane's value, zero-extended.
  uint64_t read(Slot slot, unsigned lane) const;
  void write(Slot slot, unsigned lane, uint64_t value) const;

  std::byte* stack_of(unsigned lane) const { return stacks + size_t{stack_bytes} * (warp->index * warp_size + lane); }
  engine::ThreadId thread(unsigned lane) const;

  // Stops the launch by throwing an engine::Fault.
  [[noreturn]] void fail(engine::Fault::Kind kind, engine::Fault::Cause cause, unsigned lane) const;
};

// The innermost of the operation and the calls around it that the user wrote, or else the operation.
Place blame(const Op& op, const Frame& frame);

}  // namespace anywarp::interpreter
