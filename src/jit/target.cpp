#include "jit/target.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>
#include <sys/auxv.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <vector>

namespace anywarp::jit {

#ifdef __aarch64__

// The processor's own name would bring in SVE, which a virtual machine may have turned off.
Target host_target() {
  Target target{.simd = Target::Simd::neon, .cpu = "generic", .features = "+neon"};
  const unsigned long capabilities = getauxval(AT_HWCAP);
  if (capabilities & HWCAP_ATOMICS) target.features += ",+lse";
  if (capabilities & HWCAP_USCAT) target.features += ",+lse2";
  return target;
}

#else

Target host_target() {
  const llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
  const auto has_all = [&](std::initializer_list<const char*> names) {
    return std::ranges::all_of(names, [&](const char* name) { return features.lookup(name); });
  };
  Target::Simd best = Target::Simd::baseline;
  if (has_all({"avx2", "fma", "f16c", "bmi", "bmi2", "lzcnt", "movbe"})) {
    const bool wide = has_all({"avx512f", "avx512bw", "avx512dq", "avx512vl", "avx512cd"});
    best = wide ? Target::Simd::avx512 : Target::Simd::avx2;
  }

  const char* setting = std::getenv("ANYWARP_SIMD");
  const std::string_view cap = setting ? setting : "";
  Target target{.simd = best, .is_amd = llvm::sys::getHostCPUName().starts_with("znver")};
  if (cap == "baseline") target.simd = Target::Simd::baseline;
  if (cap == "avx2") target.simd = std::min(best, Target::Simd::avx2);

  if (target.simd == best) {
    target.cpu = llvm::sys::getHostCPUName();
    std::vector<std::string> sorted;
    for (const auto& feature : features) sorted.push_back((feature.second ? "+" : "-") + feature.first().str());
    std::ranges::sort(sorted);
    for (const std::string& feature : sorted) target.features += feature + ",";
  } else {
    target.cpu = target.simd == Target::Simd::avx2 ? "x86-64-v3" : "x86-64";
  }
  // Without this LLVM turns each gather into a branch per lane, which takes seconds to compile.
  if (target.has_gather()) target.features += "+fast-gather";
  return target;
}

#endif

}  // namespace anywarp::jit
