// Splits FP32 operands into pairs of halves, laid out as the tensor cores read them.
//
// Each line is scaled by a power of two that puts its largest value in [2^14, 2^15). A scaled value x becomes
//   high = half(x),  low = half((x - high) * 2^11),
// which is x to 2^-22 of its size or better, as long as |x| >= 2^-14. A smaller, "tiny" x is off by up to 2^-36, and so
// moves a sum of products by up to 2^-21. That is within 2^-22 of the sum if the sum is at least 2 for each tiny value:
// this is the line's "floor", and the multiplication rejects any result below it.
// It also rejects lines with many tiny values, and lines that are nearly all zero, as in a permutation or a band: their
// sums have so few terms that matter that FP32 hardly rounds.
#pragma once

#include "../product.cuh"
#include "../tensor/trust.cuh"
#include "ptx.cuh"
#include "verdicts.cuh"

namespace anywarp::kernels::detail::hopper {

inline constexpr float low_weight = 0x1p-11F, floor_per_tiny_value = 2, most_tiny_share = 0.125F;
// A line is nearly all zero up to this many values, and up to this share of its depth.
inline constexpr int few_values = 8, depth_per_rare_value = 64;

// 128 lines by 64 of depth: the unit that is copied to shared memory. A line is eight groups of eight halves, and
// group g of line l is stored at place g ^ (l % 8).
struct Slab {
  static constexpr int lines = 128, depth = 64, group = 8, groups = depth / group;

  uint4 high[lines][groups];
  uint4 low[lines][groups];
};

struct alignas(8) LineInfo {
  float scale;  // Undoes the scaling. Infinite where the line cannot be split.
  float floor;  // -infinity where the line is all zero, since its sums are exact; infinity where nearly so.
};

struct SplitOperand {
  Slab* slabs;  // All the depth of the first 128 lines, then of the next.
  LineInfo* info;
  Census* censuses;  // Of each strip.
  int lines;         // Padded with zeros to whole tiles.
};

// A panel of a product, and its place in the workspace.
struct SplitProduct {
  Product product;
  SplitOperand a, b;
  int slabs;  // Along the depth.
  Verdicts verdicts;
  unsigned* tiles_begun;
};

// A cluster holds a strip of whole lines in its registers, so that memory is read once for both scale and split. Longer
// lines pass through it a stretch at a time, and all stretches but the last are read twice.
template <int GroupsPerThread, int Resident>
struct StripShape {
  static constexpr int lines = 16, threads = 256, groups_per_thread = GroupsPerThread, resident_blocks = Resident;
  static constexpr int threads_per_line = threads / lines;
  static constexpr int slabs_per_block = threads_per_line * groups_per_thread / Slab::groups;
  static constexpr int max_cluster_size = 8, stretch_slabs = max_cluster_size * slabs_per_block;
};
using Strip = StripShape<8, 3>;
using ShortStrip = StripShape<2, 6>;  // Short lines leave room for more blocks.

#if ANYWARP_KERNELS_HOPPER
struct LineScaling {
  float up;
  LineInfo info;

  __device__ __forceinline__ LineScaling(unsigned largest_bits, int nonzeros, int depth) {
    constexpr int bias = 127, top = 14, widest_exponent = 100;
    const int exponent = int(largest_bits >> 23) - bias;
    const bool fits = exponent >= -widest_exponent && exponent <= widest_exponent;
    const int shift = fits ? top - exponent : 0;
    up = __int_as_float((bias + shift) << 23);
    info = {fits ? __int_as_float((bias - shift) << 23) : INFINITY, 0};
    if (nonzeros <= lesser(few_values, depth / depth_per_rare_value)) info.floor = INFINITY;
    if (largest_bits == 0) info = {1, -INFINITY};
  }
};

struct PartSurvey {
  unsigned largest = 0;  // Magnitudes are compared as bits, which ranks infinity and NaN above every number.
  LineSurvey sums;

  __device__ __forceinline__ void operator+=(const PartSurvey& other) {
    largest = max(largest, other.largest);
    sums += other.sums;
  }
};

template <class Shape, bool Long>
class StripSplitter {
  static constexpr int count = Shape::groups_per_thread, group = Slab::group;

 public:
  __device__ __forceinline__ StripSplitter(Matrix<const float> operand, int first_line, int slabs)
      : operand_(operand), slabs_(slabs) {
    const bool along_depth = operand.column_stride == 1;
    strip_line_ = along_depth ? threadIdx.x / Shape::threads_per_line : threadIdx.x % Shape::lines;
    part_ = along_depth ? threadIdx.x % Shape::threads_per_line : threadIdx.x / Shape::lines;
    line_ = first_line + strip_line_;
  }

