#include "check/host/stream_order.hpp"

#include <algorithm>
#include <utility>

#include "device/streams/graph.hpp"

namespace anywarp::check::host {
namespace {

// The latest is the likeliest to hold all the others.
std::vector<const Clock*> latest_first(std::vector<const Clock*> clocks) {
  std::ranges::sort(clocks, std::greater{}, [](const Clock* clock) { return clock->tip().time; });
  return clocks;
}

bool is_programmatic(const device::Edge& edge) { return edge.data.type == cudaGraphDependencyTypeProgrammatic; }

}  // namespace

StreamOrder::Timeline& StreamOrder::timeline_of(uint64_t stream) {
  if (const auto graphs = graphs_.find(stream); graphs != graphs_.end() && graphs->second.back().current)
    return *graphs->second.back().current;
  return streams_.try_emplace(stream, Timeline{Clock(stream)}).first->second;
}

std::vector<const Clock*> StreamOrder::take_clocks(std::set<uint64_t>& streams) {
  std::vector<const Clock*> clocks;
  for (const uint64_t stream : std::exchange(streams, {})) clocks.push_back(&timeline_of(stream).clock);
  return latest_first(std::move(clocks));
}

StreamOrder::Timeline& StreamOrder::catch_up(const device::Stream& stream) {
  Timeline& timeline = timeline_of(stream.id);
  Unjoined& unjoined = contexts_[stream.context.id];
  unjoined.for_host.insert(stream.id);
  if (stream.waits_for_legacy()) unjoined.for_legacy.insert(stream.id);
  if (graphs_.contains(stream.id)) return timeline;
  if (stream.is_legacy) {
    for (const Clock* clock : take_clocks(unjoined.for_legacy)) timeline.clock.join(*clock);
  } else if (stream.waits_for_legacy()) {
    timeline.clock.join(timeline_of(stream.context.legacy_stream->id).clock);
  }
  return timeline;
}

const Clock& StreamOrder::step_begins(const device::Stream& stream) {
  Timeline& timeline = catch_up(stream);
  stream_ = stream.id;
  overlapped_ = std::exchange(timeline.running_kernels, {});
  has_programmatic_edge_ = std::exchange(timeline.has_programmatic_edge, false);
  timeline.before_last_step = timeline.clock;
  timeline.clock.tick();
  steps_.add(timeline.clock.tip(), {});
  return timeline.clock;
}

void StreamOrder::step_is_kernel(bool lets_through) {
  Timeline& timeline = timeline_of(stream_);
  std::vector<Moment>& running = timeline.running_kernels = lets_through ? overlapped_ : std::vector<Moment>{};
  const Moment now = timeline.clock.tip();
  if (std::ranges::count(running, now.chain, &Moment::chain) == 0) running.push_back(now);
}

bool StreamOrder::step_may_overlap(Moment moment) const {
  const auto covers = [&](Moment first) { return first.chain == moment.chain && first.time <= moment.time; };
  return std::ranges::any_of(overlapped_, covers) && !host_.knows(moment);
}

const Clock& StreamOrder::step_heard(const Clock& other) {
  Clock& clock = timeline_of(stream_).clock;
  clock.join(other);
  return clock;
}

void StreamOrder::recorded(const device::Stream& stream, const device::Event& event) {
  Timeline& timeline = catch_up(stream);
  timeline.running_kernels.clear();
  events_[event.id] = timeline.clock;
}

void StreamOrder::stream_waits(const device::Stream& stream, const device::Event& event) {
  Timeline& timeline = catch_up(stream);
  timeline.running_kernels.clear();
  if (const auto known = events_.find(event.id); known != events_.end()) timeline.clock.join(known->second);
}

void StreamOrder::graph_begins(const device::Stream& stream) {
  const Clock start = catch_up(stream).clock;
  graphs_[stream.id].push_back({start});
}

void StreamOrder::node_begins(const device::Stream& stream, const device::Node& node) {
  RunningGraph& graph = graphs_[stream.id].back();
  Timeline& own = *(graph.current = &graph.nodes[&node]);
  const auto is_continued = [&](const device::Edge& edge) { return graph.nodes[edge.from].is_continued; };
  if (const auto edge = std::ranges::find_if_not(node.dependencies, is_continued); edge != node.dependencies.end()) {
    own.clock = graph.nodes[edge->from].clock;
    graph.nodes[edge->from].is_continued = true;
  } else {
    own.clock = Clock(node.id);
    own.clock.join(graph.start);
  }
  for (const device::Edge& edge : node.dependencies) own.clock.join(graph.nodes[edge.from].clock);

  // A captured launch keeps its attribute, and its edge stays plain.
  own.has_programmatic_edge = std::ranges::any_of(node.dependencies, is_programmatic);
  for (const device::Edge& edge : node.dependencies) {
    if (!is_programmatic(edge) && node.dependencies.size() > 1) continue;
    for (const Moment running : graph.nodes[edge.from].running_kernels) {
      const auto waits_for_it = [&](const device::Edge& other) {
        return &other != &edge && !is_programmatic(other) && graph.nodes[other.from].clock.knows(running);
      };
      if (std::ranges::none_of(node.dependencies, waits_for_it)) own.running_kernels.push_back(running);
    }
  }
  if (node.action.type != cudaGraphNodeTypeKernel) own.running_kernels.clear();
}

void StreamOrder::graph_ends(const device::Stream& stream) {
  const auto graphs = graphs_.find(stream.id);
  const RunningGraph graph = std::move(graphs->second.back());
  graphs->second.pop_back();
  if (graphs->second.empty()) graphs_.erase(graphs);
  std::vector<const Clock*> ends;
  for (const auto& [node, timeline] : graph.nodes) {
    if (!timeline.is_continued) ends.push_back(&timeline.clock);
  }
  Timeline& timeline = catch_up(stream);
  timeline.running_kernels.clear();
  for (const Clock* end : latest_first(std::move(ends))) timeline.clock.join(*end);
}

void StreamOrder::host_heard(const Clock& other) {
  host_.join(other);
  host_at_most_.join(other);
  steps_.take_known(host_, [](std::monostate) {});
  if (steps_.is_empty()) forget();
}

void StreamOrder::host_waited(const device::Stream& stream) {
  host_heard((stream.is_legacy ? catch_up(stream) : timeline_of(stream.id)).clock);
}

void StreamOrder::host_waited_for_all_but_last(const device::Stream& stream) {
  host_heard(timeline_of(stream.id).before_last_step);
}

void StreamOrder::host_waited(const device::Event& event) { host_heard(events_[event.id]); }

void StreamOrder::host_waited(const device::Context& context) {
  for (const Clock* clock : take_clocks(contexts_[context.id].for_host)) {
    host_.join(*clock);
    host_at_most_.join(*clock);
  }
  host_heard({});
}

void StreamOrder::forget() {
  host_.learn_everything();
  host_at_most_.learn_everything();
  steps_ = {};
  if (!graphs_.empty()) return;
  streams_.clear();
  events_.clear();
  contexts_.clear();
}

}  // namespace anywarp::check::host
