// The array or allocation that an access falls in.
#pragma once

#include "check/allocations.hpp"
#include "check/reporter.hpp"
#include "check/traits.hpp"

namespace anywarp::check {

struct Target {
  RegionPtr region;  // Shared and local variables are described like global ones, but have no shadow of their own.
  bool is_shared = false;
  bool is_dynamic = false;

  int64_t offset_of(uint64_t address) const;
  // The size of the elements that a framework has said it holds, or else that of the access.
  unsigned element_bytes(unsigned access_bytes) const;
  // "tile[31]" or "element 31 of an allocation of 400 bytes", counting in those.
  std::string name_element(uint64_t address, unsigned access_bytes) const;
};

// One instruction's access, and what all checks need to know of it.
struct Event {
  const interpreter::Step& step;
  const interpreter::Access& access;
  const Traits& traits;
  Site site;

  unsigned thread(unsigned lane) const { return step.warp * ptx::warp_size + lane; }
  bool is_load() const { return access.kind == interpreter::Access::Kind::load; }
  const char* verb() const;  // "read"
  // "read by thread ..." at its line.
  report::Location locate(const Reporter& reporter, unsigned lane) const;
};

}  // namespace anywarp::check