  __device__ __forceinline__ void split(SplitOperand target) {
    const int stretches = Long ? (slabs_ - 1) / Shape::stretch_slabs + 1 : 1;
    PartSurvey mine;
#pragma unroll 1
    for (int stretch = 0; stretch < stretches; stretch++) {
      load(stretch);
      survey(mine);
    }
    const float up = agree_on_scaling(mine, target);
#pragma unroll 1
    for (int stretch = stretches - 1; stretch >= 0; stretch--) {
      if (stretch < stretches - 1) load(stretch);
      write(target, up);
    }
  }

 private:
  __device__ __forceinline__ void write(SplitOperand split, float up) const {
    Slab* slabs = split.slabs + Index{line_ / Slab::lines} * slabs_;
    const int line = line_ % Slab::lines;
    int tiny = 0;
#pragma unroll
    for (int i = 0; i < count; i++) {
      const unsigned at = group_at(i);
      if (at >= end_group_) break;
      unsigned high[group / 2], low[group / 2];
#pragma unroll
      for (int pair = 0; pair < group / 2; pair++) {
        const float x = values_[i][2 * pair] * up, y = values_[i][2 * pair + 1] * up;
        tiny += fabsf(x) < 0x1p-14F && values_[i][2 * pair] != 0;
        tiny += fabsf(y) < 0x1p-14F && values_[i][2 * pair + 1] != 0;
        high[pair] = round_to_halves(x, y);
        const float2 rounded = widen_halves(high[pair]);
        low[pair] = round_to_halves((x - rounded.x) * (1 / low_weight), (y - rounded.y) * (1 / low_weight));
      }
      Slab& slab = slabs[at / Slab::groups];
      const int place = (at ^ line) % Slab::groups;
      slab.high[line][place] = {high[0], high[1], high[2], high[3]};
      slab.low[line][place] = {low[0], low[1], low[2], low[3]};
    }
    if (tiny != 0) atomicAdd(&split.info[line_].floor, floor_per_tiny_value * tiny);
  }

  __device__ __forceinline__ int group_at(int i) const { return first_group_ + i * Shape::threads_per_line; }

  // The first stretch takes the odd part of the depth, so that least is read twice.
  __device__ __forceinline__ void load(int stretch) {
    const Matrix<const float> operand = operand_;
    constexpr int whole = Shape::stretch_slabs;
    const int end = Long ? (slabs_ - 1) % whole + 1 + stretch * whole : slabs_;
    const int begin = Long ? greater(end - whole, 0) : 0, slabs_here = (end - begin + gridDim.x - 1) / gridDim.x;
    const int block_group = (begin + blockIdx.x * slabs_here) * Slab::groups;
    first_group_ = block_group + part_;
    end_group_ = lesser(block_group + slabs_here * Slab::groups, end * Slab::groups);
    const int depth = line_ < operand.rows ? lesser(int(operand.columns), end_group_ * group) : 0;
    const float* source = &operand(line_, first_group_ * group);
    constexpr int between_groups = Shape::threads_per_line * group;
    if (operand.column_stride == 1 && holds_packs<4>(operand.data, operand.row_stride) && depth % 4 == 0) {
#pragma unroll
      for (int i = 0; i < count; i++) {
#pragma unroll
        for (int k = 0; k < group; k += 4) {
          Pack<float, 4> pack = {};
          if (group_at(i) * group + k < depth) pack = load_pack<4>(source + i * between_groups + k);
#pragma unroll
          for (int n = 0; n < 4; n++) values_[i][k + n] = pack.at[n];
        }
      }
      return;
    }
#pragma unroll
    for (int i = 0; i < count; i++) {
#pragma unroll
      for (int k = 0; k < group; k++) {
        values_[i][k] = group_at(i) * group + k < depth ? *source : 0.0F;
        source += operand.column_stride;
      }
      source += (between_groups - group) * operand.column_stride;
    }
  }

  __device__ __forceinline__ void survey(PartSurvey& mine) const {
    unsigned largest = 0, nonzeros = 0;
#pragma unroll
    for (int i = 0; i < count * group; i++) {
      const float value = values_[i / group][i % group];
      const unsigned magnitude = __float_as_uint(value) << 1;
      largest = max(largest, magnitude);
      nonzeros += min(magnitude, 1U);
      mine.sums.magnitude += fabsf(value);
      mine.sums.energy = fmaf(value, value, mine.sums.energy);
    }
    mine += {largest >> 1, {0, 0, float(nonzeros)}};
  }

