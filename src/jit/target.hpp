// The processor that code is made for.
#pragma once

#include <string>

namespace anywarp::jit {

struct Target {
  enum class Simd { baseline, neon, avx2, avx512 };

  Simd simd = Simd::baseline;
  std::string cpu, features;
  bool is_amd = false;

  // The lanes of one vector value, which fill a register, or two of 128 bits, when they are 32 bits wide.
  unsigned chunk_lanes() const { return simd == Simd::avx512 ? 16 : 8; }
  unsigned vector_registers() const { return simd == Simd::avx512 ? 32 : 16; }
  bool has_gather() const { return simd >= Simd::avx2; }
  bool has_slow_gather() const { return is_amd; }
  bool has_slow_masked_store() const { return is_amd && simd == Simd::avx2; }
  bool has_masked_store(unsigned bytes) const { return simd == Simd::avx512 || (simd == Simd::avx2 && bytes >= 4); }
  bool has_quick_masked_store() const { return simd == Simd::avx512; }
  bool has_half_conversions() const { return simd != Simd::baseline; }
  // Arm may read ahead of a branch, and splits a 16-byte access unless it is atomic.
  bool has_weak_order() const { return simd == Simd::neon; }
};

// This machine's, capped by ANYWARP_SIMD.
Target host_target();

}  // namespace anywarp::jit
