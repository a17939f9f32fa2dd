// Memory that the host allocated and never freed.
#include "check/array_names.hpp"
#include "check/host/check.hpp"
#include "device/health.hpp"
#include "support/sizes.hpp"

namespace anywarp::check::host {
namespace {

class Leaks final : public Check {
 public:
  using Check::Check;

  void program_ends() override {
    // After a fault the program cannot free anything.
    if (device::health::fault() != cudaSuccess) return;
    struct Leak {
      uint64_t bytes = 0, count = 0;
    };
    std::map<HostStack, Leak> by_site;
    for (const auto& [address, lifetime] : program_.lifetimes.by_address()) {
      if (lifetime.freed_at || check::array_name(address)) continue;
      Leak& leak = by_site[lifetime.allocated_at];
      leak.bytes += lifetime.bytes;
      ++leak.count;
    }
    std::map<std::string, report::Finding> in_order;  // Addresses differ from run to run, and keys do not.
    for (const auto& [site, leak] : by_site) {
      in_order[site.key()] = {
          .kind = "leak",
          .message = leak.count == 1 ? fmt::format("an allocation of {} was never freed", describe_size(leak.bytes))
                                     : fmt::format("{} allocations of {} in all were never freed", leak.count,
                                                   describe_size(leak.bytes)),
          .locations = {site.location("allocated here")},
          .help = "free it on every path, early returns included",
          .key = "leak" + site.key()};
    }
    for (const auto& [key, finding] : in_order) program_.sink(finding);
  }
};

const Registration<Leaks> leaks;

}  // namespace
}  // namespace anywarp::check::host
