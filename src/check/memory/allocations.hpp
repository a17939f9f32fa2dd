// All memory that kernels may use or once could.
#pragma once

#include <map>
#include <mutex>

#include "check/checker.hpp"
#include "check/memory/written_bytes.hpp"

namespace anywarp::check {

// What the stores of kernels show about an allocation's elements.
struct Stores {
  unsigned widest_scalar = 0;
  unsigned latest_bytes = 0;
  uint64_t latest_threads = 0;  // Of that launch.
  uint64_t latest_total = 0;    // The bytes that it wrote.
};

struct Region {
  Allocation allocation;
  std::unique_ptr<WrittenBytes> written;  // Null once it is freed.
  report::Location freed_at;
  Stores stores;
  uint64_t written_until = 0;           // An address. All before it is written, so those bits need no look.
  std::vector<bool> pages_seen_in_use;  // Of host-visible memory.

  bool holds(uint64_t address, uint64_t bytes) const {
    return address - allocation.address <= allocation.bytes &&
           bytes <= allocation.bytes - (address - allocation.address);
  }
  // A multiple of the widest access, so that an aligned one never straddles the words of `written`.
  uint64_t shadow_start() const { return allocation.address / 32 * 32; }
  // "counts (40 bytes)" or "an allocation of 400 bytes".
  std::string name() const;
  // Adds where it was allocated, if it was.
  void add_origin(report::Finding& finding) const;

  void mark_written(uint64_t address, uint64_t bytes);
  // The host's writes show only by the page: one that anything has touched is taken to be written.
  void note_host_writes();
  void trust_host();
  void advance_written_until();
};

using RegionPtr = std::shared_ptr<Region>;

class Allocations {
 public:
  void add(Allocation allocation);
  void free(uint64_t address, report::Location site);

  // Null unless it is in use.
  RegionPtr holding(uint64_t address);
  // The region that holds the address, or else the nearest, unless that is too far away to have been meant.
  RegionPtr near(uint64_t address);

 private:
  std::mutex mutex_;
  std::map<uint64_t, RegionPtr> regions_;
  std::deque<uint64_t> freed_;
};

// The last part of a demangled name: "tile" for a kernel's shared variable.
std::string short_name(std::string_view symbol);

}  // namespace anywarp::check
