// Feeds a Tally from compiled code, with just the counts that the interpreter would give it.
#pragma once

#include "engine/tracer.hpp"
#include "profile/tally.hpp"

namespace anywarp::profile {

// A kernel's one function, cut up as its compiled code reports it.
struct Stretches {
  // The instructions before a stretch's last, as far as they are counted.
  struct Lead {
    std::vector<const Site*> sites;
    bool is_work = false;
  };

  // None for a kernel whose counts would depend on the engine, or that compiled code cannot report.
  static std::optional<Stretches> of(const ptx::Kernel& kernel, const Sites& sites);

  std::span<const ptx::Instruction> body;
  std::span<const Site> sites;
  std::vector<Lead> leads;  // By the last instruction.
  uint32_t exit = 0;
};

class CountingTracer final : public engine::Tracer {
 public:
  CountingTracer(const Stretches& stretches, engine::Dim3 block, Tally& tally);

  // Adds what is not yet in the tally.
  void finish();

 private:
  struct Passes {
    double warps = 0, lanes = 0;
  };

  Visit visit(uint32_t ordinal, uint32_t warp, ptx::LaneMask present, ptx::LaneMask active) const;
  void take_stretch(uint32_t ordinal, uint32_t warp, ptx::LaneMask present, ptx::LaneMask active);
  void take_access(uint32_t ordinal, uint32_t warp, ptx::LaneMask lanes, const uint64_t* addresses);
  void let_exit(uint32_t warp, ptx::LaneMask lanes);

  const Stretches& stretches_;
  const uint32_t threads_;
  Tally& tally_;
  std::vector<Passes> passes_;  // By the last instruction.
  std::vector<ptx::LaneMask> live_;
  uint64_t block_ = 0, shared_origin_ = 0;
};

}  // namespace anywarp::profile
