// More ways to move a vector through a pointer that is not aligned for it. Each case has a process.
// engines: auto
#include <cuda_fp16.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <utility>

struct alignas(16) Link {
  Link *next, *previous;
};

struct alignas(16) Row {
  float cells[12];
};

template <class T>
__device__ void copy(void* to, const void* from) {
  *static_cast<T*>(to) = *static_cast<const T*>(from);
}

template <int form>
__global__ void move(char* to, const char* from) {
  if (form == 0) copy<uchar2>(to, from);
  if (form == 1) copy<uchar4>(to, from);
  if (form == 2) copy<half2>(to, from);
  if (form == 3) copy<short4>(to, from);
  if (form == 4) copy<Link>(to, from);
  if (form == 5) copy<Row>(to, from);
  if (form == 6) copy<float3>(to, from);
  if (form == 7) memcpy(to, from, sizeof(float4));
  if (form == 8) *(float4*)(to + (from - to) % 16) = float4{};
  if (form == 9) *(double2*)to = threadIdx.x ? double2{} : *(const double2*)from;
  if (form == 10) *(int4*)to = __ldg((const int4*)from);
}

int try_out(void (*kernel)(char*, const char*), int shift) {
  char* bytes;
  cudaMalloc(&bytes, 512);
  cudaMemset(bytes, 0, 512);
  kernel<<<1, 1>>>(bytes, bytes + 256 + shift);
  const cudaError_t status = cudaDeviceSynchronize();
  return status == cudaSuccess ? 0 : status == cudaErrorMisalignedAddress ? 1 : 2;
}

template <int... forms>
void try_all(std::integer_sequence<int, forms...>) {
  // Half of what each type asks for.
  const int shifts[] = {1, 2, 2, 4, 8, 8, 4, 1, 8, 8, 8};
  const char* const outcomes[] = {"works", "faults", "fails otherwise"};
  const auto start = [&](int form, auto kernel) {
    const pid_t child = fork();
    if (child == 0) exit(try_out(kernel, shifts[form]));
    return child;
  };
  int form = 0;
  for (const pid_t child : {start(forms, move<forms>)...}) {
    int status;
    waitpid(child, &status, 0);
    printf("%d: %s\n", form++, outcomes[WIFEXITED(status) ? WEXITSTATUS(status) : 2]);
  }
}

int main() { try_all(std::make_integer_sequence<int, 11>()); }

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
