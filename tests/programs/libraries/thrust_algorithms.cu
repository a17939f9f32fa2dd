// Thrust radix and comparison sorts, scans, reduce_by_key and compaction on inputs that span several blocks.
#include <cuda_runtime.h>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "../support.cuh"

struct Scramble {
  __host__ __device__ int operator()(int i) const { return (int)(i * 2654435761u >> 12) % 301 - 150; }
};
struct ByLastDigit {
  __host__ __device__ bool operator()(int a, int b) const { return a % 10 < b % 10; }
};
struct IsOdd {
  __host__ __device__ bool operator()(int v) const { return v & 1; }
};
static void print(const char* label, const thrust::device_vector<int>& v, size_t n) {
  std::vector<int> h(n);
  thrust::copy(v.begin(), v.begin() + n, h.begin());
  printf("%s: %zu values, %d .. %d, %08x\n", label, n, h.front(), h.back(), digest(h));
}

int main() {
  const int n = 20011;
  thrust::device_vector<int> keys(n), values(n), a(n), b(n);
  thrust::sequence(values.begin(), values.end());
  thrust::transform(values.begin(), values.end(), keys.begin(), Scramble());
  a = keys;
  thrust::sort(a.begin(), a.end());
  print("sort", a, n);
  thrust::stable_sort_by_key(keys.begin(), keys.end(), values.begin());
  print("stable_sort_by_key", values, n);
  auto ends = thrust::reduce_by_key(keys.begin(), keys.end(), values.begin(), a.begin(), b.begin());
  print("reduce_by_key keys", a, ends.first - a.begin());
  print("reduce_by_key sums", b, ends.second - b.begin());
  thrust::inclusive_scan(values.begin(), values.end(), a.begin());
  print("inclusive_scan", a, n);
  thrust::exclusive_scan(keys.begin(), keys.end(), keys.begin(), 7);
  print("exclusive_scan in place", keys, n);
  thrust::stable_sort(values.begin(), values.end(), ByLastDigit());
  print("stable_sort", values, n);
  print("copy_if", a, thrust::copy_if(values.begin(), values.end(), a.begin(), IsOdd()) - a.begin());
  printf("reduce: %d\n", thrust::reduce(values.begin(), values.end()));
  finish();
}

// Neither needs a header of its own.
static_assert(thrust::get<1>(thrust::make_tuple(1, thrust::make_pair(2, 3))).second == 3);

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
