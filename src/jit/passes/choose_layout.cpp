// More lanes in a gang spread the scalar work thinner, and give the processor independent chains to overlap, until
// the values no longer fit in registers.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include <bit>

#include "jit/analysis/costs.hpp"
#include "jit/analysis/strides.hpp"
#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

constexpr unsigned most_lanes = 128;
constexpr unsigned most_vector_instructions = 900;  // Bounds the time to compile.
constexpr unsigned fused_row_threads = 2048;

struct Survey {
  Survey(const Unit& unit, const Shapes& shapes) {
    for (const Instruction& instruction : instructions(*unit.function)) {
      const Primitive primitive = unit.primitives.of(&instruction);
      const bool is_access = primitive.op == Op::load || primitive.op == Op::store;
      barriers += primitive.op == Op::barrier;
      has_calls |= primitive.op == Op::pure_lanes;
      may_print |= primitive.op == Op::lanes;
      has_atomics |= primitive.op == Op::atomic;
      is_cooperative |= primitive.op == Op::barrier || primitive.space == ptx::Space::shared;
      is_scattered |= primitive.op == Op::atomic || (is_access && shapes.of(instruction.getOperand(1)).is_varying);
      accesses += is_access;
      accesses_in_loops += is_access && shapes.structure.loops.getLoopFor(instruction.getParent());
      if (is_access) vector_instructions += 3;
      if (primitive.op == Op::packed) vector_instructions += 12;
      if (!instruction.getType()->isVoidTy() && shapes.of(&instruction).is_varying && !is_free(instruction))
        ++vector_instructions;
    }
    for (const Loop* loop : shapes.structure.loops.getLoopsInPreorder()) {
      has_loops = true;
      has_divergent_loops |= shapes.divergence.loses_lanes(*loop);
      const auto adds = [&](auto is_step) {
        return loop->isInnermost() && any_of(loop->getHeader()->phis(), [&](const PHINode& phi) {
                 const auto* sum = dyn_cast<AddOperator>(phi.getIncomingValueForBlock(loop->getLoopLatch()));
                 return sum && any_of(sum->operands(), is_step);
               });
      };
      const bool adds_grid = adds([&](const Value* term) { return depends_on_grid(unit, term); });
      strides_over_grid |= adds_grid;
      has_only_sweeps &=
          adds_grid || adds([&](const Value* term) { return match(term, m_SpecificInt(unit.geometry.block.count())); });
      if (loop->isInnermost()) live_values = std::max(live_values, values_kept_in(*loop, shapes));
    }
  }

  static unsigned values_kept_in(const Loop& loop, const Shapes& shapes) {
    SmallPtrSet<const Value*, 16> kept;
    for (const PHINode& phi : loop.getHeader()->phis()) kept.insert(&phi);
    for (const BasicBlock* block : loop.blocks()) {
      for (const Instruction& instruction : *block)
        kept.insert_range(make_filter_range(instruction.operand_values(), [&](const Value* operand) {
          return isa<Instruction>(operand) && loop.isLoopInvariant(operand);
        }));
    }
    unsigned words = 0;
    for (const Value* value : kept) {
      if (shapes.of(value).is_varying) words += value->getType()->getScalarSizeInBits() / 32;
    }
    return words;
  }

  unsigned accesses = 0, accesses_in_loops = 0, barriers = 0;
  bool may_print = false, has_atomics = false;  // Either shows the order of the threads.
  bool is_cooperative = false;
  bool is_scattered = false;
  bool has_loops = false;
  bool strides_over_grid = false;
  bool has_only_sweeps = true;  // Loops in which all threads of the block or grid take turns along a row.
  bool has_calls = false;
  bool has_divergent_loops = false;
  unsigned vector_instructions = 0;
  unsigned live_values = 0;
};

