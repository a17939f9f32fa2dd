#include "libraries/nccl/backlog.hpp"

#include <set>

namespace anywarp::libraries::nccl {
namespace {

std::mutex backlog_mutex;

auto& backlog() {
  static auto& instance = *new std::list<QueuedStep::Entry>;
  return instance;
}

}  // namespace

QueuedStep::QueuedStep(const Entry& entry) {
  const std::lock_guard lock(backlog_mutex);
  place_ = backlog().insert(backlog().end(), entry);
}

void QueuedStep::end() {
  const std::lock_guard lock(backlog_mutex);
  if (place_) backlog().erase(*place_);
  place_.reset();
}

Ranks QueuedStep::held_up() const {
  Ranks held;
  std::set<std::shared_ptr<Rank>> seen;
  const std::lock_guard lock(backlog_mutex);
  if (!place_) return held;
  const Entry& own = **place_;
  seen = {nullptr, own.rank.lock()};
  for (const Entry& entry : backlog()) {
    const auto [rank, is_next] = seen.insert(entry.rank.lock());
    if (is_next && entry.device == own.device && entry.stream == own.stream && !(*rank)->is_in_graph)
      held.push_back(*rank);
  }
  return held;
}

}  // namespace anywarp::libraries::nccl
