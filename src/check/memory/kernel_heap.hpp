// malloc and free in kernels. Each block becomes an allocation with a gap behind it, and is used again late.
#pragma once

#include "check/memory/allocations.hpp"
#include "check/run/reporter.hpp"

namespace anywarp::check {

// Of one device.
class KernelHeap {
 public:
  struct Call {
    Allocations& allocations;
    Reporter& reporter;
    const Site& site;
    const engine::ThreadId& caller;
  };

  uint64_t allocate(const Call& call, uint64_t bytes);
  void free(const Call& call, uint64_t address);

  // Null unless a block in use starts there.
  RegionPtr find(uint64_t address) const { return blocks_.contains(address) ? blocks_.at(address) : nullptr; }

  // When the device is reset.
  void forget(Allocations& allocations);
  void report_leaks(const Sink& sink) const;

 private:
  void shrink_quarantine(const Call& call, uint64_t most_bytes);

  std::map<uint64_t, RegionPtr> blocks_;
  std::deque<engine::AddressRange> quarantine_;
  uint64_t quarantined_bytes_ = 0;
  bool has_reused_ = false;
};

}  // namespace anywarp::check
