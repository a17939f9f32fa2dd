// Runs a library's host code in a stream's order, on device memory.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <functional>
#include <string>

namespace anywarp::libraries {

// `columns` runs of `rows` elements that start `stride` apart.
struct Extent {
  int64_t rows = 1, columns = 1, stride = 0;
};

inline Extent strided(int64_t count, int64_t step) { return {1, count, step < 0 ? -step : step}; }

enum class Use { read, write, update };

// Turns device pointers into ones that the host may use. A wild one ends the work with cudaErrorIllegalAddress.
class Memory {
 public:
  explicit Memory(intptr_t bias) : bias_(bias) {}
  // For the routines that take host pointers. A null or device pointer throws Failure with `status`.
  static Memory of_host(int status);

  template <class T>
  const T* reads(const T* pointer, Extent extent = {}) const {
    return static_cast<const T*>(locate(pointer, extent, sizeof(T), Use::read));
  }

  template <class T>
  T* writes(T* pointer, Extent extent = {}) const {
    return static_cast<T*>(locate(pointer, extent, sizeof(T), Use::write));
  }

  template <class T>
  T* updates(T* pointer, Extent extent = {}) const {
    return static_cast<T*>(locate(pointer, extent, sizeof(T), Use::update));
  }

  void* locate(const void* pointer, Extent extent, size_t element_size, Use use) const;

 private:
  intptr_t bias_;
  int host_status_ = 0;
};

using Work = std::function<void(const Memory&)>;

// A graph may run the work many times. A Failure in it ends it as an illegal address does. Throws RuntimeFailure.
void enqueue(cudaStream_t stream, Work work, bool may_wait = false);

// For work that may wait, to call every millisecond of that: it lends its thread to other work. False if it should
// stop.
bool pause_work();

// Whether `check` or `profile` watches, and so runs each step within its call.
bool is_observed();

// Returns when the work has run, so it may refer to the caller's variables. A capture does not allow that.
void await(cudaStream_t stream, Work work);

bool is_captured(cudaStream_t stream);

// Ends queued work as a fault ends a kernel.
[[noreturn]] void fault(cudaError_t error, const std::string& cause);

// Either side would fault on such a pointer.
bool is_hidden_from_host(const void* pointer);
bool is_hidden_from_device(const void* pointer);

// As destroying a handle does on a GPU, where that frees memory. A device that has failed is no obstacle.
void wait_for_device();
// As the first use of a kernel does there. Captures allow it.
void wait_for_loading();
// For a call that allocates or frees memory on a GPU. False, and the capture is spoilt, if a capture forbids that.
bool may_allocate();

// How many threads the device may keep busy. Only after a call of the runtime has succeeded.
int thread_limit();

// Throws RuntimeFailure unless the runtime's call succeeded.
void expect_success(cudaError_t status);

}  // namespace anywarp::libraries
