// Eigen multiplies CSR and CSC matrices in the program's own arrays, but trusts their indices. So the dense operand
// that they index tests each, which costs far less than a pass of its own would.
#include "libraries/cusparse/multiply.hpp"

#include <Eigen/SparseCore>
#include <bit>
#include <numeric>

#include "libraries/common/threads.hpp"

namespace anywarp::libraries::sparse {
namespace {

using Eigen::Dynamic, Eigen::Map, Eigen::RowMajor, Eigen::ColMajor;

template <class T, int Order, class Index>
using Sparse = Eigen::SparseMatrix<T, Order, Index>;
template <class T>
using Column = Eigen::Matrix<T, Dynamic, 1>;
template <class T>
using Table = Eigen::Matrix<T, Dynamic, Dynamic, RowMajor>;

// A dense operand by rows, as Eigen is quickest: the operand itself if it lies so, else a copy.
template <class T>
class DenseRows {
 public:
  DenseRows(const Memory& memory, const DenseMatrix& matrix, Use use, int index)
      : elements_(memory, matrix, use, index), rows_(matrix.rows), columns_(matrix.columns) {
    if ((columns_ == 1 || matrix.order == CUSPARSE_ORDER_ROW) && !matrix.is_conjugated &&
        (rows_ <= 1 || &elements_.at(1, 0) - &elements_.at(0, 0) == columns_))
      return;
    copy_.resize(rows_ * columns_);
    if (use != Use::write) for_each([&](T& copy, int64_t row, int64_t column) { copy = elements_.value(row, column); });
  }

  T* row(int64_t index) { return (copy_.empty() ? elements_.data() : copy_.data()) + index * columns_; }

  void scale(T beta, int64_t first, int64_t end) {
    Map<Column<T>> part(row(first), (end - first) * columns_);
    if (beta == T{}) part.setZero();
    if (beta != T{} && beta != T{1}) part *= beta;
  }

  void store() {
    if (!copy_.empty()) for_each([&](T copy, int64_t row, int64_t column) { elements_.at(row, column) = copy; });
    elements_.store();
  }

 private:
  void for_each(auto action) {
    for (int64_t row = 0; row < rows_; ++row) {
      for (int64_t column = 0; column < columns_; ++column) action(copy_[row * columns_ + column], row, column);
    }
  }

  DenseElements<T> elements_;
  int64_t rows_, columns_;
  std::vector<T> copy_;
};

struct IndexOutside {};

// Hides the accessors that Eigen's products call. Its rows count from `base`.
template <class Dense, class Base>
struct Guarded : Map<Dense> {
  Base base;

  int64_t inside(int64_t row) const {
    if (static_cast<uint64_t>(row) - base >= static_cast<uint64_t>(this->rows())) [[unlikely]]
      throw IndexOutside{};
    return row - base;
  }
  auto coeff(int64_t row, int64_t) const { return this->data()[inside(row)]; }
  auto& coeffRef(int64_t row, int64_t) { return this->data()[inside(row)]; }  // NOLINT(readability-identifier-naming)
  auto row(int64_t index) const {
    return Map<Eigen::Matrix<typename Dense::Scalar, 1, Dynamic>>(
        const_cast<Dense::Scalar*>(this->data()) + inside(index) * this->cols(), this->cols());
  }
};

// The rows of a CSR matrix or the columns of a CSC one. Offsets and indices count from `base`.
template <class T, class Index>
struct Lines {
  int64_t count, length;
  const Index *starts, *places;
  const T* values;
  int base;
};

template <class T>
struct Multiplication {
  const Product& product;
  T alpha, beta;
  DenseRows<T>&in, &out;

  // Eigen's operators call the same function, but would multiply each entry by alpha, and not each sum.
  template <class Dense, class Index, class Base>
  void add(const Lines<T, Index>& a, Base base, bool are_rows, int64_t first, int64_t end) const {
    const int64_t count = end - first, width = product.c.columns, stored = a.starts[end] - a.starts[first];
    const Index *const starts = a.starts + first, *const places = a.places - a.base;
    Map<Dense> along((are_rows ? out : in).row(first), count, width);
    Guarded<Dense, Base> across{{(are_rows ? in : out).row(0), a.length, width}, base};
    if (are_rows) {
      const Map<const Sparse<T, RowMajor, Index>> part(count, a.length, stored, starts, places, a.values - a.base);
      Eigen::internal::sparse_time_dense_product(part, across, along, alpha);
    } else {
      const Map<const Sparse<T, ColMajor, Index>> part(a.length, count, stored, starts, places, a.values - a.base);
      Eigen::internal::sparse_time_dense_product(part, along, across, alpha);
    }
  }

  // The lines are op(A)'s rows, which threads can share, or its columns.
  template <class Index>
  void add(const Lines<T, Index>& a, bool are_rows) const {
    constexpr int64_t products_worth_a_thread = 1 << 18;
    const int64_t width = product.c.columns;
    const ThreadShare share(are_rows ? product.a.stored * width / products_worth_a_thread : 1);
    in_parallel(share.count(), a.count, [&](int64_t first, int64_t end) {
      out.scale(beta, first, are_rows ? end : a.length);
      if (width > 1) return add<Table<T>>(a, a.base, are_rows, first, end);
      if (a.base != 0) return add<Column<T>>(a, a.base, are_rows, first, end);
      add<Column<T>>(a, std::integral_constant<int, 0>(), are_rows, first, end);  // A subtraction less for each entry.
    });
  }

