// Barriers that only this toolkit's way of building a collective needs. CUDA promises no order of memory at those
// calls, so `anywarp check` takes none from the code in this file. It knows that code by its lines: nothing here is
// `nodebug`.
#pragma once
#pragma clang system_header

#include "groups/support.h"

#define __ANYWARP_SCAFFOLDING static __device__ __inline__ __attribute__((always_inline))

namespace __anywarp {

__ANYWARP_SCAFFOLDING void wait_for_lanes() { __syncwarp(); }

__ANYWARP_SCAFFOLDING void reset_tile_barriers() {
  __syncthreads();
  if (rank_in_block() < 32) tile_barriers()[rank_in_block()] = {};
  __syncthreads();
}

// Gives lane i what lane `speaker` holds in warp i of its tile of `_Size` threads, counted round and round.
template <unsigned _Size, class _Value>
__ANYWARP_SCAFFOLDING _Value of_each_warp(_Value value, unsigned speaker) {
  alignas(_Value) __shared__ unsigned char storage[32 * sizeof(_Value)];
  _Value* const slots = (_Value*)storage + rank_in_block() / _Size * (_Size / 32);
  if (lane() == speaker) slots[rank_in_block() % _Size / 32] = value;
  sync_warps(_Size);
  const _Value result = slots[lane() % (_Size / 32)];
  sync_warps(_Size);
  return result;
}

}  // namespace __anywarp

#undef __ANYWARP_SCAFFOLDING
