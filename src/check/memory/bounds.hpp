// Finds what each lane of an access touches, and reports bad addresses. The launch goes on after one that lands where
// it does no harm, and stops at any other, as it would on a GPU.
#pragma once

#include "check/memory/target.hpp"
#include "check/run/reporter.hpp"

namespace anywarp::check {

// For ptx::spread_shared_variables.
uint32_t affordable_gap(const ptx::Kernel& kernel, uint32_t dynamic_bytes);

// Adds them to `targets`, and gives them by their offsets.
std::map<uint64_t, Target*> list_shared_variables(const engine::Launch& launch, std::deque<Target>& targets);

// The allocations that a launch has reached. Each is looked at once, before the launch's own accesses change its pages.
class Reached {
 public:
  explicit Reached(Allocations& allocations) : allocations(allocations) {}
  void add(const RegionPtr& region);
  // The launch waits, so the host may write any of its own memory meanwhile.
  void trust_host();

  Allocations& allocations;

 private:
  std::mutex mutex_;
  std::set<RegionPtr> regions_;
  bool trusts_host_ = false;
};

class Bounds {
 public:
  Bounds(Reached& reached, Reporter& reporter);

  // Calls visit(target, runs) for the lanes whose addresses are good, in groups that fall in one array. That is nearly
  // always all of them, in the array that the site reached last.
  void resolve(const AccessEvent& event, auto visit) {
    const Runs all(event.access, event.access.lanes);
    const Target* last = event.site.last_target;
    if (last && last->space == event.access.space && all.is_aligned && last->holds(all)) [[likely]]
      return visit(*last, all);
    for (LaneMask lanes = event.access.lanes; lanes != 0;) {
      const auto [target, inside] = search(event, lanes);
      if (target) visit(*target, Runs(event.access, inside));
      lanes &= ~inside;
    }
  }

  // When a kernel frees it.
  void forget(uint64_t allocation);

  const std::deque<Target>& targets() const { return targets_; }
  const std::map<uint64_t, Target*>& shared_variables() const { return shared_; }
  bool has_stopped_launch() const { return has_stopped_launch_; }
  bool saw_null_pointer() const { return saw_null_pointer_; }

 private:
  using Describe = Reporter::Describe;

  // Of the first lane, and the lanes that share it. Null if its address is bad.
  std::pair<const Target*, LaneMask> search(const AccessEvent& event, LaneMask lanes);
  const Target* search_shared(const AccessEvent& event, unsigned lane);
  const Target* search_global(const AccessEvent& event, unsigned lane);
  const Target* search_local(const AccessEvent& event, unsigned lane);
  void reject_local(const AccessEvent& event, unsigned lane);
  void reject_outside(const AccessEvent& event, unsigned lane, const Target& nearest, bool is_harmless);
  void reject_freed(const AccessEvent& event, unsigned lane, const Target& target, bool is_harmless);
  void reject_wild(const AccessEvent& event, unsigned lane);
  void reject_misaligned(const AccessEvent& event, unsigned lane, const Target& target);
  void reject(const AccessEvent& event, unsigned lane, const char* kind, bool is_harmless, const Describe& describe);

  Reached& reached_;
  Reporter& reporter_;
  std::deque<Target> targets_;
  std::map<uint64_t, Target*> global_, shared_;  // By address. Global ones are added as the launch touches them.
  std::map<std::pair<const ptx::Variable*, uint64_t>, Target*> local_;
  bool has_stopped_launch_ = false, saw_null_pointer_ = false;
};

}  // namespace anywarp::check
