// Barriers, meetings of a warp's lanes, the rounds of loops that may wait, and the engine's operations.
#include "engine/operations/operation.hpp"
#include "jit/lower/lowering.hpp"

namespace anywarp::jit {

using namespace llvm;

bool Lowering::is_numbered(const ptx::Instruction& barrier) const {
  const auto is = [&](unsigned source, uint64_t value) {
    return barrier.sources[source].kind == ptx::Operand::Kind::immediate && barrier.sources[source].bits == value;
  };
  const bool is_for_all =
      !engine::has_thread_count(barrier) || is(1, alignTo(unit.geometry.block.count(), ptx::warp_size));
  return !is_for_all || barrier.has("arrive") || !is(0, 0);
}

void Lowering::lower_barrier(const ptx::Instruction& instruction) {
  const uint32_t point = point_here();
  await_members(ir.getInt32(ptx::all_lanes), point);
  const bool reduces = instruction.has("red");
  Value* predicate = reduces ? read(instruction.sources.back()) : nullptr;
  if (is_numbered(instruction) || (reduces && unit.is_scheduled)) {
    const auto count = [&](Value* vote) -> Value* { return ir.CreateUnaryIntrinsic(Intrinsic::ctpop, ballot(vote)); };
    write_state(offsetof(WarpState, barrier_number), read(instruction.sources[0]));
    write_state(offsetof(WarpState, barrier_threads),
                engine::has_thread_count(instruction) ? read(instruction.sources[1]) : ir.getInt32(0));
    write_state(offsetof(WarpState, ayes), reduces ? count(predicate) : ir.getInt32(0));
    write_state(offsetof(WarpState, noes), reduces ? count(ir.CreateNot(predicate)) : ir.getInt32(0));
    call({Op::numbered_barrier}, ir.getVoidTy(), {ir.getInt32(point)});
    if (reduces) write(instruction.results[0], read_state(offsetof(WarpState, vote_result)));
    return;
  }
  unit.counts_votes |= reduces;
  if (reduces) call({Op::add_votes}, ir.getVoidTy(), {instruction.has("and") ? ir.CreateNot(predicate) : predicate});
  call({Op::barrier}, ir.getVoidTy(), {ir.getInt32(point)});
  if (!reduces) return;
  Value* count = call({Op::read_votes}, ir.getInt32Ty());
  write(instruction.results[0], instruction.has("popc")  ? count
                                : instruction.has("and") ? ir.CreateIsNull(count)
                                                         : ir.CreateIsNotNull(count));
}

void Lowering::meet(Value* members) {
  const uint32_t point = point_here();
  await_members(members, point);
  call({Op::warp_barrier}, ir.getVoidTy(), {members, ir.getInt32(point)});
}

void Lowering::await_members(Value* members, uint32_t point) {
  if (!unit.points.partings.contains(point)) return;
  unit.remark(site_, "a warp whose lanes have to wait for each other here is interpreted from then on");
  hand_over_if(call({Op::lacks_members}, ir.getInt1Ty(), {members}), Points::Role::instruction);
}

void Lowering::begin_round() {
  const uint32_t point = point_here(Points::Role::loop_header);
  call({Op::round}, ir.getVoidTy(), {ir.getInt32(point)});
  if (!unit.points.partings.contains(point)) return;
  Value* left = ir.CreateSub(read_state(offsetof(WarpState, rounds_left)), ir.getInt32(1));
  write_state(offsetof(WarpState, rounds_left), left);
  BasicBlock* gives_way = new_block();
  BasicBlock* goes_on = new_block();
  ir.CreateCondBr(ir.CreateIsNull(left), gives_way, goes_on);
  ir.SetInsertPoint(gives_way);
  write_state(offsetof(WarpState, rounds_left), ir.getInt32(rounds_in_turn));
  write_state(offsetof(WarpState, looping), ballot(ir.getTrue()));
  call({Op::give_way}, ir.getVoidTy(), {ir.getInt32(point)});
  hand_over_if(ir.CreateIsNotNull(read_state(offsetof(WarpState, must_part))), Points::Role::loop_header);
  start_block(goes_on);
}

void Lowering::lower_operation(const ptx::Instruction& instruction) {
  if (engine::operation_of(instruction).needs_whole_warp) meet(ir.getInt32(ptx::all_lanes));
  SmallVector<Value*> arguments{import(ir.getPtrTy(), Imports::operate), ir.getInt32(point_here())};
  if (instruction.address)
    arguments.push_back(to_storage(read(instruction.address->base), instruction.address->base.type));
  call_lanes(Op::call_out, instruction, arguments);
}

Value* Lowering::read_state(size_t field) { return call({Op::read_state}, ir.getInt32Ty(), {ir.getInt32(field)}); }

void Lowering::write_state(size_t field, Value* value) {
  call({Op::write_state}, ir.getVoidTy(), {ir.getInt32(field), value});
}

Value* Lowering::ballot(Value* vote) { return call({Op::ballot}, ir.getInt32Ty(), {vote}); }

}  // namespace anywarp::jit
