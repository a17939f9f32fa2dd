#pragma once

#include <cstdint>

namespace anywarp::ptx {

enum class SimdLevel : uint8_t { baseline, avx2, avx512 };

// The best that this processor has, capped by ANYWARP_SIMD. Throws Error if that names no level.
SimdLevel simd_level();

template <auto body, class Signature = decltype(body)>
struct Clones;

template <auto body, class Result, class... Arguments>
struct Clones<body, Result (*)(Arguments...)> {
  [[gnu::flatten]] static Result baseline(Arguments... arguments) { return body(arguments...); }
#ifdef __x86_64__
  [[gnu::flatten, gnu::target("avx2,bmi,bmi2")]] static Result avx2(Arguments... arguments) {
    return body(arguments...);
  }
  [[gnu::flatten, gnu::target("avx512vl,avx512bw,avx512dq,bmi,bmi2")]] static Result avx512(Arguments... arguments) {
    return body(arguments...);
  }
#endif
};

// `body` as it is compiled for that level.
template <auto body>
decltype(body) clone_for([[maybe_unused]] SimdLevel level) {
#ifdef __x86_64__
  if (level == SimdLevel::avx512) return Clones<body>::avx512;
  if (level == SimdLevel::avx2) return Clones<body>::avx2;
#endif
  return Clones<body>::baseline;
}

}  // namespace anywarp::ptx