  // COO that is sorted by rows lacks only their offsets. False for any other, or a format of blocks.
  template <class Index>
  bool add_in_place(const Memory& memory, const SparseMatrix& a, const T* values) const {
    const bool by_columns = a.is_by_columns();
    const int64_t count = by_columns ? a.columns : a.rows, length = by_columns ? a.rows : a.columns;
    std::vector<Index> found;
    if (a.format == CUSPARSE_FORMAT_COO) {
      const Indices in_row(memory, a.outer, a.stored, a.base);
      const Index* const rows = in_row.stored<Index>();
      if (a.stored >= std::numeric_limits<Index>::max() || !std::is_sorted(rows, rows + a.stored)) return false;
      if (rows[0] < a.base || in_row[a.stored - 1] >= count) throw IndexOutside{};
      found.resize(count + 1, a.base);
      for (int64_t at = 0; at < a.stored; ++at) found[rows[at] - a.base + 1] = at + 1 + a.base;
      std::partial_sum(found.begin(), found.end(), found.begin(), std::ranges::max);
    } else if (a.format != CUSPARSE_FORMAT_CSR && !by_columns) {
      return false;
    }
    const Index* const starts = found.empty() ? a.offsets(memory, count, a.stored).stored<Index>() : found.data();
    const Indices places(memory, a.inner, a.stored, a.base);
    add(Lines<T, Index>{count, length, starts, places.stored<Index>(), values, a.base}, by_columns == transposes());
    return true;
  }

  void add_as_csr(const Memory& memory, const SparseMatrix& a, const T* values) const {
    const std::vector<Entry> entries = a.entries(memory);
    std::vector<int64_t> starts(a.rows + 2), places(entries.size());
    std::vector<T> moved(entries.size());
    for (const Entry& entry : entries) ++starts[entry.row + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const auto& [row, column, slot] : entries) {
      places[starts[row + 1]] = column;
      moved[starts[row + 1]++] = values[slot];
    }
    add(Lines<T, int64_t>{a.rows, a.columns, starts.data(), places.data(), moved.data(), 0}, !transposes());
  }

  void run(const Memory& memory, const SparseMatrix& a) const try {
    Elements<T> stored(memory, a.value_array(), Use::read);
    std::vector<T> conjugates;
    if (product.operation == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE)
      std::transform(stored.data(), stored.data() + a.stored, std::back_inserter(conjugates), conjugate<T>);
    const T* const values = conjugates.empty() ? stored.data() : conjugates.data();
    if (!(a.inner.width() == 4 ? add_in_place<int32_t>(memory, a, values) : add_in_place<int64_t>(memory, a, values)))
      add_as_csr(memory, a, values);
  } catch (const IndexOutside&) {
    a.for_each_entry(memory, [](const Entry&) {});  // This names it.
    fail(invalid_value, "the sparse operand's indices changed during the call");
  }

  bool transposes() const { return product.operation != CUSPARSE_OPERATION_NON_TRANSPOSE; }
};

}  // namespace

void Product::run(const Memory& memory, int index, cudaDataType compute, AnyNumber alpha, AnyNumber beta) const {
  with_arithmetic(compute, [&]<class T>(T) {
    DenseRows<T> out(memory, c, use_with(beta), index);
    if (alpha == 0.0 || a.stored == 0 || c.columns == 0) {
      out.scale(as<T>(beta), 0, c.rows);
    } else {
      DenseRows<T> in(memory, b, Use::read, index);
      Multiplication<T>{*this, as<T>(alpha), as<T>(beta), in, out}.run(memory, a.in_batch(index));
    }
    out.store();
  });
}

// Where k runs along memory in both, a GPU loads the widest vectors that the first matrices of the batch allow.
void SampledProduct::require_aligned_batches() const {
  if (c.format != CUSPARSE_FORMAT_CSR || a.order != CUSPARSE_ORDER_ROW || b.order != CUSPARSE_ORDER_COL) return;
  const uint64_t size = element_size(a.type);
  const uint64_t starts = reinterpret_cast<uintptr_t>(a.values) | reinterpret_cast<uintptr_t>(b.values);
  const uint64_t width = 1U << std::countr_zero(16 | starts | size * (a.columns | a.stride | b.stride));
  if (size * (a.batch_step | b.batch_step) % width == 0) return;
  fault(
      cudaErrorMisalignedAddress,
      fmt::format("the batch strides of A and B must be multiples of {} bytes, as their rows and columns are", width));
}

void SampledProduct::run(const Memory& memory, int index, cudaDataType compute, AnyNumber alpha, AnyNumber beta) const {
  if (index > 0) require_aligned_batches();
  with_arithmetic(compute, [&]<class T>(T) {
    DenseRows<T> rows(memory, a, Use::read, index),
        columns(memory, b.after(CUSPARSE_OPERATION_TRANSPOSE), Use::read, index);
    Elements<T> out(memory, c.in_batch(index).value_array(), use_with(beta));
    c.in_batch(index).for_each_entry(memory, [&](const Entry& entry) {
      const Map<const Column<T>> left(rows.row(entry.row), a.columns), right(columns.row(entry.column), a.columns);
      T& value = out(entry.slot, 0);
      value = as<T>(alpha) * left.cwiseProduct(right).sum() + (beta == 0.0 ? T{} : as<T>(beta) * value);
    });
    out.store();
  });
}

}  // namespace anywarp::libraries::sparse
