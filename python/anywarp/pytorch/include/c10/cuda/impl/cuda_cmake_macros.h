// The one header of c10/cuda that PyTorch's CPU build lacks.
#pragma once

#define C10_CUDA_BUILD_SHARED_LIBS
