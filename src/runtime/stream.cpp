#include <algorithm>
#include <cstring>

#include "device/health.hpp"
#include "device/limits.hpp"
#include "device/observer.hpp"
#include "device/streams/capture.hpp"
#include "device/streams/function_work.hpp"
#include "runtime/context.hpp"
#include "runtime/handles.hpp"

using namespace anywarp;
using namespace anywarp::runtime;
using device::Stream;
using device::StreamPtr;

namespace {

auto& streams() {
  static auto& instance = *new Handles<Stream, cudaStream_t>("stream", cudaErrorInvalidResourceHandle);
  return instance;
}

void create(Context& current, cudaStream_t* handle, unsigned flags, int priority) {
  check_flags(flags, cudaStreamNonBlocking);
  cudaStream_t& result = required(handle, "pStream");
  priority = std::clamp(priority, device::limits::greatest_stream_priority, 0);
  result =
      streams().publish(std::make_shared<Stream>(Stream{.context = current, .flags = flags, .priority = priority}));
}

// A GPU does not answer some questions about a stream that is being captured.
StreamPtr uncaptured(cudaStream_t handle) {
  StreamPtr stream = stream_of(handle);
  refuse_capture_of(*stream, "a question about its flags, id or device");
  return stream;
}

StreamPtr unspoilt(cudaStream_t handle) {
  StreamPtr stream = stream_of(handle);
  is_capturing(*stream);
  return stream;
}

void check_attribute(cudaStreamAttrID attribute) {
  if (attribute != cudaStreamAttributeAccessPolicyWindow && attribute != cudaStreamAttributeSynchronizationPolicy &&
      attribute != cudaStreamAttributePriority) {
    fail(cudaErrorInvalidValue, "{} is no stream attribute", int{attribute});
  }
}

void check_window(const cudaAccessPolicyWindow& window) {
  if (window.num_bytes > device::limits::access_window_bytes)
    fail(cudaErrorInvalidValue, "a window of {} bytes: the limit is {}", window.num_bytes,
         device::limits::access_window_bytes);
  if (!(window.hitRatio >= 0 && window.hitRatio <= 1))
    fail(cudaErrorInvalidValue, "hitRatio is {}: it must be from 0 to 1", window.hitRatio);
  if (static_cast<unsigned>(window.hitProp) > cudaAccessPropertyPersisting ||
      static_cast<unsigned>(window.missProp) > cudaAccessPropertyStreaming)
    fail(cudaErrorInvalidValue, "hitProp must be a cudaAccessProperty, and missProp normal or streaming");
}

}  // namespace

StreamPtr runtime::stream_of(cudaStream_t handle) {
  if (!handle) handle = this_thread().has_per_thread_default ? cudaStreamPerThread : cudaStreamLegacy;
  if (handle == cudaStreamLegacy) return need_context().legacy_stream;
  if (handle == cudaStreamPerThread) return per_thread_stream(need_context());
  return streams()[handle];
}

void runtime::enqueue_callback(cudaStream_t handle, std::function<void(cudaError_t)> callback) {
  const StreamPtr stream = stream_of(handle);
  refuse_capture_of(*stream, "a callback: use cudaLaunchHostFunc");
  enqueue(stream, {cudaGraphNodeTypeHost,
                   device::host_function([call = std::move(callback)] { call(device::health::fault()); })});
}

device::Action runtime::host_action(cudaHostFn_t function, void* data, bool is_for_graph) {
  required(function, "the host function");
  return {.type = cudaGraphNodeTypeHost,
          .work = device::host_function(
              [=] {
                if (device::health::fault() == cudaSuccess) function(data);
              },
              is_for_graph ? data : nullptr),
          .host = {function, data}};
}

void runtime::destroy_streams_of(const Context& owner) {
  streams().withdraw_if([&](Stream& stream) {
    if (&stream.context == &owner) abandon_capture(stream);
    return &stream.context == &owner;
  });
}

