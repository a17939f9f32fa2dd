// Decides, at each waypoint of a launch, which thread gdb is shown and which warps may go on.
//
// Threads run unseen until their stub has a breakpoint. While gdb steps one thread or waits for one, that is *sought*:
// the others pass their breakpoints, and are held for as long as it can do without them.
#pragma once

#include <functional>
#include <set>

#include "debug/stage.hpp"

namespace anywarp::debug {

// A kernel had no line to stop at, such as after a thread's last. So the host stops, when its launch returns.
inline std::atomic<bool> owes_stop = false;

class Guide {
 public:
  Guide(const engine::Launch& launch, const Tables& tables) : launch_(launch), tables_(tables) {}

  interpreter::Pace reaching(const interpreter::Step& waypoint);
  // In the culprit, or else in a thread that ran last. False if none has come to a waypoint.
  bool stop(std::optional<Thread> culprit, bool has_failed);

 private:
  struct Search {
    Thread thread;
    bool is_stepping = false;
    const std::byte* goal = nullptr;  // Where to stop one that has yet to start.
    // How often each warp has been held, by block and warp, since there was last any progress.
    std::map<Thread, unsigned> holds;
    std::set<Thread> under_way;  // The warps that had started before.
  };

  void leave(const interpreter::Step& waypoint);
  bool must_hold(const interpreter::Step& waypoint, const Position& position);
  // The sought thread's lane if it is in this warp, or else none.
  ptx::LaneMask sought_lane(const interpreter::Step& waypoint) const;
  ptx::LaneMask pursue(const interpreter::Step& waypoint, ptx::LaneMask arrivals);
  bool passes_filters(const std::byte* stub, unsigned thread) const;

  // These take threads of the block at hand, and return when the user lets the program go on.
  void show(unsigned thread, const std::function<void()>& play);
  void show(unsigned thread, Stage::Entrance entrance);
  void answer(unsigned thread, Answer answer);
  void heed_user(unsigned thread);
  void change_focus(unsigned thread);
  void seek(Thread thread, bool is_stepping, const std::byte* goal);
  void describe_thread(unsigned thread) const;

  const engine::Launch launch_;
  const Tables& tables_;
  Positions positions_{launch_, tables_};
  Stage stage_;
  BlockPositions* block_ = nullptr;  // At hand: it ran last, so its shared memory is in place.
  unsigned latest_thread_ = 0;
  const ptx::Kernel* kernel_ = nullptr;  // As it is run. The checker moves its shared variables.
  std::optional<Search> search_;
  std::vector<Row> rows_;
  bool has_failed_ = false;
};

}  // namespace anywarp::debug
