// A graph keeps the addresses of its copies, fills and host functions, and uses them at each launch. This finds those
// whose memory has ended by then, even if something else has taken its place.
#include <unwind.h>

#include "check/host/check.hpp"
#include "check/host/free_watch.hpp"
#include "check/host/host_heap.hpp"

namespace anywarp::check::host {
namespace {

using Purpose = device::Reference::Purpose;

// One call of a function, on the calling thread's stack.
struct StackFrame {
  uint64_t function = 0, top = 0, return_address = 0;
  uint64_t stack = 0;  // Its outermost address, which tells a thread's fibers apart.
};

// Its top is 0 if no frame holds the address.
StackFrame frame_holding(uint64_t address) {
  struct Search {
    uint64_t address, function = 0;
    StackFrame found;
  } search{address};
  // Each step gives a function and the bottom of its frame, which is the top of the one before.
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        auto& [wanted, function, found] = *static_cast<Search*>(data);
        const uint64_t bottom = _Unwind_GetCFA(context);
        if (found.stack != 0 && found.stack <= wanted && wanted < bottom)
          found = {function, bottom, _Unwind_GetIP(context)};
        found.stack = bottom;
        function = _Unwind_GetRegionStart(context);
        return _URC_NO_REASON;
      },
      &search);
  return search.found;
}

std::weak_ptr<void> life_of_thread() {
  thread_local const auto life = std::make_shared<char>();
  return life;
}

class KeptAddress final : public device::Reference {
 public:
  KeptAddress(Program& program, uint64_t address, Purpose purpose)
      : program_(program), address_(address), purpose_(purpose) {
    const auto allocation = device::memory().find(address);
    is_cudas_ = allocation && allocation->kind != device::MemoryKind::registered;
    if (is_cudas_) return;
    frame_ = frame_holding(address);
    if (frame_.top == 0) watch_.emplace(address);
  }

  bool is_watched() const { return watch_.has_value(); }

  void follow() override {
    const std::lock_guard lock(program_.mutex);
    const Lifetime* lifetime = is_cudas_ ? program_.lifetimes.find(address_) : nullptr;
    if (lifetime) freed_at_ = lifetime->freed_at;
    if (!freed_at_ && !has_left_scope()) return;
    report_end(freed_at_ ? "memory that was freed" : "a local variable of a function that has returned");
    if (purpose_ != Purpose::argument && (is_cudas_ || purpose_ == Purpose::destination || !is_mapped(address_, 1)))
      throw device::Failure{cudaErrorInvalidValue, ""};
  }

  void note_free() { freed_at_ = HostStack::here(); }

 private:
  // The same function may have come to the same place again, and the variable with it.
  bool has_left_scope() const {
    if (frame_.top == 0) return false;
    if (thread_.expired()) return true;
    const StackFrame now = frame_holding(address_);
    return now.stack == frame_.stack &&
           (now.top != frame_.top || (now.function != frame_.function && now.return_address != frame_.return_address));
  }

  void report_end(const char* what) const {
    const char* verb = purpose_ == Purpose::source        ? "copies from"
                       : purpose_ == Purpose::destination ? "writes to"
                                                          : "gives a host function";
    report::Finding finding{.kind = "use-after-free",
                            .message = fmt::format("a graph {} {}", verb, what),
                            .locations = {kept_at_.location("the graph keeps this address, and not the bytes")},
                            .help = "keep that memory until the graph's last launch, or give the node a new address",
                            .key = "dead graph memory" + kept_at_.key()};
    if (freed_at_) finding.locations.push_back(freed_at_->location("freed here"));
    finding.locations.push_back(HostStack::here().location("launched here"));
    program_.sink(finding);
  }

  Program& program_;
  uint64_t address_;
  Purpose purpose_;
  bool is_cudas_ = false;
  StackFrame frame_;
  std::weak_ptr<void> thread_ = life_of_thread();
  std::optional<FreeWatch> watch_;
  HostStack kept_at_ = HostStack::here();
  std::optional<HostStack> freed_at_;
};

class DeadGraphMemory final : public Check {
 public:
  using Check::Check;

  std::shared_ptr<device::Reference> refers_to(uint64_t address, Purpose purpose) override {
    if (watched_.size() >= sweep_at_) {
      std::erase_if(watched_, [](const auto& entry) { return entry.second.expired(); });
      sweep_at_ = 2 * watched_.size() + 1;
    }
    const auto kept = std::make_shared<KeptAddress>(program_, address, purpose);
    if (kept->is_watched()) watched_.emplace(address, kept);
    return kept;
  }

  void host_frees(AddressRange block) override {
    for (auto entry = watched_.lower_bound(block.begin); entry != watched_.end() && entry->first < block.end;
         entry = watched_.erase(entry)) {
      if (const auto kept = entry->second.lock()) kept->note_free();
    }
  }

 private:
  std::multimap<uint64_t, std::weak_ptr<KeptAddress>> watched_;
  size_t sweep_at_ = 0;
};

const Registration<DeadGraphMemory> dead_graph_memory;

}  // namespace
}  // namespace anywarp::check::host
