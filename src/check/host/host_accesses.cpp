// Host code that touches device memory, or managed or pinned memory that is freed or outside its allocation.
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "check/host/check.hpp"
#include "check/host/closed_pages.hpp"

namespace anywarp::check::host {
namespace {

bool has_own_pages(const device::Allocation& allocation) {
  return !allocation.is_adopted && can_close_to_host(allocation);
}

// free() and delete begin by reading a size just before the pointer.
bool is_within_free(const Lifetime& lifetime, uint64_t address, const HostStack& site) {
  const std::vector<std::string> frames = site.location("").host_frames;
  return address == lifetime.address - sizeof(size_t) && !frames.empty() &&
         frames[0].find("/libc.so") != std::string::npos;
}

class HostAccesses final : public Check {
 public:
  using Check::Check;

  void allocated(const device::Allocation& allocation) override;
  void freed(const device::Allocation& allocation) override;
  bool host_faulted(uint64_t address, bool is_write, const HostStack& site) override;

 private:
  void close(engine::AddressRange range);

  std::deque<engine::AddressRange> closed_;
};

// Each closed range costs mappings, of which a process has a limited number.
void HostAccesses::close(engine::AddressRange range) {
  constexpr size_t most_closed = 8192;
  protect_host_pages(closed_.emplace_back(range), PROT_NONE);
  if (closed_.size() <= most_closed) return;
  program_.sink(
      report::remark(fmt::format("host code was watched for overruns and uses after free only in the latest {} or so "
                                 "managed and pinned allocations",
                                 most_closed / 3 / 100 * 100)));
  protect_host_pages(closed_.front(), PROT_READ | PROT_WRITE);
  closed_.pop_front();
}

void HostAccesses::allocated(const device::Allocation& allocation) {
  if (!has_own_pages(allocation)) return;
  const uint64_t end = device::round_up(allocation.address + allocation.bytes, getpagesize());
  protect_host_pages({allocation.address, end}, PROT_READ | PROT_WRITE);
  close({allocation.address - 1, allocation.address});
  close({end, end + 1});
}

void HostAccesses::freed(const device::Allocation& allocation) {
  if (has_own_pages(allocation)) close({allocation.address, allocation.address + allocation.bytes});
}

bool HostAccesses::host_faulted(uint64_t address, bool is_write, const HostStack& site) {
  const Lifetime* lifetime = program_.lifetimes.find(address, 2 * getpagesize());
  const bool is_device_memory = device::is_hidden_from_host(address);
  if (!lifetime && !is_device_memory) return false;
  const char* verb = is_write ? "writes" : "reads";
  report::Finding finding;
  bool goes_on = false;
  if (lifetime && is_within_free(*lifetime, address, site)) {
    finding = {.kind = "bad-free",
               .message = "memory that CUDA allocated is given to free or delete",
               .locations = {site.location("called here")},
               .help = "use cudaFree, or cudaFreeHost for pinned memory"};
  } else if (is_device_memory) {
    finding = {.kind = "host-access",
               .message = fmt::format("the host {} device memory", verb),
               .locations = {site.location("this crashes, as on a GPU machine")},
               .help = "copy it with cudaMemcpy, or allocate it with cudaMallocManaged"};
  } else if (const auto offset = static_cast<int64_t>(address - lifetime->address); lifetime->freed_at) {
    finding = {.kind = "use-after-free",
               .message = fmt::format("the host {} byte {} of an allocation of {} bytes after it was freed", verb,
                                      offset, lifetime->bytes),
               .locations = {site.location("used here")},
               .help = "free it after its last use"};
    goes_on = true;
  } else if (address - lifetime->address >= device::round_up(lifetime->bytes, getpagesize())) {
    finding = {
        .kind = "out-of-bounds",
        .message = fmt::format("the host {} byte {} of an allocation of {} bytes", verb, offset, lifetime->bytes),
        .locations = {site.location("used here")},
        .help = "the size of an allocation is given in bytes: multiply by sizeof"};
    goes_on = true;
  } else {
    return false;
  }
  if (lifetime) lifetime->add_locations(finding);
  finding.key = finding.kind + site.key();
  program_.sink(finding);
  if (goes_on) protect_host_pages({address, address + 1}, PROT_READ | PROT_WRITE);
  return goes_on;
}

const Registration<HostAccesses> host_accesses;

}  // namespace
}  // namespace anywarp::check::host
