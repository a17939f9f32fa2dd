#include "libraries/nccl/rank.hpp"

#include <algorithm>

#include "libraries/common/call.hpp"
#include "libraries/nccl/elements.hpp"

namespace anywarp::libraries::nccl {
namespace {

constexpr auto time_between_probes = 250ms;

bool agree(const Signature& own, const Signature& other) {
  if (own.kind != Kind::send && own.kind != Kind::receive) return own == other;
  return own.count * size_of(own.type) == other.count * size_of(other.type);
}

}  // namespace

bool Rank::expect(Channel channel, const std::vector<int>& peers, Clock::duration patience) const {
  std::unique_lock lock(mailbox().mutex);
  return mailbox().changed.wait_for(lock, patience, [&] {
    return std::ranges::all_of(peers, [&](int peer) {
      const Mailbox::Peer& state = mailbox().peers[peer];
      return state.is_gone || (!state.queues[static_cast<int>(channel)].empty() && state.delivered == state.sent);
    });
  });
}

std::vector<Message> Rank::take(Channel channel, const std::vector<int>& peers, const CallSite& site,
                                const std::function<bool()>& pause, const std::function<Ranks()>& find_held_up) {
  if (error != ncclSuccess) fail(error, "an earlier call of this communicator has failed");
  std::vector<Mailbox::Peer>& states = mailbox().peers;
  const auto queue_of = [&](int peer) -> auto& { return states[peer].queues[static_cast<int>(channel)]; };
  const auto first_that = [&](auto holds) {
    const auto found = std::ranges::find_if(peers, holds);
    return found == peers.end() ? -1 : *found;
  };
  const uint64_t wait = ++waits_;
  const Clock::time_point first_probe = Clock::now() + time_between_probes;
  for (Clock::time_point next_probe = first_probe;;) {
    if (is_aborted) throw Aborted{};
    const Ranks held_up = find_held_up && Clock::now() >= first_probe ? find_held_up() : Ranks{};
    std::vector<Header> probes;
    for (const std::shared_ptr<Rank>& other : held_up) {
      const std::lock_guard lock(other->mailbox().mutex);
      other->take_probes(probes);
    }
    std::unique_lock lock(mailbox().mutex);
    const int differing = first_that([&](int peer) {
      return !queue_of(peer).empty() && !agree(site.signature, queue_of(peer).front().header.signature);
    });
    if (differing >= 0) {
      const std::string theirs = describe(queue_of(differing).front().header.signature);
      lock.unlock();
      confess(site, held_up, differing, "the ranks' calls do not match", theirs);
    }
    const int awaited = first_that([&](int peer) { return queue_of(peer).empty(); });
    const int confessor =
        first_that([&](int peer) { return queue_of(peer).empty() && !states[peer].confession.empty(); });
    const int gone = first_that([&](int peer) { return queue_of(peer).empty() && states[peer].is_gone; });
    if (confessor >= 0 || gone >= 0) {
      lock.unlock();
      if (confessor >= 0) confess(site, held_up, confessor, "the ranks wait for each other", "");
      give_up(ncclRemoteError,
              fmt::format("rank {} has died, or left the communicator, while rank {} waits for it in {}", gone, rank,
                          site.describe()));
    }
    // Else this process could end with its messages unsent.
    if (awaited < 0 &&
        first_that([&](int peer) { return states[peer].delivered < states[peer].sent && !states[peer].is_gone; }) < 0) {
      std::vector<Message> messages;
      for (const int peer : peers) {
        messages.push_back(std::move(queue_of(peer).front()));
        queue_of(peer).pop_front();
      }
      return messages;
    }
    if (awaited < 0 || channel == Channel::set_up) {  // While a host thread waits, its streams may still send.
      probes.clear();
    } else {
      take_probes(probes);
      std::erase_if(probes, [&](const Header& probe) { return probe.origin == name_ && probe.wait != wait; });
      if (std::ranges::count(probes, name_, &Header::origin) != 0) {
        lock.unlock();
        confess(site, held_up, awaited, "the ranks wait for each other", "");
      }
      if (Clock::now() >= next_probe) {
        next_probe = Clock::now() + time_between_probes;
        probes.push_back({.channel = Channel::probe, .origin = name_, .wait = wait});
      }
      for (Header& probe : probes) probe.seen = states[awaited].arrived;
    }
    const bool has_changed = probes.empty() && mailbox().changed.wait_for(lock, 1ms) == std::cv_status::no_timeout;
    lock.unlock();
    for (const Header& probe : probes) send(awaited, {probe});
    if (!has_changed && !pause()) throw Aborted{};
  }
}

void Rank::take_probes(std::vector<Header>& probes) const {
  for (Mailbox::Peer& state : mailbox().peers) {
    std::ranges::copy_if(std::exchange(state.probes, {}), std::back_inserter(probes),
                         [&](const Header& probe) { return probe.seen == state.sent; });
  }
}

void Rank::tell_others(const std::string& confession) {
  for (int peer = 0; peer < size; ++peer) send(peer, {{Channel::confession}, {confession.begin(), confession.end()}});
}

void Rank::confess(const CallSite& site, const Ranks& held_up, int peer, const char* fault, const std::string& known) {
  const std::string own = site.describe();
  tell_others(own);
  for (const std::shared_ptr<Rank>& other : held_up) other->tell_others("in another communicator, " + own);
  std::unique_lock lock(mailbox().mutex);
  const Mailbox::Peer& state = mailbox().peers[peer];
  mailbox().changed.wait_for(lock, 10s, [&] { return !state.confession.empty() || state.is_gone; });
  const std::string theirs = !state.confession.empty() ? state.confession : known.empty() ? "another call" : known;
  lock.unlock();
  for (const std::shared_ptr<Rank>& other : held_up) other->error = ncclInvalidUsage;
  give_up(ncclInvalidUsage,
          fmt::format("{}, which would hang GPUs or spoil their results\n  rank {}: {}\n  rank {}: {}", fault, rank,
                      own, peer, theirs));
}

void Rank::give_up(ncclResult_t status, const std::string& cause) {
  error = status;
  fail(status, "{}", cause);
}

}  // namespace anywarp::libraries::nccl
