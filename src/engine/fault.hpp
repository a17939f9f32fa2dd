// Why a launch stopped, as data.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ptx/module.hpp"

namespace anywarp::engine {

struct Dim3 {
  uint32_t x = 1, y = 1, z = 1;

  uint64_t count() const { return uint64_t{x} * y * z; }
  // Of the element with this number, x fastest.
  Dim3 index_of(uint64_t number) const {
    const uint64_t row = number / x;
    return {static_cast<uint32_t>(number % x), static_cast<uint32_t>(row % y), static_cast<uint32_t>(row / y)};
  }
  uint64_t number_of(Dim3 index) const { return (uint64_t{index.z} * y + index.y) * x + index.x; }
  auto operator<=>(const Dim3&) const = default;
};

struct ThreadId {
  Dim3 block, thread;
};

struct Place {
  const ptx::Function* function = nullptr;
  const ptx::Instruction* instruction = nullptr;

  bool operator==(const Place&) const = default;
};

// Threads of one block that wait at one place.
struct Wait {
  enum class For { barrier, lanes, memory };

  For what;
  uint32_t which = 0;  // The barrier's number, or the member mask.
  Place place;
  Dim3 block;
  unsigned threads = 0;
};

// What there is to know beyond a fault's kind.
namespace cause {
struct Misaligned {
  ptx::Space space;
  uint64_t address;
  unsigned bytes;
};
struct OutOfBounds {
  ptx::Space space;
  int64_t offset;
  unsigned bytes;
  uint64_t size;
};
struct NotShared {};
struct IncompleteWarp {};
struct DeepCalls {
  const ptx::Function* callee;
  uint32_t depth, limit;
};
struct LargeAlloca {
  uint64_t bytes;
  uint32_t allocated, limit;
};
struct BadStackRestore {
  uint64_t address;
};
struct WildCall {
  uint64_t pointer;
};
struct UnusableCallee {
  const std::string* refusal;  // Of ptx::Kernel::unusable_functions.
};
struct PureVirtualCall {};
struct BadBarrier {
  uint32_t number, threads;
};
struct NoSuchBlock {
  int rank;
  unsigned blocks;
};
struct BadTensorCopy {
  enum class Field : uint8_t {
    rank,
    mode,
    interleaved_im2col,
    type,
    box,
    step,
    interleave,
    swizzle,
    address,
    stride,
    reduction,
    first_coordinate,
    coordinate
  };

  Field field;
  int64_t value;
};
struct BadMatrixDescriptor {
  bool is_of_a;
  uint64_t descriptor;
  uint32_t shared_bytes;
};
struct IncompleteWarpgroup {};
struct ChangedOperand {};
struct Deadlock {
  std::vector<Wait> waits;
  bool has_unstarted_blocks = false;  // Which cannot start, since the device is full.

  // Counts the threads in, unless another block shows the same wait already.
  void add(const Wait& wait);
};
struct ObserversFinding {};  // It has reported the particulars itself.
}  // namespace cause

struct Fault {
  enum class Kind {
    illegal_address,
    misaligned_address,
    assertion,
    trap,
    stack_overflow,
    deadlock,
    unsupported,
    illegal_instruction
  };
  using Cause =
      std::variant<std::monostate, cause::Misaligned, cause::OutOfBounds, cause::NotShared, cause::IncompleteWarp,
                   cause::DeepCalls, cause::LargeAlloca, cause::BadStackRestore, cause::WildCall, cause::UnusableCallee,
                   cause::PureVirtualCall, cause::BadBarrier, cause::NoSuchBlock, cause::BadTensorCopy,
                   cause::BadMatrixDescriptor, cause::IncompleteWarpgroup, cause::ChangedOperand, cause::Deadlock,
                   cause::ObserversFinding>;

  Kind kind;
  Cause cause;
  Place place;  // Null where it is not known.
  std::optional<ThreadId> thread;
};

// For people to read. No other file makes English of these.
std::string describe(const Fault& fault);
std::string describe(Place place);

}  // namespace anywarp::engine
