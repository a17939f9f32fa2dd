// Many heat steps on a field that fits in the registers of the whole device.
//
// A block holds one tile from the first step to the last. A warp holds some whole rows of it, and each lane a few
// neighbouring columns of those. West and east come by shuffle, and the rows above and below a warp's through shared
// memory. Between passes the tiles renew their halos, through the field and the scratch field in turn.
#pragma once

#include <cooperative_groups.h>

#include "async_copy.cuh"
#include "heat_step.cuh"
#include "heat_tiling.cuh"

namespace anywarp::kernels::detail {

// A thread holds Height x Width cells.
template <class Element, int Width, int Height>
struct HeatTileShape {
  using T = Element;
  static constexpr int width = Width, height = Height, warps = 8, threads = warps * warp_size;
  static constexpr int columns = warp_size * Width, rows = warps * Height;
  static_assert(Height >= 4);

  union Storage {
    alignas(16) T tile[rows][columns];  // On its way between memory and the registers.
    struct {
      SharedRow<T, Width> first_rows[warps], last_rows[warps];
    } edges[2];  // Of even and odd steps, so that a step needs one barrier.
  };
};

template <class T>
struct TiledHeat {
  Matrix<T> field, scratch;
  T coefficient;
  Tiling down, across;
  int steps, passes;
};

template <class Shape>
class HeatTile {
  using T = typename Shape::T;
  using Row = T[Shape::width];
  static constexpr int width = Shape::width, height = Shape::height, pack = 16 / sizeof(T);
  static constexpr int side_threads = Shape::threads / 4;

  struct Area {
    Interval rows, columns;

    __device__ __forceinline__ Area widened(int margin) const {
      return {rows.widened(margin), columns.widened(margin)};
    }
    __device__ __forceinline__ Area within(Area outer) const {
      return {rows.within(outer.rows), columns.within(outer.columns)};
    }
  };

 public:
  __device__ __forceinline__ explicit HeatTile(const TiledHeat<T>& work)
      : work_(work), storage_(shared_storage<typename Shape::Storage>()), warp_(warp_index()) {}

  __device__ __forceinline__ void run() {
    const Area whole{{0, Shape::rows}, {0, Shape::columns}};
    const Area kept{work_.down.kept(blockIdx.y), work_.across.kept(blockIdx.x)};
    const Area middle = kept.widened(-work_.down.halo).within(kept);  // What no other tile needs.
    const Area needed = kept.widened(work_.down.halo).within(whole);
    const Area given = side_between(kept, middle), taken = side_between(needed, kept);
    fetch<Shape::threads>(work_.field, whole);
    take_from_buffer({});
#pragma unroll 1
    for (int pass = 0;; pass++) {
#pragma unroll 1
      for (int left = work_.steps / work_.passes + (pass < work_.steps % work_.passes); left > 0; left--) step();
      if (pass + 1 == work_.passes) break;
      const Matrix<T> plane = pass % 2 == 0 ? work_.scratch : work_.field;
      leave_in_buffer(middle);
      store<side_threads>(plane, given);
      cooperative_groups::this_grid().sync();
      fetch<side_threads>(plane, taken);
      take_from_buffer(middle);
    }
    leave_in_buffer({});
    cooperative_groups::this_grid().sync();  // Others may still be reading the field.
    store<Shape::threads>(work_.field, kept);
  }

 private:
  // The sum of north and south is taken a row ahead, so that rows can be updated in place. Those that need another
  // warp's come last, when it has long arrived.
  __device__ __forceinline__ void step() {
    parity_ ^= 1;
    auto& [first_rows, last_rows] = storage_.edges[parity_];
    first_rows[warp_].put(cells_[0]);
    last_rows[warp_].put(cells_[height - 1]);
    __syncthreads();
    Row second, around, vertical, beyond;
    add(cells_[0], cells_[2], vertical);
    surround(1, vertical, second);
    add(cells_[1], cells_[3], vertical);
#pragma unroll
    for (int row = 2; row < height; row++) {
      if (row == greater(height - 4, 2)) first_rows[lesser(warp_ + 1, Shape::warps - 1)].get(beyond);
      surround(row, vertical, around);
      if (row + 1 < height) add(cells_[row], row + 2 < height ? cells_[(row + 2) % height] : beyond, vertical);
      if (row + 2 == height) last_rows[greater(warp_ - 1, 0)].get(beyond);
      pin(vertical);
      update(row, around);
    }
    add(beyond, cells_[1], vertical);
    surround(0, vertical, around);
    update(1, second);
    update(0, around);
    if (warp_ == 0) first_rows[warp_].get(cells_[0]);
    if (warp_ == Shape::warps - 1) last_rows[warp_].get(cells_[height - 1]);
  }

  __device__ __forceinline__ static void add(const Row& first, const Row& second, Row& sums) {
#pragma unroll
    for (int i = 0; i < width; i++) sums[i] = first[i] + second[i];
  }

  __device__ __forceinline__ void surround(int row, const Row& vertical, Row& around) const {
    add_sideways(cells_[row], around);
    add(vertical, around, around);
  }

