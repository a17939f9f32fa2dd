// Matrix multiply that splits its operands as it goes, for products in which splitting them beforehand would not pay.
//
// Each stage, 32 terms, of a warp's lines is scaled by a power of two that puts its largest values at the top of half
// precision's range. A scaled value x becomes  high = half(x),  low = half(x - high),  and
//   a * b = low * high + high * low + high * high,
// to about 2^-23. The tensor cores round towards zero, so they sum only one stage. The stages are added in ordinary
// FP32, by multiply-adds that also undo the scaling.
//
// A block is a pipeline of five warpgroups. One copies the operands in, and one splits b into shared memory. Two each
// split 64 lines of a into their registers, multiply and add; they take turns at the tensor cores. In the last, one
// warp judges the sums and three store them. Tiles that are not trusted are computed again exactly, after all the
// others. Slices of a tile go to the workspace, for settle.cuh.
#pragma once

#include "pipeline.cuh"
#include "settle.cuh"

namespace anywarp::kernels::detail {

// With fewer terms a split errs as much as FP32 does, and with fewer lines memory bounds the exact kernel too.
inline bool may_split(BatchSize size) { return size.depth >= 48 && lesser(size.rows, size.columns) > 16; }

template <class Shape>
__global__ void __launch_bounds__(Shape::launched_threads, 1) fused_kernel(TiledBatch<Shape> work);

__device__ __forceinline__ float sum_of_four(const float* values) {
  const Pack<float, 4> four = load_pack<4>(values);
  return (four.at[0] + four.at[1]) + (four.at[2] + four.at[3]);
}

// Barriers for some of a block's warps. Each multiplying warpgroup has its own turn. The warps that wait for an
// outcome sleep at its barrier, as polling its turnstile would hold up the others.
enum FusedBarrier : int { all_are_done = 1, outcome_is_ready, verdict_is_in, turn_to_multiply };

__device__ __forceinline__ void await_verdict() { await_threads<warpgroup_size>(verdict_is_in); }

// Four threads each survey a quarter of a line.
template <int Lines>
struct alignas(16) Surveys {
  float magnitudes[Lines][4], energies[Lines][4], nonzeros[Lines][4];

  __device__ __forceinline__ void put(int line, int quarter, const LineSurvey& survey) {
    magnitudes[line][quarter] = survey.magnitude;
    energies[line][quarter] = survey.energy;
    nonzeros[line][quarter] = survey.nonzeros;
  }

  // Of the whole tile, in every lane. The count of nonzeros is a guess, which may pass the depth. A line that is far
  // fainter than the others has lost bits to their scale, and makes the energy NaN.
  __device__ __forceinline__ Census census(float depth) const {
    constexpr float faintest_share = 0x1p-26F, faintest_square = 0x1p-118F;
    Census sum;
    float faintest = INFINITY;
#pragma unroll
    for (int first = 0; first < Lines; first += warp_size) {
      const int line = first + lane_index();
      if (first + warp_size > Lines && line >= Lines) break;
      const Census one = Census::of(
          {sum_of_four(magnitudes[line]), sum_of_four(energies[line]), fminf(sum_of_four(nonzeros[line]), depth)});
      if (one.lines != 0) faintest = fminf(faintest, one.energy);
      sum += one;
    }
    sum = sum.over_warp();
    if (faintest < fmaxf(faintest_share * sum.energy, faintest_square * depth)) sum.energy = NAN;
    return sum;
  }
};

template <int Columns, int StageCount>
struct FusedShape : PipelineShape<Columns, StageCount> {
  using Base = PipelineShape<Columns, StageCount>;
  static constexpr int launched_threads = 5 * warpgroup_size;
  static constexpr int most_turns = 512;  // Of a block, which keeps a verdict on each.
  static constexpr bool sliceable = true, settled_afterwards = true, widest = Columns == 128;

  struct SplitStage {
    uint4 high[Base::depth / 8][Columns], low[Base::depth / 8][Columns];
    alignas(16) float down[warpgroup_warps];
  };

  struct Outcome {
    FinishedTile<Base::rows, Columns> sums;
    Surveys<Base::rows> a;
    alignas(16) float energies[Base::threads], running_energies[Base::threads], peaks[Base::threads];
  };

  using SplitStages = Queue<SplitStage, 2>;
  using StageCursor = typename Base::Stages::Cursor;
  using Outcomes = Queue<Outcome, 1>;

