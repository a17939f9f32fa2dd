// Accesses whose addresses have no known shape.
#include <llvm/IR/PatternMatch.h>

#include <bit>

#include "jit/analysis/strides.hpp"
#include "jit/widen/widener.hpp"

namespace anywarp::jit {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

// Bounds the time to compile.
constexpr unsigned most_unrolled_gathers = 48, most_finely_tested = 12, most_tested = 48;

}  // namespace

// Peels uniform terms and a constant factor off the offset, to leave an index of 32 bits where there is one.
Widener::Addresses Widener::addresses(const Access& access, bool is_seldom) {
  Addresses result{.base = access.base};
  const Value* index = access.offset;
  bool is_unsigned = false;
  while (index->getType()->isIntegerTy(64)) {
    Value* a = nullptr;
    Value* b = nullptr;
    uint64_t constant = 0;
    if (match(index, m_Add(m_Value(a), m_Value(b))) && (shapes_.of(a).is_uniform() || shapes_.of(b).is_uniform())) {
      if (shapes_.of(a).is_uniform()) std::swap(a, b);
      result.base = address_at(result.base, scalar(b), result.scale);
    } else if (match(index, m_Mul(m_Value(a), m_ConstantInt(constant)))) {
      result.scale *= constant;
    } else if (match(index, m_Shl(m_Value(a), m_ConstantInt(constant))) && constant < 64) {
      result.scale <<= constant;
    } else if (match(index, m_ZExtOrSExt(m_Value(a))) && a->getType()->isIntegerTy(32)) {
      is_unsigned = isa<ZExtInst>(index);
    } else {
      break;
    }
    index = a;
  }
  result.index = is_seldom ? seldom_needed_vector(index) : vector(index);
  if (is_unsigned) {
    result.base = address_at(result.base, ir_.getInt64(1U << 31), result.scale);
    for (Value*& chunk : result.index) chunk = ir_.CreateXor(chunk, 1U << 31);
  }

  if (result.scale % access.alignment() == 0) {
    check_alignment(access, ir_.CreatePtrToInt(result.base, ir_.getInt64Ty()), ir_.getTrue());
  } else {
    Value* start = splat(ir_.CreatePtrToInt(result.base, result.index[0]->getType()->getScalarType()));
    const Chunks offsets = each_chunk([&](unsigned chunk) {
      Value* offset = ir_.CreateAdd(
          start,
          ir_.CreateMul(result.index[chunk], ConstantInt::get(start->getType(), result.scale % access.alignment())));
      return ir_.CreateSelect(mask_[chunk], offset, Constant::getNullValue(start->getType()));
    });
    check_alignment(access, ir_.CreateOr(offsets), splat(ir_.getTrue()));
  }
  return result;
}

Value* Widener::address_at(Value* base, Value* index, uint64_t scale) {
  Type* wide = index->getType()->getWithNewBitWidth(64);
  return ir_.CreatePtrAdd(base, ir_.CreateMul(ir_.CreateSExt(index, wide), ConstantInt::get(wide, scale)));
}

bool Widener::may_be_contiguous(const Access& access, const Addresses& addresses) const {
  return tested_accesses_ < most_tested && access.count == 1 && addresses.scale != 0 &&
         access.bytes() % addresses.scale == 0 && follows_lanes(shapes_, access.offset);
}

// The chunks that are tested together. Each by itself passes more often, but takes more code.
unsigned Widener::chunks_for_test() {
  return ++tested_accesses_ <= most_finely_tested ? 1 : std::min(chunk_count_, ptx::warp_size / chunk_lanes_);
}

Value* Widener::is_contiguous(const Access& access, const Addresses& addresses, unsigned chunk, unsigned count) {
  auto* type = cast<VectorType>(addresses.index[0]->getType());
  const unsigned step = access.bytes() / addresses.scale;
  Value* first = ir_.CreateExtractElement(addresses.index[chunk], uint64_t{0});
  Value* steps = ir_.CreateMul(ir_.CreateStepVector(type), ConstantInt::get(type, step));
  const auto strays = map_to_vector(seq(count), [&](unsigned index) {
    Value* expected =
        ir_.CreateAdd(splat(first), ir_.CreateAdd(steps, ConstantInt::get(type, index * chunk_lanes_ * step)));
    return ir_.CreateAnd(ir_.CreateICmpNE(addresses.index[chunk + index], expected), mask_[chunk + index]);
  });
  Value* cannot_wrap = ir_.CreateICmpSLT(
      first, ir_.getInt(APInt::getSignedMaxValue(type->getScalarSizeInBits()) - count * chunk_lanes_ * access.bytes()));
  return ir_.CreateAnd(
      {ir_.CreateNot(any(strays)), any_among(chunk * chunk_lanes_, count * chunk_lanes_), cannot_wrap});
}

