#pragma once

#include <anywarp/kernels/heat.cuh>

#include "measure.cuh"

namespace bench {

template <class T>
__global__ void plain_heat_kernel(const T* in, T* out, int rows, int n, T coefficient) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x, row = cell / n, column = cell % n;
  if (row >= rows) return;
  const bool inner = row > 0 && row < rows - 1 && column > 0 && column < n - 1;
  out[cell] = inner ? detail::heat_update(in[cell], in[cell - n], in[cell + n], in[cell - 1], in[cell + 1], coefficient)
                    : in[cell];
}

// The target is a ratio to the most that one step per pass over memory could reach, 378 Gcell/s in float on an H100.
template <class T>
void benchmark_heat_at(int rows, int n, double target) {
  constexpr int steps = 1000;
  constexpr double coefficient = 0.2;
  const Index cells = Index{rows} * n;
  if (!fits(3.0 * cells * sizeof(T), "heat")) return;
  const DeviceArray<T> field(cells), due(cells), scratch(cells);
  fill(field, Noise{1});
  fill(due, Noise{1});
  const auto advance = [&] {
    heat(row_major(field.data(), rows, n), row_major(scratch.data(), rows, n), coefficient, steps);
  };
  const auto plain_steps = [&](int count) {
    for (int step = 0; step < count; step += 2) {
      plain_heat_kernel<T><<<plain_blocks(cells), plain_threads>>>(due.data(), scratch.data(), rows, n, coefficient);
      plain_heat_kernel<T><<<plain_blocks(cells), plain_threads>>>(scratch.data(), due.data(), rows, n, coefficient);
    }
  };
  advance();
  plain_steps(steps);
  expect(differences(field, due) == 0, "heat at %d x %d differs from the plain kernel", rows, n);

  const double ours = 1e-9 * cells * steps / median_seconds(advance);
  const double plain = 1e-9 * cells * 10 / median_seconds([&] { plain_steps(10); });
  const double ceiling = 1e-9 * copy_bandwidth() / (2 * sizeof(T));
  std::printf("%6d x%6d %-6s %7.0f %7.0f %7.0f  %-10s %s\n", rows, n, sizeof(T) == 4 ? "float" : "double", ours, plain,
              ceiling, ratio(ours, plain).c_str(), ratio(ours, ceiling, target).c_str());
}

inline void benchmark_heat() {
  std::printf("\nheat, 1000 steps: Gcell/s; the ceiling is that of one step per pass at copy bandwidth\n");
  std::printf("%14s %-6s %7s %7s %7s  %-10s %s\n", "field", "type", "heat", "plain", "ceiling", "heat/plain",
              "heat/ceiling");
  benchmark_heat_at<float>(256, 256, 0);
  benchmark_heat_at<float>(512, 512, 0);
  benchmark_heat_at<float>(1024, 1024, 1500 / 378.0);
  benchmark_heat_at<float>(1025, 1025, 1500 / 378.0);
  benchmark_heat_at<float>(1024, 4096, 2500 / 378.0);
  for (const int n :
       {2048, 2049, 2175, 2305, 2431, 2560, 2700, 2850, 3001, 3201, 3500, 4096, 4097, 6001, 8192, 16383}) {
    benchmark_heat_at<float>(n, n, 2500 / 378.0);
  }
  benchmark_heat_at<float>(16384, 16384, 3400 / 378.0);
  benchmark_heat_at<double>(1024, 1024, 0);
  benchmark_heat_at<double>(16384, 16384, 3.2);
}

}  // namespace bench
