// Whether the sums of split operands, over some patch of c, are as good as FP32's.
//
// On random data they are better: each term is off by about a unit in the last place, but a chain of FP32 additions is
// off by that much of the whole sum at every term. FP32 wins where it has little to round, or where its errors cancel:
//   - few terms matter, as with a band, a sparse operand, or powers that grow along the depth;
//   - the sums stay small, as with alternating signs, a residual, or a matrix and its inverse;
//   - the sums grow and come back, as with a ramp, and each rounding on the way up is undone on the way down;
//   - the terms hardly vary in size, as with constants or a scaled Hadamard matrix, so that roundings repeat.
// It also wins by luck where its error rests on a few draws: where all results are alike, or a few
// outweigh the rest, as in the corner of a Hilbert matrix.
// Nothing short of the exact sum is safe there. So the kernels measure how far a patch is from random data in each of
// these ways, and one that is far is computed again in float64. All "energies" are sums of squares.
#pragma once

#include "../launch.cuh"

namespace anywarp::kernels::detail {

inline constexpr float least_energy = 0x1p-100F;  // Below this, squares and the last pieces of a split underflow.

// An FP32 kernel slices K when c is small, and is then more accurate. To keep ahead of it, the stages of a small and
// deep product are added by Kahan's method.
__host__ __device__ inline bool needs_compensation(Index results, Index depth) {
  return depth > (results >= 2800 * 2800 ? 4096 : 512);
}

// Sums over some values of one line.
struct LineSurvey {
  float magnitude = 0, energy = 0, nonzeros = 0;

  __device__ __forceinline__ void operator+=(const LineSurvey& other) {
    magnitude += other.magnitude;
    energy += other.energy;
    nonzeros += other.nonzeros;
  }
};

// Sums over some lines of an operand. Lines that are all zero do not count.
struct alignas(16) Census {
  float lines = 0, nonzeros = 0, energy = 0, squared_magnitudes = 0;

  __device__ __forceinline__ static Census of(const LineSurvey& line) {
    if (line.magnitude == 0) return {};
    return {1, line.nonzeros, line.energy >= least_energy ? line.energy : NAN, line.magnitude * line.magnitude};
  }

  __device__ __forceinline__ void operator+=(const Census& other) {
    lines += other.lines;
    nonzeros += other.nonzeros;
    energy += other.energy;
    squared_magnitudes += other.squared_magnitudes;
  }

  __device__ __forceinline__ Census over_warp() const {
    return {warp_sum(lines), warp_sum(nonzeros), warp_sum(energy), warp_sum(squared_magnitudes)};
  }

  // How many values of a line share its weight: n, if n are alike and the rest are far smaller.
  __device__ __forceinline__ float spread() const { return __fdividef(squared_magnitudes, energy); }
  __device__ __forceinline__ bool flat() const { return spread() * lines > 0.995F * nonzeros; }
};

// The mean energy of the running sums over that of the results: 1/2 on random data, 1/3 on positive.
struct Excursion {
  float ratio;
  float sampled_depth;  // How much of the depth the mean stands for.
};

// The running sums are sampled at a few even stages, counted back from the last.
class Sampling {
 public:
  __device__ __forceinline__ explicit Sampling(int stages)
      : interval_((stages + 15) / 16), samples_((stages - 1) / interval_), next_(stages - samples_ * interval_) {}

  // How many stages are summed when the first sample is taken, and from one to the next. The last interval ends with
  // them.
  __device__ __forceinline__ int first() const { return next_; }
  __device__ __forceinline__ int interval() const { return interval_; }

  // Whether a sample is due now that `done` stages, but not all, are summed.
  __device__ __forceinline__ bool due(int done) {
    if (done != next_) return false;
    next_ += interval_;
    return true;
  }

  __device__ __forceinline__ Excursion excursion(float sampled_energy, float energy, int stage_depth) const {
    return {__fdividef(sampled_energy, float(samples_) * energy), float(samples_ * interval_ * stage_depth)};
  }

