#include "cases.cuh"

__global__ void fill_tail(float* out, int n, bool bug) {
  const int i = grid_index();
  if (i < n + bug) out[i] = i;  // <- here
}
CASE(one_past_the_end, "out-of-bounds") {
  Array<float> out(1003);                      // <- here
  fill_tail<<<8, 128>>>(out, out.count, bug);  // <- here
}

__global__ void differences(const int* in, int* out, bool bug) {
  const int i = grid_index();
  if (i > 0 || bug) out[i] = in[i] - in[i - 1];  // <- here
}
CASE(before_the_start, "out-of-bounds") {
  Array<int> in(64), out(64);
  differences<<<2, 32>>>(in, out, bug);
}

__global__ void stamp_layer(int* layers, int layer) { layers[layer * (1 << 18) + threadIdx.x] = layer; }  // <- here
CASE(far_into_the_neighbour, "out-of-bounds") {
  Array<int> layers(1 << 19), neighbour(1 << 19), another(1 << 19);
  stamp_layer<<<1, 32>>>(layers, bug ? 4 : 1);
}

__global__ void store_one(int* out) { *out = 1; }  // <- here
CASE(host_pointer, "out-of-bounds") {
  Array<int> device(1);
  std::vector<int> host(1);
  store_one<<<1, 1>>>(bug ? host.data() : device.data);
}

struct Span {
  int* data;
};
__global__ void follow_span(const Span* span) { span->data[threadIdx.x] = 1; }  // <- here
CASE(host_pointer_in_a_copied_struct, "out-of-bounds") {
  Array<int> device(4);
  Array<Span> copy(1);
  int host[4];
  const Span span{bug ? host : device.data};
  cudaMemcpy(copy, &span, sizeof span, cudaMemcpyHostToDevice);
  follow_span<<<1, 4>>>(copy);
}

__global__ void halo(int* out, bool bug) {
  __shared__ int tile[34], other[34];
  other[threadIdx.x] = 1;
  tile[threadIdx.x + 2 + bug] = 2;  // <- here
  __syncthreads();
  out[threadIdx.x] = other[threadIdx.x] + tile[2 + bug];
}
CASE(shared_into_the_next_array, "out-of-bounds") {
  Array<int> out(32);
  halo<<<1, 32>>>(out, bug);
}

__global__ void stage_doubles(double* data) {
  extern __shared__ double stage[];
  stage[threadIdx.x] = data[threadIdx.x];  // <- here
}
CASE(dynamic_shared_sized_in_elements, "out-of-bounds") {
  Array<double> data(16);
  stage_doubles<<<1, 16, bug ? 16 : 16 * sizeof(double)>>>(data);
}

__device__ __noinline__ void count_up(int* values, int n) {
  for (int k = 0; k < n; ++k) values[k] = k;  // <- here
}
__global__ void two_windows(int* out, int n) {
  int first[4], second[4];
  count_up(second, 4);
  count_up(first, n);
  out[threadIdx.x] = first[threadIdx.x % 4] + second[threadIdx.x % 4];
}
CASE(local_into_the_next_array, "out-of-bounds") {
  Array<int> out(32);
  two_windows<<<1, 32>>>(out, 4 + bug);
}

template <int last>
__global__ void constant_index(int* out) {
  int sums[4] = {1, 2, 3, 4};
#pragma clang diagnostic ignored "-Warray-bounds"
  out[0] = sums[last];  // <- here
}
CASE(local_with_a_constant_index, "out-of-bounds") {
  Array<int> out(1);
  (bug ? constant_index<4> : constant_index<3>)<<<1, 1>>>(out);
}

__constant__ float taps[5] = {1, 2, 3, 2, 1};
__constant__ float scales[5] = {1, 1, 1, 1, 1};
__global__ void sum_taps(float* out, int n) {
  for (int k = 0; k < n; ++k) out[0] += taps[k] * scales[0];  // <- here
}
CASE(constant_memory, "out-of-bounds") {
  Array<float> out(1);
  sum_taps<<<1, 1>>>(out, 5 + bug);
}

struct Weights {
  float of[4];
};
__global__ void pick_weight(Weights weights, int k, float* out) { *out = weights.of[k]; }
CASE(array_in_a_parameter, "out-of-bounds") {
  Array<float> out(1);
  pick_weight<<<1, 1>>>({}, bug ? 400 : 3, out);  // <- here
}

__global__ void count_into_bins(unsigned* bins, int bin) { atomicAdd(&bins[bin], 1); }  // <- here
CASE(atomic_blames_the_caller, "out-of-bounds") {
  Array<unsigned> bins(16);
  count_into_bins<<<1, 32>>>(bins, 15 + bug);
}

