// cuSPARSE's handle and descriptors, and what every routine does with them.
#pragma once

#include "libraries/sparse/matrix.hpp"

struct cusparseContext {
  cudaStream_t stream = nullptr;
  cusparsePointerMode_t pointer_mode = CUSPARSE_POINTER_MODE_HOST;
};

namespace anywarp::libraries::sparse {

constexpr int not_supported = CUSPARSE_STATUS_NOT_SUPPORTED;

struct DenseMatrix {
  int64_t rows, columns, stride;
  const void* values;
  cudaDataType type;
  cusparseOrder_t order = CUSPARSE_ORDER_COL;
  int batch = 1;
  int64_t batch_step = 0;
  bool is_conjugated = false;

  Matrix stored(int index) const {
    const Extent extent = order == CUSPARSE_ORDER_ROW ? Extent{columns, rows, stride} : Extent{rows, columns, stride};
    return Matrix{values, type, extent}.advanced(batch > 1 ? index * batch_step : 0);
  }

  DenseMatrix after(cusparseOperation_t operation) const;
};

template <class T>
class DenseElements : public Elements<T> {
 public:
  DenseElements(const Memory& memory, const DenseMatrix& matrix, Use use, int index = 0)
      : Elements<T>(memory, matrix.stored(index), use),
        first_(this->data()),
        down_(matrix.order == CUSPARSE_ORDER_ROW ? this->stride() : 1),
        across_(matrix.order == CUSPARSE_ORDER_ROW ? 1 : this->stride()),
        is_conjugated_(matrix.is_conjugated) {}

  T& at(int64_t row, int64_t column) const { return first_[row * down_ + column * across_]; }
  T value(int64_t row, int64_t column) const { return is_conjugated_ ? conjugate(at(row, column)) : at(row, column); }

 private:
  T* first_;
  int64_t down_, across_;
  bool is_conjugated_;
};

// One call of a routine, which checks its arguments and then hands over its work.
struct Call {
  cusparseContext& context;

  Call(cusparseHandle_t handle) : context(required(handle, "the handle")) {}

  bool has_device_factors() const { return context.pointer_mode == CUSPARSE_POINTER_MODE_DEVICE; }
  Factor factor_at(const void* pointer, cudaDataType type, const char* name) const {
    return {pointer, type, has_device_factors(), name, invalid_value};
  }

  void enqueue(Work work) const { libraries::enqueue(context.stream, std::move(work)); }
  void await(Work work) const { libraries::await(context.stream, std::move(work)); }

  // For work that gives one number. In host pointer mode this waits for it, unless it is captured.
  void compute(void* result, cudaDataType type, const std::function<AnyNumber(const Memory&)>& work) const;

  // The last argument of an operation's steps. Here no step needs a buffer, but a GPU's does: so one is asked for.
  static void take_buffer(size_t* bytes) { required(bytes, "the buffer's size") = buffer_bytes; }
  static void take_buffer(const void* buffer) { required(static_cast<const char*>(buffer), "the buffer"); }

  // Gives the size, or runs the work.
  void finish(size_t* bytes, const Work&) const { take_buffer(bytes); }
  void finish(void* buffer, Work work) const {
    take_buffer(buffer);
    enqueue(std::move(work));
  }

  static constexpr size_t buffer_bytes = 128;
};

void require_operation(cusparseOperation_t operation, cudaDataType type);
void require_shape(const auto& matrix, int64_t rows, int64_t columns, const char* name) {
  if (matrix.rows != rows || matrix.columns != columns)
    fail(invalid_value, "{} is {} by {}, but must be {} by {}", name, matrix.rows, matrix.columns, rows, columns);
}

bool is_blas_type(cudaDataType type);
void require_types(bool are_supported, std::initializer_list<cudaDataType> types);
void require_format(const SparseMatrix& matrix, std::initializer_list<cusparseFormat_t> formats);

cusparseStatus_t enter(const char* function, auto routine, auto... arguments) {
  return library_call<CUSPARSE_STATUS_ALLOC_FAILED, CUSPARSE_STATUS_EXECUTION_FAILED>(function,
                                                                                      [&] { routine(arguments...); });
}

#define ENTRY(name, ...) FORWARD(enter, cusparse##name, __VA_ARGS__)

}  // namespace anywarp::libraries::sparse

// A sparse vector is a COO matrix of one column, without its columns.
struct cusparseSpVecDescr : anywarp::libraries::sparse::SparseMatrix {};
struct cusparseSpMatDescr : anywarp::libraries::sparse::SparseMatrix {};
struct cusparseDnVecDescr : anywarp::libraries::sparse::DenseMatrix {};
struct cusparseDnMatDescr : anywarp::libraries::sparse::DenseMatrix {};
