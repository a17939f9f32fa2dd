#include "device/streams/stream.hpp"

#include <utility>

#include "device/api_lock.hpp"
#include "device/context.hpp"
#include "device/health.hpp"
#include "device/kernels/children.hpp"
#include "device/kernels/printf.hpp"
#include "device/memory/address_space.hpp"
#include "device/observer.hpp"
#include "device/scheduling/scheduler.hpp"
#include "device/settings.hpp"
#include "device/streams/capture.hpp"
#include "device/streams/function_work.hpp"

namespace anywarp::device {
namespace {

using Scope = Scheduler::Scope;

// As on a GPU, a program that is far ahead of its stream has to wait, so the queue's memory is bounded.
constexpr uint64_t tasks_between_checkpoints = 2048;

bool is_pending(const TaskPtr& task) { return task && !task->is_done(); }

// By value: another thread may replace the original while we wait.
void wait_for(TaskPtr task, Scope scope) {  // NOLINT(performance-unnecessary-value-param)
  if (!is_pending(task)) return;
  const ApiUnlocked unlocked;
  scheduler().wait(*task, scope);
}

void forget_idle_streams(Context& context) {
  std::erase_if(context.busy_streams, [](const StreamPtr& stream) {
    stream->is_listed_as_busy = is_pending(stream->last);
    return !stream->is_listed_as_busy;
  });
}

// The legacy stream waits for every stream that was not made non-blocking, and they for it.
void add_implicit_predecessors(const Stream& stream, std::vector<TaskPtr>& tasks) {
  Context& context = stream.context;
  if (stream.waits_for_legacy() && is_pending(context.legacy_stream->last))
    tasks.push_back(context.legacy_stream->last);
  if (!stream.is_legacy) return;
  forget_idle_streams(context);
  for (const StreamPtr& other : context.busy_streams) {
    if (other->waits_for_legacy()) tasks.push_back(other->last);
  }
}

void submit(const StreamPtr& stream, const TaskPtr& task, const TaskPtr& also_after = nullptr) {
  std::vector<TaskPtr> after;
  for (const TaskPtr* earlier : {&std::as_const(task->starts_early ? stream->gate : stream->last), &also_after}) {
    if (is_pending(*earlier)) after.push_back(*earlier);
  }
  add_implicit_predecessors(*stream, after);
  task->device = stream->context.device;
  task->stream_id = stream->id;
  scheduler().submit(task, after);
  const TaskPtr ahead = std::exchange(stream->last, task);
  stream->gate = task->gate;
  if (task->starts_early) {
    stream->last = std::make_shared<Task>();
    stream->last->stream_id = stream->id;
    scheduler().submit(stream->last, std::array{ahead, task});
  }

  if (!stream->is_legacy && !stream->is_listed_as_busy) {
    if (stream->context.busy_streams.size() % 64 == 63) forget_idle_streams(stream->context);
    stream->context.busy_streams.push_back(stream);
    stream->is_listed_as_busy = true;
  }
  if (++stream->task_count % tasks_between_checkpoints == 0)
    wait_for(std::exchange(stream->checkpoint, task), Scope::stream);
}

TaskPtr run_step(const StreamPtr& stream, const Action& action) {
  if (observer) observer->step_begins(*stream);
  if (observer && action.type == cudaGraphNodeTypeMemAlloc) observer->allocates_in_order(memory_of(*action.work));
  if (observer && action.type == cudaGraphNodeTypeMemFree) observer->frees_in_order(memory_of(*action.work));
  const TaskPtr ahead = stream->gate && is_pending(stream->last) ? stream->last : nullptr;
  const TaskPtr task = ahead ? action.work->make_task_behind(ahead) : action.work->make_task();
  task->starts_early &= stream->last == ahead;  // Another thread may have come between.
  task->is_observed = observer != nullptr;
  submit(stream, task);
  if (observer && action.type != cudaGraphNodeTypeHost) {
    scheduler().wait_unless_overtaken(*task);  // With the lock held, so that no other thread starts a step.
    observer->step_ends(task->is_overtaken());
  } else if (observer ? !task->is_overtaken() : settings().blocks_launches && action.type == cudaGraphNodeTypeKernel) {
    wait_for(task, Scope::stream);
    if (!observer) after_wait(stream->context);
  }
  return task;
}

void run_descendants(const StreamPtr& stream, const TaskPtr& root) try {
  for (std::vector<TaskPtr> parents{root}; !parents.empty() && health::fault() == cudaSuccess;) {
    const TaskPtr parent = parents.back();
    wait_for(parent, Scope::stream);
    const WorkPtr child = parent->children->is_empty() ? nullptr : parent->children->take_next();
    if (parent->children->is_empty()) parents.pop_back();
    const TaskPtr task = child ? run_step(stream, {cudaGraphNodeTypeKernel, child}) : nullptr;
    if (task && task->children) parents.push_back(task);
  }
} catch (const Failure& failure) {
  health::break_device("a launch from a kernel", failure);
}

// An observer sees a kernel's children as further steps of its stream. Otherwise the call does not wait for them.
void run(const StreamPtr& stream, const Action& action) {
  const TaskPtr task = run_step(stream, action);
  if (!task->children) return;
  if (observer) return run_descendants(stream, task);
  const auto run_them = [task, own = std::make_shared<Stream>(Stream{stream->context, cudaStreamNonBlocking})] {
    const std::lock_guard lock(api_mutex);
    run_descendants(own, task);
    wait_for(own->last, Scope::stream);
  };
  run_step(stream, {cudaGraphNodeTypeHost, host_function(run_them)});
}

// The calling thread makes the choice, so it has to wait for the kernel that sets the condition.
void enqueue_chosen(const StreamPtr& stream, const Action& action) {
  do {
    wait_for(stream->last, Scope::stream);
    if (health::fault() != cudaSuccess) return;
    const unsigned value = *reinterpret_cast<const unsigned*>(address_space().bytes_at(action.condition));
    const size_t chosen = action.choice == cudaGraphCondTypeSwitch ? value : value == 0;
    if (chosen >= action.children.size()) return;
    enqueue_nodes(stream, action.children[chosen]->in_order());
  } while (action.choice == cudaGraphCondTypeWhile);
}

// A task that is done when all that the stream waits for is.
TaskPtr end_of(const StreamPtr& stream) {
  std::vector<TaskPtr> others;
  if (stream->is_legacy) add_implicit_predecessors(*stream, others);
  if (others.empty()) return stream->last;
  auto marker = std::make_shared<Task>();
  marker->stream_id = stream->id;
  others.push_back(stream->last);
  scheduler().submit(marker, others);
  return marker;
}

std::vector<TaskPtr> last_tasks(const Context& context) {
  std::vector<TaskPtr> ends{context.legacy_stream->last};
  for (const StreamPtr& stream : context.busy_streams) ends.push_back(stream->last);
  return ends;
}

uint64_t waits_so_far = 0;

template <class Subject>
bool poll(const TaskPtr& task, const Subject& subject, const Context& context) {
  if (is_pending(task)) {
    scheduler().call_deputy();
    return false;
  }
  if (observer) observer->host_waited(subject);
  after_wait(context);
  return true;
}

}  // namespace

uint64_t wait_count() { return waits_so_far; }

void after_wait(const Context& context) {
  ++waits_so_far;
  flush_output(context.id);
  health::notice();
}

void after_wait() {
  ++waits_so_far;
  flush_output();
  health::notice();
}

uint64_t new_id() {
  static uint64_t last = 0;
  return ++last;
}

void enqueue(const StreamPtr& stream, const Action& action) {
  if (is_capturing(*stream)) return capture_action(*stream, action);
  if (action.work) {
    run(stream, action);
  } else if (action.condition != 0) {
    enqueue_chosen(stream, action);
  } else if (!action.children.empty()) {
    enqueue_nodes(stream, action.children.front()->in_order());
  } else if (action.event) {
    action.type == cudaGraphNodeTypeEventRecord ? record(stream, *action.event) : wait_in(stream, *action.event);
  }
}

void enqueue_nodes(const StreamPtr& stream, const std::vector<NodePtr>& nodes) {
  if (observer) observer->graph_begins(*stream);
  try {
    for (const NodePtr& node : nodes) {
      if (observer) observer->node_begins(*stream, *node);
      if (node->is_enabled) enqueue(stream, Action(node->action));
    }
  } catch (...) {
    if (observer) observer->graph_ends(*stream);
    throw;
  }
  if (observer) observer->graph_ends(*stream);
}

void record(const StreamPtr& stream, Event& event) {
  const bool is_captured = is_capturing(*stream);
  event.capture = stream->capture;
  event.capture_tail = stream->capture_tail;
  if (is_captured) return;
  if (observer) observer->recorded(*stream, event);
  const auto marker = std::make_shared<Task>();
  event.marker = marker;
  submit(stream, marker);
}

void wait_in(const StreamPtr& stream, const Event& event) {
  if (is_capturing(*stream) || event.capture) return capture_wait(stream, event);
  if (observer) observer->stream_waits(*stream, event);
  if (is_pending(event.marker)) submit(stream, std::make_shared<Task>(), TaskPtr(event.marker));
}

void synchronize(const StreamPtr& stream) {
  refuse_wait_for_capture(*stream);
  complete(stream);
}

void complete(const StreamPtr& stream, bool ends_with_staging) {
  wait_for(end_of(stream), Scope::stream);
  if (observer) ends_with_staging ? observer->host_waited_for_staging(*stream) : observer->host_waited(*stream);
  after_wait(stream->context);
}

void synchronize(const Event& event) {
  refuse_wait_for_capture(event);
  wait_for(event.marker, Scope::stream);
  if (observer) observer->host_waited(event);
  after_wait(*event.context);
}

void synchronize(Context& context) {
  refuse_wait_for_capture(context);
  drain(context);
  after_wait(context);
}

bool has_finished(const StreamPtr& stream) {
  refuse_wait_for_capture(*stream);
  std::vector<TaskPtr> others;
  if (stream->is_legacy) add_implicit_predecessors(*stream, others);
  return poll(others.empty() ? stream->last : others.front(), *stream, stream->context);
}

bool has_finished(const Event& event) {
  refuse_wait_for_capture(event);
  return has_happened(event);
}

bool has_happened(const Event& event) { return poll(event.marker, event, *event.context); }

void free_when_idle(Context& context, uint64_t address) {
  const TaskPtr release = release_of(address)->make_task();
  memory().free(address);
  release->device = context.device;
  scheduler().submit(release, last_tasks(context));
}

void drain(Context& context) {
  if (observer) observer->host_waited(context);
  forget_idle_streams(context);
  if (context.busy_streams.empty()) return wait_for(context.legacy_stream->last, Scope::device);
  const auto marker = std::make_shared<Task>();
  marker->device = context.device;
  scheduler().submit(marker, last_tasks(context));
  wait_for(marker, Scope::device);
}

}  // namespace anywarp::device
