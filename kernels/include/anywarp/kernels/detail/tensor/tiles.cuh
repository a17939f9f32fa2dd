// Shares a batch out among blocks: tiles of c, or, where those are too few, slices of a tile's depth.
#pragma once

#include "../product.cuh"

namespace anywarp::kernels::detail {

// The tiles of a product, or of its transpose if it is `turned`. They share out the columns evenly, in eights.
//
// Tiles are never wider than they are tall, so a product with few rows is turned. With many, it is worth more that
// tiles follow one another along the rows of c. `other_way` does the opposite, which may leave less of the tiles empty.
template <class Shape>
struct TileGrid {
  Index down, across, count;
  int tile_columns;
  bool turned;

  TileGrid(BatchSize size, bool other_way)
      : count(size.count), turned((size.rows < lesser<Index>(size.columns, 1024)) != other_way) {
    if (turned) std::swap(size.rows, size.columns);
    down = ceil_div(size.rows, Shape::rows);
    across = ceil_div(size.columns, Shape::columns);
    tile_columns = int(lesser<Index>(round_up(ceil_div(size.columns, across), 8), Shape::columns));
  }

  Index tiles() const { return down * across * count; }
};

struct TilePlace {
  int product, down, across;
};

template <class Shape>
struct TiledBatch {
  Batch batch;
  int down, across, tile_columns;
  int slices, least_stages, short_slices;  // The slices after the short ones have a stage more.
  TilePlace stride;                        // From one of a block's tiles to its next.
  double* workspace;                       // Where slices meet, unless they do in a cluster.

  // Tiles are numbered through the whole batch.
  __device__ __forceinline__ unsigned tiles() const { return down * across * unsigned(batch.count); }

  __host__ __device__ TilePlace place_of(unsigned index) const {
    const unsigned row = across == 1 ? index : index / across, product = batch.count == 1 ? 0 : row / down;
    return {int(product), int(row - product * down), int(index - row * across)};
  }

  // The block's one tile. Those in flight lie in a band, so that they share their operands in the L2 cache.
  __device__ __forceinline__ Product tile() const {
    constexpr int band = 8;
    const TilePlace place = place_of(tile_index());
    TilePosition position{place.down, place.across};
    if (across > band) position = banded_tile(place.down * across + place.across, down, across, band);
    return batch[place.product].part(Index{position.row} * Shape::rows, Index{position.column} * tile_columns,
                                     Shape::rows, tile_columns);
  }

  __device__ __forceinline__ Product slice_of(const Product& tile) const {
    const int slice = slice_index(), first = slice * least_stages + greater(slice - short_slices, 0);
    return tile.slice(Index{first} * Shape::depth, Index{least_stages + (slice >= short_slices)} * Shape::depth);
  }

  __device__ __forceinline__ unsigned tile_index() const { return slices == 1 ? blockIdx.x : blockIdx.x / slices; }
  __device__ __forceinline__ int slice_index() const { return slices == 1 ? 0 : int(blockIdx.x % slices); }
};

// The tiles that fall to this block, or its slice of one. They are numbered along the rows of c, product after product,
// and a block takes every so-manyth.
template <class Shape>
class Turns {
 public:
  __device__ __forceinline__ explicit Turns(const TiledBatch<Shape>& work)
      : work_(work),
        count_(Shape::sliceable && work.slices > 1 ? 1 : (work.tiles() - blockIdx.x - 1) / gridDim.x + 1),
        first_(Shape::sliceable ? work.slice_of(work.batch.first) : work.batch.first),
        at_(work.place_of(Shape::sliceable ? work.tile_index() : blockIdx.x)) {}

  __device__ __forceinline__ int count() const { return count_; }
  __device__ __forceinline__ bool ended() const { return at_.product >= int(work_.batch.count); }
  __device__ __forceinline__ int depth() const { return int(first_.depth()); }

  __device__ __forceinline__ Product take() {
    const Batch& batch = work_.batch;
    const Product tile = Batch{first_, batch.count, batch.a_stride, batch.b_stride, batch.c_stride}[at_.product].part(
        at_.down * Shape::rows, at_.across * work_.tile_columns, Shape::rows, work_.tile_columns);
    at_ = {at_.product + work_.stride.product, at_.down + work_.stride.down, at_.across + work_.stride.across};
    if (at_.across >= work_.across) at_.across -= work_.across, at_.down++;
    if (at_.down >= work_.down) at_.down -= work_.down, at_.product++;
    return tile;
  }

 private:
  const TiledBatch<Shape>& work_;
  int count_;
  Product first_;
  TilePlace at_;
};

}  // namespace anywarp::kernels::detail
