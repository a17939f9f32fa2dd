// Which steps of streams come before which.
//
// Each stream, each event and the host have a vector clock. All host threads share one, which can hide a race and never
// invents one. While a graph runs, each chain of its nodes counts as a stream.
#pragma once

#include <map>

#include "device/device.hpp"

namespace anywarp::check::host {

class StreamOrder {
 public:
  struct Moment {
    uint64_t chain = 0, step = 0;
  };

  void step_begins(const device::Stream& stream);
  void recorded(const device::Stream& stream, const device::Event& event);
  void stream_waits(const device::Stream& stream, const device::Event& event);

  void graph_begins(const device::Stream& stream);
  void node_begins(const device::Stream& stream, const device::Node& node);
  void graph_ends(const device::Stream& stream);

  void host_waited(const device::Stream& stream);
  void host_waited(const device::Event& event);
  void host_waited(const device::Context& context);
  // Once nothing asks about earlier steps.
  void forget();

  Moment now() const { return now_; }
  bool precedes_step(Moment moment) const { return knows(step_, moment); }
  bool precedes_host(Moment moment) const { return knows(host_, moment); }

 private:
  using Clock = std::map<uint64_t, uint64_t>;  // The latest step known of each chain.

  struct ContextClocks {
    Clock legacy, blocking, all;
  };

  struct NodeEnd {
    Clock clock;
    uint64_t chain = 0;  // 0 once a follower has taken it over.
  };

  struct RunningGraph {
    Clock start, end;
    std::map<const device::Node*, NodeEnd> nodes;
    NodeEnd* current = nullptr;
  };

  static bool knows(const Clock& clock, Moment moment);
  Clock& catch_up(const device::Stream& stream);
  void publish(const device::Stream& stream);
  void end_node(RunningGraph& graph, const device::Stream& stream);

  std::map<uint64_t, Clock> streams_, events_;
  std::map<uint64_t, RunningGraph> graphs_;  // By stream.
  std::map<uint64_t, ContextClocks> contexts_;
  Clock host_, step_;
  Moment now_;
};

}  // namespace anywarp::check::host
