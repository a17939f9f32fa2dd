// The H100 SXM's peak rates, and the time that no kernel or copy can beat at those.
#pragma once

#include <algorithm>

#include "report/profile/profile.hpp"

namespace anywarp::report::h100 {

constexpr unsigned multiprocessors = 132;
constexpr unsigned sector_bytes = 32, bank_count = 32, bank_bytes = 4;

// Of a multiprocessor, roughly.
constexpr double instruction_cycles = 0.25, stored_sector_cycles = 2;

// All per second.
constexpr double multiprocessor_cycles = multiprocessors * 1.98e9;
constexpr double memory_bytes = 3.352e12, link_bytes = 64e9;
constexpr double fp32_flops = 256 * multiprocessor_cycles;
constexpr double fp64_flops = fp32_flops / 2, fp16_flops = 2 * fp32_flops, tensor_flops = 16 * fp32_flops;

struct Roofline {
  explicit Roofline(const KernelProfile& kernel) : memory_seconds(kernel.bytes() / memory_bytes) {
    const Counts counts = kernel.total();
    arithmetic_seconds = std::max({counts.fp16_flops / fp16_flops, counts.fp32_flops / fp32_flops,
                                   counts.fp64_flops / fp64_flops, counts.tensor_flops / tensor_flops});
  }

  double seconds() const { return std::max(memory_seconds, arithmetic_seconds); }
  const char* limit() const { return arithmetic_seconds > memory_seconds ? "arithmetic" : "memory"; }

  double memory_seconds, arithmetic_seconds = 0;
};

}  // namespace anywarp::report::h100
