// The steps that wait in the streams, from which a rank learns which communicators it holds up.
#pragma once

#include <list>

#include "libraries/nccl/rank.hpp"

namespace anywarp::libraries::nccl {

// Lists a step until it ends or is dropped.
class QueuedStep {
 public:
  struct Entry {
    std::weak_ptr<Rank> rank;
    int device;
    unsigned long long stream;
  };

  explicit QueuedStep(const Entry& entry);
  QueuedStep(const QueuedStep&) = delete;
  ~QueuedStep() { end(); }

  void end();
  // While this step runs: the other ranks whose next steps are behind it in its stream, so that they can send nothing.
  Ranks held_up() const;

 private:
  std::optional<std::list<Entry>::iterator> place_;
};

}  // namespace anywarp::libraries::nccl
