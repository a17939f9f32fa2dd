// Gathers and scatters of several elements for each lane: a *record*, such as a float4 or a part of the lane's row.
//
// Each lane moves 16 bytes at a time. Four lanes' pieces are a 4 x 4 matrix of words within the same 16 bytes of four
// vectors, which two rounds of the quickest shuffles transpose.
#include <llvm/Analysis/VectorUtils.h>

#include "jit/widen/widener.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

constexpr unsigned piece_words = 4, piece_bytes = 16;
using Quartet = std::array<Value*, piece_words>;

Quartet transpose_pieces(IRBuilderBase& ir, Quartet rows, unsigned lanes) {
  for (unsigned round = 0; round < 2; ++round) {
    const Quartet before = rows;
    for (unsigned index = 0; index < piece_words; ++index) {
      const auto picks = map_to_vector(seq(lanes), [&](unsigned lane) -> int {
        return lane % 2 * lanes + lane / piece_words * piece_words + index % 2 * 2 + lane % piece_words / 2;
      });
      rows[index] = ir.CreateShuffleVector(before[index / 2], before[index / 2 + 2], picks);
    }
  }
  return rows;
}

Value* element_of(IRBuilderBase& ir, ArrayRef<Value*> words, unsigned index, Type* element) {
  const unsigned bits = element->getIntegerBitWidth();
  Type* type = words[0]->getType()->getWithNewBitWidth(bits);
  if (bits <= 32) return ir.CreateTrunc(ir.CreateLShr(words[index * bits / 32], index * bits % 32), type);
  const unsigned lanes = cast<FixedVectorType>(type)->getNumElements();
  return ir.CreateBitCast(
      ir.CreateShuffleVector(words[2 * index], words[2 * index + 1], createInterleaveMask(lanes, 2)), type);
}

// Zeros past the last element.
Value* word_of(IRBuilderBase& ir, ArrayRef<Value*> elements, unsigned index) {
  const unsigned bits = elements[0]->getType()->getScalarSizeInBits();
  Type* type = elements[0]->getType()->getWithNewBitWidth(32);
  Value* word = Constant::getNullValue(type);
  for (unsigned bit = 32 * index; bit < 32 * (index + 1) && bit / bits < elements.size(); bit += std::min(bits, 32U)) {
    Value* part = ir.CreateZExtOrTrunc(ir.CreateLShr(elements[bit / bits], bit % bits), type);
    word = ir.CreateOr(word, ir.CreateShl(part, bit % 32));
  }
  return word;
}

Quartet pieces_of(IRBuilderBase& ir, ArrayRef<Chunks> elements, unsigned chunk, unsigned offset) {
  const auto own = map_to_vector(elements, [&](const Chunks& element) { return element[chunk]; });
  Quartet words{};
  for (unsigned word = 0; word < piece_words; ++word) words[word] = word_of(ir, own, offset / 4 + word);
  return transpose_pieces(ir, words, cast<FixedVectorType>(words[0]->getType())->getNumElements());
}

}  // namespace

bool Widener::moves_records(const Access& access) const {
  return access.count > 1 && chunk_lanes_ >= piece_words && !access.primitive.is_volatile &&
         access.element_bytes() <= sizeof(uint64_t) &&
         (access.primitive.op == Op::store || has_slack(access) || access.bytes() % piece_bytes == 0);
}

SmallVector<Chunks> Widener::gather_records(const Access& access, LaneAddresses addresses_of) {
  auto* piece_type = FixedVectorType::get(ir_.getInt32Ty(), piece_words);
  SmallVector<Chunks> elements(access.count);
  for (unsigned chunk = 0; chunk < chunk_count_; ++chunk) {
    const auto starts = addresses_of(chunk);
    SmallVector<Value*> words;
    for (unsigned offset = 0; offset < access.bytes(); offset += piece_bytes) {
      Quartet rows{};
      for (unsigned row = 0; row < piece_words; ++row) {
        rows[row] = concatenate(map_to_vector(seq(chunk_lanes_ / piece_words), [&](unsigned part) -> Value* {
          Value* address = ir_.CreatePtrAdd(starts[part * piece_words + row], ir_.getInt64(offset));
          return ir_.CreateAlignedLoad(piece_type, address, Align(1));
        }));
      }
      append_range(words, transpose_pieces(ir_, rows, chunk_lanes_));
    }
    for (const auto [index, element] : enumerate(elements))
      element.push_back(element_of(ir_, words, index, access.element));
  }
  return elements;
}

// For all lanes, and whole pieces.
void Widener::store_records(const Access& access, LaneAddresses addresses_of, ArrayRef<Chunks> elements) {
  for (unsigned chunk = 0; chunk < chunk_count_; ++chunk) {
    const auto starts = addresses_of(chunk);
    for (unsigned offset = 0; offset < access.bytes(); offset += piece_bytes) {
      const Quartet rows = pieces_of(ir_, elements, chunk, offset);
      for (unsigned lane = 0; lane < chunk_lanes_; ++lane) {
        const auto picks = createSequentialMask(lane / piece_words * piece_words, piece_words, 0);
        ir_.CreateAlignedStore(ir_.CreateShuffleVector(rows[lane % piece_words], picks),
                               ir_.CreatePtrAdd(starts[lane], ir_.getInt64(offset)), Align(1));
      }
    }
  }
}

void Widener::scatter_records(const Access& access, const Addresses& addresses, ArrayRef<Chunks> elements) {
  // For each piece, an array in which lane l has place l / chunk * chunk + l % 4 * (chunk / 4) + l % chunk / 4.
  SmallVector<Value*> arrays;
  for (unsigned offset = 0; offset < access.bytes(); offset += piece_bytes) {
    SmallVector<Value*> vectors;
    for (unsigned chunk = 0; chunk < chunk_count_; ++chunk)
      append_range(vectors, pieces_of(ir_, elements, chunk, offset));
    arrays.push_back(spill(vectors, 1 + arrays.size()));
  }
  Value* indices = spill(addresses.index, 0);
  Type* index_type = addresses.index[0]->getType()->getScalarType();
  for_each_lane(mask_, [&](Value* lane) {
    Value* address = address_at(addresses.base, spilled_lane(index_type, indices, lane), addresses.scale);
    Value* row = ir_.CreateMul(ir_.CreateAnd(lane, piece_words - 1), ir_.getInt64(chunk_lanes_ / piece_words));
    Value* place = ir_.CreateOr({ir_.CreateAnd(lane, ~uint64_t{chunk_lanes_ - 1}), row,
                                 ir_.CreateLShr(ir_.CreateAnd(lane, chunk_lanes_ - 1), 2)});
    for (const auto [piece, array] : enumerate(arrays)) {
      const uint64_t bytes = std::min<uint64_t>(piece_bytes, access.bytes() - piece * piece_bytes);
      Value* from = ir_.CreateGEP(FixedVectorType::get(ir_.getInt8Ty(), piece_bytes), array, place);
      ir_.CreateAlignedStore(ir_.CreateAlignedLoad(FixedVectorType::get(ir_.getInt8Ty(), bytes), from, Align(1)),
                             ir_.CreatePtrAdd(address, ir_.getInt64(piece * piece_bytes)), Align(1));
    }
  });
}

}  // namespace anywarp::jit
