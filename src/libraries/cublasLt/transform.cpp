// C = alpha op(A) + beta op(B), between any orders.
#include "libraries/cublasLt/operand.hpp"

namespace anywarp::libraries {
namespace {

struct Term {
  Operand operand;
  Factor scale;

  // With a factor of 0 the matrix is not read.
  template <class T>
  void add_to(const Memory& memory, int index, std::vector<T>& sum) const {
    const T by = as<T>(scale.value(memory));
    if (by == T{}) return;
    View<T> view(memory, operand, index, Use::read);
    auto next = sum.begin();
    for (int column = 0; column < operand.columns(); ++column) {
      for (int row = 0; row < operand.rows(); ++row)
        *next++ += by * (view.conjugated ? conjugate(view.at(row, column)) : view.at(row, column));
    }
  }
};

void require_types(cudaDataType in, cudaDataType out, cudaDataType scale) {
  const auto is_integer = [](cudaDataType type) { return type == CUDA_R_8I || type == CUDA_R_32I; };
  const auto is_short = [](cudaDataType type) { return type == CUDA_R_16F || type == CUDA_R_16BF; };
  for (const cudaDataType type : {in, out, scale}) element_size(type);
  if (in == out && ((scale == in && in != CUDA_R_8I) || (is_integer(in) && scale == CUDA_R_32I))) return;
  if (scale == CUDA_R_32F) {
    if (in == out ? is_integer(in) || is_short(in) : (is_short(in) && out == scale) || (in == scale && is_short(out)))
      return;
  }
  fail(CUBLAS_STATUS_NOT_SUPPORTED, "scale type {} does not go with the data types {} (input) and {} (C){}",
       static_cast<int>(scale), static_cast<int>(in), static_cast<int>(out),
       is_short(scale) || scale == CUDA_R_8I ? ", which a GPU does not test: its result is undefined" : "");
}

// Integers are cut off as by a cast, where a product would round and saturate.
template <class T>
T cast_to(cudaDataType type, T value) {
  if constexpr (!is_complex<T>) {
    if (type == CUDA_R_32I) return static_cast<T>(std::clamp<double>(std::trunc(value), INT_MIN, INT_MAX));
    if (type == CUDA_R_8I)
      return static_cast<int8_t>(static_cast<int32_t>(std::fmin(std::fmax(value, double{INT_MIN}), double{INT_MAX})));
  }
  return value;
}

}  // namespace

extern "C" cublasStatus_t cublasLtMatrixTransform(cublasLtHandle_t handle, cublasLtMatrixTransformDesc_t transform,
                                                  const void* alpha, const void* a, cublasLtMatrixLayout_t a_layout,
                                                  const void* beta, const void* b, cublasLtMatrixLayout_t b_layout,
                                                  void* c, cublasLtMatrixLayout_t c_layout, cudaStream_t stream) {
  return blas_call(__func__, [&] {
    required(reinterpret_cast<char*>(handle), "the handle", CUBLAS_STATUS_NOT_INITIALIZED);
    const TransformDescription description = opened(transform);
    require_choice(description.pointer_mode, CUBLASLT_POINTER_MODE_DEVICE, "pointer mode");
    const Operand result(c, c_layout, CUBLAS_OP_N, "C");
    element_size(result.stored.type);
    const bool on_device = description.pointer_mode == CUBLASLT_POINTER_MODE_DEVICE;
    std::vector<Term> terms;
    const auto add_term = [&](const void* scale, const void* data, cublasLtMatrixLayout_t layout,
                              cublasOperation_t operation, const char* name) {
      if (!data && (!layout || Factor(scale, description.scale, on_device, "a factor").may_be_zero())) return;
      required(static_cast<const char*>(data), name);
      const Operand operand(data, layout, operation, name);
      if (!Factor(scale, description.scale, on_device, "a factor").is_known_as(0))
        require_types(operand.stored.type, result.stored.type, description.scale);
      if (operand.rows() != result.rows() || operand.columns() != result.columns() || operand.count != result.count) {
        fail(CUBLAS_STATUS_INVALID_VALUE, "op({}) is {} of {}x{}, but C is {} of {}x{}", name, operand.count,
             operand.rows(), operand.columns(), result.count, result.rows(), result.columns());
      }
      terms.push_back({operand, {scale, description.scale, on_device, "a factor"}});
    };
    add_term(alpha, a, a_layout, description.transa, "A");
    add_term(beta, b, b_layout, description.transb, "B");
    enqueue(stream, [=](const Memory& memory) {
      with_arithmetic(description.scale, [&]<class T>(T) {
        for (int i = 0; i < result.count; ++i) {
          std::vector<T> sum(static_cast<size_t>(result.rows()) * result.columns());
          for (const Term& term : terms) term.add_to(memory, i, sum);
          View<T> view(memory, result, i, Use::write);
          auto next = sum.begin();
          for (int column = 0; column < result.columns(); ++column) {
            for (int row = 0; row < result.rows(); ++row) view.at(row, column) = cast_to(result.stored.type, *next++);
          }
          view.store();
        }
      });
    });
  });
}

}  // namespace anywarp::libraries
