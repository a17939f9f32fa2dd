#pragma once

#include "cuda.h"
#include "cuda_runtime_api.h"

namespace anywarp::runtime {

// Under the API lock. Throws Failure.
cudaMemcpy3DParms runtimes_form(const CUDA_MEMCPY3D& copy);

}  // namespace anywarp::runtime
