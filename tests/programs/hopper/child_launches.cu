// Launches from kernels: their streams, their errors, and the rest of the runtime that a kernel may call.
// options: -arch=sm_90 -rdc=true
#include "../support.cuh"

__device__ int log_of[8], counted;

__global__ void append(int which, int digit) { log_of[which] = log_of[which] * 10 + digit; }
__global__ void count(int each) { atomicAdd(&counted, each); }
__global__ void copy_count(int which) { log_of[which] = counted; }

__global__ void append_with_child(int which, int digit) {
  log_of[which] = log_of[which] * 10 + digit;
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(which, digit + 2);
  append<<<1, 1>>>(which, digit + 1);
}

__global__ void orders() {
  append_with_child<<<1, 1, 0, cudaStreamTailLaunch>>>(0, 5);
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(0, 8);
  append_with_child<<<1, 1>>>(0, 1);
  append<<<1, 1>>>(0, 4);

  cudaStream_t first, second;
  cudaEvent_t done;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking), cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&done, cudaEventDisableTiming);
  append_with_child<<<1, 1, 0, first>>>(1, 1);
  cudaEventRecord(done, first), cudaStreamWaitEvent(second, done, 0);
  append<<<1, 1, 0, second>>>(1, 4);
  cudaStreamDestroy(first), cudaStreamDestroy(second), cudaEventDestroy(done);

  count<<<dim3(3, 2), dim3(5, 7), 0, cudaStreamFireAndForget>>>(1);
  count<<<2, 2, 0, cudaStreamPerThread>>>(1000);
  copy_count<<<1, 1, 0, cudaStreamTailLaunch>>>(2);
}

__global__ void descend(int depth) {
  atomicAdd(&log_of[3], 1);
  if (depth > 0) descend<<<1, 1>>>(depth - 1);
}

struct Mixed {
  char small;
  double wide;
  short pair[2];
};

template <class T>
__global__ void take_arguments(char first, Mixed mixed, T last) {
  extern __shared__ int cells[];
  cells[threadIdx.x] = first + mixed.small + int(mixed.wide) + mixed.pair[1] + last;
  __syncthreads();
  atomicAdd(&log_of[4], cells[blockDim.x - 1 - threadIdx.x]);
}

__global__ void every_thread_launches() {
  take_arguments<<<1, 3, 12>>>(char(threadIdx.x), Mixed{2, 30.5, {0, short(blockIdx.x)}}, 400LL);
}

__global__ void sum_and_free(int* values) { log_of[5] = values[0] + values[1] + values[3], cudaFree(values); }

__global__ void memory() {
  int* values;
  cudaMalloc(&values, 16);
  values[0] = values[2] = 0, values[3] = 5;
  cudaMemcpyAsync(values + 1, values + 3, 4, cudaMemcpyDeviceToDevice);
  sum_and_free<<<1, 1>>>(values);
}

__global__ void __launch_bounds__(64) bounded() {}

__global__ void errors() {
  const auto show = [](const char* name) { printf("%s: %d\n", name, int(cudaGetLastError())); };
  show("at first");
  count<<<1, 2048>>>(0);
  const cudaError_t peeked = cudaPeekAtLastError();
  printf("peeked: %s, %s\n", cudaGetErrorName(peeked), cudaGetErrorString(peeked));
  show("too many threads"), show("again");
  count<<<0, 1>>>(0), show("no blocks");
  count<<<dim3(1, 70000), 1>>>(0), show("too many rows");
  count<<<1, 1, 100000>>>(0), show("too much shared memory");
  bounded<<<1, 128>>>(), show("past its bounds");
  cudaStream_t stream;
  cudaEvent_t event;
  cudaStreamCreateWithFlags(&stream, cudaStreamDefault), show("a blocking stream");
  cudaEventCreateWithFlags(&event, cudaEventDefault), show("an event with timing");
  void* memory;
  cudaMalloc(&memory, size_t{1} << 40), show("too much memory");
  int device = -1, width = 0;
  cudaGetDevice(&device), cudaDeviceGetAttribute(&width, cudaDevAttrWarpSize, device);
  printf("device %d has warps of %d\n", device, width);
}

__global__ void errors_of_threads() {
  if (threadIdx.x % 3 == 0) count<<<1, 2048>>>(0);
  __syncthreads();
  atomicAdd(&log_of[6], cudaGetLastError() != cudaSuccess);
}

__global__ void fail() { __trap(); }
__global__ void launch_failure() { fail<<<1, 1>>>(); }

int main() {
  orders<<<1, 1>>>(), descend<<<1, 1>>>(100), every_thread_launches<<<3, 40>>>(), memory<<<1, 1>>>();
  errors<<<1, 1>>>(), errors_of_threads<<<2, 40>>>();
  int logs[8];
  CHECK(cudaMemcpyFromSymbol(logs, log_of, sizeof logs));
  for (const int log : logs) printf("%d ", log);
  launch_failure<<<1, 1>>>();
  SHOW("\na child's fault", cudaDeviceSynchronize());
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -rdc=true
