// Finds what is wrong in kernels: bad addresses, reads of unwritten memory, races, and misused barriers and masks.
#pragma once

#include <functional>
#include <memory>

#include "engine/launch.hpp"
#include "report/finding.hpp"

namespace anywarp::check {

using Sink = std::function<void(const report::Finding&)>;

// Memory that kernels may use, by its device address.
struct Allocation {
  uint64_t address = 0, bytes = 0;
  std::string variable;          // Its symbol, if it is a variable.
  bool is_written = false;       // All of it, from the start.
  bool is_host_visible = false;  // The host writes it unobserved.
  bool has_margins = false;      // Nothing lies in the megabyte on either side, and a kernel may overrun into that.
  report::Location site;
};

// The bytes of one allocation that a launch used in one way, for judging the order of streams.
struct Use {
  struct Range : engine::AddressRange {
    uint32_t line = 0;  // Index into `lines`.
  };

  bool is_write = false;
  bool is_atomic = false;
  bool is_early = false;      // Made by a block that had not yet waited for the launch ahead.
  std::vector<Range> ranges;  // Sorted and apart.
  std::shared_ptr<const std::vector<report::Location>> lines;
};

struct LaunchSummary {
  std::vector<Use> uses;
  bool used_null_pointer = false;
  bool signals_host = false;  // It ran a fence of system scope, so the host may wait for a flag in place of the stream.
};

// `count` runs of `bytes` that start `pitch` apart.
struct Rows {
  uint64_t address = 0, bytes = 0, count = 1, pitch = 0;
};

// Thread safe, but only one kernel may run at a time.
class Checker {
 public:
  // Gets each finding as soon as it is made, and the count of its repeats when the launch ends.
  explicit Checker(Sink sink);
  ~Checker();

  // Overruns are told from uses of a neighbour only if allocations lie well apart and addresses are not used again.
  void allocated(Allocation allocation);
  void freed(uint64_t address, report::Location site);

  // When a fill or a copy takes effect. Addresses in no allocation are the host's, and a range ends with its
  // allocation.
  void written(uint64_t address, uint64_t bytes);
  void copied(uint64_t to, uint64_t from, uint64_t bytes, const report::Location& site);
  // For an array of a library call. False if the call must not go on.
  bool used_by_library(const Rows& array, bool reads, bool writes, const report::Location& site);

  // Serves one launch, in place of interpreter::prepare. `done` is called when it has run.
  std::unique_ptr<engine::Executable> prepare(int device, report::Location launch_site,
                                              std::function<void(LaunchSummary)> done);

  // These two concern what kernels got from malloc.
  void forget_heap(int device);
  void report_heap_leaks();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace anywarp::check
