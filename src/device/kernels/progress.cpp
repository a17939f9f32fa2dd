#include "device/kernels/progress.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "device/scheduling/threads.hpp"
#include "device/settings.hpp"
#include "report/finding.hpp"

namespace anywarp::device {
namespace {

struct Launches {
  struct Running {
    const std::string& kernel;
    const engine::BlockQueue& queue;
    uint64_t blocks;
  };

  std::mutex mutex;
  std::map<uint64_t, Running> running;
  uint64_t count = 0, told_count = 0;
};

Launches& all_launches() {
  static auto& instance = *new Launches;
  return instance;
}

// Empty while the device is idle, as when the program waits for its user.
std::string describe_progress() {
  Launches& all = all_launches();
  const std::lock_guard lock(all.mutex);
  const bool has_news = std::exchange(all.told_count, all.count) != all.count;
  if (all.running.empty()) return has_news ? fmt::format("launch {} has ended", all.count) : "";
  const auto& [number, launch] = *all.running.begin();
  return fmt::format("launch {} has started {}% of its blocks, in {}", number,
                     100 - 100 * launch.queue.left() / launch.blocks, report::abridged(launch.kernel));
}

void tell_progress() {
  using std::chrono::seconds;
  for (seconds passed{0}, pause{3};; pause = std::min(passed, seconds{30})) {
    std::this_thread::sleep_for(pause);
    passed += pause;
    const std::string state = describe_progress();
    const int terminal = state.empty() ? -1 : open(settings().progress_terminal, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    if (terminal < 0) continue;
    const std::string line = fmt::format("anywarp: after {} s, {}\n", passed.count(), state);
    [[maybe_unused]] const auto written = isatty(terminal) ? write(terminal, line.data(), line.size()) : 0;
    close(terminal);
  }
}

}  // namespace

Progress::Progress(const std::string& kernel, const engine::BlockQueue& blocks) {
  Launches& all = all_launches();
  const std::lock_guard lock(all.mutex);
  if (all.count == 0) start_thread("anywarp-watch", tell_progress);
  all.running.emplace(number_ = ++all.count, Launches::Running{kernel, blocks, blocks.left()});
}

Progress::~Progress() {
  const std::lock_guard lock(all_launches().mutex);
  all_launches().running.erase(number_);
}

}  // namespace anywarp::device
