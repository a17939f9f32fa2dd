// wmma on integers of four bits and of one. Each lane holds one word of a row of A, and one of a column of B.
#pragma once
#pragma clang system_header

namespace nvcuda {
namespace wmma {
namespace experimental {

namespace precision {
struct u4;
struct s4;
struct b1;
}  // namespace precision

enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };

}  // namespace experimental

template <class _Use, class _Layout, class _Element, class _Word, int _Count>
struct __packed_fragment {
  static_assert(__is_same(_Layout, row_major) == __is_same(_Use, matrix_a),
                "wmma needs A by rows and B by columns, for elements below a byte");
  typedef _Element element_type;
  typedef _Word storage_element_type;
  static constexpr int num_elements = _Count, num_storage_elements = 1;
  _Word x[1];
};

#define __ANYWARP_PACKED(Element, Word, depth)                                                                         \
  template <class _Use, class _Layout>                                                                                 \
  struct fragment<_Use, 8, 8, depth, experimental::precision::Element, _Layout>                                        \
      : __packed_fragment<_Use, _Layout, experimental::precision::Element, Word, depth / 4> {};                        \
  template <class _Use, class _Layout>                                                                                 \
  __ANYWARP_DEVICE void load_matrix_sync(fragment<_Use, 8, 8, depth, experimental::precision::Element, _Layout>& part, \
                                         const void* matrix, unsigned stride) {                                        \
    const unsigned lane = __nvvm_read_ptx_sreg_laneid();                                                               \
    __anywarp::wait_for_lanes();                                                                                       \
    part.x[0] = ((const Word*)matrix)[(size_t)(lane / 4) * (stride / part.num_elements) + lane % 4];                   \
    __anywarp::wait_for_lanes();                                                                                       \
  }                                                                                                                    \
  template <class _Use, class _Layout>                                                                                 \
  __ANYWARP_DEVICE void fill_fragment(fragment<_Use, 8, 8, depth, experimental::precision::Element, _Layout>& part,    \
                                      int value) {                                                                     \
    const unsigned mask = (1 << 128 / depth) - 1;                                                                      \
    part.x[0] = (value & mask) * (~0u / mask);                                                                         \
  }
__ANYWARP_PACKED(s4, int, 32)
__ANYWARP_PACKED(u4, unsigned, 32)
__ANYWARP_PACKED(b1, unsigned, 128)
#undef __ANYWARP_PACKED

#define __ANYWARP_NIBBLE_MMA(modifiers)                                                            \
  asm volatile("mma.sync.aligned.m8n8k32.row.col" modifiers ".s32 {%0, %1}, {%2}, {%3}, {%4, %5};" \
               : "=r"(d.x[0]), "=r"(d.x[1])                                                        \
               : "r"(a.x[0]), "r"(b.x[0]), "r"(c.x[0]), "r"(c.x[1]))
#define __ANYWARP_NIBBLES(Element)                                                                                   \
  __ANYWARP_DEVICE void mma_sync(fragment<accumulator, 8, 8, 32, int>& d,                                            \
                                 const fragment<matrix_a, 8, 8, 32, experimental::precision::Element, row_major>& a, \
                                 const fragment<matrix_b, 8, 8, 32, experimental::precision::Element, col_major>& b, \
                                 const fragment<accumulator, 8, 8, 32, int>& c, bool saturate = false) {             \
    if (saturate) {                                                                                                  \
      __ANYWARP_NIBBLE_MMA(".satfinite.s32." #Element "." #Element);                                                 \
    } else {                                                                                                         \
      __ANYWARP_NIBBLE_MMA(".s32." #Element "." #Element);                                                           \
    }                                                                                                                \
  }
__ANYWARP_NIBBLES(s4)
__ANYWARP_NIBBLES(u4)
#undef __ANYWARP_NIBBLE_MMA
#undef __ANYWARP_NIBBLES

__ANYWARP_DEVICE void bmma_sync(fragment<accumulator, 8, 8, 128, int>& d,
                                const fragment<matrix_a, 8, 8, 128, experimental::precision::b1, row_major>& a,
                                const fragment<matrix_b, 8, 8, 128, experimental::precision::b1, col_major>& b,
                                const fragment<accumulator, 8, 8, 128, int>& c,
                                experimental::bmmaBitOp operation = experimental::bmmaBitOpXOR,
                                experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
  const unsigned lane = __nvvm_read_ptx_sreg_laneid();
  d = c;
#pragma unroll
  for (int word = 0; word < 4; ++word) {
    const unsigned left = __shfl_sync(~0u, a.x[0], word, 4);
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      const unsigned right = __shfl_sync(~0u, b.x[0], 4 * (2 * (lane % 4) + i) + word);
      d.x[i] += __popc(operation == experimental::bmmaBitOpAND ? left & right : left ^ right);
    }
  }
}

}  // namespace wmma
}  // namespace nvcuda
