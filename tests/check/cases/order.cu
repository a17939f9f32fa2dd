// What PTX does not order, and promises that a kernel breaks.
#include <cuda/atomic>

#include "cases.cuh"

__global__ void read_after_flag(int* data, volatile int* flag, bool bug) {
  if (blockIdx.x == 1) {
    data[0] = 1;  // <- here
    __threadfence();
    *flag = 1;
    return;
  }
  while (*flag == 0) continue;
  if (!bug) __threadfence();
  data[1] = data[0];  // <- here
}
CASE(no_fence_after_the_flag, "race") {
  Array<int> data(2), flag(1);
  read_after_flag<<<2, 1>>>(data, flag, bug);
}

__global__ void add_under_relaxed_lock(int* lock, int* sum, bool bug) {
  const cuda::atomic_ref<int, cuda::thread_scope_device> held(*lock);
  while (held.exchange(1, bug ? cuda::memory_order_relaxed : cuda::memory_order_acquire) != 0) continue;
  *sum += 1;  // <- here
  held.store(0, cuda::memory_order_release);
}
CASE(lock_taken_in_relaxed_order, "race") {
  Array<int> lock(1), sum(1);
  add_under_relaxed_lock<<<3, 2>>>(lock, sum, bug);
}

__global__ void add_under_some_lock(int* locks, int* sum, int lock_count, bool fences_grid) {
  int* lock = locks + blockIdx.x % lock_count;
  while (atomicCAS(lock, 0, 1) != 0) continue;
  fences_grid ? __threadfence() : __threadfence_block();
  *sum += 1;  // <- here
  __threadfence();
  atomicExch(lock, 0);
}
CASE(wrong_lock, "race") {
  Array<int> locks(2), sum(1);
  add_under_some_lock<<<6, 1>>>(locks, sum, bug ? 2 : 1, true);
}
CASE(readers_fence_of_block_scope, "race") {
  Array<int> locks(1), sum(1);
  add_under_some_lock<<<3, 1>>>(locks, sum, 1, !bug);  // <- here
}

__global__ void wait_for_neighbour(int* data, volatile int* flags, bool bug) {
  if (blockIdx.x < 2) {
    data[blockIdx.x] = 1;  // <- here
    __threadfence();
    flags[blockIdx.x] = 1;
    return;
  }
  while (flags[bug ? 1 : 0] == 0) continue;
  __threadfence();
  data[2] = data[0];  // <- here
}
CASE(wrong_flag, "race") {
  Array<int> data(3), flags(2);
  wait_for_neighbour<<<3, 1>>>(data, flags, bug);
}

__global__ void exchange_after_vote(int* out, bool bug) {
  __shared__ int slots[32];
  slots[threadIdx.x] = 1;  // <- here
  if (__any_sync(~0U, out[threadIdx.x] == 0) && !bug) __syncwarp();
  out[threadIdx.x] = slots[threadIdx.x ^ 1];  // <- here
}
CASE(vote_in_place_of_syncwarp, "race") {
  Array<int> out(32);
  exchange_after_vote<<<1, 32>>>(out, bug);
}

__global__ void sum_in_place(int* rows) {
  int* row = rows + 32 * blockIdx.x;
  int sum = row[threadIdx.x];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
  if (threadIdx.x == 0) row[7] = sum;
}
CASE(write_after_a_shuffle_of_what_was_read, "none") {
  Array<int> rows(64);
  sum_in_place<<<2, 32>>>(rows);
}

__global__ void read_back(int* data, bool bug) {
  data[grid_index()] = 1;  // <- here
  __syncthreads();
  const int* other = data + (grid_index() ^ 32);
  data[128 + grid_index()] = bug ? __ldg(other) : *other;  // <- here
}
CASE(read_only_load_of_own_output, "race") {
  Array<int> data(256);
  read_back<<<2, 64>>>(data, bug);
}

__global__ void add_twice(float* __restrict__ out, const float* __restrict__ in) {
  out[grid_index()] += in[grid_index()];  // <- here
  out[grid_index()] *= in[grid_index()];  // <- here
}
CASE(restricted_parameters_of_a_kernel, "race") {
  Array<float> one(64), other(64);
  add_twice<<<2, 32>>>(one, bug ? one.data : other.data);
}

