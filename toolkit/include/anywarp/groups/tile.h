// thread_block_tile: a power of two of consecutive threads, within one warp or made of whole warps.
#pragma once
#pragma clang system_header

#include "../scaffolding.h"
#include "lanes.h"

namespace cooperative_groups {
namespace __v1 {

template <unsigned _Size, bool _SpansWarps = (_Size > 32)>
class __tile : public thread_group {
 public:
  __ANYWARP_METHOD __tile() : thread_group(__kind::lanes, __mask()) {}

  __ANYWARP_DEVICE unsigned thread_rank() { return __anywarp::lane() % _Size; }
  __ANYWARP_DEVICE void sync() { __syncwarp(__mask()); }

#define __ANYWARP_TILE_SHUFFLE(name)                                                      \
  template <class _Value>                                                                 \
  __ANYWARP_DEVICE _Value name(_Value value, unsigned operand) {                          \
    return __ANYWARP_SHUFFLE_ANY(value, __##name##_sync(__mask(), word, operand, _Size)); \
  }
  __ANYWARP_TILE_SHUFFLE(shfl)
  __ANYWARP_TILE_SHUFFLE(shfl_up)
  __ANYWARP_TILE_SHUFFLE(shfl_down)
  __ANYWARP_TILE_SHUFFLE(shfl_xor)
#undef __ANYWARP_TILE_SHUFFLE

  __ANYWARP_DEVICE int any(int predicate) { return __any_sync(__mask(), predicate); }
  __ANYWARP_DEVICE int all(int predicate) { return __all_sync(__mask(), predicate); }
  __ANYWARP_DEVICE unsigned ballot(int predicate) {
    return (__ballot_sync(__mask(), predicate) & __mask()) >> __first_lane();
  }
  template <class _Value>
  __ANYWARP_DEVICE unsigned match_any(_Value value) {
    return __match_any_sync(__mask(), value) >> __first_lane();
  }
  template <class _Value>
  __ANYWARP_DEVICE unsigned match_all(_Value value, int& all_equal) {
    return __match_all_sync(__mask(), value, &all_equal) >> __first_lane();
  }

 private:
  __ANYWARP_DEVICE unsigned __first_lane() { return __anywarp::lane() & (32 - _Size); }
  __ANYWARP_DEVICE unsigned __mask() { return 0xffffffff >> (32 - _Size) << __first_lane(); }
};

template <unsigned _Size>
class __tile<_Size, true> : public thread_group {
 public:
  __ANYWARP_METHOD __tile() : thread_group(__kind::warps, _Size) {}

  __ANYWARP_DEVICE unsigned thread_rank() { return __anywarp::rank_in_block() % _Size; }
  __ANYWARP_DEVICE void sync() { __anywarp::sync_warps(_Size); }

  template <class _Value>
  __ANYWARP_DEVICE _Value shfl(_Value value, unsigned rank) {
    return __tile<32>::shfl(__anywarp::of_each_warp<_Size>(value, rank % 32), rank % _Size / 32);
  }
  __ANYWARP_DEVICE int any(int predicate) {
    return __any_sync(0xffffffff, __anywarp::of_each_warp<_Size>(__any_sync(0xffffffff, predicate), 0));
  }
  __ANYWARP_DEVICE int all(int predicate) { return !any(!predicate); }
};

// A tile converts to the form that names no parent.
template <unsigned _Size, class _Parent = void>
class thread_block_tile;

template <unsigned _Size>
class thread_block_tile<_Size, void> : public __tile<_Size> {
  static_assert(_Size >= 1 && _Size <= 1024 && (_Size & (_Size - 1)) == 0,
                "a tile's size must be a power of two, at most 1024");

 public:
  __ANYWARP_METHOD thread_block_tile(unsigned meta_rank, unsigned meta_size)
      : __meta_rank(meta_rank), __meta_size(meta_size) {}

  __ANYWARP_DEVICE constexpr unsigned num_threads() { return _Size; }
  __ANYWARP_DEVICE constexpr unsigned size() { return _Size; }
  __ANYWARP_METHOD unsigned meta_group_rank() const { return __meta_rank; }
  __ANYWARP_METHOD unsigned meta_group_size() const { return __meta_size; }

 private:
  unsigned __meta_rank, __meta_size;
};

template <unsigned _Size, class _Parent>
class thread_block_tile : public thread_block_tile<_Size, void> {
 public:
  __ANYWARP_METHOD thread_block_tile(unsigned meta_rank, unsigned meta_size)
      : thread_block_tile<_Size, void>(meta_rank, meta_size) {}
};

__ANYWARP_METHOD thread_block_tile<1> this_thread() { return {0, 1}; }

}  // namespace __v1
}  // namespace cooperative_groups
