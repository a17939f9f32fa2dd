// Takes a tile's sums to c, a patch at a time, if they are trusted and the split has spoilt none of them. The warps
// that multiply leave them in shared memory, and others judge and store them.
#pragma once

#include "split.cuh"

namespace anywarp::kernels::detail::hopper {

inline constexpr int tile_patches = Slab::lines / Verdicts::patch_rows;

// What the multiplying warp saw of a patch.
struct Findings {
  float energy, peak;
  Corner corner;
  Excursion excursion;
};

#if ANYWARP_KERNELS_HOPPER
// Of values that are not negative.
__device__ __forceinline__ float warp_max(float value) {
  return __uint_as_float(__reduce_max_sync(all_lanes, __float_as_uint(value)));
}
__device__ __forceinline__ float warp_min(float value) {
  return __uint_as_float(__reduce_min_sync(all_lanes, __float_as_uint(value)));
}

// 16 x 128 sums. From the tensor cores, a lane holds two rows 8 apart, and in each a pair of columns out of every 8. In
// shared memory the columns are swizzled, so that writing them uses all the banks.
class PatchSums {
 public:
  static constexpr int rows = Verdicts::patch_rows, columns = Verdicts::patch_columns;
  static constexpr int per_lane = rows * columns / warp_size;

  __device__ __forceinline__ const float* at(int row, int column) const { return &sums_[row][column ^ row % 4 * 8]; }

  // Undoes the scaling of the lines that start at `a` and `b`. The corner is right in lane 0.
  __device__ __forceinline__ static Findings unscale(float (&sums)[per_lane], const LineInfo* a, const LineInfo* b,
                                                     Excursion excursion) {
    const float row_scales[] = {a[lane_index() / 4].scale, a[lane_index() / 4 + 8].scale};
#pragma unroll
    for (int first = 0; first < per_lane; first += 4) {
      const Pack<LineInfo, 2> pair = load_pack<2>(b + 2 * first + lane_index() % 4 * 2);
#pragma unroll
      for (int i = 0; i < 4; i++) sums[first + i] *= row_scales[i / 2] * pair.at[i % 2].scale;
    }
    const Weight weight = weight_of(sums);
    return {warp_sum(weight.energy), warp_max(weight.peak), {sums[0], sums[1], sums[2]}, excursion};
  }

  __device__ __forceinline__ void put(const float (&sums)[per_lane]) {
    const int row = lane_index() / 4, column = lane_index() % 4 * 2;
#pragma unroll
    for (int i = 0; i < per_lane; i += 2) {
      float* target = &sums_[row + i / 2 % 2 * 8][(column + i / 4 % 4 * 8) ^ row % 4 * 8];
      store_pack(target + i / 16 * 32, Pack<float, 2>{sums[i], sums[i + 1]});
    }
  }

 private:
  float sums_[rows][columns];
};

// One warp's judgement of a tile. Each four lanes judge one of its patches.
class TileJudge {
 public:
  static constexpr int lanes_per_patch = warp_size / tile_patches;

  // Reads what the split found out.
  __device__ __forceinline__ TileJudge(const SplitProduct& work, int row, int column)
      : work_(work), row_(row), column_(column), a_(work.a.censuses[row / Strip::lines + patch()]) {
    static_assert(Strip::lines == PatchSums::rows);
    constexpr float least_scale = 0x1p-98F;  // Scaled products are 2^-28 or more.
    const Lines rows(work.a.info + row), columns(work.b.info + column);
#pragma unroll
    for (int i = 0; i < PatchSums::columns / Strip::lines; i++) b_ += work.b.censuses[column / Strip::lines + i];
    const float floor = fmaxf(rows.highest_floor, warp_max(columns.highest_floor));
    has_floors_ = __ballot_sync(all_lanes, floor > 0);
    precise_ = (rows.least_scale * warp_min(columns.least_scale) >= least_scale) &
               (floor <= floor_per_tiny_value * most_tiny_share * depth());
  }

  __device__ __forceinline__ void weigh(const Findings (&findings)[tile_patches], float least_terms) {
    const Findings found = findings[patch()];
    const Evidence evidence{a_,
                            b_,
                            depth(),
                            found.energy,
                            found.peak,
                            found.corner,
                            found.excursion,
                            &work_.product.a(row_ + patch() * PatchSums::rows, 0),
                            &work_.product.b(column_, 0)};
    doubts_ = __ballot_sync(all_lanes, !precise_ || !evidence.trusted(least_terms));
  }

