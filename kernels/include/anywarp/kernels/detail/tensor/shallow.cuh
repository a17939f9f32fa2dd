// The exact kernel for many tiles of little depth, where starting a tile and storing it take as long as its sums.
//
// Blocks are persistent. Their ring of stages runs on from one tile into the next, so operands are always on their way,
// and each warp stores its own sums.
#pragma once

#include "exact.cuh"

namespace anywarp::kernels::detail {

// 32 x 32 of a warp's sums on their way to c. They are turned to c's layout, so that the warp writes whole stretches.
class alignas(16) SumSquare {
 public:
  static constexpr int side = warp_size;

  // `sum(i, j, n)` is the nth that the lane holds of the tensor cores' ith 16 rows and jth 8 columns.
  template <class Sum>
  __device__ __forceinline__ void store(const Product& square, Sum sum) {
    __syncwarp();
    stored_by_rows(square) ? put<true>(sum) : put<false>(sum);
    __syncwarp();
    const Product stored = in_stored_order(square);
    const int pitch = pitch_of(stored_by_rows(square));
    if (stored.c.columns % 4 == 0 && holds_packs<4>(stored.c.data, stored.c.row_stride)) {
      stored.beta == 0 ? store_by<4, false>(stored, pitch) : store_by<4, true>(stored, pitch);
    } else {
      stored.beta == 0 ? store_by<1, false>(stored, pitch) : store_by<1, true>(stored, pitch);
    }
  }

 private:
  // Either way, the writes use all the banks.
  __host__ __device__ static constexpr int pitch_of(bool by_rows) { return side + (by_rows ? 8 : 4); }

  template <bool ByRows, class Sum>
  __device__ __forceinline__ void put(Sum sum) {
    constexpr int pitch = pitch_of(ByRows);
#pragma unroll
    for (int n = 0; n < side; n += 2) {
      const int row = lane_index() / 4 + n / 16 * 16 + n / 2 % 2 * 8, column = lane_index() % 4 * 2 + n / 4 % 4 * 8;
      const Pack<float, 2> pair{sum(n / 16, n / 4 % 4, n % 4), sum(n / 16, n / 4 % 4, n % 4 + 1)};
      if constexpr (ByRows) {
        store_pack(&sums_[row * pitch + column], pair);
      } else {
        sums_[column * pitch + row] = pair.at[0];
        sums_[(column + 1) * pitch + row] = pair.at[1];
      }
    }
  }

  // Several rows of c are read before the first is written, so that the reads are in flight together.
  template <int Access, bool Blends>
  __device__ __forceinline__ void store_by(const Product& stored, int pitch) const {
    constexpr int together = Access == 4 ? 4 : 8;
    const int column = lane_index() * Access % side, rows = column < int(stored.c.columns) ? int(stored.c.rows) : 0;
    const Index between = Access * stored.c.row_stride;
    int row = lane_index() * Access / side;
    float* target = stored.c.data + row * stored.c.row_stride + column;
#pragma unroll 1
    for (; row < rows; row += together * Access) {
      Pack<float, Access> results[together] = {};
#pragma unroll
      for (int i = 0; i < together; i++) {
        if (Blends && row + i * Access < rows) results[i] = load_pack<Access>(target + i * between);
      }
#pragma unroll
      for (int i = 0; i < together; i++) {
        const Pack<float, Access> sums = load_pack<Access>(&sums_[(row + i * Access) * pitch + column]);
#pragma unroll
        for (int n = 0; n < Access; n++) results[i].at[n] = stored.blend<Blends>(sums.at[n], results[i].at[n]);
      }
#pragma unroll
      for (int i = 0; i < together; i++, target += between) {
        pin(results[i].at);
        if (row + i * Access < rows) store_pack(target, results[i]);
      }
    }
  }

  float sums_[side * (side + 8)];
};

template <class Shape>
__global__ void __launch_bounds__(Shape::threads, Shape::resident_blocks) shallow_kernel(TiledBatch<Shape> work);

template <int Rows, int Columns, int StageCount, int Resident>
struct ShallowShape : ExactShape<Rows, Columns, 32, SumSquare::side, SumSquare::side, 1, StageCount, Resident> {
  struct Storage {
    Stage<ShallowShape> stages[StageCount];
    SumSquare squares[ShallowShape::threads / warp_size];
  };

  static constexpr bool sliceable = false;
  static Index blocks(Index tiles) { return lesser<Index>(tiles, multiprocessors() * Resident); }
  static auto kernel() { return shallow_kernel<ShallowShape>; }
};

template <class Shape>
__global__ void __launch_bounds__(Shape::threads, Shape::resident_blocks) shallow_kernel(TiledBatch<Shape> work) {
  if constexpr (has_tensor_cores) {
    constexpr int side = SumSquare::side;
    auto& storage = shared_storage<typename Shape::Storage>();
    Turns<Shape> cursor(work), ahead(work);
    StageRing<Shape, Shape::threads, /*RereadsB=*/true> stages(ahead.take(), storage.stages);
    const auto fetch_next = [&] {
      if (stages.exhausted() && !ahead.ended()) stages.go_on_to(ahead.take());
      stages.fetch_next();
    };
    admit_next_kernel();
    await_earlier_kernel();
#pragma unroll 1
    for (int stage = 1; stage < Shape::stages; stage++) fetch_next();
    for (int place = 0; !cursor.ended();) {
      const Product tile = cursor.take();
      ExactSums<Shape> sums(tile);
#pragma unroll 1
      for (int left = int(tile.depth()); left > 0; left -= Shape::depth) {
        await_copies<Shape::stages - 2>();
        __syncthreads();
        fetch_next();
        sums.add(storage.stages[place], left);
        place = place + 1 == Shape::stages ? 0 : place + 1;
      }
      if (sums.idle()) continue;
      storage.squares[warp_index()].store(tile.part(sums.row(), sums.column(), side, side),
                                          [&](int i, int j, int n) { return float(sums.at(i, j, n)); });
    }
  }
}

}  // namespace anywarp::kernels::detail
