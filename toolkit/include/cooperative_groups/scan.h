// Prefix sums over tiles and coalesced groups. As on a GPU, a thread's own value is the operation's first operand.
#pragma once
#pragma clang system_header

#include "../anywarp/groups/operators.h"
#include "../cooperative_groups.h"

namespace cooperative_groups {
namespace __v1 {

template <class _Group, class _Value, class _Operation>
__ANYWARP_METHOD _Value __scan_lanes(const _Group& group, _Value value, _Operation& operation) {
  for (unsigned distance = 1; distance < group.size(); distance *= 2) {
    const _Value earlier = group.shfl_up(value, distance);
    if (group.thread_rank() >= distance) value = operation(value, earlier);
  }
  return value;
}

// Gives the inclusive result. The exclusive one is of no use to the first thread.
template <class _Group, class _Value, class _Operation>
__ANYWARP_METHOD auto __scan(const _Group& group, _Value value, _Operation& operation, _Value* exclusive)
    -> decltype(group.shfl_up(value, 1)) {
  value = __scan_lanes(group, value, operation);
  if (exclusive) *exclusive = group.shfl_up(value, 1);
  return value;
}

// For a tile of several warps. `adjust` gets the total of the earlier warps, which it may change, that of all, and the
// warp's index. It says whether anything lies before the warp.
template <unsigned _Size, class _Value, class _Operation, class _Adjust>
__ANYWARP_METHOD _Value __scan_warps(const __tile<_Size, true>& tile, _Value value, _Operation& operation,
                                     _Value* exclusive, _Adjust adjust) {
  const thread_block_tile<_Size / 32> warps(0, 1);
  value = __scan(thread_block_tile<32>(0, 1), value, operation, exclusive);
  const _Value totals = __scan_lanes(warps, __anywarp::of_each_warp<_Size>(value, 31), operation);
  const unsigned warp = tile.thread_rank() / 32;
  _Value offset = warps.shfl(totals, warp - 1);
  if (!adjust(offset, warps.shfl(totals, _Size / 32 - 1), warp)) return value;
  if (exclusive) *exclusive = __anywarp::lane() == 0 ? offset : operation(*exclusive, offset);
  return operation(value, offset);
}

template <unsigned _Size, class _Value, class _Operation>
__ANYWARP_METHOD _Value __scan(const __tile<_Size, true>& tile, _Value value, _Operation& operation,
                               _Value* exclusive) {
  return __scan_warps(tile, value, operation, exclusive, [](_Value&, _Value, unsigned warp) { return warp != 0; });
}

template <class _Group, class _Value, class _Operation = plus<_Value>>
__ANYWARP_METHOD _Value inclusive_scan(const _Group& group, _Value value, _Operation&& operation = {}) {
  return __scan(group, value, operation, (_Value*)nullptr);
}

template <class _Group, class _Value, class _Operation = plus<_Value>>
__ANYWARP_METHOD _Value exclusive_scan(const _Group& group, _Value value, _Operation&& operation = {}) {
  __scan(group, value, operation, &value);
  return group.thread_rank() == 0 ? _Value{} : value;
}

// As __scan, starting from the atomic's value, to which the group's total is added.
template <class _Group, class _Target, class _Value, class _Operation>
__ANYWARP_METHOD auto __scan_update(const _Group& group, _Target& atomic, _Value value, _Operation& operation,
                                    _Value* exclusive) -> decltype(group.shfl_up(value, 1)) {
  value = __scan(group, value, operation, exclusive);
  const unsigned last = group.size() - 1;
  const _Value before = group.shfl(group.thread_rank() == last ? __update(atomic, value, operation, 0) : value, last);
  if (exclusive) *exclusive = operation(before, group.thread_rank() == 0 ? _Value{} : *exclusive);
  return operation(before, value);
}

template <unsigned _Size, class _Target, class _Value, class _Operation>
__ANYWARP_METHOD _Value __scan_update(const __tile<_Size, true>& tile, _Target& atomic, _Value value,
                                      _Operation& operation, _Value* exclusive) {
  return __scan_warps(tile, value, operation, exclusive, [&](_Value& offset, _Value total, unsigned warp) {
    const _Value before = tile.shfl(tile.thread_rank() == 0 ? __update(atomic, total, operation, 0) : total, 0);
    offset = warp == 0 ? before : operation(offset, before);
    return true;
  });
}

template <class _Group, class _Target, class _Value, class _Operation = plus<_Value>>
__ANYWARP_METHOD _Value inclusive_scan_update(const _Group& group, _Target&& atomic, _Value value,
                                              _Operation&& operation = {}) {
  return __scan_update(group, atomic, value, operation, (_Value*)nullptr);
}

template <class _Group, class _Target, class _Value, class _Operation = plus<_Value>>
__ANYWARP_METHOD _Value exclusive_scan_update(const _Group& group, _Target&& atomic, _Value value,
                                              _Operation&& operation = {}) {
  __scan_update(group, atomic, value, operation, &value);
  return value;
}

}  // namespace __v1
}  // namespace cooperative_groups