  // Records the verdict on a patch.
  __device__ __forceinline__ bool passes(const PatchSums& sums, int which) const {
    const unsigned lanes = ((1U << lanes_per_patch) - 1) << which * lanes_per_patch;
    const int row = row_ + which * PatchSums::rows;
    const bool done = (doubts_ & lanes) == 0 && ((has_floors_ & lanes) == 0 || clear_of_floors(sums, row));
    if (lane_index() == 0) work_.verdicts.at(row, column_) = done ? Verdict::done : Verdict::rejected;
    return done;
  }

 private:
  // A lane's four of 128 lines.
  struct Lines {
    float least_scale = INFINITY, highest_floor = 0;

    __device__ __forceinline__ explicit Lines(const LineInfo* first) {
#pragma unroll
      for (int i = 0; i < 4; i++) {
        const LineInfo info = first[4 * lane_index() + i];
        least_scale = fminf(least_scale, info.scale);
        highest_floor = fmaxf(highest_floor, info.floor);
      }
    }
  };

  __device__ __forceinline__ static int patch() { return lane_index() / lanes_per_patch; }
  __device__ __forceinline__ float depth() const { return float(int(work_.product.depth())); }

  __device__ __forceinline__ bool clear_of_floors(const PatchSums& sums, int first_row) const {
    bool clear = true;
#pragma unroll 1
    for (int column = lane_index(); column < PatchSums::columns; column += warp_size) {
      const LineInfo b = work_.b.info[column_ + column];
#pragma unroll 4
      for (int row = 0; row < PatchSums::rows; row++) {
        const LineInfo a = work_.a.info[first_row + row];
        clear &= fabsf(*sums.at(row, column)) >= (a.floor + b.floor) * (a.scale * b.scale);
      }
    }
    return __all_sync(all_lanes, clear);
  }

  const SplitProduct& work_;
  int row_, column_;
  Census a_, b_;
  bool precise_;
  unsigned has_floors_, doubts_ = 0;  // A bit for each lane.
};

// A lane moves Width columns at a time. Several packs of c are read before the first is written, so that the reads are
// in flight together.
template <int Width, bool Plain>
__device__ __forceinline__ void store_patch_by(const Product& product, const PatchSums& sums, int first_row,
                                               int first_column) {
  constexpr int packs = PatchSums::columns / warp_size / Width, together = Width == 4 ? 4 : 2;
  const Index stride = product.c.row_stride;
  const int column = lane_index() * Width, columns_left = int(product.c.columns) - first_column - column;
  const int rows = lesser(int(product.c.rows) - first_row, PatchSums::rows);
  float* first = product.c.data + first_row * product.c.row_stride + first_column + column;
#pragma unroll 1
  for (int top = 0; top < rows; top += together, first += together * stride) {
    Pack<float, Width> results[together][packs] = {};
    const auto for_each_pack = [&](auto visit) {
#pragma unroll
      for (int row = 0; row < together; row++) {
#pragma unroll
        for (int i = 0; i < packs; i++) {
          visit(results[row][i], sums.at(top + row, column) + i * warp_size, first + row * stride + i * warp_size,
                top + row < rows && i * warp_size < columns_left);
        }
      }
    };
    for_each_pack([&](auto& result, const float*, const float* target, bool exists) {
      if (!Plain && exists && product.beta != 0) result = load_pack<Width>(target);
    });
    for_each_pack([&](auto& result, const float* source, const float*, bool) {
      const Pack<float, Width> values = load_pack<Width>(source);
#pragma unroll
      for (int n = 0; n < Width; n++) result.at[n] = Plain ? values.at[n] : product.blend(values.at[n], result.at[n]);
    });
    for_each_pack([](auto& result, const float*, float* target, bool exists) {
      pin(result.at);
      if (exists) store_pack(target, result);
    });
  }
}

__device__ __forceinline__ void store_patch(const Product& product, const PatchSums& sums, int row, int column) {
  if (product.c.columns % 4 == 0 && holds_packs<4>(product.c.data, product.c.row_stride)) {
    product.plain() ? store_patch_by<4, true>(product, sums, row, column)
                    : store_patch_by<4, false>(product, sums, row, column);
  } else {
    product.plain() ? store_patch_by<1, true>(product, sums, row, column)
                    : store_patch_by<1, false>(product, sums, row, column);
  }
}
#endif

}  // namespace anywarp::kernels::detail::hopper
