#include "ptx/spread.hpp"

namespace anywarp::ptx {

std::set<uint32_t> distinct_offsets(const Kernel& kernel) {
  std::set<uint32_t> offsets;
  for (const auto& [variable, offset] : kernel.shared_offsets) offsets.insert(offset);
  return offsets;
}

Kernel spread_shared_variables(const Kernel& kernel, uint32_t gap) {
  const std::set<uint32_t> offsets = distinct_offsets(kernel);
  // Programs count on an array's being aligned for vectors, which depends on the order that their compiler chose.
  const auto moved = [&](uint32_t offset) {
    const uint32_t later =
        offset + gap * static_cast<uint32_t>(std::distance(offsets.begin(), offsets.lower_bound(offset)));
    return gap == 0 ? later : later / 16 * 16;
  };
  Kernel spread = kernel;
  for (auto& [variable, offset] : spread.shared_offsets) offset = moved(offset);
  spread.dynamic_shared_offset = moved(kernel.dynamic_shared_offset);
  return spread;
}

}  // namespace anywarp::ptx
