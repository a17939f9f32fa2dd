// Matrix multiply that splits its operands as it goes, for products in which splitting them beforehand would not pay.
//
// A float is exactly the sum of three bfloat16 pieces, which need no scaling. Of the nine products of pieces the six
// largest are summed, smallest first. The tensor cores round towards zero, so they sum only one stage, 32 terms, and
// the stages are added in ordinary FP32.
//
// A block is a pipeline of five warpgroups. One copies the operands in, and one splits b into shared memory. Two each
// split 64 lines of a into their registers, multiply and add. In the last, one warp judges the sums and three store
// them. Tiles that are not trusted are computed again exactly, after all the others.
#pragma once

#include "pipeline.cuh"
#include "trust.cuh"

namespace anywarp::kernels::detail {

// With fewer terms a split errs as much as FP32 does, and with fewer lines memory bounds the exact kernel too.
inline bool may_split(BatchSize size) { return size.depth >= 48 && lesser(size.rows, size.columns) > 16; }

template <class Shape>
__global__ void __launch_bounds__(Shape::launched_threads, 1) fused_kernel(TiledBatch<Shape> work);

__device__ __forceinline__ float sum_of_four(const float* values) {
  const Pack<float, 4> four = load_pack<4>(values);
  return (four.at[0] + four.at[1]) + (four.at[2] + four.at[3]);
}

__device__ __forceinline__ void await_verdict() { await_threads<3, warpgroup_size>(); }

// Four threads each survey a quarter of a line.
template <int Lines>
struct alignas(16) Surveys {
  float magnitudes[Lines][4], energies[Lines][4], nonzeros[Lines][4];

  __device__ __forceinline__ void put(int line, int quarter, const LineSurvey& survey) {
    magnitudes[line][quarter] = survey.magnitude;
    energies[line][quarter] = survey.energy;
    nonzeros[line][quarter] = survey.nonzeros;
  }

  // Of every 32nd line. The count of nonzeros is a guess, which may pass the depth.
  __device__ __forceinline__ Census census(float depth) const {
    Census sum;
#pragma unroll
    for (int first = 0; first < Lines; first += warp_size) {
      const int line = first + lane_index();
      if (first + warp_size > Lines && line >= Lines) break;
      sum += Census::of(
          {sum_of_four(magnitudes[line]), sum_of_four(energies[line]), fminf(sum_of_four(nonzeros[line]), depth)});
    }
    return sum;
  }
};

template <int Columns, int StageCount>
struct FusedShape : PipelineShape<Columns, StageCount> {
  using Base = PipelineShape<Columns, StageCount>;
  static constexpr int launched_threads = 5 * warpgroup_size, pieces = 3;
  static constexpr int most_turns = 512;  // Of a block, which keeps a verdict on each.
  static constexpr bool sliceable = true;

  using SplitStage = uint4[pieces][Base::depth / 8][Columns];

  struct Outcome {
    FinishedTile<Base::rows, Columns> sums;
    Surveys<Base::rows> a;
    alignas(16) float energies[Base::threads], running_energies[Base::threads], peaks[Base::threads];
  };

  struct Storage {
    Queue<SplitStage, 2> split_b;
    Queue<Surveys<Columns>, 1> b_surveys;
    typename Base::Stages stages;
    Queue<Outcome, 1> outcomes;
    SliceEnergies tallies[Base::warps];
    bool rejected[most_turns];
  };

  // Slices are added in float64, which serves as well.
  __host__ __device__ static bool compensates(BatchSize size, Index slices) {
    return slices == 1 && needs_compensation(size.rows * size.columns, size.depth);
  }

