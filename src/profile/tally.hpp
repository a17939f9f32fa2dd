// One worker's counts for one launch.
#pragma once

#include <unordered_set>

#include "engine/operations/operation.hpp"
#include "profile/footprint.hpp"
#include "profile/sites.hpp"

namespace anywarp::profile {

// An instruction's accesses to one kind of memory.
struct AccessTally {
  report::AccessProfile counts;  // Its example has addresses, not offsets.
  uint32_t line = 0;
  unsigned element_bytes = 0;  // Before merging.
  unsigned example_lanes = 0, example_warp = 0;
  Array* array = nullptr;  // The latest, in global memory.
  Array* example_array = nullptr;
  LatestRequest latest;
  // In the first block, the first addresses of threads (0,0,0) and (0,1,0).
  std::array<std::optional<uint64_t>, 2> row_starts;
};

struct AtomicTarget {
  double updates = 0;
  uint32_t access = 0;  // Index into Tally::accesses.
};

// Lanes of a warp at an instruction.
struct Visit {
  const ptx::Instruction& instruction;
  const Site& site;
  uint64_t block;
  uint32_t warp, line;
  ptx::LaneMask present, active, live;  // As in interpreter::Step.
};

class Tally {
 public:
  Tally(const Sites& sites, const engine::Launch& launch, Footprint& footprint);

  void start_block(uint64_t block);
  void execute(const Visit& step);
  // Unguarded instructions before the visit's, which `count_executions` is told of later.
  void lead_up_to(const Visit& step, unsigned count, bool is_work);
  void count_executions(const Site& site, double warps, double lanes);
  void access(const Visit& step, const engine::Access& access);
  void finish_block(uint64_t block);

  double weight = 1;  // How many blocks each of those now running stands for.

  std::vector<report::Counts> lines;
  std::vector<std::unique_ptr<AccessTally>> accesses;  // Two for each instruction: global and shared.
  std::unordered_map<uint64_t, AtomicTarget> atomic_targets;
  uint64_t blocks = 0, instructions = 0;  // Without weights.
  double idle_threads = 0;

 private:
  struct Divergence {
    ptx::LaneMask lanes;  // Before they parted.
    uint32_t line;
  };
  struct Warp {
    ptx::LaneMask workers = 0;
    std::vector<Divergence> divergences;
    // Where its latest global stores went, and from which lines.
    std::array<std::pair<uint64_t, uint32_t>, 4> stores{};
    unsigned store_count = 0;
  };

  Warp& warp_of(const Visit& step);
  void charge_waiting(const Visit& step, unsigned count);
  void count_branch(const Visit& step);

  void count_bulk_copy(const Visit& step, const engine::Access& access);
  void count_shared(const Visit& step, Lanes lanes, AccessTally& tally);
  void count_global(const Visit& step, const Lanes& lanes, AccessTally& tally);
  void count_request(const Visit& step, const Lanes& lanes, Cost cost, AccessTally& tally) const;
  void note_atomic_targets(const Site& site, const Lanes& lanes, bool has_one_address);
  void note_store(const Visit& step, const Lanes& lanes, AccessTally& tally);
  void survey_first_block(const Visit& step, const Lanes& lanes, AccessTally& tally);

  engine::Dim3 block_shape_;
  Footprint& footprint_;

  std::unordered_map<uint64_t, std::vector<Warp>> running_;
  uint64_t block_ = UINT64_MAX;
  Warp* warps_ = nullptr;
  std::unordered_set<uint64_t> loaded_;
  Array* bulk_array_ = nullptr;  // The latest.
};

}  // namespace anywarp::profile
