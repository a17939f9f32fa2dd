// Reductions over tiles and coalesced groups. Every thread gets the result.
#pragma once
#pragma clang system_header

#include "scan.h"

namespace cooperative_groups {
namespace __v1 {

template <unsigned _Size, class _Value, class _Operation>
__ANYWARP_METHOD _Value __reduce(const __tile<_Size, false>& tile, _Value value, _Operation& operation) {
#pragma unroll
  for (unsigned distance = _Size / 2; distance > 0; distance /= 2)
    value = operation(value, tile.shfl_xor(value, distance));
  return value;
}

template <unsigned _Size, class _Value, class _Operation>
__ANYWARP_METHOD _Value __reduce(const __tile<_Size, true>& tile, _Value value, _Operation& operation) {
  const __tile<_Size / 32> warps;
  value = __anywarp::of_each_warp<_Size>(__reduce(__tile<32>(), value, operation), 0);
  return warps.shfl(__reduce(warps, value, operation), tile.thread_rank() / 32);
}

template <class _Value, class _Operation>
__ANYWARP_METHOD _Value __reduce(const coalesced_group& group, _Value value, _Operation& operation) {
  if (group.size() == 32) return __reduce(__tile<32>(), value, operation);
  return group.shfl(__scan_lanes(group, value, operation), group.size() - 1);
}

template <class _Group, class _Value, class _Operation>
__ANYWARP_METHOD auto reduce(const _Group& group, _Value value, _Operation&& operation)
    -> decltype(operation(value, value)) {
  return __reduce(group, (decltype(operation(value, value)))value, operation);
}

template <class _Group, class _Target, class _Value, class _Operation>
__ANYWARP_METHOD void reduce_update_async(const _Group& group, _Target&& atomic, _Value value, _Operation&& operation) {
  value = __reduce(group, value, operation);
  if (group.thread_rank() == 0) __update(atomic, value, operation, 0);
}

template <class _Group, class _Target, class _Value, class _Operation>
__ANYWARP_METHOD auto reduce_store_async(const _Group& group, _Target&& atomic, _Value value, _Operation&& operation)
    -> decltype(atomic.store(value)) {
  value = __reduce(group, value, operation);
  if (group.thread_rank() == 0) atomic.store(value);
}

template <class _Group, class _Result, class _Value, class _Operation>
__ANYWARP_METHOD void reduce_store_async(const _Group& group, _Result* result, _Value value, _Operation&& operation) {
  value = __reduce(group, value, operation);
  if (group.thread_rank() == 0) *result = value;
}

}  // namespace __v1
}  // namespace cooperative_groups
