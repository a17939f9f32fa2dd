#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/ScopedPrinter.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <fmt/core.h>

#include "jit/analysis/costs.hpp"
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
  flush_subnormals(unit);
  narrow_arithmetic(unit);
  run_llvm(unit, machine, "early-cse,instsimplify,adce,simplifycfg");
  unroll_steps(unit, machine);
  shift_quotients(unit);
  normalise_control_flow(unit, machine);
  canonicalise_nans(unit);
  if (!unit.flushes_in_hardware) drop_fences(unit);
  inline_math(unit);
}

// Code that runs early, in the middle of a loop, costs speed, so it is tried second.
std::unique_ptr<Shapes> analyse(const Unit& unit) {
  auto shapes = std::make_unique<Shapes>(unit, Structure::Endings::bare);
  return has_split_meeting(unit, *shapes) ? std::make_unique<Shapes>(unit, Structure::Endings::all) : std::move(shapes);
}

std::unique_ptr<Shapes> make_and_analyse(Unit& unit, TargetMachine& machine, Layout layout) {
  make_thread_code(unit, machine, layout);
  std::unique_ptr<Shapes> shapes = analyse(unit);
  return !unit.geometry.is_traced && split_merged_accesses(unit, *shapes) ? analyse(unit) : std::move(shapes);
}

// Lowers the kernel until its code provides for all the waiting that it may do, with its lanes along the better axis.
std::unique_ptr<Shapes> settle_thread_code(Unit& unit, TargetMachine& machine) {
  std::unique_ptr<Shapes> shapes;
  do shapes = make_and_analyse(unit, machine, {});
  while (find_partings(unit, *shapes));
  if (!may_follow_y(unit, *shapes)) return shapes;
  const double along_x = Costs(unit, *shapes).together;
  shapes = make_and_analyse(unit, machine, {.follows_y = true});
  const bool gains = !has_split_meeting(unit, *shapes) && 1.25 * Costs(unit, *shapes).together < along_x;
  return gains ? std::move(shapes) : make_and_analyse(unit, machine, {});
}

void make_gang_code(Unit& unit, TargetMachine& machine, std::unique_ptr<Shapes> shapes, const Inspector& inspector) {
  if (unit.lanes == 1) unit.remark({}, "threads run one at a time, since they are few or mostly gather");
  for (const auto pass :
       {note_rounds, join_accesses, join_rounds, interleave_loops, prefetch_streams, single_out_lanes}) {
    if (!unit.geometry.is_traced && pass(unit, *shapes)) shapes = analyse(unit);
  }
  if (bound_shared_accesses(unit)) shapes = analyse(unit);
  defer_sums(unit, *shapes);
  keep_memory_order(unit, *shapes);
  inspector.after("thread");
  widen(unit, *shapes);
  inspector.after("gang");
  run_llvm(unit, machine, "unreachableblockelim,mem2reg,instsimplify,adce,jump-threading,simplifycfg");
}

// In the first layout that turns out well.
void lay_out_gangs(Unit& unit, TargetMachine& machine, const Inspector& inspector) {
  constexpr size_t most_instructions_of_whole_block = 4000;  // Bounds the time to compile.
  std::unique_ptr<Shapes> shapes = settle_thread_code(unit, machine);
  const Layout settled{.follows_y = unit.follows_y};
  const SmallVector<Layout, 2> layouts = choose_layouts(unit, *shapes);
  for (const Layout& layout : layouts) {
    const bool is_last = &layout == &layouts.back();
    if (!shapes || layout != settled) shapes = make_and_analyse(unit, machine, layout);
    // A branch that whole warps take may part a larger gang.
    if (unit.lanes != ptx::warp_size && has_split_meeting(unit, *shapes))
      shapes = is_last ? make_and_analyse(unit, machine, settled) : nullptr;
    if (!shapes) continue;
    make_gang_code(unit, machine, std::exchange(shapes, nullptr), inspector);
    if (unit.function->getInstructionCount() <= most_instructions_of_whole_block) return;
  }
}

}  // namespace

std::string translate(Unit& unit, TargetMachine& machine) {
  const DataLayout layout = machine.createDataLayout();
  // SROA leaves a part of a struct in memory unless an integer of its size is native, and Arm's start at 32 bits.
  const char* narrow_integers = layout.isLegalInteger(8) ? "" : "-n8:16:32:64";
  unit.module.setDataLayout(layout.getStringRepresentation() + narrow_integers);
  unit.module.setTargetTriple(machine.getTargetTriple());
  const Inspector inspector(unit);
  unit.flushes_in_hardware = suits_hardware_flushing(unit);
  lay_out_gangs(unit, machine, inspector);
  unit.module.setDataLayout(layout);
  unit.function->addFnAttr("min-legal-vector-width", "512");
  unit.function->addFnAttr("prefer-vector-width", "512");
  unit.function->addFnAttr("probe-stack", "inline-asm");
  unit.function->setDoesNotThrow();
  promote_shared(unit);
  split_regions(unit);
  inspector.after("block");

  run_llvm(unit, machine,
           "mem2reg,simplifycfg,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm,simple-loop-"
           "unswitch<trivial>),early-cse,"
           "instcombine<no-verify-fixpoint>,adce,simplifycfg");
  if (unit.target.simd == Target::Simd::neon) hide_clamps(*unit.function);
  if (unit.target.simd != Target::Simd::avx512) {
    spread_masks(unit);
    run_llvm(unit, machine, "adce");
  }
  if (unit.flushes_in_hardware) drop_fences(unit);
  tile_products(unit);
  if (unit.flushes_in_hardware) flush_in_hardware(unit);
  inspector.after("final");
  inspector.write_assembly(machine);
  return generate(unit.module, machine, CodeGenFileType::ObjectFile);
}

}  // namespace anywarp::jit
