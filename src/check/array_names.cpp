#include "check/array_names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <mutex>
#include <unordered_map>
#include <unordered_set>

namespace anywarp::check {
namespace {

constinit std::mutex array_names_mutex;

auto& array_names() {
  static auto& names = *new std::unordered_map<uint64_t, ArrayName>;
  return names;
}

auto& triton_kernels() {
  static auto& entries = *new std::unordered_set<std::string>;
  return entries;
}

}  // namespace

std::string ArrayName::whole() const {
  const std::string array = element_bytes == 0 ? noun
                                               : fmt::format("{} of shape ({}{})", noun, fmt::join(shape, ", "),
                                                             shape.size() == 1 ? "," : "");
  return argument.empty() ? array : fmt::format("{} ({})", argument, array);
}

std::string ArrayName::element(int64_t index) const {
  std::vector<int64_t> indices(shape.size());
  int64_t rest = index;
  for (size_t axes = shape.size(); axes > 0 && shape[axes - 1] > 0; --axes) {
    indices[axes - 1] = rest % shape[axes - 1];
    rest /= shape[axes - 1];
  }
  if (!is_row_major || shape.size() < 2 || index < 0 || rest != 0)
    return fmt::format("element {} of {}", index, whole());
  return fmt::format("element [{}] of {}", fmt::join(indices, ", "), whole());
}

void name_array(uint64_t address, ArrayName name) {
  const std::lock_guard lock(array_names_mutex);
  array_names()[address] = std::move(name);
}

void forget_array(uint64_t address) {
  const std::lock_guard lock(array_names_mutex);
  array_names().erase(address);
}

std::optional<ArrayName> array_name(uint64_t address) {
  const std::lock_guard lock(array_names_mutex);
  const auto found = array_names().find(address);
  return found == array_names().end() ? std::nullopt : std::optional(found->second);
}

void note_triton_kernel(const std::string& entry) {
  const std::lock_guard lock(array_names_mutex);
  triton_kernels().insert(entry);
}

bool is_triton_kernel(const std::string& entry) {
  const std::lock_guard lock(array_names_mutex);
  return triton_kernels().contains(entry);
}

}  // namespace anywarp::check
