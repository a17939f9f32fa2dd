// The words of a race.
#include <fmt/core.h>

#include "check/order/races.hpp"

namespace anywarp::check {
namespace {

struct FlightWords {
  const char *work, *help;
};

FlightWords words_for(Manner manner) {
  switch (manner) {
    case Manner::copy:
      return {"an asynchronous copy",
              "commit the copy and wait for its group first, and then synchronise with the thread that waited"};
    case Manner::bulk_source:
      return {"a bulk store", "wait first with cp.async.bulk.wait_group.read, which spares the latest N groups"};
    case Manner::bulk_destination: return {"a bulk store", "wait first with cp.async.bulk.wait_group, without .read"};
    case Manner::product:
      return {"a wgmma", "commit the product and wait for it first: wgmma.wait_group spares the latest N groups"};
    default:
      return {"a bulk copy", "wait first for the phase of the mbarrier that tracks it: __syncthreads() does not"};
  }
}

bool is_on_one_line(const Site& one, const Site& other) {
  return &one == &other || location_of(one.calls).line == location_of(other.calls).line;
}

}  // namespace

// A store is reported before it happens, so memory does not yet show what the lower lanes of the same one write.
bool RaceCheck::is_harmless(const Conflict& conflict, unsigned lane) const {
  const interpreter::Access& access = event_.access;
  const Record earlier = conflict.earlier;
  if (!event_.is_store() || !conflict.is_write || earlier.manner == Manner::atomic || earlier.is_asynchronous())
    return false;
  const unsigned other = earlier.lane();
  const bool is_same_store = earlier.clock == own_.clock && earlier.site == own_.site &&
                             earlier.thread == event_.thread(other) && other < lane && access.lanes >> other & 1 &&
                             access.addresses[other] == access.addresses[lane];
  return is_same_store ? access.stores_alike(event_.step, lane, other) : access.changes_nothing(event_.step, lane);
}

// Which access came first in this run says nothing. Lines with a barrier between them race across the end of a loop.
std::string RaceCheck::advise_barrier(const Site& earlier) const {
  const auto lines_of = [](std::span<const engine::Place> calls) {
    report::Location location = location_of(calls);
    location.callers.insert(location.callers.begin(), {location.file, location.line});
    return location.callers;
  };
  // The outermost function in which the two part.
  std::vector<report::Line> one = lines_of(earlier.calls), other = lines_of(event_.site.calls);
  while (one.size() > 1 && other.size() > 1 && one.back() == other.back()) {
    one.pop_back();
    other.pop_back();
  }
  const auto [first, second] = std::ranges::minmax({one.back().line, other.back().line});
  if (first == second) {
    return "give each thread its own element, or use an atomic such as atomicAdd; if threads read their neighbours' "
           "elements, write the results to a second array";
  }
  for (const ptx::Function* function : scene_.kernel.kernel.functions) {
    for (const ptx::Instruction& instruction : function->body) {
      if (instruction.kind != ptx::Kind::barrier || event_.block.order.last_whole_barrier < event_.block.order.start)
        continue;
      const engine::Place place{function, &instruction};
      for (const report::Line& line : lines_of({&place, 1})) {
        if (line.file == one.back().file && first < line.line && line.line < second)
          return fmt::format("put __syncthreads() after line {}, before the loop comes round to line {}", second,
                             first);
      }
    }
  }
  return fmt::format("put __syncthreads() between lines {} and {}", first, second);
}

std::string RaceCheck::advise(const Conflict& conflict, unsigned lane, Spread spread) const {
  const Record earlier = conflict.earlier;
  const auto has = [&](Need need) {
    return !conflict.is_with_others &&
           ordering_.precedes(earlier, event_.block.order, event_.thread_of_piece(lane), need);
  };
  if (earlier.is_asynchronous()) return words_for(earlier.manner).help;
  if (may_overlap(earlier)) return "an atomic of block scope is atomic only within its block: use the plain one";
  if (has(Need::observed)) {
    return "the reader needs a fence too: call __threadfence() after the flag is seen or the lock is taken, or read "
           "the flag with acquire order";
  }
  if (spread == in_grid && !scene_.reporter.hint_at_unread_block_index().empty())
    return "compute the index from blockIdx as well as threadIdx";
  if ((event_.traits.is_volatile || earlier.manner == Manner::volatile_data) && spread == in_warp) {
    return "volatile is not atomic and does not keep a warp in lockstep: put __syncwarp() between the reads and the "
           "writes, or use __shfl_down_sync or an atomic";
  }
  if (spread == in_warp && has(Need::finished)) return "a shuffle or a vote does not order memory: add __syncwarp()";
  if (!event_.block.barriers.empty() && spread != in_warp)
    return "if an mbarrier is to order them, check its count, and that the parity flips each time the slot is used";
  if (ordering_.has_flags() && warp_.seen_in_block != 0) {
    return "no flag or lock that this thread has seen was released after the other access: use the same lock for "
           "both, and call __threadfence() before it is released";
  }
  if (spread == in_grid && !is_on_one_line(scene_.site_of(earlier), event_.site)) {
    return "__syncthreads() does not order blocks: split the kernel in two, or call __threadfence() between writing "
           "the data and setting the flag that the reader waits for";
  }
  return advise_barrier(scene_.site_of(earlier));
}

report::Finding RaceCheck::describe(const Conflict& conflict, unsigned lane, Spread spread, bool is_same_value) const {
  constexpr const char* parties[] = {"", "two threads of a warp", "two warps of a block", "two blocks"};
  constexpr const char* missing[] = {"", "no __syncwarp() between them", "no barrier between them",
                                     "nothing to order them"};
  const char* party = scene_.kernel.is_tritons && spread == in_grid ? "two programs" : parties[spread];
  const Record earlier = conflict.earlier;
  const std::string element = target_.name_element(event_.access.addresses[lane], event_.access.bytes);
  const char* verb = earlier.manner == Manner::atomic ? "updated atomically" : conflict.is_write ? "written" : "read";
  const std::string other = conflict.is_with_others ? "another thread, here or earlier" : scene_.name_thread(earlier);
  report::Finding finding{.kind = "race",
                          .is_error = !is_same_value,
                          .message = fmt::format("{} use {} with {}", party, element, missing[spread]),
                          .locations = {Reporter::locate(scene_.site_of(earlier), fmt::format("{} by {}", verb, other)),
                                        scene_.reporter.locate(event_, lane)},
                          .help = advise(conflict, lane, spread)};
  if (earlier.is_asynchronous()) {
    finding.message = fmt::format("{} is {} while {} may still be {} it", element, event_.verb(),
                                  words_for(earlier.manner).work, conflict.is_write ? "writing" : "reading");
    finding.locations[0].label = "issued by " + other;
  }
  if (is_same_value) {
    finding.message = fmt::format("{} write the same value to {}", party, element);
    if (spread != in_grid || scene_.reporter.hint_at_unread_block_index().empty())
      finding.help = "this does no harm, but one thread would do";
  }
  target_.region->add_origin(finding);
  return finding;
}

void RaceCheck::report(const Conflict& conflict, unsigned lane) {
  Reporter& reporter = scene_.reporter;
  const Record earlier = conflict.earlier;
  const Spread spread = conflict.is_with_others ? static_cast<Spread>(earlier.others) : spread_between(earlier, own_);
  const Site* other = &scene_.site_of(earlier);
  if (scene_.kernel.is_tritons && spread != in_grid) {
    // Where a program has more threads than elements, several load each, and one stores it or all store the same.
    const bool loads_first = event_.is_load() ? event_.traits.ordinal < other->traits.ordinal
                                              : !conflict.is_write && other->traits.ordinal < event_.traits.ordinal;
    if (loads_first || is_harmless(conflict, lane)) return;
  }
  // Between two lines, the race of blocks needs another remedy than that of warps.
  const char* what = spread == in_grid && !is_on_one_line(*other, event_.site) ? "race of blocks" : "race";
  // One wait that is missing spoils every use of the array.
  if (earlier.is_asynchronous()) {
    const auto [issuer, user] =
        scene_.first_races_in_flight.try_emplace({&target_, Manner{earlier.manner}}, other, &event_.site).first->second;
    reporter.note_race(event_.site);
    return reporter.report("race", issuer, user, [&] { return describe(conflict, lane, spread, false); });
  }
  // Where values have differed, they agree only by chance.
  const bool is_same_value = !reporter.has_reported(what, other, &event_.site) && is_harmless(conflict, lane);
  reporter.report(is_same_value ? "same-value race" : what, other, &event_.site,
                  [&] { return describe(conflict, lane, spread, is_same_value); });
}

}  // namespace anywarp::check
