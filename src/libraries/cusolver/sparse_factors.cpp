#include <algorithm>
#include <ranges>

#include "libraries/cusolver/sparse.hpp"
#include "libraries/sparse/columns.hpp"

namespace anywarp::libraries::sparse {
namespace {

template <class T>
class TypedFactors final : public Factors {
 public:
  TypedFactors(const SparseMatrix& a, std::vector<Entry> entries, std::vector<T> values, const Recipe& recipe)
      : a_(a), recipe_(recipe) {
    if (recipe.method == Method::cholesky) {  // CXSparse reads the upper half.
      std::erase_if(entries, [](const Entry& entry) { return entry.row < entry.column; });
      transpose(entries);
      for (T& value : values) value = conjugate(value);
    }
    if (recipe.shift != 0.0) {
      for (int64_t row = 0; row < a.columns; ++row) entries.push_back({row, row, std::ssize(values)});
      values.push_back(-as<T>(recipe.shift));
    }
    if (!factorise(by_columns(a.rows, a.columns, entries, values.data()))) breakdown_ = find_breakdown(entries, values);
  }

  int64_t zero_pivot(double tolerance) const override {
    if (!numbers_) return breakdown_;
    const bool is_lower = recipe_.method == Method::cholesky;
    const auto& triangle = is_lower ? *numbers_->L : *numbers_->U;
    for (int64_t column = 0; column < a_.columns; ++column) {
      const T pivot = reinterpret_cast<T*>(triangle.x)[is_lower ? triangle.p[column] : triangle.p[column + 1] - 1];
      if (!(std::abs(pivot) > tolerance)) return column;
    }
    return -1;
  }

  bool has_broken_down() const override { return !numbers_; }

  void solve(const Memory& memory, const void* b, void* x) const override {
    Elements<T> in(memory, {b, a_.type, {a_.rows, 1, a_.rows}}, Use::read);
    std::vector<T> solution(a_.columns, NAN);
    if (numbers_) substitute(cs_values(in.data()), cs_values(solution.data()));
    Elements<T> out(memory, {x, a_.type, {a_.columns, 1, a_.columns}}, Use::write);
    std::ranges::copy(solution, out.data());
    out.store();
  }

  void store_pivots(const Memory& memory, int* p, int* q) const override {
    int *const rows = memory.writes(p, {a_.rows}), *const columns = memory.writes(q, {a_.columns});
    for (int i = 0; i < a_.rows; ++i) {
      rows[finished().pinv[i]] = i;
      columns[i] = plan_->q ? static_cast<int>(plan_->q[i]) : i;
    }
  }

  int64_t count(bool of_upper) const override {
    return of_upper ? finished().U->p[a_.rows] : finished().L->p[a_.rows] - a_.rows;
  }

  void store(const Memory& memory, bool is_upper, SparseMatrix to) const override {
    const auto& triangle = is_upper ? *finished().U : *finished().L;
    std::vector<Entry> entries = entries_of(triangle);
    std::erase_if(entries, [=](const Entry& entry) { return !is_upper && entry.row == entry.column; });
    to.rows = to.columns = a_.rows;
    to.stored = std::ssize(entries);
    to.store_pattern(memory, entries);
    Elements<T> out(memory, to.value_array(), Use::write);
    for (int64_t at = 0; at < to.stored; ++at) out(at, 0) = reinterpret_cast<T*>(triangle.x)[entries[at].slot];
    out.store();
  }

 private:
  const auto& finished() const {
    if (!numbers_)
      fail(CUSOLVER_STATUS_ZERO_PIVOT, "the matrix is singular at column {}, so it has no factors", breakdown_);
    return *numbers_;
  }

  bool factorise(const Columns<T>& matrix) {
    const Method method = recipe_.method;
    const int ordering = !recipe_.reorders ? 0 : method == Method::cholesky ? 1 : method == Method::lu ? 2 : 3;
    plan_ = owned(method == Method::cholesky ? CS(T, schol)(ordering, matrix.get())
                                             : CS(T, sqr)(ordering, matrix.get(), method == Method::qr),
                  CS(T, sfree));
    auto* const numbers = method == Method::cholesky ? CS(T, chol)(matrix.get(), plan_.get())
                          : method == Method::qr
                              ? CS(T, qr)(matrix.get(), plan_.get())
                              : CS(T, lu)(matrix.get(), plan_.get(), std::max(recipe_.threshold, 1e-300));
    numbers_ = numbers || method == Method::qr ? owned(numbers, CS(T, nfree)) : nullptr;
    return numbers != nullptr;
  }

  // CXSparse does not say where it stopped. For LU that is the first column that depends on those before it, and for
  // Cholesky's the last of the smallest leading block that fails.
  int64_t find_breakdown(const std::vector<Entry>& entries, const std::vector<T>& values) {
    if (recipe_.method == Method::lu) {
      const double largest = std::abs(std::ranges::max(values, {}, [](T value) { return std::abs(value); }));
      const int64_t column =
          TypedFactors(a_, entries, values, {Method::qr, recipe_.reorders}).zero_pivot(largest * 1e-13);
      return column < 0 ? a_.columns - 1 : column;
    }
    const int64_t first = *std::ranges::partition_point(std::views::iota(0L, a_.rows - 1), [&](int64_t last) {
      std::vector<Entry> block;
      std::ranges::copy_if(entries, std::back_inserter(block),
                           [=](const Entry& entry) { return entry.column <= last; });
      return factorise(by_columns(last + 1, last + 1, block, values.data()));
    });
    numbers_.reset();
    return first;
  }

  void substitute(const auto* b, auto* x) const {
    const int64_t n = a_.columns;
    std::vector<T> room(std::max<int64_t>(a_.rows, plan_->m2));
    auto* const work = cs_values(room.data());
    CS(T, ipvec)(recipe_.method == Method::lu ? numbers_->pinv : plan_->pinv, b, work, a_.rows);
    if (recipe_.method != Method::qr) CS(T, lsolve)(numbers_->L, work);
    for (int64_t k = 0; recipe_.method == Method::qr && k < n; ++k) CS(T, happly)(numbers_->L, k, numbers_->B[k], work);
    if (recipe_.method == Method::cholesky) {
      CS(T, ltsolve)(numbers_->L, work);
      CS(T, pvec)(plan_->pinv, work, x, n);
    } else {
      CS(T, usolve)(numbers_->U, work);
      CS(T, ipvec)(plan_->q, work, x, n);
    }
  }

  SparseMatrix a_;
  Recipe recipe_;
  std::shared_ptr<std::conditional_t<is_complex<T>, cs_cls, cs_dls>> plan_;
  std::shared_ptr<std::conditional_t<is_complex<T>, cs_cln, cs_dln>> numbers_;
  int64_t breakdown_ = -1;
};

}  // namespace

std::shared_ptr<const Factors> Factors::of(const Memory& memory, const SparseMatrix& a, const Recipe& recipe) {
  return with_doubles(a.type, [&]<class T>(T) -> std::shared_ptr<const Factors> {
    Elements<T> values(memory, a.value_array(), Use::read);
    return std::make_shared<TypedFactors<T>>(a, a.entries(memory), std::vector(values.data(), values.data() + a.stored),
                                             recipe);
  });
}

}  // namespace anywarp::libraries::sparse
