#include <llvm/Passes/PassBuilder.h>

#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

void run_passes(Unit& unit, TargetMachine* machine, const char* passes) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager call_graph;
  ModuleAnalysisManager modules;
  PassBuilder builder(machine);
  builder.registerModuleAnalyses(modules);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, call_graph, modules);

  FunctionPassManager pipeline;
  if (Error error = builder.parsePassPipeline(pipeline, passes)) throw std::logic_error(toString(std::move(error)));
  pipeline.run(*unit.function, functions);
}

}  // namespace

void run_llvm(Unit& unit, TargetMachine& machine, const char* passes) { run_passes(unit, &machine, passes); }

void restore_form(Unit& unit) { run_passes(unit, nullptr, "mem2reg,dce,loop-simplify,lcssa"); }

}  // namespace anywarp::jit
