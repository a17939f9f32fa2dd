#include "check/memory/library_calls.hpp"

#include <fmt/core.h>

namespace anywarp::check {

bool judge_library_array(Allocations& allocations, const Rows& array, bool reads, bool writes,
                         const report::Location& site, const Sink& sink) {
  const RegionPtr region = allocations.near(array.address);
  const uint64_t span = (array.count - 1) * array.pitch + array.bytes;
  const auto tell = [&](const char* kind, const std::string& what, const char* help) {
    report::Finding finding{.kind = kind,
                            .message = fmt::format("a library call {} {}", reads ? "reads" : "writes", what),
                            .locations = {site},
                            .help = help,
                            .key = kind + report::key_of(site)};
    if (region && !region->written) finding.locations.push_back(region->freed_at);
    if (region) region->add_origin(finding);
    sink(finding);
    return false;
  };
  if (!region)
    return tell("out-of-bounds", "memory that belongs to no device allocation",
                "its arrays must be in device memory, not the host's");
  if (!region->holds(array.address, span)) {
    const auto offset = static_cast<int64_t>(array.address - region->allocation.address);
    return tell("out-of-bounds", fmt::format("{} bytes at offset {} of {}", span, offset, region->name()),
                "check its sizes, strides and leading dimensions: cuBLAS stores matrices by columns");
  }
  if (!region->written) {
    return tell("use-after-free", region->name() + " after it was freed",
                "look for a copy of the pointer that was kept when the memory was freed");
  }
  region->note_host_writes();
  // A triangular or symmetric matrix need be only half written, but its corners on the diagonal are in either half.
  const uint64_t first = array.address - region->shadow_start();
  const auto is_written = [&](uint64_t offset) { return region->written->of_access(offset, 1) != 0; };
  if (reads && !region->allocation.is_written && !(is_written(first) && is_written(first + span - 1))) {
    tell("uninitialized", fmt::format("parts of {} that nothing wrote", region->name()),
         "new memory is not cleared: fill its inputs first, and its output too unless beta is 0");
  }
  for (uint64_t row = 0; writes && row < array.count; ++row)
    region->mark_written(array.address + row * array.pitch, array.bytes);
  return true;
}

}  // namespace anywarp::check
