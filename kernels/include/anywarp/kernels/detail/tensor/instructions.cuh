// The tensor cores' instructions, each behind a name.
#pragma once

#include "../async_copy.cuh"

// The tensor-core kernels have bodies only in the pass for sm_90a.
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define ANYWARP_KERNELS_HOPPER 1
#else
#define ANYWARP_KERNELS_HOPPER 0
#endif

namespace anywarp::kernels::detail {

inline constexpr bool has_tensor_cores = ANYWARP_KERNELS_HOPPER;
inline constexpr int warpgroup_warps = 4, warpgroup_size = warpgroup_warps * warp_size;

// The tensor cores round towards zero, which leaves a sum short by about twice this share of it. Any more could change
// a sum that is exact.
inline constexpr float truncation_allowance = 0x1p-25F;

// A block's warpgroups share out its registers.
template <int Count>
__device__ __forceinline__ void shrink_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}

template <int Count>
__device__ __forceinline__ void grow_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}

// Barriers in shared memory

__device__ __forceinline__ void barrier_init(unsigned barrier, int arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

__device__ __forceinline__ void barrier_wait(unsigned barrier, unsigned parity) {
  asm volatile(
      "{ .reg .pred done;\n"
      "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
      "@!done bra again; }" ::"r"(barrier),
      "r"(parity)
      : "memory");
}

__device__ __forceinline__ void barrier_arrive(unsigned barrier) {
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

// The thread arrives once the copies that it has started are done.
__device__ __forceinline__ void barrier_arrive_after_copies(unsigned barrier) {
  asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(barrier) : "memory");
}

// Unlike __syncthreads(), this barrier may be for some of the warps, and may be reached from different places.
template <int Name, int Threads>
__device__ __forceinline__ void await_threads() {
  asm volatile("barrier.sync %0, %1;" ::"n"(Name), "n"(Threads) : "memory");
}

// Products

// sums (16 x 8) += a (16 x 8) * b (8 x 8), over a warp. Lane 4g + t holds rows g and g + 8 and columns 2t and 2t + 1 of
// the sums; of the operands, depths t and t + 4 of those rows and of column g.
__device__ __forceinline__ void mma_fp64(double (&sums)[4], const double (&a)[4], const double (&b)[2]) {
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
}

__device__ __forceinline__ unsigned round_to_bfloats(float first, float second) {
  unsigned bfloats;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(bfloats) : "f"(second), "f"(first));
  return bfloats;
}

// Orders this thread's accesses to shared memory with those of the tensor cores and the copy engine.
__device__ __forceinline__ void fence_async_units() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

__device__ __forceinline__ void wgmma_begin() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

__device__ __forceinline__ void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

// Waits until only the newest `Pending` groups still run. `sums` may then be read.
template <int Pending, int Count>
__device__ __forceinline__ void wgmma_wait(float (&sums)[Count]) {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
  pin(sums);
}

#define ANYWARP_SUMS_4(i) "+f"(sums[i]), "+f"(sums[(i) + 1]), "+f"(sums[(i) + 2]), "+f"(sums[(i) + 3])
#define ANYWARP_SUMS_8 ANYWARP_SUMS_4(0), ANYWARP_SUMS_4(4)
#define ANYWARP_SUMS_16 ANYWARP_SUMS_8, ANYWARP_SUMS_4(8), ANYWARP_SUMS_4(12)
#define ANYWARP_SUMS_24 ANYWARP_SUMS_16, ANYWARP_SUMS_4(16), ANYWARP_SUMS_4(20)
#define ANYWARP_SUMS_32 ANYWARP_SUMS_24, ANYWARP_SUMS_4(24), ANYWARP_SUMS_4(28)
#define ANYWARP_SUMS_40 ANYWARP_SUMS_32, ANYWARP_SUMS_4(32), ANYWARP_SUMS_4(36)
#define ANYWARP_SUMS_48 ANYWARP_SUMS_40, ANYWARP_SUMS_4(40), ANYWARP_SUMS_4(44)
#define ANYWARP_SUMS_64 ANYWARP_SUMS_48, ANYWARP_SUMS_4(48), ANYWARP_SUMS_4(52), ANYWARP_SUMS_4(56), ANYWARP_SUMS_4(60)
#define ANYWARP_PLACES_16 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15"
#define ANYWARP_PLACES_24 ANYWARP_PLACES_16 ", %16, %17, %18, %19, %20, %21, %22, %23"
#define ANYWARP_PLACES_32 ANYWARP_PLACES_24 ", %24, %25, %26, %27, %28, %29, %30, %31"
#define ANYWARP_PLACES_40 ANYWARP_PLACES_32 ", %32, %33, %34, %35, %36, %37, %38, %39"
#define ANYWARP_PLACES_48 ANYWARP_PLACES_40 ", %40, %41, %42, %43, %44, %45, %46, %47"
#define ANYWARP_PLACES_64 \
  ANYWARP_PLACES_48 ", %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"

