#include "cli/watched_run.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "compiler/host/process.hpp"

namespace anywarp::cli {

using namespace compiler;
using report::Finding;

// Their own standard error may be a test runner's pipe.
void offer_progress() {
  setenv("ANYWARP_CHECK_PROGRESS", isatty(STDERR_FILENO) ? fmt::format("/proc/{}/fd/2", getpid()).c_str() : "", 1);
}

std::vector<Finding> take_interruption(int status) {
  const int received = forget_interruption();
  // A program may take the user's signals for its own ends.
  const int signal = received != 0 && received != SIGUSR1 && received != SIGUSR2 ? received : status - 128;
  if (signal != SIGHUP && signal != SIGINT && signal != SIGQUIT && signal != SIGTERM && signal != SIGKILL) return {};
  return {report::gap(report::gap_kinds::interrupted,
                      fmt::format("the run was interrupted by signal {} ({})", signal, strsignal(signal)))};
}

Finding not_ended_yet() {
  return report::gap(report::gap_kinds::unfinished,
                     "the run has not ended: the program did not build or start, or anywarp was stopped");
}

Finding nothing_ran(std::string_view deed) {
  return report::gap(report::gap_kinds::nothing_ran,
                     fmt::format("nothing was {}, since no program that anywarp built called CUDA", deed));
}

}  // namespace anywarp::cli
