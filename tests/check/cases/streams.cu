// Calls that return early, pools, registered memory, and flags between kernels and the host.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>

#include "cases.cuh"

namespace {

__global__ void double_all(int* data) { data[threadIdx.x] *= 2; }
__global__ void set_all(int* data) { data[threadIdx.x] = 1; }
__global__ void copy_all(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x]; }

template <class T>
struct Pinned {
  explicit Pinned(size_t count) {
    cudaHostAlloc(&data, count * sizeof(T), cudaHostAllocMapped);
    std::fill_n(data, count, T{});
  }
  ~Pinned() { cudaFreeHost(data); }
  operator T*() const { return data; }

  T* data;
};

struct Registered {
  explicit Registered(size_t count) : values(count) {
    cudaHostRegister(values.data(), count * sizeof(int), cudaHostRegisterMapped);
  }
  ~Registered() { cudaHostUnregister(values.data()); }

  std::vector<int> values;
};

void order(cudaStream_t first, cudaStream_t second) {
  cudaEvent_t event;
  cudaEventCreate(&event);
  cudaEventRecord(event, first);
  cudaStreamWaitEvent(second, event);
  cudaEventDestroy(event);
}

}  // namespace

CASE(pageable_copy_before_a_non_blocking_stream, "stream-race") {
  Array<int> data(32, unwritten);
  const std::vector<int> host(32, 5);
  Stream stream(cudaStreamNonBlocking);
  cudaMemcpy(data, host.data(), 128, cudaMemcpyHostToDevice);  // <- here
  if (!bug) cudaStreamSynchronize(nullptr);
  double_all<<<1, 32, 0, stream>>>(data);  // <- here
}

static __constant__ int weights[32];
static __global__ void use_weights(int* out) { out[threadIdx.x] = weights[threadIdx.x]; }  // <- here
CASE(symbol_set_before_a_non_blocking_stream, "stream-race") {
  Array<int> out(32, unwritten);
  const int host[32] = {};
  Stream stream(bug ? cudaStreamNonBlocking : cudaStreamDefault);
  cudaMemcpyToSymbol(weights, host, sizeof host);  // <- here
  use_weights<<<1, 32, 0, stream>>>(out);
}

CASE(large_pageable_copy_in_another_stream, "stream-race") {
  Array<int> data(1 << 20, unwritten);
  std::vector<int> host(1 << 20);
  Stream first, second;
  cudaMemcpyAsync(data, host.data(), 4 << 20, cudaMemcpyHostToDevice, first);  // <- here
  host.back() = 1;
  double_all<<<1, 32, 0, bug ? second : first>>>(data + (1 << 20) - 32);  // <- here
}

CASE(fill_before_a_non_blocking_stream, "stream-race") {
  Array<int> data(32, unwritten);
  Stream stream(cudaStreamNonBlocking);
  cudaMemset(data, 0, 128);  // <- here
  if (!bug) order(nullptr, stream);
  double_all<<<1, 32, 0, stream>>>(data);  // <- here
}

CASE(device_copy_before_a_non_blocking_stream, "stream-race") {
  Array<int> from(32), to(32);
  Stream stream(cudaStreamNonBlocking);
  cudaDeviceSynchronize();
  cudaMemcpy(to, from, 128, cudaMemcpyDeviceToDevice);  // <- here
  if (!bug) cudaDeviceSynchronize();
  set_all<<<1, 32, 0, stream>>>(from);  // <- here
}

CASE(copies_that_are_done_when_they_return, "none") {
  Array<int> earlier(32), later(32), from_pinned(32);
  Pinned<int> pinned(32);
  const int host[32] = {};
  Stream stream(cudaStreamNonBlocking);
  cudaMemcpy(earlier, host, 128, cudaMemcpyHostToDevice);
  cudaMemcpy(later, host, 128, cudaMemcpyHostToDevice);
  double_all<<<1, 32, 0, stream>>>(earlier);
  cudaMemcpy(from_pinned, pinned, 128, cudaMemcpyHostToDevice);
  double_all<<<1, 32, 0, stream>>>(from_pinned);
}

CASE(pool_memory_used_in_another_stream, "stream-race") {
  Stream first, second;
  int* data = nullptr;
  cudaMallocAsync(&data, 128, first);  // <- here
  if (!bug) order(first, second);
  set_all<<<1, 32, 0, second>>>(data);  // <- here
  cudaFreeAsync(data, second);
}

CASE(pool_memory_filled_in_the_default_stream, "stream-race") {
  Stream stream(bug ? cudaStreamNonBlocking : cudaStreamDefault);
  cudaMemPool_t pool;
  cudaDeviceGetDefaultMemPool(&pool, 0);
  int* data = nullptr;
  cudaMallocFromPoolAsync(&data, 128, pool, stream);  // <- here
  cudaMemset(data + 8, 0, 16);                        // <- here
  cudaDeviceSynchronize();
  cudaFree(data);
}

