// The calls of an engine::Tracer. A gang is one warp here. Where shapes allow, a row of lanes is told by two numbers.
#include "engine/tracer.hpp"
#include "jit/widen/widener.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

// The most lanes in a row whose offsets rise evenly, in every row; or 0.
unsigned even_row(const Shape& shape) {
  for (unsigned row = shape.is_varying ? 0 : shape.segment; row >= 4; row /= 2) {
    const auto is_even = [&](unsigned lane) {
      const unsigned first = lane / row * row;
      return shape.offset(lane) - shape.offset(first) ==
             (shape.offset(first + 1) - shape.offset(first)) * (lane - first);
    };
    if (all_of(seq(shape.lanes), is_even)) return row;
  }
  return 0;
}

}  // namespace

void Widener::trace(const CallInst& call, const Primitive& primitive) {
  const Op op = primitive.op;
  if ((op == Op::load || op == Op::store || op == Op::atomic) && primitive.space != ptx::Space::param)
    return trace_access(access_of(call));
  if (op == Op::stretch) {
    return call_tracer(offsetof(engine::Tracer, stretch), point_of(call), 0, unit_.lanes,
                       {bits_of(both(mask_, vector(call.getArgOperand(0))))});
  }
  if (unit_.geometry.is_counted) return;
  if (op == Op::barrier) return call_tracer(offsetof(engine::Tracer, barrier), point_of(call), 0, unit_.lanes, {});
  if (op != Op::warp_barrier) return;
  const Chunks members = vector(call.getArgOperand(0));
  const Chunks names_all =
      each_chunk([&](unsigned chunk) { return ir_.CreateICmpEQ(members[chunk], splat(ir_.getInt32(ptx::all_lanes))); });
  fault_if(ir_.CreateNot(all(both(mask_, names_all))), fault_status(engine::Fault::Kind::trap, site_of(call)));
}

void Widener::trace_access(const Access& access) {
  const Site site = site_of(access.call);
  uint32_t ordinal = site.instruction;
  for (const ptx::Function* earlier : ArrayRef(unit_.kernel.functions).take_front(site.function))
    ordinal += earlier->body.size();
  const Shape& shape = shapes_.of(access.offset);
  const unsigned row = even_row(shape);
  const auto by_rows = [&] {
    for (unsigned first = 0; first < unit_.lanes; first += row) {
      call_tracer(offsetof(engine::Tracer, row), ordinal, first, row,
                  {ir_.CreateSExt(in_lane(access.offset, first), ir_.getInt64Ty()),
                   ir_.getInt64(shape.offset(first + 1) - shape.offset(first))});
    }
    return Chunks{};
  };
  const auto by_lanes = [&] {
    const Chunks offsets = vector(access.offset);
    const Chunks addresses = each_chunk([&](unsigned chunk) {
      return ir_.CreateSExt(offsets[chunk], FixedVectorType::get(ir_.getInt64Ty(), chunk_lanes_));
    });
    call_tracer(offsetof(engine::Tracer, scatter), ordinal, 0, unit_.lanes, {spill(addresses, 0)});
    return Chunks{};
  };
  const bool has_rows = unit_.geometry.is_counted ? row == unit_.lanes : row != 0;
  choose(has_rows ? validity(access.offset) : ir_.getFalse(), Odds::likely, by_rows, by_lanes);
}

void Widener::call_tracer(size_t function, uint32_t instruction, unsigned first_lane, unsigned lanes,
                          ArrayRef<Value*> more) {
  Value* tracer = load_invariant(ir_, ir_.getPtrTy(), function_.getArg(0), offsetof(Context, tracer));
  Value* first = ir_.CreateAdd(ir_.CreateMul(warp_number(), ir_.getInt32(ptx::warp_size)), ir_.getInt32(first_lane));
  Value* active = ir_.CreateAnd(ir_.CreateLShr(bits_of(mask_), first_lane), ptx::all_lanes >> (ptx::warp_size - lanes));
  SmallVector<Value*> arguments{tracer, ir_.getInt32(instruction), first, active};
  append_range(arguments, more);
  auto* type =
      FunctionType::get(ir_.getInt8Ty(), map_to_vector(arguments, [](Value* each) { return each->getType(); }), false);
  Value* goes_on = ir_.CreateCall(type, load_invariant(ir_, ir_.getPtrTy(), tracer, function), arguments);
  fault_if(ir_.CreateIsNull(goes_on), fault_status(engine::Fault::Kind::trap, {}));
}

}  // namespace anywarp::jit
