// Once a variable is in registers, nothing shows that it was never set. For the checker, each starts with a load from
// local memory that nothing writes. Most such loads turn out to be unused.
#include <fmt/core.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>

#include "frontend/passes/passes.hpp"
#include "support/checking_marks.hpp"

namespace anywarp::frontend {
namespace {

constexpr const char* unwritten_mark = "anywarp.unwritten";
constexpr uint64_t most_marked_bytes = 256;

class UnwrittenMarker {
 public:
  UnwrittenMarker(llvm::AllocaInst& variable, llvm::Instruction& start, const llvm::DebugLoc& place)
      : variable_(variable), builder_(&start), layout_(variable.getDataLayout()) {
    builder_.SetCurrentDebugLocation(place);
  }

  void mark(llvm::Type* type, uint64_t offset, bool is_member) {
    if (auto* record = llvm::dyn_cast<llvm::StructType>(type)) {
      for (unsigned index = 0; index < record->getNumElements(); ++index)
        mark(record->getElementType(index), offset + layout_.getStructLayout(record)->getElementOffset(index), true);
    } else if (auto* array = llvm::dyn_cast<llvm::ArrayType>(type)) {
      for (uint64_t index = 0; index < array->getNumElements(); ++index)
        mark(array->getElementType(), offset + index * layout_.getTypeAllocSize(array->getElementType()), is_member);
    } else if (const uint64_t bytes = layout_.getTypeStoreSize(type); bytes <= 8 && !type->isVectorTy()) {
      mark_scalar(offset, bytes, is_member);
    }
  }

 private:
  void mark_scalar(uint64_t offset, uint64_t bytes, bool is_member) {
    const std::string text = fmt::format("{{ .local .align 8 .b8 {0}{1}[{2}]; ld.local.u{3} $0, [{0}{1}]; }}",
                                         is_member ? checking_marks::member_prefix : checking_marks::local_prefix,
                                         plain_name(variable_), bytes, 8 * bytes);
    auto* type = llvm::FunctionType::get(builder_.getIntNTy(8 * std::max<uint64_t>(bytes, 2)), false);
    llvm::CallInst* load = builder_.CreateCall(llvm::InlineAsm::get(type, text,
                                                                    bytes == 8   ? "=l"
                                                                    : bytes == 4 ? "=r"
                                                                                 : "=h",
                                                                    false));
    load->setMetadata(unwritten_mark, llvm::MDNode::get(load->getContext(), {}));
    load->setDoesNotAccessMemory();
    load->setDoesNotThrow();
    load->addFnAttr(llvm::Attribute::WillReturn);
    builder_.CreateAlignedStore(builder_.CreateTrunc(load, builder_.getIntNTy(8 * bytes)),
                                builder_.CreatePtrAdd(&variable_, builder_.getInt64(offset)),
                                llvm::commonAlignment(variable_.getAlign(), offset));
  }

  llvm::AllocaInst& variable_;
  llvm::IRBuilder<> builder_;
  const llvm::DataLayout& layout_;
};

bool is_set_at_once(const llvm::AllocaInst& variable, const llvm::Instruction& start) {
  const llvm::Instruction* first = &start;
  while (first && !llvm::is_contained(first->operand_values(), &variable)) first = first->getNextNode();
  const auto* store = llvm::dyn_cast_or_null<llvm::StoreInst>(first);
  return store && store->getValueOperand()->getType() == variable.getAllocatedType();
}

void mark_variable(llvm::AllocaInst& variable, llvm::Instruction& start, const llvm::DebugLoc& place) {
  llvm::Type* type = variable.getAllocatedType();
  const uint64_t bytes = variable.getDataLayout().getTypeAllocSize(type);
  const bool is_empty = type->isStructTy() && bytes == 1;
  if (!is_empty && bytes <= most_marked_bytes && !is_set_at_once(variable, start))
    UnwrittenMarker(variable, start, place).mark(type, 0, false);
}

}  // namespace

void mark_unwritten(llvm::Module& module) {
  for (auto* start : all_of_kind<llvm::LifetimeIntrinsic>(module)) {
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(start->getArgOperand(start->arg_size() - 1));
    // Only clang's temporaries have a dot in their names.
    if (variable && start->getIntrinsicID() == llvm::Intrinsic::lifetime_start && !variable->getName().contains('.'))
      mark_variable(*variable, *start->getNextNode(), start->getDebugLoc());
  }
  // A struct that is returned is made in the place of the result, which has no lifetime.
  for (auto* variable : all_of_kind<llvm::AllocaInst>(module)) {
    llvm::DISubprogram* source = variable->getFunction()->getSubprogram();
    if (variable->getName() != "retval" || !variable->getAllocatedType()->isStructTy() || !source) continue;
    variable->setName("result");
    mark_variable(*variable, *variable->getParent()->getFirstNonPHIOrDbgOrAlloca(),
                  llvm::DILocation::get(module.getContext(), source->getScopeLine(), 0, source));
  }
}

// The checker sees for itself what is unwritten in memory.
void drop_needless_marks(llvm::Module& module) {
  for (auto* store : all_of_kind<llvm::StoreInst>(module)) {
    const llvm::Value* value = store->getValueOperand();
    if (const auto* narrowed = llvm::dyn_cast<llvm::TruncInst>(value)) value = narrowed->getOperand(0);
    const auto* load = llvm::dyn_cast<llvm::CallInst>(value);
    if (load && load->hasMetadata(unwritten_mark) && store->getDebugLoc() == load->getDebugLoc())
      store->eraseFromParent();
  }
  std::vector<llvm::WeakTrackingVH> unused;
  for (auto* load : all_of_kind<llvm::CallInst>(module)) {
    if (!load->hasMetadata(unwritten_mark)) continue;
    unused.insert(unused.end(), load->user_begin(), load->user_end());
    unused.emplace_back(load);
  }
  for (const llvm::WeakTrackingVH& value : unused) {
    auto* instruction = llvm::dyn_cast_or_null<llvm::Instruction>(value);
    if (instruction && instruction->use_empty() && !instruction->mayHaveSideEffects() && !instruction->isTerminator() &&
        !llvm::isa<llvm::LoadInst>(instruction))
      instruction->eraseFromParent();
  }
}

}  // namespace anywarp::frontend
