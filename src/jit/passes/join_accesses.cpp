// Where each lane owns a few neighbouring elements, an access to one of them skips through memory, and takes several
// vectors and shuffles. One access to all of them takes no more. clang splits many a copy of a float4 this way.
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/ValueHandle.h>

#include <map>

#include "jit/analysis/shapes.hpp"
#include "jit/analysis/strides.hpp"
#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

constexpr int64_t most_joined_bytes = 16;

// Accesses that differ by a constant, with nothing between them that they could not be moved past.
struct Neighbours {
  Primitive primitive;
  Value* base;
  WeakTrackingVH root;  // It may be the result of a load that is joined first.
  Type* element;
  int64_t room;  // The least distance between the addresses of two lanes.
  bool has_word_steps;
  std::map<int64_t, CallInst*> by_offset;
};

int64_t room_of(const Shape& shape) {
  if (shape.is_varying) return most_joined_bytes;
  if (shape.is_flat()) return 0;
  int64_t room = most_joined_bytes;
  for (unsigned first = 0; first < shape.lanes; first += shape.segment) {
    SmallVector<int64_t> offsets(ArrayRef(shape.offsets).slice(first, shape.segment));
    sort(offsets);
    for (const auto [low, high] : zip(offsets, drop_begin(offsets))) {
      if (low != high) room = std::min<uint64_t>(room, static_cast<uint64_t>(high) - low);
    }
  }
  return room;
}

class Joiner {
 public:
  Joiner(Unit& unit, const Shapes& shapes) : unit_(unit), shapes_(shapes) {}

  void survey(BasicBlock& block) {
    for (Instruction& instruction : block) {
      const Primitive primitive = unit_.primitives.of(&instruction);
      if ((primitive.op == Op::load || primitive.op == Op::store) && !primitive.is_volatile) {
        add(cast<CallInst>(instruction), primitive);
      } else if (instruction.mayHaveSideEffects() || instruction.isTerminator()) {
        close_if([](const Neighbours&) { return true; });
      }
    }
  }

  bool join_all() {
    bool changed = false;
    for (const Neighbours& group : closed_) {
      const int64_t size = group.element->getPrimitiveSizeInBits() / 8;
      for (auto next = group.by_offset.begin(); next != group.by_offset.end();) {
        const int64_t start = next->first;
        SmallVector<CallInst*> run;
        for (int64_t bytes = 0;
             next != group.by_offset.end() && next->first == start + bytes && bytes + size <= group.room; bytes += size)
          run.push_back((next++)->second);
        if (run.size() > 1) join(group, start, run);
        changed |= run.size() > 1;
      }
    }

    return changed;
  }

 private:
  void close_if(function_ref<bool(const Neighbours&)> condition) {
    const auto first = std::stable_partition(open_.begin(), open_.end(), std::not_fn(condition));
    closed_.insert(closed_.end(), first, open_.end());
    open_.erase(first, open_.end());
  }

  void add(CallInst& call, const Primitive& primitive) {
    const bool is_load = primitive.op == Op::load;
    Type* element = is_load ? call.getType()->getStructElementType(0) : call.getArgOperand(2)->getType();
    const bool is_single =
        is_load ? call.getType()->getStructNumElements() == 1 && all_of(call.users(), IsaPred<ExtractValueInst>)
                : call.arg_size() == 3;
    Value *root = call.getArgOperand(1), *inner = nullptr;
    int64_t offset = 0;
    for (const APInt* term = nullptr; match(root, m_Add(m_Value(inner), m_APInt(term))) && term->isSignedIntN(24);
         root = inner)
      offset += term->getSExtValue();

    const auto takes_it = [&](const Neighbours& group) {
      return is_single && group.primitive.op == primitive.op && group.primitive.space == primitive.space &&
             group.base == call.getArgOperand(0) && group.root == root && group.element == element &&
             !group.by_offset.contains(offset);
    };
    close_if([&](const Neighbours& group) {
      const bool both_read = is_load && group.primitive.op == Op::load;
      return !both_read && !takes_it(group) && may_overlap(group.primitive.space, primitive.space);
    });
    if (const auto group = find_if(open_, takes_it); group != open_.end()) {
      group->by_offset[offset] = &call;
    } else if (const Shape& shape = shapes_.of(root); is_single) {
      if (shape.is_varying && follows_lanes(shapes_, root)) return;  // They may prove contiguous.
      const int64_t room = room_of(shape);
      if (8 * room < 2 * int64_t{element->getIntegerBitWidth()}) return;
      const bool has_word_steps = all_of(shape.offsets, [](int64_t step) { return step % 4 == 0; });
      open_.push_back({primitive, call.getArgOperand(0), root, element, room, has_word_steps, {{offset, &call}}});
    }
  }

  // A load goes where the first of them was, and a store where the last was. Small elements travel in words.
  void join(const Neighbours& group, int64_t start, ArrayRef<CallInst*> run) {
    const bool is_load = group.primitive.op == Op::load;
    const unsigned bits = group.element->getIntegerBitWidth();
    const unsigned per_part = bits < 32 && run.size() * bits % 32 == 0 && group.has_word_steps ? 32 / bits : 1;
    const auto is_before = [](const CallInst* a, const CallInst* b) { return a->comesBefore(b); };
    IRBuilder<> ir(is_load ? *min_element(run, is_before) : *max_element(run, is_before));
    Type* part_type = ir.getIntNTy(bits * per_part);
    const SmallVector<Type*> parts(run.size() / per_part, part_type);
    SmallVector<Value*> arguments{group.base,
                                  ir.CreateAdd(group.root, ConstantInt::getSigned(group.root->getType(), start))};
    for (unsigned index = 0; !is_load && index < run.size(); ++index) {
      Value* piece = ir.CreateZExt(run[index]->getArgOperand(2), part_type);
      if (index % per_part == 0) {
        arguments.push_back(piece);
      } else {
        arguments.back() = ir.CreateOr(arguments.back(), ir.CreateShl(piece, index % per_part * bits));
      }
    }
    Primitive primitive = group.primitive;
    primitive.alignment = bits / 8;
    CallInst* joined = unit_.primitives.call(
        ir, primitive, is_load ? StructType::get(unit_.context, parts) : ir.getVoidTy(), arguments);
    set_site(*joined, site_of(*run[0]));

    for (const auto [index, access] : enumerate(run)) {
      for (User* use : make_early_inc_range(access->users())) {
        Value* part = ir.CreateExtractValue(joined, index / per_part);
        if (index % per_part != 0) part = ir.CreateLShr(part, index % per_part * bits);
        use->replaceAllUsesWith(ir.CreateTrunc(part, group.element));
        cast<ExtractValueInst>(use)->eraseFromParent();
      }
    }
    for (CallInst* access : run) access->eraseFromParent();
  }

  Unit& unit_;
  const Shapes& shapes_;
  std::vector<Neighbours> open_, closed_;
};

}  // namespace

bool join_accesses(Unit& unit, const Shapes& shapes) {
  Joiner joiner(unit, shapes);
  for (BasicBlock& block : *unit.function) joiner.survey(block);
  return joiner.join_all();
}

}  // namespace anywarp::jit
