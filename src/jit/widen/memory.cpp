// Chooses how each load and store reaches memory: as scalars, as whole vectors, or lane by lane.
//
// Loads need no mask. Once one lane of a row is active, engine::read_slack makes the whole row safe to read.
// Registered host memory has none, so a kernel that may reach it reads only what its lanes ask for.
#include <llvm/IR/PatternMatch.h>

#include "jit/widen/widener.hpp"

namespace anywarp::jit {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

bool must_be_atomic(const Target& target, unsigned bytes) { return bytes == 16 && target.has_weak_order(); }

// What the processor moves with one instruction.
Type* unit_of(IRBuilderBase& ir, const Target& target, unsigned bytes) {
  if (bytes <= 8 || must_be_atomic(target, bytes)) return ir.getIntNTy(8 * bytes);
  return FixedVectorType::get(ir.getInt64Ty(), bytes / 8);
}

template <class LoadOrStore>
LoadOrStore* undivided(LoadOrStore* access, const Target& target, unsigned bytes) {
  if (must_be_atomic(target, bytes)) {
    access->setAlignment(Align(bytes));
    access->setAtomic(AtomicOrdering::Monotonic);
  }
  return access;
}

}  // namespace

Widener::Access Widener::access_of(const CallInst& call) {
  const Primitive primitive = unit_.primitives.of(&call);
  const unsigned first = primitive.op == Op::atomic ? 1 : 0;
  Access access{call, primitive, scalar(call.getArgOperand(first)), call.getArgOperand(first + 1)};
  if (primitive.op == Op::atomic) {
    access.element = ir_.getIntNTy(ptx::bits_of(primitive.form->types[0]));
    access.count = call.getType()->getStructNumElements();
  } else {
    const Payload payload = payload_of(call, primitive.op);
    access.element = payload.element;
    access.count = payload.count;
  }
  return access;
}

Widener::Results Widener::load(const Access& access) {
  if (!shapes_.of(&access.call).is_varying) return load_rows(access);
  const auto flatten = [](const SmallVector<Chunks>& elements) {
    Chunks all;
    for (const Chunks& element : elements) append_range(all, element);
    return all;
  };
  const unsigned row = pattern_row(access);
  const Chunks loaded = choose(
      row ? validity(access.offset) : ir_.getFalse(), Odds::likely, [&] { return flatten(load_pattern(access, row)); },
      [&] { return flatten(reorder(access, gather(access, row != 0), true)); });
  Results results;
  for (unsigned index = 0; index < access.count; ++index)
    results.push_back({.chunks = Chunks(ArrayRef(loaded).slice(index * chunk_count_, chunk_count_))});
  return results;
}

// One address for each segment of the gang.
Widener::Results Widener::load_rows(const Access& access) {
  const unsigned row = shapes_.of(&access.call).segment;
  Results results(access.count);
  for (unsigned first = 0; first < unit_.lanes; first += row) {
    for (const auto [result, element] : zip(results, load_elements(access, row_address(access, first, row))))
      result.bases.push_back(element);
  }
  return results;
}

void Widener::store(const Access& access) {
  const auto values = drop_begin(access.call.args(), 2);
  if (shapes_.of(access.offset).is_uniform()) {
    // The highest active lane wins.
    Value* address = row_address(access, 0, unit_.lanes);
    store_elements(access, address, map_to_vector(values, [&](const Value* value) -> Value* {
                     return shapes_.of(value).is_uniform() ? scalar(value) : of_last_lane(vector(value));
                   }));
    return;
  }
  const SmallVector<Chunks> elements = map_to_vector(values, [&](const Value* value) { return vector(value); });
  const unsigned row = pattern_row(access);
  choose(
      row ? validity(access.offset) : ir_.getFalse(), Odds::likely,
      [&] { return store_pattern(access, row, elements), Chunks{}; },
      [&] { return scatter(access, reorder(access, elements, false), row != 0), Chunks{}; });
}

