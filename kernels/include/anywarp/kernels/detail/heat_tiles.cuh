// Many heat steps on a field that fits in the registers and shared memory of the whole device.
//
// A block holds one tile from the first step to the last. A warp holds some whole rows of it, and each lane a few
// neighbouring columns of those. West and east come by shuffle, and the rows above and below a warp's through shared
// memory. Between passes the tiles renew their halos, through the field and the scratch field in turn.
//
// Where the registers are too few, a warp's first rows are "extra": they stay in its buffer in shared memory. Cells
// pass through that buffer on their way to and from the field, so extra rows and register rows trade places meanwhile.
#pragma once

#include <cooperative_groups.h>

#include "async_copy.cuh"
#include "heat_step.cuh"
#include "heat_tiling.cuh"

namespace anywarp::kernels::detail {

// A lane's cells in rows of shared memory. A row holds the first 16 bytes of every lane, then the second.
template <class T, int Width>
struct LaneCells {
  static constexpr int pack = 16 / sizeof(T), columns = warp_size * Width;

  T* first;

  __device__ __forceinline__ static int place_of(unsigned column) {
    return int(column % Width / pack * warp_size * pack + column / Width * pack + column % pack);
  }

  __device__ __forceinline__ LaneCells operator[](int row) const { return {first + row * columns}; }

  __device__ __forceinline__ void get(T (&values)[Width]) const {
#pragma unroll
    for (int column = 0; column < Width; column += pack) {
      const Pack<T, pack> packed = load_pack<pack>(first + column * warp_size);
#pragma unroll
      for (int i = 0; i < pack; i++) values[column + i] = packed.at[i];
    }
  }

  __device__ __forceinline__ void put(const T (&values)[Width]) const {
#pragma unroll
    for (int column = 0; column < Width; column += pack) {
      Pack<T, pack> packed;
#pragma unroll
      for (int i = 0; i < pack; i++) packed.at[i] = values[column + i];
      store_pack(first + column * warp_size, packed);
    }
  }
};

// A thread holds Height x Width cells in registers, and a warp has Extra rows more.
template <class Element, int Width, int Height, int Extra = 0>
struct HeatTileShape {
  using T = Element;
  static constexpr int width = Width, height = Height, extra_rows = Extra;
  static constexpr int warps = 8, threads = warps * warp_size, columns = warp_size * Width,
                       rows = warps * (Height + Extra);
  static_assert(Height >= 4);

  // A row of zeros, then each warp's first and last row. Even and odd steps have their own, so that a step needs one
  // barrier.
  static constexpr int edge_rows = 1 + 2 * warps;

  struct Storage {
    alignas(16) T edges[2 * edge_rows + 1][columns];
    T buffers[warps][greater(Height, Extra) + (Extra > 0)][columns];  // Extra rows start at 1.
  };
};

template <class T>
struct TiledHeat {
  Matrix<T> field, scratch;
  T coefficient;
  Tiling down, across;
  int passes, pass_steps, longer_passes;  // The longer passes have a step more.
};

template <class Shape>
class HeatTile {
  using T = typename Shape::T;
  using Cells = T[Shape::width];
  using Rows = LaneCells<T, Shape::width>;
  static constexpr int width = Shape::width, height = Shape::height, extra_rows = Shape::extra_rows;
  static constexpr bool has_extra_rows = extra_rows > 0;

  enum class Part { extra_rows, register_rows };

  struct Area {
    Interval rows, columns;

    __device__ __forceinline__ Area widened(int margin) const {
      return {rows.widened(margin), columns.widened(margin)};
    }
    __device__ __forceinline__ Area within(Area outer) const {
      return {rows.within(outer.rows), columns.within(outer.columns)};
    }
  };

  // The cells of `outer` that are not in `inner`.
  struct Frame {
    Area outer, inner;
  };

 public:
  __device__ __forceinline__ explicit HeatTile(const TiledHeat<T>& work)
      : work_(work),
        storage_(held_shared_storage<typename Shape::Storage>()),
        warp_(warp_index()),
        buffer_{&storage_.buffers[warp_][0][lane_index() * Rows::pack]},
        edges_{&storage_.edges[1 + 2 * warp_][lane_index() * Rows::pack]} {}

  __device__ __forceinline__ void run() {
    if (warp_ < 3) Rows{&storage_.edges[warp_ * Shape::edge_rows][lane_index() * Rows::pack]}.put(Cells{});
    fetch<Part::register_rows>(work_.field, {whole(), {}});
#pragma unroll
    for (int row = 0; row < height; row++) buffer_[row].get(cells_[row]);
    if constexpr (has_extra_rows) fetch<Part::extra_rows>(work_.field, {whole(), {}});
#pragma unroll 1
    for (int pass = 0;; pass++) {
      if (has_extra_rows) copy(buffer_[1], edges_[0]);
#pragma unroll 1
      for (int left = work_.pass_steps + (pass < work_.longer_passes); left > 0; left--) step();
      if (pass + 1 == work_.passes) break;
      renew_halo(pass % 2 == 0 ? work_.scratch : work_.field);
    }
    cooperative_groups::this_grid().sync();  // Others may still be reading the field.
    if constexpr (has_extra_rows) store<Part::extra_rows>(work_.field, {kept(), {}});
    __syncthreads();
#pragma unroll
    for (int row = 0; row < height; row++) buffer_[row].put(cells_[row]);
    store<Part::register_rows>(work_.field, {kept(), {}});
  }

