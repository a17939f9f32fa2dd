// Launches any of the kernels that take a TiledBatch. Its Shape tells
//   - kernel(), the size of its blocks and their Storage in shared memory;
//   - blocks(tiles): how many it takes for so many whole tiles;
//   - whether it is sliceable, and up to how many slices are a cluster.
#pragma once

#include "../../workspace.cuh"
#include "slices.cuh"

namespace anywarp::kernels::detail {

template <class Shape>
class TilePlan {
 public:
  TilePlan(BatchSize size, Index most_slices, bool other_way = false)
      : grid_(size, other_way),
        other_way_(other_way),
        stages_(ceil_div(size.depth, Shape::depth)),
        slices_(Shape::sliceable ? ceil_div(stages_, ceil_div(stages_, most_slices)) : 1) {}

  const TileGrid<Shape>& grid() const { return grid_; }
  Index slices() const { return slices_; }
  bool other_way() const { return other_way_; }
  bool clustered() const { return slices_ > 1 && slices_ <= Shape::most_clustered_slices; }

  std::size_t workspace_bytes() const {
    if (slices_ == 1 || clustered()) return 0;
    return grid_.tiles() * slices_ * (GridSlices<Shape>::area * sizeof(double) + sizeof(int));
  }

  void run(const Batch& batch, cudaStream_t stream) const {
    TiledBatch<Shape> work{grid_.turned ? batch.transposed() : batch,
                           int(grid_.down),
                           int(grid_.across),
                           grid_.tile_columns,
                           int(slices_),
                           int(stages_ / slices_),
                           int(slices_ - stages_ % slices_),
                           {},
                           nullptr};
    const Index tiles = grid_.down * grid_.across * batch.count;
    const auto blocks = unsigned(slices_ > 1 ? tiles * slices_ : Shape::blocks(tiles));
    work.stride = work.place_of(blocks);
    const Launch launch{"sgemm",
                        blocks,
                        Shape::launched_threads,
                        stream,
                        sizeof(typename Shape::Storage),
                        clustered() ? unsigned(slices_) : 0};
    if (workspace_bytes() == 0) return launch.early(true, Shape::kernel(), work);
    const Workspace workspace("sgemm", workspace_bytes(), stream);
    work.workspace = workspace.at<double>();
    if (!launch.cooperatively(Shape::kernel(), work)) TilePlan(size_of(batch), 1).run(batch, stream);
  }

 private:
  TileGrid<Shape> grid_;
  bool other_way_;
  Index stages_, slices_;
};

// What a Shape tells unless it knows better.
struct DefaultShape {
  static constexpr bool sliceable = false;
  static constexpr int most_clustered_slices = 0;

  static bool compensates(BatchSize /*size*/, Index /*slices*/) { return false; }
  static Index blocks(Index tiles) { return tiles; }
};

// Of a kernel that ends with finish_tile().
struct SliceableShape : DefaultShape {
  static constexpr bool sliceable = true;
  static constexpr int most_clustered_slices = 8;
};

}  // namespace anywarp::kernels::detail
