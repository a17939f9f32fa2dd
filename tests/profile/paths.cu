// Kernels whose lanes part, wait and leave in many ways.
#include <vector>

#define KERNEL(name) __global__ void name(const int* in, int* out, int n)

__device__ int global_x() { return (blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

KERNEL(nested_branches) {
  const int i = global_x();
  if (i >= n) return;
  if (in[i] % 3 == 0) {
    out[i] = in[i] % 2 != 0 ? in[2 * i] : in[i / 2] / (in[i] + 1);
  } else if (in[i] > 9) {
    atomicAdd(&out[n + in[i]], 1);
  }
}

KERNEL(uneven_loops) {
  const int i = global_x();
  int sum = 0;
  for (int round = 0; round < in[i]; ++round) {
    if (in[i + round] % 4 == 0) continue;
    for (int step = 0; step < in[round] && sum < 300; ++step) sum += in[i + step];
    if (sum % 17 == 3) break;
    if (sum % 19 == 4) return;
  }
  out[i] = sum;
}

KERNEL(return_before_barrier) {
  __shared__ int tile[128];
  const int i = global_x(), own = i % (blockDim.x * blockDim.y);
  if (i >= n) return;
  tile[own] = in[i];
  __syncthreads();
  if (own % 3 == 0) out[i] = tile[own / 2];
}

KERNEL(work_before_return) {
  const int i = global_x();
  if (in[i] > 12) {
    out[i] = in[i + 1];
    return;
  }
  const unsigned votes = __ballot_sync(~0U, in[i] > 5);
  if (in[i] % 2 == 0) out[i] = __popc(votes);
}

KERNEL(either_space) {
  __shared__ int tile[128];
  const int i = global_x();
  int* own = in[i] % 2 == 0 ? tile + i % (blockDim.x * blockDim.y) : out + i;
  *own = static_cast<int>(sinf(in[i]) * 9);
  __syncthreads();
  out[n + i] = *own;
}

KERNEL(choices) {
  const int i = global_x();
  switch (in[i] % 5) {
    case 0: out[i] = in[n] / 3; break;
    case 1: out[i + 1024] = 1; [[fallthrough]];
    case 2: out[i + 2048] += i; break;
    case 4: return;
    default: out[i] = __clz(in[2 * i]);
  }
  out[i + 3072] = i;
}

int main() {
  std::vector<int> values(4096);
  for (unsigned i = 0; i < values.size(); ++i) values[i] = i * i * 2654435761U >> 28;
  int *in, *out;
  cudaMalloc(&in, 4096 * sizeof(int));
  cudaMalloc(&out, 4096 * sizeof(int));
  cudaMemcpy(in, values.data(), 4096 * sizeof(int), cudaMemcpyHostToDevice);
  for (auto kernel :
       {nested_branches, uneven_loops, return_before_barrier, work_before_return, either_space, choices}) {
    for (const dim3 block : {dim3(128), dim3(10, 7)}) kernel<<<4, block>>>(in, out, 270);
  }
  return cudaDeviceSynchronize();
}
