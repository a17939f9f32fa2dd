// A kernel for each of the compiler's transformations, on shapes that strain it.
#include "launch.cuh"

KERNEL(saxpy) {
  if (const int i = global_x(); i < n) out[i] = 0.3f * in[i] + out[i];
}

// Neighbouring blocks are fused, and the edges are told from the inside without masks.
KERNEL(stencil) {
  const int x = global_x(), y = global_y(), i = y * n + x;
  if (x >= n || y >= m) return;
  const bool is_edge = x == 0 || y == 0 || x == n - 1 || y == m - 1;
  out[i] = is_edge ? in[i] : in[i] + 0.2f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] - 4 * in[i]);
}

KERNEL(tiled_product) {
  __shared__ float a[16][16], b[16][16];
  const int x = threadIdx.x, y = threadIdx.y;
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    a[y][x] = global_y() < n && start + x < n ? in[global_y() * n + start + x] : 0;
    b[y][x] = global_x() < n && start + y < n ? in[(start + y) * n + global_x() + m] : 0;
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += a[y][k] * b[k][x];
    __syncthreads();
  }
  if (global_x() < n && global_y() < n) out[global_y() * n + global_x()] = sum;
}

// Most gangs lie within one row, and divide once.
KERNEL(divided_index) {
  const int row = global_x() / n, column = global_x() % n;
  if (row < m && column != 3) out[row * (n + 1) + column] = in[row] + in[column];
}

KERNEL(clamped_index) {
  if (const int i = global_x(); i < n) out[i] = in[max(i - 2, 0)] - in[min(i + 1, n - 1)];  // gather
}

// The index passes 2^31 or 2^32 in the middle of a gang.
KERNEL(wrapping_index) {
  const unsigned i = global_x(), wrapped = i + unsigned(n);
  if (wrapped < 50) out[i] += in[wrapped];
  if (int(wrapped) > m) out[i] += 2;
  if (wrapped == 7 || wrapped >= 0x80000005u) out[i] += in[i];
}

// Runs without masks until the first lane leaves.
KERNEL(grid_stride) {
  for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) {
    if (i % 1024 != m) out[i] += in[i];
  }
}

KERNEL(shared_counts) {
  __shared__ unsigned bins[16];
  if (threadIdx.x < 16) bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) atomicAdd(&bins[int(in[i] * 16)], m);
  __syncthreads();
  if (threadIdx.x < 16) out[blockIdx.x * 16 + threadIdx.x] = bins[threadIdx.x];
}

// Its threads run one at a time.
KERNEL(sparse_rows) {
  const int row = global_x();
  if (row >= n) return;
  const int first = in[row] * 9000;
  float sum = 0;
  for (int j = first; j < first + first % 13; ++j) sum += in[j] * in[int(in[j + m] * 5000)];
  out[row] = sum;
  atomicAdd(reinterpret_cast<int*>(out) + n, first);
}

KERNEL(columns) {
  if (const int i = global_x(); i < n) out[i * m] = in[i];  // scatter
}

// Neighbouring accesses are joined, but not across one that they depend on, nor where lanes overlap.
KERNEL(own_neighbours) {
  __shared__ unsigned short halves[130][8];
  const int t = threadIdx.x, i = global_x();
  if (i < n) {
    const auto* from = reinterpret_cast<const unsigned short*>(in) + m + 8 * i;
    for (int k = 0; k < 8; ++k) halves[t][7 - k] = from[k];
  }
  __syncthreads();
  if (i >= n) return;
  float* own = out + 3 * i + m;
  const float first = own[0];
  out[3 * i + 2] = halves[t][1] + halves[t][2] + halves[t][3] + in[i] - in[i + 1];
  const float second = own[1], third = own[2];
  own[0] = second, own[1] = third, own[2] = first + halves[t][6];
}

// The halves of a warp meet though they come in different rounds, or at different statements.
KERNEL(late_meetings) {
  const int t = threadIdx.x;
  float value = in[t];
  for (int round = 0; round < n; ++round) {
    if (t / 16 % 2 == round % 2) value += __shfl_xor_sync(~0u, value, 16);
  }
  __syncthreads();
  if (t % 2 == 0) value *= __shfl_xor_sync(~0u, value, 1);
  out[64 + t] = value;
  if (t % 2 == m) value -= __shfl_xor_sync(~0u, value, 1);
  out[t] = value;
}

