// Finds the host's writes to registered memory that queued work uses, where no whole page can be closed to see them.
// The bytes must be the same when the host next waits for that work, or when other work comes to use them.
#include <sys/uio.h>
#include <unistd.h>

#include "check/host/check.hpp"
#include "check/host/closed_pages.hpp"

namespace anywarp::check::host {
namespace {

// None if a page is closed or gone.
std::optional<size_t> digest_of(AddressRange range) {
  constexpr uint64_t piece_bytes = 64 << 10;
  size_t digest = 0;
  std::string bytes;
  for (uint64_t next = range.begin; next < range.end; next += bytes.size()) {
    bytes.resize(std::min(piece_bytes, range.end - next));
    const iovec to{bytes.data(), bytes.size()}, from{reinterpret_cast<void*>(next), bytes.size()};
    if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) != std::ssize(bytes)) return std::nullopt;
    digest = 31 * digest + std::hash<std::string>{}(bytes);
  }
  return digest;
}

class ChangedBuffers final : public Check {
 public:
  using Check::Check;

  void host_frees(AddressRange block) override { take(block, false); }

  void transfers(const Step& /*step*/, const device::Footprint& to, const device::Footprint* /*from*/) override {
    take({to.address, to.row(to.height * to.depth - 1) + to.width}, true);
  }

  void step_ended(const std::shared_ptr<Step>& step, std::span<const std::shared_ptr<const Use>> uses) override {
    if (program_.is_out_of_order) return take({0, UINT64_MAX}, false);
    for (const auto& use : uses) {
      if (use->is_write) take({use->ranges.front().begin, use->ranges.back().end}, false);
    }
    // The host may answer an atomic access with one of its own.
    for (const auto& use : uses) {
      if (!use->is_atomic && !use->is_early) watch(step, *use);
    }
  }

  void host_waited() override {
    if (program_.is_out_of_order) take({0, UINT64_MAX}, false);
    unawaited_.take_known(program_.order.host_at_most(), [&](const std::weak_ptr<Watched>& entry) {
      if (const auto watched = entry.lock()) take(watched->range, true);
    });
  }

 private:
  struct Watched {
    AddressRange range;
    size_t digest;
    std::shared_ptr<const Step> step;
    bool is_write;
  };

  void watch(const std::shared_ptr<const Step>& step, const Use& use) {
    const auto allocation = device::memory().find(use.ranges.front().begin);
    if (!allocation || allocation->kind != device::MemoryKind::registered) return;
    const auto add = [&](AddressRange range) {
      if (range.begin >= range.end) return;
      take(range, true);
      const auto digest = digest_of(range);
      if (!digest) return;
      unawaited_.add(step->moment,
                     watched_[range.begin] = std::make_shared<Watched>(Watched{range, *digest, step, use.is_write}));
    };
    for (const AddressRange run : runs_of(use)) {
      const AddressRange closed = pages_within(run);
      if (can_close_registered(*allocation) && closed.begin < closed.end) {
        add({run.begin, closed.begin});
        add({closed.end, run.end});
      } else {
        add(run);
      }
    }
  }

  // Stops watching all that overlaps the range.
  void take(AddressRange range, bool compares) {
    auto entry = watched_.upper_bound(range.begin);
    if (entry != watched_.begin() && std::prev(entry)->second->range.end > range.begin) --entry;
    for (; entry != watched_.end() && entry->first < range.end; entry = watched_.erase(entry)) {
      const Watched& watched = *entry->second;
      if (compares && digest_of(watched.range).value_or(watched.digest) != watched.digest) report_change(watched);
    }
  }

  void report_change(const Watched& watched) const {
    const Step& step = *watched.step;
    program_.sink(
        {.kind = "stream-race",
         .message = fmt::format("the host writes memory that {} may still be {}", step.name(),
                                watched.is_write ? "writing" : "reading"),
         .kernel = step.kernel,
         .locations = {step.site.location(fmt::format("{} by {}", watched.is_write ? "written" : "read", step.name())),
                       HostStack::here().location("the bytes had changed before this call")},
         .help = "wait first, with cudaDeviceSynchronize or cudaStreamSynchronize",
         .key = "stream-race" + step.site.key() + step.kernel + ",host"});
  }

  std::map<uint64_t, std::shared_ptr<Watched>> watched_;  // They lie apart.
  Unawaited<std::weak_ptr<Watched>> unawaited_;
};

const Registration<ChangedBuffers> changed_buffers;

}  // namespace
}  // namespace anywarp::check::host