__device__ void spread(const int* from, int* __restrict__ to) {
  for (int k = 0; k < 3; ++k) to[k + 1] = from[k];  // <- here
}
__global__ void to_and_fro(int* one, int* other) {
  for (int round = 0; round < 4; ++round) {
    spread(one + 4 * threadIdx.x, other + 4 * threadIdx.x);  // <- here
    int* const first = one;
    one = other, other = first;
  }
}
CASE(restricted_parameter_of_a_function, "race") {
  Array<int> one(128), other(128);
  to_and_fro<<<1, 32>>>(one, bug ? one.data : other.data);
}

__global__ void negate(const float* __restrict__ in, float* __restrict__ out) { out[grid_index()] = -in[grid_index()]; }
CASE(each_element_in_place, "none") {
  Array<float> data(64);
  negate<<<2, 32>>>(data, data);
}

__global__ void relax(unsigned* distance, bool bug) {
  const unsigned way = 9 - grid_index() % 4, shortcut = way - 2;
  if ((bug ? way : shortcut) < *distance) atomicMin(distance, shortcut);
}
CASE(look_at_another_value, "warning") {
  Array<unsigned> distance(1);
  cudaMemset(distance, 1, sizeof(unsigned));
  relax<<<2, 4>>>(distance, bug);
}

__global__ void count_in_bytes(unsigned char* counts) {
  cuda::atomic_ref<unsigned char, cuda::thread_scope_device>(counts[threadIdx.x % 7]).fetch_add(1);
}
CASE(byte_atomics_at_the_end, "none") {
  Array<unsigned char> counts(7);
  count_in_bytes<<<2, 32>>>(counts);
}

__global__ void take_turns(volatile int* turn, int* data) {
  while (*turn != gridDim.x - 1 - blockIdx.x) continue;
  *data = __ldcg(data) + 1;
  __threadfence();
  *turn = *turn + 1;
}
CASE(turns_with_loads_that_skip_the_cache, "none") {
  Array<int> turn(1), data(1);
  take_turns<<<4, 1>>>(turn, data);
}

__global__ void widen_masks(int* out) {
  int value = 0;
  for (int round = threadIdx.x < 2 ? 0 : 31 - __clz(threadIdx.x); round < 5; ++round)
    value = __shfl_sync(~0U >> (32 - (2 << round)), value, 0) + 1;
  out[threadIdx.x] = value;
}
CASE(lanes_that_join_in_later_rounds, "none") {
  Array<int> out(32);
  widen_masks<<<1, 32>>>(out);
}

__global__ void swap_in_pairs(int* out, unsigned even, unsigned odd) {
  __shared__ int values[32];
  values[threadIdx.x] = threadIdx.x;  // <- here
  __syncwarp(threadIdx.x % 2 == 0 ? even : odd);
  out[threadIdx.x] = values[threadIdx.x ^ 1];  // <- here
}
CASE(lanes_that_synchronise_apart, "race") {
  Array<int> out(32);
  swap_in_pairs<<<1, 32>>>(out, bug ? 0x55555555 : ~0U, bug ? 0xaaaaaaaa : ~0U);
}

__global__ void swap_within_halves(int* out, int distance) {
  __shared__ int values[32];
  values[threadIdx.x] = threadIdx.x;  // <- here
  __syncwarp(0xffffU << threadIdx.x / 16 * 16);
  out[threadIdx.x] = values[threadIdx.x ^ distance];  // <- here
}
CASE(halves_that_synchronise_apart, "race") {
  Array<int> out(32);
  swap_within_halves<<<1, 32>>>(out, bug ? 16 : 8);
}

__global__ void signal_for_the_block(int* parts, unsigned* finished, bool fences) {
  __shared__ bool is_last;
  parts[grid_index()] = threadIdx.x;  // <- here
  if (fences || threadIdx.x < 32) __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicAdd(finished, 1) == gridDim.x - 1;
  __syncthreads();
  if (is_last) parts[grid_index()] = parts[threadIdx.x];  // <- here
}
CASE(fences_before_the_barrier, "race") {
  Array<int> parts(256);
  Array<unsigned> finished(1);
  signal_for_the_block<<<4, 64>>>(parts, finished, !bug);
}

__global__ void count_in_byte(char* counts, int index) {
  cuda::atomic_ref<char, cuda::thread_scope_device>(counts[index]).fetch_add(1);  // <- here
}
CASE(byte_atomic_past_the_end, "out-of-bounds") {
  Array<char> counts(5);
  count_in_byte<<<1, 1>>>(counts, bug ? 5 : 4);
}
