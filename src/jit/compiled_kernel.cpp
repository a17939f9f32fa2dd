#include "jit/compiled_kernel.hpp"

#include "engine/tracer.hpp"
#include "interpreter/lowering/lowering.hpp"
#include "jit/analysis/calls.hpp"
#include "jit/pending_sums.hpp"
#include "jit/runner.hpp"

namespace anywarp::jit {

namespace {

// Enough that taking blocks costs nothing and the prefetchers get going.
constexpr uint64_t threads_per_take = 1 << 17;
// So that workers finish together even if most of the work lies in one part of the grid.
constexpr uint64_t least_takes = 64;

}  // namespace

CompiledKernel::CompiledKernel(const ptx::Kernel& kernel, Artifact compiled, std::unique_ptr<Image> image)
    : artifact(std::move(compiled)),
      stack(kernel),
      run_block(image->entry),
      kernel_(kernel),
      image_(std::move(image)),
      imports_(Imports(kernel).table()) {
  for (const engine::Position& position : artifact.points) {
    const ptx::Instruction& instruction = kernel.functions[position.back().function]->body[position.back().instruction];
    Point& point = points.emplace_back(&position, &instruction);
    if (instruction.kind == ptx::Kind::operation) point.operation = &engine::operation_of(instruction);
    point.may_wait = instruction.kind == ptx::Kind::call ? call_may_wait(kernel, instruction) : instruction.may_poll();
  }
  may_wait = std::ranges::any_of(kernel.functions, [](const ptx::Function* function) {
    return std::ranges::any_of(function->body, &ptx::Instruction::may_poll);
  });
}

const interpreter::Code& CompiledKernel::interpreted_code() const {
  std::call_once(lowering_, [&] { interpreted_code_ = interpreter::lower(kernel_); });
  return *interpreted_code_;
}

std::optional<engine::Fault> CompiledKernel::run(const engine::Launch& launch, engine::BlockQueue& blocks,
                                                 engine::Workspace& workspace) const {
  Context context{.parameters = launch.parameters,
                  .imports = imports_.data(),
                  .address_bias = launch.address_bias,
                  .shared = workspace.shared_windows(1),
                  .launch_id = launch.id,
                  .grid = launch.grid,
                  .dynamic_shared_bytes = launch.dynamic_shared_bytes,
                  .shared_bytes = launch.shared_bytes(),
                  .services = launch.services,
                  .is_cooperative = launch.is_cooperative};
  std::ranges::copy(launch.unbiased, context.unbiased.begin());
  context.tracer = launch.tracer;
  if (artifact.is_scheduled) {
    auto& runner = workspace.kept<Runner>();
    runner.prepare(*this, launch, context);
    return run_blocks(runner, launch, blocks, workspace);
  }
  context.locals = workspace.scratch(artifact.local_bytes + artifact.gang_frame_bytes * artifact.gangs);
  context.frames = context.locals + artifact.local_bytes;
  PendingSums& sums = *(context.sums = &workspace.kept<PendingSums>());
  sums.start();
  const uint64_t status = run_in_turn(context, launch, blocks);
  sums.close(sums);
  return status == 0 ? std::nullopt : std::optional(fault_of(kernel_, status));
}

uint64_t CompiledKernel::run_in_turn(const Context& context, const engine::Launch& launch,
                                     engine::BlockQueue& blocks) const {
  const engine::Dim3 grid = launch.grid;
  const uint64_t shared_origin = reinterpret_cast<uint64_t>(context.shared) - context.address_bias;
  const uint64_t fused_blocks = artifact.fused_blocks;
  const uint64_t most = std::clamp<uint64_t>(grid.count() / least_takes, 1, threads_per_take / launch.block.count());
  for (auto range = blocks.take(most); range.begin < range.end; range = blocks.take(most)) {
    auto [x, y, z] = grid.index_of(range.begin);
    for (uint64_t number = range.begin; number < range.end && !blocks.stopped();) {
      if (context.tracer) context.tracer->start_block(*context.tracer, number, shared_origin);
      // The first of a fused group runs the others too.
      const uint64_t place_in_group = x & (fused_blocks - 1);
      if (const uint64_t status = place_in_group == 0 ? run_block(&context, x, y, z) : 0) return status;
      if (context.tracer && !context.tracer->finish_block(*context.tracer))
        return fault_status(engine::Fault::Kind::trap, {});
      const uint32_t done = std::min<uint64_t>(fused_blocks - place_in_group, grid.x - x);
      number += done;
      x += done;
      if (x < grid.x) continue;
      x = 0;
      if (++y < grid.y) continue;
      y = 0;
      ++z;
    }
  }
  return 0;
}

}  // namespace anywarp::jit