// Of a chunk's first lane, if those from `first` on are contiguous.
Value* Widener::contiguous_address(const Access& access, const Addresses& addresses, unsigned first, unsigned chunk) {
  Value* start =
      address_at(addresses.base, ir_.CreateExtractElement(addresses.index[first], uint64_t{0}), addresses.scale);
  return ir_.CreatePtrAdd(start, ir_.getInt64((chunk - first) * chunk_lanes_ * access.bytes()));
}

SmallVector<Chunks> Widener::gather(const Access& access, bool is_seldom) {
  Addresses where = addresses(access, is_seldom);
  if (access.is_indivisible()) return gather_by_lane(access, where);
  Type* index_type = where.index[0]->getType()->getScalarType();
  Value* first_active = ir_.CreateBinaryIntrinsic(Intrinsic::cttz, bits_of(mask_), ir_.getTrue());
  if (!is_seldom && !is_full(mask_)) where.active_index = spilled_lane(index_type, spill(where.index, 1), first_active);
  if (!is_seldom && is_full(mask_)) where.active_index = Constant::getNullValue(index_type);
  const bool tests = !is_seldom && may_be_contiguous(access, where);
  if (!is_seldom)
    unit_.remark(site_of(access.call),
                 tests ? "a load is a gather unless its lanes prove contiguous" : "a load is a gather");
  if (!is_seldom && moves_records(access) && unrolled_gathers_ + chunk_count_ <= most_unrolled_gathers) {
    unrolled_gathers_ += chunk_count_;
    return gather_records(access, [&](unsigned chunk) { return addresses_by_lane(where.base, where, chunk); });
  }
  // It is the least code.
  if (is_seldom && access.count > 2) return gather_by_lane(access, where);
  const unsigned together = tests ? chunks_for_test() : chunk_count_;
  auto* type = FixedVectorType::get(access.element, chunk_lanes_);
  return map_to_vector(seq(access.count), [&](unsigned element) {
    Value* base = ir_.CreatePtrAdd(where.base, ir_.getInt64(element * access.element_bytes()));
    Chunks loaded;
    for (unsigned first = 0; first < chunk_count_; first += together) {
      const auto each = [&](auto load) { return map_to_vector<4>(seq(first, first + together), load); };
      const auto whole = [&](unsigned chunk) -> Value* {
        Value* address = contiguous_address(access, where, first, chunk);
        if (!has_slack(access))
          return ir_.CreateMaskedLoad(type, address, Align(1), mask_[chunk], Constant::getNullValue(type));
        return ir_.CreateAlignedLoad(type, address, Align(1), access.primitive.is_volatile);
      };
      const auto gathered = [&](unsigned chunk) { return gather_chunk(access, base, where, chunk); };
      append_range(loaded, choose(
                               tests ? is_contiguous(access, where, first, together) : ir_.getFalse(), Odds::even,
                               [&] { return each(whole); }, [&] { return each(gathered); }));
    }
    return loaded;
  });
}

SmallVector<Chunks> Widener::gather_by_lane(const Access& access, const Addresses& addresses) {
  auto* type = FixedVectorType::get(access.element, chunk_lanes_);
  Type* index_type = addresses.index[0]->getType()->getScalarType();
  Value* indices = spill(addresses.index, 0);
  const Chunks zeros(chunk_count_, Constant::getNullValue(type));
  const auto arrays = map_to_vector(seq(access.count), [&](unsigned element) { return spill(zeros, 1 + element); });
  for_each_lane(mask_, [&](Value* lane) {
    Value* address = address_at(addresses.base, spilled_lane(index_type, indices, lane), addresses.scale);
    for (const auto [element, array] : zip(load_elements(access, address), arrays))
      ir_.CreateStore(element, ir_.CreateGEP(access.element, array, lane));
  });
  return map_to_vector(arrays, [&](Value* array) {
    return each_chunk([&](unsigned chunk) { return ir_.CreateLoad(type, ir_.CreateConstGEP1_32(type, array, chunk)); });
  });
}

