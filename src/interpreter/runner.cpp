#include "interpreter/runner.hpp"

#include "interpreter/lanes/barriers.hpp"
#include "interpreter/lanes/rendezvous.hpp"
#include "interpreter/lanes/warp.hpp"
#include "interpreter/operations/vectors.hpp"

namespace anywarp::interpreter {
namespace {

// Of lanes at the top of a loop, which may start with an operation from some other line.
const Op& poll_of(const Group& group) {
  const std::vector<Op>& ops = group.frame->routine->ops;
  const Op* found = std::find_if(group.op, ops.data() + ops.size(), [](const Op& op) {
    return op.polls || op.action == Action::ret || op.action == Action::exit ||
           (op.action == Action::branch && op.distance <= 0);
  });
  return found != ops.data() + ops.size() && (found->polls || found->action == Action::branch) ? *found : *group.op;
}

}  // namespace

void Runner::prepare(const Code& code, const engine::Launch& launch) {
  context_.op = nullptr;
  context_.code = &code;
  context_.launch = &launch;
  context_.areas[Slot::constants] = const_cast<std::byte*>(reinterpret_cast<const std::byte*>(code.constants.data()));
  context_.constants_end = context_.areas[Slot::constants] + code.constants.size() * sizeof(CacheLine);
  context_.stack_bytes = code.stack.bytes(launch.stack_bytes);
  context_.frames_end = code.stack.frames_end(launch.stack_bytes);
  context_.frames.reset(code.routines.size());
  context_.watch = {};
  context_.steering = {};
  residents_.resize(1);
  has_unfinished_call_ = false;
  list_thread_indices(launch.block);
}

void Runner::list_thread_indices(engine::Dim3 shape) {
  if (std::exchange(listed_shape_, shape) == shape) return;
  context_.thread_indices.resize((shape.count() + warp_size - 1) / warp_size);
  for (uint32_t thread = 0; thread < context_.thread_indices.size() * warp_size; ++thread) {
    auto& axes = context_.thread_indices[thread / warp_size].of_axis;
    const engine::Dim3 index = shape.index_of(thread);
    axes[0][thread % warp_size] = index.x;
    axes[1][thread % warp_size] = index.y;
    axes[2][thread % warp_size] = index.z;
  }
}

size_t Runner::block_bytes() const {
  return size_t{context_.stack_bytes} * warp_size * context_.thread_indices.size() + context_.code->stack.alignment;
}

void Runner::attend(engine::Block& block, std::byte* stacks) {
  if (block.slot >= residents_.size()) residents_.resize(block.slot + 1);
  Resident& resident = residents_[block.slot];
  resident.stacks = stacks;
  resident.warps.resize(block.warp_count);
  for (uint32_t index = 0; Warp& warp : resident.warps) warp.reset(index++);
}

bool Runner::start(engine::Block& block) {
  attend(block, context_.code->stack.aligned(block.memory));
  for (Warp& warp : residents_[block.slot].warps) warp.is_to_start = true;
  if (Observer* observer = context_.code->observer; observer && block.rank == 0) {
    for (const engine::Block* each : block.cluster->blocks) observer->block_started(*each);
  }
  return false;
}

void Runner::enter(engine::Block& block, Warp& warp) {
  context_.block = &block;
  context_.warp = &warp;
  context_.stacks = residents_[block.slot].stacks;
  context_.shared = block.shared;
  context_.shared_bytes = block.shared_bytes;
}

engine::Stop Runner::resume(engine::Block& block, unsigned warp) {
  enter(block, residents_[block.slot].warps[warp]);
  return run_warp(context_);
}

void Runner::barrier_released(const engine::Block& block, const engine::Barrier& barrier) {
  if (Observer* observer = context_.code->observer) observer->barrier_released(block, barrier);
}

void Runner::finish(const engine::Block& block) {
  if (Observer* observer = context_.code->observer) observer->block_finished(block);
}

uint64_t Runner::digest(const engine::Block& block) {
  const Resident& resident = residents_[block.slot];
  uint64_t digest = engine::mix_digest(0, resident.stacks, size_t{context_.stack_bytes} * warp_size * block.warp_count);
  for (const Warp& warp : resident.warps) {
    for (const auto* groups : {&warp.ready, &warp.deferred, &warp.waiting}) {
      for (const Group& group : *groups) {
        // A turn that only takes up deferred lanes has run nothing, and must not pass for a whole circle.
        const uint64_t place[] = {reinterpret_cast<uint64_t>(group.op), group.lanes, uint64_t(groups)};
        digest = context_.steering.mix(engine::mix_digest(digest, place, sizeof place), *group.frame);
      }
    }
  }
  return digest;
}

void Runner::list_waits(const engine::Block& block, unsigned warp, std::vector<engine::Wait>& waits) const {
  using For = engine::Wait::For;
  const Warp& lanes = residents_[block.slot].warps[warp];
  for (const auto* groups : {&lanes.waiting, &lanes.ready, &lanes.deferred}) {
    for (const Group& group : *groups) {
      engine::Wait wait{For::memory, 0, blame(groups == &lanes.waiting ? *group.op : poll_of(group), *group.frame),
                        block.index, unsigned(std::popcount(group.lanes))};
      if (groups == &lanes.waiting) {
        wait.what = group.op->action == Action::barrier ? For::barrier : For::lanes;
        wait.which = wait.what == For::barrier ? barrier_number(context_, group)
                                               : members_of(context_, group, lowest_lane(group.lanes));
      }
      waits.push_back(wait);
    }
  }
}

}  // namespace anywarp::interpreter
