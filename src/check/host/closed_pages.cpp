#include "check/host/closed_pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <utility>

#include "anywarp/api/memory.h"
#include "device/kernels/managed_section.hpp"

namespace anywarp::check::host {

bool can_close_to_host(const device::Allocation& allocation) {
  if (allocation.kind == device::MemoryKind::device || device::address_space().bias == 0) return false;
  return !allocation.is_adopted || device::is_mirrored_variable(allocation.address);
}

bool can_close_registered(const device::Allocation& allocation) {
  return allocation.kind == device::MemoryKind::registered && !(allocation.flags & cudaHostRegisterReadOnly) &&
         device::address_space().bias != 0;
}

std::vector<engine::AddressRange> runs_of(const Use& use) {
  std::vector<engine::AddressRange> runs;
  for (const Use::Range& range : use.ranges) {
    if (runs.empty() || runs.back().end < range.begin) runs.push_back({range.begin, range.end});
    runs.back().end = range.end;
  }
  return runs;
}

engine::AddressRange pages_around(engine::AddressRange range) {
  return {range.begin / getpagesize() * getpagesize(), device::round_up(range.end, getpagesize())};
}

engine::AddressRange pages_within(engine::AddressRange range) {
  return {device::round_up(range.begin, getpagesize()), range.end / getpagesize() * getpagesize()};
}

void protect_host_pages(engine::AddressRange range, int protection) {
  const auto [begin, end] = pages_around(range);
  if (begin < end) mprotect(reinterpret_cast<void*>(begin), end - begin, protection);
}

void ClosedPages::count(engine::AddressRange pages, bool is_write, int change) {
  // A new hold also closes a page that was left open after a finding.
  bool must_protect = change > 0;
  holds_.edit(pages, [&](Holds& holds) {
    must_protect |= ((is_write ? holds.writers : holds.readers) += change) <= 0;
    return holds.readers > 0 || holds.writers > 0;
  });
  if (must_protect) close_again(pages);
}

void ClosedPages::forget(engine::AddressRange pages, bool opens) {
  if (pages.begin >= pages.end) return;
  holds_.visit(pages, [&](engine::AddressRange piece, const Holds&) {
    if (opens) protect_host_pages(piece, PROT_READ | PROT_WRITE);
  });
  holds_.erase(pages);
}

bool ClosedPages::is_held(uint64_t address) const {
  bool is_there = false;
  holds_.visit({address, address + 1}, [&](engine::AddressRange, const Holds&) { is_there = true; });
  return is_there;
}

void ClosedPages::close_again(engine::AddressRange pages) {
  constexpr int open = PROT_READ | PROT_WRITE;
  if (!opened_for_step_.empty()) return protect_host_pages(opened_for_step_.emplace_back(pages), open);
  // Neighbours that are to be alike take one call.
  engine::AddressRange run{pages.begin, pages.begin};
  int protection = open;
  const auto extend = [&](uint64_t end, int wanted) {
    if (end == run.end) return;
    if (wanted != protection) {
      protect_host_pages(run, std::exchange(protection, wanted));
      run.begin = run.end;
    }
    run.end = end;
  };
  holds_.visit(pages, [&](engine::AddressRange piece, const Holds& holds) {
    extend(piece.begin, open);
    extend(piece.end, holds.writers > 0 ? PROT_NONE : PROT_READ);
  });
  extend(pages.end, open);
  protect_host_pages(run, protection);
}

void ClosedPages::open_for_step(engine::AddressRange range) {
  const size_t first = opened_for_step_.size();
  holds_.visit(pages_around(range), [&](engine::AddressRange piece, const Holds&) {
    if (opened_for_step_.size() > first && opened_for_step_.back().end == piece.begin) {
      opened_for_step_.back().end = piece.end;
    } else {
      opened_for_step_.push_back(piece);
    }
  });
  for (const engine::AddressRange pages : std::span(opened_for_step_).subspan(first))
    protect_host_pages(pages, PROT_READ | PROT_WRITE);
}

void ClosedPages::step_ended() {
  for (const engine::AddressRange pages : std::exchange(opened_for_step_, {})) close_again(pages);
}

}  // namespace anywarp::check::host
