// The part of a trial that watches compiled code. It asks more than the checks do, but is quick about it:
//
// - Every access is in bounds, aligned, and reads only what was written.
// - Every thread of a block comes to each barrier. Collectives are of whole warps, and no service is called.
// - Between two barriers, a word of shared memory that is written has one thread.
// - A byte of global memory that is written has one thread, or only atomics.
#pragma once

#include "check/memory/bounds.hpp"
#include "check/screen/global_rows.hpp"
#include "check/screen/shared_rows.hpp"
#include "engine/tracer.hpp"

namespace anywarp::check {

class Screen final : public engine::Tracer, public engine::Services {
 public:
  Screen(const engine::Launch& launch, const WatchedKernel& kernel, Reached& reached, Ledger& ledger);

  uint64_t call(ptx::Service service, std::span<const uint64_t> arguments, const engine::ThreadId& caller) override;
  // Adds what is not yet in the ledger. False if it has any doubt.
  bool finish() { return global_.finish() && !has_doubt_; }

  const std::deque<Target>& targets() const { return targets_; }

 private:
  // What an instruction does, and the array that it reached last.
  struct Port {
    uint64_t begin = 0, room = 0;  // An access may start at any of `room` addresses, as the instruction gives them.
    Target* target = nullptr;
    uint32_t origin = 0;  // Such an address less its offset in shared memory, cut to 32 bits.
    uint8_t bytes = 0;
    Deed deed = plain_read;
    bool is_shared = false, needs_old_value = false, minds_earlier_write = false;
  };

  bool take_row(uint32_t ordinal, uint32_t first, uint32_t lanes, uint64_t address, int64_t step);
  bool take_scatter(uint32_t ordinal, uint32_t first, uint32_t lanes, const uint64_t* addresses);
  bool take(uint32_t ordinal, Row own);
  bool take_global(uint32_t ordinal, Row own);
  bool open_port(uint32_t ordinal, uint64_t least, uint64_t most);
  bool take_barrier(uint32_t point, uint32_t first, uint32_t lanes);

  const engine::Launch& launch_;
  const WatchedKernel& kernel_;
  Reached& reached_;
  std::vector<Port> ports_;  // By ordinal.
  std::deque<Target> targets_;
  std::map<uint64_t, Target*> global_targets_, shared_targets_;
  GlobalRows global_;
  SharedRows shared_;
  uint64_t shared_origin_ = 0;
  uint32_t barrier_ = 0, arrived_warps_ = 0, arrived_threads_ = 0;
  uint64_t patience_ = 0;
  bool has_doubt_ = false;
};

}  // namespace anywarp::check
