// Collectives that promise no order of memory, although the toolkit builds them from barriers.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <mma.h>

#include "cases.cuh"

namespace cg = cooperative_groups;
namespace wmma = nvcuda::wmma;

__global__ void partition_as_barrier(int* out, bool bug) {
  __shared__ int values[128];
  values[threadIdx.x] = 1;  // <- here
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  if (!bug) tile.sync();
  out[threadIdx.x] = values[threadIdx.x ^ 32];  // <- here
}
CASE(partition_trusted_as_a_barrier, "race") { partition_as_barrier<<<1, 128>>>(Array<int>(128), bug); }

__global__ void reduction_as_barrier(int* out, bool bug) {
  __shared__ int values[128];
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  values[threadIdx.x] = 1;  // <- here
  const int sum = cg::reduce(tile, 1, cg::plus<int>()) + cg::inclusive_scan(tile, 1) + tile.shfl(1, 40) + tile.any(1);
  if (!bug) tile.sync();
  out[threadIdx.x] = sum + values[threadIdx.x ^ 32];  // <- here
}
CASE(wide_reduction_trusted_as_a_barrier, "race") { reduction_as_barrier<<<1, 128>>>(Array<int>(128), bug); }

__global__ void fragment_as_barrier(float* out, bool bug) {
  __shared__ __align__(32) float matrix[256];
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
  wmma::fill_fragment(sums, 1.0f);
  wmma::store_matrix_sync(matrix, sums, 16, wmma::mem_row_major);  // <- here
  if (!bug) __syncwarp();
  out[threadIdx.x] = matrix[8 * threadIdx.x];  // <- here
}
CASE(fragment_store_trusted_as_a_barrier, "race") { fragment_as_barrier<<<1, 32>>>(Array<float>(32), bug); }

__global__ void write_after_arriving(int* data, int* out, bool bug) {
  const cg::grid_group grid = cg::this_grid();
  if (!bug) data[blockIdx.x] = 1;
  auto token = grid.barrier_arrive();
  if (bug) data[blockIdx.x] = 1;  // <- here
  grid.barrier_wait(std::move(token));
  out[blockIdx.x] = data[blockIdx.x ^ 1];  // <- here
}
CASE(write_between_a_grids_arrival_and_its_wait, "race") {
  Array<int> data(2), out(2);
  void* arguments[] = {&data.data, &out.data, &bug};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(write_after_arriving), 2, 1, arguments);
}