  // Returns the factor for this thread's line. Surveys are added in a fixed order, so that verdicts repeat.
  __device__ __forceinline__ float agree_on_scaling(const PartSurvey& mine, SplitOperand target) const {
    __shared__ uint4 in_block[Shape::threads_per_line][Shape::lines + 1],
        in_cluster[Shape::max_cluster_size][Shape::lines];
    const auto packed = [](const PartSurvey& part) {
      return uint4{part.largest, __float_as_uint(part.sums.magnitude), __float_as_uint(part.sums.energy),
                   __float_as_uint(part.sums.nonzeros)};
    };
    const auto unpacked = [](uint4 words) {
      return PartSurvey{words.x, {__uint_as_float(words.y), __uint_as_float(words.z), __uint_as_float(words.w)}};
    };
    in_block[part_][strip_line_] = packed(mine);
    __syncthreads();

    cluster_wait();
    const unsigned peer = threadIdx.x / Shape::lines, line = threadIdx.x % Shape::lines;
    if (peer < gridDim.x) {
      PartSurvey ours;
#pragma unroll 4
      for (int part = 0; part < Shape::threads_per_line; part++) ours += unpacked(in_block[part][line]);
      if (gridDim.x == 1) {
        in_cluster[0][line] = packed(ours);
      } else {
        store_in_block(shared_address(&in_cluster[blockIdx.x][line]), peer, packed(ours));
      }
    }
    const bool records = blockIdx.x == 0 && threadIdx.x < Shape::lines;
    LineInfo& info = target.info[line_ - strip_line_ + line];
    if (records) info.floor = 0;
    if (gridDim.x == 1) {
      __syncthreads();  // Far quicker, as it does not wait for the store to reach the L2 cache.
    } else {
      cluster_arrive();
      cluster_wait();
    }

    const auto whole = [&](int of_line) {
      PartSurvey sum;
      for (unsigned rank = 0; rank < gridDim.x; rank++) sum += unpacked(in_cluster[rank][of_line]);
      return sum;
    };
    if (blockIdx.x == 0 && threadIdx.x < warp_size) {
      const PartSurvey survey = whole(line);
      const LineInfo found = LineScaling(survey.largest, int(survey.sums.nonzeros), slabs_ * Slab::depth).info;
      if (records) info.scale = found.scale;
      if (records && found.floor != 0) atomicAdd(&info.floor, found.floor);
      const Census census = (records ? Census::of(survey.sums) : Census{}).over_warp();
      if (threadIdx.x == 0) target.censuses[line_ / Shape::lines] = census;
    }
    return LineScaling(whole(strip_line_).largest, 0, 0).up;
  }

  Matrix<const float> operand_;
  int slabs_, strip_line_, part_, line_, first_group_, end_group_;
  float values_[count][group];
};
#endif

// A row of the grid is a cluster. The first rows take the strips of a, unless it is split already, and
// the others those of b.
template <class Shape, bool Long>
__global__ void __launch_bounds__(Shape::threads, Long || !has_tensor_cores ? 2 : Shape::resident_blocks)
    split_kernel(SplitProduct work, bool with_a) {
#if ANYWARP_KERNELS_HOPPER
  cluster_arrive_relaxed();  // A block's shared memory may be written only once it is known to have started.
  admit_next_kernel();
  await_earlier_kernel();
  const int line = (blockIdx.y + (with_a ? 0 : work.a.lines / Shape::lines)) * Shape::lines;
  if (blockIdx.y == 0 && blockIdx.x == 0 && threadIdx.x == 0) *work.tiles_begun = 0;
  const bool in_a = line < work.a.lines;
  StripSplitter<Shape, Long>(in_a ? work.product.a : work.product.b, in_a ? line : line - work.a.lines, work.slabs)
      .split(in_a ? work.a : work.b);
#endif
}

template <class Shape, bool Long>
void launch_split_in(const SplitProduct& work, bool with_a, cudaStream_t stream) {
  const auto cluster = unsigned(lesser<Index>(ceil_div(work.slabs, Shape::slabs_per_block), Shape::max_cluster_size));
  const dim3 grid(cluster, ((with_a ? work.a.lines : 0) + work.b.lines) / Shape::lines);
  Launch{"sgemm", grid, Shape::threads, stream, 0, cluster}.early(true, split_kernel<Shape, Long>, work, with_a);
}

inline void launch_split(const SplitProduct& work, bool with_a, cudaStream_t stream) {
  // Where strips are few, more blocks share each.
  const bool few_strips = (work.a.lines + work.b.lines) / Strip::lines <= 2 * multiprocessors();
  if (work.slabs <= (few_strips ? ShortStrip::stretch_slabs : ShortStrip::slabs_per_block))
    return launch_split_in<ShortStrip, false>(work, with_a, stream);
  if (work.slabs <= Strip::stretch_slabs) return launch_split_in<Strip, false>(work, with_a, stream);
  launch_split_in<Strip, true>(work, with_a, stream);
}

}  // namespace anywarp::kernels::detail::hopper