// Inactive lanes read what an active one does.
SmallVector<Value*, 16> Widener::addresses_by_lane(Value* base, const Addresses& addresses, unsigned chunk) {
  Type* type = addresses.active_index->getType();
  Value* indices = spill(ir_.CreateSelect(mask_[chunk], addresses.index[chunk], splat(addresses.active_index)), 0);
  return map_to_vector<16>(seq(chunk_lanes_), [&](unsigned lane) {
    // Volatile, or LLVM would take the indices out of the vector one by one, which is slower than loading them.
    return address_at(base, ir_.CreateLoad(type, ir_.CreateConstGEP1_32(type, indices, lane), true), addresses.scale);
  });
}

Value* Widener::gather_chunk(const Access& access, Value* base, const Addresses& addresses, unsigned chunk) {
  auto* type = FixedVectorType::get(access.element, chunk_lanes_);
  if (isa<ConstantAggregateZero>(mask_[chunk])) return Constant::getNullValue(type);
  Value* index = addresses.index[chunk];
  if (addresses.active_index && unit_.target.has_slow_gather() && ++unrolled_gathers_ <= most_unrolled_gathers) {
    Value* result = PoisonValue::get(type);
    for (const auto [lane, address] : enumerate(addresses_by_lane(base, addresses, chunk)))
      result = ir_.CreateInsertElement(result, ir_.CreateAlignedLoad(access.element, address, Align(1)), lane);
    return result;
  }
  if (unit_.target.has_gather() && (access.element_bytes() >= 4 || has_slack(access))) {
    // There is no gather of less than a word, but reading on is harmless.
    Type* words = access.element_bytes() < 4 ? type->getWithNewBitWidth(32) : type;
    Value* pointers = addresses.scale <= 8 && std::has_single_bit(addresses.scale)
                          ? ir_.CreateGEP(ir_.getIntNTy(8 * addresses.scale), base, index)
                          : address_at(base, index, addresses.scale);
    return ir_.CreateTrunc(
        ir_.CreateMaskedGather(words, pointers, Align(1), mask_[chunk], Constant::getNullValue(words)), type);
  }
  Value* indices = spill(index, 0);
  Value* results = spill(Constant::getNullValue(type), 1);
  Type* index_type = index->getType()->getScalarType();
  for_each_lane(mask_[chunk], [&](Value* lane) {
    Value* address = address_at(base, spilled_lane(index_type, indices, lane), addresses.scale);
    ir_.CreateStore(ir_.CreateAlignedLoad(access.element, address, Align(1)),
                    ir_.CreateGEP(access.element, results, lane));
  });
  return ir_.CreateLoad(type, results);
}

void Widener::scatter(const Access& access, ArrayRef<Chunks> elements, bool is_seldom) {
  const Addresses where = addresses(access, is_seldom);
  const bool tests = !is_seldom && may_be_contiguous(access, where);
  if (!is_seldom)
    unit_.remark(site_of(access.call),
                 tests ? "a store is a scatter unless its lanes prove contiguous" : "a store is a scatter");
  if (!is_seldom && moves_records(access)) return scatter_records(access, where, elements);
  if (!tests) return scatter_chunks(access, where, 0, chunk_count_, elements);
  const unsigned together = chunks_for_test();
  for (unsigned first = 0; first < chunk_count_; first += together) {
    const auto whole = [&] {
      for (unsigned chunk = first; chunk < first + together; ++chunk)
        store_masked(access, elements[0][chunk], contiguous_address(access, where, first, chunk), mask_[chunk]);
      return Chunks{};
    };
    choose(is_contiguous(access, where, first, together), Odds::even, whole,
           [&] { return scatter_chunks(access, where, first, together, elements), Chunks{}; });
  }
}

// A loop over the active lanes. It beats the scatter instruction, and a lane's elements stay together.
void Widener::scatter_chunks(const Access& access, const Addresses& addresses, unsigned first, unsigned count,
                             ArrayRef<Chunks> elements) {
  Value* indices = spill(ArrayRef(addresses.index).slice(first, count), 0);
  Type* index_type = addresses.index[0]->getType()->getScalarType();
  SmallVector<Value*> values;
  for (const Chunks& element : elements)
    values.push_back(spill(ArrayRef(element).slice(first, count), 1 + values.size()));
  for_each_lane(ArrayRef(mask_).slice(first, count), [&](Value* lane) {
    Value* address = address_at(addresses.base, spilled_lane(index_type, indices, lane), addresses.scale);
    store_elements(access, address, map_to_vector(values, [&](Value* array) -> Value* {
                     return spilled_lane(access.element, array, lane);
                   }));
  });
}

}  // namespace anywarp::jit
