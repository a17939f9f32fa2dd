// Products of two sparse matrices (SpGEMM). The program learns the result's size between the steps.
#include "libraries/cusparse/call.hpp"
#include "libraries/sparse/columns.hpp"

namespace anywarp::libraries::sparse {

struct SparseProduct {
  std::vector<Entry> entries;
  std::vector<AnyNumber> values;  // By slot.
};

}  // namespace anywarp::libraries::sparse

struct cusparseSpGEMMDescr {
  int64_t terms = 0;
  std::shared_ptr<const anywarp::libraries::sparse::SparseProduct> product;
};

namespace anywarp::libraries::sparse {
namespace {

struct SparseFactors {
  SparseMatrix a, b, c;

  SparseFactors(cusparseOperation_t of_a, cusparseOperation_t of_b, cusparseConstSpMatDescr_t left,
                cusparseConstSpMatDescr_t right, cusparseSpMatDescr_t result, cusparseSpGEMMAlg_t algorithm,
                cusparseSpGEMMDescr_t plan)
      : a(required(left, "A")), b(required(right, "B")), c(required(result, "C")) {
    required(plan, "the plan");
    a.may_end_early = b.may_end_early = true;  // As in NVIDIA's own examples.
    require_one_of(algorithm, 0, CUSPARSE_SPGEMM_ALG3, "cusparseSpGEMMAlg_t");
    for (const cusparseOperation_t operation : {of_a, of_b}) {
      require_operation(operation, a.type);
      if (operation != CUSPARSE_OPERATION_NON_TRANSPOSE) fail(not_supported, "neither factor may be transposed");
    }
    for (const SparseMatrix& matrix : {a, b, c}) require_format(matrix, {CUSPARSE_FORMAT_CSR});
    if (a.base != b.base || a.base != c.base) fail(not_supported, "the matrices' indices must have one base");
    require_shape(b, a.columns, b.columns, "B");
    require_shape(c, a.rows, b.columns, "C");
    const bool is_short = a.type == CUDA_R_16F || a.type == CUDA_R_16BF;
    require_types(a.type == b.type && a.type == c.type && (is_short || is_blas_type(a.type)), {a.type, b.type, c.type});
  }

  int64_t count_terms(const Memory& memory) const {
    std::vector<int64_t> in_row(b.rows);
    int64_t terms = 0;
    for (const Entry& entry : b.entries(memory)) ++in_row[entry.row];
    for (const Entry& entry : a.entries(memory)) terms += in_row[entry.column];
    return terms;
  }

  SparseProduct multiply(const Memory& memory, bool has_values) const {
    return with_doubles(a.type, [&]<class T>(T) {
      const auto load = [&](const SparseMatrix& matrix) {
        if (!has_values) return by_columns<T>(matrix.rows, matrix.columns, matrix.entries(memory), nullptr);
        Elements<T> values(memory, matrix.value_array(), Use::read);
        return by_columns<T>(matrix.rows, matrix.columns, matrix.entries(memory), values.data());
      };
      const Columns<T> product = owned(CS(T, multiply)(load(a).get(), load(b).get()), CS(T, spfree));
      const T* const values = reinterpret_cast<T*>(product->x);
      return SparseProduct{entries_of(*product), {values, values + product->p[product->n]}};
    });
  }