  __device__ __forceinline__ void update(int row, const Row& around) {
#pragma unroll
    for (int i = 0; i < width; i++) {
      if (!is_outermost<width>(i)) cells_[row][i] = heat_update(cells_[row][i], around[i], work_.coefficient);
    }
  }

  // Packs swap places in every other 128 bytes, so that lanes two packs apart use all the banks.
  __device__ __forceinline__ T* buffered(int row, unsigned column) const {
    return &storage_.tile[row][width > pack ? column ^ column / (8 * pack) % 2 * pack : column];
  }

  // Visits the thread's packs and their places in the buffer, except in rows of which it holds only `skipped` cells.
  template <class Visit>
  __device__ __forceinline__ void for_each_pack(Area skipped, Visit visit) {
    const int column = lane_index() * width;
    const bool inside = skipped.columns.holds(column) && skipped.columns.holds(column + width - 1);
    const int first_skipped = skipped.rows.begin - warp_ * height;
    const unsigned skipped_rows = inside ? skipped.rows.end - skipped.rows.begin : 0;
#pragma unroll
    for (int row = 0; row < height; row++) {
      if (unsigned(row - first_skipped) < skipped_rows) continue;
#pragma unroll
      for (int i = 0; i < width; i += pack) {
        visit(&cells_[row][i], buffered(warp_ * height, column + i) + row * Shape::columns);
      }
    }
  }

  __device__ __forceinline__ void leave_in_buffer(Area skipped) {
    __syncthreads();
    for_each_pack(skipped, [](const T* cells, T* place) {
      Pack<T, pack> packed;
#pragma unroll
      for (int i = 0; i < pack; i++) packed.at[i] = cells[i];
      store_pack(place, packed);
    });
    __syncthreads();
  }

  __device__ __forceinline__ void take_from_buffer(Area skipped) {
    commit_copies();
    await_copies<0>();
    __syncthreads();
    for_each_pack(skipped, [](T* cells, const T* place) {
      const Pack<T, pack> packed = load_pack<pack>(place);
#pragma unroll
      for (int i = 0; i < pack; i++) cells[i] = packed.at[i];
    });
    __syncthreads();
  }

  // Four parts of `outer` lie around `inner`, and this warp helps to move one of them.
  __device__ __forceinline__ Area side_between(Area outer, Area inner) const {
    switch (warp_ * warp_size / side_threads) {
      case 0: return {{outer.rows.begin, inner.rows.begin}, outer.columns};
      case 1: return {inner.rows, {outer.columns.begin, inner.columns.begin}};
      case 2: return {{inner.rows.end, outer.rows.end}, outer.columns};
      default: return {inner.rows, {inner.columns.end, outer.columns.end}};
    }
  }

  // A group of Threads visits each cell of an area, in a matrix and in the buffer. In a narrow area they stand in
  // several rows.
  template <int Threads, class Visit>
  __device__ __forceinline__ void for_each_cell(Matrix<T> matrix, Area area, Visit visit) const {
    const int abreast = lesser(greater(area.columns.end - area.columns.begin, 4), Threads);
    const int shift = warp_size - __clz(abreast - 1), thread = threadIdx.x % Threads;
    const int first_row = area.rows.begin + (thread >> shift), spacing = Threads >> shift;
    const int count = (area.rows.end - first_row + spacing - 1) >> (__ffs(spacing) - 1);
    const Index first = (work_.down.first(blockIdx.y) + first_row) * matrix.row_stride + work_.across.first(blockIdx.x);
#pragma unroll 1
    for (int column = area.columns.begin + (thread & ((1 << shift) - 1)); column < area.columns.end;
         column += Threads) {
      T *in_matrix = matrix.data + (first + column), *in_buffer = buffered(first_row, column);
#pragma unroll 8
      for (int i = 0; i < count; i++, in_matrix += spacing * matrix.row_stride, in_buffer += spacing * Shape::columns) {
        visit(in_matrix, in_buffer);
      }
    }
  }

  template <int Threads>
  __device__ __forceinline__ void fetch(Matrix<T> matrix, Area area) const {
    for_each_cell<Threads>(matrix, area, [](const T* cell, T* place) { copy_async_or_zero<1>(true, place, cell); });
  }

  template <int Threads>
  __device__ __forceinline__ void store(Matrix<T> matrix, Area area) const {
    for_each_cell<Threads>(matrix, area, [](T* cell, const T* place) {
      __builtin_assume(__isGlobal(cell));  // Lets several cells be read before the first is written.
      *cell = *place;
    });
  }

  const TiledHeat<T>& work_;
  typename Shape::Storage& storage_;
  const int warp_;
  int parity_ = 0;
  T cells_[height][width] = {};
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
  return launch.cooperatively(heat_tiles_kernel<Shape>, TiledHeat<T>{field, scratch, coefficient, down, across, steps,
                                                                     int(ceil_div(steps, halo))});
}

}  // namespace anywarp::kernels::detail
