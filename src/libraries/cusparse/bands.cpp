// Systems with three diagonals or five.
#include <algorithm>

#include "libraries/cusparse/call.hpp"
#include "libraries/sparse/fixed_pattern.hpp"
#include "libraries/sparse/lapack.hpp"

namespace anywarp::libraries::sparse {
namespace {

// The slots are those of LAPACK's band storage.
FixedPattern three_diagonals(int64_t order) {
  std::vector<Entry> entries;
  for (int64_t row = 0; row < order; ++row) {
    for (int64_t column = std::max<int64_t>(row - 1, 0); column < std::min(row + 2, order); ++column)
      entries.push_back({row, column, 4 * column + 2 + row - column});
  }
  return {order, std::move(entries)};
}

// `count` systems of order m. Each array holds a diagonal by rows, from the lowest diagonal up.
template <class T>
struct Bands {
  std::vector<const T*> diagonals;
  const T* sides;
  int m, count;
  int64_t down, step;  // From one row to the next, and from one system to the next.
  bool pivots;
  int sides_each = 1, side_step = 0;

  void operator()(const Memory& memory) const {
    const int reach = static_cast<int>(diagonals.size() / 2), height = 3 * reach + 1;
    std::vector<Number<T>> band(static_cast<size_t>(height) * m), all(static_cast<size_t>(m) * sides_each);
    std::vector<int> swaps(m);
    const FixedPattern pattern = three_diagonals(pivots ? 0 : m);
    for (int64_t system = 0; system < count && m != 0; ++system) {
      // The ends that lie outside the matrix are not read.
      for (int offset = -reach; offset <= reach; ++offset) {
        const int64_t first = std::max(0, -offset), length = m - std::abs(offset);
        const auto* const line =
            numbers(memory.reads(diagonals[offset + reach] + system * step + first * down, strided(length, down)));
        for (int64_t i = 0; i < length; ++i) band[(first + i + offset) * height + 2 * reach - offset] = line[i * down];
      }
      const Extent extent = down == 1 ? Extent{m, sides_each, side_step} : strided(m, down);
      auto* const own = numbers(memory.updates(const_cast<T*>(sides) + system * step, extent));
      for (int64_t i = 0; i < std::ssize(all); ++i) all[i] = own[i / m * side_step + i % m * down];
      if (!pivots) {
        solve_in_order(pattern, band.data(), all.data());
      } else if (LAPACK(T, gbsv_work)(LAPACK_COL_MAJOR, m, reach, reach, sides_each, band.data(), height, swaps.data(),
                                      all.data(), m) != 0) {
        std::ranges::fill(all, NAN);
      }
      for (int64_t i = 0; i < std::ssize(all); ++i) own[i / m * side_step + i % m * down] = all[i];
    }
  }

  // Without pivoting, which LAPACK always does: a program that needs it must fail here too.
  void solve_in_order(const FixedPattern& pattern, Number<T>* band, Number<T>* all) const {
    pattern.factorise_lu(band);
    for (int64_t side = 0; side < sides_each; ++side) {
      BLAS(T, tbsv)(CblasColMajor, CblasLower, CblasNoTrans, CblasUnit, m, 1, band + 2, 4, all + side * m, 1);
      BLAS(T, tbsv)(CblasColMajor, CblasUpper, CblasNoTrans, CblasNonUnit, m, 1, band + 1, 4, all + side * m, 1);
    }
  }
};

template <class T, bool Pivots, class Last>
void gtsv(Call call, int m, int n, const T* dl, const T* d, const T* du, const T* b, int ldb, Last last) {
  require_at_least(m, 3, "m");
  require_at_least(n, 0, "n");
  require_at_least(ldb, m, "ldb");
  call.finish(last, Bands<T>{{dl, d, du}, b, m, 1, 1, 0, Pivots, n, ldb});
}

template <class T, class Last>
void gtsv_strided(Call call, int m, const T* dl, const T* d, const T* du, const T* x, int count, int step, Last last) {
  require_at_least(m, 3, "m");
  require_at_least(count, 1, "the batch count");
  require_at_least(step, m, "the batch's stride");
  call.finish(last, Bands<T>{{dl, d, du}, x, m, count, 1, step, false});
}

template <class T, class Last>
void gtsv_interleaved(Call call, int algorithm, int m, const T* dl, const T* d, const T* du, const T* x, int count,
                      Last last) {
  require_one_of(algorithm, 0, 2, "algorithm");
  require_at_least(m, 0, "m");
  require_at_least(count, 0, "the batch count");
  call.finish(last, Bands<T>{{dl, d, du}, x, m, count, count, 1, algorithm != 0});
}

template <class T, class Last>
void gpsv_interleaved(Call call, int /*algorithm*/, int m, const T* ds, const T* dl, const T* d, const T* du,
                      const T* dw, const T* x, int count, Last last) {
  require_at_least(m, 0, "m");
  require_at_least(count, 0, "the batch count");
  call.finish(last, Bands<T>{{ds, dl, d, du, dw}, x, m, count, count, 1, true});
}

}  // namespace

#define BAND_STEPS(name, count, routine, ...) \
  ENTRY(name##_bufferSizeExt, count, routine<__VA_ARGS__, size_t*>) ENTRY(name, count, routine<__VA_ARGS__, void*>)
#define BANDS(X, T)                                           \
  BAND_STEPS(X##gtsv2, 8, gtsv, T, true)                      \
  BAND_STEPS(X##gtsv2_nopivot, 8, gtsv, T, false)             \
  BAND_STEPS(X##gtsv2StridedBatch, 8, gtsv_strided, T)        \
  BAND_STEPS(X##gtsvInterleavedBatch, 8, gtsv_interleaved, T) \
  BAND_STEPS(X##gpsvInterleavedBatch, 10, gpsv_interleaved, T)
EACH_TYPE(BANDS)

}  // namespace anywarp::libraries::sparse
