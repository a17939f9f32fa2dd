// Gathers the facts of a module while its PTX is written.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include "frontend/passes/pipeline.hpp"
#include "support/source_facts.hpp"

namespace anywarp::frontend {

class FactFinder {
 public:
  FactFinder(const Declarer& declarer, std::vector<SourceFacts::Pressure> pressures)
      : declarer_(declarer), facts_{.pressures = std::move(pressures)} {}

  // Before inlining: makes each local variable remember the function that declares it.
  static void mark_locals(llvm::Module& module);
  void add_local(const llvm::AllocaInst& local, const std::string& symbol);

  // The facts follow the code.
  std::string write_ptx(llvm::Module& module, llvm::TargetMachine& machine);

  std::string directive_for(const llvm::DILocation& location);

 private:
  uint32_t index_of(const llvm::DILocation* location);
  uint32_t index_of_file(const std::string& path);
  uint32_t index_of_function(llvm::StringRef name);
  void add_variable(const std::optional<Declared>& declared, llvm::StringRef symbol, llvm::StringRef owner);

  const Declarer& declarer_;
  SourceFacts facts_;
  llvm::StringMap<uint32_t> files_, functions_;
  llvm::DenseMap<const llvm::DIFile*, uint32_t> known_files_;
  llvm::DenseMap<const llvm::DILocation*, uint32_t> places_;
};

}  // namespace anywarp::frontend
