#include "libraries/common/stream_work.hpp"

#include <algorithm>

#include "libraries/common/call.hpp"

extern "C" cudaError_t anywarp_stream_work(const char* name, cudaStream_t stream,
                                           void (*run)(void* data, intptr_t bias), void (*release)(void* data),
                                           void* data);

extern "C" decltype(anywarp_stream_work) anywarp_waiting_stream_work;
extern "C" bool anywarp_stream_work_pauses();
extern "C" bool anywarp_is_observed();

extern "C" bool anywarp_stream_work_uses(const void* array, size_t width, size_t height, size_t pitch, bool reads,
                                         bool writes);

extern "C" [[noreturn]] void anywarp_stream_work_faults(cudaError_t code, const char* cause);

extern "C" bool anywarp_is_hidden_from_host(const void* pointer);
extern "C" bool anywarp_is_hidden_from_device(const void* pointer);
extern "C" unsigned anywarp_thread_limit();
extern "C" cudaError_t anywarp_wait_for_context();

namespace anywarp::libraries {

Memory Memory::of_host(int status) {
  Memory memory(0);
  memory.host_status_ = status;
  return memory;
}

void* Memory::locate(const void* pointer, Extent extent, size_t element_size, Use use) const {
  if (host_status_ != 0) {
    if (extent.rows > 0 && extent.columns > 0 && (!pointer || is_hidden_from_host(pointer)))
      fail(host_status_, "its arrays must be in host memory, and one is {}", pointer ? "in the device's" : "null");
    return const_cast<void*>(pointer);
  }
  auto* const first = reinterpret_cast<char*>(reinterpret_cast<intptr_t>(pointer) + bias_);
  if (extent.rows > 0 && extent.columns > 0) {
    if (!anywarp_stream_work_uses(pointer, extent.rows * element_size, extent.columns, extent.stride * element_size,
                                  use != Use::write, use != Use::read)) {
      anywarp_stream_work_faults(cudaErrorIllegalAddress,
                                 "one of its arrays is a host pointer, freed, or smaller than its sizes say");
    }
    if (reinterpret_cast<uintptr_t>(pointer) % std::min(element_size, sizeof(double)) != 0)
      fault(cudaErrorMisalignedAddress, "one of its arrays is not aligned as its elements are");
    // The runtime catches a fault on this thread, but not on those that a CPU library starts.
    const volatile char* const bytes = first;
    static_cast<void>(bytes[0] + bytes[((extent.columns - 1) * extent.stride + extent.rows) * element_size - 1]);
  }
  return first;
}

void enqueue(cudaStream_t stream, Work work, bool may_wait) {
  const auto run = [](void* data, intptr_t bias) {
    try {
      (*static_cast<Work*>(data))(Memory(bias));
    } catch (const Failure& failure) {
      anywarp_stream_work_faults(cudaErrorIllegalAddress, failure.cause.c_str());
    }
  };
  const auto release = [](void* data) { delete static_cast<Work*>(data); };
  const auto submit = may_wait ? anywarp_waiting_stream_work : anywarp_stream_work;
  expect_success(submit(current_function(), stream, run, release, new Work(std::move(work))));
}

void await(cudaStream_t stream, Work work) {
  if (!is_captured(stream)) enqueue(stream, std::move(work));
  expect_success(cudaStreamSynchronize(stream));
}

bool is_captured(cudaStream_t stream) {
  cudaStreamCaptureStatus status{};
  expect_success(cudaStreamIsCapturing(stream, &status));
  return status != cudaStreamCaptureStatusNone;
}

void fault(cudaError_t error, const std::string& cause) { anywarp_stream_work_faults(error, cause.c_str()); }

bool pause_work() { return anywarp_stream_work_pauses(); }

bool is_observed() { return anywarp_is_observed(); }

bool is_hidden_from_host(const void* pointer) { return anywarp_is_hidden_from_host(pointer); }
bool is_hidden_from_device(const void* pointer) { return anywarp_is_hidden_from_device(pointer); }

void wait_for_device() { cudaDeviceSynchronize(); }

void wait_for_loading() { anywarp_wait_for_context(); }

bool may_allocate() { return cudaFree(nullptr) != cudaErrorStreamCaptureUnsupported; }

int thread_limit() { return static_cast<int>(anywarp_thread_limit()); }

void expect_success(cudaError_t status) {
  if (status != cudaSuccess) throw RuntimeFailure{};
}

}  // namespace anywarp::libraries
