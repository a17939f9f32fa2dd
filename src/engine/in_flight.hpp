// A block's asynchronous copies. Each lands at the latest moment that PTX allows: when a thread waits for its group,
// or tests the mbarrier that tracks it. So a program that forgets its wait reads old data, as it may on a GPU.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "engine/barriers.hpp"
#include "engine/launch.hpp"
#include "engine/memory_barrier.hpp"

namespace anywarp::engine {

// One cp.async of a warp. Each lane writes `bytes`, of which the first `read_bytes` come from memory.
struct LaneCopies {
  ptx::LaneMask lanes;
  uint32_t bytes;
  std::array<std::byte*, ptx::warp_size> to;
  std::array<const std::byte*, ptx::warp_size> from;
  std::array<uint8_t, ptx::warp_size> read_bytes;
};

struct Block;

// A copy into shared memory, or a thread's asynchronous store there, that an mbarrier of `destination` is to track.
struct BulkLoad {
  unsigned warp = 0, lane = 0;
  Block* destination = nullptr;
  uint32_t bytes = 0;  // As the mbarrier counts them.
  std::function<void()> land;
};

// A copy out of shared memory. It may be given its source's bytes in another place.
struct BulkStore {
  unsigned warp = 0, lane = 0;
  std::span<const std::byte> source;
  std::function<void(const std::byte* source)> land;
};

// A warp's wgmma. Its sums are in the registers at once, as they seem to be on a GPU, whose assembler adds a wait
// before any use. But its operands must stay as they are.
struct IssuedProduct {
  const ptx::MatrixProduct* product;
  uint64_t a_descriptor, b_descriptor, checksum;
  uint32_t group;
};

struct WarpProducts {
  std::vector<IssuedProduct> issued;
  uint32_t committed = 0, fences = 0;
  bool is_at_fence = false;
};

class InFlight {
 public:
  void clear();

  // cp.async. The caller fills in what `issue` gives.
  LaneCopies& issue(unsigned warp);
  void commit(unsigned warp, ptx::LaneMask lanes);
  void wait(unsigned warp, ptx::LaneMask lanes, uint32_t groups_to_spare);
  // Each lane arrives there once its copies so far have landed.
  void arrive_later(unsigned warp, ptx::LaneMask lanes, MemoryBarrier& barrier);

  // The instruction that follows a bulk load hands it to its destination's `track`.
  std::vector<BulkLoad> untracked_loads;
  void track(BulkLoad load, MemoryBarrier& barrier);

  // Lands the oldest work that the mbarrier tracks. False if there is none.
  bool land_next(const MemoryBarrier& barrier);

  bool has_load_for(const MemoryBarrier& barrier) const;

  // cp.async.bulk out of shared memory.
  void issue_store(BulkStore store, const Launch& launch);
  void commit_stores(unsigned warp, ptx::LaneMask lanes);
  void wait_for_stores(unsigned warp, ptx::LaneMask lanes, uint32_t groups_to_spare, bool only_reads,
                       const Launch& launch);
  // At the block's end, after which nothing else could be seen.
  void land_stores(const Launch& launch);

  std::vector<WarpProducts> products;  // By warp, once the block has used wgmma.

 private:
  using Counts = std::array<uint32_t, ptx::warp_size>;

  struct Issued : LaneCopies {
    uint64_t serial;
    Counts group;  // How many its lane had committed before.
  };
  struct WarpQueue {
    std::vector<Issued> copies;
    size_t first = 0;  // Those before it have landed.
    Counts committed{};
  };
  // What an mbarrier is yet to hear of: a bulk load, or the copies that `lanes` issued before `serial`.
  struct Tracked {
    MemoryBarrier* barrier;
    BulkLoad load;
    ptx::LaneMask lanes = 0;
    uint64_t serial = 0;
  };
  struct Store : BulkStore {
    bool is_committed = false;
    uint32_t later_groups = 0;
    std::vector<std::byte> read;  // Its bytes, once a wait has let go of the source.
  };

  void land_copies(WarpQueue& queue, auto lanes_due);
  void land(const Tracked& tracked);
  static void land(const Store& store, const Launch& launch);

  std::vector<WarpQueue> warps_;
  std::vector<Tracked> tracked_;
  std::vector<Store> stores_;
  uint64_t serial_ = 0;
};

}  // namespace anywarp::engine
