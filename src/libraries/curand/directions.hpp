// The direction vectors of Sobol's sequence.
#pragma once

#include <curand.h>

namespace anywarp::libraries {

constexpr unsigned dimensions_on_gpu = 20000;

// How many of those are known here. Reading the vectors of a later one faults.
unsigned known_dimensions();

curandDirectionVectors32_t* directions_32();
curandDirectionVectors64_t* directions_64();

}  // namespace anywarp::libraries
