#pragma once

#include <vector>

#include "check/host/script_lines.hpp"
#include "report/finding.hpp"

namespace anywarp::check::host {

// Where the program is, as return addresses: cheap to take, since most are never shown.
struct HostStack {
  // From `instruction` outwards, if it is given.
  static HostStack here(uint64_t instruction = 0);

  report::Location location(std::string label) const;
  // Tells one place of the program from another.
  std::string key() const;
  auto operator<=>(const HostStack&) const = default;

  std::vector<void*> frames;
  std::vector<ScriptLine> script;
};

}  // namespace anywarp::check::host
