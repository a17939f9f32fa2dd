// Library functions that SLEEF computes to within one unit in the last place.
//
// Its `cinz` variants give the same bits on every instruction set. sleef.h declares only those that the compiler's
// options enable, so each is declared where it is used, and called with the vector type of its variant.
#include <cstring>

#include "ptx/semantics/floats.hpp"
#include "ptx/semantics/math/library.hpp"

namespace anywarp::ptx::semantics {
namespace {

using Symbol = void (*)();

// Fills `results` for the whole warp. A function of one argument ignores the second.
using Loop = void (*)(Symbol function, void* results, void* const* sources, unsigned arity);

// A macro, because a vector's calling convention is that of the function in which the call is written.
#define LOOP_BODY(Float, Vector)                                                            \
  for (size_t offset = 0; offset < sizeof(Float) * warp_size; offset += sizeof(Vector)) {   \
    Vector x;                                                                               \
    Vector y;                                                                               \
    std::memcpy(&x, static_cast<const char*>(sources[0]) + offset, sizeof(Vector));         \
    std::memcpy(&y, static_cast<const char*>(sources[arity - 1]) + offset, sizeof(Vector)); \
    x = arity == 1 ? reinterpret_cast<Vector (*)(Vector)>(function)(x)                      \
                   : reinterpret_cast<Vector (*)(Vector, Vector)>(function)(x, y);          \
    std::memcpy(static_cast<char*>(results) + offset, &x, sizeof(Vector));                  \
  }

#ifdef __aarch64__
template <class Float>
void baseline_loop(Symbol function, void* results, void* const* sources, unsigned arity) {
  using Vector [[gnu::vector_size(16)]] = Float;
  LOOP_BODY(Float, Vector)
}
#else
template <class Float>
void baseline_loop(Symbol function, void* results, void* const* sources, unsigned arity) {
  LOOP_BODY(Float, Float)
}

template <class Float>
[[gnu::target("avx")]] void avx_loop(Symbol function, void* results, void* const* sources, unsigned arity) {
  using Vector [[gnu::vector_size(32)]] = Float;
  LOOP_BODY(Float, Vector)
}

template <class Float>
[[gnu::target("avx512f")]] void avx512_loop(Symbol function, void* results, void* const* sources, unsigned arity) {
  using Vector [[gnu::vector_size(64)]] = Float;
  LOOP_BODY(Float, Vector)
}
#endif

// By SimdLevel.
using Variants = std::array<Symbol, 3>;

template <class Float>
Loop loop_for([[maybe_unused]] SimdLevel level) {
#ifdef __x86_64__
  if (level == SimdLevel::avx512) return avx512_loop<Float>;
  if (level == SimdLevel::avx2) return avx_loop<Float>;
#endif
  return baseline_loop<Float>;
}

using Fallback = long double (*)(long double);

// A few of SLEEF's functions overflow early or lose the least subnormals. Their `fallback` recomputes the lanes that
// did not come out as normal numbers.
template <class Float>
Form over_lanes(const Variants& variants, unsigned arity, Fallback fallback) {
  const Symbol function = variants[static_cast<int>(simd_level())];
  const Loop loop = loop_for<Float>(simd_level());
  const LaneFunction find_doubtful = common([](Float x) { return !std::isnormal(x); }).lanes;
  const LaneFunction store = common([](Float x) { return canonical(x); }).lanes;
  return {.results = {type_of<Float>()},
          .sources = TypeList().append(type_of<Float>(), arity),
          .lanes = keep([=](void* const* operands, LaneMask active) {
            alignas(64) Bits<Float> storage[warp_size];
            loop(function, storage, operands + 1, arity);
            LaneMask doubtful = 0;
            if (fallback) find_doubtful(std::array<void*, 2>{&doubtful, storage}.data(), active);
            for_each_lane(doubtful, [&](unsigned lane) {
              Lanes<Float>(storage).set(lane, fallback(Lanes<Float>(operands[1])[lane]));
            });
            store(std::array<void*, 2>{operands[0], storage}.data(), active);
          })};
}

void add(Table& table, std::string_view name, const std::array<Variants, 2>& variants, unsigned arity = 1,
         Fallback fallback = nullptr) {
  table.add(std::string(name) + 'f', over_lanes<float>(variants[0], arity, fallback));
  table.add(name, over_lanes<double>(variants[1], arity, fallback));
}

}  // namespace

#define SYMBOL(name)               \
  [] {                             \
    extern void name() asm(#name); \
    return name;                   \
  }()

#ifdef __x86_64__
#define VARIANTS(stem, neon_lanes, avx_lanes, avx512_lanes, bound)                                    \
  Variants {                                                                                          \
    SYMBOL(Sleef_cinz_##stem##1_##bound##purec), SYMBOL(Sleef_cinz_##stem##avx_lanes##_##bound##avx), \
        SYMBOL(Sleef_cinz_##stem##avx512_lanes##_##bound##avx512fnofma)                               \
  }
#else
#define VARIANTS(stem, neon_lanes, avx_lanes, avx512_lanes, bound) \
  Variants { SYMBOL(Sleef_cinz_##stem##neon_lanes##_##bound##advsimdnofma) }
#endif

#define SLEEF(name, bound) \
  #name, { VARIANTS(name##f, 4, 8, 16, bound), VARIANTS(name##d, 2, 4, 8, bound) }

void add_sleef_functions(Table& table) {
  add(table, SLEEF(sin, u10));
  add(table, SLEEF(cos, u10));
  add(table, SLEEF(tan, u10), 1, tanl);
  add(table, SLEEF(asin, u10));
  add(table, SLEEF(acos, u10));
  add(table, SLEEF(atan, u10));
  add(table, SLEEF(atan2, u10), 2);
  add(table, SLEEF(sinh, u10), 1, sinhl);
  add(table, SLEEF(cosh, u10), 1, coshl);
  add(table, SLEEF(tanh, u10));
  add(table, SLEEF(asinh, u10), 1, asinhl);
  add(table, SLEEF(acosh, u10), 1, acoshl);
  add(table, SLEEF(atanh, u10));
  add(table, SLEEF(exp, u10));
  add(table, SLEEF(exp2, u10));
  add(table, SLEEF(exp10, u10));
  add(table, SLEEF(expm1, u10));
  add(table, SLEEF(log, u10));
  add(table, SLEEF(log2, u10));
  add(table, SLEEF(log10, u10));
  add(table, SLEEF(log1p, u10), 1, log1pl);
  add(table, SLEEF(pow, u10), 2);
  add(table, SLEEF(cbrt, u10));
  add(table, SLEEF(hypot, u05), 2);
  add(table, SLEEF(erf, u10));
  add(table, SLEEF(erfc, u15));
}

}  // namespace anywarp::ptx::semantics
