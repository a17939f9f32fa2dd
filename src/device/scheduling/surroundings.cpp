#include "device/scheduling/surroundings.hpp"
#include "device/memory/sharing.hpp"

#include <thread>
#include <utility>

#include "device/api_lock.hpp"
#include "device/scheduling/host_threads.hpp"
#include "device/scheduling/standstill.hpp"

namespace anywarp::device {
namespace {

using namespace std::chrono_literals;
using engine::Standing;

// Blocks that may be at work are reported this much more often when they are counting than when they are busy.
constexpr unsigned weight_of_busy_report = 256;
// An observer sees less of a launch that is overtaken, so it has to be in doubt for long.
constexpr unsigned doubt_before_overtaking = 64 * weight_of_busy_report;

// A wait is drawn out by a sixteenth at most.
void pause_after(Clock::duration waited) {
  waited < 2ms ? std::this_thread::yield() : std::this_thread::sleep_for(std::min<Clock::duration>(waited / 16, 1ms));
}

}  // namespace

Surroundings::Surroundings(Task& task, bool runs_alone, bool reaches_foreign_memory)
    : task_(task), runs_alone_(runs_alone), reaches_foreign_memory_(reaches_foreign_memory) {
  take_api_lock();
}

Surroundings::~Surroundings() {
  stop_waiting();
  if (holds_api_lock_) api_mutex.unlock();
}

// Until a launch is overtaken, its call holds the lock for it. The holder may be waiting for another task.
void Surroundings::take_api_lock() {
  if (!runs_alone_ || !task_.is_overtaken()) return;
  for (const Clock::time_point start = Clock::now(); !api_mutex.try_lock(); pause_after(Clock::now() - start))
    scheduler().make_room();
  holds_api_lock_ = true;
}

void Surroundings::stop_waiting() {
  if (std::exchange(waiting_since_, std::nullopt)) standstill().leave();
}

Surroundings::Outlook Surroundings::report(Standing standing, Outlook known) {
  const bool is_waiting = standing >= Standing::repeating;
  if (!is_waiting) stop_waiting();
  if (standing == Standing::working) return {};
  if (standing == Standing::counting && ++doubt_ % weight_of_busy_report != 0) return {};
  if (standing == Standing::busy) doubt_ += weight_of_busy_report;
  if (task_.is_observed && (is_waiting || doubt_ >= doubt_before_overtaking)) scheduler().overtake(task_);
  if (std::exchange(holds_api_lock_, false)) api_mutex.unlock();
  scheduler().make_room();

  Outlook outlook;
  if (is_waiting) {
    if (!waiting_since_) waiting_since_ = Clock::now();
    const bool is_stuck = standing == Standing::stuck || (standing == Standing::stuck_on_host_memory &&
                                                          !reaches_foreign_memory_ && !has_signal_handler());
    outlook = standstill().wait(is_stuck && !sharing::has_other_process() ? known.quiet_period : 0);
  }
  pause_after(waiting_since_ ? Clock::now() - *waiting_since_ : Clock::duration{});
  take_api_lock();
  return outlook;
}

}  // namespace anywarp::device
