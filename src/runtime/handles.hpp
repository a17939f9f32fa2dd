// The program's handles are numbers that are never used twice, so a stale one is an error and not a crash.
#pragma once

#include <functional>
#include <unordered_map>

#include "device/streams/stream.hpp"
#include "runtime/call.hpp"

namespace anywarp::runtime {

// Under the API lock.
template <class Object, class Handle>
class Handles {
 public:
  Handles(const char* noun, cudaError_t error) : noun_(noun), error_(error) {}

  static Handle handle_of(uint64_t id) { return reinterpret_cast<Handle>(id << 8); }

  Handle publish(const std::shared_ptr<Object>& object, uint64_t id) {
    return objects_.emplace(handle_of(id), object).first->first;
  }
  Handle publish(const std::shared_ptr<Object>& object) { return publish(object, object->id); }

  std::shared_ptr<Object> operator[](Handle handle) const {
    const auto found = objects_.find(handle);
    if (found == objects_.end())
      fail(error_, "the {} {}", noun_, handle ? "was destroyed, or never created" : "is null");
    return found->second;
  }

  void withdraw(Handle handle) { objects_.erase(handle); }

  template <class Condition>
  void withdraw_if(Condition condition) {
    std::erase_if(objects_, [&](const auto& entry) { return condition(*entry.second); });
  }

 private:
  const char* noun_;
  cudaError_t error_;
  std::unordered_map<Handle, std::shared_ptr<Object>> objects_;
};

// Also takes 0, cudaStreamLegacy and cudaStreamPerThread.
device::StreamPtr stream_of(cudaStream_t handle);
device::EventPtr event_of(cudaEvent_t handle);

// Unlike a host function, it is called after a kernel has failed too.
void enqueue_callback(cudaStream_t stream, std::function<void(cudaError_t)> callback);
device::Action host_action(cudaHostFn_t function, void* data, bool is_for_graph);

void destroy_streams_of(const Context& context);
void destroy_events_of(const Context& context);

}  // namespace anywarp::runtime
