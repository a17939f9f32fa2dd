// A kernel made ready once, for all its launches.
#pragma once

#include "device/kernels/variant.hpp"
#include "interpreter/observer.hpp"
#include "profile/counting_tracer.hpp"

namespace anywarp::profile {

class CountedKernel final : public interpreter::Observer {
 public:
  explicit CountedKernel(const ptx::Kernel& kernel);

  // The calling thread's interpreter counts into this from now on.
  static void count_into(Tally& tally);
  // Null if only the interpreter can count the launch.
  device::Variant* variant_for(const engine::Launch& launch);

  bool wants(const ptx::Function& /*function*/, const ptx::Instruction& /*instruction*/) const override { return true; }
  void executing(const interpreter::Step& step) override;
  void accessing(const interpreter::Step& step, const interpreter::Access& access) override;
  void block_started(const engine::Block& block) override;
  void block_finished(const engine::Block& block) override;

  const Sites sites;
  const std::optional<Stretches> stretches;
  const std::unique_ptr<engine::Executable> interpreted;
  uint64_t instructions = 0;  // In earlier launches.

 private:
  Visit visit_of(const interpreter::Step& step) const;

  const ptx::Kernel& kernel_;
  const std::string name_;
  const std::vector<Site>& entry_sites_;
  std::map<jit::Geometry, device::Variant> variants_;
};

}  // namespace anywarp::profile
