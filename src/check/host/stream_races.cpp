// Finds uses of one piece of memory that nothing puts in order: by two streams, or by a stream and the host.
//
// To see the host's accesses, pages are closed to it until it has waited for the work that used them. Registered memory
// may share its pages with anything, so there only those are closed that the work covers whole.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "check/host/closed_pages.hpp"
#include "check/host/free_watch.hpp"
#include "check/host/history.hpp"
#include "device/scheduling/scheduler.hpp"

namespace anywarp::check::host {
namespace {

using Uses = std::span<const std::shared_ptr<const Use>>;

bool is_of_host(const Step& step) { return step.kind == Step::Kind::host || step.kind == Step::Kind::host_release; }

bool frees(const Step& step) { return step.kind == Step::Kind::release || step.kind == Step::Kind::host_release; }

// Whether it may be the host's way to set a kernel's flag, or to look at one.
bool moves_a_word(const Step& step, const Use& use) {
  if (step.kind == Step::Kind::host || step.kind == Step::Kind::host_function) return true;
  return (step.kind == Step::Kind::copy || step.kind == Step::Kind::fill) &&
         use.ranges.back().end - use.ranges.front().begin <= sizeof(uint64_t);
}

bool sets_polled_flag(const Record& setter, const Record& poller) {
  return poller.step->habits.polls && poller.use->is_atomic && setter.use->is_write &&
         moves_a_word(*setter.step, *setter.use);
}

bool writes_atomically(Uses uses, uint64_t address) {
  return std::ranges::any_of(uses, [&](const auto& use) {
    const auto range = std::ranges::upper_bound(use->ranges, address, {}, &Use::Range::end);
    return use->is_write && use->is_atomic && range != use->ranges.end() && range->begin <= address;
  });
}

bool may_hear(const Record& record) {
  const auto& [step, use] = record;
  return (use->is_atomic && (step->habits.polls || step->habits.acquires)) || moves_a_word(*step, *use);
}

// Whether the later use, which may hear, reads a flag that the earlier one has set, and so comes after it.
bool reads_flag(const Record& later, const Record& earlier, Uses later_uses, uint64_t address) {
  if (!earlier.use->is_write) return false;
  if (later.step->kind != Step::Kind::kernel) {
    return earlier.step->signals_host && earlier.use->is_atomic && !later.use->is_write;
  }
  // A word that is filled and then counted in is no flag.
  if (sets_polled_flag(earlier, later))
    return earlier.step->kind == Step::Kind::copy || !writes_atomically(later_uses, address);
  return earlier.use->is_atomic;
}

void add_places(report::Finding& finding, const Record& record, uint64_t address) {
  const auto& [step, use] = record;
  const char* deed = step->kind == Step::Kind::allocation ? "allocated"
                     : frees(*step)                       ? "freed"
                     : use->is_write                      ? "written"
                                                          : "read";
  const std::string label = fmt::format("{} by {}", deed, step->name());
  if (use->lines) {
    const Use::Range& range = *std::ranges::upper_bound(use->ranges, address, {}, &Use::Range::end);
    finding.locations.emplace_back((*use->lines)[range.line]).label = label;
  }
  finding.locations.push_back(step->site.location(use->lines ? "launched here" : label));
}

const char* help_for(const Step& earlier, const Step& later, bool is_early) {
  if (is_early) return "call cudaGridDependencySynchronize() before the first use of what the kernel ahead uses";
  if (is_of_host(later)) return "wait first, with cudaDeviceSynchronize or cudaStreamSynchronize";
  if ((earlier.kind == Step::Kind::copy || earlier.kind == Step::Kind::fill) && earlier.is_in_default_stream) {
    return "even cudaMemcpy and cudaMemset may return before the bytes have reached the device, and a non-blocking "
           "stream does not wait for them: use their Async forms in that stream, or call cudaStreamSynchronize(0)";
  }
  return "use one stream for both, or order them with cudaEventRecord and cudaStreamWaitEvent, or an edge of the graph";
}

report::Finding describe_race(const device::Allocation& allocation, const Record& earlier, const Record& later,
                              uint64_t address) {
  const Step &first = *earlier.step, &second = *later.step;
  const bool is_early = later.use->is_early;
  const char* verb = frees(second) ? "frees" : later.use->is_write ? "writes" : "reads";
  const char* where = is_early ? " ahead of it" : is_of_host(second) ? "" : " in another stream";
  const char* state = first.kind == Step::Kind::allocation ? "may not have allocated yet"
                      : earlier.use->is_write              ? "may still be writing"
                                                           : "may still be reading";
  report::Finding finding{
      .kind = "stream-race",
      .message = fmt::format("{} {} memory that {}{} {}", second.name(), verb, first.name(), where, state),
      .kernel = second.kernel.empty() ? first.kernel : second.kernel,
      .notes = {fmt::format("first at byte {} of {}", address - allocation.address,
                            allocation.variable.empty() ? fmt::format("an allocation of {} bytes", allocation.bytes)
                                                        : ptx::readable_name(allocation.variable))},
      .help = help_for(first, second, is_early),
      // An allocation that is not waited for is one mistake, however many use it.
      .key = "stream-race" + first.site.key() + first.kernel + "," +
             (first.kind == Step::Kind::allocation ? "" : second.site.key() + second.kernel)};
  add_places(finding, later, address);
  add_places(finding, earlier, address);
  return finding;
}

class StreamRaces final : public Check {
 public:
  using Check::Check;

