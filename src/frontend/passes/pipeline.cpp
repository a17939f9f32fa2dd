#include "frontend/passes/pipeline.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <mutex>

#include "frontend/passes/facts.hpp"
#include "frontend/passes/outline.hpp"
#include "frontend/passes/passes.hpp"
#include "support/checking_marks.hpp"
#include "support/container.hpp"

namespace anywarp::frontend {
namespace {

void set_option(llvm::StringRef name, llvm::StringRef value) {
  llvm::cl::getRegisteredOptions()[name]->addOccurrence(0, name, value);
}

std::unique_ptr<llvm::TargetMachine> machine_for(const llvm::Module& module, const Request& request,
                                                 llvm::CodeGenOptLevel level) {
  llvm::TargetOptions options;
  options.AllowFPOpFusion = request.arithmetic.fuses ? llvm::FPOpFusion::Fast : llvm::FPOpFusion::Standard;
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(module.getTargetTriple(), error);
  if (!target) throw std::runtime_error(error);
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      module.getTargetTriple(), request.architecture, "+ptx87", options, llvm::Reloc::Static, std::nullopt, level));
}

// A loop that is unrolled for an unknown count has a remainder, which parts lanes and is more code to compile.
struct UnrollOnlyKnownCounts : llvm::PassInfoMixin<UnrollOnlyKnownCounts> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
    for (llvm::Loop* loop : analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder())
      llvm::addStringMetadataToLoop(loop, "llvm.loop.unroll.runtime.disable", 1);
    return llvm::PreservedAnalyses::all();
  }
};

// Nothing is unrolled, so the time grows only as the inlined code does.
constexpr const char* fast_passes =
    "function(sroa),always-inline,globalopt,"
    "cgscc(inline,function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)),elim-avail-extern,globaldce";

// `passes` is in the syntax of LLVM's opt.
void run_passes(llvm::Module& module, llvm::TargetMachine& machine, const Request& request, llvm::StringRef passes) {
  llvm::PipelineTuningOptions tuning;
  // As with nvcc, nearly all is inlined: a lambda that is called keeps what it captured in local memory.
  tuning.InlinerThreshold = 1000;
  tuning.SLPVectorization = true;
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager groups;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine, tuning);
  builder.registerVectorizerStartEPCallback([&](llvm::FunctionPassManager& manager, llvm::OptimizationLevel) {
    // The profiler counts the requests of a remainder, as a GPU makes them.
    if (!request.for_profiling) manager.addPass(UnrollOnlyKnownCounts());
  });
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(groups);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, groups, modules);
  llvm::ModulePassManager manager;
  llvm::cantFail(builder.parsePassPipeline(manager, passes));
  manager.run(module, modules);
}

// Optimisation deletes bugs, so the checker gets code in which only inlining and scalar replacement have been done.
std::string checking_ptx(llvm::Module& module, const Request& request, FactFinder facts,
                         llvm::function_ref<void(llvm::Module&)> amend = nullptr) {
  const auto machine = machine_for(module, request, llvm::CodeGenOptLevel::None);
  FactFinder::mark_locals(module);
  hide_bad_indices(module);
  mark_pointers(module);
  if (amend) amend(module);
  mark_unwritten(module);
  run_passes(module, *machine, request,
             "function(sroa),always-inline,cgscc(inline,function(sroa)),elim-avail-extern,globaldce");
  drop_needless_marks(module);
  align_variables(module);
  approximate(module, request.arithmetic);
  copy_parameters(module, /*is_optimised=*/false);
  set_locals_apart(module, facts);
  return facts.write_ptx(module, *machine) + std::string(checking_marks::last_line);
}

// It is the checker's code, with waypoints. Both kinds have the same outlines.
void add_debugging_code(const llvm::Module& module, const Request& request, const Declarer& declarer,
                        DeviceCode& code) {
  const auto make = [&](Scalars scalars) {
    return checking_ptx(*llvm::CloneModule(module), request, {declarer, {}}, [&](llvm::Module& own) {
      const std::vector<Outline> outlines = add_waypoints(own, scalars);
      if (scalars == Scalars::in_memory) code.puppets = make_puppets(own, outlines);
      llvm::stripNonLineTableDebugInfo(own);
    });
  };
  code.debugging_ptx = make(Scalars::in_memory);
  if (request.for_checking) code.debugged_checking_ptx = make(Scalars::in_registers);
}