cudaError_t cudaStreamCreate(cudaStream_t* pStream) {
  return api_call([&](Context& current) { create(current, pStream, 0, 0); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* pStream, unsigned flags) {
  return api_call([&](Context& current) { create(current, pStream, flags, 0); });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* pStream, unsigned flags, int priority) {
  return api_call([&](Context& current) { create(current, pStream, flags, priority); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return api_call([&](Context&) {
    abandon_capture(*streams()[stream]);
    streams().withdraw(stream);
  });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* leastPriority, int* greatestPriority) {
  return api_call([&](Context&) {
    if (leastPriority) *leastPriority = 0;
    if (greatestPriority) *greatestPriority = device::limits::greatest_stream_priority;
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return api_call([&](Context&) { required(flags, "flags") = uncaptured(stream)->flags; });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return api_call([&](Context&) { required(priority, "priority") = unspoilt(stream)->priority; });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* streamId) {
  return api_call([&](Context&) { required(streamId, "streamId") = uncaptured(stream)->id; });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return api_call([&](Context&) { required(device, "device") = uncaptured(stream)->context.device; });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attr, const cudaStreamAttrValue* value) {
  return api_call([&](Context&) {
    check_attribute(attr);
    const StreamPtr found = unspoilt(stream);
    const cudaStreamAttrValue& wanted = required(value, "value");
    if (attr == cudaStreamAttributeAccessPolicyWindow) check_window(wanted.accessPolicyWindow);
    if (attr == cudaStreamAttributeSynchronizationPolicy &&
        (wanted.syncPolicy < cudaSyncPolicyAuto || wanted.syncPolicy > cudaSyncPolicyBlockingSync))
      fail(cudaErrorInvalidValue, "{} is no cudaSynchronizationPolicy", int{wanted.syncPolicy});
    found->hints[attr] = wanted;
    if (attr == cudaStreamAttributePriority)
      found->priority = std::clamp(value->priority, device::limits::greatest_stream_priority, 0);
  });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attr, cudaStreamAttrValue* value) {
  return api_call([&](Context&) {
    check_attribute(attr);
    const StreamPtr found = unspoilt(stream);
    required(value, "value") = found->hints[attr];
    if (attr == cudaStreamAttributePriority) value->priority = found->priority;
    if (attr == cudaStreamAttributeSynchronizationPolicy && value->syncPolicy == 0)
      std::memset(&value->syncPolicy, 0xff, sizeof value->syncPolicy);  // As a GPU says that none was set.
  });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return api_call([&](Context&) { return has_finished(stream_of(stream)) ? cudaSuccess : cudaErrorNotReady; });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return api_call([&](Context&) { synchronize(stream_of(stream)); });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* userData, unsigned flags) {
  return api_call([&](Context&) {
    check_flags(flags, 0);
    required(callback, "callback");
    enqueue_callback(stream, [=](cudaError_t status) { callback(stream, status, userData); });
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t fn, void* userData) {
  return api_call([&](Context&) {
    const StreamPtr found = stream_of(stream);
    enqueue(found, host_action(fn, userData, found->capture != nullptr));
  });
}

namespace {

using JobFunction = void (*)(void* data, intptr_t bias);

cudaError_t enqueue_job(const char* name, cudaStream_t stream, JobFunction run, void (*release)(void* data), void* data,
                        bool may_wait) {
  const std::shared_ptr<void> job(data, [release](void* owned) {
    if (release) release(owned);
  });
  return api_call(
      [&](Context&) {
        const StreamPtr found = stream_of(stream);
        const int64_t bias = device::address_space().bias_for(found->context.device);
        enqueue(found,
                {cudaGraphNodeTypeKernel, device::library_function(name, [=] { run(job.get(), bias); }, may_wait)});
      },
      name);
}

}  // namespace

// For cuBLAS and the like: runs a job in stream order, or captures it. The bytes of device pointer p lie at p + bias.
// `release` is called once, when the job can run no more, also if this call fails.
ANYWARP_EXPORT cudaError_t anywarp_stream_work(const char* name, cudaStream_t stream, JobFunction run,
                                               void (*release)(void* data), void* data) {
  return enqueue_job(name, stream, run, release, data, false);
}

// The same for a job that waits for another process or stream, and meanwhile calls the next function.
ANYWARP_EXPORT cudaError_t anywarp_waiting_stream_work(const char* name, cudaStream_t stream, JobFunction run,
                                                       void (*release)(void* data), void* data) {
  return enqueue_job(name, stream, run, release, data, true);
}

ANYWARP_EXPORT bool anywarp_stream_work_pauses() { return device::pause_library_function(); }

// Ends such a job as a kernel's fault would.
ANYWARP_EXPORT void anywarp_stream_work_faults(cudaError_t code, const char* cause) { fail(code, "{}", cause); }

// For such a job to tell a checker of an array: `height` runs of `width` bytes, `pitch` apart. False if it is a bad
// one.
ANYWARP_EXPORT bool anywarp_stream_work_uses(const void* array, size_t width, size_t height, size_t pitch, bool reads,
                                             bool writes) try {
  if (device::observer) device::observer->library_accesses({address_of(array), width, height, 1, pitch}, reads, writes);
  return true;
} catch (const device::Failure&) {
  return false;
}
