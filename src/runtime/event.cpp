#include "device/streams/capture.hpp"
#include "runtime/handles.hpp"
#include "runtime/sharing.hpp"

using namespace anywarp;
using namespace anywarp::runtime;
using device::Event;
using device::EventPtr;

namespace {

auto& events() {
  static auto& instance = *new Handles<Event, cudaEvent_t>("event", cudaErrorInvalidResourceHandle);
  return instance;
}

void create(Context& current, cudaEvent_t* handle, unsigned flags) {
  check_flags(flags, cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess);
  if ((flags & cudaEventInterprocess) && !(flags & cudaEventDisableTiming))
    fail(cudaErrorInvalidValue, "cudaEventInterprocess needs cudaEventDisableTiming");
  cudaEvent_t& result = required(handle, "event");
  const auto shared = flags & cudaEventInterprocess ? std::make_shared<device::SharedEvent>() : nullptr;
  result = events().publish(std::make_shared<Event>(Event{.context = &current, .flags = flags, .shared = shared}));
}

void record_in(cudaStream_t stream_handle, cudaEvent_t event_handle, unsigned flags) {
  check_flags(flags, cudaEventRecordExternal);
  const EventPtr event = event_of(event_handle);
  const device::StreamPtr stream = stream_of(stream_handle);
  if (event->context != &stream->context) {
    fail(cudaErrorInvalidResourceHandle, "the event and the stream belong to different contexts, on devices {} and {}",
         event->context->device, stream->context.device);
  }
  if (event->shared && !is_capturing(*stream)) event->shared->record(stream);
  flags& cudaEventRecordExternal ? capture_external(stream, {.type = cudaGraphNodeTypeEventRecord, .event = event})
                                 : record(stream, *event);
}

EventPtr timed(cudaEvent_t handle, const char* role) {
  EventPtr event = event_of(handle);
  if (event->flags & cudaEventDisableTiming)
    fail(cudaErrorInvalidResourceHandle, "the {} event has cudaEventDisableTiming", role);
  if (!event->marker && !event->capture) fail(cudaErrorInvalidResourceHandle, "the {} event was never recorded", role);
  if (event->capture) {
    fail(event->capture->streams.empty() ? cudaErrorInvalidValue : cudaErrorCapturedEvent,
         "the {} event was last recorded in a capture, which runs nothing", role);
  }
  return event;
}

}  // namespace

EventPtr runtime::event_of(cudaEvent_t handle) { return events()[handle]; }

void runtime::destroy_events_of(const Context& owner) {
  events().withdraw_if([&](const Event& event) { return event.context == &owner; });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return api_call([&](Context& current) { create(current, event, 0); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return api_call([&](Context& current) { create(current, event, flags); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return api_call([&](Context&) {
    event_of(event);
    events().withdraw(event);
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return api_call([&](Context&) { record_in(stream, event, 0); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return api_call([&](Context&) { record_in(stream, event, flags); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return api_call([&](Context&) {
    check_flags(flags, cudaEventWaitExternal);
    if (flags & cudaEventWaitExternal)
      return capture_external(stream_of(stream), {.type = cudaGraphNodeTypeWaitEvent, .event = event_of(event)});
    const EventPtr awaited = event_of(event);
    wait_in(stream_of(stream), *awaited);
    if (awaited->shared && !is_capturing(*stream_of(stream))) awaited->shared->wait_in(stream_of(stream));
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return api_call([&](Context&) {
    const EventPtr found = event_of(event);
    return has_finished(*found) && (!found->shared || found->shared->has_finished()) ? cudaSuccess : cudaErrorNotReady;
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return api_call([&](Context&) {
    const EventPtr found = event_of(event);
    synchronize(*found);
    if (found->shared) found->shared->synchronize();
  });
}

cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t* handle, cudaEvent_t event) {
  return api_call([&](Context&) {
    const EventPtr found = event_of(event);
    if (!found->shared) fail(cudaErrorInvalidResourceHandle, "the event was made without cudaEventInterprocess");
    SharedHandle{SharedHandle::Kind::event, {found->shared->name()}}.write_to(required(handle, "handle"));
  });
}

cudaError_t cudaIpcOpenEventHandle(cudaEvent_t* event, cudaIpcEventHandle_t handle) {
  return api_call([&](Context& current) {
    cudaEvent_t& result = required(event, "event");
    const auto name = SharedHandle::read(&handle, SharedHandle::Kind::event, cudaErrorMapBufferObjectFailed).block.file;
    result = events().publish(std::make_shared<Event>(Event{.context = &current,
                                                            .flags = cudaEventInterprocess | cudaEventDisableTiming,
                                                            .shared = std::make_shared<device::SharedEvent>(name)}));
  });
}

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
  return api_call([&](Context&) {
    float& result = required(ms, "ms");
    const EventPtr first = timed(start, "start"), second = timed(end, "end");
    if (first->context != second->context)
      fail(cudaErrorInvalidResourceHandle, "the events belong to different contexts");
    if (!has_happened(*first) || !has_happened(*second)) {
      device::report("cudaEventElapsedTime",
                     {cudaErrorNotReady, "an event has not happened yet: wait for it with cudaEventSynchronize"});
      return cudaErrorNotReady;
    }
    result = std::chrono::duration<float, std::milli>(second->marker->done_at() - first->marker->done_at()).count();
    return cudaSuccess;
  });
}
