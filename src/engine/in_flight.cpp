#include "engine/in_flight.hpp"

#include <cstring>

#include "ptx/semantics/values.hpp"

namespace anywarp::engine {
namespace {

using ptx::LaneMask;
using ptx::semantics::for_each_lane;

// Past these the oldest land, as they would on a GPU, so that a kernel that never waits needs bounded memory.
constexpr size_t most_copies_of_warp = 1024, most_tracked = 4096, most_stores = 1024;

template <unsigned bytes>
void copy_lanes(const LaneCopies& copies, LaneMask lanes) {
  for_each_lane(lanes, [&](unsigned lane) {
    const unsigned read = copies.read_bytes[lane];
    if (read == bytes) return void(std::memcpy(copies.to[lane], copies.from[lane], bytes));
    std::memset(copies.to[lane], 0, bytes);
    if (read != 0) std::memcpy(copies.to[lane], copies.from[lane], read);
  });
}

}  // namespace

void InFlight::clear() {
  for (WarpQueue& queue : warps_) {
    queue.copies.clear();
    queue.first = 0;
  }
  untracked_loads.clear();
  products.clear();
  tracked_.clear();
  stores_.clear();
}

void InFlight::land_copies(WarpQueue& queue, auto lanes_due) {
  for (Issued& issued : std::span(queue.copies).subspan(queue.first)) {
    const LaneMask due = issued.lanes == 0 ? 0 : issued.lanes & lanes_due(issued);
    (issued.bytes == 16 ? copy_lanes<16> : issued.bytes == 8 ? copy_lanes<8> : copy_lanes<4>)(issued, due);
    issued.lanes &= ~due;
  }
  const auto has_landed = [](const Issued& issued) { return issued.lanes == 0; };
  while (queue.first < queue.copies.size() && has_landed(queue.copies[queue.first])) ++queue.first;
  if (queue.first < 3 * (queue.copies.size() - queue.first) && queue.copies.size() < most_copies_of_warp) return;
  std::erase_if(queue.copies, has_landed);
  queue.first = 0;
}

LaneCopies& InFlight::issue(unsigned warp) {
  if (warp >= warps_.size()) warps_.resize(warp + 1);
  WarpQueue& queue = warps_[warp];
  if (queue.copies.size() == most_copies_of_warp) {
    const uint64_t spared = queue.copies[most_copies_of_warp / 2].serial;
    land_copies(queue, [&](const Issued& issued) { return issued.serial < spared ? ptx::all_lanes : 0; });
  }
  Issued& issued = queue.copies.emplace_back();
  issued.serial = serial_++;
  issued.group = queue.committed;
  return issued;
}

void InFlight::commit(unsigned warp, LaneMask lanes) {
  if (warp >= warps_.size()) return;
  for (unsigned lane = 0; lane < ptx::warp_size; ++lane) warps_[warp].committed[lane] += lanes >> lane & 1;
}

void InFlight::wait(unsigned warp, LaneMask lanes, uint32_t groups_to_spare) {
  if (warp >= warps_.size()) return;
  WarpQueue& queue = warps_[warp];
  land_copies(queue, [&](const Issued& issued) {
    LaneMask due = 0;
    for (unsigned lane = 0; lane < ptx::warp_size; ++lane)
      due |=
          queue.committed[lane] - issued.group[lane] > groups_to_spare ? ptx::semantics::lane_bits<LaneMask>[lane] : 0;
    return due & lanes;
  });
  // An arrival that has nothing left to wait for is made.
  const uint64_t oldest = queue.first < queue.copies.size() ? queue.copies[queue.first].serial : serial_;
  std::erase_if(tracked_, [&](const Tracked& tracked) {
    const bool is_due = tracked.load.warp == warp && (tracked.lanes & lanes) != 0 && tracked.serial <= oldest;
    if (is_due) land(tracked);
    return is_due;
  });
}

void InFlight::arrive_later(unsigned warp, LaneMask lanes, MemoryBarrier& barrier) {
  if (tracked_.size() >= most_tracked) land_next(*tracked_.front().barrier);
  tracked_.push_back({&barrier, {.warp = warp}, lanes, serial_});
}

void InFlight::track(BulkLoad load, MemoryBarrier& barrier) {
  if (tracked_.size() >= most_tracked) land_next(*tracked_.front().barrier);
  tracked_.push_back({&barrier, std::move(load)});
}

void InFlight::land(const Tracked& tracked) {
  const BulkLoad& load = tracked.load;
  if (tracked.lanes == 0) {
    load.land();
    return tracked.barrier->count(0, load.bytes);
  }
  if (load.warp < warps_.size())
    land_copies(warps_[load.warp],
                [&](const Issued& issued) { return issued.serial < tracked.serial ? tracked.lanes : 0; });
  for_each_lane(tracked.lanes, [&](unsigned) { tracked.barrier->count(1, 0); });
}

bool InFlight::land_next(const MemoryBarrier& barrier) {
  const auto oldest = std::ranges::find(tracked_, &barrier, &Tracked::barrier);
  if (oldest == tracked_.end()) return false;
  land(*oldest);
  tracked_.erase(oldest);
  return true;
}

bool InFlight::has_load_for(const MemoryBarrier& barrier) const {
  return std::ranges::any_of(tracked_,
                             [&](const Tracked& each) { return each.barrier == &barrier && each.lanes == 0; });
}

void InFlight::land(const Store& store, const Launch& launch) {
  if (!launch.is_rehearsal) store.land(store.read.empty() ? store.source.data() : store.read.data());
}

void InFlight::issue_store(BulkStore store, const Launch& launch) {
  if (stores_.size() == most_stores) {
    const auto middle = stores_.begin() + most_stores / 2;
    std::for_each(stores_.begin(), middle, [&](const Store& old) { land(old, launch); });
    stores_.erase(stores_.begin(), middle);
  }
  stores_.push_back({std::move(store)});
}

void InFlight::commit_stores(unsigned warp, LaneMask lanes) {
  for (Store& store : stores_) {
    if (store.warp != warp || (lanes >> store.lane & 1) == 0) continue;
    store.later_groups += store.is_committed ? 1 : 0;
    store.is_committed = true;
  }
}

void InFlight::wait_for_stores(unsigned warp, LaneMask lanes, uint32_t groups_to_spare, bool only_reads,
                               const Launch& launch) {
  const auto is_due = [&](const Store& store) {
    return store.warp == warp && (lanes >> store.lane & 1) != 0 && store.is_committed &&
           store.later_groups >= groups_to_spare;
  };
  for (Store& store : stores_) {
    if (!is_due(store)) continue;
    if (!only_reads) land(store, launch);
    if (only_reads && store.read.empty()) store.read.assign(store.source.begin(), store.source.end());
  }
  if (!only_reads) std::erase_if(stores_, is_due);
}

void InFlight::land_stores(const Launch& launch) {
  for (const Store& store : stores_) land(store, launch);
  stores_.clear();
}

}  // namespace anywarp::engine
