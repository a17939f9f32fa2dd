/* CUDA's attribute macros. Outside a CUDA source the execution and memory spaces expand to nothing. */
#ifndef __HOST_DEFINES_H__
#define __HOST_DEFINES_H__

#ifdef __ANYWARP_CUDA__

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __grid_constant__ __attribute__((grid_constant))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#ifdef __CUDA_ARCH__
#define __cluster_dims__(...) __attribute__((annotate("cluster_dims", ##__VA_ARGS__)))
#define __maxnreg__(registers) __attribute__((annotate("maxnreg", registers)))
#else
#define __cluster_dims__(...)
#define __maxnreg__(registers)
#endif

/* clang has no managed variables: the runtime finds the host's copies by their section and binds kernels to them. */
#ifdef __CUDA_ARCH__
#define __managed__ __attribute__((device))
#else
#define __managed__ __attribute__((device, section("anywarp_managed")))
#endif

#else

#ifndef __host__
#define __host__
#endif
#ifndef __device__
#define __device__
#endif
#ifndef __global__
#define __global__
#endif
#define __shared__
#define __constant__
#define __managed__
#define __grid_constant__
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#define __maxnreg__(registers)

#endif

#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)

/* Hints to a GPU's optimiser. */
#define __inline_hint__
#define __nv_pure__ __attribute__((pure))

#define __device_builtin__
#define __cudart_builtin__
#define CUDARTAPI
#define CUDART_CB

/* For the toolkit's own wrappers: nodebug makes reports and profiles name the caller's line. */
#if defined(__clang__)
#define __ANYWARP_INLINE __inline__ __attribute__((always_inline, nodebug))
#else
#define __ANYWARP_INLINE __inline__ __attribute__((always_inline))
#endif
#define __ANYWARP_DEVICE static __device__ __ANYWARP_INLINE
#define __ANYWARP_HOST_DEVICE static __host__ __device__ __ANYWARP_INLINE

#endif
