#include "libraries/common/threads.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "libraries/common/stream_work.hpp"

// In the runtime, since each library has its own copy of this file.
extern "C" std::atomic<int64_t>* anywarp_busy_library_threads();

namespace anywarp::libraries {

ThreadShare::ThreadShare(int64_t wanted) {
  std::atomic<int64_t>& busy = *anywarp_busy_library_threads();
  int64_t taken = busy;
  do count_ = std::max<int64_t>(std::min(wanted, thread_limit() - taken), 1);
  while (!busy.compare_exchange_weak(taken, taken + count_));
}

ThreadShare::~ThreadShare() { *anywarp_busy_library_threads() -= count_; }

void in_parallel(int64_t threads, int64_t count, const std::function<void(int64_t first, int64_t end)>& action) {
  threads = std::max<int64_t>(std::min(threads, count), 1);
  std::vector<std::future<void>> others;
  for (int64_t i = 1; i < threads; ++i) {
    others.push_back(std::async(std::launch::async | std::launch::deferred, std::cref(action), count * i / threads,
                                count * (i + 1) / threads));
  }
  action(0, count / threads);
  for (auto& other : others) other.get();
}

}  // namespace anywarp::libraries
