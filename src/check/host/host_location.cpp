#include "check/host/host_location.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/core.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

namespace anywarp::check::host {
namespace {

struct Search {
  uint64_t address;
  const char* path = nullptr;
  uint64_t load_bias = 0;
};

// Not dladdr, which also searches all of the object's symbols.
Search find_object(const void* address) {
  Search search{reinterpret_cast<uint64_t>(address)};
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t, void* data) {
        auto& wanted = *static_cast<Search*>(data);
        for (int index = 0; index < object->dlpi_phnum; ++index) {
          const auto& segment = object->dlpi_phdr[index];
          if (segment.p_type != PT_LOAD || wanted.address - object->dlpi_addr - segment.p_vaddr >= segment.p_memsz)
            continue;
          wanted = {wanted.address, object->dlpi_name, object->dlpi_addr};
          return 1;
        }
        return 0;
      },
      &search);
  return search;
}

const char* executable_path() {
  static std::array<char, PATH_MAX> path{};
  [[maybe_unused]] static const auto length = readlink("/proc/self/exe", path.data(), path.size() - 1);
  return path.data();
}

}  // namespace

HostStack HostStack::here(uint64_t instruction) {
  std::array<void*, 48> all{};
  auto *first = all.begin(), *end = first + backtrace(all.data(), all.size());
  if (instruction != 0) {
    first = std::find(first, end, reinterpret_cast<void*>(instruction));
    if (first == end) end = (first = all.begin()) + 1;
    *first = reinterpret_cast<void*>(instruction + 1);  // As if it were a return address.
  }
  return {std::vector<void*>(first, end), instruction == 0 ? script_lines() : std::vector<ScriptLine>{}};
}

report::Location HostStack::location(std::string label) const {
  report::Location result{.label = std::move(label)};
  const char* own_path = find_object(reinterpret_cast<void*>(&find_object)).path;
  for (const void* frame : frames) {
    const auto [address, path, load_bias] = find_object(frame);
    if (!path || path == own_path) continue;
    result.host_frames.push_back(
        fmt::format("{} {:#x}", *path != '\0' ? path : executable_path(), address - load_bias));
  }
  for (const auto& [file, line] : script) result.host_frames.push_back(fmt::format("{} :{}", *file, line));
  return result;
}

std::string HostStack::key() const {
  std::string text;
  for (const std::string& frame : location("").host_frames) text += frame.substr(frame.rfind(' '));
  return text;
}

}  // namespace anywarp::check::host
