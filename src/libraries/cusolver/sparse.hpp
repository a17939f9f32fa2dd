// What the sparse routines share: their handle, and factorisations by CXSparse.
#pragma once

#include <cusolverSp_LOWLEVEL_PREVIEW.h>

#include "libraries/cusolver/call.hpp"
#include "libraries/sparse/matrix.hpp"

struct cusolverSpContext {
  cudaStream_t stream = nullptr;
};

namespace anywarp::libraries::sparse {

// Runs a routine's work at once on host memory, or in the stream on the device's.
struct Place {
  cudaStream_t stream;
  bool is_host;

  void run(const Work& work) const { is_host ? work(Memory::of_host(invalid_value)) : enqueue(stream, work); }
  void await(const Work& work) const { is_host ? run(work) : libraries::await(stream, work); }
};

inline SparseMatrix csr_matrix(int m, int n, int count, cusparseMatDescr_t kind, const int* offsets, const int* indices,
                               const void* values = nullptr, cudaDataType type = CUDA_R_32F) {
  const cusparseIndexBase_t base = require_general(kind);
  require_at_least(std::min({m, n, count}), 1, "each size");
  return SparseMatrix::csr(m, n, count, offsets, indices, base, values, type);
}

// Fails unless it has each number below `count` once. Gives the place of each.
std::vector<int64_t> inverse_of(const Memory& memory, const int* permutation, int64_t count, const char* name);

enum class Method { lu, cholesky, qr };

struct Recipe {
  Method method;
  bool reorders = false;
  double threshold = 1;  // LU keeps to the diagonal while that is at least this part of the column's largest.
  AnyNumber shift = 0;   // Is taken from the diagonal.
};

class Factors {
 public:
  // Cholesky's uses the lower half alone.
  static std::shared_ptr<const Factors> of(const Memory& memory, const SparseMatrix& a, const Recipe& recipe);
  virtual ~Factors() = default;

  // The first pivot that is no larger, or -1.
  virtual int64_t zero_pivot(double tolerance) const = 0;
  // Whether an LU or Cholesky factorisation stopped at that pivot. Its solutions are then NaN.
  virtual bool has_broken_down() const = 0;
  // By least squares, for QR.
  virtual void solve(const Memory& memory, const void* b, void* x) const = 0;

  // For LU: row i of the product is row p[i] of A. L comes without its diagonal.
  virtual void store_pivots(const Memory& memory, int* p, int* q) const = 0;
  virtual int64_t count(bool of_upper) const = 0;
  virtual void store(const Memory& memory, bool is_upper, SparseMatrix to) const = 0;
};

}  // namespace anywarp::libraries::sparse
