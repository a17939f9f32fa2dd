// The JIT's whole interface. It is a library of its own, loaded at the first launch that may need it, since LLVM is
// large.
#pragma once

#include <fmt/core.h>

#include <bit>
#include <memory>
#include <string>
#include <vector>

#include "engine/launch.hpp"

namespace anywarp::jit {

// Of Launch::unbiased.
constexpr size_t most_host_ranges = 4;

// What compiled code takes for granted about a launch.
struct Geometry {
  engine::Dim3 block;
  bool is_wide = false;  // The rows of the grid are long enough that small blocks may run side by side.
  bool is_huge = true;   // blockIdx.x * blockDim.x may reach 2^31.
  bool reaches_host = false, starts_early = false;
  uint32_t stack_bytes = 0;
  bool is_traced = false, is_counted = false;  // The code calls Launch::tracer; and does so for the profiler.
  uint32_t shared_gap = 0;                     // The checker has spread the kernel's shared variables by this.

  Geometry() = default;
  explicit Geometry(const engine::Launch& launch)
      : block(launch.block),
        is_wide((block.y > 1 || block.count() < ptx::warp_size) && uint64_t{launch.grid.x} * block.x >= 256),
        is_huge(launch.grid.x > (1U << 31) / std::bit_ceil(block.x)),
        reaches_host(!launch.unbiased.empty()),
        starts_early(launch.starts_early),
        stack_bytes(launch.stack_bytes) {}

  // None if the launch overlaps another, or reaches registered memory: a Tracer is told of neither.
  static std::optional<Geometry> traced(const engine::Launch& launch) {
    if (launch.may_start_early || !launch.unbiased.empty()) return std::nullopt;
    Geometry geometry(launch);
    geometry.is_wide = false;
    geometry.is_traced = true;
    return geometry;
  }

  auto operator<=>(const Geometry&) const = default;
};

// Differs between any two kernels and geometries whose code may.
inline std::string identity_of(const ptx::Kernel& kernel, const Geometry& geometry) {
  const engine::Dim3 block = geometry.block;
  // Other modules decide the shared variables' places too.
  std::string identity = fmt::format("{} {} {} {} {} {} {} {} {} {}", block.x, block.y, block.z, geometry.is_wide,
                                     geometry.is_huge, geometry.reaches_host, geometry.starts_early,
                                     geometry.stack_bytes, kernel.static_shared_bytes, kernel.dynamic_shared_offset);
  if (geometry.is_traced) identity += geometry.is_counted ? " counted" : " traced";
  for (const ptx::Function* function : kernel.functions)
    identity += fmt::format(" {} {}", function->name, function->is_defined ? function->module->digest : "");
  for (const ptx::Function* target : kernel.indirect_targets) identity += " *" + target->name;
  return identity;
}

struct Outcome {
  std::unique_ptr<engine::Executable> code;  // Null if the kernel was declined.
  uint32_t fused_blocks = 1;  // It runs a row's blocks in groups of this many, each when it is given the first.
  std::string decline_reason;
  std::vector<std::string> remarks;  // What is slow in the compiled code, each with its source line.
  double seconds = 0;                // That compiling took, maybe in an earlier run.
};

// Machine code in memory that is yet to be tied to its kernel.
class Linked {
 public:
  virtual ~Linked() = default;
  // The code serves launches with this geometry. Call it once.
  virtual Outcome bind(const ptx::Kernel& kernel, Geometry geometry) = 0;
};

// Thread safe. What goes wrong is thrown as a std::exception.
class Compiler {
 public:
  virtual ~Compiler() = default;
  // These two give bytes for `link`. The second keeps them in the cache.
  virtual std::optional<std::string> find_in_cache(const ptx::Kernel& kernel, Geometry geometry) = 0;
  virtual std::string compile(const ptx::Kernel& kernel, Geometry geometry) = 0;
  // May wait for the dynamic loader's lock.
  virtual std::unique_ptr<Linked> link(std::string_view bytes) = 0;
};

// The library lies beside the runtime's and exports one function, which returns a Compiler that is never destroyed.
constexpr const char* library_name = "libanywarp_jit.so";
constexpr const char* entry_name = "anywarp_jit_compiler";
using Entry = Compiler* (*)();

// Beside it too: see request.hpp.
constexpr const char* program_name = "anywarp-jit";

}  // namespace anywarp::jit
