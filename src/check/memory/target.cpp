#include "check/memory/target.hpp"

#include <fmt/core.h>

#include "check/array_names.hpp"

namespace anywarp::check {

int64_t Target::offset_of(uint64_t address) const {
  const uint64_t offset = address - region->allocation.address;
  return space == ptx::Space::shared ? static_cast<int32_t>(offset) : static_cast<int64_t>(offset);
}

unsigned Target::element_bytes(unsigned access_bytes) const {
  const auto array = array_name(begin);
  return array && array->element_bytes != 0 ? array->element_bytes : access_bytes;
}

std::string Target::name_element(uint64_t address, unsigned access_bytes) const {
  const unsigned unit = element_bytes(access_bytes);
  const int64_t offset = offset_of(address);
  const int64_t index = (offset - (offset < 0 ? unit - 1 : 0)) / unit;
  if (const auto array = array_name(begin)) return array->element(index);
  if (region->allocation.variable.empty()) return fmt::format("element {} of {}", index, region->name());
  const std::string name = short_name(region->allocation.variable);
  return index == 0 && unit == region->allocation.bytes ? name : fmt::format("{}[{}]", name, index);
}

}  // namespace anywarp::check