  struct Storage {
    SplitStages split_b;
    Queue<Surveys<Columns>, 1> b_surveys;
    Stage<typename Base::Exact> stages[StageCount];
    Turnstile<StageCount> a_turnstile, b_turnstile;  // b is done with first.
    Outcomes outcomes;
    std::uint64_t mending_barrier;
    bool rejected[most_turns];

    __device__ __forceinline__ StageCursor a_stages() { return {a_turnstile, stages}; }
    __device__ __forceinline__ StageCursor b_stages() { return {b_turnstile, stages}; }
  };

  static bool suits(BatchSize size) { return may_split(size); }
  // In stages.
  static double work(Index tile_depth, int /*tile_columns*/) { return ceil_div(tile_depth, Base::depth); }
  static Index blocks(Index tiles) { return lesser(tiles, round_up(ceil_div(tiles, most_turns), multiprocessors())); }
  static auto kernel() { return fused_kernel<FusedShape>; }

  // `launch` starts the kernel on a batch, and takes the distance from one slice's c to the next.
  template <class LaunchKernel>
  static void run_in_slices(const Batch& batch, Index slices, float* workspace, cudaStream_t stream,
                            LaunchKernel launch) {
    const SlicePlanes planes(size_of(batch), slices, workspace);
    launch(planes.redirect(batch), planes.stride);
    launch_settle(batch, planes, stream);
  }
};

// Surveys eight values of a line, and returns a bound on their size. Only two are tested for zero.
__device__ __forceinline__ float survey_eight(const float (&values)[8], LineSurvey& line) {
  const auto two = [&](int i) { return fabsf(values[i]) + fabsf(values[i + 1]); };
  const float magnitude = (two(0) + two(2)) + (two(4) + two(6));
  line.magnitude += magnitude;
  for (const float value : values) line.energy = fmaf(value, value, line.energy);
  if (values[0] != 0) line.nonzeros += 4;
  if (values[5] != 0) line.nonzeros += 4;
  return magnitude;
}

// The power of two that takes a bound to [2^15, 2^16), and its inverse.
struct StageScale {
  float up, down;

  // The margin keeps a lone value from rounding to infinity, and the floor a product of two inverses from underflow.
  __device__ __forceinline__ static StageScale over_warp(float bound) {
    const unsigned exponent = __reduce_max_sync(all_lanes, __float_as_uint(fmaf(bound, 1.001F, 0x1p-45F)) & 0x7f800000);
    return {__uint_as_float((269U << 23) - exponent), __uint_as_float(exponent - (15U << 23))};
  }
};

__device__ __forceinline__ void split_pair(float x, float y, unsigned& high, unsigned& low) {
  high = round_to_halves(x, y);
  const float2 rounded = widen_halves(high);
  low = round_to_halves(x - rounded.x, y - rounded.y);
}

// A deep tile's sums are banked in shared memory whenever they are sampled, and start again from zero. That keeps ahead
// of FP32 kernels, which slice such a depth.
template <class Shape>
struct FusedSchedule {
  static constexpr int most_unbanked_stages = 16, least_banked_stages = 8;

  int stages;
  bool banks;
  Sampling sampling;
  float last_share;  // A sample stands for the depth that follows it, and the last stage may be ragged.

  __device__ __forceinline__ explicit FusedSchedule(int depth)
      : stages((depth + Shape::depth - 1) / Shape::depth),
        banks(stages > most_unbanked_stages),
        sampling(stages, banks ? least_banked_stages : 1),
        last_share(banks ? 1 : float(depth - (stages - 1) * Shape::depth) / Shape::depth) {}
};

// The copying warpgroup's part.
template <class Shape>
__device__ __forceinline__ void copy_operands(Turns<Shape> turns, typename Shape::Storage& storage) {
  constexpr int abreast_in_line = Shape::widest ? 8 : warp_size;  // There it has few registers.
  auto a_stages = storage.a_stages(), b_stages = storage.b_stages();
#pragma unroll 1
  for (int turn = 0; turn < turns.count(); turn++) {
    const Product tile = turns.take();
    OperandFetcher<Shape::rows, Shape::depth, warpgroup_size, false, abreast_in_line> a(tile.a);
    OperandFetcher<Shape::columns, Shape::depth, warpgroup_size, false, abreast_in_line> b(tile.b);
    await_earlier_kernel();
#pragma unroll 1
    for (int left = turns.depth(); left > 0; left -= Shape::depth) {
      b.fetch_next(b_stages.claim().b, left);
      b_stages.publish_after_copies();
      a.fetch_next(a_stages.claim().a, left);
      a_stages.publish_after_copies();
    }
  }
  commit_copies();
  await_copies<0>();
}

// A warp reads eight lines of a stage at a time. Lane 4g + t takes every fourth value of line g, from the tth.
template <int Lines>
class LineReader {
  using Stage = OperandStage<Lines, 32>;

