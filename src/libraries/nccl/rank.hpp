// One rank of a communicator, as its queued work sees it.
//
// What hangs GPUs is found here. Each message carries its call's signature, so a mismatch shows at once. A rank that
// has waited for a while sends a *probe* to the rank that it waits for, which passes it on if it waits too and has sent
// nothing meanwhile. A probe that comes home proves a deadlock (Chandy, Misra and Haas). A rank that finds either fault
// sends all others a *confession*, which names its call and line, and they answer with theirs.
#pragma once

#include <atomic>
#include <functional>

#include "libraries/nccl/call_site.hpp"

namespace anywarp::libraries::nccl {

class Rank : public Links {
 public:
  using Links::Links;

  // Takes the next message of each of `peers`, once it has come and all that this rank sent has been delivered.
  // `pause` runs now and then, and gives false to stop. Throws Failure, or Aborted.
  std::vector<Message> take(Channel channel, const std::vector<int>& peers, const CallSite& site,
                            const std::function<bool()>& pause);
  // Whether those messages come in that time.
  bool expect(Channel channel, const std::vector<int>& peers, Clock::duration patience) const;

  struct Aborted {};

  std::atomic<ncclResult_t> error = ncclSuccess;
  std::atomic<bool> is_aborted = false, is_error_seen = false;

 private:
  [[noreturn]] void confess(const CallSite& site, int peer, const char* fault, const std::string& known);
  [[noreturn]] void give_up(ncclResult_t status, const std::string& cause);

  std::atomic<uint64_t> waits_ = 0;
};

}  // namespace anywarp::libraries::nccl
