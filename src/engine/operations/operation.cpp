#include "engine/operations/operation.hpp"

#include <ranges>
#include <stdexcept>

namespace anywarp::engine {
namespace {

Addresses widened(const void* row, ptx::Type type, int64_t offset) {
  Addresses addresses;
  if (storage_of(type) == ptx::Storage::wide) {
    for (unsigned lane = 0; lane < ptx::warp_size; ++lane)
      addresses[lane] = static_cast<const uint64_t*>(row)[lane] + offset;
  } else {
    for (unsigned lane = 0; lane < ptx::warp_size; ++lane)
      addresses[lane] = static_cast<const uint32_t*>(row)[lane] + static_cast<uint32_t>(offset);
  }
  return addresses;
}

}  // namespace

const Operation& operation_of(const ptx::Instruction& instruction) {
  for (const auto family : {tensor_copy_operations(), bulk_operations(), copy_operations(), memory_barrier_operations(),
                            matrix_operations(), cluster_operations(), tensor_map_operations(), warpgroup_operations(),
                            dependency_operations()}) {
    for (const Operation& operation : family) {
      const auto has = [&](auto modifier) { return instruction.has({modifier.begin(), modifier.end()}); };
      if (operation.opcode == instruction.opcode &&
          std::ranges::all_of(std::views::split(operation.modifiers, ' '), has))
        return operation;
    }
  }
  throw std::logic_error("no operation has the form " + instruction.spelling);
}

uint64_t Call::source(unsigned index, unsigned lane) const {
  const void* row = operands[first_source() + index];
  return storage_of(instruction.sources[index].type) == ptx::Storage::wide ? static_cast<const uint64_t*>(row)[lane]
                                                                           : static_cast<const uint32_t*>(row)[lane];
}

void Call::set_result(unsigned lane, uint64_t value) const {
  switch (storage_of(instruction.results[0].type)) {
    case ptx::Storage::wide: static_cast<uint64_t*>(operands[0])[lane] = value; break;
    case ptx::Storage::narrow: result_row(0)[lane] = value; break;
    case ptx::Storage::mask: *result_row(0) = (*result_row(0) & ~(1U << lane)) | uint32_t{value != 0} << lane;
  }
}

Addresses Call::addresses() const {
  const ptx::Address& address = *instruction.address;
  const int64_t window =
      instruction.space == ptx::Space::generic ? reinterpret_cast<int64_t>(block.shared) - launch.address_bias : 0;
  Addresses all = widened(operands[instruction.results.size()], address.base.type, address.offset - window);
  // A shared address has 32 bits, whatever register holds it.
  if (instruction.space == ptx::Space::shared) {
    for (uint64_t& each : all) each &= UINT32_MAX;
  }
  return all;
}

Addresses Call::source_addresses(unsigned index) const {
  return widened(operands[first_source() + index], instruction.sources[index].type, 0);
}

void Call::reject_shared(uint64_t address, uint64_t bytes, unsigned alignment, unsigned lane) const {
  if (address > UINT32_MAX) fail(Fault::Kind::illegal_address, cause::NotShared{}, lane);
  if (address % alignment != 0)
    fail(Fault::Kind::misaligned_address, cause::Misaligned{ptx::Space::shared, address, alignment}, lane);
  fail(Fault::Kind::illegal_address, outside_shared(launch, address, bytes), lane);
}

std::pair<Block*, std::byte*> Call::in_cluster(uint64_t address, uint64_t bytes, unsigned alignment,
                                               unsigned lane) const {
  if (address > UINT32_MAX && -address > cluster_reach) fail(Fault::Kind::illegal_address, cause::NotShared{}, lane);
  const ClusterAddress place(block, address);
  Block* owner = block_of_rank(block, place.rank);
  if (!owner) fail(Fault::Kind::trap, cause::NoSuchBlock{place.rank, unsigned(launch.cluster.count())}, lane);
  return {owner,
          owner->shared + (in_shared(static_cast<uint32_t>(place.offset), bytes, alignment, lane) - block.shared)};
}

std::byte* Call::in_global(uint64_t address, uint64_t bytes, unsigned alignment, unsigned lane) const {
  if ((address & (alignment - 1)) != 0)
    fail(Fault::Kind::misaligned_address, cause::Misaligned{ptx::Space::global, address, alignment}, lane);
  auto* start = reinterpret_cast<std::byte*>(launch.locate(address));
  // So that a stray pointer faults where it is used, and even if the copy never lands.
  if (bytes != 0) [[maybe_unused]]
    const std::byte first = *static_cast<volatile std::byte*>(start);
  return start;
}

void Call::require_whole_warp() const {
  if (active != ptx::all_lanes) fail(Fault::Kind::illegal_address, cause::IncompleteWarp{}, std::countr_zero(active));
}

void Call::fail(Fault::Kind kind, Fault::Cause cause, unsigned lane) const {
  throw Fault{kind, std::move(cause), {}, ThreadId{block.index, launch.block.index_of(warp * ptx::warp_size + lane)}};
}

Pieces& Pieces::add(uint64_t address, uint64_t bytes) {
  for (unsigned piece = 16; bytes != 0; address += piece, bytes -= piece) {
    piece = std::bit_floor(std::min<uint64_t>(piece, bytes));
    if (piece != access_.bytes || access_.lanes == ptx::all_lanes) flush();
    addresses_[std::bit_width(access_.lanes)] = address;
    access_.bytes = piece;
    access_.lanes = 2 * access_.lanes + 1;
  }
  return *this;
}

void Pieces::flush() {
  if (access_.lanes != 0) sink_(access_);
  access_.lanes = 0;
}

cause::OutOfBounds outside_shared(const Launch& launch, uint64_t address, unsigned bytes) {
  return {ptx::Space::shared, static_cast<int32_t>(address - first_shared_offset), bytes,
          launch.kernel->dynamic_shared_offset + launch.dynamic_shared_bytes - first_shared_offset};
}

}  // namespace anywarp::engine
