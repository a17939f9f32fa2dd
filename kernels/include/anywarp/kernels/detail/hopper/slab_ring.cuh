// The queue of slabs in shared memory, between the thread that copies them in and the warps that multiply them.
#pragma once

#include "store_patch.cuh"

namespace anywarp::kernels::detail::hopper {

inline constexpr int cluster_size = 2;

struct RingStorage {
  static constexpr int slots = 7;

  Slab slabs[slots];
  std::uint64_t full[slots], empty[slots];

  // A finished tile passes to the warps that store it. Its halves lie in two of the slots.
  std::uint64_t room_for_sums, sums_left;
  int sums_slots[2];
  Findings findings[tile_patches];
};

#if ANYWARP_KERNELS_HOPPER
// Each thread walks the ring with its own copy. The blocks of a cluster write into one another's rings, so a slot is
// empty only when the readers of every block have left it.
class SlabRing {
 public:
  __device__ __forceinline__ explicit SlabRing(unsigned storage) : storage_(storage) {}

  __device__ __forceinline__ void initialise(int reading_warps) const {
    for (int slot = 0; slot < RingStorage::slots; slot++) {
      barrier_init(full(slot), 1);
      barrier_init(empty(slot), reading_warps * cluster_size);
    }
    publish_barrier_inits();
  }

  __device__ __forceinline__ void push(const Slab* slab) {
    const int slot = claim();
    bulk_copy(address(slot), slab, sizeof(Slab), full(slot));
  }

  // For a slab that the whole cluster pushes: each block fetches a part for all.
  __device__ __forceinline__ void push_shared(const Slab* slab, unsigned rank) {
    constexpr unsigned part = sizeof(Slab) / cluster_size;
    const int slot = claim();
    bulk_multicast(address(slot) + rank * part, reinterpret_cast<const char*>(slab) + rank * part, part, full(slot),
                   (1 << cluster_size) - 1);
  }

  // Waits until every block has left every slot. Only then may this block end, as the others signal its barriers.
  __device__ __forceinline__ void drain() {
    for (int slot = 0; slot < RingStorage::slots; slot++, advance()) barrier_wait(empty(slot_), lap_ ^ 1);
  }

  // Waits for the next slab and returns its slot.
  __device__ __forceinline__ int pop() {
    barrier_wait(full(slot_), lap_);
    return advance();
  }

  __device__ __forceinline__ void release(int slot) const {
    const unsigned lane = threadIdx.x % warp_size;
    if (lane < cluster_size) barrier_arrive_in_block(empty(slot), lane);
  }

  __device__ __forceinline__ unsigned address(int slot) const { return storage_ + slot * unsigned{sizeof(Slab)}; }

 private:
  __device__ __forceinline__ unsigned full(int slot) const {
    return storage_ + unsigned{offsetof(RingStorage, full)} + slot * 8;
  }
  __device__ __forceinline__ unsigned empty(int slot) const {
    return storage_ + unsigned{offsetof(RingStorage, empty)} + slot * 8;
  }

  __device__ __forceinline__ int claim() {
    barrier_wait(empty(slot_), lap_ ^ 1);  // Passes at once on the first lap.
    barrier_expect_bytes(full(slot_), sizeof(Slab));
    return advance();
  }

  __device__ __forceinline__ int advance() {
    const int slot = slot_;
    if (++slot_ == RingStorage::slots) {
      slot_ = 0;
      lap_ ^= 1;
    }
    return slot;
  }

  unsigned storage_;
  int slot_ = 0;
  unsigned lap_ = 0;
};
#endif

}  // namespace anywarp::kernels::detail::hopper