// The steps of a reduction or scan then have constant masks and addresses, and a grid-stride loop reads long runs.
std::optional<Layout> whole_block(const Unit& unit, const Shapes& shapes, const Survey& survey) {
  constexpr unsigned most_threads = 1024, least_barriers = 3, most_gross_instructions = 12000;
  const engine::Dim3 block = unit.geometry.block;
  const unsigned lanes = std::bit_ceil(block.x) * std::bit_ceil(block.y) * std::bit_ceil(block.z);
  const unsigned chunks = lanes / unit.target.chunk_lanes();
  const bool has_steps = survey.barriers >= least_barriers;
  const bool has_long_runs = survey.strides_over_grid && !survey.has_calls &&
                             survey.accesses_in_loops * chunks <= 2 * unit.target.vector_registers() &&
                             lanes <= most_threads / 4;
  // Its last gang would be partly empty, under masks that are only found at run time.
  const bool is_ragged = block.count() % ptx::warp_size != 0 && lanes <= most_lanes && !survey.has_loops;
  // In other loops, idle warps would no longer be skipped and values would not fit in registers.
  const bool suits = survey.has_only_sweeps && survey.live_values <= 2 && (has_steps || has_long_runs || is_ragged);
  if (!suits || unit.is_scheduled || unit.geometry.is_traced || shapes.structure.endings != Structure::Endings::bare ||
      lanes <= ptx::warp_size || lanes > std::min<uint64_t>(most_threads, 2 * block.count()) ||
      survey.vector_instructions * chunks > most_gross_instructions)
    return std::nullopt;
  return Layout{.lanes = lanes, .follows_y = unit.follows_y};
}

unsigned blocks_to_fuse(const Unit& unit, const Survey& survey) {
  const engine::Dim3 block = unit.geometry.block;
  if (!unit.geometry.is_wide || unit.follows_y || survey.is_cooperative || !std::has_single_bit(block.x)) return 1;
  // A block that cannot fill a warp shares it. A tile of a stream or stencil becomes part of long rows.
  if (block.count() < ptx::warp_size && survey.has_loops) return ptx::warp_size / block.x;
  return survey.has_loops || (survey.is_scattered && block.count() >= ptx::warp_size)
             ? 1
             : std::max(1U, fused_row_threads / block.x);
}

Layout layout_of_gangs(const Unit& unit, const Shapes& shapes, const Survey& survey) {
  if (unit.sees_warps) return {};
  const unsigned fused_blocks = blocks_to_fuse(unit, survey);
  const unsigned busy_lanes = std::min<uint64_t>(ptx::warp_size, unit.geometry.block.count() * fused_blocks);
  if (const Costs costs(unit, shapes); 1.5 * costs.alone * busy_lanes < costs.together * ptx::warp_size)
    return {.lanes = 1};
  Layout layout{.fused_blocks = fused_blocks, .follows_y = unit.follows_y};
  const unsigned registers = unit.target.vector_registers();
  // Little work between accesses makes a stream, and the processor's prefetchers follow short steps best.
  const bool is_stream = !survey.has_loops && survey.vector_instructions <= 8 * survey.accesses;
  const bool is_regular = survey.has_loops && !survey.has_divergent_loops && !survey.is_scattered;
  const unsigned limit = is_stream ? ptx::warp_size : is_regular ? most_lanes : most_lanes / 2;
  const auto lanes_run = [&](const Layout& candidate) {
    return gang_count(unit.geometry.block, candidate) * candidate.lanes;
  };
  for (Layout wider = layout; (wider.lanes *= 2) <= limit; layout = wider) {
    const unsigned chunks = wider.lanes / unit.target.chunk_lanes();
    if (std::max(survey.live_values, 1U) * chunks + registers / 4 > registers ||
        survey.vector_instructions * chunks > most_vector_instructions)
      break;
    if (lanes_run(wider) > lanes_run(layout) * 9 / 8) break;
  }

  return layout;
}

}  // namespace

bool may_follow_y(const Unit& unit, const Shapes& shapes) {
  if (unit.sees_warps || unit.geometry.block.y < unit.target.chunk_lanes() / 2) return false;
  const Survey survey(unit, shapes);
  return !survey.may_print && !survey.has_atomics && Costs(unit, shapes).has_gathers;
}

SmallVector<Layout, 2> choose_layouts(const Unit& unit, const Shapes& shapes) {
  const Survey survey(unit, shapes);
  if (survey.may_print) return {Layout{}};
  const Layout gangs = layout_of_gangs(unit, shapes, survey);
  const auto whole = gangs.lanes == 1 || gangs.fused_blocks > 1 ? std::nullopt : whole_block(unit, shapes, survey);
  return whole && *whole != gangs ? SmallVector<Layout, 2>{*whole, gangs} : SmallVector<Layout, 2>{gangs};
}

}  // namespace anywarp::jit
