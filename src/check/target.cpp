#include "check/target.hpp"

#include <fmt/core.h>

#include "check/array_names.hpp"

namespace anywarp::check {

int64_t Target::offset_of(uint64_t address) const {
  const uint64_t offset = address - region->allocation.address;
  return is_shared ? static_cast<int32_t>(offset) : static_cast<int64_t>(offset);
}

unsigned Target::element_bytes(unsigned access_bytes) const {
  const auto array = array_name(region->allocation.address);
  return array && array->element_bytes != 0 ? array->element_bytes : access_bytes;
}

std::string Target::name_element(uint64_t address, unsigned access_bytes) const {
  const unsigned bytes = element_bytes(access_bytes);
  const int64_t offset = offset_of(address);
  const int64_t index = (offset - (offset < 0 ? bytes - 1 : 0)) / bytes;
  if (const auto array = array_name(region->allocation.address)) return array->element(index);
  if (region->allocation.variable.empty()) return fmt::format("element {} of {}", index, region->name());
  const std::string name = short_name(region->allocation.variable);
  return index == 0 && bytes == region->allocation.bytes ? name : fmt::format("{}[{}]", name, index);
}

const char* Event::verb() const {
  return is_load() ? "read" : access.kind == interpreter::Access::Kind::store ? "written" : "updated atomically";
}

report::Location Event::locate(const Reporter& reporter, unsigned lane) const {
  return reporter.locate(site, fmt::format("{} by {}", verb(), reporter.name_thread(step.block, thread(lane))));
}

}  // namespace anywarp::check
