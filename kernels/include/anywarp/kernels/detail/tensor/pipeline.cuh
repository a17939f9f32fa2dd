// The parts of a persistent block whose warpgroups each have one job, and pass their work on through shared memory. One
// copies stages in, two multiply, and one stores the sums. None waits for the end of a tile to begin the next, so that
// reading, multiplying and writing all go on at once.
#pragma once

#include "exact.cuh"

namespace anywarp::kernels::detail {

// Items take turns in the slots. Each thread that writes or reads them walks the queue with a cursor of its own.
template <class Item, int Slots>
class Queue {
 public:
  __device__ __forceinline__ void initialise(int writing_warps, int reading_warps) {
    for (Barriers& slot : barriers_) {
      barrier_init(shared_address(&slot.full), writing_warps * warp_size);
      barrier_init(shared_address(&slot.empty), reading_warps * warp_size);
    }
  }

  class Cursor {
   public:
    __device__ __forceinline__ explicit Cursor(Queue& queue) : queue_(queue) {}

    __device__ __forceinline__ Item& claim() const {
      barrier_wait(shared_address(&barriers().empty), lap_ ^ 1);  // Passes at once on the first lap.
      return queue_.items_[slot_];
    }
    __device__ __forceinline__ void publish() { leave(barriers().full); }
    __device__ __forceinline__ void publish_after_copies() {
      barrier_arrive_after_copies(shared_address(&barriers().full));
      advance();
    }

    __device__ __forceinline__ const Item& await() const {
      barrier_wait(shared_address(&barriers().full), lap_);
      return queue_.items_[slot_];
    }
    __device__ __forceinline__ void release() { leave(barriers().empty); }

   private:
    __device__ __forceinline__ auto& barriers() const { return queue_.barriers_[slot_]; }

    __device__ __forceinline__ void leave(std::uint64_t& barrier) {
      barrier_arrive(shared_address(&barrier));
      advance();
    }

    __device__ __forceinline__ void advance() {
      if constexpr (Slots == 2) {
        lap_ ^= slot_;
        slot_ ^= 1;
      } else if (++slot_ == Slots) {
        slot_ = 0;
        lap_ ^= 1;
      }
    }

    Queue& queue_;
    unsigned slot_ = 0, lap_ = 0;
  };

  __device__ __forceinline__ Cursor cursor() { return Cursor(*this); }

  // For other uses, once the queue is done with.
  __device__ __forceinline__ Item* slots() { return items_; }

 private:
  struct Barriers {
    std::uint64_t full, empty;
  };

  Item items_[Slots];
  Barriers barriers_[Slots];
};

// Copies of single values pass through the L1 cache, which is what shared memory leaves, so few stages are best.
template <int Columns, int StageCount>
struct PipelineShape : DefaultShape {
  static constexpr int rows = 128, columns = Columns, depth = 32, stages = StageCount, resident_blocks = 1;
  static constexpr int threads = 2 * warpgroup_size, warps = threads / warp_size;  // Those that multiply.

  using Exact = ExactShape<rows, Columns, depth, 32, Columns / 2, 1, 3, 1>;
  static_assert(StageCount >= Exact::stages);
  using Stages = Queue<Stage<Exact>, StageCount>;
};

// The copying warpgroup's part.
template <class Shape>
__device__ __forceinline__ void copy_stages(Turns<Shape> turns, typename Shape::Stages::Cursor stages) {
#pragma unroll 1
  for (int turn = 0; turn < turns.count(); turn++) {
    const Product tile = turns.take();
    OperandFetcher<Shape::rows, Shape::depth, warpgroup_size> a(tile.a);
    OperandFetcher<Shape::columns, Shape::depth, warpgroup_size> b(tile.b);
    await_earlier_kernel();
#pragma unroll 1
    for (int left = turns.depth(); left > 0; left -= Shape::depth) {
      auto& stage = stages.claim();
      a.fetch_next(stage.a, left);
      b.fetch_next(stage.b, left);
      stages.publish_after_copies();
    }
  }
  commit_copies();
  await_copies<0>();
}

// A tile's sums on their way from the warps that multiply to the warpgroup that stores. They are in c's layout.
template <int Rows, int Columns>
class alignas(16) FinishedTile {
  // Either way, the tensor cores' sums are written to all the banks.
  static constexpr int row_pitch = Columns + 8, column_pitch = Rows + 4;

