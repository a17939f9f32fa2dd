// Matrix multiply that splits its operands as it goes, for products in which splitting them beforehand would not pay.
//
// A float is exactly the sum of three bfloat16 pieces, which need no scaling. Of the nine products of pieces the six
// largest are summed, smallest first. The tensor cores round towards zero, so they sum only one stage, 32 terms, and
// the stages are added in ordinary FP32.
//
// A tile is 128 rows tall. Two warpgroups each split 64 lines of a into their registers, and take turns: while one
// multiplies, the other adds and splits. A third fetches the operands and splits b into shared memory. A tile that is
// not trusted is computed again exactly.
#pragma once

#include "exact.cuh"
#include "trust.cuh"

namespace anywarp::kernels::detail {

// With fewer terms a split errs as much as FP32 does, and with fewer lines memory bounds the exact kernel too.
inline bool may_split(BatchSize size) { return size.depth >= 48 && lesser(size.rows, size.columns) > 16; }

template <class Shape>
__global__ void __launch_bounds__(Shape::launched_threads, Shape::resident_blocks)
    fused_kernel(SlicedBatch<Shape> work);

template <int Columns, int StageCount>
struct FusedShape {
  static constexpr int rows = 128, columns = Columns, depth = 32, stages = StageCount, resident_blocks = 1;
  static constexpr int threads = 2 * warpgroup_size, warps = threads / warp_size, pieces = 3;
  static constexpr int launched_threads = threads + warpgroup_size;
  using Exact = ExactShape<rows, Columns, depth, Columns / 2, 32, 1, 3, 1>;

  struct Storage {
    union {
      struct {
        uint4 b[2][pieces][depth / 8][Columns];  // Of even and odd stages.
        Stage<FusedShape> stages[StageCount];
      } operands;
      SumTile<float, rows, Columns, 1, threads> sums;
      typename Exact::Storage exact;
    };
    float b_surveys[3][warpgroup_size];
    float tallies[warps][10];
  };

  static bool suits(BatchSize size) { return may_split(size); }
  static double work(Index tile_depth, int /*tile_columns*/) { return ceil_div(tile_depth, depth); }  // In stages.
  static auto kernel() { return fused_kernel<FusedShape>; }
};

// Sums each value over the block, in a fixed order.
template <class Shape, int Count>
__device__ __forceinline__ void tally(typename Shape::Storage& storage, float (&values)[Count]) {
#pragma unroll
  for (int i = 0; i < Count; i++) {
    const float sum = warp_sum(values[i]);
    if (lane_index() == 0) storage.tallies[threadIdx.x / warp_size][i] = sum;
  }
  __syncthreads();
  float sum = 0;
#pragma unroll
  for (int warp = 0; warp < Shape::warps; warp++) sum += storage.tallies[warp][lesser(lane_index(), Count - 1)];
#pragma unroll
  for (int i = 0; i < Count; i++) values[i] = __shfl_sync(all_lanes, sum, i);
}

template <class Shape>
class FusedTile {
  static constexpr int columns = Shape::columns, pieces = Shape::pieces, steps = Shape::depth / 16;
  static constexpr int b_parts = warpgroup_size / columns;  // How many threads share a line of b.
  static constexpr float least_terms = 16;

 public:
  __device__ __forceinline__ FusedTile(const Product& tile, typename Shape::Storage& storage)
      : tile_(tile),
        storage_(storage),
        warp_(warp_index()),
        stages_((int(tile.depth()) + Shape::depth - 1) / Shape::depth),
        sampling_(stages_) {}

  // Leaves the tile's sums in storage.sums, and tells whether they are trusted.
  __device__ __forceinline__ bool multiply() {
    const bool leads = warp_ < warpgroup_warps;
    await_round();
    if (leads) split_a(0);

    // In round r the leader multiplies stage r and then splits its a of r + 1; the other splits its a of r first.
#pragma unroll 1
    for (int round = 0; round < stages_; round++) {
      await_round();
      if (!leads) prepare(round);
      start_run(round);
      wgmma_wait<0>(run_);
      if (leads) prepare(round + 1);
    }
    if (!leads) add_run();
    await_round();
    return conclude();
  }

  // The third warpgroup's part. Before round r it has split stage r of b, and stage r + 1 has arrived.
  __device__ __forceinline__ void feed() {
    StageRing<Shape, warpgroup_size> ring(tile_, storage_.operands.stages);
#pragma unroll 1
    for (int stage = 1; stage < Shape::stages; stage++) ring.fetch_next();
    await_copies<Shape::stages - 2>();
    await_round();
#pragma unroll 1
    for (int stage = 0; stage < stages_; stage++) {
      split_b(stage);
      fence_async_units();
      await_copies<Shape::stages - 3>();
      await_round();
      ring.fetch_next();
    }
    storage_.b_surveys[0][b_thread()] = b_survey_.magnitude;
    storage_.b_surveys[1][b_thread()] = b_survey_.energy;
    storage_.b_surveys[2][b_thread()] = b_survey_.nonzeros;
    await_round();
  }