CASE(pool_memory_given_to_cuda_free_in_use, "stream-race") {
  Stream stream;
  int* data = nullptr;
  cudaMallocAsync(&data, 128, stream);
  set_all<<<1, 32, 0, stream>>>(data);  // <- here
  if (!bug) cudaStreamSynchronize(stream);
  cudaFree(data);  // <- here
}

CASE(pool_memory_freed_while_another_stream_reads, "stream-race") {
  Array<int> out(32);
  Stream owner, reader;
  int* data = nullptr;
  cudaMallocAsync(&data, 128, owner);
  set_all<<<1, 32, 0, owner>>>(data);
  order(owner, reader);
  copy_all<<<1, 32, 0, reader>>>(data, out);  // <- here
  if (!bug) order(reader, owner);
  cudaFreeAsync(data, owner);  // <- here
}

CASE(registered_source_refilled, "stream-race") {
  Array<int> device(4096);
  Registered host(4096);
  cudaMemcpyAsync(device, host.values.data(), 4 * 4096, cudaMemcpyHostToDevice);  // <- here
  std::fprintf(stderr, "%d\n", host.values[2000]);
  if (!bug) cudaStreamSynchronize(nullptr);
  host.values[2000] = 1;  // <- here
}

CASE(registered_destination_read, "stream-race") {
  Array<int> device(4096);
  Registered host(4096);
  cudaMemcpyAsync(host.values.data(), device, 4 * 4096, cudaMemcpyDeviceToHost);  // <- here
  if (!bug) cudaDeviceSynchronize();
  std::fprintf(stderr, "%d\n", std::accumulate(host.values.begin(), host.values.end(), 0));  // <- here
}

CASE(small_registered_source_refilled, "stream-race") {
  Array<int> device(2);
  Registered host(1);
  for (int k = 0; k < 2; ++k) {
    host.values[0] = k;
    cudaMemcpyAsync(device + k, host.values.data(), 4, cudaMemcpyHostToDevice);  // <- here
    if (!bug) cudaDeviceSynchronize();
  }
}

CASE(registered_input_of_a_kernel_changed, "stream-race") {
  Array<int> out(32);
  Registered host(32);
  double_all<<<1, 32>>>(host.values.data());
  copy_all<<<1, 32>>>(host.values.data(), out);  // <- here
  if (!bug) cudaDeviceSynchronize();
  host.values[7] = 1;
}

CASE(registered_source_freed, "stream-race") {
  Array<int> device(4096);
  void* host = std::aligned_alloc(4096, 4 * 4096);
  cudaHostRegister(host, 4 * 4096, 0);
  cudaMemcpyAsync(device, host, 4 * 4096, cudaMemcpyHostToDevice);  // <- here
  if (!bug) cudaHostUnregister(host);
  std::free(host);  // <- here
}

static __global__ void add_one(int* data) { ++data[grid_index()]; }
CASE(registered_memory_used_by_step_after_step, "none") {
  Array<int> device(8192);
  Registered host(8192);
  Stream streams[2];
  for (int round = 0; round < 4; ++round) {
    int* const half = host.values.data() + round % 2 * 4096;
    const cudaStream_t stream = streams[round % 2];
    cudaStreamSynchronize(stream);
    std::fill_n(half, 4096, round);
    add_one<<<16, 256, 0, stream>>>(half);
    cudaMemcpyAsync(device + round % 2 * 4096, half, 4 * 4096, cudaMemcpyHostToDevice, stream);
    cudaMemcpyAsync(half, device + round % 2 * 4096, 4 * 4096, cudaMemcpyDeviceToHost, stream);
    add_one<<<16, 256, 0, stream>>>(half);
  }
  cudaDeviceSynchronize();
  if (host.values.front() != 4 || host.values.back() != 5) std::abort();
}

static __global__ void raise_flag(volatile int* flag) { *flag = 1; }
static __global__ void await_flag(const volatile int* flag) {
  while (*flag == 0) continue;
}

// In either order of the calls.
static void hand_over(bool waiter_comes_first, bool bug) {
  Array<int> middle(32), out(32), flag(1);
  Stream producer, consumer;
  if (waiter_comes_first && !bug) await_flag<<<1, 1, 0, consumer>>>(flag);
  set_all<<<1, 32, 0, producer>>>(middle);  // <- here
  raise_flag<<<1, 1, 0, producer>>>(flag);
  if (!waiter_comes_first && !bug) await_flag<<<1, 1, 0, consumer>>>(flag);
  copy_all<<<1, 32, 0, consumer>>>(middle, out);  // <- here
}
CASE(stream_waits_for_a_flag_that_is_set, "stream-race") { hand_over(false, bug); }
CASE(stream_waits_for_a_flag_to_come, "none") { hand_over(true, false); }

