// An unwritten value is a mistake where it matters.
#include <cuda_pipeline.h>
#include <mma.h>

#include <cstdio>

#include "cases.cuh"

__global__ void pick(int* out, bool bug) {
  int chosen;  // <- here
  if (threadIdx.x != 3 || !bug) chosen = 1;
  out[grid_index()] = chosen;  // <- here
}
CASE(variable_set_in_one_branch, "uninitialized") {
  Array<int> out(64);
  pick<<<2, 32>>>(out, bug);
}

__global__ void count_privately(int* out, int cleared) {
  int counts[100];
  for (int k = 0; k < cleared; ++k) counts[k] = 0;
  ++counts[threadIdx.x + 60];                  // <- here
  if (counts[threadIdx.x + 60] > 5) *out = 1;  // <- here
}
CASE(local_array_half_cleared, "uninitialized") {
  Array<int> out(1);
  count_privately<<<1, 32>>>(out, bug ? 64 : 100);
}

struct Choice {
  bool is_made;
  int index;
};
__device__ __noinline__ Choice choose(int value) {  // <- here
  Choice choice;
  choice.is_made = value % 2 == 0;
  if (choice.is_made) choice.index = value;
  return choice;
}
__global__ void use_choice(int* out, Choice* all, bool bug) {
  const Choice choice = choose(threadIdx.x);
  all[threadIdx.x] = choice;
  if (bug || choice.is_made) atomicAdd(&out[choice.index & 31], 1);  // <- here
}
CASE(unset_member_as_an_index, "uninitialized") {
  Array<int> out(32);
  Array<Choice> all(32);
  use_choice<<<1, 32>>>(out, all, bug);
}

__global__ void show_last(int written) {
  __shared__ float values[8];
  if (threadIdx.x < written) values[threadIdx.x] = 1;
  __syncthreads();
  const float root = sqrtf(values[7]);             // <- here
  if (threadIdx.x == 0) printf("%.0s", "", root);  // <- here
}
CASE(unwritten_value_printed, "uninitialized") { show_last<<<1, 8>>>(bug ? 7 : 8); }

__global__ void transpose_rows(const float* in, float* out, int rows) {
  __shared__ float staged[32], turned[32];
  __pipeline_memcpy_async(&staged[threadIdx.x], &in[threadIdx.x], 4);  // <- here
  __pipeline_commit();
  __pipeline_wait_prior(0);
  turned[31 - threadIdx.x] = 2 * staged[threadIdx.x];
  __syncwarp();
  const float value = __shfl_sync(~0U, turned[threadIdx.x], 31 - threadIdx.x);
  if (threadIdx.x < rows) out[threadIdx.x] = value;  // <- here
}
CASE(padding_through_shared_memory_and_a_shuffle, "uninitialized") {
  Array<float> in(32, unwritten), out(32);
  cudaMemset(in, 0, 20 * sizeof(float));
  transpose_rows<<<1, 32>>>(in, out, bug ? 21 : 20);
}

__global__ void multiply_some_rows(float* out, int rows, int stored_rows) {
  using namespace nvcuda::wmma;
  __shared__ alignas(32) __half a[16][16], b[16][16];
  __shared__ alignas(32) float c[16][16];
  for (int i = threadIdx.x; i < 256; i += 32) {
    if (i / 16 < rows) a[i / 16][i % 16] = 1.F;
    b[i / 16][i % 16] = 1.F;
  }
  __syncwarp();
  fragment<matrix_a, 16, 16, 16, __half, row_major> left;
  fragment<matrix_b, 16, 16, 16, __half, col_major> right;
  fragment<accumulator, 16, 16, 16, float> sums;
  fill_fragment(sums, 0);
  load_matrix_sync(left, a[0], 16);  // <- here
  load_matrix_sync(right, b[0], 16);
  mma_sync(sums, left, right, sums);
  store_matrix_sync(c[0], sums, 16, mem_row_major);
  __syncwarp();
  for (int i = threadIdx.x; i < 16 * stored_rows; i += 32) out[i] = c[i / 16][i % 16];  // <- here
}
CASE(unused_rows_of_a_product, "uninitialized") {
  Array<float> out(256);
  multiply_some_rows<<<1, 32>>>(out, 11, bug ? 12 : 11);
}

__global__ void take_byte(const unsigned* in, unsigned* out, int shift) { *out = *in >> shift & 0xff; }
CASE(written_half_of_a_word, "none") {
  Array<unsigned> in(1, unwritten), out(1);
  cudaMemset(in, 0, 2);
  take_byte<<<1, 1>>>(in, out, 8);
}

struct Triple {
  int first, second, third;
};

__global__ void make_triples(Triple* triples, bool fills_in) {
  Triple triple;
  triple.first = triple.second = threadIdx.x;
  triples[threadIdx.x] = triple;
  if (fills_in) triples[threadIdx.x].third = 0;
}
__global__ void take_thirds(const Triple* triples, int* out) {
  out[threadIdx.x] = triples[threadIdx.x].third + 1;  // <- here
}
CASE(member_that_was_stored_unwritten, "uninitialized") {
  Array<Triple> triples(64);
  Array<int> out(64);
  make_triples<<<1, 64>>>(triples, !bug);
  take_thirds<<<1, 64>>>(triples, out);
}
