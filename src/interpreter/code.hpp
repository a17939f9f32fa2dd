// A kernel as the interpreter runs it. Each function is a run of operations in which every branch goes forward, except
// one at the end of each loop. So lanes meet again as early as they can if those at the earliest operation run first.
#pragma once

#include <array>
#include <deque>
#include <unordered_map>
#include <vector>

#include "engine/launch.hpp"
#include "engine/stack_layout.hpp"

namespace anywarp::interpreter {

using ptx::all_lanes;
using ptx::LaneMask;
using ptx::warp_size;

class Observer;
struct Context;
struct Op;
struct Routine;

using Handler = void (*)(const Op& op, Context& context, LaneMask active);

// Where the values of an operand's 32 lanes lie.
struct Slot {
  enum Area : uint16_t { frame, constants };

  uint32_t offset = 0;  // In a frame, the register's number until registers are allocated.
  Area area = frame;
  ptx::Storage storage = ptx::Storage::mask;
};

// The register at offset 0 is the guard of all unguarded operations, which negate it.
constexpr Slot never_true{};

constexpr unsigned quick_operand_count = 4;
constexpr unsigned most_lane_operands = 40, most_operation_operands = 272;  // The widest wgmma has 128 sums.

enum class Action : uint8_t {
  compute,     // `lanes`, with at most quick_operand_count operands.
  handle,      // `handler`
  branch,      // By `distance` operations.
  rendezvous,  // `handler`, once the lanes that the last operand names have arrived.
  barrier,
  call,  // The operands are the words of the results, a pointer unless `callee` is set, and the words of the arguments.
  ret,
  exit,
};

struct Op {
  Action action = Action::handle;
  bool polls = false;         // It reads what another thread may be about to change, or goes round a loop that does.
  bool is_principal = false;  // Of the operations that one instruction became, this one stands for it.
  bool is_announced = false, is_wanted = false;  // The observer hears of it in some way; by `executing`.
  bool is_waypoint = false;
  ptx::Space space = ptx::Space::generic;
  uint8_t access_bytes = 0;
  uint32_t result_count = 0, operand_count = 0;  // Results come first, then any address, then sources.
  uint32_t guard = 0;
  LaneMask guard_flip = all_lanes;
  int32_t distance = 0;
  // The first operands again, one load nearer: an offset in the frame, or back from the end of the constants.
  std::array<int32_t, quick_operand_count> quick_operands{};
  const Slot* operands = nullptr;
  ptx::LaneFunction lanes = nullptr;
  Handler handler = nullptr;
  int64_t constant = 0;  // An address's offset, or whatever else the handler needs.
  const Routine* callee = nullptr;
  const ptx::Instruction* instruction = nullptr;
};

// Where one of ptx::Values lies, from before operation `first` until before operation `last`.
struct Home {
  Slot slot;
  uint32_t first = UINT32_MAX, last = 0;
};

struct Routine {
  const ptx::Function* function = nullptr;
  uint32_t index = 0;
  std::vector<Op> ops;
  std::vector<Slot> slots;
  std::vector<Slot> parameter_words;
  uint32_t register_bytes = 0;
  std::vector<uint32_t> first_ops;  // By instruction.
  std::vector<Home> homes;
};

struct alignas(64) CacheLine {
  std::byte bytes[64];
};

struct Code {
  const ptx::Kernel* kernel = nullptr;
  engine::StackLayout stack;
  Observer* observer = nullptr;
  std::deque<Routine> routines;  // The entry first.
  std::unordered_map<uint64_t, const Routine*> routines_by_address;
  std::vector<CacheLine> constants;
  std::vector<engine::AddressRange> constant_variables;
  bool polls = false;
};

}  // namespace anywarp::interpreter
