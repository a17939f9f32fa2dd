// The direction vectors of Sobol's sequence.
#pragma once

#include <curand.h>

namespace anywarp::libraries {

constexpr unsigned sobol_dimensions = 20000;

curandDirectionVectors32_t* directions_32(bool is_scrambled);
curandDirectionVectors64_t* directions_64(bool is_scrambled);

// What each dimension of the scrambled sequence starts from.
unsigned* scramble_constants_32();
unsigned long long* scramble_constants_64();

}  // namespace anywarp::libraries
