#include "jit/pending_sums.hpp"
#include "jit/widen/widener.hpp"

namespace anywarp::jit {

using namespace llvm;

Widener::Results Widener::atomic(const Access& access) {
  const Addresses where = addresses(access, false);
  const ptx::Instruction& form = *access.primitive.form;
  if (form.space == ptx::Space::shared && form.has("add") && ptx::is_integer(form.types[0]))
    return add_plainly(access, where);
  SmallVector<Chunks> sources{host_addresses(where)};
  for (const Value* source : drop_begin(access.call.args(), 3)) sources.push_back(vector(source));
  if (!unit_.deferred_sums.contains(&access.call)) {
    if (form.space != ptx::Space::shared)
      unit_.remark(site_of(access.call), "an atomic locks each of its addresses in turn");
    return call_lanes(access.call, sources);
  }

  const auto later = [&] {
    Addresses shifted = where;
    shifted.base = ir_.CreatePtrAdd(where.base, field_of_sums(offsetof(PendingSums, shift)));
    return add_plainly(access, shifted), Chunks{};
  };
  const auto at_once = [&] {
    call_lanes(access.call, sources);
    when(ir_.CreateIsNotNull(field_of_sums(offsetof(PendingSums, may_grow))), [&] {
      const auto reduce = [&](Intrinsic::ID id, uint64_t neutral) {
        return ir_.CreateUnaryIntrinsic(id, concatenate(each_chunk([&](unsigned chunk) {
                                          return ir_.CreateSelect(mask_[chunk], sources[0][chunk],
                                                                  splat(ir_.getInt64(neutral)));
                                        })));
      };
      call_sums(offsetof(PendingSums, cover), {reduce(Intrinsic::vector_reduce_umin, UINT64_MAX),
                                               reduce(Intrinsic::vector_reduce_umax, 0), ir_.getInt64(access.bytes())});
    });
    return Chunks{};
  };
  const Chunks inside = lie_near_sums(sources[0], 0);
  choose(any(both(mask_, each_chunk([&](unsigned chunk) { return ir_.CreateNot(inside[chunk]); }))), Odds::even,
         at_once, later);
  return {};
}

void Widener::settle_sums_before(const Access& access) {
  const Chunks addresses = host_addresses({.base = access.base, .index = vector(access.offset)});
  when(any(both(mask_, lie_near_sums(addresses, access.bytes() - 1))),
       [&] { call_sums(offsetof(PendingSums, close), {}); });
}

Chunks Widener::host_addresses(const Addresses& where) {
  return each_chunk([&](unsigned chunk) {
    return ir_.CreatePtrToInt(address_at(where.base, where.index[chunk], where.scale),
                              FixedVectorType::get(ir_.getInt64Ty(), chunk_lanes_));
  });
}

Chunks Widener::lie_near_sums(const Chunks& addresses, unsigned bytes_before) {
  Value* margin = ir_.getInt64(bytes_before);
  Value* begin = splat(ir_.CreateSub(field_of_sums(offsetof(PendingSums, begin)), margin));
  Value* bytes = splat(ir_.CreateAdd(field_of_sums(offsetof(PendingSums, bytes)), margin));
  return each_chunk([&](unsigned chunk) { return ir_.CreateICmpULT(ir_.CreateSub(addresses[chunk], begin), bytes); });
}

Value* Widener::sums() { return load_invariant(ir_, ir_.getPtrTy(), function_.getArg(0), offsetof(Context, sums)); }

Value* Widener::field_of_sums(size_t offset) {
  return ir_.CreateLoad(ir_.getInt64Ty(), ir_.CreatePtrAdd(sums(), ir_.getInt64(offset)));
}

void Widener::call_sums(size_t function, ArrayRef<Value*> more) {
  SmallVector<Value*> arguments{sums()};
  append_range(arguments, more);
  const auto types = map_to_vector(arguments, [](Value* each) { return each->getType(); });
  ir_.CreateCall(FunctionType::get(ir_.getVoidTy(), types, false),
                 load_invariant(ir_, ir_.getPtrTy(), sums(), function), arguments);
}

// For memory that one worker owns.
Widener::Results Widener::add_plainly(const Access& access, const Addresses& addresses) {
  const Value* term = access.call.getArgOperand(3);
  const bool is_read = !access.call.use_empty();
  Type* index_type = addresses.index[0]->getType()->getScalarType();
  Value* offsets = spill(addresses.index, 0);
  Value* terms = shapes_.of(term).is_uniform() ? nullptr : spill(vector(term), 1);
  Value* seen = buffer(2);
  for_each_lane(mask_, [&](Value* lane) {
    Value* address = address_at(addresses.base, spilled_lane(index_type, offsets, lane), addresses.scale);
    Value* old = ir_.CreateLoad(access.element, address);
    ir_.CreateStore(ir_.CreateAdd(old, terms ? spilled_lane(access.element, terms, lane) : scalar(term)), address);
    if (is_read) ir_.CreateStore(old, ir_.CreateGEP(access.element, seen, lane));
  });
  auto* type = FixedVectorType::get(access.element, chunk_lanes_);
  return {{.chunks = each_chunk([&](unsigned chunk) {
             return ir_.CreateFreeze(ir_.CreateAlignedLoad(type, ir_.CreateConstGEP1_32(type, seen, chunk), Align(1)));
           })}};
}

}  // namespace anywarp::jit
