#pragma once

#include <anywarp/kernels/sgemm.cuh>

#include "measure.cuh"
#include "shapes.cuh"

namespace bench {

static __global__ void plain_sgemm_kernel(const float* a, const float* b, float* c, int n) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

inline void benchmark_sgemm() {
  struct Outcome {
    double teraflops = NAN, error = NAN;
  };
  const Cublas cublas;
  std::printf("\nsgemm, N x N, normal data: TFLOP/s, and relative error against float64\n");
  std::printf("%6s %7s %7s %7s %7s  %-18s %-18s %8s %8s %8s\n", "N", "sgemm", "fp32", "cuBLAS", "plain", "sgemm/cuBLAS",
              "fp32/cuBLAS", "sgemm", "fp32", "cuBLAS");
  for (const int n : {1000, 1001, 1025, 1153, 1500, 2048, 3000, 4096, 4097, 8192, 10000, 30000}) {
    if (!fits(12.0 * n * n + sgemm_workspace_bytes(n, n, n), "sgemm")) continue;
    const DeviceProduct p({n, n, n}, Data::normal);
    const auto measure = [&](auto multiply) {
      p.poison();
      const Outcome outcome{2e-12 * n * n * n / median_seconds(multiply), p.error(128)};
      expect(outcome.error < 1e-5, "a wrong product at N = %d", n);
      return outcome;
    };
    const Outcome ours = measure([&] { sgemm(1, p.a, p.b, 0, p.c); });
    const Outcome fp32 = measure([&] { sgemm(1, p.a, p.b, 0, p.c, nullptr, SgemmMethod::fp32); });
    const Outcome theirs = measure([&] { cublas.sgemm(p.a, p.b, p.c); });
    const Outcome plain = n > 4097 ? Outcome{} : measure([&] {
      plain_sgemm_kernel<<<dim3((n + 31) / 32, (n + 7) / 8), dim3(32, 8)>>>(p.a.data, p.b.data, p.c.data, n);
    });
    expect(ours.error <= theirs.error, "less accurate than cuBLAS at N = %d", n);
    const double target = sgemm_method(n, n, n) == SgemmMethod::fp32 ? 0 : n >= 4096 ? 3.8 : 0.95;
    char plain_text[16] = "-";
    if (!std::isnan(plain.teraflops)) std::snprintf(plain_text, sizeof plain_text, "%.1f", plain.teraflops);
    std::printf("%6d %7.1f %7.1f %7.1f %7s  %-18s %-18s %8.1e %8.1e %8.1e\n", n, ours.teraflops, fp32.teraflops,
                theirs.teraflops, plain_text, ratio(ours.teraflops, theirs.teraflops, target).c_str(),
                ratio(fp32.teraflops, theirs.teraflops, 0.85).c_str(), ours.error, fp32.error, theirs.error);
  }
  const DeviceProduct wide({4096, 4096, 4096}, Data::thirty_decades);
  const double mended = median_seconds([&] { sgemm(1, wide.a, wide.b, 0, wide.c); });
  std::printf("N = 4096, on data that is all computed again in float64: %s cuBLAS\n",
              ratio(median_seconds([&] { cublas.sgemm(wide.a, wide.b, wide.c); }), mended).c_str());
  release_workspace();
}

// Prints a row for each shape, and returns the geometric mean of its ratio to cuBLAS over shapes and layouts.
inline double compare_shapes(const char* title, const std::vector<Shape>& shapes) {
  constexpr int layouts = 8;
  constexpr double batch_seconds = 1e-3, cache_bytes = 100e6, tensor_flops_per_byte = 33;
  const Cublas cublas;
  const double bandwidth = copy_bandwidth();
  std::printf("\nsgemm, %s: microseconds when row-major; ratios to cuBLAS then, and over all eight layouts\n", title);
  std::printf("%-7s %32s %9s %9s %6s %6s  %-18s %s\n", "family", "count x M x N x K", "sgemm", "cuBLAS", "ratio",
              "mean", "worst", "of copy bandwidth, where memory bounds it");
  double logarithms = 0;
  for (const Shape& shape : shapes) {
    const Index m = shape.size.m, n = shape.size.n, k = shape.size.k;
    DeviceProduct p(shape.size, Data::normal, 0, shape.count);
    const unsigned side = k > 20000 ? 8 : 32;
    double ours[layouts], theirs[layouts], mean = 0, worst = INFINITY;
    median_seconds([&] { cublas.sgemm(p.a, p.b, p.c, p.count); }, batch_seconds);  // Memory is slow just after a free.
    for (int layout = 0; layout < layouts; layout++) {
      p.lay_out(layout);
      p.poison();
      ours[layout] = median_seconds([&] { sgemm_strided_batched(1, p.a, m * k, p.b, k * n, 0, p.c, m * n, p.count); },
                                    batch_seconds);
      expect(p.error(side) < 1e-6, "a wrong product of %lld x %lld x %lld in layout %d", m, n, k, layout);
      theirs[layout] = median_seconds([&] { cublas.sgemm(p.a, p.b, p.c, p.count); }, batch_seconds);
      mean += std::log(theirs[layout] / ours[layout]) / layouts;
      worst = std::min(worst, theirs[layout] / ours[layout]);
    }
    logarithms += mean;
    const double bytes = 4.0 * p.count * (m * k + k * n + m * n), flops = 2.0 * p.count * m * n * k;
    const bool memory_bound = bytes > cache_bytes && flops < tensor_flops_per_byte * bytes;
    std::printf("%-7s %6lld x%7lld x%6lld x%7lld %9.1f %9.1f %6.2f %6.2f  %-18s %s\n", shape.family, p.count, m, n, k,
                1e6 * ours[0], 1e6 * theirs[0], theirs[0] / ours[0], std::exp(mean), ratio(worst, 1, 0.95).c_str(),
                memory_bound ? ratio(bytes / ours[0], bandwidth, 0.9).c_str() : "");
  }
  release_workspace();
  return std::exp(logarithms / double(shapes.size()));
}

inline void benchmark_shapes() {
  compare_shapes("chosen shapes", chosen_shapes);
  compare_shapes("batches", batched_shapes);
  const double mean = compare_shapes("a seeded sample", sampled_shapes(2026, 60));
  std::printf("Geometric mean of the sample: %s\n", ratio(mean, 1, 2).c_str());
}

}  // namespace bench
