// sgemm is more accurate than cuBLAS in FP32 on random data, and at most 1.5 times less so on any. Ordinary data stays
// on the fast path.
#include <anywarp/kernels/sgemm.cuh>

#include "../structured.cuh"
#include "accuracy.cuh"

using namespace test;
namespace hopper = detail::hopper;

// The share of patches that the multiplication of presplit operands rejects.
double rejected_share(const DeviceProduct& matrices) {
  const detail::Product product{1, matrices.a, matrices.b.transposed(), 0, matrices.c};
  const hopper::Panels panels(detail::size_of({product}));
  const detail::Workspace workspace("test", panels.workspace_bytes(), nullptr);
  const hopper::SplitProduct work = panels.lay_out(product, workspace);
  hopper::launch_split(work, true, nullptr);
  hopper::launch_multiply<hopper::CarefulSummation>(work, nullptr);

  std::vector<hopper::Verdict> verdicts(work.verdicts.patches_down * (work.b.lines / hopper::Verdicts::patch_columns));
  check(cudaMemcpy(verdicts.data(), work.verdicts.patches, verdicts.size(), cudaMemcpyDeviceToHost),
        "reading verdicts");
  double rejected = 0;
  for (const hopper::Verdict verdict : verdicts) rejected += verdict != hopper::Verdict::done;
  return rejected / double(verdicts.size());
}

struct Errors {
  double ours, theirs;
};

Errors errors_of(const Cublas& cublas, const DeviceProduct& product) {
  const unsigned side = product.a.columns > 20000 ? 48 : 128;
  product.poison();
  sgemm(1, product.a, product.b, 0, product.c);
  const double ours = product.error(side);
  product.poison();
  cublas.sgemm(product.a, product.b, product.c);
  return {ours, product.error(side)};
}

void random_data(const Cublas& cublas) {
  // Odd and narrow sizes are where cuBLAS slices K, and is at its most accurate.
  constexpr Size sizes[] = {{640, 640, 768},    {768, 768, 768},    {970, 970, 970},      {1000, 1000, 1000},
                            {1025, 1025, 1025}, {1500, 1500, 1500}, {2049, 2049, 2049},   {3073, 3073, 3073},
                            {3841, 3841, 2048}, {4097, 4097, 4097}, {5121, 5121, 5121},   {4096, 4096, 512},
                            {128, 4096, 4096},  {700, 700, 4000},   {1024, 1024, 100000}, {256, 256, 100000},
                            {1537, 1537, 1024}, {2049, 2049, 1000}, {2817, 2817, 1500},   {2817, 2817, 9000},
                            {4096, 4096, 48},   {4097, 4097, 100}};
  std::printf("%22s %-24s %9s %9s %9s\n", "M x N x K", "data", "error", "cuBLAS", "rejected");
  for (const auto [m, n, k] : sizes) {
    for (const Data data : {Data::normal, Data::positive, Data::six_decades, Data::sparse_six_decades,
                            Data::ten_decades, Data::thirty_decades}) {
      const DeviceProduct product({m, n, k}, data);
      const auto [ours, theirs] = errors_of(cublas, product);
      const double rejected = rejected_share(product);
      std::printf("%6lld x%6lld x%6lld %-24s %9.2e %9.2e %8.3f%%\n", m, n, k, name_of(data), ours, theirs,
                  100 * rejected);
      expect(ours <= theirs, "less accurate than cuBLAS");
      // Over six decades, only a tenth of the terms matter.
      const bool ordinary = data < Data::six_decades || (data < Data::ten_decades && k >= 512);
      if (ordinary) expect(rejected < 0.001, "ordinary data left the fast path");
    }
  }
}

__global__ void structure_kernel(Matrix<float> lines, Structured values) {
  const Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < lines.rows * lines.columns)
    lines(i / lines.columns, i % lines.columns) = values(i / lines.columns, i % lines.columns);
}

void fill_with(Structure structure, Size size, const DeviceProduct& product) {
  for (const bool second : {false, true}) {
    const Matrix<float> lines = second ? product.b.transposed() : product.a;
    structure_kernel<<<unsigned((lines.rows * lines.columns + 255) / 256), 256>>>(lines, {structure, size, second});
  }
}

// The sizes reach every kernel, with and without slices.
void structured_data(const Cublas& cublas) {
  constexpr Size sizes[] = {{4096, 4096, 4096}, {4000, 4100, 2100}, {2048, 2048, 2048}, {1000, 1000, 1000},
                            {768, 768, 768},    {300, 300, 300},    {4096, 4096, 64},   {4096, 4096, 128},
                            {3000, 3000, 300},  {30000, 100, 100},  {64, 4096, 4096},   {256, 4096, 1024},
                            {128, 128, 65536},  {500, 500, 5000},   {1, 4096, 4096},    {2048, 2048, 16384},
                            {1537, 1537, 1024}, {3073, 3073, 3073}, {4097, 4097, 4097}, {2817, 2817, 4000},
                            {1281, 1281, 512},  {1025, 1025, 1025}, {2945, 2945, 2945}};
  std::printf("\nThe error over cuBLAS's, at each size in turn\n");
  double ratios[structures][std::size(sizes)];
  for (const Size& size : sizes) {
    const DeviceProduct product(size, Data::positive, int(&size - sizes) % 5);
    for (int structure = 0; structure < structures; structure++) {
      fill_with(Structure(structure), size, product);
      const auto [ours, theirs] = errors_of(cublas, product);
      ratios[structure][&size - sizes] = ours == theirs ? 1 : ours / theirs;
      expect(ours <= 1.5 * theirs, "%s, %lld x %lld x %lld: %.2e against cuBLAS's %.2e", structure_names[structure],
             size.m, size.n, size.k, ours, theirs);
      if (structure == 0 && &size == sizes) std::printf("The first is %.2e over %.2e\n", ours, theirs);
    }
  }
  for (int structure = 0; structure < structures; structure++) {
    std::printf("%-24s", structure_names[structure]);
    for (const double ratio : ratios[structure]) std::printf(" %5.2f", ratio);
    std::printf("\n");
  }
}

int main() {
  const Cublas cublas;
  random_data(cublas);
  structured_data(cublas);
  return finish();
}
