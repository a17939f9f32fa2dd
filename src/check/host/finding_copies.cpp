#include "check/host/finding_copies.hpp"

#include <cerrno>
#include <mutex>
#include <optional>

#include "report/log.hpp"

namespace anywarp::check {
namespace {

struct FindingCopies {
  std::mutex mutex;
  std::string file;
  std::optional<report::Log> log;
};

FindingCopies& finding_copies() {
  static auto& instance = *new FindingCopies;
  return instance;
}

}  // namespace

void copy_findings_to(std::string file) {
  FindingCopies& copies = finding_copies();
  const std::lock_guard lock(copies.mutex);
  if (copies.log) copies.log->close();
  copies.log.reset();
  copies.file = std::move(file);
}

void copy_finding(const report::Finding& finding) {
  FindingCopies& copies = finding_copies();
  const std::lock_guard lock(copies.mutex);
  if (copies.file.empty() || finding.kind.empty()) return;
  if (!copies.log) copies.log.emplace(copies.file, program_invocation_short_name);
  copies.log->add(finding);
}

}  // namespace anywarp::check
