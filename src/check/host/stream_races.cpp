#include "check/host/stream_races.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "check/host/host_accesses.hpp"
#include "device/scheduling/scheduler.hpp"

namespace anywarp::check::host {
namespace {

using Range = check::Use::Range;
using Ranges = std::vector<Range>;

constexpr uint64_t most_host_steps = 100000;  // Each costs two signals.

std::optional<uint64_t> first_overlap(const Ranges& left, const Ranges& right) {
  if (left.back().end <= right.front().begin || right.back().end <= left.front().begin) return std::nullopt;
  auto one = std::ranges::upper_bound(left, right.front().begin, {}, &Range::end);
  for (auto other = right.begin(); one != left.end() && other != right.end();) {
    if (one->begin < other->end && other->begin < one->end) return std::max(one->begin, other->begin);
    one->end < other->end ? ++one : ++other;
  }
  return std::nullopt;
}

bool is_same(const Ranges& left, const Ranges& right) {
  return std::ranges::equal(left, right, [](const Range& one, const Range& other) {
    return one.begin == other.begin && one.end == other.end;
  });
}

void coalesce(Ranges& ranges) {
  std::ranges::sort(ranges, {}, &Range::begin);
  Ranges apart;
  for (const Range& range : ranges) {
    if (apart.empty() || apart.back().end < range.begin) apart.push_back(range);
    apart.back().end = std::max(apart.back().end, range.end);
  }
  ranges = std::move(apart);
}

bool may_conflict(const check::Use& one, const check::Use& other) {
  return (one.is_write || other.is_write) && !(one.is_atomic && other.is_atomic);
}

std::string name_of(const StreamRaces::Access& access) {
  return access.actor.empty() ? "kernel " + report::abridged(access.kernel) : access.actor;
}

void add_locations(report::Finding& finding, const StreamRaces::Access& access, uint64_t address) {
  const std::string deed = fmt::format("{} by {}", access.is_write ? "written" : "read", name_of(access));
  if (access.lines) {
    const Range& range = *std::ranges::upper_bound(access.ranges, address, {}, &Range::end);
    finding.locations.emplace_back((*access.lines)[range.line]).label = deed;
  }
  finding.locations.push_back(access.queued_at.location(access.lines ? "launched here" : deed));
}

}  // namespace

void StreamRaces::accessed(Access access) {
  const auto allocation = access.ranges.empty() ? std::nullopt : device::memory().find(access.ranges.front().begin);
  if (!allocation || allocation->owner == device::Owner::heap) return;
  const auto [entry, is_new] = histories_.try_emplace(allocation->address, History{*allocation});
  History& history = entry->second;
  if (is_new) history.can_be_closed = can_close_to_host(*allocation);
  for (const Record& earlier : history.records) {
    if (may_conflict(earlier, access) && first_overlap(earlier.ranges, access.ranges) &&
        !order.precedes_step(earlier.moment))
      judge(history, earlier, access, order.precedes_step(earlier.earliest));
  }
  std::erase_if(history.records, [&](const Record& earlier) {
    return access.is_write == earlier.is_write && access.is_atomic == earlier.is_atomic &&
           is_same(earlier.ranges, access.ranges) && order.precedes_step(earlier.moment);
  });
  if (history.records.size() >= history.most_records) join_records(history);
  history.records.push_back({std::move(access), order.now(), order.now()});
  if (!history.can_be_closed) return;
  const Record& latest = history.records.back();
  close(history, latest);
  // Closing pages to writes alone has opened them to reads.
  const uint64_t begin = latest.ranges.front().begin - getpagesize(), end = latest.ranges.back().end + getpagesize();
  for (const Record& record : history.records) {
    if (!latest.is_write && record.is_write && record.ranges.front().begin < end && begin < record.ranges.back().end)
      close(history, record);
  }
}

// Every access is held against every record, so a long queue that the host never waits for would take quadratic time.
void StreamRaces::join_records(History& history) {
  std::map<std::tuple<uint64_t, bool, bool, bool, std::string, std::vector<void*>>, size_t> places;
  for (Record& record : std::exchange(history.records, {})) {
    const auto [place, is_new] = places.try_emplace({record.moment.chain, record.is_write, record.is_atomic,
                                                     record.host_may_know, record.kernel, record.queued_at.frames},
                                                    history.records.size());
    if (is_new) {
      history.records.push_back(std::move(record));
      continue;
    }
    Record& joined = history.records[place->second];
    joined.ranges.insert(joined.ranges.end(), record.ranges.begin(), record.ranges.end());
    joined.moment = record.moment;
    joined.lines = nullptr;
  }
  for (Record& record : history.records) {
    if (!record.lines) coalesce(record.ranges);
  }
  history.most_records = std::max(history.most_records, 2 * history.records.size());
}

void StreamRaces::judge(const History& history, const Record& earlier, const Access& later,
                        bool follows_earliest) const {
  if (!follows_earliest) return report(history, earlier, later, *first_overlap(earlier.ranges, later.ranges));
  report::Finding gap = report::gap(
      report::gap_kinds::limit,
      fmt::format("{} comes after only some of a long queue of steps that use its memory: too many to tell if it races",
                  name_of(later)));
  gap.locations = {later.queued_at.location("this"), earlier.queued_at.location("the queue")};
  sink_(gap);
}

void StreamRaces::calls_host() {
  for (auto& [address, history] : histories_) {
    for (Record& record : history.records) record.host_may_know |= order.precedes_step(record.moment);
  }
}

// All later work comes after what the host knows, so that can be forgotten.
void StreamRaces::host_waited() {
  bool has_opened = false;
  for (auto entry = histories_.begin(); entry != histories_.end();) {
    History& history = entry->second;
    if (std::erase_if(history.records, [&](const Record& record) { return order.precedes_host(record.moment); }) != 0) {
      open(history);
      has_opened |= history.can_be_closed;
    }
    entry = history.records.empty() ? histories_.erase(entry) : std::next(entry);
  }
  for (const auto& [address, history] : histories_) {
    if (has_opened) close(history);
  }
  if (histories_.empty()) order.forget();
}

void StreamRaces::freed(uint64_t allocation) {
  if (const auto entry = histories_.extract(allocation)) open(entry.mapped());
}

void StreamRaces::open(const History& history) {
  const device::Allocation& allocation = history.allocation;
  if (history.can_be_closed)
    protect_host_pages({allocation.address, allocation.address + allocation.bytes}, PROT_READ | PROT_WRITE);
}

void StreamRaces::close(const History& history, const Record& record) {
  if (!history.can_be_closed || record.host_may_know) return;
  // Variables share their pages, so reading must not be allowed again for the sake of one.
  const bool allows_reads = !record.is_write && !history.allocation.is_adopted;
  protect_host_pages({record.ranges.front().begin, record.ranges.back().end}, allows_reads ? PROT_READ : PROT_NONE);
}

void StreamRaces::close(const History& history) {
  if (!history.can_be_closed) return;
  for (const bool writes : {false, true}) {
    for (const Record& record : history.records) {
      if (record.is_write == writes) close(history, record);
    }
  }
}

bool StreamRaces::host_faulted(uint64_t address, bool is_write, const HostStack& site) {
  const uint64_t page = address / getpagesize() * getpagesize();
  const auto is_on_page = [&](const auto& entry) {
    const device::Allocation& allocation = entry.second.allocation;
    return entry.second.can_be_closed && allocation.address < page + getpagesize() &&
           page < allocation.address + allocation.bytes;
  };
  if (std::ranges::none_of(histories_, is_on_page)) return false;
  bool has_reported = false;
  if (const auto above = histories_.upper_bound(address); above != histories_.begin()) {
    const History& history = std::prev(above)->second;
    const bool is_step = device::is_callback_thread();
    const Access access{{.is_write = is_write, .ranges = {{{address, address + 1}}}},
                        is_step ? "a host function" : "the host",
                        "",
                        site,
                        false,
                        !is_step};
    const auto rival = std::find_if(history.records.rbegin(), history.records.rend(), [&](const Record& record) {
      return !record.host_may_know && may_conflict(record, access) && first_overlap(record.ranges, access.ranges);
    });
    has_reported = rival != history.records.rend();
    if (has_reported) judge(history, *rival, access, order.precedes_host(rival->earliest));
  }
  protect_host_pages({address, address + 1}, PROT_READ | PROT_WRITE);
  if (has_reported || !guards(page)) return true;
  if (++host_steps_ <= most_host_steps) {
    opened_pages_.push_back(page);
  } else {
    sink_(report::gap(report::gap_kinds::limit,
                      fmt::format("the host made more than {} accesses to pages that the device was using meanwhile, "
                                  "and the later ones were not tested for races",
                                  most_host_steps)));
  }
  return true;
}

bool StreamRaces::guards(uint64_t page) const {
  const Ranges whole{{{page, page + getpagesize()}}};
  const auto touches = [&](const Record& record) {
    return !record.host_may_know && first_overlap(record.ranges, whole);
  };
  return std::ranges::any_of(histories_, [&](const auto& entry) {
    return entry.second.can_be_closed && std::ranges::any_of(entry.second.records, touches);
  });
}

void StreamRaces::close_pages_again() {
  for (const uint64_t page : opened_pages_) {
    if (guards(page)) protect_host_pages({page, page + 1}, PROT_NONE);
  }
  opened_pages_.clear();
}

void StreamRaces::report(const History& history, const Access& earlier, const Access& later, uint64_t address) const {
  const bool is_host = later.is_hosts;
  const device::Allocation& allocation = history.allocation;
  report::Finding finding{
      .kind = "stream-race",
      .message =
          fmt::format("{} {} memory that {}{} may still be {}", name_of(later), later.is_write ? "writes" : "reads",
                      name_of(earlier), is_host ? "" : " in another stream", earlier.is_write ? "writing" : "reading"),
      .kernel = later.kernel.empty() ? earlier.kernel : later.kernel,
      .notes = {fmt::format("first at byte {} of {}", address - allocation.address,
                            allocation.variable.empty() ? fmt::format("an allocation of {} bytes", allocation.bytes)
                                                        : ptx::readable_name(allocation.variable))},
      .help = is_host ? "wait first, with cudaDeviceSynchronize or cudaStreamSynchronize"
                      : "use one stream for both, or order them with cudaEventRecord and cudaStreamWaitEvent, or an "
                        "edge of the graph",
      .key = "stream-race" + earlier.queued_at.key() + earlier.kernel + "," + later.queued_at.key() + later.kernel};
  add_locations(finding, later, address);
  add_locations(finding, earlier, address);
  sink_(finding);
}

}  // namespace anywarp::check::host
