#include "check/screen/screen.hpp"

namespace anywarp::check {
namespace {

// Accesses to nothing new, after which a block may be waiting for ever.
constexpr uint64_t most_patience = 1 << 26;

Screen& screen_of(engine::Tracer& tracer) { return static_cast<Screen&>(tracer); }

}  // namespace

Screen::Screen(const engine::Launch& launch, const WatchedKernel& kernel, Reached& reached, Ledger& ledger)
    : launch_(launch), kernel_(kernel), reached_(reached), global_(launch, ledger) {
  for (const ptx::Function* function : kernel.kernel.functions) ports_.resize(ports_.size() + function->body.size());
  shared_targets_ = list_shared_variables(launch, targets_);
  start_block = [](Tracer& tracer, uint64_t /*number*/, uint64_t shared_origin) {
    Screen& screen = screen_of(tracer);
    screen.shared_origin_ = shared_origin;
    screen.shared_.start_block(screen.shared_targets_);
    screen.patience_ = most_patience;
  };
  finish_block = [](Tracer& tracer) {
    Screen& screen = screen_of(tracer);
    return screen.arrived_threads_ == 0 && screen.shared_.pass_barrier() && screen.global_.finish_block() &&
           !screen.has_doubt_;
  };
  row = [](Tracer& tracer, uint32_t ordinal, uint32_t first, uint32_t lanes, uint64_t address, int64_t step) {
    return screen_of(tracer).take_row(ordinal, first, lanes, address, step);
  };
  scatter = [](Tracer& tracer, uint32_t ordinal, uint32_t first, uint32_t lanes, const uint64_t* addresses) {
    return screen_of(tracer).take_scatter(ordinal, first, lanes, addresses);
  };
  barrier = [](Tracer& tracer, uint32_t point, uint32_t first, uint32_t lanes) {
    return screen_of(tracer).take_barrier(point, first, lanes);
  };
}

uint64_t Screen::call(ptx::Service /*service*/, std::span<const uint64_t> /*arguments*/,
                      const engine::ThreadId& /*caller*/) {
  has_doubt_ = true;
  patience_ = 1;
  return 0;
}

[[gnu::always_inline]] inline bool Screen::take(uint32_t ordinal, Row own) {
  const Port& port = ports_[ordinal];
  const uint64_t least = std::min(own.address, own.last()), most = std::max(own.address, own.last());
  if (least - port.begin >= port.room || most - port.begin >= port.room) [[unlikely]] {
    if (!open_port(ordinal, least, most)) return false;
  }
  own.bytes = port.bytes;
  if (((own.address | own.step) & (own.bytes - 1)) != 0 || --patience_ == 0) return false;
  if (!port.is_shared) return take_global(ordinal, own);
  own.address = static_cast<uint32_t>(own.address - port.origin);
  return shared_.add(own, port.deed, port.needs_old_value, *port.target,
                     static_cast<uint32_t>(most - port.origin) + own.bytes);
}

bool Screen::take_global(uint32_t ordinal, Row own) {
  const Port& port = ports_[ordinal];
  if (own.count == 1) own.step = 0;
  if (own.step != 0 && own.step != own.bytes) {
    for (; own.count != 0; --own.count, ++own.thread, own.address += own.step) {
      if (!take_global(ordinal, {own.address, 0, own.thread, 1, own.bytes})) return false;
    }
    return true;
  }
  const bool is_crowded = own.step == 0 && own.count > 1;
  const unsigned lane = is_crowded ? 0 : own.thread % ptx::warp_size;
  const LaneMask lanes = is_crowded ? 1 : ptx::all_lanes >> (ptx::warp_size - own.count) << lane;
  const uint64_t known_rows = global_.distinct_rows, end = own.last() + own.bytes;
  GlobalRows::Entry& entry =
      global_.entry_of({own.address - uint64_t{lane} * own.bytes, static_cast<uint16_t>(own.thread / ptx::warp_size),
                        own.bytes, is_crowded});
  if (global_.distinct_rows != known_rows && !has_doubt_) patience_ = most_patience;
  const LaneMask written = (entry.lanes[plain_write] | entry.lanes[strong_write]) & lanes;
  const Region& region = *port.target->region;
  if (port.needs_old_value && written != lanes && end > region.written_until) {
    const uint64_t start = region.shadow_start();
    if (region.written->find(own.address - start, end - start, false) != end - start) return false;
  }
  if (written != 0 && port.minds_earlier_write) return false;
  if (port.deed != plain_read) {
    global_.save(own.address);
    global_.save(end - 1);
  }
  entry.lanes[port.deed] |= lanes;
  entry.ordinals[port.deed] = std::max(entry.ordinals[port.deed], ordinal);
  return !is_crowded || (entry.lanes[plain_write] | (entry.lanes[plain_read] & entry.lanes[strong_write])) == 0;
}

bool Screen::take_row(uint32_t ordinal, uint32_t first, uint32_t lanes, uint64_t address, int64_t step) {
  for (uint64_t rest = lanes; rest != 0; rest &= rest + (rest & -rest)) {
    const unsigned lane = std::countr_zero(rest);
    const Row own{address + step * lane, static_cast<int32_t>(step), static_cast<uint16_t>(first + lane),
                  static_cast<uint8_t>(std::countr_one(rest >> lane))};
    if (own.step != step || !take(ordinal, own)) return false;
  }
  return true;
}

bool Screen::take_scatter(uint32_t ordinal, uint32_t first, uint32_t lanes, const uint64_t* addresses) {
  for (uint64_t rest = lanes; rest != 0;) {
    const unsigned lane = std::countr_zero(rest), most = std::countr_one(rest >> lane);
    const uint64_t* own = addresses + lane;
    const uint64_t step = most > 1 && own[1] - own[0] == ports_[ordinal].bytes ? own[1] - own[0] : 0;
    uint8_t count = 1;
    while (count < most && own[count] == own[0] + step * count) ++count;
    if (!take(ordinal, {own[0], static_cast<int32_t>(step), static_cast<uint16_t>(first + lane), count})) return false;
    rest &= UINT64_MAX << (lane + count);
  }
  return true;
}

bool Screen::open_port(uint32_t ordinal, uint64_t least, uint64_t most) {
  const auto [function, instruction] = kernel_.place_of(ordinal);
  const Traits& traits = kernel_.traits_of(*function, *instruction);
  const bool is_load = instruction->kind == ptx::Kind::load, is_store = instruction->kind == ptx::Kind::store;
  const uint64_t origin = instruction->space == ptx::Space::shared ? 0 : shared_origin_;
  const bool is_shared = instruction->space == ptx::Space::shared ||
                         (instruction->space == ptx::Space::generic && least - origin < engine::shared_window_bytes);
  const uint64_t address = is_shared ? least - origin : least;
  auto& targets = is_shared ? shared_targets_ : global_targets_;
  const auto above = targets.upper_bound(address);
  Target* target = above == targets.begin() ? nullptr : std::prev(above)->second;
  if (!is_shared && (!target || address - target->begin >= target->bytes)) {
    const RegionPtr region = reached_.allocations.holding(address);
    if (!region) return false;
    reached_.add(region);
    target = targets[region->allocation.address] = &targets_.emplace_back(region, ptx::Space::global);
  }
  const unsigned bytes = traits.scalar_bytes * (is_store ? instruction->sources : instruction->results).size();
  if (!target || target->bytes < bytes) return false;
  if (!is_load && !is_shared) {
    target->stores.widest_scalar = std::max<unsigned>(target->stores.widest_scalar, traits.scalar_bytes);
    target->stores.latest_bytes = std::max(target->stores.latest_bytes, bytes);
  }
  Port& port = ports_[ordinal] = {.begin = target->begin + (is_shared ? origin : 0),
                                  .room = target->bytes - bytes + 1,
                                  .target = target,
                                  .origin = static_cast<uint32_t>(origin),
                                  .bytes = static_cast<uint8_t>(bytes),
                                  .deed = is_load    ? plain_read
                                          : is_store ? plain_write
                                                     : strong_write,
                                  .is_shared = is_shared,
                                  .needs_old_value = traits.needs_old_value,
                                  .minds_earlier_write = traits.on_earlier_write != 0};
  return least - port.begin < port.room && most - port.begin < port.room;
}

bool Screen::take_barrier(uint32_t point, uint32_t first, uint32_t lanes) {
  const uint32_t warp = 1U << first / ptx::warp_size;
  if (arrived_threads_ != 0 && (point != barrier_ || (arrived_warps_ & warp) != 0)) return false;
  barrier_ = point;
  arrived_warps_ |= warp;
  arrived_threads_ += std::popcount(lanes);
  if (arrived_threads_ != launch_.block.count()) return true;
  arrived_threads_ = arrived_warps_ = 0;
  return shared_.pass_barrier();
}

}  // namespace anywarp::check
