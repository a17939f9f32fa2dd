// Something that `anywarp check` found wrong with a program.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace anywarp::report {

struct Line {
  std::string file;
  uint32_t line = 0;

  bool operator==(const Line&) const = default;
};

struct Location {
  std::string file;  // Empty if it is not known.
  uint32_t line = 0;
  std::string label;  // "written by thread (31,0,0)"
  // Host code has no file and line yet, but return addresses, innermost first, as "OBJECT_PATH 0xOFFSET".
  // The lines of a Python program follow them, as "PATH :LINE".
  std::vector<std::string> host_frames;
  // Of device code, innermost first. In the log, each becomes a location of its own.
  std::vector<Line> callers;
};

struct Finding {
  std::string kind;  // "out-of-bounds", "race", ...
  bool is_error = true;
  std::string message;
  std::string kernel;  // Demangled. Empty if none is involved.
  std::vector<Location> locations;
  std::vector<std::string> notes;
  std::string help;
  // A later finding with the same key is a repeat, and adds its count to the first.
  std::string key;
  uint64_t count = 1;
  // It stands only if the source shows that the result of the call at its first location is thrown away.
  bool needs_discarded_result = false;
  bool is_gap = false;
  // The same for one mistake in several instances of a template.
  std::string family;
};

using Sink = std::function<void(const Finding&)>;

// Something to say about the check itself, which travels like a finding without a kind.
inline Finding remark(const std::string& message) { return {.message = message, .key = "remark " + message}; }

// Why a part of the run was not judged. Stored reports name these, so none is ever renamed.
namespace gap_kinds {
constexpr const char* unsupported = "unsupported";
constexpr const char* device_failed = "device-failed";
constexpr const char* interrupted = "interrupted";
constexpr const char* unfinished = "unfinished";
constexpr const char* nothing_ran = "nothing-ran";
constexpr const char* limit = "limit";
}  // namespace gap_kinds

// Such a part, which travels like a finding too.
inline Finding gap(const char* kind, const std::string& message) {
  return {.kind = kind, .is_error = false, .message = message, .key = "gap " + message, .is_gap = true};
}

// All that a check has to say.
struct Verdict {
  std::vector<Finding> findings, gaps;
  std::vector<std::string> remarks;
};

// For the name of a kernel, which templates can make fill a screen. One of Thrust, CUB or Kokkos goes by the lambda or
// functor of the user's that it runs.
std::string abridged(const std::string& name);

// Tells one place from another, alike in every run.
inline std::string key_of(const Location& location) {
  std::string key = location.file + ':' + std::to_string(location.line);
  for (const std::string& frame : location.host_frames) key += ' ' + frame;
  for (const Line& caller : location.callers) key += ' ' + caller.file + ':' + std::to_string(caller.line);
  return key;
}

}  // namespace anywarp::report