 private:
  __device__ __forceinline__ Area whole() const { return {{0, work_.down.tile}, {0, Shape::columns}}; }
  __device__ __forceinline__ Area kept() const { return {work_.down.kept(blockIdx.y), work_.across.kept(blockIdx.x)}; }

  // The sum of north and south is taken a row ahead, so that rows can be updated in place. Those that need another
  // warp's come last, when it has long arrived. Extra rows are stepped in between, which hides the time that they take
  // to read.
  __device__ __forceinline__ void step() {
    const Rows next_edges = edges_[to_next_edges_];
    if (!has_extra_rows) edges_[0].put(cells_[0]);
    edges_[1].put(cells_[height - 1]);
    __syncthreads();
    Cells extra[extra_rows + 2], second, around, vertical, below;
    if constexpr (has_extra_rows) {
      edges_[-1].get(extra[0]);
      buffer_[1].get(extra[1]);
    }
    add(cells_[0], cells_[2], vertical);
    surround(cells_[1], vertical, second);
    add(cells_[1], cells_[3], vertical);
#pragma unroll
    for (int row = 2; row < height; row++) {
      if (row == greater(height - 4, 2)) edges_[2].get(below);
      surround(cells_[row], vertical, around);
      if (row + 1 < height) add(cells_[row], row + 2 < height ? cells_[(row + 2) % height] : below, vertical);
      if (row + 2 == height && !has_extra_rows) edges_[-1].get(extra[0]);
      pin(vertical);
      update(cells_[row], around);
#pragma unroll
      for (int i = 1; i <= extra_rows; i++) {
        if ((i - 1) * (height - 2) / greater(extra_rows, 1) == row - 2) step_extra_row(i, extra, next_edges);
      }
    }
    add(extra[extra_rows], cells_[1], vertical);
    surround(cells_[0], vertical, around);
    update(cells_[1], second);
    update(cells_[0], around);
    if (warp_ == 0 && !has_extra_rows) edges_[0].get(cells_[0]);
    if (warp_ == Shape::warps - 1) edges_[1].get(cells_[height - 1]);
    edges_ = next_edges;
    to_next_edges_ = -to_next_edges_;
  }

  // `old` holds this row and the one above, and is given the one below.
  __device__ __forceinline__ void step_extra_row(int row, Cells (&old)[extra_rows + 2], Rows next_edges) const {
    Cells vertical, around, next;
    if (row < extra_rows) buffer_[row + 1].get(old[row + 1]);
    row < extra_rows ? add(old[row - 1], old[row + 1], vertical) : add(old[row - 1], cells_[0], vertical);
    surround(old[row], vertical, around);
#pragma unroll
    for (int i = 0; i < width; i++) next[i] = old[row][i];
    update(next, around);
    if (row > 1 || warp_ > 0) buffer_[row].put(next);
    if (row == 1) next_edges[0].put(next);  // Nothing reads the first warp's.
  }

  __device__ __forceinline__ static void copy(Rows from, Rows to) {
    Cells cells;
    from.get(cells);
    to.put(cells);
  }

  __device__ __forceinline__ static void add(const Cells& first, const Cells& second, Cells& sums) {
#pragma unroll
    for (int i = 0; i < width; i++) sums[i] = first[i] + second[i];
  }

  __device__ __forceinline__ static void surround(const Cells& centre, const Cells& vertical, Cells& around) {
    add_sideways(centre, around);
    add(vertical, around, around);
  }

  __device__ __forceinline__ void update(Cells& cells, const Cells& around) const {
#pragma unroll
    for (int i = 0; i < width; i++) {
      if (!is_outermost<width>(i)) cells[i] = heat_update(cells[i], around[i], work_.coefficient);
    }
  }

  __device__ __forceinline__ void renew_halo(Matrix<T> plane) {
    const Area middle = kept().widened(-work_.down.halo).within(kept());  // What no other tile needs.
    const Frame given{kept(), middle}, taken{kept().widened(work_.down.halo).within(whole()), kept()};
    const int top = warp_ * (extra_rows + height) + extra_rows, left = lane_index() * width;
    const bool inside = middle.rows.holds(top) && middle.rows.holds(top + height - 1) && middle.columns.holds(left) &&
                        middle.columns.holds(left + width - 1);
    if constexpr (has_extra_rows) store<Part::extra_rows>(plane, given);
    if (has_extra_rows) __syncthreads();
#pragma unroll
    for (int row = 0; row < height && !inside; row++) {
      buffer_[row].put(cells_[row]);
      if (has_extra_rows) buffer_[row + 1].get(cells_[row]);
    }
    store<Part::register_rows>(plane, given);
    cooperative_groups::this_grid().sync();
    fetch<Part::register_rows>(plane, taken);
#pragma unroll
    for (int row = height - 1; row >= 0 && !inside; row--) {
      if (has_extra_rows) buffer_[row + 1].put(cells_[row]);
      buffer_[row].get(cells_[row]);
    }
    if constexpr (has_extra_rows) fetch<Part::extra_rows>(plane, taken);
  }

