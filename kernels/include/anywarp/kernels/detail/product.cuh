// The form in which the matrix-multiply kernels see their work.
#pragma once

#include "launch.cuh"

namespace anywarp::kernels::detail {

// c = alpha * a * transpose(b) + beta * c. Holding B transposed makes the operands alike: each has a "line" for every
// row or column of c, and the lines run along the shared "depth", K. A plan is given a row-major c.
struct Product {
  float alpha;
  Matrix<const float> a, b;
  float beta;
  Matrix<float> c;

  __host__ __device__ Index depth() const { return a.columns; }

  __host__ __device__ Product part(Index row, Index column, Index rows, Index columns) const {
    rows = lesser(rows, c.rows - row);
    columns = lesser(columns, c.columns - column);
    return {alpha, a.block(row, 0, rows, depth()), b.block(column, 0, columns, depth()), beta,
            c.block(row, column, rows, columns)};
  }

  __host__ __device__ Product slice(Index first, Index count) const {
    count = lesser(count, depth() - first);
    return {alpha, a.block(0, first, a.rows, count), b.block(0, first, b.rows, count), beta, c};
  }

  // Whether the sums go to c as they are.
  __device__ __forceinline__ bool plain() const { return alpha == 1 && beta == 0; }

  // As in BLAS, beta == 0 means that c is not read, so it may hold anything.
  __device__ __forceinline__ float blend(float sum, const float& old) const {
    return beta == 0 ? alpha * sum : fmaf(alpha, sum, beta * old);
  }
  template <bool ReadsC>
  __device__ __forceinline__ float blend(float sum, float old) const {
    return ReadsC ? fmaf(alpha, sum, beta * old) : alpha * sum;
  }

  // The same work with the operands' roles exchanged.
  __host__ __device__ Product transposed() const { return {alpha, b, a, beta, c.transposed()}; }
};

// Products of one shape, whose matrices lie evenly apart. A row of a kernel's grid takes one of them.
struct Batch {
  Product first;
  Index count = 1, a_stride = 0, b_stride = 0, c_stride = 0;

  __host__ __device__ Product operator[](Index i) const {
    Product product = first;
    product.a.data += i * a_stride;
    product.b.data += i * b_stride;
    product.c.data += i * c_stride;
    return product;
  }

  Batch part(Index from, Index most) const {
    return {(*this)[from], lesser(most, count - from), a_stride, b_stride, c_stride};
  }
  Batch transposed() const { return {first.transposed(), count, b_stride, a_stride, c_stride}; }
};

// A column-major C is the row-major product of the transposes, swapped.
inline Batch with_row_major_c(const Batch& batch) {
  return batch.first.c.column_stride == 1 ? batch : batch.transposed();
}

// What a plan is made for.
struct BatchSize {
  Index rows, columns, depth, count = 1;
};

__host__ __device__ inline BatchSize size_of(const Batch& batch) {
  return {batch.first.c.rows, batch.first.c.columns, batch.first.depth(), batch.count};
}

// Blends Width sums into a row of a row-major c, as far as it reaches. `column` is a multiple of Width.
template <int Width>
__device__ __forceinline__ void store_sums(const Product& tile, int row, int column, const float* sums) {
  float* target = tile.c.data + row * tile.c.row_stride + column;
  const int columns = int(tile.c.columns);
  if (columns % Width != 0 || !holds_packs<Width>(tile.c.data, tile.c.row_stride)) {
#pragma unroll
    for (int i = 0; i < Width; i++) {
      if (column + i < columns) target[i] = tile.blend(sums[i], target[i]);
    }
  } else if (column < columns) {
    Pack<float, Width> values = {};
    if (tile.beta != 0) values = load_pack<Width>(target);
#pragma unroll
    for (int i = 0; i < Width; i++) values.at[i] = tile.blend(sums[i], values.at[i]);
    store_pack(target, values);
  }
}

struct TilePosition {
  int row, column;
};

// Numbers tiles down bands of `band` rows, so that the tiles in flight share their operands in the L2 cache.
__device__ __forceinline__ TilePosition banded_tile(int index, int rows, int columns, int band) {
  const int first_row = index / (band * columns) * band;
  const int height = lesser(band, rows - first_row);
  const int within = index - first_row * columns;
  return {first_row + within % height, within / height};
}

}  // namespace anywarp::kernels::detail