SmallVector<Value*> Widener::load_elements(const Access& access, Value* address) {
  if (!access.is_indivisible()) {
    return map_to_vector(seq(access.count), [&](unsigned index) -> Value* {
      Value* element = ir_.CreatePtrAdd(address, ir_.getInt64(index * access.element_bytes()));
      return ir_.CreateAlignedLoad(access.element, element, Align(1), access.primitive.is_volatile);
    });
  }
  LoadInst* loaded = ir_.CreateAlignedLoad(unit_of(ir_, unit_.target, access.bytes()), address, Align(1), true);
  Value* whole = ir_.CreateBitCast(undivided(loaded, unit_.target, access.bytes()),
                                   FixedVectorType::get(access.element, access.count));
  return map_to_vector(seq(access.count), [&](unsigned index) { return ir_.CreateExtractElement(whole, index); });
}

void Widener::store_elements(const Access& access, Value* address, ArrayRef<Value*> elements) {
  if (!access.is_indivisible()) {
    for (const auto [index, element] : enumerate(elements)) {
      ir_.CreateAlignedStore(element, ir_.CreatePtrAdd(address, ir_.getInt64(index * access.element_bytes())), Align(1),
                             access.primitive.is_volatile);
    }
    return;
  }
  Value* whole = PoisonValue::get(FixedVectorType::get(access.element, access.count));
  for (const auto [index, element] : enumerate(elements)) whole = ir_.CreateInsertElement(whole, element, index);
  whole = ir_.CreateBitCast(whole, unit_of(ir_, unit_.target, access.bytes()));
  undivided(ir_.CreateAlignedStore(whole, address, Align(1), true), unit_.target, access.bytes());
}

// The address of a row's first lane. A row with no active lane reads harmless memory instead.
Value* Widener::row_address(const Access& access, unsigned first, unsigned count) {
  Value* offset = in_lane(access.offset, first);
  Value* is_active = any_among(first, count);
  const Shape& shape = shapes_.of(access.offset);
  if (shape.known.countMinTrailingZeros() < Log2_32(access.alignment()) ||
      shape.offset(first) % access.alignment() != 0) {
    check_alignment(access, offset, is_active);
  }
  // A small constant is added after widening, where it becomes part of the instruction. No valid offset is near a wrap.
  Value* rest = offset;
  int64_t constant = 0;
  Value* inner = nullptr;
  for (const APInt* term = nullptr; match(rest, m_Add(m_Value(inner), m_APInt(term))) && term->isSignedIntN(24);
       rest = inner)
    constant += term->getSExtValue();
  Value* address =
      ir_.CreatePtrAdd(ir_.CreatePtrAdd(access.base, ir_.CreateSExt(rest, ir_.getInt64Ty())), ir_.getInt64(constant));
  if (access.primitive.op != Op::load && !stores_by_blending(access, count)) return address;
  return ir_.CreateSelect(is_active, address,
                          load_invariant(ir_, ir_.getPtrTy(), function_.getArg(0), offsetof(Context, shared)));
}

void Widener::prefetch(const CallInst& call) {
  constexpr int64_t line_bytes = 64;
  constexpr unsigned into_second_level = 2;  // Rows that lie a power of two apart would crowd the first.
  const Shape& shape = shapes_.of(call.getArgOperand(1));
  for (unsigned first = 0; !shape.is_varying && first < unit_.lanes; first += shape.segment) {
    if (none_of(seq(first, first + shape.segment), [&](unsigned lane) { return may_be_active(lane); })) continue;
    const auto [least, greatest] = shape.reach(first, shape.segment);
    Value* start = ir_.CreatePtrAdd(scalar(call.getArgOperand(0)), in_lane(call.getArgOperand(1), first));
    for (int64_t offset = least; offset <= greatest && offset - least < 16 * shape.segment; offset += line_bytes) {
      ir_.CreateIntrinsic(ir_.getVoidTy(), Intrinsic::prefetch,
                          {ir_.CreatePtrAdd(start, ir_.getInt64(offset)), ir_.getInt32(0),
                           ir_.getInt32(into_second_level), ir_.getInt32(1)});
    }
  }
}

// A CPU does not mind a misaligned address, but a GPU does.
void Widener::check_alignment(const Access& access, Value* offset, Value* mask) {
  Value* is_misaligned = ir_.CreateAnd(ir_.CreateIsNotNull(ir_.CreateAnd(offset, access.alignment() - 1)), mask);
  fault_if(offset->getType()->isVectorTy() ? any(is_misaligned) : is_misaligned,
           fault_status(engine::Fault::Kind::misaligned_address, site_of(access.call)));
}

}  // namespace anywarp::jit