 public:
  __device__ __forceinline__ LineReader(bool along_depth, int first_line)
      : offset_(held(int{sizeof(float)} *
                     (along_depth ? Stage::place(true, first_line + lane_index() % 8, lane_index() / 8 * 4)
                                  : Stage::place(false, first_line + lane_index() / 4, lane_index() % 4)))) {}

  // `line` counts from the first.
  template <bool AlongDepth>
  __device__ __forceinline__ void read(const Stage& stage, int line, float (&values)[8]) const {
    const auto* first = reinterpret_cast<const float*>(reinterpret_cast<const char*>(&stage) + offset_);
#pragma unroll
    for (int i = 0; i < 8; i++) {
      const float* place = first + Stage::place(AlongDepth, line, 4 * i);
      if (!AlongDepth) values[i] = *place;
      if (AlongDepth && i % 4 == 0) load_matrices(&values[i], place);
    }
    pin(values);
  }

 private:
  int offset_;
};

// The splitting warpgroup's part. Its warps take turns at groups of eight lines.
template <class Shape, bool AlongDepth>
__device__ __forceinline__ void split_b(const Turns<Shape>& turns, typename Shape::Storage& storage) {
  constexpr int spacing = 8 * warpgroup_warps, groups = ceil_div(Shape::columns, spacing);
  const int warp = warp_index() % warpgroup_warps;
  const auto exists = [&](int i) {
    return (i + 1) * spacing <= Shape::columns || i * spacing + 8 * warp < Shape::columns;
  };
  const LineReader<Shape::columns> reader(AlongDepth, 8 * warp);
  const int place = held(lane_index() / 8 * Shape::columns + 8 * warp + lane_index() % 8);
  auto stages = storage.b_stages();
  auto split_stages = storage.split_b.cursor();
  auto all_surveys = storage.b_surveys.cursor();
#pragma unroll 1
  for (int turn = 0; turn < turns.count(); turn++) {
    LineSurvey surveys[groups];
#pragma unroll 1
    for (int left = turns.depth(); left > 0; left -= Shape::depth) {
      const auto& raw = stages.await().b;
      float values[groups][8] = {};
#pragma unroll
      for (int i = 0; i < groups; i++) {
        if (exists(i)) reader.template read<AlongDepth>(raw, i * spacing, values[i]);
      }
      stages.release();
      float bound = 0;
#pragma unroll
      for (int i = 0; i < groups; i++) bound = fmaxf(bound, survey_eight(values[i], surveys[i]));
      const auto scale = StageScale::over_warp(bound);
      auto& split = split_stages.claim();
      if (lane_index() == 0) split.down[warp] = scale.down;
#pragma unroll
      for (int i = 0; i < groups; i++) {
        if (!exists(i)) break;
        unsigned high[4], low[4];
#pragma unroll
        for (int k = 0; k < 4; k++)
          split_pair(values[i][2 * k] * scale.up, values[i][2 * k + 1] * scale.up, high[k], low[k]);
        store_matrices(&split.high[0][0] + place + i * spacing, high);
        store_matrices(&split.low[0][0] + place + i * spacing, low);
      }
      fence_async_units();
      split_stages.publish();
    }
    Surveys<Shape::columns>& found = all_surveys.claim();
#pragma unroll
    for (int i = 0; i < groups; i++) {
      if (exists(i)) found.put(i * spacing + 8 * warp + lane_index() / 4, lane_index() % 4, surveys[i]);
    }
    all_surveys.publish();
  }
}

// A multiplying warp's part.
template <class Shape>
class FusedMultiplier {
  static constexpr int columns = Shape::columns, steps = Shape::depth / 16;
  static constexpr bool reads_ahead = columns <= 80;  // Where the registers have room.

 public:
  __device__ __forceinline__ FusedMultiplier(const Product& first, typename Shape::Storage& storage)
      : outcomes_(storage.outcomes.cursor()),
        stages_(storage.a_stages()),
        split_stages_(storage.split_b.cursor()),
        along_depth_(runs_along_depth(first.a)),
        by_rows_(stored_by_rows(first)),
        warp_(warp_index()),
        reader_(along_depth_, 16 * warp_) {}

