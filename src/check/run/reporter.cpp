#include "check/run/reporter.hpp"

#include <fmt/core.h>
#include "check/array_names.hpp"

namespace anywarp::check {
namespace {

using engine::Dim3;

std::string index_in(Dim3 shape, uint64_t number) {
  return fmt::format("({},{},{})", number % shape.x, number / shape.x % shape.y, number / shape.x / shape.y);
}

std::string spell(Dim3 shape) {
  if (shape.z != 1) return fmt::format("({},{},{})", shape.x, shape.y, shape.z);
  return shape.y != 1 ? fmt::format("({},{})", shape.x, shape.y) : std::to_string(shape.x);
}

uint32_t extent(Dim3 shape, unsigned axis) { return axis == 0 ? shape.x : axis == 1 ? shape.y : shape.z; }

ptx::Special along(ptx::Special x, unsigned axis) { return static_cast<ptx::Special>(static_cast<unsigned>(x) + axis); }

std::string lines_of(const Site* site) { return site ? report::key_of(location_of(site->calls)) : ""; }

}  // namespace

void give_up_trial() { throw engine::Fault{engine::Fault::Kind::trap, engine::cause::ObserversFinding{}}; }

report::Location Reporter::locate(std::span<const engine::Place> calls, std::string label) {
  report::Location location = location_of(calls);
  location.label = std::move(label);
  if (location.file.empty()) location.label += fmt::format(", at PTX line {}", location.line);
  return location;
}

report::Location Reporter::locate(const AccessEvent& event, unsigned lane) const {
  culprit_.reset();
  const std::string thread = name_thread(event.block.order.number, event.thread_of_piece(lane));
  return locate(event.site, fmt::format("{} by {}", event.verb(), thread));
}

std::string Reporter::name_thread(uint64_t block, unsigned thread) const {
  if (!culprit_) culprit_ = {block, thread};
  if (is_triton_kernel(launch_.kernel->entry->name)) return "program " + index_in(launch_.grid, block);
  return fmt::format("thread {} of block {}", index_in(launch_.block, thread), index_in(launch_.grid, block));
}

std::string Reporter::hint_at_unread_block_index() const {
  for (unsigned axis = 0; axis < 3; ++axis) {
    const uint32_t blocks = extent(launch_.grid, axis);
    if (blocks == 1 || reads_special(*launch_.kernel, along(ptx::Special::ctaid_x, axis))) continue;
    if (is_triton_kernel(launch_.kernel->entry->name))
      return fmt::format("the kernel never reads tl.program_id({}), so {} programs do the same work", axis, blocks);
    return fmt::format("the kernel never reads blockIdx.{}, so {} blocks do the same work", "xyz"[axis], blocks);
  }
  return {};
}

void Reporter::add_launch(report::Finding& finding) const {
  finding.kernel = ptx::readable_name(launch_.kernel->entry->name);
  const std::string shared = launch_.dynamic_shared_bytes ? fmt::format(", {}", launch_.dynamic_shared_bytes) : "";
  finding.locations.emplace_back(launch_site_).label =
      fmt::format("launched with <<<{}, {}{}>>>", spell(launch_.grid), spell(launch_.block), shared);
  if (is_triton_kernel(launch_.kernel->entry->name)) {
    finding.locations.back().label = fmt::format("launched with a grid of {} and num_warps={}", spell(launch_.grid),
                                                 launch_.block.count() / ptx::warp_size);
  }
  // Both mistakes make threads share some elements and leave others out.
  if (finding.kind != "race" && finding.kind != "uninitialized") return;
  if (std::string hint = hint_at_unread_block_index(); !hint.empty()) finding.notes.push_back(std::move(hint));
  // Libraries read all three indices whatever the shape.
  const auto reads = [&](unsigned axis) { return reads_special(*launch_.kernel, along(ptx::Special::tid_x, axis)); };
  if (launch_.block.y == 1 && reads(1) && !reads(2)) {
    finding.notes.emplace_back("the kernel reads threadIdx.y, which is always 0 in blocks of this shape");
  }
}

uint32_t Reporter::number_lines(const Site* site) {
  const auto [known, is_new] = numbers_by_site_.try_emplace(site, 0);
  if (is_new) known->second = numbers_by_lines_.try_emplace(lines_of(site), numbers_by_lines_.size()).first->second;
  return known->second;
}

Reporter::Key Reporter::key_of(std::string_view what, const Site* first, const Site* second) {
  const uint32_t one = number_lines(first), other = number_lines(second);
  return {std::min(one, other), std::max(one, other), what};
}

Reporter::Folded& Reporter::fold(const char* what, const Site* first, const Site* second, const Describe& describe) {
  if (is_trial()) give_up_trial();
  const auto [entry, is_new] = folded_.try_emplace(key_of(what, first, second));
  ++entry->second.unsent;
  if (!is_new) return entry->second;
  culprit_.reset();
  report::Finding& finding = entry->second.finding = describe();
  add_launch(finding);
  const auto [one, other] = std::ranges::minmax({lines_of(first), lines_of(second)});
  finding.key = fmt::format("{} {} {} {}", what, launch_.kernel->entry->name, one, other);
  if (first && !location_of(first->calls).file.empty()) finding.family = fmt::format("{} {} {}", what, one, other);
  debug::stop_in_kernel(finding, culprit_);
  finding.count = 0;
  return entry->second;
}

void Reporter::report(const char* what, const Site* first, const Site* second, const Describe& describe) {
  Folded& folded = fold(what, first, second, describe);
  if (folded.finding.is_error && folded.finding.kind == "race") raced_.insert({first, second});
  if (folded.finding.count != 0) return;
  folded.finding.count = std::exchange(folded.unsent, 0);
  (*sink_)(folded.finding);
}

void Reporter::report_unless_raced(const char* what, const Site& site, const Describe& describe) {
  fold(what, &site, &site, describe).unless_raced = &site;
}

bool Reporter::has_reported(std::string_view what, const Site* first, const Site* second) {
  return !is_trial() && folded_.contains(key_of(what, first, second));
}

void Reporter::say(const report::Finding& about_check) const { is_trial() ? give_up_trial() : (*sink_)(about_check); }

void Reporter::finish() {
  for (auto& [key, folded] : folded_) {
    folded.finding.count = folded.unsent;
    if (folded.unsent != 0 && !(folded.unless_raced && raced_.contains(folded.unless_raced))) (*sink_)(folded.finding);
  }
}

}  // namespace anywarp::check
