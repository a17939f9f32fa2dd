// Products of a sparse matrix and a dense one (SpMV, SpMM), and of two dense ones at a sparse one's places (SDDMM).
#include "libraries/cusparse/multiply.hpp"

namespace anywarp::libraries::sparse {
namespace {

// The last argument of the step that only checks the others.
struct Preprocessing {
  const void* buffer;
  Preprocessing(const void* pointer) : buffer(pointer) {}
};

void finish(Call, Preprocessing step, const Work&) { Call::take_buffer(step.buffer); }
void finish(Call call, auto* last, const Work& work) { call.finish(last, work); }

// Narrow inputs are summed in 32 bits, and give a result of those or of their own type.
bool are_product_types(cudaDataType in, cudaDataType other_in, cudaDataType out, cudaDataType compute) {
  if (in != other_in) return false;
  if (in == CUDA_R_8I) return out == compute && (out == CUDA_R_32I || out == CUDA_R_32F);
  if (in == CUDA_R_16F || in == CUDA_R_16BF) return compute == CUDA_R_32F && (out == in || out == compute);
  return is_blas_type(in) && out == in && compute == in;
}

bool widens_to_complex(cudaDataType in, cudaDataType other_in, cudaDataType out, cudaDataType compute) {
  return other_in == compute && out == compute &&
         (in == CUDA_R_32F ? compute == CUDA_C_32F : in == CUDA_R_64F && compute == CUDA_C_64F);
}

// By algorithm, after the default: the format that it is for. CSR's serve CSC too.
void require_algorithm(int algorithm, const SparseMatrix& a, std::initializer_list<int> formats) {
  const int format = a.is_by_columns() ? CUSPARSE_FORMAT_CSR : a.format;
  if (algorithm < 0 || algorithm > std::ssize(formats) || (algorithm != 0 && formats.begin()[algorithm - 1] != format))
    fail(invalid_value, "algorithm {} is not for a matrix of cusparseFormat_t {}", algorithm, int{a.format});
}

constexpr auto csr = CUSPARSE_FORMAT_CSR, csc = CUSPARSE_FORMAT_CSC, coo = CUSPARSE_FORMAT_COO,
               bsr = CUSPARSE_FORMAT_BSR, blocked_ell = CUSPARSE_FORMAT_BLOCKED_ELL,
               sliced_ell = CUSPARSE_FORMAT_SLICED_ELLPACK;

void require_batch(int count, int of_result, const char* name) {
  if (count != of_result)
    fail(invalid_value, "{} is a batch of {}, but the result is one of {}", name, count, of_result);
}

Work in_batches(Call call, const auto& product, const void* alpha, const void* beta, cudaDataType compute) {
  return [product, compute, scale = call.factor_at(alpha, compute, "alpha"),
          keep = call.factor_at(beta, compute, "beta")](const Memory& memory) {
    for (int i = 0; i < product.c.batch; ++i) product.run(memory, i, compute, scale.value(memory), keep.value(memory));
  };
}

Work multiplication(Call call, const Product& product, const void* alpha, const void* beta, cudaDataType compute) {
  const auto& [a, operation, b, c] = product;
  const bool transposes = operation != CUSPARSE_OPERATION_NON_TRANSPOSE;
  if (transposes && a.block_width > 1) fail(not_supported, "a matrix of blocks cannot be transposed");
  require_shape(b, transposes ? a.rows : a.columns, b.columns, "the dense factor");
  require_shape(c, transposes ? a.columns : a.rows, b.columns, "the result");
  require_batch(a.batch, c.batch, "A");
  require_batch(b.batch, c.batch, "B");
  return in_batches(call, product, alpha, beta, compute);
}

template <class Last>
void spmv(Call call, cusparseOperation_t operation, const void* alpha, cusparseConstSpMatDescr_t a,
          cusparseConstDnVecDescr_t x, const void* beta, cusparseDnVecDescr_t y, cudaDataType compute,
          cusparseSpMVAlg_t algorithm, Last last) {
  const Product product{required(a, "A"), operation, required(x, "x"), required(y, "y")};
  require_operation(operation, a->type);
  require_algorithm(algorithm, *a, {coo, csr, csr, coo, sliced_ell, bsr});
  require_format(*a, {csr, csc, coo, bsr, sliced_ell});
  const bool widens = widens_to_complex(a->type, x->type, y->type, compute) ||
                      (a->type == CUDA_R_32F && x->type == compute && y->type == compute && compute == CUDA_R_64F);
  require_types(widens || are_product_types(a->type, x->type, y->type, compute), {a->type, x->type, y->type, compute});
  finish(call, last, multiplication(call, product, alpha, beta, compute));
}

template <class Last>
void spmm(Call call, cusparseOperation_t of_a, cusparseOperation_t of_b, const void* alpha, cusparseConstSpMatDescr_t a,
          cusparseConstDnMatDescr_t b, const void* beta, cusparseDnMatDescr_t c, cudaDataType compute,
          cusparseSpMMAlg_t algorithm, Last last) {
  Product product{required(a, "A"), of_a, required(b, "B").after(of_b), required(c, "C")};
  // As a GPU's kernels do.
  product.a.reads_padding = a->format == blocked_ell;
  if (a->format == csr) product.a.outer.batch_step = 0;
  require_operation(of_a, a->type);
  require_algorithm(algorithm, *a,
                    {coo, coo, coo, csr, coo, csr, 0, 0, 0, 0, 0, a->is_by_columns() ? 0 : csr, blocked_ell, bsr});
  require_format(*a, {csr, csc, coo, bsr, blocked_ell});
  if (a->block_order != CUSPARSE_ORDER_ROW) fail(not_supported, "the blocks must be stored by rows");
  if (a->format == blocked_ell &&
      (a->inner.type != CUSPARSE_INDEX_32I || a->type == CUDA_C_32F || a->type == CUDA_C_64F))
    fail(not_supported, "a Blocked-ELL matrix must be real, with indices of 32 bits");
  const bool is_in_halves = a->format == blocked_ell && compute == CUDA_R_16F && c->type == compute;
  require_types(widens_to_complex(a->type, b->type, c->type, compute) ||
                    are_product_types(a->type, b->type, c->type, is_in_halves ? CUDA_R_32F : compute),
                {a->type, b->type, c->type, compute});
  finish(call, last, multiplication(call, product, alpha, beta, compute));
}

template <class Last>
void sddmm(Call call, cusparseOperation_t of_a, cusparseOperation_t of_b, const void* alpha,
           cusparseConstDnMatDescr_t a, cusparseConstDnMatDescr_t b, const void* beta, cusparseSpMatDescr_t c,
           cudaDataType compute, cusparseSDDMMAlg_t algorithm, Last last) {
  const DenseMatrix left = required(a, "A").after(of_a), right = required(b, "B").after(of_b);
  const SparseMatrix places = required(c, "C");
  require_one_of(algorithm, 0, 0, "cusparseSDDMMAlg_t");
  require_format(places, {csr, bsr});
  if (left.columns % places.block_width != 0) fail(not_supported, "k must be a multiple of the blocks' size");
  if (left.is_conjugated || right.is_conjugated)
    fail(not_supported, "a conjugate transpose is undefined here: a GPU may crash on it");
  const bool is_taken = a->type != CUDA_R_8I && (a->type != CUDA_R_16BF || c->format == bsr);
  require_types(is_taken && are_product_types(a->type, b->type, c->type, compute),
                {a->type, b->type, c->type, compute});
  require_shape(left, places.rows, left.columns, "op(A)");
  require_shape(right, left.columns, places.columns, "op(B)");
  require_batch(left.batch, places.batch, "A");
  require_batch(right.batch, places.batch, "B");
  finish(call, last, in_batches(call, SampledProduct{left, right, places}, alpha, beta, compute));
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): routine is a template.
#define PRODUCT_STEPS(Name, count, routine)               \
  ENTRY(Name##_bufferSize, count, routine<size_t*>)       \
  ENTRY(Name##_preprocess, count, routine<Preprocessing>) \
  ENTRY(Name, count, routine<void*>)
// NOLINTEND(bugprone-macro-parentheses)
PRODUCT_STEPS(SpMV, 9, spmv)
PRODUCT_STEPS(SpMM, 10, spmm)
PRODUCT_STEPS(SDDMM, 10, sddmm)

}  // namespace anywarp::libraries::sparse