  // Stages are counted down. After some of them the running sums are sampled.
  __device__ __forceinline__ void multiply(const Turns<Shape>& turns) {
    const FusedSchedule<Shape> schedule(turns.depth());
    if (warpgroup() == 1) signal_threads<Shape::threads>(turn_to_multiply);
    if (reads_ahead) read_a();
#pragma unroll 1
    for (int turns_left = turns.count() - 1; turns_left >= 0; turns_left--) {
      Totals totals;
      bool banked = false;
#pragma unroll 1
      for (int left = schedule.stages, next_sample = left - schedule.sampling.first();;) {
        if (!reads_ahead) read_a();
        totals.bits |= __float_as_uint(values_[0][0]) | __float_as_uint(values_[1][1]);
        scale_a(totals.surveys);
        split_a();
        const Pack<float, 4> down = start_run();
        if ((--left | turns_left) != 0 && reads_ahead) read_a();
        wgmma_wait<0>(run_);
        split_stages_.release();
#pragma unroll
        for (int i = 0; i < columns / 2; i++)
          totals.sums[i] = fmaf(run_[i], down.at[i / 4 % warpgroup_warps], totals.sums[i]);
        pin(totals.sums);
        if (left != next_sample) continue;
        if (left == 0 || schedule.banks) {
          put_sums(totals.sums, banked, left == 0, totals.bits % 2 != 0);
          if (left == 0) break;
          banked = true;
        }
        totals.running_energy =
            fmaf(sampled_energy_of(totals.sums), left == 1 ? schedule.last_share : 1, totals.running_energy);
        next_sample -= schedule.sampling.interval();
        if (!schedule.banks) continue;
#pragma unroll
        for (float& sum : totals.sums) sum = 0;
      }
      hand_over(totals);
    }
    if (warpgroup() == 0) await_threads<Shape::threads>(turn_to_multiply);
  }

 private:
  struct Totals {
    float sums[columns / 2] = {}, running_energy = 0;
    LineSurvey surveys[2];
    unsigned bits = 0;  // Those set in some values of a.
  };

  __device__ __forceinline__ int row() const { return warp_ * 16 + lane_index() / 4; }
  __device__ __forceinline__ int warpgroup() const { return warp_ / warpgroup_warps; }

  __device__ __forceinline__ void read_a() {
    const auto& raw = stages_.await().a;
    if (along_depth_) {
      reader_.template read<true>(raw, 0, values_[0]);
      reader_.template read<true>(raw, 8, values_[1]);
    } else {
      reader_.template read<false>(raw, 0, values_[0]);
      reader_.template read<false>(raw, 8, values_[1]);
    }
    stages_.release();
  }

  __device__ __forceinline__ void scale_a(LineSurvey (&surveys)[2]) {
    const auto scale =
        StageScale::over_warp(fmaxf(survey_eight(values_[0], surveys[0]), survey_eight(values_[1], surveys[1])));
    a_down_ = scale.down;
#pragma unroll
    for (int line = 0; line < 2; line++) {
#pragma unroll
      for (float& value : values_[line]) value = __fmul_rn(value, scale.up);
      pin(values_[line]);
      float sums[] = {surveys[line].magnitude, surveys[line].energy, surveys[line].nonzeros};
      pin(sums);  // Or they are summed between the products, and hold those up.
      surveys[line] = {sums[0], sums[1], sums[2]};
    }
  }

  __device__ __forceinline__ void split_a() {
#pragma unroll
    for (int step = 0; step < steps; step++) {
#pragma unroll
      for (int word = 0; word < 4; word++) {
        const float* pair = &values_[word % 2][4 * step + word / 2 * 2];
        split_pair(pair[0], pair[1], high_[step][word], low_[step][word]);
      }
      pin(high_[step]);
      pin(low_[step]);
    }
  }

