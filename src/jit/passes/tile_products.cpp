// A thread that keeps a tile of sums in registers adds one product to each, and then the next. A gang has far more sums
// than the processor has registers, so each addition would load and store its sum. Here a few sums at a time get all
// their products, each in its own order, so the bits stay. Those few are chosen to share their factors.
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>

#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

constexpr unsigned tile_columns = 4;

struct Chain {
  SmallVector<Instruction*> products;  // Each adds to the one before.
  LoadInst* load = nullptr;            // Of the sum, if it is kept in memory.
  StoreInst* store = nullptr;

  Value* row() const { return products.front()->getOperand(0); }
  Value* column() const { return products.front()->getOperand(1); }
};

bool is_product(const Value* value) {
  const auto* call = dyn_cast<IntrinsicInst>(value);
  return call && call->getIntrinsicID() == Intrinsic::fma && call->getType()->isVectorTy();
}

std::vector<Chain> find_chains(BasicBlock& block) {
  std::vector<Chain> chains;
  DenseMap<const Value*, size_t> ends;
  for (Instruction& product : make_filter_range(block, [](const Instruction& each) { return is_product(&each); })) {
    const Value* sum = product.getOperand(2);
    const size_t index = sum->hasOneUse() ? ends.lookup_or(sum, chains.size()) : chains.size();
    if (index == chains.size()) chains.emplace_back();
    chains[index].products.push_back(&product);
    ends[&product] = index;
  }
  std::erase_if(chains, [](const Chain& chain) { return chain.products.size() < 2; });
  return chains;
}

// The last product, with only those chains left that can wait until then.
Instruction* settle_end(std::vector<Chain>& chains) {
  Instruction* end = chains.front().products.back();
  for (const Chain& chain : chains) end = end->comesBefore(chain.products.back()) ? chain.products.back() : end;
  std::erase_if(chains, [&](const Chain& chain) {
    return any_of(chain.products.back()->users(), [&](const User* user) {
      const auto* use = cast<Instruction>(user);
      return use->getParent() == end->getParent() && !isa<PHINode>(use) && !end->comesBefore(use);
    });
  });
  return end;
}

// Sums that are saved across a barrier are stored in a row after the end, each where it was loaded from.
void find_homes(std::vector<Chain>& chains, Instruction& end) {
  const DataLayout& layout = end.getDataLayout();
  SmallPtrSet<const Value*, 32> stores;
  std::map<int64_t, int64_t> ends_by_start;
  const Value* common_base = nullptr;
  for (auto* store = dyn_cast<StoreInst>(end.getNextNode()); store && store->isSimple();
       store = dyn_cast<StoreInst>(store->getNextNode())) {
    int64_t start = 0;
    const Value* base = GetPointerBaseWithConstantOffset(store->getPointerOperand(), start, layout);
    const int64_t stop = start + layout.getTypeStoreSize(store->getValueOperand()->getType());
    const auto next = ends_by_start.lower_bound(start);
    if ((common_base && base != common_base) || (next != ends_by_start.end() && next->first < stop) ||
        (next != ends_by_start.begin() && std::prev(next)->second > start))
      break;
    common_base = base;
    ends_by_start[start] = stop;
    stores.insert(store);
  }
  Instruction* last_write = &end;
  while (last_write && !last_write->mayWriteToMemory()) last_write = last_write->getPrevNode();
  for (Chain& chain : chains) {
    auto* load = dyn_cast<LoadInst>(chain.products.front()->getOperand(2));
    const Instruction* sum = chain.products.back();
    if (!load || !load->isSimple() || !load->hasOneUse() || load->getParent() != end.getParent() ||
        (last_write && !last_write->comesBefore(load)))
      continue;
    for (User* user : load->getPointerOperand()->users()) {
      if (!stores.contains(user) || user->getOperand(0) != sum) continue;
      chain.load = load;
      chain.store = cast<StoreInst>(user);
    }
  }
}

// Takes the first chain, and those that share its factors.
std::vector<Chain> take_tile(std::vector<Chain>& chains, unsigned most_rows) {
  SmallSetVector<Value*, 4> rows, columns;
  for (const Chain& chain : chains) {
    if (chain.row() == chains.front().row() && columns.size() < tile_columns) columns.insert(chain.column());
  }
  for (const Chain& chain : chains) {
    if (columns.contains(chain.column()) && rows.size() < most_rows) rows.insert(chain.row());
  }
  const auto rest = std::ranges::stable_partition(
      chains, [&](const Chain& chain) { return !rows.contains(chain.row()) || !columns.contains(chain.column()); });
  std::vector<Chain> tile(rest.begin(), rest.end());
  chains.erase(rest.begin(), rest.end());
  return tile;
}

void tile_block(BasicBlock& block, unsigned registers) {
  std::vector<Chain> chains = find_chains(block);
  if (chains.size() < registers) return;
  Instruction* end = settle_end(chains);
  find_homes(chains, *end);
  const auto place = [&](Instruction* instruction) {
    if (instruction && instruction != end) instruction->moveAfter(std::exchange(end, instruction));
  };
  while (!chains.empty()) {
    const std::vector<Chain> tile = take_tile(chains, registers / 2 / tile_columns);
    size_t length = 0;
    for (const Chain& chain : tile) {
      place(chain.load);
      length = std::max(length, chain.products.size());
    }
    for (size_t step = 0; step < length; ++step) {
      for (const Chain& chain : tile) place(step < chain.products.size() ? chain.products[step] : nullptr);
    }
    for (const Chain& chain : tile) place(chain.store);
  }
}

}  // namespace

void tile_products(Unit& unit) {
  for (BasicBlock& block : *unit.function) tile_block(block, unit.target.vector_registers());
}

}  // namespace anywarp::jit
