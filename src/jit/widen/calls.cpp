// The primitives, and calls of the instruction meanings that both engines share.
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/MDBuilder.h>

#include "jit/widen/widener.hpp"

namespace anywarp::jit {

using namespace llvm;

void Widener::widen_primitive(const CallInst& call, const Primitive& primitive) {
  const auto argument = [&](unsigned index) { return call.getArgOperand(index); };
  const auto keep = [&](ArrayRef<Value*> arguments = {}) {
    values_[&call] = {.bases = {unit_.primitives.call(ir_, primitive, call.getType(), arguments)}};
  };
  const auto count = [&](const Chunks& mask) {
    return ir_.CreateZExtOrTrunc(ir_.CreateUnaryIntrinsic(Intrinsic::ctpop, bits_of(mask)), ir_.getInt32Ty());
  };
  if (unit_.geometry.is_traced) trace(call, primitive);
  if (unit_.may_meet_sums.contains(&call)) settle_sums_before(access_of(call));
  switch (primitive.op) {
    case Op::lane: values_[&call] = {.bases = {ir_.getInt32(0)}}; return;
    case Op::divide: values_[&call] = divide(call); return;
    case Op::load: results_[&call] = load(access_of(call)); return;
    case Op::store: return store(access_of(call));
    case Op::atomic: results_[&call] = atomic(access_of(call)); return;
    case Op::pure_lanes:
    case Op::lanes:
    case Op::collective:
      results_[&call] =
          call_lanes(call, map_to_vector(drop_begin(call.args()), [&](const Value* source) { return vector(source); }));
      return;
    case Op::call_out:
    case Op::hand_over:
      results_[&call] = call_lanes(
          call, map_to_vector(drop_begin(call.args(), 2), [&](const Value* source) { return vector(source); }));
      return;
    case Op::lacks_members: values_[&call] = {.bases = {lacks_members(call)}}; return;
    case Op::read_state: values_[&call] = {.bases = {read_state(point_of(call))}}; return;
    case Op::write_state: return write_state(call);
    case Op::clock:
      values_[&call] = {.bases = {ir_.CreateCall(FunctionType::get(call.getType(), false), scalar(argument(0)))}};
      return;
    case Op::fault_if: return fault_if_any(argument(0), cast<ConstantInt>(argument(1))->getZExtValue());
    case Op::prefetch: return prefetch(call);
    case Op::permute: values_[&call] = permute(call); return;
    case Op::ballot: {
      const Chunks votes = both(mask_, vector(argument(0)));
      const unsigned per_warp = ptx::warp_size / chunk_lanes_;
      Wide& result = values_[&call] = {};
      for (unsigned first = 0; first < chunk_count_; first += per_warp)
        result.bases.push_back(bits_of(ArrayRef(votes).slice(first, per_warp)));
      return;
    }
    case Op::add_votes: return keep(count(both(mask_, vector(argument(0)))));
    case Op::count_lanes: values_[&call] = {.bases = {count(mask_)}}; return;
    case Op::of_first_lane: {
      // LLVM's AVX2 code for a variable element of a mask can be wrong, so truth values go through memory as words.
      Type* type = call.getType()->isIntegerTy(1) ? ir_.getInt32Ty() : call.getType();
      const Chunks values = map_to_vector<4>(vector(argument(0)), [&](Value* chunk) {
        return ir_.CreateZExtOrBitCast(chunk, FixedVectorType::get(type, chunk_lanes_));
      });
      Value* lane = ir_.CreateBinaryIntrinsic(Intrinsic::cttz, bits_of(mask_), ir_.getTrue());
      Value* own = spilled_lane(type, spill(values, 0), lane);
      values_[&call] = {.bases = {ir_.CreateTruncOrBitCast(own, call.getType())}};
      return;
    }
    case Op::barrier:
      if (is_one_gang(unit_)) return;
      [[fallthrough]];
    case Op::numbered_barrier:
    case Op::give_way: return keep(scalar(argument(0)));
    case Op::gang:
    case Op::yield:
    case Op::read_votes: return keep();
    case Op::warp_barrier:  // The lanes are in step already.
    case Op::packed:
    case Op::flush:
    case Op::round:
    case Op::stretch:
    case Op::none: return;
  }
}

void Widener::fault_if_any(const Value* condition, uint64_t status) {
  if (shapes_.of(condition).is_uniform()) return fault_if(scalar(condition), status);
  if (!can_judge(condition)) return fault_if(any(both(mask_, vector(condition))), status);
  choose(
      judge(condition).never, Odds::likely, [] { return Chunks{}; },
      [&] { return fault_if(any(both(mask_, undecided_vector(condition))), status), Chunks{}; });
}

void Widener::fault_if(Value* condition, uint64_t status) {
  if (condition == ir_.getFalse()) return;
  Block* fails = new_block();
  Block* goes_on = new_block();
  ir_.CreateCondBr(condition, fails, goes_on, MDBuilder(unit_.context).createUnlikelyBranchWeights());
  ir_.SetInsertPoint(fails);
  unit_.primitives.call(ir_, {Op::fault_if}, ir_.getVoidTy(), {ir_.getTrue(), ir_.getInt64(status)});
  ir_.CreateUnreachable();
  ir_.SetInsertPoint(goes_on);
}

// Calls a LaneFunction or a CallOut, the call's first argument, for each warp of the gang.
Widener::Results Widener::call_lanes(const CallInst& call, ArrayRef<Chunks> sources) {
  const unsigned per_warp = std::min(ptx::warp_size / chunk_lanes_, chunk_count_);
  const auto lanes_of = [&](ArrayRef<Value*> mask) { return ir_.CreateZExt(bits_of(mask), ir_.getInt32Ty()); };
  const ArrayRef<Type*> types = call.getType()->subtypes();
  const bool is_uniform = shapes_.of(&call).is_uniform();
  AllocaInst*& table = operand_tables_[types.size() + sources.size()];
  if (!table) table = variable(ArrayType::get(ir_.getPtrTy(), types.size() + sources.size()));
  Results results(types.size());
  for (unsigned first = 0; first < (is_uniform ? 1 : chunk_count_); first += per_warp) {
    for (const auto [index, source] : enumerate(sources)) {
      const ArrayRef<Value*> warp = ArrayRef(source).slice(first, per_warp);
      spill(warp[0]->getType()->isIntOrIntVectorTy(1) ? Chunks{lanes_of(warp)} : Chunks(warp), types.size() + index);
    }
    for (unsigned index = 0; index < types.size() + sources.size(); ++index)
      ir_.CreateStore(buffer(index), ir_.CreateConstGEP1_32(ir_.getPtrTy(), table, index));
    // What has no side effects is quickest for all lanes.
    const bool is_pure = unit_.primitives.is(&call, Op::pure_lanes) && !unit_.primitives.of(&call).form;
    Value* active = is_uniform ? ir_.getInt32(1)
                    : is_pure  ? ir_.getInt32(ptx::all_lanes)
                               : lanes_of(ArrayRef(mask_).slice(first, per_warp));
    when(is_uniform ? ir_.getTrue() : any_among(first * chunk_lanes_, per_warp * chunk_lanes_), [&] {
      if (unit_.primitives.is(&call, Op::call_out) || unit_.primitives.is(&call, Op::hand_over))
        return call_out(call, table, active);
      ir_.CreateCall(FunctionType::get(ir_.getVoidTy(), {ir_.getPtrTy(), ir_.getInt32Ty()}, false),
                     scalar(call.getArgOperand(0)), {table, active});
    });
    for (const auto [index, type] : enumerate(types)) {
      auto* chunk_type = FixedVectorType::get(type, chunk_lanes_);
      for (unsigned chunk = 0; chunk < per_warp; ++chunk) {
        Value* loaded = ir_.CreateFreeze(ir_.CreateAlignedLoad(
            chunk_type, ir_.CreatePtrAdd(buffer(index), ir_.getInt64(chunk * chunk_type->getPrimitiveSizeInBits() / 8)),
            Align(1)));
        if (!is_uniform) results[index].chunks.push_back(loaded);
        if (is_uniform && chunk == 0) results[index].bases.push_back(ir_.CreateExtractElement(loaded, uint64_t{0}));
      }
    }
  }
  return results;
}

Wide Widener::permute(const CallInst& call) {
  const unsigned per_warp = ptx::warp_size / chunk_lanes_;
  const Chunks own = vector(call.getArgOperand(0));
  const Chunks values =
      each_chunk([&](unsigned chunk) { return ir_.CreateSelect(mask_[chunk], own[chunk], splat(ir_.getInt32(0))); });
  const auto warp_of = [&](unsigned lane) {
    return ArrayRef(values).slice(lane / ptx::warp_size * per_warp, per_warp);
  };
  const auto pick = [&](Value* warp, Value* lane) {
    return ir_.CreateLoad(ir_.getInt32Ty(),
                          ir_.CreateGEP(ir_.getInt32Ty(), warp, ir_.CreateAnd(lane, ptx::warp_size - 1)));
  };

  Wide result;
  if (const Shape& shape = shapes_.of(&call); !shape.is_varying) {
    for (unsigned first = 0; first < unit_.lanes; first += shape.segment)
      result.bases.push_back(pick(spill(warp_of(first), 0), in_lane(call.getArgOperand(1), first)));
    return result;
  }
  const Chunks sources = vector(call.getArgOperand(1));
  result.chunks = each_chunk([&](unsigned chunk) -> Value* {
    const ArrayRef<Value*> warp = warp_of(chunk * chunk_lanes_);
    if (auto* known = dyn_cast<Constant>(sources[chunk])) {
      return ir_.CreateShuffleVector(concatenate(warp), map_to_vector(seq(chunk_lanes_), [&](unsigned lane) -> int {
                                       return cast<ConstantInt>(known->getAggregateElement(lane))->getZExtValue() %
                                              ptx::warp_size;
                                     }));
    }
    if (unit_.target.simd == Target::Simd::avx512)
      return ir_.CreateIntrinsic(Intrinsic::x86_avx512_vpermi2var_d_512, {}, {warp[0], sources[chunk], warp[1]});
    if (unit_.target.simd == Target::Simd::avx2) {
      const auto parts = map_to_vector(warp, [&](Value* part) -> Value* {
        return ir_.CreateIntrinsic(Intrinsic::x86_avx2_permd, {}, {part, sources[chunk]});
      });
      const auto by_bit = [&](unsigned bit, Value* low, Value* high) {
        return ir_.CreateSelect(ir_.CreateIsNeg(ir_.CreateShl(sources[chunk], 31 - bit)), high, low);
      };
      Value* low = by_bit(3, parts[0], parts[1]);
      return by_bit(4, low, by_bit(3, parts[2], parts[3]));
    }
    Value* stored = spill(warp, 0);
    Value* picked = own[chunk];
    for (unsigned lane = 0; lane < chunk_lanes_; ++lane)
      picked = ir_.CreateInsertElement(picked, pick(stored, ir_.CreateExtractElement(sources[chunk], lane)), lane);
    return picked;
  });
  return result;
}

}  // namespace anywarp::jit
