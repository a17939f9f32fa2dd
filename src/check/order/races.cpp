#include "check/order/races.hpp"

#include "interpreter/operations/vectors.hpp"

namespace anywarp::check {
namespace {

using interpreter::Access;

bool has_several_addresses(const Access& access) {
  const uint64_t first = access.addresses[std::countr_zero(access.lanes)];
  bool differ = false;
  ptx::semantics::for_each_lane(access.lanes, [&](unsigned lane) { differ |= access.addresses[lane] != first; });
  return differ;
}

// A volatile flag is read to decide something. Code that computes with what it reads, or whose lanes compare different
// elements of shared memory without waiting for them, counts on lockstep or takes volatile for atomic.
bool reads_volatile_data(const AccessEvent& event) {
  const Traits& traits = event.traits;
  if (!traits.is_volatile || !event.is_load() || traits.is_librarys || traits.is_assembly) return false;
  if (traits.steering != Steering::some) return traits.steering == Steering::none;
  return event.access.space == ptx::Space::shared && has_several_addresses(event.access);
}

Manner manner_of(const AccessEvent& event) {
  const Traits& traits = event.traits;
  if (event.access.kind == Access::Kind::atomic) return Manner::atomic;
  if (!traits.is_strong || traits.is_of_async_proxy)
    return event.is_load() ? traits.manner_of_read : traits.manner_of_write;
  return reads_volatile_data(event) ? Manner::volatile_data : Manner::flag;
}

}  // namespace

RaceCheck::RaceCheck(const AccessEvent& event, const Target& target, Scene& scene,
                     std::span<const std::unique_ptr<Check>> checks)
    : event_(event),
      target_(target),
      scene_(scene),
      ordering_(scene.ordering),
      warp_(event.party().own()),
      checks_(checks),
      // Of shared memory, only the proxy's reads are worth the time.
      onlookers_(event.is_shared() && !event.traits.is_of_async_proxy ? 0 : event.traits.on_earlier_write),
      own_{.clock = ordering_.time.now(),
           .site = event.site.number,
           .thread = event.thread_of_piece(0),
           .manner = manner_of(event),
           .is_block_scoped = event.traits.is_block_scoped} {
  const uint64_t entered = ordering_.time.entered();
  quick_.since = event.is_shared() ? event.owner.order.start : ordering_.time.horizon();
  quick_.entered = entered;
  quick_.barrier = event.block.order.last_whole_barrier;
  quick_.writes_since = onlookers_ != 0 ? UINT64_MAX : entered;
  quick_.rivals_in_block = own_.is_asynchronous() ? UINT64_MAX : std::max(entered, warp_.last_news);
  quick_.rivals_in_warp = std::max({quick_.rivals_in_block, warp_.last_meeting, warp_.last_contact});
}

Record RaceCheck::record_of_lane(unsigned lane) const {
  return record_of(word_of(own_) + (event_.access.issuer ? 0 : lane * word_of(Record{.thread = 1})));
}

void RaceCheck::visit(const Run& run, History& history) {
  history.fit(event_.access.bytes);
  const auto visit_lanes = [&](unsigned lane, unsigned elements) {
    event_.is_load() ? visit_cells<true>(history, run.address, lane, elements)
                     : visit_cells<false>(history, run.address, lane, elements);
  };
  visit_lanes(run.lane, run.elements);
  if (run.lanes == run.elements) return;
  // Two lanes stand for all that use one element, unless they may write different values.
  const unsigned last = run.lane + run.lanes - 1;
  for (unsigned lane = event_.is_store() ? run.lane + 1 : last; lane <= last; ++lane) visit_lanes(lane, 1);
}

template <bool is_load>
void RaceCheck::visit_cells(History& history, uint64_t address, unsigned lane, unsigned elements) {
  static const auto all_pass = interpreter::for_this_processor<QuickCheck::all_pass<is_load>>();
  constexpr unsigned row = 32, fewest_for_vectors = 8, never = 63;
  const unsigned shift = std::countr_zero(event_.access.bytes) - history.shift();
  const unsigned first = address % page_bytes >> history.shift(), count = elements << shift;
  uint64_t* const kept = history.own_cells(!is_load) + first;
  const bool may_pass = !own_.is_strong() && own_.manner != Manner::volatile_data;
  for (unsigned start = 0; start < count; start += row) {
    const unsigned end = std::min(start + row, count);
    const auto pass_as_row = [&](unsigned from) {
      return end - from >= fewest_for_vectors && from % (1U << shift) == 0 &&
             all_pass(quick_, history.cells(true) + first + from, history.cells(false) + first + from, kept + from,
                      word_of(record_of_lane(lane + (from >> shift))), end - from,
                      event_.access.issuer ? never : shift);
    };
    if (may_pass && pass_as_row(start)) continue;
    for (unsigned index = start; index < end; ++index) {
      const unsigned own_lane = lane + (index >> shift), cell = first + index;
      const uint64_t write = history.cells(true)[cell], read = history.cells(false)[cell];
      const auto pass = [&] {
        uint64_t own = word_of(record_of_lane(own_lane));
        if (!may_pass || !quick_.passes<is_load>(write, read, own)) return false;
        kept[index] = own;
        return true;
      };
      if (pass()) continue;
      if (may_pass) learn(own_lane, record_of(write), record_of(read));
      if (may_pass && index == start && pass_as_row(start)) break;
      if (!pass()) visit_thoroughly(own_lane, history, cell);
    }
  }
}

// Neighbouring cells mostly have the records of one instruction of one warp.
void RaceCheck::learn(unsigned lane, Record write, Record read) {
  const auto comes_before = [&](Record earlier, bool is_write) {
    const BlockOrder& block = event_.block.order;
    return Ordering::others_precede(earlier, warp_) &&
           ordering_.precedes_warp(earlier, block, event_.step.warp, need_of(is_write));
  };
  if (write.clock >= quick_.since && QuickCheck::any_lane(write) != quick_.known_write && comes_before(write, true)) {
    quick_.known_write = QuickCheck::any_lane(write);
    show_write(lane, write);
  }
  const uint64_t any_lane = QuickCheck::any_lane(read);
  if (read.clock < quick_.since || any_lane == quick_.known_read || any_lane == quick_.known_rival) return;
  const bool is_write = read.manner == Manner::replaced_write;
  if (comes_before(read, is_write)) {
    quick_.known_read = any_lane;
  } else if (event_.is_load() && !is_write && read.is_asynchronous() == own_.is_asynchronous()) {
    const Spread spread = spread_between(read, own_);
    if (spread == in_warp && !own_.is_asynchronous()) return;
    quick_.known_rival = any_lane;
    quick_.rival_spread = spread == in_warp ? no_others : spread;
  }
}

void RaceCheck::show_write(unsigned lane, Record write) const {
  for (CheckSet rest = onlookers_; rest != 0; rest &= rest - 1)
    checks_[std::countr_zero(rest)]->follows_write(event_, lane, target_, write);
}

Need RaceCheck::need_of(bool is_write) const {
  if (!is_write) return Need::finished;
  return event_.is_load() && !event_.traits.is_strong && !event_.traits.skips_cache ? Need::acquired : Need::observed;
}

bool RaceCheck::may_overlap(Record earlier) const {
  const auto is_data_and_atomic = [](Record one, Record other) {
    return one.manner == Manner::volatile_data && other.manner == Manner::atomic;
  };
  return (earlier.is_strong() && own_.is_strong()) || is_data_and_atomic(earlier, own_) ||
         is_data_and_atomic(own_, earlier);
}

std::optional<Conflict> RaceCheck::conflict_with(Record earlier, bool is_write, unsigned thread) const {
  if (earlier.clock < quick_.since) return std::nullopt;
  const bool overlap_is_meant = may_overlap(earlier);
  if (overlap_is_meant && (!(own_.is_block_scoped || earlier.is_block_scoped) ||
                           ordering_.time.block_of(earlier) == event_.block.order.number))
    return std::nullopt;
  if (!ordering_.precedes(earlier, event_.block.order, thread, need_of(is_write))) return Conflict{earlier, is_write};
  if (!overlap_is_meant && !Ordering::others_precede(earlier, warp_)) return Conflict{earlier, is_write, true};
  return std::nullopt;
}

std::optional<Conflict> RaceCheck::find_conflict(Record write, Record read, unsigned thread) const {
  if (const auto conflict = conflict_with(write, true, thread)) {
    // A flag that has been waited for may be looked at again in any way.
    const bool is_reader = read.clock >= quick_.since && read.thread == thread;
    const bool was_awaited = write.is_strong() && read.is_strong() && read.clock >= write.clock && !own_.is_strong() &&
                             (is_reader ? warp_.seen_in_block : warp_.seen_in_grid) >= write.clock;
    if (!was_awaited) return conflict;
  }
  if (read.manner == Manner::replaced_write) return conflict_with(read, true, thread);
  if (event_.is_load()) return std::nullopt;
  // CUB overwrites what earlier blocks have read once it sees their flags, which needs no fence on any GPU.
  if (event_.traits.is_librarys && warp_.seen_in_grid >= read.clock) return std::nullopt;
  return conflict_with(read, false, thread);
}

Spread RaceCheck::spread_between(Record earlier, Record later) const {
  if (ordering_.time.block_of(earlier) != ordering_.time.block_of(later)) return in_grid;
  return earlier.warp() == later.warp() ? in_warp : in_block;
}

// The record that is to replace `earlier`. `block` is that of the later one, if it is still under way.
Record RaceCheck::standing_for(Record earlier, Record later, const BlockOrder* block) const {
  if (earlier.clock < quick_.since) return later;
  // The polls of a flag do not race with the thread whose turn it is to add to it.
  if (earlier.manner == Manner::flag && later.manner == Manner::volatile_data) return later;
  if (block && ordering_.precedes(earlier, *block, later.thread, Need::finished)) {
    if (!Ordering::others_precede(earlier, block->warps[later.warp()])) later.others = earlier.others;
    return later;
  }
  // A read that is still in flight outlasts one that is not.
  if (earlier.is_asynchronous() && !later.is_asynchronous()) return earlier;
  const Spread spread = spread_between(earlier, later);
  const bool is_same_thread = spread == in_warp && earlier.thread == later.thread;
  later.others = std::max<unsigned>(earlier.others, is_same_thread ? no_others : spread);
  return later;
}

// Later strong accesses will not conflict with a strong write, so it must not hide a plain one that came before it.
void RaceCheck::record_write(History& history, unsigned cell, Record own) const {
  uint64_t& write = history.own_cells(true)[cell];
  Record earlier = record_of(write);
  if (own.is_strong() && earlier.clock >= quick_.since && earlier.is_strong()) {
    own = standing_for(earlier, own, &event_.block.order);
    if (own.manner == Manner::atomic && (earlier.others == in_grid || spread_between(earlier, own) == in_grid))
      own.others = in_grid;
  } else if (own.is_strong() && earlier.clock >= quick_.since && !earlier.is_asynchronous()) {
    const Record read = record_of(history.cells(false)[cell]);
    earlier.manner = Manner::replaced_write;
    if (read.manner != Manner::plain || read.clock <= earlier.clock) history.own_cells(false)[cell] = word_of(earlier);
  }
  write = word_of(own);
}

void RaceCheck::visit_thoroughly(unsigned lane, History& history, unsigned cell) {
  const Record own = record_of_lane(lane);
  const Record write = record_of(history.cells(true)[cell]), read = record_of(history.cells(false)[cell]);
  const bool was_written = write.clock >= quick_.since;
  if (was_written && event_.traits.observes && write.is_strong())
    ordering_.note_sight(event_.block.order, event_.step.warp, write);
  if (const auto conflict = find_conflict(write, read, own.thread)) {
    if ((reported_ >> lane & 1) == 0) report(*conflict, lane);
    reported_ |= 1U << lane;
  } else if (was_written) {
    show_write(lane, write);
  }
  if (!event_.is_load()) return record_write(history, cell, own);
  history.own_cells(false)[cell] = word_of(standing_for(read, own, &event_.block.order));
}

}  // namespace anywarp::check
