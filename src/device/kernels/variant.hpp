// A kernel for one geometry, and how far its compiling has come. Any thread may use it.
//
// Compiling starts once interpreting has cost, or is about to cost, what compiling would. So neither choice can turn
// out much worse than the other. The costs are rough, and steer only speed, never results.
#pragma once

#include <set>

#include "device/kernels/compilation.hpp"

namespace anywarp::device {

using Seconds = std::chrono::duration<double>;

class Variant {
 public:
  Variant(const ptx::Kernel& kernel, const std::string& name, const jit::Geometry& geometry, uint64_t instructions);

  // Null until it has been compiled or declined.
  const jit::Outcome* outcome();
  const engine::Executable* code() { return outcome() ? outcome()->code.get() : nullptr; }

  // These two may wait for the dynamic loader's lock, so they are for the program's own threads.
  void look_in_cache();
  void compile_now();

  // Counts time in the interpreter, and may start compiling. `expected` is what the launch seems to have left.
  void note_interpreted(Seconds spent, Seconds expected);
  void start_compiling();
  bool is_compiling() const { return is_compiling_; }
  void wait_for_compiler(Seconds patience);
  // Any thread may call this, unlike compile_now.
  void await_outcome();

  // Whether a launch may take much longer than the earlier ones: it has a much larger number among its arguments.
  bool has_larger_arguments(std::span<const std::byte> parameters);

  void explain_interpreting(std::string_view reason);

  bool has_looked_in_cache() const { return has_looked_in_cache_; }
  Seconds interpreted() const { return interpreted_; }
  const Seconds cost_of_compiling;

 private:
  void settle(auto make_outcome);
  void explain(std::string_view engine, std::string_view reason);

  const ptx::Kernel& kernel_;
  const std::string& name_;
  const jit::Geometry geometry_;

  std::mutex mutex_;
  std::atomic<bool> is_settled_{false}, is_compiling_{false}, has_looked_in_cache_{false};
  std::atomic<Seconds> interpreted_{};
  bool is_noted_for_later_ = false;
  jit::Outcome outcome_;
  std::shared_ptr<Compilation> compilation_;
  std::vector<uint32_t> largest_arguments_;
  std::set<std::string, std::less<>> explanations_;
};

}  // namespace anywarp::device
