#include <llvm/Analysis/CFG.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Pass.h>
#include <llvm/PassInfo.h>
#include <llvm/PassRegistry.h>
#include <llvm/Target/TargetMachine.h>

#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

// Two of the code generator's passes take quadratic time and only refine addresses, so large kernels do without them.
class QuickPasses final : public legacy::PassManager {
 public:
  explicit QuickPasses(Module& module) {
    constexpr size_t most_loops = 64, most_instructions = 16000;
    SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
    for (const Function& function : module) {
      if (!function.empty()) FindFunctionBackedges(function, back_edges);
    }
    if (back_edges.size() > most_loops) left_out_.push_back("loop-reduce");
    if (module.getInstructionCount() > most_instructions) left_out_.push_back("codegenprepare");
  }

  void add(Pass* pass) override {
    const PassInfo* known = PassRegistry::getPassRegistry()->getPassInfo(pass->getPassID());
    if (!known || !is_contained(left_out_, known->getPassArgument())) return PassManager::add(pass);
    delete pass;
  }

 private:
  SmallVector<StringRef, 2> left_out_;
};

}  // namespace

std::string generate(Module& module, TargetMachine& machine, CodeGenFileType kind) {
  SmallString<0> bytes;
  raw_svector_ostream stream(bytes);
  QuickPasses passes(module);
  machine.addPassesToEmitFile(passes, stream, nullptr, kind);
  passes.run(module);
  return std::string(bytes);
}

}  // namespace anywarp::jit
