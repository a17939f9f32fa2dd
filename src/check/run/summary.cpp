#include "check/run/summary.hpp"

namespace anywarp::check {
namespace {

class UseLister {
 public:
  UseLister(const WatchedKernel& kernel, Allocations& allocations) : kernel_(kernel), allocations_(allocations) {}

  // One for each allocation. Ranges that touch may be of two.
  void add(const Ledger& ledger, Deed deed, bool is_early, std::vector<Use>& uses) {
    RegionPtr region;
    for (Use::Range range : ledger.ranges_of(deed)) {
      while (range.begin < range.end) {
        if (!region || !region->holds(range.begin, 1)) {
          region = allocations_.holding(range.begin);
          if (!region) break;
          uses.push_back({deed >= plain_write, deed == strong_read || deed == strong_write, is_early, {}, lines_});
        }
        const uint64_t end = std::min(range.end, region->allocation.address + region->allocation.bytes);
        uses.back().ranges.push_back({{range.begin, end}, line_of(range.line)});
        if (deed >= plain_write && !is_early) {
          region->mark_written(range.begin, end - range.begin);
          region->stores.latest_total += end - range.begin;
        }
        range.begin = end;
      }
    }
  }

 private:
  uint32_t line_of(uint32_t ordinal) {
    const auto [known, is_new] = numbers_.try_emplace(ordinal, lines_->size());
    if (!is_new) return known->second;
    const engine::Place place = kernel_.place_of(ordinal);
    lines_->push_back(location_of({&place, 1}));
    return known->second;
  }

  const WatchedKernel& kernel_;
  Allocations& allocations_;
  std::shared_ptr<std::vector<report::Location>> lines_ = std::make_shared<std::vector<report::Location>>();
  std::unordered_map<uint32_t, uint32_t> numbers_;
};

}  // namespace

LaunchSummary sum_up(const engine::Launch& launch, const WatchedKernel& kernel, const std::deque<Worker>& workers,
                     const std::deque<Screen>& screens, const Ledgers& ledgers, Allocations& allocations) {
  LaunchSummary summary;
  std::map<Region*, Stores> stores;
  const auto add_stores = [&](const std::deque<Target>& targets) {
    for (const Target& target : targets) {
      if (target.stores.latest_bytes == 0) continue;
      Stores& all = stores[target.region.get()];
      all = {std::max({all.widest_scalar, target.stores.widest_scalar, target.region->stores.widest_scalar}),
             std::max(all.latest_bytes, target.stores.latest_bytes), launch.grid.count() * launch.block.count()};
    }
  };
  for (const Screen& screen : screens) add_stores(screen.targets());
  for (const Worker& worker : workers) {
    summary.used_null_pointer |= worker.bounds().saw_null_pointer();
    summary.signals_host |= worker.signals_host();
    add_stores(worker.bounds().targets());
  }
  for (const auto& [region, all] : stores) region->stores = all;
  UseLister lister(kernel, allocations);
  for (const Deed deed : {plain_read, strong_read, plain_write, strong_write}) {
    if (launch.may_start_early) lister.add(ledgers.early, deed, true, summary.uses);
  }
  for (const Deed deed : {plain_read, strong_read, plain_write, strong_write})
    lister.add(ledgers.all, deed, false, summary.uses);
  for (const Worker& worker : workers) worker.hollows().unmark(allocations);
  return summary;
}

}  // namespace anywarp::check