 private:
  // Unlike __syncthreads(), this barrier may be reached from different places.
  __device__ __forceinline__ static void await_round() { asm volatile("barrier.sync 1;" ::: "memory"); }

  __device__ __forceinline__ static int b_thread() { return threadIdx.x % warpgroup_size; }

  __device__ __forceinline__ void prepare(int stage) {
    add_run();
    if (stage == stages_) return;
    if (sampling_.due(stage)) running_energy_ += energy_of(total_);
    split_a(stage);
  }

  // Only one value of each pair is tested for zero, and which one alternates.
  __device__ __forceinline__ static void split(float x, float y, int pair, unsigned (&words)[pieces],
                                               LineSurvey& line) {
    line.magnitude += fabsf(x) + fabsf(y);
    line.energy = fmaf(x, x, fmaf(y, y, line.energy));
    if ((pair % 2 == 0 ? x : y) != 0) line.nonzeros += 2;
#pragma unroll
    for (int piece = 0; piece < pieces - 1; piece++) {
      words[piece] = round_to_bfloats(x, y);
      x -= __uint_as_float(words[piece] << 16);
      y -= __uint_as_float(words[piece] & 0xffff0000);
    }
    words[pieces - 1] = __byte_perm(__float_as_uint(x), __float_as_uint(y), 0x7632);  // What is left fits.
  }

  // A word pairs depths k and k + 4, in both operands, so that reading a meets no bank conflict.
  __device__ __forceinline__ void split_a(int stage) {
    const auto& raw = storage_.operands.stages[unsigned(stage) % Shape::stages].a;
    const int line = warp_ * 16 + lane_index() / 4, k = lane_index() % 4;
    float values[4 * steps][2];
    const auto read = [&](bool along_depth) {
#pragma unroll
      for (int word = 0; word < 4 * steps; word++) {
        values[word][0] = raw.at(along_depth, line + word % 2 * 8, k + word / 2 * 8);
        values[word][1] = raw.at(along_depth, line + word % 2 * 8, k + word / 2 * 8 + 4);
        pin(values[word]);
      }
    };
    runs_along_depth(tile_.a) ? read(true) : read(false);
#pragma unroll
    for (int word = 0; word < 4 * steps; word++) {
      unsigned words[pieces];
      split(values[word][0], values[word][1], word / 2, words, a_surveys_[word % 2]);
#pragma unroll
      for (int piece = 0; piece < pieces; piece++) a_[piece][word / 4][word % 4] = words[piece];
    }
  }

  __device__ __forceinline__ void split_b(int stage) {
    constexpr int groups = Shape::depth / 8 / b_parts;
    const auto& raw = storage_.operands.stages[unsigned(stage) % Shape::stages].b;
    const int line = b_thread() % columns, first_group = b_thread() / columns * groups;
    Pack<float, 4> values[2 * groups];
    if (runs_along_depth(tile_.b)) {
#pragma unroll
      for (int i = 0; i < 2 * groups; i++) values[i] = load_pack<4>(&raw.at(true, line, 8 * first_group + 4 * i));
    } else {
#pragma unroll
      for (int i = 0; i < 8 * groups; i++) values[i / 4].at[i % 4] = raw.at(false, line, 8 * first_group + i);
    }
#pragma unroll
    for (int group = 0; group < groups; group++) {
      unsigned words[4][pieces];
#pragma unroll
      for (int i = 0; i < 4; i++) split(values[2 * group].at[i], values[2 * group + 1].at[i], i, words[i], b_survey_);
#pragma unroll
      for (int piece = 0; piece < pieces; piece++) {
        storage_.operands.b[stage % 2][piece][first_group + group][line] = {words[0][piece], words[1][piece],
                                                                            words[2][piece], words[3][piece]};
      }
    }
  }

  __device__ __forceinline__ void start_run(int stage) {
    const auto& b = storage_.operands.b[stage % 2];
    wgmma_begin();
#pragma unroll
    for (int order = pieces - 1; order >= 0; order--) {
#pragma unroll
      for (int piece = 0; piece <= order; piece++) {
#pragma unroll
        for (int step = 0; step < steps; step++) {
          const bool first = order == pieces - 1 && piece == 0 && step == 0;
          wgmma_bfloats<columns>(run_, a_[piece][step], &b[order - piece][2 * step], !first);
        }
      }
    }
    wgmma_commit();
  }

