// A linked kernel, and the choice of the engine that runs it.
#pragma once

#include <map>

#include "device/failure.hpp"
#include "device/kernels/variant.hpp"

namespace anywarp::device {

class Kernel {
 public:
  struct Plan {
    const engine::Executable* code = nullptr;
    unsigned workers = 1;
    std::unique_ptr<engine::Executable> own_code;  // If the code serves this launch alone.
    bool runs_alone = false;                       // Never beside an API call, or another such launch.
  };

  Kernel(const ptx::Kernel& code, const char* symbol);

  const ptx::Kernel& code() const { return code_; }
  const char* symbol() const { return symbol_; }
  const std::string& name() const { return name_; }
  uint32_t max_threads() const;
  // A lower bound of what a thread needs on a GPU, or 0; and the largest block that this leaves room for.
  uint32_t least_registers() const { return least_registers_; }
  uint32_t max_threads_for_registers() const;
  void reset_attributes();

  // These may compile, and release the API lock while they do. They throw Failure.
  Plan plan(const engine::Launch& launch, std::span<const std::byte> parameters);
  // Its code can be given any part of the grid: it never runs a block's neighbours with it.
  Plan plan_for_parts(const engine::Launch& launch);

  unsigned workers_to_observe(const engine::Launch& launch) const;
  bool has_loops() const { return has_loops_; }

  uint32_t max_dynamic_shared_bytes = 0;
  int preferred_carveout = -1;
  std::array<uint32_t, 3> required_cluster{};  // Zeros if any will do.
  int allows_large_clusters = 0, cluster_policy = 0;
  bool is_unloaded = false;  // Its code is gone, though a graph may still hold it.

 private:
  Variant& variant_for(const jit::Geometry& geometry);
  std::optional<Plan> plan_if_settled(const engine::Launch& launch, Variant& variant, bool waits_for_compiler);
  bool is_brief(const engine::Launch& launch, const Variant& variant) const;
  double work_bound(const engine::Launch& launch) const;
  unsigned workers_for(const engine::Launch& launch, Seconds instruction) const;
  Plan interpret(const engine::Launch& launch, Variant& variant, std::string_view reason);

  const ptx::Kernel& code_;
  const char* symbol_;
  std::string name_;
  uint64_t instructions_ = 0;
  uint32_t least_registers_ = 0;
  bool has_loops_ = false;
  std::unique_ptr<engine::Executable> interpreted_;
  std::map<jit::Geometry, Variant> variants_;
};

// A kernel that runs on a GPU and not here breaks the device: a program that checks only its waits must not go on as if
// it had run.
[[noreturn]] void refuse_kernel(std::string_view name, const Failure& failure);

}  // namespace anywarp::device
