// A cluster that has started, and its blocks' memory.
#pragma once

#include <deque>

#include "engine/examiner.hpp"
#include "engine/turns.hpp"

namespace anywarp::engine {

class Resident {
 public:
  // `memory` has room for Resident::bytes. Without it, the resident gets its own.
  void furnish(const Runner& runner, const Launch& launch, unsigned place, std::byte* windows, std::byte* memory);
  static size_t bytes(const Runner& runner, const Launch& launch);
  bool has_own_memory() const { return own_memory_ != nullptr; }

  // Makes it the launch's cluster with this number, about to begin.
  void reset(const Launch& launch, uint64_t number);
  // Gives its blocks their turns for as long as any of them gets anywhere. Throws Fault.
  Turns::Visit visit(Runner& runner, const Launch& launch, BlockQueue& queue);
  void list_waits(const Runner& runner, cause::Deadlock& deadlock) const;

  // Residents take turns in the worker's shared windows.
  void park();
  void unpark();

  Cluster cluster;
  Examiner examiner;

 private:
  std::deque<Turns> turns_;
  std::span<std::byte> memory_;
  std::vector<std::byte> parked_shared_;
  std::unique_ptr<std::byte[]> own_memory_;
};

}  // namespace anywarp::engine
