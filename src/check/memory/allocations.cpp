#include "check/memory/allocations.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "check/array_names.hpp"
#include "support/checking_marks.hpp"

namespace anywarp::check {
namespace {

constexpr size_t most_remembered_frees = 1 << 16;
constexpr uint64_t least_reach = 1 << 24;

}  // namespace

std::string short_name(std::string_view symbol) {
  for (const std::string_view prefix : {checking_marks::local_prefix, checking_marks::member_prefix}) {
    if (symbol.starts_with(prefix)) return std::string(symbol.substr(prefix.size()));
  }
  const std::string name = ptx::readable_name(symbol);
  const size_t colons = name.rfind("::");
  return colons == std::string::npos ? name : name.substr(colons + 2);
}

std::string Region::name() const {
  if (const auto array = array_name(allocation.address)) return array->whole();
  if (allocation.variable.empty()) return fmt::format("an allocation of {} bytes", allocation.bytes);
  return fmt::format("{} ({} bytes)", short_name(allocation.variable), allocation.bytes);
}

void Region::add_origin(report::Finding& finding) const {
  if (allocation.site.file.empty() && allocation.site.host_frames.empty()) return;
  if (allocation.variable.empty()) finding.locations.emplace_back(allocation.site).label = "allocated here";
}

void Region::mark_written(uint64_t address, uint64_t bytes) {
  bytes = std::min(bytes, allocation.address + allocation.bytes - address);
  if (!allocation.is_written && address + bytes > written_until) written->assign(address - shadow_start(), bytes, true);
}

void Region::advance_written_until() {
  const uint64_t start = shadow_start(), end = allocation.address + allocation.bytes;
  written_until = allocation.is_written
                      ? end
                      : start + written->find(std::max(written_until, allocation.address) - start, end - start, false);
}

void Region::trust_host() {
  if (allocation.is_host_visible && written) mark_written(allocation.address, allocation.bytes);
}

void Region::note_host_writes() {
  if (!allocation.is_host_visible || allocation.is_written) return;
  const uint64_t page_bytes = getpagesize();
  std::vector<unsigned char> states((allocation.bytes + page_bytes - 1) / page_bytes);
  if (mincore(reinterpret_cast<void*>(allocation.address), allocation.bytes, states.data()) != 0) {
    std::ranges::fill(states, 1);
  }
  pages_seen_in_use.resize(states.size());
  for (size_t page = 0; page < states.size(); ++page) {
    if ((states[page] & 1) == 0 || pages_seen_in_use[page]) continue;
    pages_seen_in_use[page] = true;
    mark_written(allocation.address + page * page_bytes, page_bytes);
  }
  allocation.is_written = std::ranges::count(pages_seen_in_use, false) == 0;
}

void Allocations::add(Allocation allocation) {
  auto region = std::make_shared<Region>(Region{std::move(allocation)});
  const uint64_t begin = region->allocation.address, end = begin + region->allocation.bytes;
  region->written = std::make_unique<WrittenBytes>(end - region->shadow_start());
  const std::scoped_lock lock(mutex_);
  auto first = regions_.lower_bound(begin);
  if (first != regions_.begin() && std::prev(first)->second->holds(begin, 1)) --first;
  regions_.erase(first, regions_.lower_bound(end));
  regions_[begin] = std::move(region);
}

void Allocations::free(uint64_t address, report::Location site) {
  const std::scoped_lock lock(mutex_);
  const auto found = regions_.find(address);
  if (found == regions_.end()) return;
  found->second->written.reset();
  found->second->freed_at = std::move(site);
  freed_.push_back(address);
  if (freed_.size() <= most_remembered_frees) return;
  const auto oldest = regions_.find(freed_.front());
  if (oldest != regions_.end() && !oldest->second->written) regions_.erase(oldest);
  freed_.pop_front();
}

RegionPtr Allocations::holding(uint64_t address) {
  RegionPtr region = near(address);
  return region && region->written && region->holds(address, 1) ? region : nullptr;
}

RegionPtr Allocations::near(uint64_t address) {
  const std::scoped_lock lock(mutex_);
  RegionPtr nearest;
  uint64_t least_distance = UINT64_MAX;
  const auto consider = [&](const RegionPtr& region, uint64_t distance) {
    if (distance >= least_distance || distance > std::max(least_reach, 8 * region->allocation.bytes)) return;
    nearest = region;
    least_distance = distance;
  };
  const auto above = regions_.upper_bound(address);
  if (above != regions_.begin()) {
    const auto& [begin, below] = *std::prev(above);
    consider(below, address - std::min(address, begin + below->allocation.bytes));
  }
  // Overruns are much more common than underruns, and reach further.
  if (above != regions_.end()) consider(above->second, std::min(above->first - address, UINT64_MAX / 8) * 8);
  return nearest;
}

}  // namespace anywarp::check
