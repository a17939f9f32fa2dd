// Operations that hand their work to someone else.
#include "interpreter/announce.hpp"
#include "interpreter/operations/addresses.hpp"
#include "interpreter/operations/operations.hpp"

namespace anywarp::interpreter {
namespace {

void with_call(const Op& op, const Context& context, LaneMask active, auto use) {
  void* operands[most_operation_operands];
  for (unsigned i = 0; i < op.operand_count; ++i) operands[i] = context.at(op.operands[i]);
  engine::Call call{*op.instruction, *context.launch, *context.block, context.warp->index, active, operands};
  use(*reinterpret_cast<const engine::Operation*>(op.constant), call);
}

}  // namespace

void run_operation(const Op& op, Context& context, LaneMask active) try {
  with_call(op, context, active, [&](const engine::Operation& operation, engine::Call& call) {
    operation.run(call);
    if (op.polls) note_poll(context, !call.has_seen_nothing_new);
  });
  if (op.is_wanted) context.code->observer->executed(step_of(op, context, active, active));
} catch (engine::Fault& fault) {
  fault.place = blame(op, *context.frame);
  throw;
}

void list_accesses_of_operation(const Op& op, const Context& context, LaneMask active,
                                const engine::AccessSink& sink) try {
  with_call(op, context, active, [&](const engine::Operation& operation, const engine::Call& call) {
    if (operation.list_accesses) operation.list_accesses(call, sink);
  });
} catch (engine::Fault& fault) {
  fault.place = blame(op, *context.frame);
  throw;
}

void call_lanes(const Op& op, Context& context, LaneMask active) {
  void* operands[most_lane_operands];
  for (unsigned i = 0; i < op.operand_count; ++i) operands[i] = context.at(op.operands[i]);
  op.lanes(operands, active);
}

void call_service(const Op& op, Context& context, LaneMask active) {
  const auto service = static_cast<ptx::Service>(op.constant);
  for_each_lane(active, [&](unsigned lane) {
    uint64_t arguments[most_lane_operands];
    const unsigned count = op.operand_count - op.result_count;
    for (unsigned i = 0; i < count; ++i) arguments[i] = context.read(op.operands[op.result_count + i], lane);
    const uint64_t result = context.launch->services->call(service, {arguments, count}, context.thread(lane));
    if (op.result_count != 0) context.write(op.operands[0], lane, result);
  });
  if (service == ptx::Service::assert_fail) {
    context.fail(engine::Fault::Kind::assertion, {}, lowest_lane(active));
  }
}

void trap(const Op& /*op*/, Context& context, LaneMask active) {
  const bool is_written = context.frame->routine->function->is_defined;
  context.fail(engine::Fault::Kind::trap, is_written ? engine::Fault::Cause{} : engine::cause::PureVirtualCall{},
               lowest_lane(active));
}

void do_nothing(const Op& /*op*/, Context& /*context*/, LaneMask /*active*/) {}

}  // namespace anywarp::interpreter
