#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/ScopedPrinter.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <fmt/core.h>

#include "jit/analysis/partings.hpp"
#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

// Arm's code generator makes fmaxnm of `x > 2 ? x : 2`, which gives a NaN and not 2 if x is a signalling one.
void hide_clamps(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    if (!isa<SelectInst>(instruction) || !isa<FCmpInst>(instruction.getOperand(0))) continue;
    for (Use& arm : drop_begin(instruction.operands())) {
      if (!isa<Constant>(arm)) arm = IRBuilder<>(&instruction).CreateFreeze(arm);
    }
  }
}

std::string generate(Module& module, TargetMachine& machine, CodeGenFileType kind) {
  SmallString<0> bytes;
  raw_svector_ostream stream(bytes);
  legacy::PassManager passes;
  machine.addPassesToEmitFile(passes, stream, nullptr, kind);
  passes.run(module);
  return std::string(bytes);
}

// Checks the code after each stage, and with ANYWARP_DUMP writes it out.
class Inspector {
 public:
  explicit Inspector(const Unit& unit) : unit_(unit), folder_(std::getenv("ANYWARP_DUMP")) {}

  void after(std::string_view stage) const {
    if (folder_) write(fmt::format("{}.ll", stage), to_string(*unit_.function));
    std::string faults;
    raw_string_ostream stream(faults);
    if (verifyFunction(*unit_.function, &stream))
      throw std::logic_error(fmt::format("the {} code is invalid: {}", stage, faults.substr(0, 400)));
  }

  void write_assembly(TargetMachine& machine) const {
    if (folder_) write("s", generate(*CloneModule(unit_.module), machine, CodeGenFileType::AssemblyFile));
  }

 private:
  void write(std::string_view extension, std::string_view text) const {
    const engine::Dim3 block = unit_.geometry.block;
    std::error_code error = sys::fs::create_directories(folder_);
    const std::string path =
        fmt::format("{}/{:.160}.{}x{}x{}.{}", folder_, unit_.kernel.entry->name, block.x, block.y, block.z, extension);
    raw_fd_ostream file(path, error);
    if (error) return fmt::print(stderr, "anywarp: cannot write {}: {}\n", path, error.message());
    file << text;
  }

  const Unit& unit_;
  const char* folder_;
};

// Leaves the form that Structure needs.
void normalise_control_flow(Unit& unit, TargetMachine& machine) {
  run_llvm(unit, machine, "lower-switch,fix-irreducible");
  separate_returns(unit);
  run_llvm(unit, machine, "loop-simplify");
  split_inductions(unit);
  run_llvm(unit, machine, "adce,loop-simplify,lcssa");
}

// No instcombine before widening: it would draw conclusions that hold for active lanes only.
void make_thread_code(Unit& unit, TargetMachine& machine, Layout layout) {
  lower(unit, layout);
  run_llvm(unit, machine, "sroa,early-cse,instsimplify,simplifycfg");
  narrow_arithmetic(unit);
  run_llvm(unit, machine, "early-cse,instsimplify,adce,simplifycfg");
  unroll_steps(unit, machine);
  shift_quotients(unit);
  normalise_control_flow(unit, machine);
  canonicalise_nans(unit);
  inline_math(unit);
}

// Code that runs early, in the middle of a loop, costs speed, so it is tried second.
std::unique_ptr<Shapes> analyse(const Unit& unit) {
  auto shapes = std::make_unique<Shapes>(unit, Structure::Endings::bare);
  return has_split_meeting(unit, *shapes) ? std::make_unique<Shapes>(unit, Structure::Endings::all) : std::move(shapes);
}

// Lowers the kernel until its code provides for all the waiting that it may do, and then in its best layout.
std::unique_ptr<Shapes> settle_thread_code(Unit& unit, TargetMachine& machine) {
  std::unique_ptr<Shapes> shapes;
  const auto start = [&](Layout layout) {
    shapes.reset();
    make_thread_code(unit, machine, layout);
    shapes = analyse(unit);
    if (!unit.geometry.is_traced && split_merged_accesses(unit, *shapes)) shapes = analyse(unit);
  };
  do start({});
  while (find_partings(unit, *shapes));
  if (const Layout layout = choose_layout(unit, *shapes); layout != Layout{}) start(layout);
  // A branch that whole warps take may part a larger gang.
  if (unit.lanes != ptx::warp_size && has_split_meeting(unit, *shapes)) start({});
  if (unit.lanes == 1) unit.remark({}, "threads run one at a time, since nearly all their accesses would be gathers");
  return shapes;
}

}  // namespace

std::string translate(Unit& unit, TargetMachine& machine) {
  const DataLayout layout = machine.createDataLayout();
  // SROA leaves a part of a struct in memory unless an integer of its size is native, and Arm's start at 32 bits.
  const char* narrow_integers = layout.isLegalInteger(8) ? "" : "-n8:16:32:64";
  unit.module.setDataLayout(layout.getStringRepresentation() + narrow_integers);
  unit.module.setTargetTriple(machine.getTargetTriple());
  const Inspector inspector(unit);
  std::unique_ptr<Shapes> shapes = settle_thread_code(unit, machine);
  for (const auto pass : {note_rounds, join_accesses, interleave_loops, prefetch_streams, single_out_lanes}) {
    if (!unit.geometry.is_traced && pass(unit, *shapes)) shapes = analyse(unit);
  }
  defer_sums(unit, *shapes);
  keep_memory_order(unit, *shapes);
  unit.module.setDataLayout(layout);
  inspector.after("thread");

  widen(unit, *shapes);
  unit.function->addFnAttr("min-legal-vector-width", "512");
  unit.function->addFnAttr("prefer-vector-width", "512");
  unit.function->addFnAttr("probe-stack", "inline-asm");
  unit.function->setDoesNotThrow();
  inspector.after("gang");

  run_llvm(unit, machine, "unreachableblockelim,mem2reg,instsimplify,adce,jump-threading,simplifycfg");
  split_regions(unit);
  inspector.after("block");

  run_llvm(unit, machine,
           "mem2reg,simplifycfg,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm,simple-loop-"
           "unswitch<trivial>),early-cse,"
           "instcombine<no-verify-fixpoint>,adce,simplifycfg");
  if (unit.target.simd == Target::Simd::neon) hide_clamps(*unit.function);
  tile_products(unit);
  inspector.after("final");
  inspector.write_assembly(machine);
  return generate(unit.module, machine, CodeGenFileType::ObjectFile);
}

}  // namespace anywarp::jit
