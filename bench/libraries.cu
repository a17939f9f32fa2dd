// Times SpMV and LU against direct calls of CXSparse and LAPACKE, by this process's processor time.
//   ANYWARP_THREADS=1 anywarp run -O2 bench/libraries.cu -lcusparse -lcusolver -lcxsparse -llapacke
#include <cusolverDn.h>
#include <cusparse.h>
#include <lapacke.h>
#include <suitesparse/cs.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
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
  cudaMalloc(&pointer, values.size() * sizeof(T));
  cudaMemcpy(pointer, values.data(), values.size() * sizeof(T), cudaMemcpyDefault);
  return pointer;
}

// The two take turns, and each one's best time counts.
template <class Prepare, class Ours, class Direct>
void compare(const char* name, Prepare prepare, Ours ours, Direct direct) {
  double best[2] = {1e9, 1e9};
  for (int round = 0; round < 22; ++round) {
    prepare();
    const double start = processor_seconds();
    if (round % 2 == 0 ? ours() != 0 || cudaDeviceSynchronize() != cudaSuccess : direct() != 0) std::exit(1);
    best[round % 2] = std::min(best[round % 2], processor_seconds() - start);
  }
  std::printf("%-28s %8.3f ms, directly %8.3f ms: %.2fx\n", name, best[0] * 1e3, best[1] * 1e3, best[0] / best[1]);
}

// CXSparse takes the same arrays as the transpose's, which is the same work.
void time_spmv(const char* name, int n, int in_row, int reach) {
  std::mt19937 random(1);
  std::vector<int> offsets{0}, indices;
  for (int row = 0; row < n; ++row) {
    for (int i = 0; i < in_row; ++i) indices.push_back((row + (i * reach + random() % reach)) % n);
    std::sort(indices.end() - in_row, indices.end());
    offsets.push_back(indices.size());
  }
  std::vector<double> values(indices.size(), 0.5), x(n, 1), y(n);
  const cs_di direct{offsets[n], n, n, offsets.data(), indices.data(), values.data(), -1};
  cusparseHandle_t handle;
  cusparseSpMatDescr_t a;
  cusparseDnVecDescr_t in, out;
  cusparseCreate(&handle);
  cusparseCreateCsr(&a, n, n, offsets[n], on_device(offsets), on_device(indices), on_device(values), CUSPARSE_INDEX_32I,
                    CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
  cusparseCreateDnVec(&in, n, on_device(x), CUDA_R_64F);
  cusparseCreateDnVec(&out, n, on_device(y), CUDA_R_64F);
  const double one = 1;
  void* const buffer = on_device(std::vector<char>(1024));
  compare(
      name, [] {},
      [&] {
        return cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, in, &one, out, CUDA_R_64F, {}, buffer);
      },
      [&] { return !cs_di_gaxpy(&direct, x.data(), y.data()); });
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
      name, [&] { cudaMemcpy(a, (copy = values).data(), n * n * sizeof(double), cudaMemcpyDefault); },
      [&] { return cusolverDnDgetrf(handle, n, n, a, n, work, results, results + n); },
      [&] { return LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, n, n, copy.data(), n, pivots.data()); });
}

}  // namespace

int main() {
  time_spmv("SpMV, 10^6 rows of 5", 1000000, 5, 1);
  time_spmv("SpMV, 10^5 rows of 50", 100000, 50, 2000);
  time_lu("LU, 256 x 256", 256);
  time_lu("LU, 1500 x 1500", 1500);
}
