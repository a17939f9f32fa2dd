// Which steps of streams come before which.
//
// All host threads share one clock, which can hide a race and never invents one. Whatever is queued comes after what
// that knows, so the clocks of streams leave it out. While a graph runs, each chain of its nodes counts as a stream.
#pragma once

#include <deque>
#include <set>
#include <variant>

#include "check/host/clock.hpp"
#include "device/device.hpp"

namespace anywarp::check::host {

class StreamOrder {
 public:
  // Gives the new step's clock.
  const Clock& step_begins(const device::Stream& stream);
  void recorded(const device::Stream& stream, const device::Event& event);
  void stream_waits(const device::Stream& stream, const device::Event& event);

  void graph_begins(const device::Stream& stream);
  void node_begins(const device::Stream& stream, const device::Node& node);
  void graph_ends(const device::Stream& stream);

  // These are about the current step.
  bool has_programmatic_edge() const { return has_programmatic_edge_; }
  // `lets_through`: whether its dependent may start while the kernels that it overlaps itself are running.
  void step_is_kernel(bool lets_through);
  // Whether that is of a kernel which may still be running, if the step is a dependent launch that has not waited.
  bool step_may_overlap(Moment moment) const;
  // It has read a flag which that one has set.
  const Clock& step_heard(const Clock& other);

  void host_waited(const device::Stream& stream);
  void host_waited(const device::Event& event);
  void host_waited(const device::Context& context);
  void host_waited_for_all_but_last(const device::Stream& stream);
  void host_heard(const Clock& other);
  // It could learn of that in a way that does not show.
  void host_may_hear(const Clock& other) { host_at_most_.join(other); }
  // No later step or access will be held against an earlier one.
  void forget();

  const Clock& host() const { return host_; }
  const Clock& host_at_most() const { return host_at_most_; }

 private:
  // Of a stream, or of a node.
  struct Timeline {
    Clock clock, before_last_step;
    // The kernels that a dependent launch would overlap: in each chain, those from this moment on.
    std::vector<Moment> running_kernels;
    bool has_programmatic_edge = false;
    bool is_continued = false;  // A follower has taken its chain over.
  };

  struct RunningGraph {
    Clock start;
    std::map<const device::Node*, Timeline> nodes;
    Timeline* current = nullptr;
  };

  // The streams that have advanced since something last waited for them all.
  struct Unjoined {
    std::set<uint64_t> for_legacy, for_host;
  };

  Timeline& timeline_of(uint64_t stream);
  // What new work in the stream comes after.
  Timeline& catch_up(const device::Stream& stream);
  std::vector<const Clock*> take_clocks(std::set<uint64_t>& streams);

  std::map<uint64_t, Timeline> streams_;
  std::map<uint64_t, Clock> events_;
  std::map<uint64_t, std::deque<RunningGraph>> graphs_;  // By stream, the innermost last.
  std::map<uint64_t, Unjoined> contexts_;
  Clock host_{UINT64_MAX}, host_at_most_{UINT64_MAX - 1};
  Unawaited<std::monostate> steps_;

  uint64_t stream_ = 0;
  std::vector<Moment> overlapped_;
  bool has_programmatic_edge_ = false;
};

}  // namespace anywarp::check::host