void list_shared_symbols(const llvm::Module& module, DeviceCode& code) {
  constexpr unsigned shared_memory = 3;
  for (const llvm::GlobalObject& object : module.global_objects()) {
    const llvm::StringRef name = object.getName();
    const auto* function = llvm::dyn_cast<llvm::Function>(&object);
    const bool is_runtimes = name.starts_with("__") || name.starts_with("llvm.") ||
                             (name.starts_with("cuda") && name.size() > 4 && llvm::isUpper(name[4])) ||
                             llvm::is_contained({"vprintf", "malloc", "free"}, name);
    if (is_runtimes || object.hasLocalLinkage() || object.getAddressSpace() == shared_memory ||
        (function && function->getCallingConv() == llvm::CallingConv::PTX_Kernel))
      continue;
    if (!object.isDeclaration() || !object.use_empty())
      (object.isDeclaration() ? code.used : code.defined).push_back(name.str());
  }
}

std::string lowered_name(const llvm::Module& module, size_t index) {
  const llvm::GlobalVariable* holder = module.getNamedGlobal(name_variable + std::to_string(index));
  const llvm::Value* value = holder ? holder->getInitializer()->stripPointerCasts() : nullptr;
  const auto* function = llvm::dyn_cast_or_null<llvm::Function>(value);
  const bool is_named = function ? function->getCallingConv() == llvm::CallingConv::PTX_Kernel
                                 : llvm::isa_and_nonnull<llvm::GlobalVariable>(value);
  return is_named ? value->getName().str() : "";
}

}  // namespace

void prepare_llvm() {
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    llvm::InitializeNativeTargetAsmParser();
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    // These have no other switch, and hold for the whole process. None changes a result.
    // PTX has no library to convert between __int128 and floating point.
    set_option("expand-fp-convert-bits", "64");
    // `#pragma unroll` on an outer loop would give far more code than can be compiled in a moment.
    set_option("pragma-unroll-threshold", "4096");
    // nvcc leaves a store in each arm of a branch, where clang would make one after them.
    set_option("sink-common-insts", "false");
  });
}

void prepare_other_processors() {
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    llvm::InitializeAllAsmParsers();
  });
}

DeviceCode make_device_code(llvm::Module& module, const Request& request, const Declarer& declarer) {
  ascii_names(module);
  convert_as_hardware(module);
  copy_vectors_whole(module);
  align_variables(module);
  print_in_step(module);
  if (request.arithmetic.flushes_subnormals) flush_subnormals(module);

  DeviceCode code;
  const bool is_object = request.goal == Goal::object;
  if (request.for_debugging) {
    if (is_object) add_debugging_code(module, request, declarer, code);
    llvm::stripNonLineTableDebugInfo(module);
  }
  const auto unoptimised = request.for_checking && is_object ? llvm::CloneModule(module) : nullptr;
  restrict_within_barriers(module);
  const auto machine = machine_for(module, request, llvm::CodeGenOptLevel::Default);
  run_passes(module, *machine, request, request.compiles_fast ? fast_passes : "default<O2>");
  align_variables(module);
  approximate(module, request.arithmetic);
  // Whoever loads bare PTX may set a limit of their own.
  const auto pressures =
      is_object ? bound_registers(module, request.most_registers) : std::vector<SourceFacts::Pressure>{};
  if (!request.for_profiling) keep_divisions(module);
  if (unoptimised) code.checking_ptx = checking_ptx(*unoptimised, request, {declarer, pressures});
  copy_parameters(module, /*is_optimised=*/true);
  code.ptx = FactFinder(declarer, pressures).write_ptx(module, *machine) +
             (request.for_profiling ? container::profiling_mark : "");
  list_shared_symbols(module, code);
  for (size_t index = 0; request.program && index < request.program->name_expressions.size(); ++index)
    code.lowered_names.push_back(lowered_name(module, index));
  return code;
}

}  // namespace anywarp::frontend
