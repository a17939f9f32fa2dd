// Work in flight, and clusters.
#include <cooperative_groups.h>
#include <cuda_pipeline.h>

#include <cuda/ptx>

#include "cases.cuh"

namespace ptx = cuda::ptx;

__global__ void read_own_copy(const int* in, int* out, bool bug) {
  __shared__ int tile[64];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], 4);  // <- here
  __pipeline_commit();
  __pipeline_wait_prior(bug ? 1 : 0);
  out[threadIdx.x] = tile[threadIdx.x];  // <- here
}
CASE(copy_in_a_spared_group, "race") {
  Array<int> in(128), out(128);
  read_own_copy<<<1, 64>>>(in, out, bug);
}

__global__ void read_others_copy(const int4* in, int* out, bool bug) {
  __shared__ int4 tile[64];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[grid_index()], 16);  // <- here
  __pipeline_commit();
  if (bug) __syncthreads();
  __pipeline_wait_prior(0);
  if (!bug) __syncthreads();
  out[grid_index()] = tile[63 - threadIdx.x].y;  // <- here
}
CASE(barrier_before_the_wait, "race") {
  Array<int4> in(192);
  Array<int> out(192);
  read_others_copy<<<3, 64>>>(in, out, bug);
}

__global__ void clear_source(int* data, bool bug) {
  __shared__ int tile[32];
  __pipeline_memcpy_async(&tile[threadIdx.x], &data[grid_index()], 4);  // <- here
  __pipeline_commit();
  if (!bug) __pipeline_wait_prior(0);
  data[grid_index()] = 1;  // <- here
  __pipeline_wait_prior(0);
}
CASE(source_of_a_copy_overwritten, "race") {
  Array<int> data(64);
  clear_source<<<2, 32>>>(data, bug);
}

__global__ void ring(const int* in, int* out, int mistake) {
  __shared__ alignas(16) int slots[2][32];
  __shared__ uint64_t full[2], empty[2];
  for (int slot = 0; slot < 2 && threadIdx.x == 0; ++slot)
    ptx::mbarrier_init(&full[slot], 1), ptx::mbarrier_init(&empty[slot], 32);
  __syncthreads();
  for (int round = 0; round < 6; ++round) {
    const int slot = round % 2, parity = round / 2 % 2;
    if (threadIdx.x == 32) {
      while (round >= 2 && !ptx::mbarrier_try_wait_parity(&empty[slot], parity ^ 1)) continue;
      ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &full[slot], 128);
      ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, slots[slot], in + 32 * round, 128, &full[slot]);
    } else if (threadIdx.x < 32) {
      while (!ptx::mbarrier_try_wait_parity(&full[slot], mistake == 1 ? 0 : parity)) continue;
      if (mistake == 2) ptx::mbarrier_arrive(&empty[slot]);
      out[grid_index()] += slots[slot][31 - threadIdx.x];  // <- here
      if (mistake != 2) ptx::mbarrier_arrive(&empty[slot]);
    }
  }
}
CASE(parity_that_never_flips, "race") {
  Array<int> in(192), out(128);
  ring<<<2, 64>>>(in, out, bug ? 1 : 0);
}
CASE(slot_given_back_before_it_is_read, "race") {
  Array<int> in(192), out(128);
  ring<<<2, 64>>>(in, out, bug ? 2 : 0);  // <- here
}

__global__ void store_in_bulk(int* out, int mistake) {
  __shared__ alignas(16) int tile[64];
  for (int round = 0; round < 2; ++round) {
    if (mistake == 1) ptx::fence_proxy_async();
    tile[threadIdx.x] = round;  // <- here
    if (mistake != 1) ptx::fence_proxy_async();
    __syncthreads();
    if (threadIdx.x == 0) {
      ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, out + 64 * round, tile, sizeof tile);  // <- here
      if (mistake != 2) ptx::cp_async_bulk_commit_group();
      ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
    }
    __syncthreads();
  }
  if (threadIdx.x != 0) return;
  if (mistake != 3) ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
  out[128] = out[3];
}
CASE(proxy_fence_before_the_store, "race") {
  Array<int> out(129);
  store_in_bulk<<<1, 64>>>(out, bug ? 1 : 0);
}
CASE(bulk_store_never_committed, "race") {
  Array<int> out(129);
  store_in_bulk<<<1, 64>>>(out, bug ? 2 : 0);  // <- here
}
CASE(bulk_store_read_back_too_soon, "race") {
  Array<int> out(129);
  store_in_bulk<<<1, 64>>>(out, bug ? 3 : 0);  // <- here
}