  void allocated(const device::Allocation& allocation) override {
    if (allocation.kind == device::MemoryKind::registered)
      registered_.try_emplace(allocation.address, allocation.address + allocation.bytes / 2);
  }

  void freed(const device::Allocation& allocation) override {
    registered_.erase(allocation.address);
    const auto entry = histories_.extract(allocation.address);
    if (!entry) return;
    // Unlike other memory, cudaFree does not wait for a pool's.
    if (allocation.pool)
      judge_host_release(*entry.mapped(), {allocation.address, allocation.address + allocation.bytes});
    abandon(*entry.mapped());
  }

  void host_frees(AddressRange block) override {
    auto entry = histories_.upper_bound(block.begin);
    if (entry != histories_.begin()) --entry;
    while (entry != histories_.end() && entry->first < block.end) {
      History& history = *entry->second;
      if (history.allocation.kind != device::MemoryKind::registered ||
          entry->first + history.allocation.bytes <= block.begin) {
        ++entry;
        continue;
      }
      judge_host_release(history, block);
      abandon(history);
      entry = histories_.erase(entry);
    }
  }

  void reaches(AddressRange range) override { registered_pages_.open_for_step(range); }

  void step_ended(const std::shared_ptr<Step>& step, Uses uses) override {
    registered_pages_.step_ended();
    retried_address_ = 0;
    std::vector<std::pair<std::shared_ptr<History>, Record>> records;
    for (const auto& use : uses) {
      if (auto history = history_for(use->ranges.front().begin)) records.emplace_back(history, Record{step, use});
    }
    // Flags come first, since they order the rest. A dependent launch may poll one in place of its wait.
    bool has_heard_early = false;
    for (const auto& [history, record] : records) {
      for (const auto& [earlier, address] : may_hear(record) ? rivals_of(*history, record, true) : History::Rivals{}) {
        if (!reads_flag(record, earlier, uses, address)) continue;
        has_heard_early |= record.use->is_early;
        step->clock = program_.order.step_heard(earlier.step->clock);
      }
    }
    for (const auto& [history, record] : records) {
      if (record.use->is_early && has_heard_early) continue;
      for (const auto& [earlier, address] : rivals_of(*history, record, false)) {
        if (!sets_polled_flag(record, earlier))
          program_.sink(describe_race(history->allocation, earlier, record, address));
      }
    }
    for (const auto& [history, record] : records) {
      if (step->kind == Step::Kind::release) {
        abandon(*history);
        histories_.erase(history->allocation.address);
      } else if (!record.use->is_early) {
        remember(history, record);
      }
    }
    if (step->signals_host) note_signal(*step, records);
  }

  // All later work comes after what the host knows, so that can be forgotten.
  void host_waited() override {
    holds_.take_known(program_.order.host_at_most(), [&](const Hold& hold) {
      if (!hold.history->is_freed) pages_of(*hold.history).release(hold.pages, hold.is_write);
    });
    uses_.take_known(program_.order.host(), [&](const std::shared_ptr<History>& history) {
      if (--history->unawaited_uses == 0 && !history->is_freed) histories_.erase(history->allocation.address);
    });
  }

  bool host_faulted(uint64_t address, bool is_write, const HostStack& site) override {
    constexpr uint64_t most_host_steps = 100000;  // Each costs two signals.
    ClosedPages& pages = registered_pages_.is_held(address) ? registered_pages_ : own_pages_;
    if (!pages.is_held(address)) return was_opened_meanwhile(address);
    const bool has_reported = judge_host_access(address, is_write, site);
    protect_host_pages({address, address + 1}, PROT_READ | PROT_WRITE);
    if (has_reported) return true;
    // The next access to the page may not be harmless.
    if (++host_steps_ <= most_host_steps) {
      opened_for_host_.emplace_back(&pages, pages_around({address, address + 1}));
    } else {
      program_.sink(report::gap(
          report::gap_kinds::limit,
          fmt::format("the host made more than {} accesses to pages that the device was using meanwhile, and the later "
                      "ones were not tested for races",
                      most_host_steps)));
    }
    return true;
  }

  bool wants_host_step() const override { return !opened_for_host_.empty(); }

  void host_stepped() override {
    for (const auto& [pages, page] : std::exchange(opened_for_host_, {})) {
      if (pages->is_held(page.begin)) pages->close_again(page);
    }
  }

 private:
  struct Hold {
    std::shared_ptr<History> history;
    AddressRange pages;
    bool is_write;
  };

  std::shared_ptr<History> history_for(uint64_t address) {
    const auto allocation = device::memory().find(address);
    if (!allocation || allocation->owner == device::Owner::heap) return nullptr;
    std::shared_ptr<History>& history = histories_[allocation->address];
    if (!history) history = std::make_shared<History>(*allocation, program_.order);
    return history;
  }

