// For the debugger, each of the user's functions stays a function, keeps its variables in memory, and says when it
// comes to another line. Libraries' functions are inlined, and so belong to the line that calls them.
#include <fmt/core.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <filesystem>

#include "frontend/passes/outline.hpp"
#include "frontend/passes/passes.hpp"
#include "support/puppets.hpp"

namespace anywarp::frontend {
namespace {

bool is_users(const llvm::DISubprogram& source) {
  const auto file = std::filesystem::path(source.getDirectory().str()) / source.getFilename().str();
  return !source.isArtificial() && origin_of(file.string()) == Origin::user;
}

bool takes_immediates(const llvm::CallBase& call) {
  const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand());
  unsigned argument = 0;
  for (const auto& constraint : assembly ? assembly->ParseConstraints() : llvm::InlineAsm::ConstraintInfoVector{}) {
    if (!constraint.hasArg()) continue;
    const bool is_immediate = llvm::is_contained(constraint.Codes, "n") || llvm::is_contained(constraint.Codes, "i");
    if (!llvm::isa<llvm::Constant>(call.getArgOperand(argument++)) && is_immediate) return true;
  }
  return false;
}

// Those whose assembly needs a constant that only inlining can supply.
llvm::SetVector<llvm::Function*> find_macro_like(llvm::Module& module) {
  llvm::SetVector<llvm::Function*> found;
  for (auto* call : all_of_kind<llvm::CallBase>(module)) {
    if (takes_immediates(*call)) found.insert(call->getFunction());
  }
  for (size_t index = 0; index < found.size(); ++index) {
    for (llvm::User* user : found[index]->users()) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(user);
      if (call && call->getFunction()->getCallingConv() != llvm::CallingConv::PTX_Kernel &&
          llvm::none_of(call->args(), llvm::IsaPred<llvm::ConstantInt>))
        found.insert(call->getFunction());
    }
  }
  return found;
}

// Leaving a scope is no step, unless a destructor runs.
bool is_step(const llvm::Instruction& instruction) {
  if (!instruction.getDebugLoc() || instruction.getDebugLoc().getLine() == 0 || instruction.isLifetimeStartOrEnd() ||
      llvm::isa<llvm::AllocaInst, llvm::PHINode>(instruction))
    return false;
  if (llvm::any_of(instruction.operand_values(),
                   [](auto* value) { return value->getName().starts_with("cleanup.dest"); }))
    return false;
  if (!instruction.getParent()->getName().contains("cleanup") || !instruction.isTerminator()) return true;
  return llvm::isa<llvm::ReturnInst>(instruction);
}

class WaypointWriter {
 public:
  WaypointWriter(llvm::Function& function, Scalars scalars)
      : scalars_(scalars), outline_{&function}, builder_(function.getContext()) {}

  Outline write(bool shows_variables) {
    llvm::Function& function = *outline_.function;
    const std::vector<std::pair<llvm::Instruction*, uint32_t>> waypoints = find_stubs();
    if (waypoints.empty()) return {};
    llvm::Instruction& start = *function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    builder_.SetInsertPoint(&start);
    llvm::CallInst* declaration = assemble("", {});
    if (shows_variables) list_variables(start);
    for (const auto& [instruction, stub] : waypoints) announce(*instruction, stub);
    for (llvm::BasicBlock& block : function) {
      if (auto* exit = llvm::dyn_cast<llvm::ReturnInst>(block.getTerminator())) announce_leaving(*exit);
    }
    builder_.SetInsertPoint(declaration);
    assemble(fmt::format(".local .align 8 .b8 {}[{}];", puppets::record_name, offset_of_next_variable()), {});
    declaration->eraseFromParent();
    return outline_;
  }

 private:
  std::vector<std::pair<llvm::Instruction*, uint32_t>> find_stubs() {
    std::vector<std::pair<llvm::Instruction*, uint32_t>> waypoints;
    auto& stubs = outline_.stubs;
    for (llvm::Instruction& instruction : llvm::instructions(*outline_.function)) {
      if (!is_step(instruction)) continue;
      llvm::DILocation* place = instruction.getDebugLoc();
      const bool is_new =
          stubs.empty() || stubs.back()->getLine() != place->getLine() || stubs.back()->getScope() != place->getScope();
      if (is_new) stubs.push_back(llvm::DILocation::get(place->getContext(), place->getLine(), 0, place->getScope()));
      if (is_new || waypoints.back().first->getParent() != instruction.getParent())
        waypoints.emplace_back(&instruction, stubs.size() - 1);
    }
    return waypoints;
  }

