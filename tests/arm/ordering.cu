// Kernels whose assembly particulars.py reads.
extern "C" {
__global__ void saxpy(float* y) { y[threadIdx.x] = 3 * y[32 + threadIdx.x] + y[threadIdx.x]; }

__global__ void within_block(float* data) {
  __shared__ volatile float tile[32];
  tile[threadIdx.x] = data[threadIdx.x];
  __threadfence_block();
  __syncwarp();
  data[threadIdx.x] = tile[31 - threadIdx.x];
}

__global__ void read_flag(float* data) {
  if (*(volatile float*)data != 0) data[1] = data[2];
}

__global__ void acquire(float* data) { asm volatile("ld.acquire.gpu.f32 %0, [%1];" : "=f"(data[1]) : "l"(data)); }

__global__ void release(float* data) { asm volatile("st.release.gpu.b32 [%0], 0;" ::"l"(data)); }

__global__ void fence(float* data) {
  data[0] = 1;
  __threadfence();
  data[1] = 1;
}

__global__ void read_pair(float* data) {
  long* pair = (long*)data;
  asm volatile("ld.volatile.v2.u64 {%0, %1}, [%2];" : "=l"(pair[2]), "=l"(pair[3]) : "l"(pair));
}

__global__ void write_pair(float* data) { asm volatile("st.volatile.v2.u64 [%0], {%1, %1};" ::"l"(data), "l"(0L)); }
}

int main() {
  float* data = nullptr;
  cudaMalloc(&data, 64 * sizeof(float));
  for (auto kernel : {saxpy, within_block, read_flag, acquire, release, fence, read_pair, write_pair})
    kernel<<<1, 32>>>(data);
  return cudaDeviceSynchronize();
}
