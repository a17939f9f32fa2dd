#include "check/memory/kernel_heap.hpp"

#include <fmt/core.h>

#include <utility>

namespace anywarp::check {
namespace {

// Both come out of the heap that the program asked for, so they are small.
constexpr uint64_t heap_gap_bytes = 32, most_quarantined_bytes = 128 << 10;

uint64_t ask_device(const KernelHeap::Call& call, ptx::Service service, uint64_t argument) {
  return call.reporter.launch().services->call(service, {&argument, 1}, call.caller);
}

}  // namespace

uint64_t KernelHeap::allocate(const Call& call, uint64_t bytes) {
  const auto ask = [&] { return ask_device(call, ptx::Service::malloc, std::max(bytes, bytes + heap_gap_bytes)); };
  uint64_t address = ask();
  if (address == 0 && !quarantine_.empty()) {
    shrink_quarantine(call, 0);
    address = ask();
  }
  if (address == 0) {
    call.reporter.say(report::remark(
        fmt::format("malloc in a kernel gave null; the check adds {} bytes to each block, so the heap fills sooner",
                    heap_gap_bytes)));
    return 0;
  }
  call.allocations.add({.address = address, .bytes = bytes, .site = Reporter::locate(call.site, "allocated here")});
  blocks_[address] = call.allocations.near(address);
  return address;
}

void KernelHeap::free(const Call& call, uint64_t address) {
  if (address == 0) return;
  const auto block = blocks_.extract(address);
  if (!block) {
    return call.reporter.report("bad-free", &call.site, &call.site, [&] {
      const RegionPtr region = call.allocations.near(address);
      const bool was_freed = region && !region->written && region->allocation.address == address;
      report::Finding finding{.kind = "bad-free",
                              .message = was_freed ? "a kernel frees memory that was freed already"
                                                   : "a kernel frees a pointer that no kernel got from malloc",
                              .locations = {Reporter::locate(call.site, "called here")},
                              .help = "let one thread free each block, once; memory from cudaMalloc needs cudaFree"};
      if (was_freed) finding.locations.push_back(region->freed_at);
      if (region) region->add_origin(finding);
      return finding;
    });
  }
  call.allocations.free(address, Reporter::locate(call.site, "freed here"));
  const uint64_t bytes = block.mapped()->allocation.bytes + heap_gap_bytes;
  quarantine_.push_back({address, address + bytes});
  quarantined_bytes_ += bytes;
  if (quarantined_bytes_ > most_quarantined_bytes) shrink_quarantine(call, most_quarantined_bytes);
}

void KernelHeap::shrink_quarantine(const Call& call, uint64_t most_bytes) {
  if (!std::exchange(has_reused_, true)) {
    call.reporter.say(report::remark(
        "memory that kernels freed was given out again, so a use of it long after its free may be missed"));
  }
  for (; quarantined_bytes_ > most_bytes; quarantine_.pop_front()) {
    quarantined_bytes_ -= quarantine_.front().end - quarantine_.front().begin;
    ask_device(call, ptx::Service::free, quarantine_.front().begin);
  }
}

void KernelHeap::forget(Allocations& allocations) {
  for (const auto& [address, region] : blocks_) allocations.free(address, {});
  *this = {};
}

void KernelHeap::report_leaks(const Sink& sink) const {
  for (const auto& [address, region] : blocks_) {
    sink({.kind = "leak",
          .message = fmt::format("{} bytes that a kernel allocated were never freed", region->allocation.bytes),
          .locations = {region->allocation.site},
          .help = "free or delete them, in this kernel or a later one",
          .key = "leak" + report::key_of(region->allocation.site)});
  }
}

}  // namespace anywarp::check