  static bool suits(BatchSize size) { return may_split(size); }
  // In stages.
  static double work(Index tile_depth, int /*tile_columns*/) { return ceil_div(tile_depth, Base::depth); }
  static Index blocks(Index tiles) { return lesser(tiles, round_up(ceil_div(tiles, most_turns), multiprocessors())); }
  static auto kernel() { return fused_kernel<FusedShape>; }
};

// Only one value of each pair is tested for zero, and which one alternates.
__device__ __forceinline__ void split_pair(float x, float y, int pair, unsigned (&words)[3], LineSurvey& line) {
  line.magnitude += fabsf(x) + fabsf(y);
  line.energy = fmaf(x, x, fmaf(y, y, line.energy));
  if ((pair % 2 == 0 ? x : y) != 0) line.nonzeros += 2;
#pragma unroll
  for (int piece = 0; piece < 2; piece++) {
    words[piece] = round_to_bfloats(x, y);
    x -= __uint_as_float(words[piece] << 16);
    y -= __uint_as_float(words[piece] & 0xffff0000);
  }
  words[2] = __byte_perm(__float_as_uint(x), __float_as_uint(y), 0x7632);  // What is left fits.
}

// The splitting warpgroup's part. A warp takes 8 depths of each stage, and a lane every 32nd line. A word pairs depths
// k and k + 4, in both operands, so that reading a meets no bank conflict.
template <class Shape>
__device__ __forceinline__ void split_b(const Turns<Shape>& turns, bool along_depth, typename Shape::Storage& storage) {
  constexpr int lines = ceil_div(Shape::columns, warp_size);
  const int group = warp_index() % warpgroup_warps;
  const auto line_at = [](int i) { return lane_index() + i * warp_size; };
  const auto exists = [&](int i) { return (i + 1) * warp_size <= Shape::columns || line_at(i) < Shape::columns; };
  auto stages = storage.stages.cursor();
  auto split_stages = storage.split_b.cursor();
  auto all_surveys = storage.b_surveys.cursor();
#pragma unroll 1
  for (int turn = 0; turn < turns.count(); turn++) {
    LineSurvey surveys[lines];
#pragma unroll 1
    for (int left = turns.depth(); left > 0; left -= Shape::depth) {
      const auto& raw = stages.await().b;
      Pack<float, 4> values[lines][2];
      const auto read_line = [&](int i) { return exists(i) ? line_at(i) : Shape::columns - 1; };
      if (along_depth) {
#pragma unroll
        for (int i = 0; i < 2 * lines; i++) {
          values[i / 2][i % 2] = load_pack<4>(&raw.at(true, read_line(i / 2), 8 * group + i % 2 * 4));
        }
      } else {
#pragma unroll
        for (int i = 0; i < 8 * lines; i++) {
          values[i / 8][i / 4 % 2].at[i % 4] = raw.at(false, read_line(i / 8), 8 * group + i % 8);
        }
      }
      stages.release();
      auto& split = split_stages.claim();
#pragma unroll
      for (int i = 0; i < lines; i++) {
        unsigned words[4][Shape::pieces];
#pragma unroll
        for (int k = 0; k < 4; k++) split_pair(values[i][0].at[k], values[i][1].at[k], k, words[k], surveys[i]);
#pragma unroll
        for (int piece = 0; piece < Shape::pieces; piece++) {
          if (exists(i))
            split[piece][group][line_at(i)] = {words[0][piece], words[1][piece], words[2][piece], words[3][piece]};
        }
      }
      fence_async_units();
      split_stages.publish();
    }
    Surveys<Shape::columns>& found = all_surveys.claim();
#pragma unroll
    for (int i = 0; i < lines; i++) {
      if (exists(i)) found.put(line_at(i), group, surveys[i]);
    }
    all_surveys.publish();
  }
}

// A multiplying warp's part.
template <class Shape>
class FusedMultiplier {
  static constexpr int columns = Shape::columns, pieces = Shape::pieces, steps = Shape::depth / 16;
  using AStage = OperandStage<Shape::rows, Shape::depth>;
  static constexpr bool reads_ahead = columns <= 80;  // Where the registers have room.

 public:
  __device__ __forceinline__ FusedMultiplier(const Product& first, typename Shape::Storage& storage)
      : outcomes_(storage.outcomes),
        stages_(storage.stages),
        split_stages_(storage.split_b),
        along_depth_(runs_along_depth(first.a)),
        by_rows_(stored_by_rows(first)),
        warp_(warp_index()),
        a_offset_(along_depth_ ? AStage::place(true, row(), lane_index() % 4)
                               : AStage::place(false, row(), lane_index() % 4)) {}

