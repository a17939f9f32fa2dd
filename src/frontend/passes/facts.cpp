#include "frontend/passes/facts.hpp"

#include <fmt/core.h>
#include <llvm/CodeGen/AsmPrinter.h>
#include <llvm/CodeGen/AsmPrinterHandler.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/MCStreamer.h>

#include <filesystem>

#include "frontend/passes/passes.hpp"

namespace anywarp::frontend {
namespace {

constexpr const char* declared_in = "anywarp.declared_in";

// LLVM's own `.loc` has no room for the chain of inlined calls, and is left out where only that changes.
class PlaceMarker : public llvm::AsmPrinterHandler {
 public:
  PlaceMarker(llvm::AsmPrinter& printer, FactFinder& finder) : printer_(printer), finder_(finder) {}

  void beginFunction(const llvm::MachineFunction* /*function*/) override { last_ = nullptr; }
  void endFunction(const llvm::MachineFunction* /*function*/) override {}
  void endModule() override {}

  void beginInstruction(const llvm::MachineInstr* instruction) override {
    const llvm::DILocation* location = instruction->getDebugLoc();
    llvm::DISubprogram* function = instruction->getMF()->getFunction().getSubprogram();
    if (!location && !last_ && function)
      location = llvm::DILocation::get(function->getContext(), function->getScopeLine(), 0, function);
    if (location && !instruction->isMetaInstruction() && std::exchange(last_, location) != location)
      printer_.OutStreamer->emitRawText(finder_.directive_for(*location));
  }

 private:
  llvm::AsmPrinter& printer_;
  FactFinder& finder_;
  const llvm::DILocation* last_ = nullptr;
};

class MarkingPassManager : public llvm::legacy::PassManager {
 public:
  MarkingPassManager(FactFinder& finder, const llvm::Module& module)
      : finder_(finder), has_long_function_(llvm::any_of(module, is_long)) {}

  void add(llvm::Pass* pass) override {
    // Its time grows with the square of a function's length, and is most of that for ggml's attention kernels.
    if (has_long_function_ && pass->getPassName() == "Straight line strength reduction") return delete pass;
    if (pass->getPassName() == "NVPTX Assembly Printer") {
      auto& printer = static_cast<llvm::AsmPrinter&>(*pass);
      printer.addAsmPrinterHandler(std::make_unique<PlaceMarker>(printer, finder_));
    }
    PassManager::add(pass);
  }

 private:
  static bool is_long(const llvm::Function& function) { return function.getInstructionCount() > 2000; }

  FactFinder& finder_;
  bool has_long_function_;
};

}  // namespace

uint32_t FactFinder::index_of_file(const std::string& path) {
  const auto [entry, is_new] = files_.try_emplace(path, facts_.files.size());
  if (is_new) facts_.files.push_back({path, origin_of(path)});
  return entry->second;
}

uint32_t FactFinder::index_of_function(llvm::StringRef name) {
  if (!name.starts_with("operator")) name = name.split('<').first;
  const auto [entry, is_new] = functions_.try_emplace(name, facts_.functions.size());
  if (is_new) facts_.functions.push_back(name.str());
  return entry->second;
}

uint32_t FactFinder::index_of(const llvm::DILocation* location) {
  if (const auto known = places_.find(location); !location || known != places_.end())
    return location ? known->second : 0;
  const uint32_t caller = index_of(location->getInlinedAt());
  const auto [file, is_new] = known_files_.try_emplace(location->getFile());
  if (is_new)
    file->second = index_of_file(std::filesystem::path(location->getDirectory().str()) / location->getFilename().str());
  facts_.places.push_back({file->second, location->getLine(), location->getColumn(),
                           index_of_function(location->getScope()->getSubprogram()->getName()), caller});
  return places_[location] = facts_.places.size() - 1;
}

std::string FactFinder::directive_for(const llvm::DILocation& location) {
  const uint32_t index = index_of(&location);
  const SourceFacts::Place& place = facts_.places[index];
  return fmt::format("\t.loc\t{} {} {} // @{}", place.file + 1, place.line, place.column, index);
}

void FactFinder::add_variable(const std::optional<Declared>& declared, llvm::StringRef symbol, llvm::StringRef owner) {
  if (!declared) return;
  std::error_code ignored;
  facts_.places.push_back({index_of_file(std::filesystem::absolute(declared->file, ignored)), declared->line,
                           declared->column, index_of_function(declared->function)});
  facts_.variables.push_back(
      {symbol.str(), owner.str(), declared->name, declared->type, static_cast<uint32_t>(facts_.places.size() - 1)});
}

void FactFinder::mark_locals(llvm::Module& module) {
  llvm::LLVMContext& context = module.getContext();
  for (llvm::AllocaInst* local : all_of_kind<llvm::AllocaInst>(module)) {
    if (!local->getAllocatedType()->isAggregateType()) continue;
    local->setMetadata(declared_in,
                       llvm::MDNode::get(context, {llvm::MDString::get(context, local->getFunction()->getName()),
                                                   llvm::MDString::get(context, local->getName())}));
  }
}

void FactFinder::add_local(const llvm::AllocaInst& local, const std::string& symbol) {
  const llvm::MDNode* mark = local.getMetadata(declared_in);
  const auto text = [&](unsigned index) {
    return llvm::cast<llvm::MDString>(mark->getOperand(index))->getString().str();
  };
  if (mark) add_variable(declarer_.local(text(0), text(1)), symbol, local.getFunction()->getName());
}

std::string FactFinder::write_ptx(llvm::Module& module, llvm::TargetMachine& machine) {
  for (const llvm::GlobalVariable& global : module.globals())
    add_variable(declarer_.global(global.getName().str()), global.getName(), "");
  for (const llvm::Function& kernel : module) {
    if (kernel.isDeclaration() || kernel.getCallingConv() != llvm::CallingConv::PTX_Kernel) continue;
    const std::string name = kernel.getName().str();
    for (unsigned index = 0; index < kernel.arg_size(); ++index)
      add_variable(declarer_.parameter(name, index), name + "_param_" + std::to_string(index), name);
  }
  // Without it, LLVM writes no `.loc`.
  if (llvm::NamedMDNode* units = module.getNamedMetadata("llvm.dbg.cu")) units->eraseFromParent();
  llvm::SmallString<0> text;
  llvm::raw_svector_ostream stream(text);
  {
    MarkingPassManager manager(*this, module);
    machine.addPassesToEmitFile(manager, stream, nullptr, llvm::CodeGenFileType::AssemblyFile);
    manager.run(module);
  }
  for (size_t index = 0; index < facts_.files.size(); ++index) {
    stream << "\t.file\t" << index + 1 << " \"";
    stream.write_escaped(facts_.files[index].path) << "\"\n";
  }
  return std::string(text) + as_comments(facts_);
}

}  // namespace anywarp::frontend
