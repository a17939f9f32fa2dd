#include "device/kernels/variant.hpp"

#include <cstring>

#include "device/failure.hpp"
#include "device/kernels/jit_loader.hpp"
#include "device/settings.hpp"

namespace anywarp::device {
namespace {

using namespace std::chrono_literals;

// Less time in the interpreter than this is not worth loading code for.
constexpr Seconds negligible = 500us;
// So much compiling is spent ahead of need, and a share of all the time in the interpreter besides.
constexpr Seconds first_advance = 150ms;
constexpr double share_advanced = 0.25;

Seconds estimate_compiling(uint64_t instructions) {
  const double thousands = static_cast<double>(instructions) / 1000;
  return 40ms + Seconds(0.15 * thousands + 0.01 * thousands * thousands);
}

class Advance {
 public:
  void earn(Seconds interpreted) { left_ += interpreted.count() * share_advanced; }
  bool covers(Seconds cost) const { return left_ >= cost.count(); }
  void spend(Seconds cost) { left_ -= std::min<double>(cost.count(), left_); }

 private:
  std::atomic<double> left_{first_advance.count()};
};

constinit Advance advance;  // NOLINT(bugprone-throwing-static-initialization): it is constant.

}  // namespace

Variant::Variant(const ptx::Kernel& kernel, const std::string& name, const jit::Geometry& geometry,
                 uint64_t instructions)
    : cost_of_compiling(estimate_compiling(instructions)), kernel_(kernel), name_(name), geometry_(geometry) {}

// The first outcome stands. `make_outcome` may give none.
void Variant::settle(auto make_outcome) {
  std::optional<jit::Outcome> outcome;
  try {
    outcome = make_outcome();
  } catch (const JitMissing& error) {
    outcome = {.decline_reason = error.what()};
  } catch (const std::exception& error) {
    outcome = {.decline_reason = fmt::format("a fault in anywarp's compiler ({})", error.what())};
  }
  const std::lock_guard lock(mutex_);
  if (!outcome || is_settled_) return;
  outcome_ = std::move(*outcome);
  if (outcome_.code && settings().explains) {
    explain("compiled", fmt::format(", which took {:.2f} s", outcome_.seconds));
    for (const std::string& remark : outcome_.remarks) say("  " + remark);
  }
  is_settled_ = true;
  is_compiling_ = false;
}

const jit::Outcome* Variant::outcome() {
  if (is_compiling_ && compilation_->is_done()) {
    settle([&]() -> std::optional<jit::Outcome> {
      const std::lock_guard lock(mutex_);
      if (!compilation_->problem.empty()) throw std::runtime_error(compilation_->problem);
      const std::unique_ptr<jit::Linked> code = std::move(compilation_->code);
      return code ? std::optional(code->bind(kernel_, geometry_)) : std::nullopt;
    });
  }
  return is_settled_ ? &outcome_ : nullptr;
}

void Variant::look_in_cache() {
  settle([&]() -> std::optional<jit::Outcome> {
    const std::optional<std::string> cached = jit_compiler().find_in_cache(kernel_, geometry_);
    return cached ? std::optional(jit_compiler().link(*cached)->bind(kernel_, geometry_)) : std::nullopt;
  });
  has_looked_in_cache_ = true;
}

void Variant::compile_now() {
  look_in_cache();
  if (!is_settled_)
    settle([&] { return jit_compiler().link(jit_compiler().compile(kernel_, geometry_))->bind(kernel_, geometry_); });
}

void Variant::note_interpreted(Seconds spent, Seconds expected) {
  std::unique_lock lock(mutex_);
  interpreted_ = interpreted() + spent;
  advance.earn(spent);
  if (interpreted() < negligible || !has_looked_in_cache_ || is_compiling_ || is_settled_) return;
  const bool is_due = interpreted() + expected >= cost_of_compiling || advance.covers(cost_of_compiling);
  const bool is_first_time = !std::exchange(is_noted_for_later_, true);
  lock.unlock();
  if (is_due) start_compiling();
  if (is_first_time) note_for_later_runs(kernel_, geometry_);
}

void Variant::start_compiling() {
  const std::lock_guard lock(mutex_);
  if (is_compiling_ || is_settled_) return;
  compilation_ = Compilation::start(kernel_, geometry_);
  is_compiling_ = compilation_ != nullptr;
  if (is_compiling_) advance.spend(cost_of_compiling);
}

void Variant::wait_for_compiler(Seconds patience) {
  if (is_compiling_) compilation_->wait_for(std::chrono::duration_cast<std::chrono::nanoseconds>(patience));
}

void Variant::await_outcome() {
  while (!outcome()) {
    start_compiling();
    wait_for_compiler(1s);
  }
}

bool Variant::has_larger_arguments(std::span<const std::byte> parameters) {
  const std::lock_guard lock(mutex_);
  bool is_larger = largest_arguments_.empty();
  largest_arguments_.resize(parameters.size() / sizeof(uint32_t) + 1);
  for (size_t index = 0; index + 1 < largest_arguments_.size(); ++index) {
    uint32_t word = 0;
    std::memcpy(&word, &parameters[index * sizeof word], sizeof word);
    if (word / 2 <= largest_arguments_[index]) continue;
    largest_arguments_[index] = word;
    is_larger = true;
  }
  return is_larger;
}

void Variant::explain_interpreting(std::string_view reason) {
  if (!settings().explains) return;
  const std::lock_guard lock(mutex_);
  if (explanations_.emplace(reason).second) explain("interpreted: ", reason);
}

void Variant::explain(std::string_view engine, std::string_view reason) {
  const engine::Dim3 block = geometry_.block;
  say(fmt::format("{} with blocks of {}x{}x{} is {}{}", name_, block.x, block.y, block.z, engine, reason));
}

}  // namespace anywarp::device
