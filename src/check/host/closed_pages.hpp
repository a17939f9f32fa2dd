// The host's accesses are seen by closing pages to it.
#pragma once

#include "check/checker.hpp"
#include "check/host/interval_map.hpp"
#include "device/memory/memory.hpp"

namespace anywarp::check::host {

// Whether the device has a view of its own, so that the host's can be closed at any time.
bool can_close_to_host(const device::Allocation& allocation);
// Whether its pages can be closed between steps.
bool can_close_registered(const device::Allocation& allocation);

// The ranges, with those that touch joined.
std::vector<engine::AddressRange> runs_of(const Use& use);

engine::AddressRange pages_around(engine::AddressRange range);
// It is empty or inverted if there are none.
engine::AddressRange pages_within(engine::AddressRange range);

// For all pages that the range touches.
void protect_host_pages(engine::AddressRange range, int protection);

// Keeps the host from writing pages that queued work reads, and from using those that it writes.
class ClosedPages {
 public:
  void hold(engine::AddressRange pages, bool is_write) { count(pages, is_write, 1); }
  void release(engine::AddressRange pages, bool is_write) { count(pages, is_write, -1); }
  void forget(engine::AddressRange pages, bool opens);
  bool is_held(uint64_t address) const;
  void close_again(engine::AddressRange pages);

  // For a step that reaches them where the host does. Until it has ended, no page is closed.
  void open_for_step(engine::AddressRange range);
  void step_ended();

 private:
  struct Holds {
    int64_t readers = 0, writers = 0;
  };

  void count(engine::AddressRange pages, bool is_write, int change);

  IntervalMap<Holds> holds_;
  std::vector<engine::AddressRange> opened_for_step_;
};

}  // namespace anywarp::check::host
