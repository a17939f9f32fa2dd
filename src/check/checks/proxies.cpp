// Bulk copies and wgmma read memory by another way than threads write it. Only a proxy fence orders the two.
#include <fmt/core.h>

#include "check/check.hpp"

namespace anywarp::check {
namespace {

class Proxies final : public Check {
 public:
  using Check::Check;

  static Interest interest(const ptx::Instruction& /*instruction*/, const Traits& traits,
                           const WatchedKernel& /*watched*/) {
    return {.in_earlier_write = traits.is_of_async_proxy};
  }

  void follows_write(const AccessEvent& event, unsigned lane, const Target& target, Record write) override {
    const Site& writer = scene.site_of(write);
    // NVIDIA's own tutorial gives what cp.async brought to wgmma with no fence.
    if (!event.is_load() || write.is_asynchronous() || writer.traits.is_of_async_proxy) return;
    if (scene.ordering.is_proxied(write)) return;
    reporter.report("no proxy fence", &writer, &event.site, [&] {
      return report::Finding{
          .kind = "race",
          .message = fmt::format("{} is read by {} with no proxy fence after the store to it",
                                 target.name_element(event.access.addresses[lane], event.access.bytes),
                                 event.step.instruction.product ? "a wgmma" : "a bulk copy"),
          .locations = {Reporter::locate(writer, "written by " + scene.name_thread(write)),
                        reporter.locate(event, lane)},
          .help = "let each thread that writes run fence.proxy.async before the barrier"};
    });
  }
};

const Registered<Proxies> proxies;

}  // namespace
}  // namespace anywarp::check
