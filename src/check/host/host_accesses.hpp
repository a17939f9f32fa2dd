// Host code that touches device memory, or managed or pinned memory that is freed or outside its allocation.
#pragma once

#include "check/host/lifetimes.hpp"

namespace anywarp::check::host {

// Whether the device has a view of its own, so that the host's can be closed.
bool can_close_to_host(const device::Allocation& allocation);
// For all pages that the range touches.
void protect_host_pages(engine::AddressRange range, int protection);

class HostAccesses {
 public:
  HostAccesses(const Lifetimes& lifetimes, report::Sink sink) : lifetimes_(lifetimes), sink_(std::move(sink)) {}

  void allocated(const device::Allocation& allocation);
  void freed(const device::Allocation& allocation);
  // True if the access may be tried again.
  bool faulted(uint64_t address, bool is_write, const HostStack& site) const;

 private:
  void close(engine::AddressRange range);

  const Lifetimes& lifetimes_;
  report::Sink sink_;
  std::deque<engine::AddressRange> closed_;
};

}  // namespace anywarp::check::host