  ClosedPages& pages_of(const History& history) {
    return history.allocation.kind == device::MemoryKind::registered ? registered_pages_ : own_pages_;
  }

  History::Rivals rivals_of(History& history, const Record& record, bool with_atomics) const {
    const Step& step = *record.step;
    if (record.use->is_early) {
      return history.rivals_of(*record.use, with_atomics,
                               [&](const Step& earlier) { return program_.order.step_may_overlap(earlier.moment); });
    }
    if (history.is_over_for(step)) return {};
    return history.rivals_of(*record.use, with_atomics,
                             [&](const Step& earlier) { return !history.precedes(earlier, step); });
  }

  void remember(const std::shared_ptr<History>& history, const Record& record) {
    const auto& [step, use] = record;
    history->add(record);
    ++history->unawaited_uses;
    uses_.add(step->moment, history);
    if (program_.order.host_at_most().knows(step->moment)) return;
    const auto hold = [&](AddressRange pages) {
      if (pages.begin >= pages.end) return;
      pages_of(*history).hold(pages, use->is_write);
      holds_.add(step->moment, {history, pages, use->is_write});
    };
    if (can_close_to_host(history->allocation))
      return hold(pages_around({use->ranges.front().begin, use->ranges.back().end}));
    if (!can_close_registered(history->allocation) || program_.is_out_of_order) return;
    for (const AddressRange run : runs_of(*use)) hold(pages_within(run));
  }

  void note_signal(Step& step, const std::vector<std::pair<std::shared_ptr<History>, Record>>& records) {
    for (const auto& [history, record] : records) {
      if (!record.use->is_write || history->allocation.kind == device::MemoryKind::device) continue;
      step.sets_host_flag |= record.use->is_atomic;
      if (!can_close_to_host(history->allocation)) program_.order.host_may_hear(step.clock);
    }
  }

  void abandon(History& history) {
    const device::Allocation& allocation = history.allocation;
    const AddressRange bytes{allocation.address, allocation.address + allocation.bytes};
    history.is_freed = true;
    // Freed pages of the arena stay closed.
    pages_of(history).forget(
        allocation.kind == device::MemoryKind::registered ? pages_within(bytes) : pages_around(bytes),
        allocation.is_adopted);
  }

  History::Rivals rivals_of_host(History& history, const Use& use) const {
    return history.rivals_of(use, false,
                             [&](const Step& earlier) { return !program_.order.host_at_most().knows(earlier.moment); });
  }

  static Record of_host(Step::Kind kind, const HostStack& site, bool is_write, AddressRange range) {
    return {std::make_shared<Step>(Step{kind, site}),
            std::make_shared<Use>(Use{.is_write = is_write, .ranges = {{range}}})};
  }

  void judge_host_release(History& history, AddressRange block) {
    if (program_.is_out_of_order) return;
    const Record release = of_host(Step::Kind::host_release, HostStack::here(), true, block);
    for (const auto& [earlier, address] : rivals_of_host(history, *release.use)) {
      if (earlier.step->kind != Step::Kind::allocation)
        return program_.sink(describe_race(history.allocation, earlier, release, address));
    }
  }

  // True if it has made a finding.
  bool judge_host_access(uint64_t address, bool is_write, const HostStack& site) {
    const auto above = histories_.upper_bound(address);
    if (above == histories_.begin()) return false;
    History& history = *std::prev(above)->second;
    const Record access = of_host(device::is_callback_thread() ? Step::Kind::host_function : Step::Kind::host, site,
                                  is_write, {address, address + 1});
    for (const auto& [earlier, first] : rivals_of_host(history, *access.use)) {
      const Step& step = *earlier.step;
      if (sets_polled_flag(access, earlier) || program_.order.host().knows(step.moment)) continue;
      // Another thread may have read the flag before its page was closed, and a plain flag looks like data.
      if (step.signals_host &&
          (earlier.use->is_atomic || !step.sets_host_flag || !pthread_equal(step.thread, pthread_self()))) {
        program_.order.host_heard(step.clock);
        continue;
      }
      program_.sink(describe_race(history.allocation, earlier, access, address));
      return true;
    }
    return false;
  }

  // By another thread's wait, between the fault and its handler.
  bool was_opened_meanwhile(uint64_t address) {
    const auto allocation = device::memory().find(address);
    return allocation && !allocation->is_freed && allocation->kind != device::MemoryKind::device &&
           std::exchange(retried_address_, address) != address;
  }

  std::map<uint64_t, std::shared_ptr<History>> histories_;
  Unawaited<std::shared_ptr<History>> uses_;
  Unawaited<Hold> holds_;
  ClosedPages own_pages_, registered_pages_;
  std::map<uint64_t, FreeWatch> registered_;
  std::vector<std::pair<ClosedPages*, AddressRange>> opened_for_host_;
  uint64_t host_steps_ = 0, retried_address_ = 0;
};

const Registration<StreamRaces> stream_races;

}  // namespace
}  // namespace anywarp::check::host
