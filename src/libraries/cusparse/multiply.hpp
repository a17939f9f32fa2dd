// The arithmetic of SpMV, SpMM and SDDMM, which is Eigen's.
#pragma once

#include "libraries/cusparse/call.hpp"

namespace anywarp::libraries::sparse {

// C = alpha op(A) B + beta C, for one of a batch. `b` has had its operation applied.
struct Product {
  SparseMatrix a;
  cusparseOperation_t operation;
  DenseMatrix b, c;

  void run(const Memory& memory, int index, cudaDataType compute, AnyNumber alpha, AnyNumber beta) const;
};

// C = alpha A B + beta C, at the places of C's entries.
struct SampledProduct {
  DenseMatrix a, b;
  SparseMatrix c;

  void require_aligned_batches() const;
  void run(const Memory& memory, int index, cudaDataType compute, AnyNumber alpha, AnyNumber beta) const;
};

}  // namespace anywarp::libraries::sparse
