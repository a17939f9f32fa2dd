// LAPACKE for templates: LAPACK(T, getrf) is the routine for the element type T.
#pragma once

#include <complex>

// NOLINTBEGIN(readability-identifier-naming)
#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
// NOLINTEND(readability-identifier-naming)
#include <lapacke.h>

#include "libraries/matrix/cblas.hpp"

#define LAPACK_PAIR(T, real, complex) \
  by_type<T>(LAPACKE_s##real, LAPACKE_d##real, LAPACKE_c##complex, LAPACKE_z##complex)
#define LAPACK(T, name) LAPACK_PAIR(T, name, name)
