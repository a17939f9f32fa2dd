// Brings a tile's operands to shared memory as they are, a stage of the depth at a time and several stages ahead.
#pragma once

#include "../async_copy.cuh"
#include "../product.cuh"

namespace anywarp::kernels::detail {

__device__ __forceinline__ bool runs_along_depth(Matrix<const float> operand) { return operand.column_stride == 1; }

// Lines x Depth of an operand, in the operand's own layout; what it lacks of them is zero. In either layout, 8 lines by
// 4 of depth lie in 32 different banks.
template <int Lines, int Depth>
struct alignas(16) OperandStage {
  static constexpr int line_pitch = Depth + 4, depth_pitch = Lines == 8 ? 8 : Lines + 8;

  float values[greater(line_pitch * Lines, depth_pitch* Depth)];

  __device__ __forceinline__ static int place(bool along_depth, int line, int k) {
    return line * (along_depth ? line_pitch : 1) + k * (along_depth ? 1 : depth_pitch);
  }

  __device__ __forceinline__ const float& at(bool along_depth, int line, int k) const {
    return values[place(along_depth, line, k)];
  }
};

// In memory a stage is a number of contiguous stretches: its lines, or its depths. The threads stand abreast over a
// power of two of a stretch's values.
template <int Lines, int Depth, int Threads, bool Reread = false>
class OperandFetcher {
  using Stage = OperandStage<Lines, Depth>;

  __host__ __device__ static constexpr int abreast(int length) { return length & -length; }

 public:
  __device__ __forceinline__ explicit OperandFetcher(Matrix<const float> operand)
      : along_depth_(runs_along_depth(operand)), lines_(int(operand.rows)) {
    stride_ = !along_depth_ ? operand.column_stride : lines_ > 1 ? operand.row_stride : 0;
    packed_ = holds_packs<4>(operand.data, stride_) && (along_depth_ ? int(operand.columns) : lines_) % 4 == 0;
    const unsigned first = threadIdx.x % Threads * (packed_ ? 4 : 1);
    stretch_ = along_depth_ ? first / Depth : first / abreast(Lines);
    start_ = along_depth_ ? first % Depth : first % abreast(Lines);
    next_ = operand.data + stretch_ * stride_ + start_;
  }

  // `left` is the depth from this stage on.
  __device__ __forceinline__ void fetch_next(Stage& stage, int left) {
    if (along_depth_) {
      copy<Lines, Depth, Stage::line_pitch>(stage, lines_ - stretch_, left - start_);
      next_ += Depth;
    } else {
      copy<Depth, Lines, Stage::depth_pitch>(stage, left - stretch_, lines_ - start_);
      next_ += Depth * stride_;
    }
  }

 private:
  template <int Stretches, int Length, int Pitch>
  __device__ __forceinline__ void copy(Stage& stage, int stretches_left, int values_left) const {
    float* target = &stage.values[stretch_ * Pitch + start_];
    if (packed_) {
      copy_by<4, Stretches, Length, Pitch>(target, stretches_left, values_left);
    } else {
      copy_by<1, Stretches, Length, Pitch>(target, stretches_left, values_left);
    }
  }

  template <int Access, int Stretches, int Length, int Pitch>
  __device__ __forceinline__ void copy_by(float* target, int stretches_left, int values_left) const {
    constexpr int part = abreast(Length), spacing = Threads * Access / part;
    static_assert(Threads % part == 0);
    int present[Length / part];
#pragma unroll
    for (int j = 0; j < Length; j += part) present[j / part] = j < values_left ? stretches_left : 0;
    const float* source = next_;
#pragma unroll
    for (int i = 0; i < Stretches; i += spacing) {
      if (i + spacing > Stretches && i + stretch_ >= Stretches) return;
#pragma unroll
      for (int j = 0; j < Length; j += part) {
        copy_async_or_zero<Access, Reread>(i < present[j / part], target + i * Pitch + j, source + j);
      }
      source = advanced(source, spacing * stride_);
    }
  }

  bool along_depth_, packed_;
  int lines_, stretch_, start_;
  Index stride_;
  const float* next_;
};

template <class Shape>
struct Stage {
  OperandStage<Shape::rows, Shape::depth> a;
  OperandStage<Shape::columns, Shape::depth> b;
};

// Stages take turns in Shape::stages places.
template <class Shape, int Threads = Shape::threads, bool RereadsB = false>
class StageRing {
 public:
  __device__ __forceinline__ StageRing(const Product& tile, Stage<Shape>* places)
      : a_(tile.a), b_(tile.b), left_(int(tile.depth())), places_(places) {}

  __device__ __forceinline__ const Stage<Shape>& operator[](unsigned stage) const {
    return places_[stage % Shape::stages];
  }

  __device__ __forceinline__ bool exhausted() const { return left_ <= 0; }

  __device__ __forceinline__ void go_on_to(const Product& tile) {
    a_ = decltype(a_)(tile.a);
    b_ = decltype(b_)(tile.b);
    left_ = int(tile.depth());
  }

  // Each call is one group of copies, an empty one beyond the tile's depth.
  __device__ __forceinline__ void fetch_next() {
    if (left_ > 0) {
      a_.fetch_next(places_[place_].a, left_);
      b_.fetch_next(places_[place_].b, left_);
      left_ -= Shape::depth;
      place_ = place_ + 1 == Shape::stages ? 0 : place_ + 1;
    }
    commit_copies();
  }

 private:
  OperandFetcher<Shape::rows, Shape::depth, Threads> a_;
  OperandFetcher<Shape::columns, Shape::depth, Threads, RereadsB> b_;
  int left_, place_ = 0;
  Stage<Shape>* places_;
};

}  // namespace anywarp::kernels::detail
