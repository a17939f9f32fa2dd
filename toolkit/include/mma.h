// nvcuda::wmma, the warp's matrix product, built from mma.sync.
//
// mma.sync multiplies a left tile of 16 x K by a right tile of K x 8, each spread over the lanes' registers as the PTX
// manual lays out. A fragment is a row of such tiles. The 8 x 32 shape is computed transposed, as B' A'.
#pragma once

#include "cuda_bf16.h"
#include "cuda_fp16.h"

#ifdef __CUDACC__
#pragma clang system_header

#include "anywarp/mma_tiles.h"
#include "anywarp/scaffolding.h"

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
typedef __anywarp::tf32 tf32;
}

template <class _Use, int _Rows, int _Columns, int _Depth, class _Element, class _Layout = void>
struct fragment {
  typedef __anywarp::mma_shape<_Rows, _Columns, _Depth> __shape;
  typedef typename __anywarp::stored<_Element>::type element_type, storage_element_type;
  static constexpr bool __is_sum = __is_same(_Use, accumulator), __is_a = __is_same(_Use, matrix_a);
  static_assert(__shape::template holds<_Element>(__is_sum), "wmma has no fragment of this shape and element type");

  static constexpr int num_elements = (__is_sum ? _Rows * _Columns : (__is_a ? _Rows : _Columns) * _Depth) / 32;
  static constexpr int num_storage_elements = num_elements;
  alignas(4) alignas(element_type) element_type x[num_elements];

  // Where element i of this lane lies in a matrix whose rows or columns are `stride` apart.
  __ANYWARP_DEVICE size_t __offset(int i, unsigned stride, bool by_rows) {
    const bool is_left = __is_a != __shape::transposed;
    const uint2 at = __is_sum  ? __shape::in_sum(i)
                     : is_left ? __shape::template in_left<element_type>(i)
                               : __shape::template in_right<element_type>(i);
    return by_rows != __shape::transposed ? (size_t)at.x * stride + at.y : (size_t)at.y * stride + at.x;
  }
};

#define __ANYWARP_FRAGMENT_TEMPLATE \
  template <class _Use, int _Rows, int _Columns, int _Depth, class _Element, class _Layout>
#define __ANYWARP_FRAGMENT fragment<_Use, _Rows, _Columns, _Depth, _Element, _Layout>

__ANYWARP_FRAGMENT_TEMPLATE
__ANYWARP_DEVICE void fill_fragment(__ANYWARP_FRAGMENT& part, const typename __ANYWARP_FRAGMENT::element_type& value) {
#pragma unroll
  for (int i = 0; i < part.num_elements; ++i) part.x[i] = value;
}

__ANYWARP_FRAGMENT_TEMPLATE
__ANYWARP_DEVICE void load_matrix_sync(__ANYWARP_FRAGMENT& part,
                                       const typename __ANYWARP_FRAGMENT::element_type* matrix, unsigned stride,
                                       layout_t layout) {
  constexpr int per_word = sizeof(*matrix) < 4 ? 4 / sizeof(*matrix) : 1;
  const bool by_rows = layout == mem_row_major;
  __anywarp::wait_for_lanes();
  // The elements of a register are neighbours along the depth.
  if (per_word > 1 && !part.__is_sum && by_rows == part.__is_a) {
#pragma unroll
    for (int i = 0; i < part.num_elements; i += per_word)
      ((unsigned*)part.x)[i / per_word] = __anywarp::word_at(matrix + part.__offset(i, stride, by_rows), 0);
  } else {
#pragma unroll
    for (int i = 0; i < part.num_elements; ++i) part.x[i] = matrix[part.__offset(i, stride, by_rows)];
  }
  __anywarp::wait_for_lanes();
}

__ANYWARP_FRAGMENT_TEMPLATE
__ANYWARP_DEVICE void load_matrix_sync(__ANYWARP_FRAGMENT& part,
                                       const typename __ANYWARP_FRAGMENT::element_type* matrix, unsigned stride) {
  static_assert(!__is_same(_Use, accumulator), "loading an accumulator needs mem_row_major or mem_col_major");
  load_matrix_sync(part, matrix, stride, __is_same(_Layout, row_major) ? mem_row_major : mem_col_major);
}

__ANYWARP_FRAGMENT_TEMPLATE
__ANYWARP_DEVICE void store_matrix_sync(typename __ANYWARP_FRAGMENT::element_type* matrix,
                                        const __ANYWARP_FRAGMENT& part, unsigned stride, layout_t layout) {
  __anywarp::wait_for_lanes();
#pragma unroll
  for (int i = 0; i < part.num_elements; ++i) matrix[part.__offset(i, stride, layout == mem_row_major)] = part.x[i];
  __anywarp::wait_for_lanes();
}

#undef __ANYWARP_FRAGMENT_TEMPLATE
#undef __ANYWARP_FRAGMENT

template <int _Rows, int _Columns, int _Depth, class _Result, class _Element, class _LayoutA, class _LayoutB,
          class _Addend>
__ANYWARP_DEVICE void mma_sync(fragment<accumulator, _Rows, _Columns, _Depth, _Result>& d,
                               const fragment<matrix_a, _Rows, _Columns, _Depth, _Element, _LayoutA>& a,
                               const fragment<matrix_b, _Rows, _Columns, _Depth, _Element, _LayoutB>& b,
                               const fragment<accumulator, _Rows, _Columns, _Depth, _Addend>& c,
                               bool saturate = false) {
  typedef __anywarp::mma_shape<_Rows, _Columns, _Depth> shape;
  const auto* const left = shape::transposed ? b.x : a.x;
  const auto* const right = shape::transposed ? a.x : b.x;
#pragma unroll
  for (int tile = 0; tile < shape::tiles_down * shape::tiles_across; ++tile) {
    const int first = tile * shape::sums_per_tile;
    __anywarp::multiply_tiles(d.x + first, left + tile / shape::tiles_across * shape::left_per_tile,
                              right + tile % shape::tiles_across * shape::right_per_tile, c.x + first, saturate);
  }
}

__ANYWARP_DEVICE float __float_to_tf32(float value) {
  unsigned bits;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
  return __uint_as_float(bits);
}

}  // namespace wmma
}  // namespace nvcuda

#include "anywarp/mma_sub_byte.h"

#endif