  // Stages are counted down. After some of them the running sums are sampled.
  template <bool Compensated>
  __device__ __forceinline__ void multiply(const Turns<Shape>& turns) {
    const int stages = (turns.depth() + Shape::depth - 1) / Shape::depth;
    const Sampling sampling(stages);
    if (reads_ahead) read_a();
#pragma unroll 1
    for (int turns_left = turns.count() - 1; turns_left >= 0; turns_left--) {
      Totals totals;
#pragma unroll 1
      for (int left = stages, next_sample = stages - sampling.first();;) {
        if (!reads_ahead) read_a();
        split_a(totals.surveys);
        start_run(Compensated && left < stages);
        if ((--left | turns_left) != 0 && reads_ahead) read_a();
        wgmma_wait<0>(run_);
        split_stages_.release();
        add_run<Compensated>(totals.sums);
        if (left != next_sample) continue;
        if (left == 0) break;
        totals.running_energy += sampled_energy_of(totals.sums);
        next_sample -= sampling.interval();
      }
      if constexpr (Compensated) {
#pragma unroll
        for (int i = 0; i < columns / 2; i++) totals.sums[i] += fmaf(totals.sums[i], truncation_allowance, run_[i]);
      }
      hand_over(totals);
    }
  }

 private:
  struct Totals {
    float sums[columns / 2] = {}, running_energy = 0;
    LineSurvey surveys[2];
  };

  __device__ __forceinline__ int row() const { return warp_ * 16 + lane_index() / 4; }

  __device__ __forceinline__ void read_a() {
    const float* raw = stages_.await().a.values + a_offset_;
    const auto read = [&](bool along_depth) {
#pragma unroll
      for (int word = 0; word < 4 * steps; word++) {
        values_[word][0] = raw[AStage::place(along_depth, word % 2 * 8, word / 2 * 8)];
        values_[word][1] = raw[AStage::place(along_depth, word % 2 * 8, word / 2 * 8 + 4)];
        pin(values_[word]);
      }
    };
    along_depth_ ? read(true) : read(false);
    stages_.release();
  }

  __device__ __forceinline__ void split_a(LineSurvey (&surveys)[2]) {
#pragma unroll
    for (int word = 0; word < 4 * steps; word++) {
      unsigned words[pieces];
      split_pair(values_[word][0], values_[word][1], word / 2, words, surveys[word % 2]);
      pin(words);
#pragma unroll
      for (int piece = 0; piece < pieces; piece++) a_[piece][word / 4][word % 4] = words[piece];
    }
    for (LineSurvey& line : surveys) {  // Or they are summed between the products, and hold those up.
      float sums[] = {line.magnitude, line.energy, line.nonzeros};
      pin(sums);
      line = {sums[0], sums[1], sums[2]};
    }
  }

  __device__ __forceinline__ void start_run(bool carries) {
    const unsigned b = shared_address(&split_stages_.await()) / 16;
    wgmma_begin();
#pragma unroll
    for (int order = pieces - 1; order >= 0; order--) {
#pragma unroll
      for (int piece = 0; piece <= order; piece++) {
#pragma unroll
        for (int step = 0; step < steps; step++) {
          const bool first = order == pieces - 1 && piece == 0 && step == 0;
          wgmma_bfloats<columns>(run_, a_[piece][step], b + ((order - piece) * steps + step) * 2 * columns,
                                 !first || carries);
        }
      }
    }
    wgmma_commit();
  }

  // With compensation, what the addition rounded away stays behind as the start of the next run.
  template <bool Compensated>
  __device__ __forceinline__ void add_run(float (&sums)[columns / 2]) {
#pragma unroll
    for (int i = 0; i < columns / 2; i++) {
      const float taken = Compensated ? (sums[i] + run_[i]) - sums[i] : run_[i];
      sums[i] += taken;
      if constexpr (Compensated) run_[i] -= taken;
    }
    pin(sums);
    if constexpr (Compensated) pin(run_);
  }

  __device__ __forceinline__ void hand_over(const Totals& totals) {
    const Weight weight = weight_of(totals.sums);
    auto& outcome = outcomes_.claim();
    outcome.sums.put(by_rows_, [&](auto visit) {
#pragma unroll
      for (int i = 0; i < columns / 2; i += 2) {
        visit(row() + i / 2 % 2 * 8, lane_index() % 4 * 2 + i / 4 * 8, totals.sums[i], totals.sums[i + 1]);
      }
    });
    outcome.a.put(row(), lane_index() % 4, totals.surveys[0]);
    outcome.a.put(row() + 8, lane_index() % 4, totals.surveys[1]);
    outcome.energies[threadIdx.x] = weight.energy;
    outcome.running_energies[threadIdx.x] = totals.running_energy;
    outcome.peaks[threadIdx.x] = weight.peak;
    outcomes_.publish();
  }