__global__ void overrun_heap(int* out, int last) {
  int* scratch = new int[4];
  scratch[last] = 1;  // <- here
  out[threadIdx.x] = scratch[last];
  delete[] scratch;
}
CASE(block_from_new_in_a_kernel, "out-of-bounds") {
  Array<int> out(8);
  overrun_heap<<<1, 8>>>(out, 3 + bug);
}

__global__ void read_after_free(int* out, bool bug) {
  auto* scratch = static_cast<int*>(malloc(16));
  *scratch = 1;
  if (bug) free(scratch);       // <- here
  out[threadIdx.x] = *scratch;  // <- here
  if (!bug) free(scratch);
}
CASE(freed_in_a_kernel, "use-after-free") {
  Array<int> out(8);
  read_after_free<<<1, 8>>>(out, bug);
}

__global__ void add_one(int* data) { ++data[threadIdx.x]; }  // <- here
CASE(stale_pointer, "use-after-free") {
  int* stale = nullptr;
  cudaMalloc(&stale, 128);  // <- here
  cudaFree(stale);          // <- here
  Array<int> fresh(32);
  add_one<<<1, 32>>>(bug ? stale : fresh.data);
}

__global__ void sum_four(const float* row, float* out) {
  const float4 v = *reinterpret_cast<const float4*>(row);  // <- here
  *out = v.x + v.y + v.z + v.w;
}
CASE(float4_at_eight_bytes, "misaligned") {
  Array<float> row(8), out(1);
  sum_four<<<1, 1>>>(row + (bug ? 2 : 4), out);
}

__global__ void store_four(int* row) { *reinterpret_cast<int4*>(row) = make_int4(1, 2, 3, 4); }  // <- here
CASE(int4_store, "misaligned") {
  Array<int> row(8);
  store_four<<<1, 1>>>(row + (bug ? 2 : 4));
}

__global__ void brightness(const unsigned char* pixels, int* out) {
  const uchar4 pixel = *reinterpret_cast<const uchar4*>(pixels);  // <- here
  *out = pixel.x + pixel.y + pixel.z + pixel.w;
}
CASE(uchar4_in_packed_pixels, "misaligned") {
  Array<unsigned char> pixels(8);
  Array<int> out(1);
  brightness<<<1, 1>>>(pixels + (bug ? 3 : 4), out);
}

__global__ void carve(int ints) {
  extern __shared__ int pool[];
  reinterpret_cast<double*>(pool + ints)[threadIdx.x] = 1;  // <- here
}
CASE(doubles_after_ints_in_shared_memory, "misaligned") { carve<<<1, 4, 64>>>(bug ? 3 : 4); }

template <int width>
__global__ void stage_rows(const float4* in) {
  __shared__ float tile[4][width];
  *reinterpret_cast<float4*>(&tile[threadIdx.x][0]) = in[threadIdx.x];  // <- here
}
CASE(float4_into_a_padded_tile, "misaligned") {
  Array<float4> in(4);
  (bug ? stage_rows<33> : stage_rows<36>)<<<1, 4>>>(in);
}

struct __attribute__((packed)) Record {
  char tag;
  double values[2];
};
__global__ void use_unaligned(float4* out) {
  __shared__ Record records[2];
  __shared__ float row[8];
  const int t = threadIdx.x;
  records[t].values[t] = 1;
  for (float& each : row) each = records[t].values[t];
  float4 four;
  memcpy(&four, &row[t + 1], sizeof four);
  *out = four;
}
CASE(packed_structs_and_memcpy, "none") {
  Array<float4> out(1);
  use_unaligned<<<1, 1>>>(out);
}

__device__ int depth_of(int n) {
  int scratch[4];
  count_up(scratch, 4);
  return n == 0 ? 0 : scratch[n % 4] + depth_of(n - 1);
}
__global__ void use_local_arrays(float* data, int n) {
  char flag[3];
  float registers[8];
  flag[n % 3] = 1;
  for (int k = 0; k < 2; ++k) reinterpret_cast<float4*>(registers)[k] = reinterpret_cast<float4*>(data)[k];
  data[0] = registers[n % 8] + flag[n % 3] + depth_of(n);
}
CASE(local_arrays_as_vectors_and_in_recursion, "none") {
  Array<float> data(8);
  use_local_arrays<<<1, 1>>>(data, 20);
}

struct Tables {
  int first[40], second[40];
};
__global__ void read_parameter(const __grid_constant__ Tables tables, int* out, int count) {
  for (int i = 0; i < count; ++i) asm("ld.u32 %0, [%1];" : "=r"(out[i]) : "l"(&tables.second[i]));
}
CASE(address_of_a_grid_constant, "none") {
  Array<int> out(2);
  read_parameter<<<1, 1>>>({}, out, 2);
}
