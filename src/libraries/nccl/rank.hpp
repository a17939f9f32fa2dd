// One rank of a communicator, as its queued work sees it.
//
// What hangs GPUs is found here. Each message carries its call's signature, so a mismatch shows at once. A rank that
// has waited for a while sends a *probe* to the rank that it waits for, which passes it on if it waits too and has sent
// nothing meanwhile. A probe that comes home proves a deadlock (Chandy, Misra and Haas). A rank that finds either fault
// sends all others a *confession*, which names its call and line, and they answer with theirs. A waiting rank
// does both for the ranks of other communicators that it holds up, so a circle may pass through several.
#pragma once

#include <atomic>
#include <functional>

#include "libraries/nccl/call_site.hpp"

namespace anywarp::libraries::nccl {

class Rank;
using Ranks = std::vector<std::shared_ptr<Rank>>;

class Rank : public Links {
 public:
  using Links::Links;

  // Takes the next message of each of `peers`, once it has come and all that this rank sent has been delivered.
  // `pause` runs now and then, and gives false to stop. Throws Failure, or Aborted.
  std::vector<Message> take(Channel channel, const std::vector<int>& peers, const CallSite& site,
                            const std::function<bool()>& pause, const std::function<Ranks()>& find_held_up = nullptr);
  // Whether those messages come in that time.
  bool expect(Channel channel, const std::vector<int>& peers, Clock::duration patience) const;

  struct Aborted {};

  std::atomic<ncclResult_t> error = ncclSuccess;
  std::atomic<bool> is_aborted = false, is_error_seen = false;
  std::atomic<bool> is_in_graph = false;  // It may then send at any time.

 private:
  // Under the mailbox's lock. Keeps those whose senders have all that this rank sent them.
  void take_probes(std::vector<Header>& probes) const;
  void tell_others(const std::string& confession);
  [[noreturn]] void confess(const CallSite& site, const Ranks& held_up, int peer, const char* fault,
                            const std::string& known);
  [[noreturn]] void give_up(ncclResult_t status, const std::string& cause);

  const Secret name_ = new_secret();
  std::atomic<uint64_t> waits_ = 0;
};

}  // namespace anywarp::libraries::nccl