  // The block moves the cells of a frame in one part of the rows, between a matrix and the buffers.
  template <Part Which, bool Fetches>
  __device__ __forceinline__ void move(Matrix<T> matrix, Frame frame) const {
    constexpr bool extra = Which == Part::extra_rows;
    constexpr int warp_rows = extra_rows + height, own_rows = extra ? extra_rows : height,
                  first_own = extra ? 0 : extra_rows;
    const Interval hollow = frame.inner.rows.within(frame.outer.rows);
    T* const corner = &matrix(work_.down.first(blockIdx.y), work_.across.first(blockIdx.x));

    // The warps take turns at the rows above and below the hollow. Those are fetched whole, which spoils no kept cell.
    const int solid_end = frame.outer.rows.end - (hollow.end - hollow.begin);
#pragma unroll 1
    for (int solid = frame.outer.rows.begin + warp_; solid < solid_end; solid += Shape::warps) {
      const unsigned row = solid < hollow.begin ? solid : solid + (hollow.end - hollow.begin);
      const unsigned own = row % warp_rows - first_own;
      if (own >= own_rows) continue;
      T* const cells = corner + row * matrix.row_stride + lane_index();
      T* const places = storage_.buffers[row / warp_rows][own + extra] + Rows::place_of(lane_index());
      Cells values;
#pragma unroll
      for (int i = 0; i < width; i++) {
        T* const place = places + Rows::place_of(i * warp_size);
        Fetches ? copy_async_or_zero<1>(true, place, cells + i * warp_size) : void(values[i] = *place);
      }
      if constexpr (!Fetches) {
        pin(values);
#pragma unroll
        for (int i = 0; i < width; i++) {
          if (frame.outer.columns.holds(lane_index() + i * warp_size)) cells[i * warp_size] = values[i];
        }
      }
    }

    // Each takes its own rows beside it: half of the lanes on the left, and half on the right.
    constexpr int abreast = warp_size / 2;
    const int top = warp_ * warp_rows + first_own;
    const Interval rows = hollow.within({top, top + own_rows});
    const Interval side = lane_index() < abreast ? Interval{frame.outer.columns.begin, frame.inner.columns.begin}
                                                 : Interval{frame.inner.columns.end, frame.outer.columns.end};
#pragma unroll 1
    for (int column = side.begin + lane_index() % abreast; column < side.end && rows.begin < rows.end;
         column += abreast) {
      T* cell = corner + top * matrix.row_stride + column;
      T* const places = storage_.buffers[warp_][extra] + Rows::place_of(column);
#pragma unroll
      for (int row = 0; row < own_rows; row++, cell += matrix.row_stride) {
        if (unsigned(row + top - rows.begin) >= unsigned(rows.end - rows.begin)) continue;
        __builtin_assume(__isGlobal(cell));  // Lets several cells be read before the first is written.
        T* const place = places + row * Shape::columns;
        Fetches ? copy_async_or_zero<1>(true, place, cell) : void(*cell = *place);
      }
    }
  }

  template <Part Which>
  __device__ __forceinline__ void fetch(Matrix<T> matrix, Frame frame) const {
    if (Which == Part::extra_rows) __syncthreads();  // Until then, register rows are being taken from the buffers.
    move<Which, true>(matrix, frame);
    commit_copies();
    await_copies<0>();
    __syncthreads();
  }

  template <Part Which>
  __device__ __forceinline__ void store(Matrix<T> matrix, Frame frame) const {
    __syncthreads();
    move<Which, false>(matrix, frame);
  }

  const TiledHeat<T>& work_;
  typename Shape::Storage& storage_;
  const int warp_;
  const Rows buffer_;
  Rows edges_;  // The warp's first and last row, between its neighbours'.
  int to_next_edges_ = Shape::edge_rows;
  T cells_[height][width];
};

template <class Shape>
__global__ void __launch_bounds__(Shape::threads, 1) heat_tiles_kernel(TiledHeat<typename Shape::T> work) {
  HeatTile<Shape>(work).run();
}

// Advances `field` by `steps`, in passes of at most `halo`. Both matrices are row-major, and no smaller than a tile.
// Returns false, having done nothing, if the tiles do not fit on the device at once.
template <class Shape, class T>
bool launch_heat_tiles(Matrix<T> field, Matrix<T> scratch, T coefficient, int steps, int halo, cudaStream_t stream) {
  const Tiling down(field.rows, Shape::rows, halo), across(field.columns, Shape::columns, halo);
  const Launch launch{"heat", dim3(unsigned(across.count), unsigned(down.count)), Shape::threads, stream,
                      sizeof(typename Shape::Storage)};
  const int passes = int(ceil_div(steps, halo));
  return launch.cooperatively(heat_tiles_kernel<Shape>, TiledHeat<T>{field, scratch, coefficient, down, across, passes,
                                                                     steps / passes, steps % passes});
}

}  // namespace anywarp::kernels::detail