  void list_variables(llvm::Instruction& start) {
    std::vector<llvm::DbgVariableRecord*> records;
    for (llvm::Instruction& instruction : llvm::instructions(*outline_.function)) {
      for (llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
        if (record.isDbgDeclare() && !llvm::isa<llvm::UndefValue>(record.getAddress())) records.push_back(&record);
      }
    }
    for (llvm::DbgVariableRecord* record : records) {
      llvm::Value* address = record->getAddress();
      auto* local = llvm::dyn_cast<llvm::AllocaInst>(address);
      const bool is_there_at_start = llvm::isa<llvm::Argument>(address) || (local && local->isStaticAlloca());
      if (local && !local->getAllocatedType()->isAggregateType() && llvm::isAllocaPromotable(local)) {
        if (scalars_ == Scalars::in_registers) address = local = keep_copy_of(*local);
        local->setMetadata(never_overrun, llvm::MDNode::get(local->getContext(), {}));
      }
      builder_.SetInsertPoint(is_there_at_start ? &start : record->getMarker()->MarkedInstr);
      store(offset_of_next_variable(), address);
      outline_.variables.push_back({record->getVariable(), record->getExpression()});
    }
  }

  static llvm::AllocaInst* keep_copy_of(llvm::AllocaInst& variable) {
    auto* copy = llvm::cast<llvm::AllocaInst>(variable.clone());
    copy->insertAfter(&variable);
    for (llvm::User* user : llvm::to_vector(variable.users())) {
      if (!llvm::isa<llvm::StoreInst>(user)) continue;
      llvm::Instruction* again = llvm::cast<llvm::StoreInst>(user)->clone();
      again->replaceUsesOfWith(&variable, copy);
      again->insertAfter(llvm::cast<llvm::StoreInst>(user));
    }
    return copy;
  }

  void announce(llvm::Instruction& before, uint32_t stub) {
    builder_.SetInsertPoint(&before);
    assemble(fmt::format("st.local.u32 [{}], {};", puppets::record_name, stub), {});
  }

  void announce_leaving(llvm::ReturnInst& exit) {
    builder_.SetInsertPoint(&exit);
    llvm::Value* result = exit.getReturnValue();
    const llvm::Type* type = outline_.function->getReturnType();
    const uint64_t bits = type->isPointerTy() ? 64 : type->getPrimitiveSizeInBits().getFixedValue();
    outline_.keeps_result = !type->isVectorTy() && bits != 0 && bits <= 64;
    if (outline_.keeps_result) {
      store(offsetof(puppets::Record, result),
            builder_.CreateZExt(builder_.CreateBitOrPointerCast(result, builder_.getIntNTy(bits)),
                                builder_.getInt64Ty()));
    }
    announce(exit, puppets::leaving);
  }

  size_t offset_of_next_variable() const { return sizeof(puppets::Record) + 8 * outline_.variables.size(); }

  void store(size_t offset, llvm::Value* word) {
    assemble(fmt::format("st.local.u64 [{}+{}], $0;", puppets::record_name, offset), {word});
  }

  llvm::CallInst* assemble(const std::string& text, llvm::ArrayRef<llvm::Value*> words) {
    const auto types = llvm::map_to_vector(words, [](llvm::Value* word) { return word->getType(); });
    return builder_.CreateCall(llvm::InlineAsm::get(llvm::FunctionType::get(builder_.getVoidTy(), types, false), text,
                                                    words.empty() ? "" : "l", true),
                               words);
  }

  Scalars scalars_;
  Outline outline_;
  llvm::IRBuilder<> builder_;
};

}  // namespace

std::vector<Outline> add_waypoints(llvm::Module& device, Scalars scalars) {
  const llvm::SetVector<llvm::Function*> macro_like = find_macro_like(device);
  std::vector<Outline> outlines;
  for (llvm::Function& function : device) {
    if (function.isDeclarationForLinker()) continue;
    const llvm::DISubprogram* source = function.getSubprogram();
    const bool shows_variables = source && is_users(*source) && !macro_like.contains(&function);
    const bool stays = shows_variables || function.getCallingConv() == llvm::CallingConv::PTX_Kernel ||
                       function.hasFnAttribute(llvm::Attribute::NoInline);
    function.removeFnAttr(llvm::Attribute::AlwaysInline);
    function.addFnAttr(stays ? llvm::Attribute::NoInline : llvm::Attribute::AlwaysInline);
    if (!stays || !source) continue;
    if (Outline outline = WaypointWriter(function, scalars).write(shows_variables); outline.function)
      outlines.push_back(std::move(outline));
  }
  for (auto* call : all_of_kind<llvm::CallBase>(device)) call->removeFnAttr(llvm::Attribute::AlwaysInline);
  return outlines;
}

}  // namespace anywarp::frontend