 private:
  int interval_, samples_, next_;
};

// The energy of some results, and a bound on the greatest of their squares.
struct Weight {
  float energy, peak;
};

template <int Count>
__device__ __forceinline__ Weight weight_of(const float (&values)[Count]) {
  float parts[8] = {};
#pragma unroll
  for (int i = 0; i < Count; i++) parts[i % 8] = fmaf(values[i], values[i], parts[i % 8]);
  Weight weight{parts[0], parts[0]};
#pragma unroll
  for (int i = 1; i < 8; i++) weight = {weight.energy + parts[i], fmaxf(weight.peak, parts[i])};
  return weight;
}

// The energy of a lane's sums, judged by the black squares of a chessboard. Those cover every row and column.
template <int Count>
__device__ __forceinline__ float sampled_energy_of(const float (&sums)[Count]) {
  float parts[4] = {};
#pragma unroll
  for (int i = 0; i < Count / 2; i++) parts[i % 4] = fmaf(sums[2 * i + i % 2], sums[2 * i + i % 2], parts[i % 4]);
  return 2 * ((parts[0] + parts[1]) + (parts[2] + parts[3]));
}

// The energy of a few random results strays far by chance, and they weigh little among the others.
__device__ __forceinline__ float slack_for(float results) { return 1 + __fdividef(256, results * results); }

// Whether sums are far smaller than the energy of their terms would make them by chance.
__device__ __forceinline__ bool cancels(float energy, float energy_of_terms, float results) {
  return !(energy_of_terms <= 4 * slack_for(results) * energy && energy < INFINITY);
}

// The first result of a patch and its neighbours, which are 0 beyond the edge.
struct Corner {
  float first, beside, below;

  __device__ __forceinline__ bool repeats() const {
    const auto alike = [this](float other) { return other == 0 || fabsf(other - first) < 0x1p-21F * fabsf(first); };
    return alike(beside) && alike(below) && (beside != 0 || below != 0);
  }
};

struct Evidence {
  Census a, b;
  float depth, energy;  // Of the results.
  float peak;           // As in Weight.
  Corner corner;
  Excursion excursion;
  const float *a_first, *b_first;

  __device__ __forceinline__ bool open_to_luck(float results, bool one_sign) const {
    constexpr float many_results = 1024;
    if (results >= many_results && (one_sign ? 12 : 3) * peak > energy) return true;
    if (a.flat() && b.flat()) {
      const bool exact = double{*a_first} * *b_first * depth == corner.first;  // As with matrices of ones.
      return !(exact && corner.repeats());
    }
    return corner.repeats() || (one_sign && (a.flat() || b.flat()));
  }

  // A patch is trusted if each of its threads trusts it. The tests fail on a NaN, and so on any operand that is not
  // finite.
  __device__ __forceinline__ bool trusted(float least_terms) const {
    constexpr float greatest_excursion = 2, least_roundings = 32;
    const float results = a.lines * b.lines, slack = slack_for(results);
    if (results == 0) return energy == 0;
    // Truncation adds up where most terms have one sign, and the sums are then far larger than chance would make them.
    const float by_chance = __fdividef(a.energy, depth) * b.energy;
    const bool one_sign = energy > 4 * slack * by_chance;
    const float least_spread = one_sign ? fminf(depth / 2, 96) : 16;
    const bool many_terms = a.nonzeros * b.nonzeros >= least_terms * depth * results && a.spread() >= least_spread &&
                            b.spread() >= least_spread;
    const float least_excursion = fminf(0.1F, __fdividef(least_roundings, excursion.sampled_depth));
    const bool steady = excursion.sampled_depth == 0 ||
                        (excursion.ratio <= greatest_excursion * slack && excursion.ratio * slack >= least_excursion);
    return many_terms && steady && energy >= least_energy && !cancels(energy, by_chance, results) &&
           !open_to_luck(results, one_sign);
  }
};

}  // namespace anywarp::kernels::detail
