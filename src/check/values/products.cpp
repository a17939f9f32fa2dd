// Undefined values in matrices. A row of A spoils that row of the sums, and a column of B that column.
//
// Of each matrix of eight rows, lane l holds a part of row l / 4.
#include "check/values/follower.hpp"
#include "ptx/semantics/values.hpp"

namespace anywarp::check {
namespace {

using interpreter::Step;
using ptx::warp_size;
using ptx::semantics::for_each_lane;

constexpr unsigned matrix_side = 8;

}  // namespace

void Follower::load_matrices(const AccessEvent& event, const LaneBytes& undefined, const Taint& taint) {
  const Step& step = event.step;
  WarpValues& warp = start_following(step, values_of(step, event.block));
  const bool is_transposed = step.instruction.has("trans");
  for (unsigned first = 0; const ptx::Operand& result : step.instruction.results) {
    Bits bits;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const auto half = [&](unsigned index) {
        const unsigned along = lane % 4 * 2 + index, across = lane / 4;
        return undefined[first + (is_transposed ? along : across)] >> 2 * (is_transposed ? across : along) & 3;
      };
      bits[lane] = spread_to_bits(half(0) | half(1) << 2);
    }
    warp.registers.assign(step.depth, result, step.active, bits, taint);
    first += matrix_side;
  }
}

// The operands of a wgmma come as matrices, in the order of registers: those of A, if it is in shared memory, first.
void Follower::load_operands(const AccessEvent& event, const LaneBytes& undefined, const Taint& taint) {
  const ptx::MatrixProduct& product = *event.step.instruction.product;
  const unsigned of_a = product.has_a_in_shared ? product.a_registers() : 0;
  for (unsigned lane = 0; taint.cause && lane < warp_size; ++lane) {
    const unsigned matrix = carried_.matrices + lane / matrix_side;
    const bool is_a = matrix < of_a;
    const unsigned first = matrix_side * (is_a ? matrix % 2 : (matrix - of_a) / product.b_registers());
    for (unsigned index = 0; index < matrix_side; ++index) {
      const bool is_transposed = is_a ? product.transposes_a : product.transposes_b;
      if ((undefined[lane] >> 2 * index & 3) != 0)
        (is_a ? carried_.rows : carried_.columns).set(first + (is_transposed ? index : lane % matrix_side));
    }
  }
  carried_.taint.join({taint.cause});
  carried_.matrices += std::popcount(event.access.lanes) / matrix_side;
}

void Follower::finish_product(const Step& step, BlockState& block) {
  const ptx::Instruction& instruction = step.instruction;
  const ptx::MatrixProduct& product = *instruction.product;
  WarpValues& warp = start_following(step, values_of(step, block));
  if (product.is_of_quad_pairs()) return warp.registers.define_results(step);
  if (!product.is_of_warpgroup) carried_ = {};
  const auto undefined_in = [&](unsigned index) -> LaneMask {
    const Shadow* shadow = warp.registers.find(step, instruction.sources[index]);
    if (!shadow || shadow->taint.cause->kind == Cause::Kind::pending_product) return 0;
    carried_.taint.join({shadow->taint.cause});
    return shadow->lanes;
  };

  const unsigned of_a = product.has_a_in_shared ? 0 : product.a_registers();
  const unsigned of_b = product.is_of_warpgroup ? 0 : product.b_registers();
  const unsigned first_a = product.is_of_warpgroup ? product.c_registers() : 0;
  const unsigned first_c = product.is_of_warpgroup ? 0 : of_a + of_b;
  for (unsigned index = 0; index < of_a; ++index) {
    const unsigned first = product.rows_of_warp() > matrix_side ? index % 2 * matrix_side : 0;
    for_each_lane(undefined_in(first_a + index), [&](unsigned lane) { carried_.rows.set(first + lane / 4); });
  }
  for (unsigned index = 0; index < of_b; ++index)
    for_each_lane(undefined_in(of_a + index), [&](unsigned lane) { carried_.columns.set(lane / 4); });

  const bool adds = !product.is_of_warpgroup || step.source(instruction.sources.size() - 1, 0) != 0;
  const unsigned count = product.d_registers(), packed = product.d == ptx::Element::f16 ? 2 : 1;
  std::vector<LaneMask> undefined(count);
  for (unsigned index = 0; index < count; ++index) {
    undefined[index] = adds ? undefined_in(first_c + index * product.c_registers() / count) : 0;
    for (unsigned lane = 0; carried_.taint.cause && lane < warp_size; ++lane) {
      const unsigned element = index * packed, column = element / 4 * matrix_side + lane % 4 * 2 + element % 2;
      // Of two halves, one that is defined may be all that is used.
      const bool is_spoilt = carried_.rows[element / 2 % 2 * matrix_side + lane / 4] ||
                             (carried_.columns[column] && carried_.columns[column + packed - 1]);
      undefined[index] |= LaneMask{is_spoilt} << lane;
    }
  }

  Taint taint = carried_.taint;
  if (!taint.cause && product.is_of_warpgroup) {
    const Record issued{
        .clock = scene_.ordering.time.now(), .thread = step.warp * warp_size, .manner = Manner::product};
    taint.cause = std::make_shared<Cause>(Cause{.kind = Cause::Kind::pending_product,
                                                .site = scene_.sites.of(step),
                                                .block = block.order.number,
                                                .warp = step.warp,
                                                .lanes = step.active,
                                                .product = issued});
    std::ranges::fill(undefined, step.active);
  }
  for (unsigned index = 0; index < count; ++index)
    warp.registers.assign(step.depth, instruction.results[index], step.active, undefined[index], taint);
}

}  // namespace anywarp::check
