// Triangular systems (SpSV, SpSM). As on a GPU, the analysis copies the matrix, and the solution uses that copy.
#include <variant>

#include "libraries/cusparse/call.hpp"
#include "libraries/sparse/columns.hpp"

namespace anywarp::libraries::sparse {

// One half of op(A). CXSparse wants the diagonal first in a lower triangle's columns, and last in an upper one's.
class Triangle {
 public:
  Triangle(const SparseMatrix& a, cusparseOperation_t operation)
      : a_(a),
        operation_(operation),
        is_lower_((a.half == CUSPARSE_FILL_MODE_LOWER) == (operation == CUSPARSE_OPERATION_NON_TRANSPOSE)) {}

  void analyse(const Memory& memory) {
    entries_ = a_.entries(memory);
    if (operation_ != CUSPARSE_OPERATION_NON_TRANSPOSE) transpose(entries_);
    load(memory, a_.values);
  }

  void load(const Memory& memory, const void* values) {
    with_doubles(a_.type, [&]<class T>(T) {
      Elements<T> stored(memory, {values, a_.type, a_.value_array().extent}, Use::read);
      const bool is_unit = a_.diagonal == CUSPARSE_DIAG_TYPE_UNIT;
      std::vector<T> numbers(a_.rows, 1);  // A GPU does not divide by a pivot that is not stored.
      std::vector<Entry> kept;
      for (const auto& [row, column, slot] : entries_) {
        if (row == column && !is_unit) numbers[row] = operand(stored(slot, 0));
        if (is_lower_ ? row <= column : row >= column) continue;
        kept.push_back({row, column, std::ssize(numbers)});
        numbers.push_back(operand(stored(slot, 0)));
      }
      std::vector<Entry> diagonal;
      diagonal.reserve(a_.rows);
      for (int64_t row = 0; row < a_.rows; ++row) diagonal.push_back({row, row, row});
      kept.insert(is_lower_ ? kept.begin() : kept.end(), diagonal.begin(), diagonal.end());
      columns_ = by_columns(a_.rows, a_.rows, kept, numbers.data());
    });
  }

  void load_diagonal(const Memory& memory, const void* values) {
    with_doubles(a_.type, [&]<class T>(T) {
      Elements<T> diagonal(memory, {values, a_.type, {a_.rows, 1, a_.rows}}, Use::read);
      const auto& matrix = copy<T>();
      for (int64_t row = 0; row < a_.rows && a_.diagonal != CUSPARSE_DIAG_TYPE_UNIT; ++row)
        reinterpret_cast<T*>(matrix.x)[is_lower_ ? matrix.p[row] : matrix.p[row + 1] - 1] = operand(diagonal(row, 0));
    });
  }

  void solve(const Memory& memory, AnyNumber alpha, const DenseMatrix& b, const DenseMatrix& c) const {
    with_doubles(a_.type, [&]<class T>(T) {
      const DenseElements<T> in(memory, b, Use::read);
      std::vector<T> all(c.rows * c.columns);  // C may be B, in another order.
      for (int64_t column = 0; column < c.columns; ++column) {
        T* const line = all.data() + column * c.rows;
        for (int64_t row = 0; row < c.rows; ++row) line[row] = as<T>(alpha) * in.value(row, column);
        (is_lower_ ? CS(T, lsolve) : CS(T, usolve))(&copy<T>(), cs_values(line));
      }
      DenseElements<T> out(memory, c, Use::write);
      for (int64_t i = 0; i < std::ssize(all); ++i) out.at(i % c.rows, i / c.rows) = all[i];
      out.store();
    });
  }

  bool fits(const SparseMatrix& a, cusparseOperation_t operation) const {
    return a.rows == a_.rows && a.type == a_.type && operation == operation_;
  }

 private:
  template <class T>
  const Columns<T>::element_type& copy() const {
    const auto* const columns = std::get_if<Columns<T>>(&columns_);
    if (!columns || !*columns) fail(invalid_value, "the analysis was captured in a graph, which has not run");
    return **columns;
  }

  template <class T>
  T operand(T value) const {
    return operation_ == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE ? conjugate(value) : value;
  }

  SparseMatrix a_;
  cusparseOperation_t operation_;
  bool is_lower_;
  std::vector<Entry> entries_;
  std::variant<Columns<double>, Columns<std::complex<double>>> columns_;
};

struct TrianglePlan {
  std::shared_ptr<Triangle> triangle;
};

}  // namespace anywarp::libraries::sparse

