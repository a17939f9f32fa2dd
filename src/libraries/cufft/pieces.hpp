// How a plan's data is divided among several GPUs.
#pragma once

#include "libraries/cufft/plans.hpp"

namespace anywarp::libraries {

// `count` runs of `bytes` each, which start `pitch` apart in the whole array and are adjacent in a GPU's piece.
struct Runs {
  size_t start, bytes, count = 1, pitch = 0;
};

// What one GPU holds, in its order.
using Piece = std::vector<Runs>;

size_t bytes_in(const Piece& piece);

// Fails unless the plan can use the format.
std::vector<Piece> pieces_of(const Plan& plan, int format);

// Of a single transform in one dimension.
cufftXt1dFactors factors_of(const Plan& plan);

}  // namespace anywarp::libraries
