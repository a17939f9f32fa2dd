// Where the program made and freed its allocations.
#pragma once

#include <deque>
#include <map>

#include "check/host/host_location.hpp"
#include "device/memory/memory.hpp"

namespace anywarp::check::host {

struct Lifetime {
  uint64_t address = 0, bytes = 0;
  HostStack allocated_at;
  std::optional<HostStack> freed_at;

  // Where it was freed, if it was, and allocated.
  void add_locations(report::Finding& finding) const;
};

class Lifetimes {
 public:
  void allocated(const device::Allocation& allocation, const HostStack& site);
  void freed(uint64_t address, const HostStack& site);

  // The allocation that holds the address, or would with this many more bytes on either side. It may be freed.
  const Lifetime* find(uint64_t address, uint64_t margin = 0) const;
  const std::map<uint64_t, Lifetime>& by_address() const { return by_address_; }

 private:
  std::map<uint64_t, Lifetime> by_address_;
  std::deque<uint64_t> freed_;
};

}  // namespace anywarp::check::host
