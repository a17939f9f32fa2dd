// Where each kind of undefined value is a mistake, and the words for it.
#include <fmt/core.h>

#include "check/memory/copies.hpp"
#include "check/values/follower.hpp"

namespace anywarp::check {
namespace {

report::Finding describe_unwritten(const Cause& cause, unsigned lane, const std::string& thread) {
  const Target& target = *cause.target;
  const bool is_local = target.space == ptx::Space::local, is_declaration = is_local && cause.site.traits.is_assembly;
  const char* verb = cause.site.calls[0].instruction->kind == ptx::Kind::atomic ? "updated atomically" : "read";
  report::Finding finding{
      .kind = "uninitialized",
      .message =
          fmt::format("{} is {} before anything wrote it", target.name_element(cause.sources[lane], cause.bytes), verb),
      .locations = {Reporter::locate(cause.site,
                                     is_declaration ? "declared here" : fmt::format("{} by {}", verb, thread))},
      .help = is_local ? "a local variable starts with any value: give it one where it is declared"
              : target.space == ptx::Space::shared
                  ? "shared memory starts with any values: write every element, then call __syncthreads()"
                  : "new memory is not cleared: fill it first, with cudaMemset, cudaMemcpy or a kernel"};
  if (target.space == ptx::Space::global && target.region->written) explain_shortfall(*target.region, finding);
  return finding;
}

report::Finding describe_absence(const Cause& cause, unsigned lane, const std::string& thread) {
  return {.kind = "warp-mask",
          .message = "a value is used that comes from a lane which took no part in the shuffle",
          .locations = {Reporter::locate(cause.site, fmt::format("{} reads lane {} with the mask {:#010x}", thread,
                                                                 cause.sources[lane], cause.members))},
          .help = "let all 32 lanes take part, those past the end with a neutral value such as 0"};
}

report::Finding describe_pending(const Cause& cause, unsigned /*lane*/, const std::string& thread) {
  return {.kind = "race",
          .message = "the sums of a wgmma are used while it may still be writing them",
          .locations = {Reporter::locate(cause.site, "issued by " + thread)},
          .help = "commit the product and wait for it first: wgmma.wait_group spares the latest N groups"};
}

}  // namespace

void Follower::require(const interpreter::Step& step, const BlockState& block, const Shadow* shadow, LaneMask lanes,
                       Effect effect) {
  if (!shadow || (shadow->lanes & lanes) == 0) return;
  const Cause& cause = *shadow->taint.cause;
  const auto is_librarys = [&] { return scene_.kernel.traits_of(step.function(), step.instruction).is_librarys; };
  switch (cause.kind) {
    case Cause::Kind::unwritten:
      if (effect == Effect::computed || (effect == Effect::stored && shadow->taint.may_be_padding)) return;
      // CUB sorts and compares whole tiles.
      if (effect != Effect::stored && cause.target->space != ptx::Space::global && is_librarys()) return;
      break;
    case Cause::Kind::absent_lane:
      // A reduction compares it in lanes whose results are dropped.
      if (effect == Effect::computed || effect == Effect::steers) return;
      if (is_librarys() && !step.instruction.source.is_users) return;
      break;
    case Cause::Kind::pending_product:
      if (is_settled(shadow->taint, block, step.warp)) return;
  }
  // A store may take only the lower bits of its register.
  if (step.instruction.kind == ptx::Kind::store && effect == Effect::stored) {
    const uint64_t stored_bits = all_bits_of(step.instruction.types[0]);
    for (unsigned lane = 0; lane < ptx::warp_size; ++lane)
      lanes &= ~(LaneMask{(shadow->bits[lane] & stored_bits) == 0} << lane);
  }
  if ((shadow->lanes & lanes) != 0) reject(step, shadow->taint, std::countr_zero(shadow->lanes & lanes), effect);
}

void Follower::reject(const interpreter::Step& step, const Taint& taint, unsigned lane, Effect effect) {
  constexpr const char* effects[] = {"stored", "used in a condition", "used in an address", "passed on", "used"};
  const Cause& cause = *taint.cause;
  Reporter& reporter = scene_.reporter;
  const auto describe = [&] {
    const unsigned first = cause.lanes >> lane & 1 && cause.warp == step.warp ? lane : std::countr_zero(cause.lanes);
    const auto in_words = cause.kind == Cause::Kind::unwritten     ? describe_unwritten
                          : cause.kind == Cause::Kind::absent_lane ? describe_absence
                                                                   : describe_pending;
    report::Finding finding =
        in_words(cause, first, reporter.name_thread(cause.block, cause.warp * ptx::warp_size + first));
    const std::string thread = reporter.name_thread(step.block.number, step.warp * ptx::warp_size + lane);
    const report::Location use =
        Reporter::locate(step.calls(), fmt::format("{} by {}", effects[static_cast<int>(effect)], thread));
    if (report::key_of(use) != report::key_of(finding.locations[0]) || cause.kind != Cause::Kind::unwritten)
      finding.locations.push_back(use);
    if (cause.target) cause.target->region->add_origin(finding);
    return finding;
  };
  cause.kind == Cause::Kind::unwritten ? reporter.report_unless_raced("uninitialized", cause.site, describe)
                                       : reporter.report("undefined value", &cause.site, &cause.site, describe);
}

}  // namespace anywarp::check
