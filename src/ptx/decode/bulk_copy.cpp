// cp.async.bulk and cp.reduce.async.bulk, with and without tensors; st.async and red.async.
//
// A plain copy has its destination as its address, and its origin and size as sources. A tensor's has the tile in
// shared memory as its address, and as sources the map, the coordinates and any offsets of im2col. The mask of a
// multicast is the last source. What lands in shared memory becomes two instructions: the second names its mbarrier.
#include <utility>

#include "ptx/decode/decoder.hpp"
#include "ptx/semantics/semantics.hpp"

namespace anywarp::ptx {
namespace {

using enum Type;

constexpr std::string_view tracking = "mbarrier::complete_tx::bytes", reductions = "add min max inc dec and or xor";

void track_by_barrier(Decoder& decoder, size_t operand) {
  Instruction& instruction = decoder.instruction;
  if (!instruction.has(tracking)) decoder.unsupported();
  decoder.function.body.push_back(instruction);
  instruction.spelling = "mbarrier.complete_tx.async";
  instruction.opcode = "mbarrier";
  instruction.modifiers = {"complete_tx", "async", "release"};
  instruction.types = {b64};
  instruction.address = decoder.address(operand);
  instruction.sources.clear();
}

// Leaves its one element's atomic in `lanes` and `shared_lanes`.
void find_reduction(Decoder& decoder) {
  Instruction& instruction = decoder.instruction;
  const auto operation =
      std::ranges::find_if(instruction.modifiers, [](auto word) { return is_listed(word, reductions); });
  if (operation == instruction.modifiers.end()) decoder.unsupported();
  // Unlike an atomic, it keeps subnormals.
  const Type type = decoder.require_any_type();
  const std::optional<Meaning> meaning = ptx::find_reduction(*operation, type, type == Type::f32);
  if (!meaning) decoder.unsupported();
  instruction.lanes = meaning->lanes;
  instruction.shared_lanes = meaning->shared_lanes;
}

void add_tensor(Decoder& decoder, size_t index) {
  Instruction& instruction = decoder.instruction;
  Operand map = decoder.address_as_value(index);
  if (map.type != u64) decoder.malformed("the address of a tensor map has 64 bits");
  if (const Variable* named = decoder.address(index).base.variable; named && named->space == Space::param) {
    const Operand generic = decoder.temporary(u64);
    Instruction& conversion = decoder.prepend(Kind::to_generic, "cvta");
    conversion.space = Space::param;
    conversion.results = {generic};
    conversion.sources = {std::exchange(map, generic)};
  }
  instruction.sources = {map};
  for (const Term& term : std::span(decoder.operand(index).terms).subspan(1))
    instruction.sources.push_back(decoder.source(term, s32));
  const size_t rank = instruction.sources.size() - 1;
  const bool is_im2col = instruction.has("im2col") || instruction.has("im2col_no_offs");
  if (!instruction.has(std::to_string(rank) + "d") || (is_im2col && rank < 3))
    decoder.malformed("the number of coordinates does not fit");
}

}  // namespace

void decode_bulk_copy(Decoder& decoder) {
  Instruction& instruction = decoder.instruction;
  decoder.drop_cache_policy();
  const bool is_of_tensor = instruction.has("tensor"), reduces = instruction.has("reduce");
  const std::string_view dimensions = is_of_tensor ? "tensor 1d 2d 3d 4d 5d tile" : "";
  if (instruction.has("prefetch")) {
    instruction.kind = Kind::hint;
    return decoder.allow_modifiers({"async bulk prefetch L2 im2col", dimensions});
  }
  const bool is_store = instruction.space == Space::global;
  const bool is_multicast = instruction.has("multicast::cluster"), has_offsets = instruction.has("im2col");
  decoder.allow_spaces({Space::global, Space::shared});
  decoder.allow_modifiers(
      {"async bulk reduce noftz", dimensions, reduces ? reductions : "", is_store ? "bulk_group" : tracking,
       instruction.has("global") && !is_store && !reduces ? "global multicast::cluster" : "shared::cta",
       !is_of_tensor ? ""
       : is_store    ? "im2col_no_offs"
                     : "im2col"});
  reduces && !is_of_tensor ? find_reduction(decoder) : decoder.require_no_type();
  const size_t barrier = is_of_tensor ? 2 : 3, count = barrier + !is_store + has_offsets + is_multicast;
  decoder.require_operands(count, count);
  if (is_of_tensor) {
    add_tensor(decoder, is_store ? 0 : 1);
    instruction.address = decoder.address(is_store ? 1 : 0);
    instruction.space = Space::shared;
  } else {
    instruction.address = decoder.address(0);
    instruction.sources = {decoder.address_as_value(1), decoder.source(decoder.term(2), u32)};
    if (instruction.has("global") && instruction.sources[0].type != u64)
      decoder.malformed("a global address has 64 bits");
  }
  if (has_offsets) {
    for (const Term& term : decoder.terms(barrier + 1, instruction.sources.size() - 3))
      instruction.sources.push_back(decoder.source(term, u16));
  }
  if (is_multicast) instruction.sources.push_back(decoder.source(decoder.term(count - 1), b16));
  if (!is_store) track_by_barrier(decoder, barrier);
}

void decode_async_store(Decoder& decoder) {
  Instruction& instruction = decoder.instruction;
  const bool reduces = instruction.opcode == "red";
  decoder.allow_modifiers({"async weak relaxed cluster", tracking, reduces ? reductions : ""});
  decoder.allow_spaces({Space::generic, Space::shared});
  decoder.require_operands(3, 3);
  const Type type = decoder.require_type({b32, b64, u32, u64, s32, s64, f32, f64});
  if (reduces) find_reduction(decoder);
  instruction.kind = Kind::operation;
  instruction.address = decoder.address(0);
  for (const Term& term : decoder.terms(1, reduces ? 1 : decoder.take_vector_width()))
    instruction.sources.push_back(decoder.source(term, type));
  if (instruction.sources.size() * bits_of(type) > 128) decoder.unsupported();
  track_by_barrier(decoder, 2);
}

}  // namespace anywarp::ptx