// sums (64 x Columns, over a warpgroup) = a (64 x 16) * b (16 x Columns) in bfloat16, plus the old sums if
// `accumulate`. A warp holds 16 rows of the sums, as mma_fp64 does for each 8 columns. `b` is an address in units of 16
// bytes, and unit i * Columns + j from there is depths 8i to 8i + 7 of column j.
template <int Columns>
__device__ __forceinline__ void wgmma_bfloats(float (&sums)[Columns / 2], const unsigned (&a)[4], unsigned b,
                                              bool accumulate) {
  constexpr std::uint64_t eight_columns_apart = 8ULL << 32;
  constexpr unsigned eight_depths_apart = Columns << 16;
  const std::uint64_t descriptor = eight_columns_apart | (b + eight_depths_apart);
#define ANYWARP_WGMMA(columns, count, a_and_b, flag)                                                     \
  if constexpr (Columns == (columns))                                                                    \
  asm volatile("{ .reg .pred accumulate; setp.ne.b32 accumulate, " flag                                  \
               ", 0;\n"                                                                                  \
               "wgmma.mma_async.sync.aligned.m64n" #columns "k16.f32.bf16.bf16 {" ANYWARP_PLACES_##count \
               "}, " a_and_b ", accumulate, 1, 1, 0; }"                                                  \
               : ANYWARP_SUMS_##count                                                                    \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(descriptor), "r"(int{accumulate}))
  static_assert(Columns % 16 == 0 && Columns >= 32 && Columns <= 96);
  ANYWARP_WGMMA(32, 16, "{%16, %17, %18, %19}, %20", "%21");
  ANYWARP_WGMMA(48, 24, "{%24, %25, %26, %27}, %28", "%29");
  ANYWARP_WGMMA(64, 32, "{%32, %33, %34, %35}, %36", "%37");
  ANYWARP_WGMMA(80, 40, "{%40, %41, %42, %43}, %44", "%45");
  ANYWARP_WGMMA(96, 48, "{%48, %49, %50, %51}, %52", "%53");
#undef ANYWARP_WGMMA
}

// The same in half precision and 128 columns wide, with both operands in shared memory. `a` and `b` are the addresses,
// in units of 16 bytes, of the first depth in their first lines.
// A line has 128 bytes, and its groups of 16 are swizzled by its number.
template <int Count>
__device__ __forceinline__ void wgmma_halves(float (&sums)[Count], unsigned a, unsigned b, bool accumulate) {
  static_assert(Count == 64);
  constexpr std::uint64_t swizzle_128_bytes = 1ULL << 62, eight_lines_apart = (8ULL * 128 / 16) << 32;
  asm volatile(
      "{ .reg .pred accumulate; setp.ne.b32 accumulate, %66, 0;\n"
      "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {" ANYWARP_PLACES_64 "}, %64, %65, accumulate, 1, 1, 0, 0; }"
      : ANYWARP_SUMS_64
      : "l"(swizzle_128_bytes | eight_lines_apart | a), "l"(swizzle_128_bytes | eight_lines_apart | b),
        "r"(int{accumulate}));
}

#undef ANYWARP_PLACES_64
#undef ANYWARP_PLACES_48
#undef ANYWARP_PLACES_40
#undef ANYWARP_PLACES_32
#undef ANYWARP_PLACES_24
#undef ANYWARP_PLACES_16
#undef ANYWARP_SUMS_64
#undef ANYWARP_SUMS_48
#undef ANYWARP_SUMS_40
#undef ANYWARP_SUMS_32
#undef ANYWARP_SUMS_24
#undef ANYWARP_SUMS_16
#undef ANYWARP_SUMS_8
#undef ANYWARP_SUMS_4

}  // namespace anywarp::kernels::detail
