// The math functions that compiled kernels inline. clang turns this file into bitcode, which the JIT carries, so both
// engines compute them from the same definitions. Each is named after its instruction or library function. Where it
// has a "takes" twin, other arguments go to the LaneFunction.
#include "ptx/semantics/math/polynomials.hpp"

using namespace anywarp::ptx::semantics;

#define DEFINE(Result, function, name, value)          \
  [[gnu::flatten]] Result function(float x) asm(name); \
  Result function(float x) { return value; }
#define DEFINE_ALWAYS(function, name, value) DEFINE(float, function, name, canonical(value))
#define DEFINE_WHERE(function, name, condition, value) \
  DEFINE(float, function, name, value)                 \
  DEFINE(bool, function##_takes, name " takes", condition)

DEFINE_WHERE(hot_exp, "__nv_expf", is_ordinary_exponent(x), exp_single<Domain::ordinary>(x))
DEFINE_WHERE(hot_exp2, "__nv_exp2f", is_ordinary_exponent(x), exp2_single<Domain::ordinary>(x))
DEFINE_WHERE(hot_log, "__nv_logf", is_ordinary_positive(x), log_single<Domain::ordinary>(x))
DEFINE_WHERE(hot_sin, "__nv_sinf", std::abs(x) < sine_limit, x == 0 ? x : sine_single(x, 0))
DEFINE_WHERE(hot_cos, "__nv_cosf", std::abs(x) < sine_limit, sine_single(x, 1))
DEFINE_ALWAYS(hot_tanh, "__nv_tanhf", tanh_single(x))
DEFINE_ALWAYS(hot_erf, "__nv_erff", erf_single(x))
// The processor may be taking subnormals for zeros.
DEFINE(float, hot_tanh_approx, "tanh.approx.f32", (to_bits(x) & to_bits(infinity)) == 0 ? x : canonical(tanh_single(x)))
DEFINE_ALWAYS(hot_sin_approx, "sin.approx.f32", approximate_sine(x))
DEFINE_ALWAYS(hot_sin_ftz, "sin.approx.ftz.f32", flush_subnormal(approximate_sine(flush_subnormal(x))))
DEFINE_ALWAYS(hot_cos_approx, "cos.approx.f32", approximate_cosine(x))
DEFINE_ALWAYS(hot_cos_ftz, "cos.approx.ftz.f32", approximate_cosine(x))
DEFINE_WHERE(hot_ex2, "ex2.approx.f32", is_ordinary_exponent(x), exp2_single<Domain::ordinary>(x))
DEFINE_WHERE(hot_ex2_ftz, "ex2.approx.ftz.f32", is_ordinary_exponent(x), exp2_single<Domain::ordinary>(x))
DEFINE_WHERE(hot_lg2, "lg2.approx.f32", is_ordinary_positive(x), log2_single<Domain::ordinary>(x))
DEFINE_WHERE(hot_lg2_ftz, "lg2.approx.ftz.f32", is_ordinary_positive(x), log2_single<Domain::ordinary>(x))
