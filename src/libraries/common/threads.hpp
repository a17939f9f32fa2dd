// Threads for a library's own loops.
#pragma once

#include <cstdint>
#include <functional>

namespace anywarp::libraries {

// Calls in different streams run at once, and share the device's limit. Each has at least the thread that it runs on.
class ThreadShare {
 public:
  explicit ThreadShare(int64_t wanted);
  ThreadShare(const ThreadShare&) = delete;
  ~ThreadShare();

  int64_t count() const { return count_; }

 private:
  int64_t count_;
};

// Gives each thread a range of [0, count).
void in_parallel(int64_t threads, int64_t count, const std::function<void(int64_t first, int64_t end)>& action);

}  // namespace anywarp::libraries
