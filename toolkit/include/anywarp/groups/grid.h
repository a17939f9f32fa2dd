// grid_group.
#pragma once
#pragma clang system_header

#include "thread_group.h"

namespace cooperative_groups {
namespace __v1 {

class grid_group : public thread_group {
 public:
  struct arrival_token {
    unsigned __generation;
  };

  __ANYWARP_METHOD grid_group() : thread_group(__kind::grid) {}

  __ANYWARP_DEVICE bool is_valid() { return __anywarp::is_cooperative(); }
  __ANYWARP_DEVICE void sync() { __anywarp::sync_grid(); }
  __ANYWARP_DEVICE arrival_token barrier_arrive() { return {__anywarp::arrive_at_grid_barrier()}; }
  __ANYWARP_DEVICE void barrier_wait(arrival_token&& token) { __anywarp::wait_at_grid_barrier(token.__generation); }

  __ANYWARP_DEVICE unsigned long long num_blocks() { return __anywarp::blocks_in_grid(); }
  __ANYWARP_DEVICE unsigned long long block_rank() { return __anywarp::block_in_grid(); }
  __ANYWARP_DEVICE unsigned long long num_threads() { return num_blocks() * __anywarp::block_size(); }
  __ANYWARP_DEVICE unsigned long long size() { return num_threads(); }
  __ANYWARP_DEVICE unsigned long long thread_rank() {
    return block_rank() * __anywarp::block_size() + __anywarp::rank_in_block();
  }
  __ANYWARP_DEVICE dim3 block_index() { return blockIdx; }
  __ANYWARP_DEVICE dim3 dim_blocks() { return gridDim; }
  __ANYWARP_DEVICE dim3 cluster_index() { return __clusterIdx(); }
  __ANYWARP_DEVICE dim3 dim_clusters() { return __clusterGridDimInClusters(); }
  __ANYWARP_DEVICE unsigned long long num_clusters() { return num_blocks() / __clusterSizeInBlocks(); }
  __ANYWARP_DEVICE unsigned long long cluster_rank() {
    const dim3 own = cluster_index(), all = dim_clusters();
    return ((unsigned long long)own.z * all.y + own.y) * all.x + own.x;
  }
  __ANYWARP_DEVICE dim3 group_dim() { return gridDim; }
  __ANYWARP_DEVICE dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  __ANYWARP_DEVICE dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
};

__ANYWARP_METHOD grid_group this_grid() { return {}; }

}  // namespace __v1
}  // namespace cooperative_groups
