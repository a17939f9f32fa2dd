// Many heat steps in one pass down a field of any size.
//
// A block sweeps down a strip of the field, each lane holding a few neighbouring columns. It is a pipeline with a level
// per step: row r of step 0 completes row r - 1 of step 1, which completes row r - 2 of step 2, and so on. A level
// remembers two rows in registers, and west and east come by shuffle.
//
// Each warp holds a few of the levels. Rows pass through a ring in shared memory, three at a tick: they are fetched,
// each warp in turn replaces them with those that they complete, and what the last warp leaves is stored.
#pragma once

#include "async_copy.cuh"
#include "heat_step.cuh"
#include "heat_tiling.cuh"

namespace anywarp::kernels::detail {

// A lane holds Width columns and a warp holds Levels steps. A multiprocessor holds Resident blocks.
template <class Element, int Width, int Levels, int Resident = 2>
struct SweepShape {
  using T = Element;
  static constexpr int width = Width, levels = Levels, warps = 4, resident_blocks = Resident;
  static constexpr int steps = warps * Levels, columns = warp_size * Width, threads = warps * warp_size;
  static constexpr int tick_rows = 3;  // A level's rows take turns in as many places, so that no register is moved.
  static constexpr int ahead = 3;      // Ticks between fetching rows and using them.
  static constexpr int ring_ticks = ahead + warps + 1;

  // The first and last bands run slower code for a while, and are shorter by this many rows, as measured on an H100.
  static constexpr int edge_relief = 7 * steps / 2 - 16;
  static_assert(Width % warps == 0);

  using Rows = SharedRow<T, Width>[tick_rows];
  using Storage = Rows[ring_ticks];
};

// The strips are cut into bands, and a block takes one band of one strip.
template <class T>
struct Sweep {
  Matrix<const T> in;
  Matrix<T> out;
  T coefficient;
  int steps;  // Levels beyond these pass their rows on unchanged.
  Tiling strips;
  int band_rows, relief;  // The first band is shorter by the relief.
};

// `Access` columns are fetched or stored by one instruction.
template <class Shape, int Access>
class Sweeper {
  using T = typename Shape::T;
  static constexpr int levels = Shape::levels, width = Shape::width, tick_rows = Shape::tick_rows;
  static constexpr int reach = Access * Shape::threads, moves = ceil_div(Shape::columns, reach);  // For each row.
  static constexpr int first_stored_tick = 2 * Shape::steps / tick_rows;
  using Moved = Pack<T, Access>[tick_rows][moves];

 public:
  __device__ __forceinline__ explicit Sweeper(const Sweep<T>& sweep)
      : sweep_(sweep), storage_(held_shared_storage<typename Shape::Storage>()), warp_(warp_index()) {
    const unsigned strip = blockIdx.x % unsigned(sweep.strips.count), band = blockIdx.x / unsigned(sweep.strips.count);
    const Index band_end = (band + Index{1}) * sweep.band_rows - sweep.relief;
    const Index first_row = greater<Index>(band_end - sweep.band_rows, 0) - Shape::steps;
    const Index first_column = sweep.strips.first(strip) + moved_column(0);
    constexpr Index far = 1 << 30;
    top_ = int(greater(-first_row, -far));
    bottom_ = int(lesser(sweep.in.rows - 1 - first_row, far));
    end_ = lesser(int(band_end - first_row), bottom_ + 1) + Shape::steps;
    source_ = sweep.in.data + first_row * sweep.in.row_stride + first_column;
    target_ = sweep.out.data + (first_row - Shape::steps + first_stored_tick * tick_rows) * sweep.out.row_stride +
              first_column;
#pragma unroll
    for (int i = 0; i < moves; i++) kept_ |= unsigned{sweep.strips.kept(strip).holds(moved_column(i))} << i;
  }

  __device__ __forceinline__ void run() {
    constexpr int latest_row = Shape::steps + Shape::warps * tick_rows, earliest_row = (Shape::ahead + 1) * tick_rows;
    const int ticks = (end_ + tick_rows - 1) / tick_rows + Shape::warps;
    const bool whole = sweep_.steps == Shape::steps && sweep_.strips.tile == Shape::columns;
    const int plain_end = whole ? lesser(ticks, (bottom_ - earliest_row) / tick_rows) : 0;
#pragma unroll 1
    for (int tick = 0; tick < Shape::ahead; tick++) fetch<true>(tick);
    for (int tick = 0; tick < ticks;) {
      if (tick * tick_rows - latest_row <= top_ || tick >= plain_end) {
        advance<true>(tick++);
        continue;
      }
#pragma unroll 1
      for (; tick < plain_end; tick++) advance<false>(tick);
    }
  }

 private:
  __device__ __forceinline__ static int moved_column(int i) { return int(threadIdx.x) * Access + i * reach; }

  __device__ __forceinline__ typename Shape::Rows& ring(unsigned tick) const {
    return storage_[tick % Shape::ring_ticks];
  }

  __device__ __forceinline__ T* moved_cells(int tick, int place, int i) const {
    return &ring(tick)[place].template at<reach>(moved_column(0), i);
  }

  __device__ __forceinline__ static bool has_cells_to_move() {
    return reach <= Shape::columns || moved_column(0) < Shape::columns;
  }

