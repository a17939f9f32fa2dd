// A thread that loads a float4, does the same to each element and stores it has no need to know which is which. So its
// gang leaves them in the order that they have in memory, and saves the shuffles that would sort them by element.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <set>

#include "jit/analysis/shapes.hpp"
#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

using Column = SmallVector<const Value*, 4>;  // One for each element.

bool is_arithmetic(const Unit& unit, const Value* value) {
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, FreezeInst, IntrinsicInst>(value) ||
         unit.primitives.is(value, Op::packed);
}

// What a store's elements are computed from.
class Map {
 public:
  Map(const Unit& unit, const Shapes& shapes) : unit_(&unit), shapes_(&shapes) {}

  bool trace(const CallInst& store) {
    if (!has_pattern(store)) return false;
    accesses.push_back(&store);
    members.insert(&store);
    SmallVector<Column> pending{to_vector_of<const Value*, 4>(drop_begin(store.args(), 2))};
    std::set<Column> seen;
    while (!pending.empty()) {
      const Column column = pending.pop_back_val();
      if (seen.insert(column).second && !add(column, pending)) return false;
    }
    return accesses.size() > 1;
  }

  SmallVector<const Instruction*> accesses;
  DenseSet<const Value*> members;

 private:
  bool has_pattern(const CallInst& access) const {
    const Shape& offset = shapes_->of(access.getArgOperand(1));
    return !unit_->primitives.of(&access).is_volatile && !offset.is_varying && !offset.is_flat();
  }

  bool add(const Column& column, SmallVectorImpl<Column>& pending) {
    if (all_equal(column)) return shapes_->of(column[0]).is_uniform();
    const auto* first = dyn_cast<Instruction>(column[0]);
    if (!first ||
        !all_of(column, [&](const Value* each) { return isa<Instruction>(each) && shapes_->of(each).is_varying; }))
      return false;
    members.insert_range(column);
    if (const auto* element = dyn_cast<ExtractValueInst>(first))
      return add_load(*element->getAggregateOperand(), column);
    if (!is_arithmetic(*unit_, first) ||
        !all_of(column, [&](const Value* each) { return first->isSameOperationAs(cast<Instruction>(each)); }))
      return false;
    for (unsigned index = 0; index < first->getNumOperands(); ++index) {
      const Column operands = map_to_vector<4>(
          column, [&](const Value* each) -> const Value* { return cast<Instruction>(each)->getOperand(index); });
      if (!isa<Constant>(operands[0]) || !all_equal(operands)) pending.push_back(operands);
    }
    return true;
  }

  bool add_load(const Value& source, const Column& column) {
    if (!unit_->primitives.is(&source, Op::load) || !has_pattern(cast<CallInst>(source)) ||
        source.getType()->getStructNumElements() != column.size())
      return false;
    accesses.push_back(cast<Instruction>(&source));
    members.insert(&source);
    return all_of(enumerate(column), [&](const auto& each) {
      const auto* element = dyn_cast<ExtractValueInst>(each.value());
      return element && element->getAggregateOperand() == &source && element->getIndices()[0] == each.index();
    });
  }

  const Unit* unit_;
  const Shapes* shapes_;
};

}  // namespace

void keep_memory_order(Unit& unit, const Shapes& shapes) {
  std::vector<Map> maps;
  for (const Instruction& store : instructions(*unit.function)) {
    if (!unit.primitives.is(&store, Op::store) || cast<CallInst>(store).arg_size() <= 3) continue;
    if (Map map(unit, shapes); map.trace(cast<CallInst>(store))) maps.push_back(std::move(map));
  }
  // Anything else that uses one of their values would get another thread's.
  for (size_t dropped = 1; dropped != 0;) {
    DenseSet<const Value*> all;
    for (const Map& map : maps) all.insert_range(map.members);
    const auto is_closed = [&](const Value* member) {
      return all_of(member->uses(), [&](const Use& use) {
        const bool is_address =
            !is_arithmetic(unit, use.getUser()) && isa<CallInst>(use.getUser()) && use.getOperandNo() < 2;
        return all.contains(use.getUser()) && !is_address;
      });
    };
    dropped = std::erase_if(maps, [&](const Map& map) { return !all_of(map.members, is_closed); });
  }
  for (const Map& map : maps) unit.in_memory_order.insert(map.accesses.begin(), map.accesses.end());
}

}  // namespace anywarp::jit
