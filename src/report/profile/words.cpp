#include "report/profile/words.hpp"

#include <fmt/core.h>

#include <cmath>

#include "report/formats.hpp"
#include "report/profile/h100.hpp"
#include "report/python_terms.hpp"
#include "support/sizes.hpp"

namespace anywarp::report {
namespace {

std::string extents(const std::array<uint32_t, 3>& size) {
  if (size[2] != 1) return fmt::format("({},{},{})", size[0], size[1], size[2]);
  return size[1] != 1 ? fmt::format("({},{})", size[0], size[1]) : std::to_string(size[0]);
}

std::string against_ideal(double actual, double ideal, const char* unit) {
  if (std::round(actual) <= std::round(ideal)) return times(actual, unit) + ", the fewest possible";
  return fmt::format("{}, where {} would do ({}x)", times(actual, unit), grouped(ideal), briefly(actual / ideal));
}

std::string describe_launches(const KernelProfile& kernel) {
  const std::string shape = spelled(main_shape(kernel));
  const size_t others = kernel.shapes.size() - 1;
  return fmt::format("{} of {}{}", grouped(kernel.launches), shape,
                     others == 0 ? "" : " and " + times(others, "other shape"));
}

std::string describe_work(const KernelProfile& kernel, double flops) {
  const std::string work = fmt::format("{}, {} of global memory", times(flops, "flop"), describe_size(kernel.bytes()));
  return kernel.bytes() == 0 ? work : fmt::format("{}: {} flops per byte", work, briefly(flops / kernel.bytes()));
}

}  // namespace

std::string grouped(double count) {
  std::string digits = fmt::format("{:.0f}", count);
  for (size_t at = digits.size(); at > 3; at -= 3) digits.insert(digits.begin() + at - 3, ',');
  return digits;
}

std::string briefly(double value) { return value >= 10 ? grouped(value) : fmt::format("{:.2g}", value); }

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string duration(double seconds) {
  for (const char* unit : {"s", "ms", "µs"}) {
    if (seconds >= 0.9995) return fmt::format("{:.3g} {}", seconds, unit);
    seconds *= 1000;
  }
  return fmt::format("{:.3g} ns", seconds);
}

std::string times(double count, const char* noun, const char* plural) {
  if (std::round(count) == 1) return fmt::format("1 {}", noun);
  return fmt::format("{} {}", grouped(count), plural ? plural : noun + std::string("s"));
}

std::string spelled(const Shape& shape) {
  return fmt::format("<<<{}, {}>>>", extents(shape.grid), extents(shape.block));
}

const char* kind_of(const AccessProfile& access) {
  if (access.kind == AccessProfile::Kind::atomic) return "atomic";
  return access.kind == AccessProfile::Kind::load ? "load" : "store";
}

const Shape& main_shape(const KernelProfile& kernel) {
  const auto threads = [](const Shape& shape) { return shape.blocks() * shape.block_threads() * shape.launches; };
  return *std::ranges::max_element(kernel.shapes, {}, threads);
}

std::vector<std::pair<std::string, std::string>> facts_of(const KernelProfile& kernel) {
  const Counts sum = kernel.total();
  std::vector<std::pair<std::string, std::string>> facts = {{"launches", describe_launches(kernel)}};
  const auto add = [&](double amount, const char* label, const std::string& sentence) {
    if (amount > 0) facts.emplace_back(label, sentence);
  };
  add(sum.global_load_requests, "global loads",
      against_ideal(sum.global_load_sectors, sum.global_load_sectors_ideal, "sector"));
  add(sum.global_store_requests, "global stores",
      against_ideal(sum.global_store_sectors, sum.global_store_sectors_ideal, "sector"));
  add(sum.shared_requests, "shared memory",
      against_ideal(sum.shared_wavefronts, sum.shared_wavefronts_ideal, "wavefront"));
  add(sum.bulk_copies, "bulk copies",
      fmt::format("{}, which load {} and store {}", grouped(sum.bulk_copies), describe_size(sum.bulk_load_bytes),
                  describe_size(sum.bulk_store_bytes)));
  add(sum.tensor_flops, "tensor cores",
      fmt::format("{} of the floating-point operations", percent(sum.tensor_flops / std::max(sum.flops(), 1.0))));
  add(sum.local_requests, "local memory", times(sum.local_requests, "request"));
  add(sum.atomics, "atomics",
      fmt::format("{}, of which {} wait for another lane with their address", grouped(sum.atomics),
                  grouped(sum.atomic_conflicts)));
  add(sum.warp_instructions, "lanes",
      percent(sum.active_share()) + " active" +
          (sum.branches == 0 ? ""
                             : fmt::format("; {} of {} diverge", grouped(sum.divergent_branches),
                                           times(sum.branches, "branch", "branches"))));
  const h100::Roofline roofline(kernel);
  add(roofline.seconds(), "work", describe_work(kernel, sum.flops()));
  add(roofline.seconds(), "H100 bound",
      fmt::format("at least {}, set by {}: a lower bound, not a measurement", duration(roofline.seconds()),
                  roofline.limit()));
  return facts;
}

std::vector<std::string> notes_on(const KernelProfile& kernel) {
  std::vector<std::string> notes;
  if (kernel.is_sampled()) {
    notes.push_back(
        fmt::format("sampled: {} of {} blocks were counted, so its figures are estimates (--sample never counts all)",
                    grouped(kernel.counted_blocks), grouped(kernel.blocks)));
  }
  if (kernel.failed_launches != 0) {
    notes.push_back(times(kernel.failed_launches, "launch", "launches") +
                    " failed, and counted only up to the fault: try anywarp check");
  }
  if (!kernel.is_users) notes.emplace_back("this is a library's kernel, so it gets no advice");
  const auto is_ragged = [](const Shape& shape) { return shape.block_threads() % 32 != 0; };
  if (const auto ragged = std::ranges::find_if(kernel.shapes, is_ragged); ragged != kernel.shapes.end()) {
    notes.push_back(
        fmt::format("a block has {}, which is not a multiple of 32", times(ragged->block_threads(), "thread")));
  }
  if (const double blocks = main_shape(kernel).blocks(); blocks < h100::multiprocessors) {
    notes.push_back(
        fmt::format("too few blocks to fill an H100: {} for {} multiprocessors", blocks, h100::multiprocessors));
  }
  if (kernel.idle_threads >= 1 && kernel.idle_threads >= kernel.threads / 100) {
    notes.push_back(fmt::format("{} of {} threads do nothing", grouped(kernel.idle_threads), grouped(kernel.threads)));
  }
  return notes;
}

std::vector<std::string> notes_on(const Profile& profile) {
  std::vector<std::string> notes;
  if (profile.kernels.empty()) notes.emplace_back("the program launched no kernel on anywarp's CPU device");
  const auto needs_no_option = [](const KernelProfile& kernel) {
    return kernel.is_built_for_profiling || language_of(kernel.name, kernel.definition.file) != Language::cuda;
  };
  if (!std::ranges::all_of(profile.kernels, needs_no_option)) {
    notes.emplace_back("built without --profile: struct copies and loops may not be counted as nvcc makes them");
  }
  if (profile.library_calls != 0) {
    notes.push_back(fmt::format("not counted: {} to libraries such as cuBLAS", times(profile.library_calls, "call")));
  }
  for (const Omission& gap : profile.gaps) notes.push_back("incomplete: " + printable(gap.message));
  return notes;
}

CopyProfile total_copies(const Profile& profile, bool to_device) {
  CopyProfile sum{.to_device = to_device};
  for (const CopyProfile& copy : profile.copies) {
    if (copy.to_device == to_device) sum += copy;
  }
  return sum;
}

std::string describe_copies(const Profile& profile) {
  const CopyProfile up = total_copies(profile, true), down = total_copies(profile, false);
  const std::string text = fmt::format("{} to the device ({}), {} to the host ({})", grouped(up.count),
                                       describe_size(up.bytes), grouped(down.count), describe_size(down.bytes));
  const uint64_t needless = up.round_trip_bytes + up.repeated_bytes;
  return needless == 0 ? text : fmt::format("{}; {} sent that the device already had", text, describe_size(needless));
}

}  // namespace anywarp::report
