#include "cli/host_places.hpp"

#include <algorithm>
#include <map>

#include "compiler/error.hpp"
#include "compiler/host/installation.hpp"
#include "compiler/host/process.hpp"
#include "report/formats.hpp"
#include "support/origin.hpp"

namespace anywarp::cli {
namespace {

using namespace compiler;
using Places = std::vector<report::Location>;

struct Frame {
  Places places;
  bool is_in_pool = false;
};
using Frames = std::map<std::string, Frame>;

constexpr std::string_view foreign_objects =
    "libanywarp_* libc.so* libstdc++.so* ld-linux* python python[23]* libpython* _ctypes.* libffi* libtorch* libc10*";

constexpr std::string_view foreign_packages = "*/cupy/*.so */cupy_backends/*.so */cuda/bindings/*.so */cuda/core/*.so";

bool is_script_line(const std::string& frame) { return frame[frame.rfind(' ') + 1] == ':'; }

// llvm-symbolizer answers each address with two lines for each inlined function, and then an empty one.
void symbolise(const std::string& object, const Words& frames, Frames& known) {
  Words command = {installation::symboliser(), "--no-debuginfod", "--obj=" + object};
  for (const std::string& frame : frames) {
    // The call lies before the address that it returns to.
    command.push_back(fmt::format("{:#x}", std::stoull(frame.substr(frame.rfind(' ') + 1), nullptr, 16) - 1));
  }
  const Words lines = split(run_tool(command).output, '\n');
  for (size_t at = 0, index = 0; at + 1 < lines.size() && index < frames.size(); ++at) {
    if (lines[at].empty()) {
      ++index;
      continue;
    }
    const std::string& function = lines[at];
    ++at;
    const std::string place = lines[at].substr(0, lines[at].rfind(':'));
    const size_t colon = place.rfind(':');
    const auto line = static_cast<uint32_t>(std::strtoul(place.c_str() + colon + 1, nullptr, 10));
    Frame& frame = known[frames[index]];
    const std::string file = place.substr(0, colon);
    const Origin origin = origin_of(file);
    frame.is_in_pool |= origin == Origin::cub ? file.ends_with("/util_allocator.cuh")
                                              : line == 0 && matches_any(function, "cub::*CachingDeviceAllocator::*");
    if (line != 0 && origin == Origin::user && !contains(function, "__device_stub__"))
      frame.places.push_back({file, line});
  }
}

Frames symbolise_all(const std::vector<report::Finding>& findings) {
  std::map<std::string, Words> frames_by_object;
  for (const report::Finding& finding : findings) {
    for (const report::Location& location : finding.locations) {
      for (const std::string& frame : location.host_frames)
        frames_by_object[frame.substr(0, frame.rfind(' '))].push_back(frame);
    }
  }
  Frames known;
  for (auto& [object, frames] : frames_by_object) {
    sort_unique(frames);
    if (is_script_line(frames[0])) {
      for (const std::string& frame : frames)
        known[frame].places = {{object, static_cast<uint32_t>(std::stoul(frame.substr(object.size() + 2)))}};
      continue;
    }
    const bool is_foreign =
        matches_any(fs::path(object).filename(), foreign_objects) || matches_any(object, foreign_packages);
    if (!is_foreign && fs::exists(object)) symbolise(object, frames, known);
  }
  return known;
}

// A global CachingDeviceAllocator is meant to keep its blocks until the process ends.
bool is_kept_by_pool(const report::Finding& finding, Frames& known) {
  if (finding.kind != "leak" || finding.locations.empty()) return false;
  return std::ranges::any_of(finding.locations[0].host_frames,
                             [&](const auto& frame) { return known[frame].is_in_pool; });
}

}  // namespace

void resolve_host_places(std::vector<report::Finding>& findings) {
  Frames known;
  try {
    known = symbolise_all(findings);
  } catch (const Interrupted&) {
    // `timeout` signals twice: its command, and then the whole process group.
    forget_interruption();
    known = symbolise_all(findings);
  }
  std::erase_if(findings, [&](const report::Finding& finding) { return is_kept_by_pool(finding, known); });
  for (report::Finding& finding : findings) {
    Places resolved;
    for (const report::Location& location : finding.locations) {
      Places chain;
      size_t native = 0;
      for (const std::string& frame : location.host_frames) {
        chain.insert(chain.end(), known[frame].places.begin(), known[frame].places.end());
        if (!is_script_line(frame)) native = chain.size();
      }
      // Of an extension, the call itself is enough beside the Python that led to it.
      if (native > 1 && native < chain.size())
        chain.erase(chain.begin() + 1, chain.begin() + static_cast<long>(native));
      // A helper's own line says little: its caller names the array.
      const size_t most_callers = resolved.empty() ? 2 : 1;
      chain.resize(std::clamp<size_t>(chain.size(), 1, 1 + most_callers), location);
      for (report::Location& caller : chain) caller.label = "called from here";
      chain[0].label = location.label;
      resolved.insert(resolved.end(), chain.begin(), chain.end());
    }
    finding.locations = std::move(resolved);
  }
}

}  // namespace anywarp::cli
