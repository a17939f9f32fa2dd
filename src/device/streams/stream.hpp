// Streams and events: what must run after what. All under the API lock, which a wait releases.
#pragma once

#include <map>

#include "anywarp/api/graph.h"
#include "device/scheduling/task.hpp"

namespace anywarp::device {

class Context;
class SharedEvent;
struct Capture;
struct Graph;
struct Node;

// Unique among all streams, events, graphs and nodes, ever.
uint64_t new_id();

// A node that another is to follow.
struct Dependency {
  std::shared_ptr<Node> node;
  cudaGraphEdgeData data{};
};

struct Stream {
  Context& context;
  unsigned flags = 0;
  int priority = 0;
  bool is_legacy = false;
  uint64_t id = new_id();
  std::map<int, cudaStreamAttrValue> hints;

  TaskPtr last, checkpoint;
  TaskPtr gate;  // Of the last step.
  uint64_t task_count = 0;
  bool is_listed_as_busy = false;

  std::shared_ptr<Capture> capture;
  std::vector<Dependency> capture_tail;    // What the next captured node depends on.
  std::vector<cudaGraphNode_t> told_tail;  // Arrays that the program was given a pointer to.
  std::vector<cudaGraphEdgeData> told_edges;

  bool waits_for_legacy() const { return !is_legacy && !(flags & cudaStreamNonBlocking); }
};

struct Event {
  Context* context = nullptr;  // Null for the runtime's own.
  unsigned flags = 0;
  uint64_t id = new_id();

  std::shared_ptr<SharedEvent> shared;  // With cudaEventInterprocess.

  // The latest record: a marker, or a place in a capture.
  TaskPtr marker;
  std::shared_ptr<Capture> capture;
  std::vector<Dependency> capture_tail;
};

using StreamPtr = std::shared_ptr<Stream>;
using EventPtr = std::shared_ptr<Event>;

// One step of a stream, or of a graph.
struct Action {
  cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
  WorkPtr work;
  EventPtr event;                                // To record or to wait for.
  std::vector<std::shared_ptr<Graph>> children;  // One to run, or those among which a condition chooses.
  uint64_t condition = 0;                        // The device address of its value.
  cudaGraphConditionalNodeType choice = cudaGraphCondTypeIf;
  std::shared_ptr<std::vector<cudaGraph_t>> told_children;  // An array that the program was given a pointer to.
  cudaHostNodeParams host{};                                // For the program to read back.
};

// Queues it, or adds it to the stream's capture.
void enqueue(const StreamPtr& stream, const Action& action);
// Each node must come after those that it depends on.
void enqueue_nodes(const StreamPtr& stream, const std::vector<std::shared_ptr<Node>>& nodes);
void record(const StreamPtr& stream, Event& event);
void wait_in(const StreamPtr& stream, const Event& event);

// These throw the sticky error, and write what kernels have printed.
void synchronize(const StreamPtr& stream);
void synchronize(const Event& event);
void synchronize(Context& context);
// For a copy that is complete when it returns. Unlike the program's own waits, other streams' captures allow it.
void complete(const StreamPtr& stream, bool ends_with_staging = false);
bool has_finished(const StreamPtr& stream);
bool has_finished(const Event& event);
// The same, for a call that captures allow.
bool has_happened(const Event& event);

// For what the context's queued work may still use. It does not wait.
void free_when_idle(Context& context, uint64_t address);

// Rises at each wait of the program's.
uint64_t wait_count();

// The two halves of synchronize: the wait alone, and what follows it.
void drain(Context& context);
void after_wait(const Context& context);
void after_wait();  // For all contexts.

}  // namespace anywarp::device