CASE(stream_waits_for_a_copied_flag, "none") {
  Array<int> middle(32), out(32), flag(1);
  Stream producer, consumer;
  const int one = 1;
  set_all<<<1, 32, 0, producer>>>(middle);
  cudaMemcpyAsync(flag, &one, sizeof one, cudaMemcpyHostToDevice, producer);
  await_flag<<<1, 1, 0, consumer>>>(flag);
  copy_all<<<1, 32, 0, consumer>>>(middle, out);
}

CASE(race_beside_a_kernel_that_waits, "stream-race") {
  Array<int> data(32);
  Pinned<int> flag(1);
  Stream waiter, first, second;
  await_flag<<<1, 1, 0, waiter>>>(flag);
  set_all<<<1, 32, 0, first>>>(data);                    // <- here
  double_all<<<1, 32, 0, bug ? second : first>>>(data);  // <- here
  *static_cast<volatile int*>(flag.data) = 1;
  cudaDeviceSynchronize();
}

static __global__ void count_and_set(int* count, int* data) {
  atomicAdd(count, 1);
  __threadfence();
  data[threadIdx.x] = 1;  // <- here
}
CASE(a_shared_counter_orders_nothing, "stream-race") {
  Array<int> count(1), data(64);
  Stream first, second;
  count_and_set<<<1, 32, 0, first>>>(count, data);
  count_and_set<<<1, 32, 0, second>>>(count, data + (bug ? 0 : 32));  // <- here
}

CASE(pool_memory_freed_behind_a_kernel_that_waits, "none") {
  Pinned<int> flag(1);
  Stream stream;
  int* data = nullptr;
  cudaMallocAsync(&data, 128, stream);
  await_flag<<<1, 1, 0, stream>>>(flag);
  set_all<<<1, 32, 0, stream>>>(data);
  cudaFreeAsync(data, stream);
  *static_cast<volatile int*>(flag.data) = 1;
  cudaStreamSynchronize(stream);
}

static __global__ void work_unless_stopped(const volatile int* stop, int* done) {
  for (int round = 0; round < 10 && *stop == 0; ++round) ++*done;
}
CASE(host_stops_a_kernel_by_a_flag, "none") {
  Array<int> done(1);
  Pinned<int> stop(1);
  work_unless_stopped<<<1, 1>>>(stop, done);
  *static_cast<volatile int*>(stop.data) = 1;
}

static __global__ void answer_host(int* answer, volatile int* flag) {
  *answer = 42;  // <- here
  __threadfence_system();
  *flag = 1;
}
CASE(host_reads_the_answer_before_the_flag, "stream-race") {
  Pinned<int> earlier(32), answer(1), flag(1);
  set_all<<<1, 32>>>(earlier);
  answer_host<<<1, 1>>>(answer, flag);
  while (!bug && *static_cast<volatile int*>(flag.data) == 0) continue;
  std::fprintf(stderr, "%d\n", *answer);  // <- here
  if (!bug) std::fprintf(stderr, "%d\n", earlier[31]);
}

static __global__ void serve(volatile int* flag, const int* question, int* answer) {
  while (*flag == 0) continue;
  __threadfence_system();
  *answer = *question;
}
CASE(host_fills_a_fresh_page_while_a_kernel_waits, "none") {
  int* box = nullptr;
  cudaMallocManaged(&box, 1 << 16);
  box[0] = 0;
  serve<<<1, 1>>>(box, box + 5000, box + 1);
  box[5000] = 21;
  __atomic_store_n(box, 1, __ATOMIC_RELEASE);
  cudaFree(box);
}

CASE(host_polls_a_flag_by_copies, "none") {
  Array<int> answer(1), flag(1);
  Stream worker, poller;
  answer_host<<<1, 1, 0, worker>>>(answer, flag);
  int value = 0;
  while (value == 0) cudaMemcpyAsync(&value, flag, sizeof value, cudaMemcpyDeviceToHost, poller);
  cudaMemcpyAsync(&value, answer, sizeof value, cudaMemcpyDeviceToHost, poller);
}

CASE(host_function_writes_results_to_a_file, "none") {
  Pinned<int> results(32);
  set_all<<<1, 32>>>(results);
  const auto save = [](void* data) {
    FILE* file = std::tmpfile();
    std::setbuf(file, nullptr);
    if (std::fwrite(data, 128, 1, file) != 1) std::abort();
  };
  cudaLaunchHostFunc(nullptr, save, results.data);
}

CASE(one_of_many_readers_is_not_awaited, "stream-race") {
  Array<int> table(32), out(32 * 40);
  Stream readers[40], writer;
  for (int round = 0; round < 3; ++round) {
    for (int k = 0; k < 40; ++k) copy_all<<<1, 32, 0, readers[k]>>>(table, out + 32 * k);  // <- here
  }
  for (int k = 0; k < 40; ++k) {
    if (!bug || k != 17) order(readers[k], writer);
  }
  set_all<<<1, 32, 0, writer>>>(table);  // <- here
}
