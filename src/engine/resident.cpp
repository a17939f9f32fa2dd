#include "engine/resident.hpp"

#include "ptx/parser/declaration.hpp"

namespace anywarp::engine {
namespace {

static_assert(first_shared_offset == ptx::reserved_shared_bytes);

constexpr uint32_t block_memory_alignment = 64;

std::span<std::byte> used_shared(const Block& block) {
  return {block.shared + first_shared_offset, block.shared + block.shared_bytes};
}

}  // namespace

size_t Resident::bytes(const Runner& runner, const Launch& launch) {
  return ptx::align_up(runner.block_bytes(), block_memory_alignment) * launch.cluster.count();
}

void Resident::furnish(const Runner& runner, const Launch& launch, unsigned place, std::byte* windows,
                       std::byte* memory) {
  if (!memory) {
    own_memory_ =
        std::make_unique_for_overwrite<std::byte[]>(bytes(runner, launch) + block_memory_alignment + 2 * read_slack);
    memory = own_memory_.get() + read_slack;
    memory += -reinterpret_cast<uintptr_t>(memory) % block_memory_alignment;
  }
  memory_ = {memory, bytes(runner, launch)};
  turns_.resize(launch.cluster.count());
  cluster.blocks.clear();
  for (Turns& turns : turns_) {
    Block& block = turns.block;
    block.cluster = &cluster;
    block.rank = cluster.blocks.size();
    block.slot = place * turns_.size() + block.rank;
    block.memory = memory + memory_.size() / turns_.size() * block.rank;
    block.shared = windows + size_t{cluster_stride} * block.rank;
    block.shared_bytes = launch.shared_bytes();
    cluster.blocks.push_back(&block);
  }
}

void Resident::reset(const Launch& launch, uint64_t number) {
  examiner = {};
  cluster.examination = {};
  parked_shared_.clear();
  if (launch.is_repeatable) {
    parked_shared_.resize(used_shared(*cluster.blocks[0]).size() * turns_.size());
    std::ranges::fill(memory_, std::byte{});
  }
  if (turns_.size() == 1) return turns_[0].reset(launch, launch.grid.index_of(number));
  const Dim3 size = launch.cluster, first = launch.clusters().index_of(number);
  for (Turns& turns : turns_) {
    const Dim3 own = size.index_of(turns.block.rank);
    turns.reset(launch, {first.x * size.x + own.x, first.y * size.y + own.y, first.z * size.z + own.z});
  }
}

Turns::Visit Resident::visit(Runner& runner, const Launch& launch, BlockQueue& queue) {
  Turns::Visit whole;
  for (bool goes_on = true; goes_on;) {
    bool has_worked = false;
    whole.status = Turns::Status::finished;
    for (Turns& turns : turns_) {
      if (turns.block.live_warps == 0) continue;
      const Turns::Visit visit = turns.visit(runner, launch, queue);
      whole.status = std::max(whole.status, visit.status);
      whole.has_polled |= visit.has_polled;
      has_worked |= visit.has_worked;
    }
    whole.has_worked |= has_worked;
    goes_on = has_worked && whole.status == Turns::Status::idle && turns_.size() > 1;
  }
  if (whole.status != Turns::Status::finished) return whole;
  for (const Block* block : cluster.blocks) runner.finish(*block);
  return whole;
}

void Resident::list_waits(const Runner& runner, cause::Deadlock& deadlock) const {
  for (const Turns& turns : turns_) turns.list_waits(runner, deadlock);
}

void Resident::park() {
  parked_shared_.clear();
  for (const Block* block : cluster.blocks)
    parked_shared_.insert(parked_shared_.end(), used_shared(*block).begin(), used_shared(*block).end());
}

void Resident::unpark() {
  const size_t each = parked_shared_.size() / turns_.size();
  for (const Block* block : cluster.blocks)
    std::copy_n(parked_shared_.data() + each * block->rank, each, used_shared(*block).begin());
}

}  // namespace anywarp::engine