  typename Queue<typename Shape::Outcome, 1>::Cursor outcomes_;
  typename Shape::Stages::Cursor stages_;
  typename Queue<typename Shape::SplitStage, 2>::Cursor split_stages_;
  const bool along_depth_, by_rows_;
  const int warp_, a_offset_;
  float values_[4 * steps][2], run_[columns / 2] = {};
  unsigned a_[pieces][steps][4];
};

// The judging warp's part.
template <class Shape>
__device__ __forceinline__ void judge_tiles(Turns<Shape> turns, bool verdict_awaited,
                                            typename Shape::Storage& storage) {
  constexpr float least_terms = 16;
  const auto depth = float(turns.depth());
  const Sampling sampling((turns.depth() + Shape::depth - 1) / Shape::depth);
  auto outcomes = storage.outcomes.cursor();
  auto b_surveys = storage.b_surveys.cursor();
#pragma unroll 1
  for (int turn = 0; turn < turns.count(); turn++) {
    const Product tile = turns.take();
    const auto& outcome = outcomes.await();
    const Census a = outcome.a.census(depth), b = b_surveys.await().census(depth);
    b_surveys.release();
    float energy = 0, running_energy = 0, peak = 0;
#pragma unroll
    for (int first = 4 * lane_index(), i = 0; i < Shape::threads; i += 4 * warp_size) {
      energy += sum_of_four(&outcome.energies[first + i]);
      running_energy += sum_of_four(&outcome.running_energies[first + i]);
      for (const float bound : load_pack<4>(&outcome.peaks[first + i]).at) peak = fmaxf(peak, bound);
    }
    const auto result = [&](int row, int column) { return outcome.sums.at(stored_by_rows(tile), row, column); };
    const Corner corner{result(0, 0), result(0, 1), result(1, 0)};
    outcomes.release();
    energy = warp_sum(energy);
    const Evidence evidence{a.over_warp(),
                            b.over_warp(),
                            depth,
                            energy,
                            peak,
                            corner,
                            sampling.excursion(warp_sum(running_energy), energy, Shape::depth),
                            tile.a.data,
                            tile.b.data};
    const bool trusted = __all_sync(all_lanes, evidence.trusted(least_terms));
    if (lane_index() == 0) storage.rejected[turn] = !trusted;
    if (verdict_awaited) await_verdict();
  }
}

// The part of the three storing warps.
template <class Shape>
__device__ __forceinline__ void store_tiles(const TiledBatch<Shape>& work, Turns<Shape> turns, bool verdict_awaited,
                                            typename Shape::Storage& storage) {
  auto outcomes = storage.outcomes.cursor();
#pragma unroll 1
  for (int turn = 0; turn < turns.count(); turn++) {
    const Product tile = turns.take();
    Product stored = in_stored_order(tile);
    if (work.slices > 1) stored = {1, {}, {}, 0, GridSlices<Shape>(work, tile).template mine<float>()};
    const auto& outcome = outcomes.await();
    if (verdict_awaited) await_verdict();
    if (!verdict_awaited || !storage.rejected[turn]) {
      outcome.sums.template store<warpgroup_warps - 1>(threadIdx.x % warpgroup_size, stored_by_rows(tile), stored);
    }
    outcomes.release();
  }
}

// Adds up the slices of all tiles, unless one is not trusted or they cancel one another. Tells whether it did.
template <class Shape>
__device__ __forceinline__ bool finish_slices(const TiledBatch<Shape>& work, const Product& tile,
                                              typename Shape::Storage& storage) {
  const GridSlices<Shape> slices(work, tile);
  cooperative_groups::this_grid().sync();
  // Until the verdict is in, c may be written only if its old values are not needed.
  const SliceEnergies mine = slices.template add<float>(tile.beta == 0);
  const SliceEnergies ours{warp_sum(mine.slices), warp_sum(mine.totals), warp_sum(mine.results)};
  if (lane_index() == 0) storage.tallies[threadIdx.x / warp_size] = ours;
  __syncthreads();
  SliceEnergies all;
  for (const SliceEnergies& more : storage.tallies)
    all = {all.slices + more.slices, all.totals + more.totals, all.results + more.results};
  if (slices.any_block(storage.rejected[0] || (all.results > 0 && cancels(all.totals, all.slices, all.results))))
    return false;
  if (tile.beta != 0) slices.template add<float>(true);
  return true;
}

// Computes a tile or a slice again, in float64.
template <class Shape>
__device__ __forceinline__ void mend(const TiledBatch<Shape>& work, const Product& tile,
                                     typename Shape::Storage& storage) {
  const auto sums = sum_exactly(tile, storage.stages.slots());
  if (work.slices == 1) {
    sums.for_each_pair([&](int row, int column, double first, double second) {
      const int columns = row < int(tile.c.rows) ? int(tile.c.columns) : 0;
      if (column < columns) tile.c(row, column) = tile.blend(float(first), tile.c(row, column));
      if (column + 1 < columns) tile.c(row, column + 1) = tile.blend(float(second), tile.c(row, column + 1));
    });
    return;
  }
  const GridSlices<Shape> slices(work, tile);
  const Matrix<double> stored = slices.template mine<double>();
  const Matrix<double> target = stored_by_rows(tile) ? stored : stored.transposed();
  sums.for_each_pair([&](int row, int column, double first, double second) {
    const int columns = row < int(target.rows) ? int(target.columns) : 0;
    if (column < columns) target(row, column) = first;
    if (column + 1 < columns) target(row, column + 1) = second;
  });
  cooperative_groups::this_grid().sync();
  slices.template add<double>(true);
}

template <class Shape>
__global__ void __launch_bounds__(Shape::launched_threads, 1) fused_kernel(TiledBatch<Shape> work) {
  if constexpr (has_tensor_cores) {
    auto& storage = held_shared_storage<typename Shape::Storage>();
    if (threadIdx.x == 0) {
      storage.stages.initialise(warpgroup_warps, Shape::warps + warpgroup_warps);
      storage.split_b.initialise(warpgroup_warps, Shape::warps);
      storage.b_surveys.initialise(warpgroup_warps, 1);
      storage.outcomes.initialise(Shape::warps, warpgroup_warps);
    }
    Turns<Shape> turns(work);
    __syncthreads();
    admit_next_kernel();
    const auto await_all = [] { await_threads<1, Shape::launched_threads>(); };
    const int warpgroup = warp_index() / warpgroup_warps;
    if (warpgroup == 4) {
      shrink_registers<56>();
      copy_stages(turns, storage.stages.cursor());
      await_all();
    } else if (warpgroup == 3) {
      shrink_registers<56>();
      split_b(turns, runs_along_depth(work.batch.first.b), storage);
      await_all();
    } else if (warpgroup == 2) {
      shrink_registers<64>();
      await_earlier_kernel();
      // Sums that are not trusted are overwritten later, unless the old values of c are needed for that.
      const bool verdict_awaited = work.slices == 1 && work.batch.first.beta != 0;
      warp_index() % warpgroup_warps == 3 ? judge_tiles(turns, verdict_awaited, storage)
                                          : store_tiles(work, turns, verdict_awaited, storage);
      await_all();
    } else {
      grow_registers<152>();
      await_earlier_kernel();
      FusedMultiplier<Shape> multiplier(work.batch.first, storage);
      if (Shape::compensates(size_of(work.batch), work.slices)) {
        multiplier.template multiply<true>(turns);
      } else {
        multiplier.template multiply<false>(turns);
      }
      await_all();
      if (work.slices > 1 && finish_slices(work, Turns<Shape>(work).take(), storage)) return;
      bool any = work.slices > 1;
      for (int turn = lane_index(); turn < turns.count(); turn += warp_size) any |= storage.rejected[turn];
      if (!__any_sync(all_lanes, any)) return;
      Turns<Shape> again(work);
#pragma unroll 1
      for (int turn = 0; turn < again.count(); turn++) {
        const Product tile = again.take();
        if (work.slices > 1 || storage.rejected[turn]) mend(work, tile, storage);
      }
    }
  }
}

}  // namespace anywarp::kernels::detail
