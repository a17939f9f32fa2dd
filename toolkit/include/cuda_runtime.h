/* The CUDA runtime, with its C++ overloads. Programs test for this guard's name. */
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

#include "cuda_runtime_api.h"
#include "library_types.h"
#include "vector_functions.h"

#ifdef __cplusplus
#include "anywarp/api/kernel_overloads.h"
#include "anywarp/api/overloads.h"
#endif
#ifdef __ANYWARP_CUDA__
#include "anywarp/api/texture_fetch.h"
#endif

#endif
