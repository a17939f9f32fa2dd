// A tile's sums on their way from the registers to c. Passing through shared memory, they are turned to c's layout, so
// that a warp writes whole stretches of it.
#pragma once

#include "../product.cuh"

namespace anywarp::kernels::detail {

__device__ __forceinline__ bool stored_by_rows(const Product& tile) { return tile.c.column_stride == 1; }
__device__ __forceinline__ Product in_stored_order(const Product& tile) {
  return stored_by_rows(tile) ? tile : tile.transposed();
}

// Warps that share out the depth each fill one of the Layers.
template <class T, int Rows, int Columns, int Layers, int Threads>
class alignas(32) SumTile {
  static constexpr int padding = 4;

 public:
  __device__ __forceinline__ T& at(const Product& tile, int layer, int row, int column) {
    const bool by_rows = stored_by_rows(tile);
    return values_[layer][row * (by_rows ? Columns + padding : 1) + column * (by_rows ? 1 : Rows + padding)];
  }

  // Stores the rows of c for which `wanted` is true.
  template <class Wanted>
  __device__ __forceinline__ void store(const Product& tile, Wanted wanted) const {
    const Product stored = in_stored_order(tile);
    const int length = stored_by_rows(tile) ? Columns : Rows;
    if (stored.c.columns % 4 == 0 && holds_packs<4>(stored.c.data, stored.c.row_stride)) {
      store_by<4>(stored, length, wanted);
    } else {
      store_by<1>(stored, length, wanted);
    }
  }

  __device__ __forceinline__ void store(const Product& tile) const {
    store(tile, [](int) { return true; });
  }

  // Adds the other layers to the first.
  __device__ __forceinline__ void merge_layers(const Product& tile) {
    if constexpr (Layers > 1) {
      for (int i = threadIdx.x; i < Rows * Columns; i += Threads) {
        const int length = stored_by_rows(tile) ? Columns : Rows, place = i + (i >> (__ffs(length) - 1)) * padding;
        values_[0][place] = total<1>(place).at[0];
      }
    }
  }

  // Writes the sums in stored order, with rows padded to whole packs of four.
  __device__ __forceinline__ void store_slice(const Product& tile, T* target) const {
    const Matrix<float> c = in_stored_order(tile).c;
    const int length = stored_by_rows(tile) ? Columns : Rows, pitch = (int(c.columns) + 3) / 4 * 4;
    const int column = threadIdx.x * 4 % length;
    if (column >= pitch) return;
    for (int row = threadIdx.x * 4 / length; row < c.rows; row += Threads * 4 / length) {
      store_pack(target + row * pitch + column, total<4>(row * (length + padding) + column));
    }
  }

 private:
  template <int Access>
  __device__ __forceinline__ Pack<T, Access> total(int place) const {
    Pack<T, Access> sums = load_pack<Access>(&values_[0][place]);
#pragma unroll
    for (int layer = 1; layer < Layers; layer++) {
      const Pack<T, Access> more = load_pack<Access>(&values_[layer][place]);
#pragma unroll
      for (int i = 0; i < Access; i++) sums.at[i] += more.at[i];
    }
    return sums;
  }

  // Several rows of c are read before the first is written, so that the reads are in flight together.
  template <int Access, class Wanted>
  __device__ __forceinline__ void store_by(const Product& stored, int length, Wanted wanted) const {
    static_assert(Threads % Rows == 0 && Threads % Columns == 0);
    constexpr int together = lesser(greater(Rows * Columns / Threads / Access, 1), 4);
    const int shift = __ffs(length) - 1, spacing = Threads * Access >> shift;
    const int column = threadIdx.x * Access & (length - 1), rows = column < stored.c.columns ? int(stored.c.rows) : 0;
#pragma unroll 1
    for (int first = threadIdx.x * Access >> shift; first < rows; first += together * spacing) {
      float* target = stored.c.data + first * stored.c.row_stride + column;
      const Index between = spacing * stored.c.row_stride;
      Pack<float, Access> old[together] = {};
      if (stored.beta != 0) {
#pragma unroll
        for (int i = 0; i < together; i++) {
          if (first + i * spacing < rows) old[i] = load_pack<Access>(target + i * between);
        }
      }
#pragma unroll
      for (int i = 0; i < together; i++) {
        const int row = first + i * spacing;
        const Pack<T, Access> sums = total<Access>(lesser(row, rows - 1) * (length + padding) + column);
#pragma unroll
        for (int n = 0; n < Access; n++) old[i].at[n] = stored.blend(float(sums.at[n]), old[i].at[n]);
        if (row < rows && wanted(row)) store_pack(target + i * between, old[i]);
      }
    }
  }

  T values_[Layers][Rows * Columns + padding * greater(Rows, Columns)];
};

}  // namespace anywarp::kernels::detail