  // Unless `NearEdge`, the only fixed cells are the strip's outermost columns.
  template <bool NearEdge>
  __device__ __forceinline__ void advance(int tick) {
    await_copies<Shape::ahead - 1>();
    __syncthreads();
    const bool stores = tick >= Shape::warps + first_stored_tick && has_cells_to_move();
    Moved finished;
    if (stores) read_finished(tick - Shape::warps, finished);
    fetch<NearEdge>(tick + Shape::ahead);
    if (stores) store(tick - Shape::warps, finished);
    // The rows that the warps before have spoilt are passed over.
    const int first_row = (tick - warp_) * tick_rows;
    if (first_row + tick_rows > 2 * warp_ * levels && first_row < end_) step<NearEdge>(ring(tick - warp_), first_row);
  }

  template <bool NearEdge>
  __device__ __forceinline__ void step(typename Shape::Rows& rows, int first_row) {
#pragma unroll
    for (int place = 0; place < tick_rows; place++) {
      rows[place].get(rows_[0][place]);
#pragma unroll
      for (int level = 0; level < levels; level++) {
        const T(&north)[width] = rows_[level][(place + 1) % tick_rows];
        const T(&centre)[width] = rows_[level][(place + 2) % tick_rows];
        const T(&south)[width] = rows_[level][place];
        const int step = warp_ * levels + level, row = first_row + place - step - 1;
        const bool moves = step < sweep_.steps && row > top_ && row < bottom_;
        const int moving_columns = moves ? sweep_.strips.tile - 1 - lane_index() * width : 0;
        T sideways[width];
        add_sideways(centre, sideways);
#pragma unroll
        for (int i = 0; i < width; i++) {
          const T next = heat_update(centre[i], (north[i] + south[i]) + sideways[i], sweep_.coefficient);
          const bool fixed = is_outermost<width>(i) || (NearEdge && i >= moving_columns);
          rows_[level + 1][place][i] = fixed ? centre[i] : next;
        }
      }
      rows[place].put(rows_[levels][place]);
    }
  }

  // Rows are fetched and stored in order. What lies outside the field reads as zero, and no kept cell depends on it.
  template <bool NearEdge>
  __device__ __forceinline__ void fetch(int tick) {
    if (tick * tick_rows < end_ && has_cells_to_move()) {
#pragma unroll
      for (int place = 0; place < tick_rows; place++, source_ = advanced(source_, sweep_.in.row_stride)) {
        const int row = tick * tick_rows + place, columns = row >= top_ && row <= bottom_ ? sweep_.strips.tile : 0;
#pragma unroll
        for (int i = 0; i < moves; i++) {
          copy_async_or_zero<Access>(!NearEdge || moved_column(i) < columns, moved_cells(tick, place, i),
                                     source_ + i * reach);
        }
      }
    }
    commit_copies();
  }

  __device__ __forceinline__ void read_finished(int tick, Moved& values) const {
#pragma unroll
    for (int place = 0; place < tick_rows; place++) {
#pragma unroll
      for (int i = 0; i < moves; i++) values[place][i] = load_pack<Access>(moved_cells(tick, place, i));
    }
  }

  __device__ __forceinline__ void store(int tick, Moved& values) {
#pragma unroll
    for (int place = 0; place < tick_rows; place++, target_ = advanced(target_, sweep_.out.row_stride)) {
      const bool wanted = Interval{2 * Shape::steps - tick * tick_rows, end_ - tick * tick_rows}.holds(place);
#pragma unroll
      for (int i = 0; i < moves; i++) {
        pin(values[place][i].at);
        if (wanted && kept_ >> i & 1) store_pack(target_ + i * reach, values[place][i]);
      }
    }
  }

  const Sweep<T>& sweep_;
  typename Shape::Storage& storage_;
  const int warp_;
  const T* source_;
  T* target_;
  int top_, bottom_, end_;  // The field's fixed rows and the sweep's end, counted from the first row fetched.
  unsigned kept_ = 0;       // A bit for each of this thread's moves.
  T rows_[levels + 1][tick_rows][width] = {};
};

template <class Shape, int Access>
__global__ void __launch_bounds__(Shape::threads, Shape::resident_blocks)
    heat_sweep_kernel(Sweep<typename Shape::T> sweep) {
  await_earlier_kernel();
  Sweeper<Shape, Access>(sweep).run();
}

// Advances `field` by `steps`, in bands of `band_rows`. Both matrices are row-major.
template <class Shape, class T>
void sweep_heat(Matrix<T> field, Matrix<T> scratch, T coefficient, Index steps, int band_rows, cudaStream_t stream) {
  const Tiling strips(field.columns, Shape::columns, Shape::steps);
  const int relief = lesser(Shape::edge_relief, band_rows / 2);
  const Launch launch{"heat", unsigned(strips.count * ceil_div(field.rows + relief, band_rows)), Shape::threads, stream,
                      sizeof(typename Shape::Storage)};
  constexpr int pack = 16 / sizeof(T);
  const bool packed = holds_packs<pack>(field.data, field.row_stride) &&
                      holds_packs<pack>(scratch.data, scratch.row_stride) && field.columns % pack == 0;
  const auto kernel = packed ? heat_sweep_kernel<Shape, pack> : heat_sweep_kernel<Shape, 1>;
  const bool awaits = attributes_of(kernel).ptxVersion >= 90;
  for_each_heat_pass(field, scratch, steps, Shape::steps, stream, [&](Matrix<T> in, Matrix<T> out, int some) {
    if (some == 1) return launch_heat_step(in, out, coefficient, stream);
    launch.early(awaits, kernel, Sweep<T>{in, out, coefficient, some, strips, band_rows, relief});
  });
}

}  // namespace anywarp::kernels::detail
