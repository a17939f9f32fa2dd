// What every CUDA source sees before its first line, in the host pass and in the device pass.
#pragma once
#pragma clang system_header

#define __ANYWARP_CUDA__ 1
#define __CUDACC__ 1
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 88
#define __CUDA_API_VER_MAJOR__ 13
#define __CUDA_API_VER_MINOR__ 0
#define CUDA_VERSION 13000  // Libraries that know clang expect this, since its own prelude includes cuda.h.
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#define __NVCC_DIAG_PRAGMA_SUPPORT__ 1

// clang-format off: the device's forms of the C library must be declared before the C++ library wraps them.
#include <host_defines.h>
#define pow __anywarp_unused_pow  // clang's would have pow(float, int) be a float, as it was before C++11.
#include <__clang_cuda_math_forward_declares.h>
#undef pow
static inline __device__ double pow(double, double);
static inline __device__ float pow(float, float);
namespace std { using ::pow; }
#include "device/c_library.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <initializer_list>
#include <new>

#include <vector_functions.h>
#include "mends.h"
#include "device/builtin_variables.h"
#include "device/synchronization.h"
#include "device/memory.h"
#include "device/clusters.h"
#include "device/atomics.h"
#include "device/ordered_atomics.h"
#include "device/conversions.h"
#include "device/warp.h"
#include "device/integer.h"
#include "device/simd.h"
#include "device/float_intrinsics.h"
#include "device/math.h"
#include "device/math_parts.h"
#include "device/math_classification.h"
#include "device/min_max.h"
#include "device/host_math.h"
#include <__clang_cuda_complex_builtins.h>

#include <cuda_runtime.h>
#include "device/runtime.h"
// clang-format on

// By these, projects would take clang's own CUDA for their compiler. Without them they see nvcc with clang for the
// host.
#undef __CUDA__
#undef __NVPTX__
#undef __PTX__

// clang registers a file's PTX only if it has a kernel or a variable, and other files may need its functions.
static __device__ __attribute__((used)) char __anywarp_keeps_module;

// Managed variables get whole pages to themselves, so that the runtime can map those pages for the device too.
#if !defined(__CUDA_ARCH__) && defined(__aarch64__)
asm(".pushsection anywarp_managed, 1, \"aw\", %progbits\n.balign 65536\n.popsection");
#elif !defined(__CUDA_ARCH__)
asm(".pushsection anywarp_managed, 1, \"aw\", %progbits\n.balign 4096\n.popsection");
#endif
