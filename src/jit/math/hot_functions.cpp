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
DEFINE_ALWAYS(hot_tanh_approx, "tanh.approx.f32", tanh_single(x))
DEFINE_WHERE(hot_ex2, "ex2.approx.f32", is_ordinary_exponent(x), exp2_single<Domain::ordinary>(x))
DEFINE_WHERE(hot_ex2_ftz, "ex2.approx.ftz.f32", is_ordinary_exponent(x), exp2_single<Domain::ordinary>(x))
DEFINE_WHERE(hot_lg2, "lg2.approx.f32", is_ordinary_positive(x), log2_single<Domain::ordinary>(x))
DEFINE_WHERE(hot_lg2_ftz, "lg2.approx.ftz.f32", is_ordinary_positive(x), log2_single<Domain::ordinary>(x))
