// The exact kernel for many tiles of little depth, where starting a tile and storing it take as long as its sums. A
// block is a pipeline, so that those go on beside one another.
#pragma once

#include "pipeline.cuh"

namespace anywarp::kernels::detail {

template <class Shape>
__global__ void __launch_bounds__(Shape::launched_threads, 1) streamed_kernel(TiledBatch<Shape> work) {
  if constexpr (has_tensor_cores) {
    auto& [stages, finished] = held_shared_storage<typename Shape::Storage>();
    if (threadIdx.x == 0) {
      stages.initialise(warpgroup_warps, Shape::warps);
      finished.initialise(Shape::warps, warpgroup_warps);
    }
    __syncthreads();
    admit_next_kernel();
    Turns<Shape> turns(work);
    auto stage = stages.cursor();
    auto sums_place = finished.cursor();
    const bool by_rows = stored_by_rows(work.batch.first);
    const int warpgroup = warp_index() / warpgroup_warps;
    if (warpgroup == 3) {
      shrink_registers<56>();
      copy_stages(turns, stage);
    } else if (warpgroup == 2) {
      shrink_registers<72>();
      await_earlier_kernel();
#pragma unroll 1
      for (int turn = 0; turn < turns.count(); turn++) {
        const Product stored = in_stored_order(turns.take());
        sums_place.await().template store<warpgroup_warps>(threadIdx.x % warpgroup_size, by_rows, stored);
        sums_place.release();
      }
    } else {
      grow_registers<192>();
#pragma unroll 1
      for (int turn = 0; turn < turns.count(); turn++) {
        ExactSums<typename Shape::Exact> sums(work.batch.first);
#pragma unroll 1
        for (int left = turns.depth(); left > 0; left -= Shape::depth) {
          sums.add(stage.await(), left);
          stage.release();
        }
        sums_place.claim().put(by_rows, [&](auto visit) { sums.for_each_pair(visit); });
        sums_place.publish();
      }
    }
  }
}

template <int Columns, int StageCount>
struct StreamedShape : PipelineShape<Columns, StageCount> {
  static constexpr int launched_threads = 4 * warpgroup_size;

  struct Storage {
    typename StreamedShape::Stages stages;
    Queue<FinishedTile<StreamedShape::rows, Columns>, 1> finished;
  };

  static bool suits(BatchSize /*size*/) { return true; }
  static double work(Index tile_depth, int /*tile_columns*/) { return double(round_up(tile_depth, 8)) / 32; }
  static Index blocks(Index tiles) { return lesser<Index>(tiles, multiprocessors()); }
  static auto kernel() { return streamed_kernel<StreamedShape>; }
};

}  // namespace anywarp::kernels::detail
