#include <cuda_fp16.h>

#include "cases.cuh"

__global__ void accumulate(int* total) { atomicAdd(total, 1); }  // <- here
CASE(accumulator_never_cleared, "uninitialized") {
  Array<int> total(1, bug ? unwritten : zeroed);  // <- here
  accumulate<<<2, 32>>>(total);
}

__global__ void copy_floats(const float* in, float* out) { out[grid_index()] = in[grid_index()]; }  // <- here
CASE(copy_sized_in_elements, "uninitialized") {
  const std::vector<float> host(64);
  Array<float> in(64, unwritten), out(64);
  cudaMemcpy(in, host.data(), bug ? 64 : 64 * sizeof(float), cudaMemcpyHostToDevice);
  copy_floats<<<2, 32>>>(in, out);
}

__global__ void number(int* out, int n) {
  if (grid_index() < n) out[grid_index()] = 1;
}
CASE(grid_rounded_down, "uninitialized") {
  Array<int> out(100, unwritten);
  number<<<bug ? 100 / 32 : 4, 32>>>(out, 100);
  out.download();  // <- here
}

CASE(last_element_left_out, "uninitialized") {
  Array<int> out(64, unwritten);
  number<<<2, 32>>>(out, 64 - bug);
  out.download();  // <- here
}

__global__ void number_spaced(int* out, int step) {
  for (int k = 0; k < 2; k += step) out[2 * threadIdx.x + k] = 1;
}
CASE(every_other_element_left_out, "uninitialized") {
  Array<int> out(64, unwritten);
  number_spaced<<<1, 32>>>(out, 1 + bug);
  out.download();  // <- here
}

__global__ void twice(int* data) { data[threadIdx.x] *= 2; }  // <- here
CASE(unwritten_bytes_travel_with_a_copy, "uninitialized") {
  Array<int> first(32, bug ? unwritten : zeroed), second(32);
  cudaMemcpy(second, first, 32 * sizeof(int), cudaMemcpyDeviceToDevice);
  twice<<<1, 32>>>(second);
}

__global__ void add_managed(int* total) { *total += 1; }  // <- here
CASE(managed_memory_never_cleared, "uninitialized") {
  int* total = nullptr;
  cudaMallocManaged(&total, sizeof(int));
  if (!bug) *total = 0;
  add_managed<<<1, 1>>>(total);
  cudaFree(total);
}

__global__ void shared_histogram(bool bug) {
  __shared__ unsigned bins[64];
  for (int k = threadIdx.x; k < (bug ? 32 : 64); k += 32) bins[k] = 0;
  __syncthreads();
  atomicAdd(&bins[2 * threadIdx.x], 1);  // <- here
}
CASE(shared_bins_half_cleared, "uninitialized") { shared_histogram<<<2, 32>>>(bug); }

__global__ void inherit(int* out, bool bug) {
  __shared__ int scale;
  if (threadIdx.x == 0 && (blockIdx.x == 0 || !bug)) scale = 3;
  __syncthreads();
  out[grid_index()] = scale;  // <- here
}
CASE(shared_memory_of_an_earlier_block, "uninitialized") {
  Array<int> out(64);
  inherit<<<2, 32>>>(out, bug);
}

__global__ void sum_vector(const float4* in, float* out, bool bug) {
  const float4 v = *in;  // <- here
  *out = bug ? v.x + v.w : v.x + v.y;
}
__global__ void sum_three(const float4* in, float* out) {
  const float4 v = *in;
  *out = v.x + v.y + v.z;
}
CASE(unwritten_member_of_a_vector, "uninitialized") {
  Array<float4> in(1, unwritten);
  Array<float> out(1);
  cudaMemset(in, 0, 3 * sizeof(float));
  bug ? sum_vector<<<1, 1>>>(in, out, bug) : sum_three<<<1, 1>>>(in, out);
}

struct Tagged {
  char tag;
  double value;
  int count;
};
struct alignas(16) Point {
  float value, y;
  char tag;
};
struct Large {
  char tag;
  double value, more[20];
  short count;
};
__device__ void set(Tagged& item) { item.tag = item.value = item.count = 1; }
__device__ void set(Point& item) { item.tag = item.value = item.y = 1; }
__device__ void set(Large& item) {
  item.tag = item.value = item.count = 1;
  for (double& each : item.more) each = 1;
}
template <class T>
__global__ void make_items(T* items) {
  set(items[threadIdx.x]);
}
template <class T>
__global__ void move_items(const T* in, T* copied, T* changed) {
  __shared__ T staged[8], made[8];
  set(made[threadIdx.x]);
  staged[threadIdx.x] = in[threadIdx.x];
  copied[threadIdx.x] = threadIdx.x % 2 ? staged[threadIdx.x] : made[threadIdx.x];
  T item = in[threadIdx.x];
  item.value += item.tag;
  changed[threadIdx.x] = item;
}
template <class T>
void copy_padding(int count) {
  Array<T> items(count, unwritten), copied(count, unwritten), changed(count, unwritten);
  make_items<<<1, count>>>(items.data);
  move_items<<<1, count>>>(items.data, copied.data, changed.data);
  items.download(), copied.download(), changed.download();
}
CASE(padding_is_copied, "none") {
  for (const int count : {1, 8}) copy_padding<Tagged>(count), copy_padding<Point>(count), copy_padding<Large>(count);
}

__global__ void fill_rows(char* rows, size_t pitch) {
  reinterpret_cast<float*>(rows + blockIdx.x * pitch)[threadIdx.x] = 1;
}
CASE(pitched_rows, "none") {
  char* rows = nullptr;
  size_t pitch = 0;
  float host[4][10];
  cudaMallocPitch(&rows, &pitch, sizeof host[0], 4);
  fill_rows<<<4, 10>>>(rows, pitch);
  cudaMemcpy2D(host, sizeof host[0], rows, pitch, sizeof host[0], 4, cudaMemcpyDeviceToHost);
  cudaFree(rows);
}

__global__ void square_last(const __half2* in, __half* out, bool takes_high) {
  const __half2 square = __hfma2(in[0], in[0], __hadd2(in[0], in[0]));  // <- here
  *out = takes_high ? square.y : square.x;                              // <- here
}
CASE(half_of_pair, "uninitialized") {
  Array<__half2> in(1, unwritten);  // <- here
  Array<__half> out(1);
  cudaMemset(in, 0, sizeof(__half));
  square_last<<<1, 1>>>(in, out, bug);
}
