// What cuSPARSE and cuSOLVER ask of their arguments. Their statuses for these failures have the same numbers.
#pragma once

#include <cusparse.h>

#include "libraries/common/call.hpp"
#include "libraries/common/entry.hpp"
#include "libraries/matrix/cblas.hpp"
#include "libraries/matrix/typed.hpp"

struct cusparseMatDescr {
  cusparseMatrixType_t type = CUSPARSE_MATRIX_TYPE_GENERAL;
  cusparseFillMode_t half = CUSPARSE_FILL_MODE_LOWER;
  cusparseDiagType_t diagonal = CUSPARSE_DIAG_TYPE_NON_UNIT;
  cusparseIndexBase_t base = CUSPARSE_INDEX_BASE_ZERO;
};

namespace anywarp::libraries::sparse {

constexpr int invalid_value = CUSPARSE_STATUS_INVALID_VALUE;

template <class T>
T& required(T* pointer, const char* name) {
  if (!pointer) fail(invalid_value, "{} is null", name);
  return *pointer;
}

inline void require_at_least(int64_t value, int64_t least, const char* name) {
  if (value < least) fail(invalid_value, "{} is {}, but must be at least {}", name, value, least);
}

inline void require_one_of(int value, int first, int last, const char* type) {
  if (value < first || value > last) fail(invalid_value, "{} is not a valid {}", value, type);
}

// The base of its indices.
inline cusparseIndexBase_t require_general(const cusparseMatDescr* kind) {
  if (required(kind, "the descriptor").type != CUSPARSE_MATRIX_TYPE_GENERAL)
    fail(CUSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED, "the descriptor's type must be CUSPARSE_MATRIX_TYPE_GENERAL");
  return kind->base;
}

template <class Object>
void create(Object** result) {
  required(result, "the result") = new Object{};
}

template <class Object>
void destroy(Object* object) {
  delete object;
}

// `version` has three digits for its patch level and minor number together, as 12603 is 12.6.3.
inline int version_part(int version, libraryPropertyType part) {
  require_one_of(part, MAJOR_VERSION, PATCH_LEVEL, "libraryPropertyType");
  return part == MAJOR_VERSION ? version / 1000 : part == MINOR_VERSION ? version / 100 % 10 : version % 100;
}

// Starts the device, and gives OpenBLAS as many threads as that has.
inline void start_library() {
  if (cudaFree(nullptr) != cudaSuccess) fail(CUSPARSE_STATUS_NOT_INITIALIZED, "the device is not usable");
  openblas_set_num_threads(thread_limit());
}

}  // namespace anywarp::libraries::sparse
