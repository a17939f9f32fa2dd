// The general matrix product in all its forms: typed or Ex, single, batched or in groups.
#include "libraries/cublas/empty_products.hpp"
#include "libraries/cublas/entry.hpp"
#include "libraries/matrix/tensor_cores.hpp"

namespace anywarp::libraries {
namespace {

struct Shape {
  cublasOperation_t transa, transb;
  int m, n, k;
};

template <class T>
void multiply(const Memory& memory, Shape shape, AnyNumber alpha, const Matrix& a, const Matrix& b, AnyNumber beta,
              const Matrix& c) {
  Elements<T> result(memory, c, use_with(beta));
  Elements<T> left(memory, a, Use::read), right(memory, b, Use::read);
  const Sums<T> sums{result.data(), Storage::whole(shape.m, shape.n, result.stride()), shape.k != 0};
  sums.update(as<T>(alpha), as<T>(beta), [&](T scale, T keep) {
    BLAS(T, gemm)(CblasColMajor, to_cblas(shape.transa), to_cblas(shape.transb), shape.m, shape.n, shape.k,
                  factor(scale), left.data(), left.stride(), right.data(), right.stride(), factor(keep), result.data(),
                  result.stride());
  });
  result.store();
}

void multiply_narrowly(Precision precision, const Memory& memory, Shape shape, AnyNumber alpha, const Matrix& a,
                       const Matrix& b, AnyNumber beta, const Matrix& c) {
  Elements<float> left(memory, a, Use::read), right(memory, b, Use::read), result(memory, c, use_with(beta));
  multiply_on_tensor_cores(precision, {shape.m,
                                       shape.n,
                                       shape.k,
                                       as<float>(alpha),
                                       {left.data(), left.stride(), shape.transa != CUBLAS_OP_N},
                                       {right.data(), right.stride(), shape.transb != CUBLAS_OP_N},
                                       as<float>(beta),
                                       {result.data(), result.stride(), false}});
  result.store();
}

void require_whole_words(const Batch& batch, int count, const char* name) {
  if ((reinterpret_cast<intptr_t>(batch.data) | batch.stride | (count > 1 ? batch.step : 0)) % 4 != 0)
    fail(CUBLAS_STATUS_NOT_SUPPORTED, "{} has 8-bit elements, so its address and strides must be multiples of 4", name);
}

// The sums are exact as doubles, but their multiples need not be. Those wrap around, as in 32 bits.
void multiply_integers(const Memory& memory, Shape shape, AnyNumber alpha, const Matrix& a, const Matrix& b,
                       AnyNumber beta, const Matrix& c) {
  Elements<double> result(memory, c, use_with(beta));
  std::vector<double> sums(static_cast<size_t>(shape.m) * shape.n);
  if (alpha != 0.0) {
    Elements<double> left(memory, a, Use::read), right(memory, b, Use::read);
    cblas_dgemm(CblasColMajor, to_cblas(shape.transa), to_cblas(shape.transb), shape.m, shape.n, shape.k, 1,
                left.data(), std::max(left.stride(), 1), right.data(), std::max(right.stride(), 1), 0, sums.data(),
                shape.m);
  }
  const auto bits = [](double value) { return static_cast<uint32_t>(static_cast<int64_t>(value)); };
  for (int64_t column = 0; column < shape.n; ++column) {
    for (int row = 0; row < shape.m; ++row)
      result(row, column) =
          bits(alpha.real()) * bits(sums[column * shape.m + row]) + bits(beta.real()) * bits(result(row, column));
  }
  result.store();
}

// Blocks of one matrix may interleave without sharing an element.
bool overlap(const Matrix& one, const Matrix& other) {
  if (one.extent.rows == 0 || one.extent.columns == 0) return false;
  if (one.type != other.type || one.extent.stride != other.extent.stride) return one.data == other.data;
  const auto& [first, second] = std::less{}(one.data, other.data) ? std::tie(one, other) : std::tie(other, one);
  const auto bytes = static_cast<const char*>(second.data) - static_cast<const char*>(first.data);
  const auto [column, row] = std::div(bytes / static_cast<int64_t>(element_size(one.type)), first.extent.stride);
  const bool wraps = row + second.extent.rows > first.extent.stride;
  return (row < first.extent.rows && column < first.extent.columns) || (wraps && column + 1 < first.extent.columns);
}

using Products = std::function<void(const Memory&)>;

Products products(Call call, Shape shape, const void* alpha, Batch a, Batch b, const void* beta, Batch c, int count,
                  cublasComputeType_t compute) {
  require_size(count, "the batch count");
  const Extent in_a = stored_extent(shape.transa, shape.m, shape.k, a.stride, "A");
  const Extent in_b = stored_extent(shape.transb, shape.k, shape.n, b.stride, "B");
  const Extent in_c = stored_extent(CUBLAS_OP_N, shape.m, shape.n, c.stride, "C");
  const cudaDataType factors = factor_type(compute, a.type, b.type, c.type);
  if (factors == CUDA_R_32I) {
    require_whole_words(a, count, "A");
    require_whole_words(b, count, "B");
    if (shape.transa != CUBLAS_OP_N && shape.transb != CUBLAS_OP_N && (shape.m | shape.n | shape.k | c.stride) % 4 != 0)
      fail(CUBLAS_STATUS_NOT_SUPPORTED, "with two transposed 8-bit operands, m, n, k and ldc must be multiples of 4");
  }
  const auto multiplier =
      factors == CUDA_R_32I ? multiply_integers : with_arithmetic(factors, []<class T>(T) { return &multiply<T>; });
  if (compute == CUBLAS_COMPUTE_32F &&
      (call.context.math_mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) == CUBLAS_TF32_TENSOR_OP_MATH)
    compute = CUBLAS_COMPUTE_32F_FAST_TF32;
  const std::optional<Precision> precision = tensor_core_precision(compute, a.type, shape.m, shape.n);
  const Factor scale = call.factor_at(alpha, factors, "alpha"), keep = call.factor_at(beta, factors, "beta");
  if (shape.m == 0 || shape.n == 0 || changes_nothing(scale, keep, shape.k != 0)) return [](const Memory&) {};
  // A GPU has a kernel that only scales C, and takes it in these cases.
  const bool is_complex = c.type == CUDA_C_32F || c.type == CUDA_C_64F;
  const bool mixes_halves = a.type == CUDA_R_16F && factors == CUDA_R_32F;
  const bool only_scales = shape.k == 0 ? !(c.is_list && is_complex)
                                        : scale.is_known_as(0) && !c.is_list && (!mixes_halves || keep.is_known_as(0));
  if (only_scales) shape.k = 0;
  return [=, function = current_function()](const Memory& memory) {
    for (int i = 0; i < count; ++i) {
      const Matrix left = a.at(memory, i, only_scales ? Extent{0} : in_a),
                   right = b.at(memory, i, only_scales ? Extent{0} : in_b), result = c.at(memory, i, in_c);
      const AnyNumber weight = only_scales ? 0 : scale.value(memory);
      if (weight != 0.0 && (overlap(left, result) || overlap(right, result)))
        warn(function, "C overlaps A or B, so the result is undefined and may not be a GPU's");
      if (weight == 0.0 && !only_scales) warn_if_spreading(function, memory, {left, right});
      if (precision && shape.k != 0) {
        multiply_narrowly(*precision, memory, shape, weight, left, right, keep.value(memory), result);
      } else {
        multiplier(memory, shape, weight, left, right, keep.value(memory), result);
      }
    }
  };
}

// All give the same result here.
void require_algorithm(cublasGemmAlgo_t algorithm) {
  if (const int number = algorithm; (number < -1 || number > 23) && (number < 99 || number > 115))
    fail(CUBLAS_STATUS_INVALID_VALUE, "{} is not a cublasGemmAlgo_t", number);
}

#define SHAPE_PARAMETERS cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k

void gemm_strided_ex(Call call, SHAPE_PARAMETERS, const void* alpha, const void* a, cudaDataType a_type, int lda,
                     long long a_step, const void* b, cudaDataType b_type, int ldb, long long b_step, const void* beta,
                     void* c, cudaDataType c_type, int ldc, long long c_step, int count, cublasComputeType_t compute,
                     cublasGemmAlgo_t algorithm) {
  require_algorithm(algorithm);
  call.enqueue(products(call, {transa, transb, m, n, k}, alpha, {a, a_type, lda, a_step}, {b, b_type, ldb, b_step},
                        beta, {c, c_type, ldc, c_step}, count, compute));
}

void gemm_batched_ex(Call call, SHAPE_PARAMETERS, const void* alpha, const void* a, cudaDataType a_type, int lda,
                     const void* b, cudaDataType b_type, int ldb, const void* beta, const void* c, cudaDataType c_type,
                     int ldc, int count, cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
  require_algorithm(algorithm);
  call.enqueue(products(call, {transa, transb, m, n, k}, alpha, listed(a, a_type, lda), listed(b, b_type, ldb), beta,
                        listed(c, c_type, ldc), count, compute));
}

void gemm_ex(Call call, SHAPE_PARAMETERS, const void* alpha, const void* a, cudaDataType a_type, int lda, const void* b,
             cudaDataType b_type, int ldb, const void* beta, void* c, cudaDataType c_type, int ldc,
             cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
  require_algorithm(algorithm);
  call.enqueue(products(call, {transa, transb, m, n, k}, alpha, {a, a_type, lda}, {b, b_type, ldb}, beta,
                        {c, c_type, ldc}, 1, compute));
}

template <class T>
void gemm_single_ex(Call call, SHAPE_PARAMETERS, const T* alpha, const void* a, cudaDataType a_type, int lda,
                    const void* b, cudaDataType b_type, int ldb, const T* beta, void* c, cudaDataType c_type, int ldc) {
  if (factor_type(CUBLAS_COMPUTE_32F, a_type, b_type, c_type) != type_of<T>)
    fail(CUBLAS_STATUS_NOT_SUPPORTED, "the matrices and the factors must all be real or all be complex");
  gemm_ex(call, transa, transb, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc,
          CUBLAS_COMPUTE_32F, {});
}

// Everything but the lists of matrices is in host memory, with one entry for each group.
template <class Int>
void gemm_grouped_ex(Call call, const cublasOperation_t* transa, const cublasOperation_t* transb, const Int* m,
                     const Int* n, const Int* k, const void* alpha, const void* a, cudaDataType a_type, const Int* lda,
                     const void* b, cudaDataType b_type, const Int* ldb, const void* beta, const void* c,
                     cudaDataType c_type, const Int* ldc, int groups, const Int* counts, cublasComputeType_t compute) {
  require_size(groups, "the group count");
  if (groups == 0) return;
  if (call.has_device_factors()) fail(CUBLAS_STATUS_NOT_SUPPORTED, "groups need CUBLAS_POINTER_MODE_HOST");
  for (const void* array :
       std::initializer_list<const void*>{transa, transb, m, n, k, alpha, lda, ldb, beta, ldc, counts})
    on_host(static_cast<const char*>(array), "each array that describes the groups");
  const size_t factor_size = element_size(factor_type(compute, a_type, b_type, c_type));
  std::vector<Products> work;
  for (int64_t group = 0, done = 0; group < groups; done += counts[group++]) {
    const auto size = [&](const Int* sizes) { return narrowed_size(sizes[group]); };
    const auto rest = [&](const void* list) { return static_cast<const char*>(list) + done * sizeof(void*); };
    const auto own = [&](const void* factors) { return static_cast<const char*>(factors) + group * factor_size; };
    work.push_back(products(call, {transa[group], transb[group], size(m), size(n), size(k)}, own(alpha),
                            listed(rest(a), a_type, size(lda)), listed(rest(b), b_type, size(ldb)), own(beta),
                            listed(rest(c), c_type, size(ldc)), size(counts), compute));
  }
  call.enqueue([=](const Memory& memory) {
    for (const Products& group : work) group(memory);
  });
}

template <class T>
constexpr cublasComputeType_t compute_type_of =
    type_of<T> == CUDA_R_16F                               ? CUBLAS_COMPUTE_16F
    : type_of<T> == CUDA_R_32F || type_of<T> == CUDA_C_32F ? CUBLAS_COMPUTE_32F
                                                           : CUBLAS_COMPUTE_64F;

template <class T>
void gemm(Call call, SHAPE_PARAMETERS, const T* alpha, const T* a, int lda, const T* b, int ldb, const T* beta, T* c,
          int ldc) {
  gemm_ex(call, transa, transb, m, n, k, alpha, a, type_of<T>, lda, b, type_of<T>, ldb, beta, c, type_of<T>, ldc,
          compute_type_of<T>, {});
}

template <class T>
void gemm_batched(Call call, SHAPE_PARAMETERS, const T* alpha, const void* a, int lda, const void* b, int ldb,
                  const T* beta, const void* c, int ldc, int count) {
  gemm_batched_ex(call, transa, transb, m, n, k, alpha, a, type_of<T>, lda, b, type_of<T>, ldb, beta, c, type_of<T>,
                  ldc, count, compute_type_of<T>, {});
}

template <class T>
void gemm_strided(Call call, SHAPE_PARAMETERS, const T* alpha, const T* a, int lda, long long a_step, const T* b,
                  int ldb, long long b_step, const T* beta, T* c, int ldc, long long c_step, int count) {
  gemm_strided_ex(call, transa, transb, m, n, k, alpha, a, type_of<T>, lda, a_step, b, type_of<T>, ldb, b_step, beta, c,
                  type_of<T>, ldc, c_step, count, compute_type_of<T>, {});
}

template <class T, class Int>
void gemm_grouped(Call call, const cublasOperation_t* transa, const cublasOperation_t* transb, const Int* m,
                  const Int* n, const Int* k, const T* alpha, const void* a, const Int* lda, const void* b,
                  const Int* ldb, const T* beta, const void* c, const Int* ldc, int groups, const Int* counts) {
  gemm_grouped_ex(call, transa, transb, m, n, k, alpha, a, type_of<T>, lda, b, type_of<T>, ldb, beta, c, type_of<T>,
                  ldc, groups, counts, compute_type_of<T>);
}

}  // namespace

#define BATCHED_PRODUCTS(name, T)             \
  ROUTINE(name##Batched, 14, gemm_batched<T>) \
  ROUTINE(name##StridedBatched, 17, gemm_strided<T>)
#define PRODUCTS(X, T) ROUTINE_V2(X##gemm, 13, gemm<T>) BATCHED_PRODUCTS(X##gemm, T)
EACH_TYPE(PRODUCTS)
ROUTINE(Hgemm, 13, gemm<__half>)
BATCHED_PRODUCTS(Hgemm, __half)
ROUTINE(SgemmGroupedBatched, 15, gemm_grouped<float, Index>)
ROUTINE(DgemmGroupedBatched, 15, gemm_grouped<double, Index>)

// Gauss's three multiplications only change the rounding.
ROUTINE(Cgemm3m, 13, gemm<cuComplex>)
ROUTINE(Zgemm3m, 13, gemm<cuDoubleComplex>)
BATCHED_PRODUCTS(Cgemm3m, cuComplex)
ROUTINE(Cgemm3mEx, 16, gemm_single_ex<cuComplex>)

ROUTINE(SgemmEx, 16, gemm_single_ex<float>)
ROUTINE(CgemmEx, 16, gemm_single_ex<cuComplex>)
ROUTINE(GemmEx, 18, gemm_ex)
ROUTINE(GemmBatchedEx, 19, gemm_batched_ex)
ROUTINE(GemmStridedBatchedEx, 22, gemm_strided_ex)
ROUTINE(GemmGroupedBatchedEx, 19, gemm_grouped_ex<Index>)

}  // namespace anywarp::libraries
