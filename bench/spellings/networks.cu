#include <cuda_fp16.h>

#include "spellings.hpp"

using namespace spellings;

namespace {

__device__ float warp_sum(float value) {
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(~0U, value, step);
  return value;
}

constexpr int rows = 1024, width = 768;

__host__ __device__ void normalise(const float* in, float* out, int n) {
  float mean = 0, spread = 0;
  for (int i = 0; i < n; ++i) mean += in[i];
  mean /= n;
  for (int i = 0; i < n; ++i) spread += (in[i] - mean) * (in[i] - mean);
  const float scale = 1 / sqrtf(spread / n + 1e-5F);
  for (int i = 0; i < n; ++i) out[i] = (in[i] - mean) * scale;
}

__global__ void row_for_thread(const float* in, float* out, int n) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  normalise(in + row * n, out + row * n, n);
}

__global__ void row_for_warp(const float* in, float* out, int n) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  in += row * n, out += row * n;
  float mean = 0, spread = 0;
  for (int i = lane; i < n; i += 32) mean += in[i];
  mean = warp_sum(mean) / n;
  for (int i = lane; i < n; i += 32) spread += (in[i] - mean) * (in[i] - mean);
  const float scale = rsqrtf(warp_sum(spread) / n + 1e-5F);
  for (int i = lane; i < n; i += 32) out[i] = (in[i] - mean) * scale;
}

__device__ float block_sum(float value) {
  __shared__ float partial[32];
  value = warp_sum(value);
  __syncthreads();
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
  __syncthreads();
  return warp_sum(threadIdx.x % 32 < blockDim.x / 32 ? partial[threadIdx.x % 32] : 0);
}

__global__ void row_for_block(const float* in, float* out, int n) {
  in += blockIdx.x * n, out += blockIdx.x * n;
  float mean = 0, spread = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) mean += in[i];
  mean = block_sum(mean) / n;
  for (int i = threadIdx.x; i < n; i += blockDim.x) spread += (in[i] - mean) * (in[i] - mean);
  const float scale = rsqrtf(block_sum(spread) / n + 1e-5F);
  for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = (in[i] - mean) * scale;
}

const Job layer_norm("layer_norm", [] {
  float *in = random_floats(rows * width), *out = zeros(rows * width);
  const auto on_host = [=] {
    for (int row = 0; row < rows; ++row) normalise(in + row * width, out + row * width, width);
  };
  compare(out, rows * width, on_host,
          {{"thread", [=] { row_for_thread<<<rows / 128, 128>>>(in, out, width); }},
           {"warp", [=] { row_for_warp<<<rows / 4, 128>>>(in, out, width); }},
           {"block", [=] { row_for_block<<<rows, 128>>>(in, out, width); }}});
});

// 32 weights of 8 bits, and their scale.
struct Group {
  __half scale;
  signed char weights[32];
};

__global__ void weight_for_lane(const Group* matrix, const signed char* x, float* out, int groups) {
  float sum = 0;
  for (int at = 0; at < groups; ++at) {
    const Group& group = matrix[blockIdx.x * groups + at];
    sum += __half2float(group.scale) * (group.weights[threadIdx.x] * x[at * 32 + threadIdx.x]);
  }
  sum = warp_sum(sum);
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

__global__ void by_dot_products(const Group* matrix, const signed char* x, float* out, int groups) {
  float sum = 0;
  for (int at = threadIdx.x / 4; at < groups; at += 8) {
    const Group& group = matrix[blockIdx.x * groups + at];
    const auto* pairs = reinterpret_cast<const unsigned short*>(group.weights);
    int dot = 0;
    for (int step = 0; step < 2; ++step) {
      const int word = threadIdx.x % 4 * 2 + step;
      dot = __dp4a(pairs[2 * word] | pairs[2 * word + 1] << 16, reinterpret_cast<const int*>(x)[at * 8 + word], dot);
    }
    sum += __half2float(group.scale) * dot;
  }
  sum = warp_sum(sum);
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

const Job quantised_product("quantised_product", [] {
  constexpr int groups = 128;
  auto* matrix = reinterpret_cast<Group*>(random_integers(rows * groups * 9, ~0U));
  const auto* x = reinterpret_cast<const signed char*>(random_integers(groups * 8, ~0U));
  for (int at = 0; at < rows * groups; ++at) matrix[at].scale = 0x1p-10F * (1 + at % 3);
  float* out = zeros(rows);
  const auto on_host = [=] {
    for (int at = 0; at < rows * groups; ++at) {
      int dot = 0;
      for (int i = 0; i < 32; ++i) dot += matrix[at].weights[i] * x[at % groups * 32 + i];
      out[at / groups] += __half2float(matrix[at].scale) * dot;
    }
  };
  compare(out, rows, on_host,
          {{"weight_for_lane", [=] { weight_for_lane<<<rows, 32>>>(matrix, x, out, groups); }},
           {"dp4a", [=] { by_dot_products<<<rows, 32>>>(matrix, x, out, groups); }}});
});

constexpr int tokens = 256, head = 64;

__host__ __device__ void attend(const float* query, const float* keys, const float* values, float* out, int count) {
  float sums[head] = {}, most = -1e30F, total = 0;
  for (int token = 0; token < count; ++token) {
    float score = 0;
    for (int i = 0; i < head; ++i) score += query[i] * keys[token * head + i];
    const float higher = fmaxf(most, score), kept = expf(most - higher), weight = expf(score - higher);
    for (int i = 0; i < head; ++i) sums[i] = sums[i] * kept + weight * values[token * head + i];
    total = total * kept + weight, most = higher;
  }
  for (int i = 0; i < head; ++i) out[i] = sums[i] / total;
}

__global__ void query_for_thread(const float* queries, const float* keys, const float* values, float* out, int count) {
  const int own = (blockIdx.x * blockDim.x + threadIdx.x) * head;
  attend(queries + own, keys, values, out + own, count);
}

__global__ void query_for_warp(const float* queries, const float* keys, const float* values, float* out, int count) {
  const int lane = threadIdx.x, own = blockIdx.x * head + lane;
  float low = 0, high = 0, most = -1e30F, total = 0;
  for (int at = lane; at < count * head; at += head) {
    const float score = warp_sum(queries[own] * keys[at] + queries[own + 32] * keys[at + 32]);
    const float higher = fmaxf(most, score), kept = expf(most - higher), weight = expf(score - higher);
    low = low * kept + weight * values[at], high = high * kept + weight * values[at + 32];
    total = total * kept + weight, most = higher;
  }
  out[own] = low / total, out[own + 32] = high / total;
}

const Job attention("attention", [] {
  float *queries = random_floats(3 * tokens * head), *keys = queries + tokens * head, *values = keys + tokens * head;
  float* out = zeros(tokens * head);
  const auto on_host = [=] {
    for (int own = 0; own < tokens * head; own += head) attend(queries + own, keys, values, out + own, tokens);
  };
  compare(out, tokens * head, on_host,
          {{"thread", [=] { query_for_thread<<<tokens / 64, 64>>>(queries, keys, values, out, tokens); }},
           {"warp", [=] { query_for_warp<<<tokens, 32>>>(queries, keys, values, out, tokens); }}});
});

}  // namespace
