// thread_group, which stands for a group of any kind, and the functions that take any group.
#pragma once
#pragma clang system_header

#include "support.h"

namespace cooperative_groups {
// libcu++ declares two of the classes in this namespace.
namespace __v1 {}
using namespace __v1;

namespace __v1 {

// The other groups hide these members with ones that know their kind at compile time.
class thread_group {
 public:
  enum class __kind : unsigned { lanes, warps, block, grid, cluster };

  // `members` is a mask of lanes, or the number of threads in whole warps.
  __ANYWARP_METHOD explicit thread_group(__kind kind, unsigned members = 0) : __which(kind), __members(members) {}

  __ANYWARP_METHOD void sync() const {
    if (__which == __kind::block) return __syncthreads();
    if (__which == __kind::lanes) return __syncwarp(__members);
    if (__which == __kind::warps) return __anywarp::sync_warps(__members);
#if __CUDA_ARCH__ >= 900
    if (__which == __kind::cluster) return __cluster_barrier_arrive(), __cluster_barrier_wait();
#endif
    __anywarp::sync_grid();
  }

  __ANYWARP_METHOD unsigned long long num_threads() const {
    if (__which == __kind::block) return __anywarp::block_size();
    if (__which == __kind::lanes) return __popc(__members);
    if (__which == __kind::cluster) return __clusterSizeInBlocks() * __anywarp::block_size();
    return __which == __kind::warps ? __members : __anywarp::blocks_in_grid() * __anywarp::block_size();
  }

  __ANYWARP_METHOD unsigned long long thread_rank() const {
    if (__which == __kind::block) return __anywarp::rank_in_block();
    if (__which == __kind::lanes) return __popc(__members & __nvvm_read_ptx_sreg_lanemask_lt());
    if (__which == __kind::warps) return __anywarp::rank_in_block() % __members;
    return (__which == __kind::cluster ? __clusterRelativeBlockRank() : __anywarp::block_in_grid()) *
               __anywarp::block_size() +
           __anywarp::rank_in_block();
  }

  __ANYWARP_METHOD unsigned long long size() const { return num_threads(); }

  __kind __which;
  unsigned __members;
};

template <class _Group>
__ANYWARP_METHOD void sync(const _Group& group) {
  group.sync();
}

template <class _Group>
__ANYWARP_METHOD auto thread_rank(const _Group& group) -> decltype(group.thread_rank()) {
  return group.thread_rank();
}

template <class _Group>
__ANYWARP_METHOD auto group_size(const _Group& group) -> decltype(group.size()) {
  return group.size();
}

template <class _Group, class _Function, class... _Arguments>
__ANYWARP_METHOD void invoke_one(const _Group& group, _Function&& function, _Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<_Arguments&&>(arguments)...);
}

template <class _Group, class _Function, class... _Arguments>
__ANYWARP_METHOD auto invoke_one_broadcast(const _Group& group, _Function&& function, _Arguments&&... arguments)
    -> __decay(decltype(function(static_cast<_Arguments&&>(arguments)...))) {
  __decay(decltype(function(static_cast<_Arguments&&>(arguments)...))) result{};
  if (group.thread_rank() == 0) result = function(static_cast<_Arguments&&>(arguments)...);
  return group.shfl(result, 0);
}

}  // namespace __v1
}  // namespace cooperative_groups
