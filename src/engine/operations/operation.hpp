// Instructions that are more than arithmetic on registers. Each is one row, which both engines run a warp at a time.
#pragma once

#include <functional>

#include "engine/cluster.hpp"

namespace anywarp::engine {

using Addresses = std::array<uint64_t, ptx::warp_size>;

// The lanes of an instruction that reach one kind of memory. Nothing has been checked yet.
struct Access {
  enum class Kind : uint8_t { load, store, atomic };

  Kind kind;
  ptx::Space space;  // global (which includes constant memory), shared, local or param; never generic.
  unsigned bytes;    // For each lane.
  ptx::LaneMask lanes;
  const uint64_t* addresses;       // By lane, in that space. Shared ones may be any ClusterAddress.
  std::optional<unsigned> issuer;  // The lane on whose behalf they all are, if `lanes` only counts pieces.
};

// One execution of an operation.
struct Call {
  const ptx::Instruction& instruction;
  const Launch& launch;
  Block& block;
  unsigned warp;
  ptx::LaneMask active;
  void* const*
      operands;  // As for a ptx::LaneFunction: the results, the base of the address if it has one, the sources.
  // Set by one that polls.
  bool has_seen_nothing_new = false;

  uint32_t* result_row(unsigned index) const { return static_cast<uint32_t*>(operands[index]); }
  uint32_t* source_row(unsigned index) const { return static_cast<uint32_t*>(operands[first_source() + index]); }
  uint64_t source(unsigned index, unsigned lane) const;
  void set_result(unsigned lane, uint64_t value) const;

  // Of the address operand. A generic address is taken to be in shared memory.
  Addresses addresses() const;
  Addresses source_addresses(unsigned index) const;

  // These fault unless the bytes are there and aligned.
  std::byte* in_shared(uint64_t address, uint64_t bytes, unsigned alignment, unsigned lane) const {
    if ((address & (alignment - 1)) != 0 || address > block.shared_bytes || bytes > block.shared_bytes - address)
        [[unlikely]]
      reject_shared(address, bytes, alignment, lane);
    return block.shared + address;
  }
  std::pair<Block*, std::byte*> in_cluster(uint64_t address, uint64_t bytes, unsigned alignment, unsigned lane) const;
  std::byte* in_global(uint64_t address, uint64_t bytes, unsigned alignment, unsigned lane) const;

  void require_whole_warp() const;
  // Throws a Fault that lacks only its place.
  [[noreturn]] void fail(Fault::Kind kind, Fault::Cause cause, unsigned lane) const;

 private:
  unsigned first_source() const { return instruction.results.size() + (instruction.address ? 1 : 0); }
  [[noreturn]] void reject_shared(uint64_t address, uint64_t bytes, unsigned alignment, unsigned lane) const;
};

using AccessSink = std::function<void(const Access&)>;

struct Operation {
  std::string_view opcode;
  std::string_view modifiers;  // Separated by spaces. An instruction belongs to the first row whose modifiers it has.
  void (*run)(Call& call);
  void (*list_accesses)(const Call& call, const AccessSink& sink) = nullptr;  // For observers, before `run`.
  bool needs_whole_warp = false;
};

const Operation& operation_of(const ptx::Instruction& instruction);

std::span<const Operation> copy_operations();
std::span<const Operation> memory_barrier_operations();
std::span<const Operation> matrix_operations();
std::span<const Operation> cluster_operations();
std::span<const Operation> bulk_operations();
std::span<const Operation> tensor_copy_operations();
std::span<const Operation> tensor_map_operations();
std::span<const Operation> warpgroup_operations();
std::span<const Operation> dependency_operations();

// One lane's access to many bytes, as whole rows of pieces.
class Pieces {
 public:
  Pieces(Access::Kind kind, ptx::Space space, unsigned lane, const AccessSink& sink)
      : access_{kind, space, 0, 0, addresses_.data(), lane}, sink_(sink) {}
  Pieces(const Pieces&) = delete;

  Pieces& add(uint64_t address, uint64_t bytes);
  void flush();

 private:
  Addresses addresses_{};
  Access access_;
  const AccessSink& sink_;
};

inline void list_range(Access::Kind kind, ptx::Space space, uint64_t address, uint64_t bytes, unsigned lane,
                       const AccessSink& sink) {
  Pieces(kind, space, lane, sink).add(address, bytes).flush();
}

// Of an access that lies outside a block's shared memory.
cause::OutOfBounds outside_shared(const Launch& launch, uint64_t address, unsigned bytes);

}  // namespace anywarp::engine
