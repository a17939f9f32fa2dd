// The array or allocation that an access falls in.
#pragma once

#include "check/memory/allocations.hpp"
#include "check/memory/runs.hpp"

namespace anywarp::check {

struct Target {
  Target(RegionPtr region, ptx::Space space)
      : region(std::move(region)),
        space(space),
        begin(this->region->allocation.address),
        bytes(this->region->allocation.bytes) {}

  bool holds(const Runs& runs) const {
    return runs.least >= begin && runs.most - begin < bytes && runs.bytes <= bytes - (runs.most - begin);
  }
  int64_t offset_of(uint64_t address) const;
  // The size of the elements that a framework has said it holds, or else that of the access.
  unsigned element_bytes(unsigned access_bytes) const;
  // "tile[31]" or "element 31 of an allocation of 400 bytes", counting in those.
  std::string name_element(uint64_t address, unsigned access_bytes) const;

  RegionPtr region;  // Shared and local variables are described like global ones, but have no bits of their own.
  ptx::Space space;
  uint64_t begin, bytes;  // None once a kernel has freed it.
  unsigned number = 0;    // Among the shared variables.
  bool is_dynamic = false;
  bool is_printed = false;  // It holds the arguments of printf.
  mutable Stores stores;    // Of this worker.
};

}  // namespace anywarp::check
