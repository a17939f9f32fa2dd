#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/ScopedPrinter.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <fmt/core.h>

#include "jit/analysis/shapes.hpp"
#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

constexpr unsigned most_rendezvous = 16;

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

void mark_irreducible_meetings(Unit& unit) {
  CycleInfo cycles;
  cycles.compute(*unit.function);
  for (Instruction& call : instructions(*unit.function)) {
    if (!unit.primitives.is(&call, Op::warp_barrier)) continue;
    for (const Cycle* cycle = cycles.getCycle(call.getParent()); cycle; cycle = cycle->getParentCycle()) {
      if (!cycle->isReducible()) call.setMetadata(irreducible_mark, MDNode::get(unit.context, {}));
    }
  }
}

// Leaves the form that Structure needs.
void normalise_control_flow(Unit& unit, TargetMachine& machine) {
  mark_irreducible_meetings(unit);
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
  normalise_control_flow(unit, machine);
  canonicalise_nans(unit);
  inline_math(unit);
}

// One thread's code and what is known about it, made afresh when another layout or a wider rendezvous is tried.
class ThreadCode {
 public:
  ThreadCode(Unit& unit, TargetMachine& machine) : unit_(unit), machine_(machine) {
    start_plainly();
    // A branch that whole warps take may part a larger gang.
    if (unit.waiting == Waiting::never && !split_meeting()) {
      if (const Layout layout = choose_layout(unit, *shapes_); layout != Layout{}) start(layout);
      if (split_meeting()) start({});
    }
    if (!let_lanes_meet(Reach::nearby)) {
      start_plainly();
      if (!let_lanes_meet(Reach::whole_kernel))
        unit.decline(site_of(*split_meeting()), "lanes that wait for each other");
    }
    if (unit.lanes == 1) unit.remark({}, "threads run one at a time, since nearly all their accesses would be gathers");
    if (join_accesses(unit, *shapes_)) analyse();
    if (interleave_loops(unit, *shapes_)) analyse();
    if (prefetch_streams(unit, *shapes_)) analyse();
  }

  const Shapes& shapes() const { return *shapes_; }

 private:
  const Instruction* split_meeting() const { return shapes_->divergence.split_meeting(); }

  // Code that runs early, in the middle of a loop, costs speed, so it is tried second.
  void analyse() {
    shapes_.emplace(unit_, Structure::Endings::bare);
    if (split_meeting()) shapes_.emplace(unit_, Structure::Endings::all);
  }

  void start(Layout layout) {
    shapes_.reset();
    make_thread_code(unit_, machine_, layout);
    analyse();
  }

  void start_plainly() {
    start({});
    mark_polling(unit_, *shapes_);
    if (unit_.waiting != Waiting::never) analyse();
  }

  bool let_lanes_meet(Reach reach) {
    for (unsigned count = 0; split_meeting(); ++count) {
      unit_.remark(site_of(*split_meeting()),
                   "lanes of a warp may wait for each other here, which slows the code around it");
      if (count == most_rendezvous || !add_rendezvous(unit_, reach)) return false;
      run_llvm(unit_, machine_, "mem2reg");
      normalise_control_flow(unit_, machine_);
      analyse();
    }
    return true;
  }

  Unit& unit_;
  TargetMachine& machine_;
  std::optional<Shapes> shapes_;
};

}  // namespace

std::string translate(Unit& unit, TargetMachine& machine) {
  unit.module.setDataLayout(machine.createDataLayout());
  unit.module.setTargetTriple(machine.getTargetTriple());
  const Inspector inspector(unit);
  const ThreadCode thread(unit, machine);
  inspector.after("thread");

  widen(unit, thread.shapes());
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
  inspector.after("final");
  inspector.write_assembly(machine);
  return generate(unit.module, machine, CodeGenFileType::ObjectFile);
}

}  // namespace anywarp::jit