  // Returns what undoes the scaling of the run, for the columns of each splitting warp.
  __device__ __forceinline__ Pack<float, 4> start_run() {
    const auto& b = split_stages_.await();
    const unsigned high = descriptor_address(shared_address(&b.high)), low = high + sizeof b.high / 16;
    await_threads<Shape::threads>(turn_to_multiply + warpgroup());
    wgmma_begin();
#pragma unroll
    for (int step = 0; step < steps; step++) {
      wgmma_halves<columns>(run_, low_[step], high + step * 2 * columns, step > 0);
      wgmma_halves<columns>(run_, high_[step], low + step * 2 * columns, true);
    }
#pragma unroll
    for (int step = 0; step < steps; step++) wgmma_halves<columns>(run_, high_[step], high + step * 2 * columns, true);
    wgmma_commit();
    signal_threads<Shape::threads>(turn_to_multiply + 1 - warpgroup());
    Pack<float, 4> down = load_pack<4>(b.down);
    for (float& factor : down.at) factor *= a_down_;
    return down;
  }

  // Adds the sums to those in the bank, if any, and leaves the total in both. The last makes up for truncation, and for
  // low * low, which is positive where a line meets itself. Where values use all their bits, no sum is exact in FP32,
  // and more can be allowed.
  __device__ __forceinline__ void put_sums(float (&sums)[columns / 2], bool banked, bool last, bool full_width) {
    const float extra = full_width ? 1.5F * truncation_allowance : 0;
    auto& bank = outcomes_.claim().sums;
    const auto for_each_pair = [&](auto visit) {
#pragma unroll
      for (int i = 0; i < columns / 2; i += 2) {
        visit(row() + i / 2 % 2 * 8, lane_index() % 4 * 2 + i / 4 * 8, sums[i], sums[i + 1]);
      }
    };
    if (banked && !last) bank.revisit(by_rows_, for_each_pair, [](float& sum, float earlier) { sum += earlier; });
    if (banked && last) {
      bank.revisit(by_rows_, for_each_pair, [extra](float& sum, float earlier) {
        const float total = earlier + sum, rounded_away = sum - (total - earlier);
        sum = total + fmaf(total, truncation_allowance + extra, rounded_away);
      });
    }
    if (!banked && last) {
#pragma unroll
      for (float& sum : sums) sum = fmaf(sum, extra, sum);
    }
    bank.put(by_rows_, for_each_pair);
  }

  __device__ __forceinline__ void hand_over(const Totals& totals) {
    const Weight weight = weight_of(totals.sums);
    auto& outcome = outcomes_.claim();
    outcome.a.put(row(), lane_index() % 4, totals.surveys[0]);
    outcome.a.put(row() + 8, lane_index() % 4, totals.surveys[1]);
    outcome.energies[threadIdx.x] = weight.energy;
    outcome.running_energies[threadIdx.x] = totals.running_energy;
    outcome.peaks[threadIdx.x] = weight.peak;
    outcomes_.publish();
    signal_threads<Shape::threads + warpgroup_size>(outcome_is_ready);
  }

