#include "profile/counted_kernel.hpp"

#include "device/settings.hpp"
#include "interpreter/interpreter.hpp"

namespace anywarp::profile {
namespace {

thread_local Tally* current_tally = nullptr;

}  // namespace

CountedKernel::CountedKernel(const ptx::Kernel& kernel)
    : sites(kernel),
      stretches(Stretches::of(kernel, sites)),
      interpreted(interpreter::prepare(kernel, this)),
      kernel_(kernel),
      name_(ptx::readable_name(kernel.entry->name)),
      entry_sites_(sites.by_function.at(kernel.entry)) {}

void CountedKernel::count_into(Tally& tally) { current_tally = &tally; }

device::Variant* CountedKernel::variant_for(const engine::Launch& launch) {
  auto geometry = jit::Geometry::traced(launch);
  if (!stretches || !geometry || device::settings().engine == device::EngineChoice::interpreted ||
      launch.clusters().count() != launch.grid.count())
    return nullptr;
  geometry->is_counted = true;
  return &variants_.try_emplace(*geometry, kernel_, name_, *geometry, stretches->body.size()).first->second;
}

[[gnu::always_inline]] inline Visit CountedKernel::visit_of(const interpreter::Step& step) const {
  const auto site_at = [&](engine::Place place) -> const Site& {
    return sites.by_function.at(place.function)[place.instruction - place.function->body.data()];
  };
  const ptx::Instruction* const first = kernel_.entry->body.data();
  const Site& site =
      step.depth == 0 ? entry_sites_[&step.instruction - first] : site_at({&step.function(), &step.instruction});
  const uint32_t line = site.is_users || step.depth == 0 ? site.line : site_at(step.blame()).line;
  return {step.instruction, site, step.block.number, step.warp, line, step.present, step.active, step.live()};
}

void CountedKernel::executing(const interpreter::Step& step) { current_tally->execute(visit_of(step)); }
void CountedKernel::accessing(const interpreter::Step& step, const interpreter::Access& access) {
  current_tally->access(visit_of(step), access);
}
void CountedKernel::block_started(const engine::Block& block) { current_tally->start_block(block.number); }
void CountedKernel::block_finished(const engine::Block& block) { current_tally->finish_block(block.number); }

}  // namespace anywarp::profile
