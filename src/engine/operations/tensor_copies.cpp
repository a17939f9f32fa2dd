// cp.async.bulk.tensor and cp.reduce.async.bulk.tensor.
#include <cstring>

#include "engine/operations/bulk.hpp"
#include "engine/tensor_box.hpp"
#include "ptx/semantics/floats.hpp"
#include "ptx/semantics/semantics.hpp"

namespace anywarp::engine {
namespace {

using Field = cause::BadTensorCopy::Field;

constexpr unsigned tile_alignment = 128;

bool is_store(const Call& call) { return call.instruction.has("bulk_group"); }

void check(const TensorBox& box, const Call& call, unsigned coordinates, unsigned lane) {
  const TensorMap& map = box.map;
  const auto require = [&](bool holds, Field field, int64_t value) {
    if (!holds) call.fail(Fault::Kind::illegal_instruction, cause::BadTensorCopy{field, value}, lane);
  };
  require(map.type <= TensorMap::Type::tf32_ftz, Field::type, static_cast<int>(map.type));
  require(map.interleave <= 2, Field::interleave, map.interleave);
  require(map.swizzle <= 3, Field::swizzle, map.swizzle);
  require(map.steps[0] != 0 || map.box[0] == 0, Field::step, 0);
  require(map.box[0] != 0 && box.row_bytes() % bulk_granule == 0, Field::box, map.box[0]);
  require(map.last_dimension + 1U == coordinates, Field::rank, map.last_dimension + 1);
  require((map.is_im2col != 0) == (call.instruction.has("im2col") || call.instruction.has("im2col_no_offs")),
          Field::mode, 0);
  require(!map.is_im2col || map.interleave == 0, Field::interleaved_im2col, 0);
  require(map.address % bulk_granule == 0, Field::address, static_cast<int64_t>(map.address));
  require(box.corner[0] * box.element_bytes() % bulk_granule == 0, Field::first_coordinate, box.corner[0]);
  for (unsigned dimension = 0; dimension < coordinates; ++dimension) {
    require(map.is_im2col || map.box[dimension] - 1U < 256, Field::box, map.box[dimension]);
    require(map.steps[dimension] - 1U < 8, Field::step, map.steps[dimension]);
    require(!is_store(call) || box.corner[dimension] >= 0, Field::coordinate, box.corner[dimension]);
    if (dimension != 0)
      require(map.strides[dimension - 1] % bulk_granule == 0, Field::stride,
              static_cast<int64_t>(map.strides[dimension - 1]));
  }
}

TensorBox box_of(const Call& call, uint64_t tile, unsigned lane) {
  const std::vector<ptx::Operand>& sources = call.instruction.sources;
  TensorBox box{.tile = static_cast<uint32_t>(ClusterAddress(call.block, tile).offset)};
  std::memcpy(&box.map, call.in_global(call.source(0, lane), sizeof box.map, 64, lane), sizeof box.map);
  const unsigned coordinates = std::ranges::count(sources, ptx::Type::s32, &ptx::Operand::type);
  for (unsigned dimension = 0; dimension < coordinates; ++dimension) {
    box.corner[dimension] = static_cast<int32_t>(call.source(1 + dimension, lane));
    if (call.instruction.has("im2col") && dimension != 0 && dimension + 1 < coordinates)
      box.offsets[dimension] = call.source(coordinates + dimension, lane) & UINT16_MAX;
  }
  check(box, call, coordinates, lane);
  return box;
}

Writer writer_of(const Call& call, TensorMap::Type type, unsigned lane) {
  using enum ptx::Type;
  constexpr ptx::Type types[] = {u8, u16, u32, s32, u64, s64, f16, f32, f64, bf16, f32, f32, f32};
  for (const std::string_view operation : {"add", "min", "max", "inc", "dec", "and", "or", "xor"}) {
    if (!call.instruction.has(operation)) continue;
    const std::optional<ptx::Meaning> meaning = ptx::find_reduction(
        operation, types[static_cast<int>(type)], type == TensorMap::Type::f32 || type == TensorMap::Type::tf32);
    const bool is_lacking = type == TensorMap::Type::s64 && operation != "min" && operation != "max";
    if (!meaning || is_lacking)
      call.fail(Fault::Kind::illegal_instruction, cause::BadTensorCopy{Field::reduction, static_cast<int>(type)}, lane);
    return {meaning->lanes, TensorMap::bytes_of(type)};
  }
  return {};
}

void round_to_tf32(std::byte* piece, unsigned bytes) {
  using namespace ptx::semantics;
  for (float& value : std::span(reinterpret_cast<float*>(piece), bytes / sizeof(float)))
    value = from_bits<float>(encode(value, tf32_format, Rounding::nearest) << 13);
}

void load_tile(const TensorBox& box, const std::byte* tensor, std::byte* tile) {
  MatrixRow filling;
  filling.fill(box.map.fills_with_nan ? 0x7ff7 : 0);
  const bool rounds = box.map.type >= TensorMap::Type::tf32;
  box.for_each_piece([&](int32_t in_tile, uint64_t in_tensor, unsigned bytes) {
    std::memcpy(tile + in_tile, bytes == bulk_granule ? tensor + in_tensor : static_cast<const void*>(&filling),
                bulk_granule);
    if (bytes % bulk_granule != 0) std::memcpy(tile + in_tile, tensor + in_tensor, bytes);
    if (rounds) round_to_tf32(tile + in_tile, bytes);
  });
}

void issue_tensor_copy(Call& call) {
  const Addresses tiles = call.addresses();
  InFlight& in_flight = call.block.in_flight;
  ptx::semantics::for_each_lane(call.active, [&](unsigned lane) {
    const TensorBox box = box_of(call, tiles[lane], lane);
    // A swizzle may move a piece within the tile's last 128 bytes.
    const uint64_t tile_bytes = (box.rows() * box.pitch() + tile_alignment - 1) / tile_alignment * tile_alignment;
    const std::byte* tile = call.in_cluster(tiles[lane], tile_bytes, tile_alignment, lane).second;
    auto* tensor = reinterpret_cast<std::byte*>(call.launch.locate(box.map.address));
    if (is_store(call)) {
      // As on a GPU, a row's last 16 bytes are written whole, even past the tensor's extent.
      const auto land = [=, write = writer_of(call, box.map.type, lane)](const std::byte* source) {
        box.for_each_piece([&](int32_t in_tile, uint64_t in_tensor, unsigned bytes) {
          if (bytes != 0) write(tensor + in_tensor, source + in_tile, bulk_granule);
        });
      };
      return in_flight.issue_store({call.warp, lane, {tile, tile_bytes}, land}, call.launch);
    }
    for (Block* block : destinations_of(call, tiles[lane], lane)) {
      in_flight.untracked_loads.push_back({call.warp, lane, block, static_cast<uint32_t>(box.rows() * box.row_bytes()),
                                           [=] { load_tile(box, tensor, block->shared + box.tile); }});
    }
  });
}

void list_tensor_copy(const Call& call, const AccessSink& sink) {
  const Addresses tiles = call.addresses();
  const bool stores = is_store(call);
  const Access::Kind kind = !stores                          ? Access::Kind::load
                            : call.instruction.has("reduce") ? Access::Kind::atomic
                                                             : Access::Kind::store;
  ptx::semantics::for_each_lane(listed_lanes(call), [&](unsigned lane) {
    const TensorBox box = box_of(call, tiles[lane], lane);
    if (box.rows() * box.pitch() > shared_window_bytes) return;  // It is about to fault.
    Pieces tensor(kind, ptx::Space::global, lane, sink);
    box.for_each_piece([&](int32_t /*in_tile*/, uint64_t in_tensor, unsigned bytes) {
      tensor.add(box.map.address + in_tensor, stores && bytes != 0 ? bulk_granule : bytes);
    });
    tensor.flush();
    for (const Block* block : destinations_of(call, tiles[lane], lane)) {
      Pieces tile(stores ? Access::Kind::load : Access::Kind::store, ptx::Space::shared, lane, sink);
      box.for_each_piece([&](int32_t in_tile, uint64_t /*in_tensor*/, unsigned bytes) {
        tile.add(address_in(*block, box.tile + in_tile), stores ? bytes : bulk_granule);
      });
      tile.flush();
    }
  });
}

constexpr Operation for_tensor_copies[] = {
    {"cp", "tensor", issue_tensor_copy, list_tensor_copy},
};

}  // namespace

std::span<const Operation> tensor_copy_operations() { return for_tensor_copies; }

}  // namespace anywarp::engine