  typename Shape::Outcomes::Cursor outcomes_;
  typename Shape::StageCursor stages_;
  typename Shape::SplitStages::Cursor split_stages_;
  const bool along_depth_, by_rows_;
  const int warp_;
  const LineReader<Shape::rows> reader_;
  float values_[2][8], a_down_, run_[columns / 2] = {};
  unsigned high_[steps][4], low_[steps][4];
};

// The judging warp's part.
template <class Shape>
__device__ __forceinline__ void judge_tiles(Turns<Shape> turns, bool verdict_awaited,
                                            typename Shape::Storage& storage) {
  constexpr float least_terms = 24, least_deep_spread = 48;
  const auto depth = float(turns.depth());
  const FusedSchedule<Shape> schedule(turns.depth());
  auto outcomes = storage.outcomes.cursor();
  auto b_surveys = storage.b_surveys.cursor();
#pragma unroll 1
  for (int turn = 0; turn < turns.count(); turn++) {
    const Product tile = turns.take();
    await_threads<Shape::threads + warpgroup_size>(outcome_is_ready);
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
    const Evidence evidence{
        a,
        b,
        depth,
        energy,
        peak,
        corner,
        schedule.sampling.excursion(warp_sum(running_energy), energy, Shape::depth, schedule.last_share),
        tile.a.data,
        tile.b.data};
    // FP32 kernels slice such a depth, and then hardly round where few of its terms matter.
    const bool dense_enough = !schedule.banks || !(fminf(a.spread(), b.spread()) < least_deep_spread);
    const bool trusted = __all_sync(all_lanes, evidence.trusted(least_terms) && dense_enough);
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
    if (work.slices > 1) stored.c.columns = (int(stored.c.columns) + 3) / 4 * 4;
    await_threads<Shape::threads + warpgroup_size>(outcome_is_ready);
    const auto& outcome = outcomes.await();
    if (verdict_awaited) await_verdict();
    if (!verdict_awaited || !storage.rejected[turn]) {
      outcome.sums.template store<warpgroup_warps - 1>(threadIdx.x % warpgroup_size, stored_by_rows(tile), stored);
    }
    outcomes.release();
  }
}

// Computes a tile again, in float64. The multiplying warps meet at a barrier in memory, because compute-sanitizer loses
// track of __syncthreads() while the others exit.
template <class Shape>
__device__ __forceinline__ void mend(const Product& tile, typename Shape::Storage& storage, unsigned& phase) {
  const auto await_others = [&] {
    barrier_arrive(shared_address(&storage.mending_barrier));
    barrier_wait(shared_address(&storage.mending_barrier), phase);
    phase ^= 1;
  };
  sum_exactly(tile, storage.stages, await_others).for_each_pair([&](int row, int column, double first, double second) {
    const int columns = row < int(tile.c.rows) ? int(tile.c.columns) : 0;
    if (column < columns) tile.c(row, column) = tile.blend(float(first), tile.c(row, column));
    if (column + 1 < columns) tile.c(row, column + 1) = tile.blend(float(second), tile.c(row, column + 1));
  });
}

// A slice is left for the settling kernel to compute again, with the rest of the depth.
template <class Shape>
__device__ __forceinline__ void spoil(const Product& slice) {
  const Matrix<float> c = in_stored_order(slice).c;
  for (int row = warp_index(); row < int(c.rows); row += Shape::warps) {
    for (int column = lane_index(); column < int(c.columns); column += warp_size) c(row, column) = NAN;
  }
}

template <class Shape>
__global__ void __launch_bounds__(Shape::launched_threads, 1) fused_kernel(TiledBatch<Shape> work) {
  if constexpr (has_tensor_cores) {
    auto& storage = held_shared_storage<typename Shape::Storage>();
    if (threadIdx.x == 0) {
      storage.a_turnstile.initialise(warpgroup_warps, Shape::warps);
      storage.b_turnstile.initialise(warpgroup_warps, warpgroup_warps);
      storage.split_b.turnstile.initialise(warpgroup_warps, Shape::warps);
      storage.b_surveys.turnstile.initialise(warpgroup_warps, 1);
      storage.outcomes.turnstile.initialise(Shape::warps, warpgroup_warps);
      barrier_init(shared_address(&storage.mending_barrier), Shape::threads);
    }
    Turns<Shape> turns(work);
    __syncthreads();
    admit_next_kernel();
    const auto await_all = [] { await_threads<Shape::launched_threads>(all_are_done); };
    const int warpgroup = warp_index() / warpgroup_warps;
    if (warpgroup == 4) {
      shrink_registers<Shape::widest ? 32 : 56>();
      copy_operands(turns, storage);
      await_all();
    } else if (warpgroup == 3) {
      shrink_registers<Shape::widest ? 64 : 56>();
      runs_along_depth(work.batch.first.b) ? split_b<Shape, true>(turns, storage)
                                           : split_b<Shape, false>(turns, storage);
      await_all();
    } else if (warpgroup == 2) {
      shrink_registers<Shape::widest ? 48 : 64>();
      await_earlier_kernel();
      // Sums that are not trusted are overwritten later, unless the old values of c are needed for that.
      const bool verdict_awaited = work.batch.first.beta != 0;
      warp_index() % warpgroup_warps == 3 ? judge_tiles(turns, verdict_awaited, storage)
                                          : store_tiles(work, turns, verdict_awaited, storage);
      await_all();
    } else {
      grow_registers<Shape::widest ? 168 : 152>();
      await_earlier_kernel();
      FusedMultiplier<Shape>(work.batch.first, storage).multiply(turns);

      await_all();

      bool any = false;
      for (int turn = lane_index(); turn < turns.count(); turn += warp_size) any |= storage.rejected[turn];
      if (!__any_sync(all_lanes, any)) return;
      Turns<Shape> again(work);
      unsigned phase = 0;
#pragma unroll 1
      for (int turn = 0; turn < again.count(); turn++) {
        const Product tile = again.take();
        if (storage.rejected[turn]) work.slices > 1 ? spoil<Shape>(tile) : mend<Shape>(tile, storage, phase);
      }
    }
  }
}

}  // namespace anywarp::kernels::detail