enum ProductMistake { no_mistake, operand_reused, sums_used, no_proxy_fence, operand_unwritten };

__global__ void multiply_tiles(float* out, ProductMistake mistake) {
  __shared__ alignas(128) unsigned a[512], b[64];
  for (int i = threadIdx.x; i < 512; i += 128) a[i] = 0;
  if (threadIdx.x < 64 && mistake != operand_unwritten) b[threadIdx.x] = 0;
  if (mistake != no_proxy_fence) ptx::fence_proxy_async();
  __syncthreads();
  const auto describe = [](void* tile) { return __cvta_generic_to_shared(tile) >> 4 | 8ULL << 16 | 16ULL << 32; };
  float d[4] = {};
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
  // clang-format off
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 0;"  // <- here
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "l"(describe(a)), "l"(describe(b)));
  // clang-format on
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  __syncthreads();
  if (mistake == operand_reused && threadIdx.x == 0) b[5] = 0;
  const float early = mistake == sums_used ? 2 * d[1] : 0;
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  if (threadIdx.x == 0) b[5] = 0;
  out[grid_index()] = d[0] + early;
}
CASE(operand_of_a_product_reused, "race") {
  Array<float> out(256);
  multiply_tiles<<<2, 128>>>(out, bug ? operand_reused : no_mistake);
}
CASE(sums_of_a_product_used_too_soon, "race") {
  Array<float> out(128);
  multiply_tiles<<<1, 128>>>(out, bug ? sums_used : no_mistake);  // <- here
}
CASE(product_without_a_proxy_fence, "race") {
  Array<float> out(128);
  multiply_tiles<<<1, 128>>>(out, bug ? no_proxy_fence : no_mistake);  // <- here
}
CASE(product_of_an_unwritten_operand, "uninitialized") {
  Array<float> out(128);
  multiply_tiles<<<1, 128>>>(out, bug ? operand_unwritten : no_mistake);  // <- here
}

__global__ void __cluster_dims__(2, 1, 1) count_next_door(bool waits_first, bool waits_last) {
  __shared__ int slots[32];
  const auto cluster = cooperative_groups::this_cluster();
  if (waits_first) cluster.sync();
  cluster.map_shared_rank(slots, cluster.block_rank() ^ 1)[threadIdx.x] = 1;  // <- here
  if (waits_last) cluster.sync();
}
CASE(block_leaves_its_cluster_early, "race") { count_next_door<<<4, 32>>>(true, !bug); }
CASE(neighbour_may_not_have_started, "race") { count_next_door<<<4, 32>>>(!bug, true); }  // <- here

__global__ void expect_two_copies(const int* in, int* out, int expected_bytes) {
  __shared__ alignas(128) int tile[128];
  __shared__ unsigned long long phases;
  const unsigned barrier = __cvta_generic_to_shared(&phases);
  asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(barrier) : "memory");
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"(expected_bytes) : "memory");
  for (const int first : {0, 64}) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 256, [%2];"  // <- here
                 :
                 : "r"(static_cast<unsigned>(__cvta_generic_to_shared(tile + first))), "l"(in + first), "r"(barrier)
                 : "memory");
  }
  asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra again; }" ::"r"(barrier)
               : "memory");
  *out = tile[0] + tile[127];
}
CASE(too_few_bytes_expected, "race") {
  Array<int> in(128), out(1);
  expect_two_copies<<<1, 1>>>(in, out, bug ? 256 : 512);
}
