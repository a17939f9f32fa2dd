// A block in residence, and the part that an engine plays in running it: to resume a warp, and say why it stopped.
#pragma once

#include "engine/barriers.hpp"
#include "engine/in_flight.hpp"
#include "engine/launch.hpp"

namespace anywarp::engine {

// A close look at a block that seems idle. While it is on, the runner notes what the block does.
struct Examination {
  bool is_on = false;
  bool wants_proof = false;  // It is worth running the block slowly from now on, so that it need not be estimated.

  bool reads_outside = false, changes_outside = false;  // The memory that is not the block's own.
  bool reads_host_memory = false;
  bool is_estimate = false;  // The runner can only tell that the block's turns seem alike.
  bool is_inexact = false;   // It may have done more than these and Runner::digest show.
};

struct Block;

// Blocks that start together, on one worker. Without clusters, each block is its own.
struct Cluster {
  std::vector<Block*> blocks;  // By rank.
  Examination examination;
};

struct Block {
  Cluster* cluster = nullptr;
  unsigned rank = 0;
  Dim3 index;
  uint64_t number = 0;
  unsigned slot = 0;  // Differs from those of the worker's other residents, and is small.
  unsigned warp_count = 0;
  std::byte* shared = nullptr;
  uint32_t shared_bytes = 0;    // Where accesses start to fault.
  std::byte* memory = nullptr;  // Runner::block_bytes of it, with read_slack. It does not move.

  std::array<ptx::LaneMask, most_warps> live_lanes{};  // The runner takes out those that exit.
  std::array<Votes, most_warps> votes{};               // Of the barrier that each warp passed last.
  WarpMask live_warps = 0, ready_warps = 0;
  Barriers barriers;
  bool has_used_barriers = false, has_released_dependents = false;
  std::array<ptx::LaneMask, most_warps> at_cluster_barrier{};  // They have arrived, and it has not completed.
  InFlight in_flight;

  Examination& examination() const { return cluster->examination; }

  void release_dependents(const Launch& launch) {
    if (!launch.kernel->releases_early || launch.is_rehearsal || has_released_dependents) return;
    has_released_dependents = true;
    launch.overlap->release_block();
  }
};

struct Stop {
  enum class Reason : uint8_t {
    exited,
    barrier,  // Resuming it means that it has been let go.
    blocked,  // Its lanes wait for each other at places that do not meet, and so for ever.
    turn_over,
  };

  Reason reason;
  // These steer only who goes next. Progress does not rest on them.
  bool has_worked = false;  // It saw something new, or some lane got somewhere.
  bool is_idle = false;     // It ended in a loop whose rounds seem all alike.
  bool has_polled = false;
  bool is_held = false;  // A debugger keeps it where it is.
  Arrival arrival;
};

// One engine's part in one worker's share of a launch. It throws Fault.
class Runner {
 public:
  virtual ~Runner() = default;

  virtual size_t block_bytes() const = 0;
  virtual bool may_wait() const = 0;

  // True if that was all there was to do.
  virtual bool start(Block& block) = 0;
  virtual Stop resume(Block& block, unsigned warp) = 0;
  virtual void barrier_released(const Block& /*block*/, const Barrier& /*barrier*/) {}
  // Once its whole cluster has ended.
  virtual void finish(const Block& /*block*/) {}

  // Of all in the threads' private state that can affect what they do next. Asked during an examination.
  virtual uint64_t digest(const Block& block) = 0;
  virtual void list_waits(const Block& block, unsigned warp, std::vector<Wait>& waits) const = 0;
  // Of the access at which a signal has just ended the run. Null if it is not known.
  virtual Place faulting_place() const = 0;
};

// Executable::run, for any runner.
std::optional<Fault> run_blocks(Runner& runner, const Launch& launch, BlockQueue& queue, Workspace& workspace);

inline uint64_t mix_digest(uint64_t digest, const void* bytes, size_t size) {
  return digest * 0x9e3779b97f4a7c15 + std::hash<std::string_view>{}({static_cast<const char*>(bytes), size});
}

}  // namespace anywarp::engine