struct cusparseSpSVDescr : anywarp::libraries::sparse::TrianglePlan {};
struct cusparseSpSMDescr : anywarp::libraries::sparse::TrianglePlan {};

namespace anywarp::libraries::sparse {
namespace {

std::shared_ptr<Triangle> analysed(const TrianglePlan* plan) {
  if (!required(plan, "the plan").triangle) fail(CUSPARSE_STATUS_NOT_INITIALIZED, "the plan has not been analysed");
  return plan->triangle;
}

// `last` is the size to give, the analysis's buffer, or nothing for the solution.
template <class... Last>
void solve_triangle(Call call, cusparseOperation_t of_a, cusparseOperation_t of_b, const void* alpha,
                    cusparseConstSpMatDescr_t a, const DenseMatrix* b, const DenseMatrix* c, cudaDataType compute,
                    int algorithm, TrianglePlan* plan, Last... last) {
  require_operation(of_a, required(a, "A").type);
  if (of_b == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE) fail(not_supported, "the right side cannot be conjugated");
  require_one_of(algorithm, 0, 0, "algorithm");
  required(plan, "the plan");
  require_format(*a, {CUSPARSE_FORMAT_CSR, CUSPARSE_FORMAT_COO, CUSPARSE_FORMAT_SLICED_ELLPACK});
  require_shape(*a, a->rows, a->rows, "A");
  require_types(is_blas_type(a->type), {a->type});
  if constexpr (sizeof...(last) == 0) {
    require_shape(required(c, "the result"), a->rows, c->columns, "the result");
    require_shape(required(b, "the right side").after(of_b), a->rows, c->columns, "the right side");
    require_types(a->type == compute && b->type == compute && c->type == compute, {a->type, b->type, c->type, compute});
    const std::shared_ptr<Triangle> triangle = analysed(plan);
    if (!triangle->fits(*a, of_a)) fail(invalid_value, "the plan was analysed for another matrix or operation");
    call.enqueue([triangle, scale = call.factor_at(alpha, compute, "alpha"), in = b->after(of_b),
                  out = *c](const Memory& memory) { triangle->solve(memory, scale.value(memory), in, out); });
  } else {
    const auto triangle = std::make_shared<Triangle>(*a, of_a);
    call.finish(last..., [=](const Memory& memory) { triangle->analyse(memory); });
    if ((std::is_same_v<Last, void*> && ...)) plan->triangle = triangle;
  }
}

constexpr auto spsm = []<class... Rest>(Call call, cusparseOperation_t of_a, cusparseOperation_t of_b,
                                        const void* alpha, cusparseConstSpMatDescr_t a, Rest... rest) {
  solve_triangle(call, of_a, of_b, alpha, a, rest...);
  if ((std::is_same_v<Rest, void*> || ...) && a->format == CUSPARSE_FORMAT_SLICED_ELLPACK)
    fail(CUSPARSE_STATUS_INTERNAL_ERROR, "only SpSV takes a Sliced-ELL matrix");
};
constexpr auto spsv = [](Call call, cusparseOperation_t operation, auto... rest) {
  solve_triangle(call, operation, CUSPARSE_OPERATION_NON_TRANSPOSE, rest...);
};

void update_triangle(Call call, const TrianglePlan* plan, const void* values, int part) {
  require_one_of(part, CUSPARSE_SPSV_UPDATE_GENERAL, CUSPARSE_SPSV_UPDATE_DIAGONAL, "part to update");
  required(static_cast<const char*>(values), "the array");
  call.enqueue([=, triangle = analysed(plan)](const Memory& memory) {
    part == CUSPARSE_SPSV_UPDATE_GENERAL ? triangle->load(memory, values) : triangle->load_diagonal(memory, values);
  });
}

}  // namespace

#define TRIANGULAR_STEPS(Name, count, with_last, routine)       \
  ENTRY(Name##_createDescr, 0, create<cusparse##Name##Descr>)   \
  ENTRY(Name##_destroyDescr, 0, destroy<cusparse##Name##Descr>) \
  ENTRY(Name##_bufferSize, with_last, routine)                  \
  ENTRY(Name##_analysis, with_last, routine)                    \
  ENTRY(Name##_solve, count, routine)                           \
  ENTRY(Name##_updateMatrix, 3, update_triangle)
TRIANGULAR_STEPS(SpSV, 8, 9, spsv)
TRIANGULAR_STEPS(SpSM, 9, 10, spsm)

}  // namespace anywarp::libraries::sparse
