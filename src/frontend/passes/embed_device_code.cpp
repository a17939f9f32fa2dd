// clang has written the code that registers a file's kernels, around a placeholder for their PTX.
#include <fmt/core.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/ConstantFold.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "frontend/passes/passes.hpp"
#include "frontend/passes/pipeline.hpp"
#include "support/container.hpp"
#include "support/puppets.hpp"
#include "support/sizes.hpp"

namespace anywarp::frontend {
namespace {

void replace_placeholder(llvm::Module& host, const DeviceCode& code) {
  using enum container::SectionKind;
  std::vector<std::pair<container::SectionKind, std::string_view>> sections = {
      {optimised_ptx, code.ptx},
      {checking_ptx, code.checking_ptx},
      {debugging_ptx, code.debugging_ptx},
      {debugged_checking_ptx, code.debugged_checking_ptx}};
  std::erase_if(sections, [](const auto& section) { return section.second.empty(); });
  for (const auto& [kind, text] : sections) {
    if (text.size() <= container::largest_ptx) continue;
    throw std::runtime_error(fmt::format("it gives {} of PTX: the limit is {}, so split it", describe_size(text.size()),
                                         describe_size(container::largest_ptx)));
  }
  for (llvm::GlobalVariable& global : host.globals()) {
    if (global.getSection() == ".nv_fatbin")
      global.replaceInitializer(
          llvm::ConstantDataArray::getString(host.getContext(), container::pack(sections), false));
  }
}

// clang registers the kernels after the file's static constructors, which may well launch them.
void register_first(llvm::Module& host) {
  constexpr uint32_t last_of_implementation = 100;
  llvm::transformGlobalCtors(host, [&](llvm::Constant* entry) {
    if (entry->getOperand(1)->getName() != "__cuda_module_ctor") return entry;
    return llvm::ConstantStruct::get(llvm::cast<llvm::StructType>(entry->getType()),
                                     llvm::ConstantInt::get(entry->getOperand(0)->getType(), last_of_implementation),
                                     entry->getAggregateElement(1), entry->getAggregateElement(2));
  });
}

// A linker takes from a static library only what host code uses. So that it also takes a file whose device functions
// or variables another file's device code uses, each of those gets a symbol that the linker can see.
void show_device_symbols(llvm::Module& host, const DeviceCode& code) {
  std::string assembly;
  for (const std::string& name : code.defined)
    assembly += fmt::format(".weak {0}\n.hidden {0}\n.set {0}, 0\n", "\"__anywarp_device." + name + '"');
  for (const std::string& name : code.used) assembly += fmt::format(".globl \"__anywarp_device.{}\"\n", name);
  host.appendModuleInlineAsm(assembly);
}

// A launch's line is that of the call of the kernel's stub, and the stub's own line is the kernel's definition.
void keep_launches_apart(llvm::Module& host) {
  for (llvm::Function& function : host) {
    if (!function.getName().contains("__device_stub__")) continue;
    function.removeFnAttr(llvm::Attribute::AlwaysInline);
    function.addFnAttr(llvm::Attribute::NoInline);
    function.addFnAttr(llvm::Attribute::NoMerge);
  }
}

// The host has a variable that only stands for each of the device's. gdb is to find the real one.
void hide_stand_ins(llvm::Module& host) {
  llvm::SmallPtrSet<const llvm::Metadata*, 8> hidden;
  for (auto* call : all_of_kind<llvm::CallBase>(host)) {
    if (call->getCalledOperand()->getName() != "__cudaRegisterVar") continue;
    auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(call->getArgOperand(1));
    const bool is_managed = variable && variable->hasSection();
    if (!variable || is_managed) continue;
    hidden.insert(variable->getMetadata(llvm::LLVMContext::MD_dbg));
    variable->eraseMetadata(llvm::LLVMContext::MD_dbg);
  }
  for (llvm::DICompileUnit* unit : host.debug_compile_units()) {
    llvm::SmallVector<llvm::Metadata*> kept;
    for (llvm::DIGlobalVariableExpression* each : unit->getGlobalVariables()) {
      if (!hidden.contains(each)) kept.push_back(each);
    }
    unit->replaceGlobalVariables(llvm::MDTuple::get(host.getContext(), kept));
  }
}

// The table goes in the spare field of what the file registers.
void add_puppets(llvm::Module& host, const std::string& bitcode) {
  llvm::GlobalVariable* wrapper = host.getNamedGlobal("__cuda_fatbin_wrapper");
  if (!wrapper) return;
  hide_stand_ins(host);
  auto added = llvm::cantFail(llvm::parseBitcodeFile({bitcode, "puppets"}, host.getContext()));
  added->setDataLayout(host.getDataLayout());
  added->setTargetTriple(host.getTargetTriple());
  if (llvm::Linker::linkModules(host, std::move(added))) throw std::runtime_error("its puppets for gdb do not link");
  llvm::GlobalVariable* table = host.getNamedGlobal(puppets::table_name);
  table->setLinkage(llvm::GlobalValue::InternalLinkage);
  llvm::appendToCompilerUsed(host, {table});
  wrapper->setInitializer(llvm::ConstantFoldInsertValueInstruction(wrapper->getInitializer(), table, {3}));
  // A breakpoint in a kernel must not land in its stub.
  for (llvm::Function& function : host) {
    if (function.getName().contains("__device_stub__")) llvm::stripDebugInfo(function);
  }
}

}  // namespace

void embed_device_code(llvm::Module& host, const DeviceCode& code) {
  replace_placeholder(host, code);
  register_first(host);
  keep_launches_apart(host);
  show_device_symbols(host, code);
  if (!code.puppets.empty()) add_puppets(host, code.puppets);
}

}  // namespace anywarp::frontend