  // With a beta, C must have had the product's pattern.
  void store_values(const Memory& memory, const SparseProduct& product, AnyNumber alpha, AnyNumber beta) const {
    if (std::ssize(product.entries) != c.stored)
      fail(invalid_value, "the pattern of A or B has changed since C was sized");
    with_doubles(c.type, [&]<class T>(T) {
      Elements<T> out(memory, c.value_array(), use_with(beta));
      for (int64_t at = 0; at < c.stored; ++at)
        out(at, 0) = as<T>(alpha) * as<T>(product.values[product.entries[at].slot]) +
                     (beta == 0.0 ? T{} : as<T>(beta) * out(at, 0));
      out.store();
    });
  }
};

// Each step is called twice: without a buffer, it only gives that buffer's size.
bool has_buffer(size_t* bytes, const void* buffer) {
  if (!buffer) Call::take_buffer(bytes);
  return buffer != nullptr;
}

void size_result(Call call, const SparseFactors& factors, bool has_values, cusparseSpMatDescr& c,
                 cusparseSpGEMMDescr& plan) {
  call.await([&](const Memory& memory) {
    plan.product = std::make_shared<SparseProduct>(factors.multiply(memory, has_values));
  });
  c.stored = std::ssize(plan.product->entries);
}

std::shared_ptr<const SparseProduct> computed(cusparseSpGEMMDescr_t plan, const SparseMatrix& c) {
  if (!plan->product) fail(invalid_value, "the step that sizes C has not been made");
  if (!c.outer.data || (c.stored != 0 && (!c.inner.data || !c.values)))
    fail(invalid_value, "C lacks its arrays: call cusparseCsrSetPointers");
  return plan->product;
}

#define PATTERN_STEP                                                                          \
  Call call, cusparseOperation_t of_a, cusparseOperation_t of_b, cusparseConstSpMatDescr_t a, \
      cusparseConstSpMatDescr_t b, cusparseSpMatDescr_t c, cusparseSpGEMMAlg_t algorithm, cusparseSpGEMMDescr_t plan
#define NUMERIC_STEP                                                                                                  \
  [[maybe_unused]] Call call, cusparseOperation_t of_a, cusparseOperation_t of_b, [[maybe_unused]] const void *alpha, \
      cusparseConstSpMatDescr_t a, cusparseConstSpMatDescr_t b, [[maybe_unused]] const void *beta,                    \
      cusparseSpMatDescr_t c, cudaDataType compute, cusparseSpGEMMAlg_t algorithm, cusparseSpGEMMDescr_t plan
#define FACTORS SparseFactors(of_a, of_b, a, b, c, algorithm, plan)

SparseFactors in_type(const SparseFactors& factors, cudaDataType compute) {
  require_types(compute == factors.c.type, {factors.c.type, compute});
  return factors;
}

void estimate_pattern(PATTERN_STEP, size_t* bytes, void* buffer) {
  const SparseFactors factors = FACTORS;
  if (has_buffer(bytes, buffer)) call.await([&](const Memory& memory) { plan->terms = factors.count_terms(memory); });
}

void estimate_work(NUMERIC_STEP, size_t* bytes, void* buffer) {
  in_type(FACTORS, compute);
  estimate_pattern(call, of_a, of_b, a, b, c, algorithm, plan, bytes, buffer);
}

void estimate_memory(NUMERIC_STEP, float fraction, size_t* bytes, void* buffer, size_t* compute_bytes) {
  in_type(FACTORS, compute);
  if (algorithm == CUSPARSE_SPGEMM_ALG3 && !(fraction > 0 && fraction <= 1))
    fail(invalid_value, "the chunk's fraction is {}, but must be above 0 and at most 1", fraction);
  if (has_buffer(bytes, buffer)) Call::take_buffer(compute_bytes);
}

void compute_product(NUMERIC_STEP, size_t* bytes, void* buffer) {
  const SparseFactors factors = in_type(FACTORS, compute);
  if (has_buffer(bytes, buffer)) size_result(call, factors, true, *c, *plan);
}

template <bool Reuses>
void store_product(NUMERIC_STEP) {
  const SparseFactors factors = in_type(FACTORS, compute);
  call.enqueue([factors, product = computed(plan, *c), scale = call.factor_at(alpha, compute, "alpha"),
                keep = call.factor_at(beta, compute, "beta")](const Memory& memory) {
    if (Reuses)
      return factors.store_values(memory, factors.multiply(memory, true), scale.value(memory), keep.value(memory));
    factors.c.store_pattern(memory, product->entries);
    factors.store_values(memory, *product, scale.value(memory), keep.value(memory));
  });
}

void count_pattern(PATTERN_STEP, size_t* bytes2, void* buffer2, size_t* bytes3, void* buffer3, size_t* bytes4,
                   void* buffer4) {
  const SparseFactors factors = FACTORS;
  if (has_buffer(bytes2, buffer2) + has_buffer(bytes3, buffer3) + has_buffer(bytes4, buffer4) == 3)
    size_result(call, factors, false, *c, *plan);
}

void copy_pattern(PATTERN_STEP, size_t* bytes, void* buffer) {
  const SparseMatrix result = FACTORS.c;
  if (!has_buffer(bytes, buffer)) return;
  call.enqueue([result, product = computed(plan, result)](const Memory& memory) {
    result.store_pattern(memory, product->entries);
  });
}

void get_terms(cusparseSpGEMMDescr_t plan, int64_t* count) {
  required(count, "the result") = required(plan, "the plan").terms;
}

}  // namespace

ENTRY(SpGEMM_createDescr, 0, create<cusparseSpGEMMDescr>)
ENTRY(SpGEMM_destroyDescr, 0, destroy<cusparseSpGEMMDescr>)
ENTRY(SpGEMM_getNumProducts, 1, get_terms)
ENTRY(SpGEMM_workEstimation, 12, estimate_work)
ENTRY(SpGEMM_estimateMemory, 14, estimate_memory)
ENTRY(SpGEMM_compute, 12, compute_product)
ENTRY(SpGEMM_copy, 10, store_product<false>)
ENTRY(SpGEMMreuse_workEstimation, 9, estimate_pattern)
ENTRY(SpGEMMreuse_nnz, 13, count_pattern)
ENTRY(SpGEMMreuse_copy, 9, copy_pattern)
ENTRY(SpGEMMreuse_compute, 10, store_product<true>)

}  // namespace anywarp::libraries::sparse