// One store serves both arms, whose indices are spelled differently.
KERNEL(edges_first) {
  const int x = global_x(), y = global_y();
  if (y >= m || x >= n) return;
  const bool is_edge = y == 0 || x == 0 || y == m - 1 || x == n - 1;
  size_t at = 0;
  float value = 0;
  if (is_edge) {
    at = static_cast<size_t>(y) * n + x;
    value = in[at];
  } else {
    const int i = y * n + x;
    at = i;
    value = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
  }
  out[at] = value;
}

// From none to all of a gang's lanes pass the filter, and leave the loops in three ways.
KERNEL(few_lanes) {
  const int i = global_x();
  if (in[i] * m >= 1) return;
  short row[40] = {};
  double total = i;
  for (int round = 0; round < n % 50; ++round) {
    for (int j = 1; j < 40 * in[i + round]; ++j) total += row[j] += row[j - 1] + round / (j + i % 3);
    if (in[2 * i + round] < 0.02f) return;
    if (total > 9000) break;
  }
  out[i] = total + row[i % 40];
}

// The loop tests a truth value that each lane has brought along.
KERNEL(few_lanes_with_flags) {
  const int i = global_x();
  if (in[i] * m >= 1) return;
  const bool reads = in[2 * i] < 0.5f;
  float total = i;
#pragma unroll 1
  for (int round = 0; round < n % 50; ++round) {
    if (reads) total = total * 0.5f + in[round * m + i];
    out[i + 600 * (round % 7)] = total;
  }
}

KERNEL(one_lane_between_barriers) {
  __shared__ float values[128];
  values[threadIdx.x] = in[global_x()];
  __syncthreads();
  if (threadIdx.x % m == 0) {
    for (int step = 1; step < m; ++step) values[threadIdx.x + step] += values[threadIdx.x + step - 1];
  }
  __syncthreads();
  out[global_x()] = values[127 - threadIdx.x];
}

// The range of counters grows both ways, and the sums wrap.
KERNEL(counts) {
  auto* counters = reinterpret_cast<unsigned*>(out + count / 2);
  for (int i = global_x(); i < count; i += blockDim.x * gridDim.x)
    atomicAdd(counters + static_cast<int>((in[i] - 0.5f) * min(i / m, n)), i * 77777u);
}

KERNEL(wide_counts) {
  const int i = global_x();
  atomicAdd(reinterpret_cast<unsigned long long*>(out) + i % n, 0xffffffffull * i);
  atomicAdd(reinterpret_cast<int*>(out + 8192) + i % 5, -i);
}

// A block reads what its atomics have added.
KERNEL(counts_read_back) {
  int* counters = reinterpret_cast<int*>(out) + blockIdx.x * 16;
  for (int round = 0; round < n % 200; ++round) atomicAdd(counters + static_cast<int>(in[round + threadIdx.x] * 16), 1);
  __syncthreads();
  if (blockIdx.x >= m) out[1024 + global_x()] = counters[threadIdx.x % 16] % 1000;
}

// The steps are unrolled, and all gangs go through their barriers together unless some have left.
KERNEL(tree_steps) {
  __shared__ float sums[1024];
  const int t = threadIdx.x, size = blockDim.x;
  if (t >= n) return;
  sums[t] = in[global_x()];
  for (int step = 1; step < size; step *= 2) {
    __syncthreads();
    if (t % (2 * step) == 0 && t + step < min(size, n)) sums[t] += sums[t + step];
  }
  __syncthreads();
  out[global_x()] = sums[t] + (t - m) / size + (t - m) % size;
}

KERNEL(strided_steps) {
  __shared__ short sums[1024];
  const unsigned t = threadIdx.x;
  sums[t] = in[global_x()] * 99;
  int votes = 0;
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    votes += __syncthreads_count(in[t + step] < 0.3f);
    if (const unsigned at = 2 * step * t; at + step < blockDim.x) sums[at] += sums[at + step];
  }
  __syncthreads();
  out[global_x()] = sums[t] + votes;
}

