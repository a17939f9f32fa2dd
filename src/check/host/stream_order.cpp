#include "check/host/stream_order.hpp"

#include <algorithm>
#include <utility>

#include "device/streams/graph.hpp"

namespace anywarp::check::host {
namespace {

void join(std::map<uint64_t, uint64_t>& into, const std::map<uint64_t, uint64_t>& other) {
  for (const auto& [chain, step] : other) into[chain] = std::max(into[chain], step);
}

}  // namespace

bool StreamOrder::knows(const Clock& clock, Moment moment) {
  const auto known = clock.find(moment.chain);
  return known != clock.end() && known->second >= moment.step;
}

// What all new work in the stream comes after.
StreamOrder::Clock& StreamOrder::catch_up(const device::Stream& stream) {
  Clock& clock = streams_[stream.id];
  join(clock, host_);
  if (stream.is_legacy) join(clock, contexts_[stream.context.id].blocking);
  if (stream.waits_for_legacy()) join(clock, contexts_[stream.context.id].legacy);
  return clock;
}

void StreamOrder::publish(const device::Stream& stream) {
  ContextClocks& clocks = contexts_[stream.context.id];
  const Clock& clock = streams_[stream.id];
  join(clocks.all, clock);
  if (stream.is_legacy) join(clocks.legacy, clock);
  if (stream.waits_for_legacy()) join(clocks.blocking, clock);
}

void StreamOrder::step_begins(const device::Stream& stream) {
  const auto graph = graphs_.find(stream.id);
  now_ = {graph != graphs_.end() && graph->second.current ? graph->second.current->chain : stream.id, now_.step + 1};
  Clock& clock = catch_up(stream);
  clock[now_.chain] = now_.step;
  step_ = clock;
  publish(stream);
}

void StreamOrder::recorded(const device::Stream& stream, const device::Event& event) {
  events_[event.id] = catch_up(stream);
  publish(stream);
}

void StreamOrder::stream_waits(const device::Stream& stream, const device::Event& event) {
  join(catch_up(stream), events_[event.id]);
  publish(stream);
}

void StreamOrder::graph_begins(const device::Stream& stream) {
  const Clock& start = catch_up(stream);
  graphs_[stream.id] = {start, start};
}

void StreamOrder::end_node(RunningGraph& graph, const device::Stream& stream) {
  if (graph.current) join(graph.end, graph.current->clock = streams_[stream.id]);
}

void StreamOrder::node_begins(const device::Stream& stream, const device::Node& node) {
  RunningGraph& graph = graphs_[stream.id];
  end_node(graph, stream);
  graph.current = &graph.nodes[&node];
  Clock& clock = streams_[stream.id] = graph.start;
  for (const device::Edge& edge : node.dependencies) {
    NodeEnd& earlier = graph.nodes[edge.from];
    join(clock, earlier.clock);
    if (graph.current->chain == 0) graph.current->chain = std::exchange(earlier.chain, 0);
  }
  if (graph.current->chain == 0) graph.current->chain = node.id;
}

void StreamOrder::graph_ends(const device::Stream& stream) {
  RunningGraph& graph = graphs_[stream.id];
  end_node(graph, stream);
  streams_[stream.id] = std::move(graph.end);
  graphs_.erase(stream.id);
}

void StreamOrder::host_waited(const device::Stream& stream) {
  join(host_, stream.is_legacy ? catch_up(stream) : streams_[stream.id]);
}

void StreamOrder::host_waited(const device::Event& event) { join(host_, events_[event.id]); }

void StreamOrder::host_waited(const device::Context& context) { join(host_, contexts_[context.id].all); }

void StreamOrder::forget() {
  streams_.clear();
  events_.clear();
  contexts_.clear();
  host_.clear();
}

}  // namespace anywarp::check::host
