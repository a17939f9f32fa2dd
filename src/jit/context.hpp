// What compiled code is given at run time, and what it gives back.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "engine/cluster.hpp"
#include "jit/jit.hpp"

namespace anywarp::jit {

class Runner;
struct PendingSums;

// What a warp's compiled code and the Runner tell each other. Only scheduled code has it.
struct WarpState {
  uint32_t stop;  // 1 more than an index into Artifact::stops, or 0 once no lane is left in compiled code.
  ptx::LaneMask live;
  ptx::LaneMask handed_over;

  uint32_t rounds_left;   // Of loops that may wait, in this turn.
  uint32_t must_part;     // Nonzero tells the lanes that have just been resumed to go to the interpreter.
  ptx::LaneMask looping;  // Those that used up the turn.
  // Since the Runner last looked. A lane is starved if it has had to wait for the others' loop all that time.
  ptx::LaneMask starved;
  uint32_t has_moved, has_stored, has_read_outside;

  uint32_t barrier_number, barrier_threads, ayes, noes;
  uint32_t vote_result;
};

constexpr uint32_t rounds_in_turn = 64;

struct Context {
  const std::byte* parameters;
  const uint64_t* imports;
  int64_t address_bias;
  std::byte* shared;
  std::byte* locals;
  std::byte* frames;  // The values that gangs keep across barriers.
  uint64_t launch_id;
  engine::Dim3 grid;
  uint32_t dynamic_shared_bytes;
  uint32_t shared_bytes;  // Where accesses start to fault.
  engine::Services* services;
  uint32_t is_cooperative;
  std::array<engine::AddressRange, most_host_ranges> unbiased{};

  // Scheduled code runs these warps, from their start or from their stops. If all of them come to __syncthreads, it
  // goes on, unless `must_return` is set. Any other stop sets it.
  WarpState* warps = nullptr;
  uint64_t first_warp = 0, end_warp = 0;
  bool resumes = false, must_return = false;
  Runner* runner = nullptr;
  engine::Tracer* tracer = nullptr;
  PendingSums* sums = nullptr;
  engine::ClusterRegisters cluster{};
};

// An instruction, named in a way that holds from run to run.
struct Site {
  uint32_t function = 0;  // Index into Kernel::functions.
  uint32_t instruction = 0;

  uint64_t pack() const { return uint64_t{function} << 32 | instruction; }
  static Site unpack(uint64_t bits) { return {static_cast<uint32_t>(bits >> 32), static_cast<uint32_t>(bits)}; }
};

// Runs one block. Returns 0 or a fault_status.
using BlockFunction = uint64_t (*)(const Context* context, uint32_t x, uint32_t y, uint32_t z);
constexpr const char* block_function_name = "run_block";

constexpr unsigned fault_kind_bits = 4;

inline uint64_t fault_status(engine::Fault::Kind kind, Site site) {
  return site.pack() << fault_kind_bits | (static_cast<unsigned>(kind) + 1);
}

inline engine::Place place_of(const ptx::Kernel& kernel, Site site) {
  const ptx::Function* function = kernel.functions.at(site.function);
  return {function, &function->body.at(site.instruction)};
}

inline engine::Fault fault_of(const ptx::Kernel& kernel, uint64_t status) {
  return {.kind = static_cast<engine::Fault::Kind>(status % (1 << fault_kind_bits) - 1),
          .place = place_of(kernel, Site::unpack(status >> fault_kind_bits))};
}

// How scheduled code calls its Runner. `rows` are as for a ptx::LaneFunction. False if it has left a fault there.
using CallOut = bool (*)(void* const* rows, ptx::LaneMask active, Context* context, uint32_t warp, uint32_t point);

}  // namespace anywarp::jit