// More sums than registers. In the tile of four rows, two are looked at after each product.
template <int rows, int columns, int depth>
__device__ void multiply_tile(const float* in, float* out, int n, int m) {
  __shared__ __align__(16) float a[depth][128], b[depth][128];
  float sums[rows][columns] = {}, peek = 0;
  for (int start = 0; start < n; ++start) {
    for (int at = threadIdx.x; at < depth * 128; at += blockDim.x) {
      a[at / 128][at % 128] = in[start * 997 + at] - 0.5f;
      b[at / 128][at % 128] = in[start * 499 + at + m];
    }
    __syncthreads();
#pragma unroll 1
    for (int k = 0; k < depth; ++k) {
      for (int i = 0; i < rows; ++i) {
        for (int j = 0; j < columns; ++j)
          sums[i][j] += a[k][threadIdx.x / 16 * rows + i] * b[k][threadIdx.x % 16 * columns + j];
      }
      if (rows == 4) peek += sums[1][2] * sums[3][0];
    }
    __syncthreads();
  }
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) out[(i * columns + j) * 256 + threadIdx.x] = sums[i][j] + peek;
  }
}
KERNEL(register_tile) { multiply_tile<8, 4, 4>(in, out, n, m); }
KERNEL(peeked_tile) { multiply_tile<4, 8, 6>(in, out, n, m); }

// The first three treat all elements alike, and leave them unsorted.
KERNEL(vector_maps) {
  const auto* from = reinterpret_cast<const float4*>(in);
  auto* to = reinterpret_cast<float4*>(out);
  const unsigned i = global_x(), wrapped = i + unsigned(m);
  if (wrapped >= unsigned(n) || i % 7 == 3) return;
  const auto mix = [&](float4 a, float4 b) {
    return float4{fmaxf(a.x * n, b.x), fmaxf(a.y * n, b.y), fmaxf(a.z * n, b.z), fmaxf(a.w * n, b.w)};
  };
  to[wrapped] = mix(from[wrapped], to[wrapped]);
  const float4 shared = mix(from[2 * i + 5], from[3000 - i]);
  to[2000 + i] = shared;
  to[4000 + 2 * i] = mix(shared, from[i + 1]);
  const float4 summed = mix(from[i + 7], from[i + 9]), turned = from[i + 11];
  to[8000 + i] = summed;
  out[40000 + i] = summed.y;
  to[12000 + i] = mix({turned.y, turned.x, turned.z, turned.w}, from[i + 13]);
}

int main() {
  fill_input();
  for (const int n : {1, 127, 128, 129, 1000}) {
    LAUNCH(saxpy, 4, 256, n, 0);
    LAUNCH(saxpy, 30, 37, n, 0);
    LAUNCH(stencil, {70, 3}, {16, 16}, n, 35);
    LAUNCH(stencil, {200, 2}, {5, 7}, n, 13);
    LAUNCH(divided_index, 9, 256, n, 17);
    LAUNCH(clamped_index, 11, 100, n, 0);
    LAUNCH(grid_stride, 3, 256, 9 * n, 70);
    LAUNCH(grid_stride, 2, 50, n, 0);
    LAUNCH(shared_counts, 2, 128, 7 * n, 3);
    LAUNCH(sparse_rows, 15, 70, n, 5);
    LAUNCH(columns, 8, 128, n, 9);
    LAUNCH(edges_first, {70, 3}, {16, 16}, n, 35);
    LAUNCH(saxpy, 3000, 1, n, 0);
    for (const int m : {1, 12, 40}) LAUNCH(few_lanes, 6, 100, n, m);
    LAUNCH(few_lanes_with_flags, 6, 100, n, 20);
    LAUNCH(counts, 16, 256, n, 40);
    LAUNCH(wide_counts, 100, 256, n, 0);
    LAUNCH(counts_read_back, 8, 64, n, 2);
    for (const int m : {0, 1}) LAUNCH(own_neighbours, 8, 128, n, m);
  }
  for (const int m : {4, 32, 128}) LAUNCH(one_lane_between_barriers, 3, 128, 0, m);
  for (const int block : {24, 256, 1024}) {
    for (const int n : {70, 1024}) LAUNCH(tree_steps, 3, block, n, 40);
    LAUNCH(strided_steps, 3, block, 0, 0);
  }
  for (const int n : {1, 3}) {
    LAUNCH(register_tile, 1, 256, n, 5);
    LAUNCH(peeked_tile, 1, 128, n, 0);
  }
  for (const int m : {0, -41}) LAUNCH(vector_maps, 6, 100, 550, m);
  LAUNCH(late_meetings, 1, 64, 4, 1);
  for (const int n : {16, 50}) LAUNCH(tiled_product, {4, 4}, {16, 16}, n, 1);
  for (const int n : {0, -1, -77, -128, 0x7fffffc3, 0x7fffff80}) {
    for (const int m : {-5, 20, 0x7ffffff0}) LAUNCH(wrapping_index, 2, 128, n, m);
  }
}
