// Times SpMV and LU against direct calls of Eigen and LAPACKE, by this process's processor time.
//   ANYWARP_THREADS=1 anywarp run -O2 -DNDEBUG bench/libraries.cpp -lcusparse -lcusolver -llapacke
#include <cusolverDn.h>
#include <cusparse.h>
#include <lapacke.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <eigen3/Eigen/SparseCore>
#include <random>
#include <vector>

namespace {

double processor_seconds() {
  timespec now{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

template <class T>
T* on_device(const std::vector<T>& values) {
  T* pointer = nullptr;
  cudaMallocManaged(&pointer, values.size() * sizeof(T));
  cudaMemcpy(pointer, values.data(), values.size() * sizeof(T), cudaMemcpyDefault);
  return pointer;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

// The two take turns. The ratio is the median of the pairs', which other load on the machine moves little.
template <class Prepare, class Ours, class Direct>
void compare(const char* name, int pairs, Prepare prepare, Ours ours, Direct direct) {
  std::vector<double> times[2], ratios;
  for (int round = 0; round < 2 * pairs; ++round) {
    prepare();
    const double start = processor_seconds();
    if (round % 2 == 0 ? ours() != 0 || cudaDeviceSynchronize() != cudaSuccess : direct() != 0) std::exit(1);
    times[round % 2].push_back(processor_seconds() - start);
    if (round % 2 == 1) ratios.push_back(times[0].back() / times[1].back());
  }
  std::printf("%-28s %8.3f ms, directly %8.3f ms: %.2fx\n", name, median(times[0]) * 1e3, median(times[1]) * 1e3,
              median(ratios));
}

template <class T, bool Transposes = false>
void time_spmv(const char* name, int n, int in_row, int reach) {
  std::mt19937 random(1);
  std::vector<int> offsets{0}, indices;
  for (int row = 0; row < n; ++row) {
    for (int i = 0; i < in_row; ++i) indices.push_back((row + (i * reach + random() % reach)) % n);
    std::sort(indices.end() - in_row, indices.end());
    offsets.push_back(indices.size());
  }
  // Both use the same arrays.
  int *const starts = on_device(offsets), *const places = on_device(indices);
  T* const values = on_device(std::vector<T>(indices.size(), 0.5));
  T *const x = on_device(std::vector<T>(n, 1)), *const y = on_device(std::vector<T>(n));
  using Sparse = Eigen::SparseMatrix<T, Transposes ? Eigen::ColMajor : Eigen::RowMajor>;
  const Eigen::Map<Sparse> direct(n, n, offsets[n], starts, places, values);
  Eigen::Map<Eigen::Matrix<T, Eigen::Dynamic, 1>> direct_in(x, n), direct_out(y, n);
  constexpr cudaDataType type = sizeof(T) == 4 ? CUDA_R_32F : CUDA_R_64F;
  constexpr auto operation = Transposes ? CUSPARSE_OPERATION_TRANSPOSE : CUSPARSE_OPERATION_NON_TRANSPOSE;
  cusparseHandle_t handle;
  cusparseSpMatDescr_t a;
  cusparseDnVecDescr_t in, out;
  cusparseCreate(&handle);
  cusparseCreateCsr(&a, n, n, offsets[n], starts, places, values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                    CUSPARSE_INDEX_BASE_ZERO, type);
  cusparseCreateDnVec(&in, n, x, type);
  cusparseCreateDnVec(&out, n, y, type);
  const T one = 1;
  void* const buffer = on_device(std::vector<char>(1024));
  compare(
      name, 51, [] {}, [&] { return cusparseSpMV(handle, operation, &one, a, in, &one, out, type, {}, buffer); },
      [&] {
        direct_out.noalias() += direct * direct_in;
        return 0;
      });
}

void time_lu(const char* name, int n) {
  std::mt19937 random(1);
  std::vector<double> values(n * n), copy;
  std::generate(values.begin(), values.end(), random);
  std::vector<int> pivots(n + 1);
  double *const a = on_device(values), *const work = on_device(values);
  int* const results = on_device(pivots);
  cusolverDnHandle_t handle;
  cusolverDnCreate(&handle);
  compare(
      name, 11, [&] { cudaMemcpy(a, (copy = values).data(), n * n * sizeof(double), cudaMemcpyDefault); },
      [&] { return cusolverDnDgetrf(handle, n, n, a, n, work, results, results + n); },
      [&] { return LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, n, n, copy.data(), n, pivots.data()); });
}

}  // namespace

int main() {
  time_spmv<double>("SpMV, 10^6 rows of 1", 1000000, 1, 1);
  time_spmv<double>("SpMV, 10^6 rows of 3", 1000000, 3, 1);
  time_spmv<double>("SpMV, 10^6 rows of 5", 1000000, 5, 1);
  time_spmv<float>("  in single precision", 1000000, 5, 1);
  time_spmv<double, true>("  transposed", 1000000, 5, 1);
  time_spmv<double>("SpMV, 10^5 rows of 5", 100000, 5, 1);
  time_spmv<double>("SpMV, 10^4 rows of 5", 10000, 5, 1);
  time_spmv<double>("SpMV, 10^5 rows of 50", 100000, 50, 2000);
  time_lu("LU, 256 x 256", 256);
  time_lu("LU, 1500 x 1500", 1500);
}