  __device__ __forceinline__ void add_run() {
#pragma unroll
    for (int i = 0; i < columns / 2; i++) total_[i] += run_[i];
  }

  __device__ __forceinline__ bool conclude() {
    const int row = warp_ * 16 + lane_index() / 4, column = lane_index() % 4 * 2;
#pragma unroll
    for (int i = 0; i < columns / 2; i++) {
      storage_.sums.at(tile_, 0, row + i / 2 % 2 * 8, column + i / 4 * 8 + i % 2) = total_[i];
    }

    Census a, b;
#pragma unroll
    for (LineSurvey& line : a_surveys_) {
#pragma unroll
      for (int distance = 1; distance < 4; distance *= 2) {
        const auto other = [distance](float value) { return __shfl_xor_sync(all_lanes, value, distance); };
        line += {other(line.magnitude), other(line.energy), other(line.nonzeros)};
      }
      if (column == 0) a += Census::of(line);
    }
    if (threadIdx.x < columns) {
      LineSurvey line;
      for (int i = threadIdx.x; i < warpgroup_size; i += columns) {
        line += {storage_.b_surveys[0][i], storage_.b_surveys[1][i], storage_.b_surveys[2][i]};
      }
      b = Census::of(line);
    }
    float sums[] = {a.lines,  a.nonzeros,           a.energy,          a.squared_magnitudes, b.lines, b.nonzeros,
                    b.energy, b.squared_magnitudes, energy_of(total_), running_energy_};
    tally<Shape>(storage_, sums);
    float peak = 0;
#pragma unroll
    for (const float total : total_) peak = fmaxf(peak, fabsf(total));
    const auto result = [&](int at_row, int at_column) { return storage_.sums.at(tile_, 0, at_row, at_column); };
    const Evidence evidence{{sums[0], sums[1], sums[2], sums[3]},
                            {sums[4], sums[5], sums[6], sums[7]},
                            float(int(tile_.depth())),
                            sums[8],
                            peak,
                            {result(0, 0), result(0, 1), result(1, 0)},
                            sampling_.excursion(sums[9], sums[8], Shape::depth),
                            tile_.a.data,
                            tile_.b.data};
    return __syncthreads_and(evidence.trusted(least_terms)) != 0;
  }

  const Product& tile_;
  typename Shape::Storage& storage_;
  const int warp_, stages_;
  Sampling sampling_;
  float running_energy_ = 0;
  LineSurvey a_surveys_[2], b_survey_;
  unsigned a_[pieces][steps][4] = {};
  float run_[columns / 2] = {}, total_[columns / 2] = {};
};

// Adds up the slices of all tiles, unless one is not trusted or they cancel one another. Tells whether it did.
template <class Shape>
__device__ __forceinline__ bool finish_slices(const SlicedBatch<Shape>& work, const Product& tile, bool trusted) {
  auto& storage = shared_storage<typename Shape::Storage>();
  storage.sums.store_slice(tile, work.template sums_of<float>(work.slice_index()));
  cooperative_groups::this_grid().sync();
  // Until the verdict is in, c may be written only if its old values are not needed.
  const SliceEnergies mine = work.template add_slices<float>(tile, tile.beta == 0);
  float sums[] = {mine.totals, mine.slices, mine.results};
  tally<Shape>(storage, sums);
  if (work.any_block(!trusted || (sums[2] > 0 && cancels(sums[0], sums[1], sums[2])))) return false;
  if (tile.beta != 0) work.template add_slices<float>(tile, true);
  return true;
}

template <class Shape>
__global__ void __launch_bounds__(Shape::launched_threads, Shape::resident_blocks)
    fused_kernel(SlicedBatch<Shape> work) {
  if constexpr (has_tensor_cores) {
    auto& storage = shared_storage<typename Shape::Storage>();
    const Product tile = work.tile(), slice = work.slice_of(tile);
    admit_next_kernel();
    await_earlier_kernel();
    if (warp_index() >= Shape::warps) {
      shrink_registers<72>();
      return FusedTile<Shape>(slice, storage).feed();
    }
    grow_registers<216>();
    const bool trusted = FusedTile<Shape>(slice, storage).multiply();
    if (work.slices > 1) {
      if (finish_slices(work, tile, trusted)) return;
    } else if (trusted) {
      return storage.sums.store(tile);
    }
    multiply_exactly<typename Shape::Exact>(slice, storage.exact);
    work.finish(tile, storage.exact.sums);
  }
}

}  // namespace anywarp::kernels::detail