 public:
  __device__ __forceinline__ float at(bool by_rows, int row, int column) const {
    return sums_[by_rows ? row * row_pitch + column : column * column_pitch + row];
  }

  // `for_each_pair` visits the thread's sums, two neighbouring columns at a time.
  template <class ForEachPair>
  __device__ __forceinline__ void put(bool by_rows, ForEachPair for_each_pair) {
    if (by_rows) {
      for_each_pair([this](int row, int column, auto first, auto second) {
        store_pack(&sums_[row * row_pitch + column], Pack<float, 2>{float(first), float(second)});
      });
    } else {
      for_each_pair([this](int row, int column, auto first, auto second) {
        sums_[column * column_pitch + row] = float(first);
        sums_[(column + 1) * column_pitch + row] = float(second);
      });
    }
  }

  // Warps share out the work, and `thread` counts from their first. `stored` is the tile in stored order.
  template <int Warps>
  __device__ __forceinline__ void store(int thread, bool by_rows, const Product& stored) const {
    const int pitch = by_rows ? row_pitch : column_pitch;
    const bool plain = stored.plain();
    if (stored.c.columns % 4 == 0 && holds_packs<4>(stored.c.data, stored.c.row_stride)) {
      plain ? store_by<Warps, 4, true>(thread, stored, pitch) : store_by<Warps, 4, false>(thread, stored, pitch);
    } else {
      plain ? store_by<Warps, 1, true>(thread, stored, pitch) : store_by<Warps, 1, false>(thread, stored, pitch);
    }
  }

 private:
  // A write to a part of a 32-byte sector costs far more than one to the whole. So the lanes that share a row of c
  // start at the sector in which it does, and a thread takes rows that start alike.
  template <int Warps, int Access, bool Plain>
  __device__ __forceinline__ void store_by(int thread, const Product& stored, int pitch) const {
    constexpr int sector = 8, lanes = warp_size / Access, abreast = Warps * Access;
    constexpr int spacing = greater(abreast, sector), together = Access == 4 ? 1 : 4;
    constexpr int parts = greater(Rows, Columns) / warp_size + 1;
    const int rows = int(stored.c.rows);
    const Index between = spacing * stored.c.row_stride;
#pragma unroll 1
    for (int top = thread / lanes; top < lesser(rows, spacing); top += abreast) {
      float* target = stored.c.data + top * stored.c.row_stride;
      const int column =
          thread % lanes * Access - int(reinterpret_cast<std::uintptr_t>(target) / sizeof(float) % sector);
      const auto exists = [&](int part) { return unsigned(column + part * warp_size) < unsigned(stored.c.columns); };
      const float* source = sums_ + top * pitch + column;
      target += column;
      // All is read before anything is written, so that the reads are in flight together.
      const auto store_rows = [&](auto how_many) {
        constexpr int count = decltype(how_many)::value;
        Pack<float, Access> values[count][parts] = {};
#pragma unroll
        for (int i = 0; i < count; i++) {
          const float* first = Plain ? source + i * spacing * pitch : target + i * between;
#pragma unroll
          for (int j = 0; j < parts; j++) {
            if (exists(j) && (Plain || stored.beta != 0)) values[i][j] = load_pack<Access>(first + j * warp_size);
          }
        }
#pragma unroll
        for (int i = 0; i < count; i++, source += spacing * pitch, target += between) {
#pragma unroll
          for (int j = 0; j < parts; j++) {
            if constexpr (!Plain) {
              const Pack<float, Access> sums = exists(j) ? load_pack<Access>(source + j * warp_size) : values[i][j];
#pragma unroll
              for (int n = 0; n < Access; n++) values[i][j].at[n] = stored.blend(sums.at[n], values[i][j].at[n]);
              pin(values[i][j].at);
            }
            if (exists(j)) store_pack(target + j * warp_size, values[i][j]);
          }
        }
      };
      int left = (rows - top + spacing - 1) / spacing;
#pragma unroll 1
      for (; left >= together; left -= together) store_rows(std::integral_constant<int, together>{});
#pragma unroll 1
      for (; together > 1 && left > 0; left--) store_rows(std::integral_constant<int, 1>{});
    }
  }

  float sums_[greater(Rows * row_pitch, Columns* column_pitch)];
};

}  // namespace anywarp::kernels::detail
