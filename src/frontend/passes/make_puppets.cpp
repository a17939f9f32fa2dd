// The host's code that stands for the device's in gdb: see support/puppets.hpp.
#include <fmt/core.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DIBuilder.h>

#include "frontend/passes/outline.hpp"
#include "frontend/passes/passes.hpp"
#include "support/puppets.hpp"

namespace anywarp::frontend {
namespace {

namespace dwarf = llvm::dwarf;

#ifdef __aarch64__
constexpr const char* relay_code = "adrp x16, {0}+{1}; ldr x16, [x16, :lo12:{0}+{1}]; br x16";
constexpr const char *entry_code = "bl __anywarp_enter; str x1, [x19]; br x0", *entry_operand = "{x19},~{x30}";
constexpr const char* end_of_stack = ".cfi_undefined x30; ";
#else
constexpr const char* relay_code = "jmp *{0}+{1}(%rip)";
constexpr const char *entry_code = "call __anywarp_enter; mov %rdx, (%rbx); jmp *%rax", *entry_operand = "{rbx}";
constexpr const char* end_of_stack = ".cfi_undefined %rip; ";
#endif

// A template's argument may be the address of a function or variable, which the host does not have.
void drop_from_descriptions(llvm::Constant& address) {
  if (address.isUsedByMetadata()) llvm::ValueAsMetadata::handleDeletion(&address);
  for (llvm::User* user : address.users()) {
    if (llvm::isa<llvm::ConstantExpr, llvm::ConstantAggregate>(user))
      drop_from_descriptions(*llvm::cast<llvm::Constant>(user));
  }
}

class PuppetMaker {
 public:
  explicit PuppetMaker(llvm::Module& device)
      : device_(device),
        unit_(**device.debug_compile_units_begin()),
        context_(device.getContext()),
        host_("puppets", context_),
        builder_(context_),
        describer_(host_, true, &unit_) {
    constexpr unsigned producer_operand = 1;
    unit_.replaceOperandWith(producer_operand,
                             llvm::MDString::get(context_, unit_.getProducer().str() + puppets::producer_suffix));
    host_.getOrInsertNamedMetadata("llvm.dbg.cu")->addOperand(&unit_);
    host_.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
    add_relay("__anywarp_enter", offsetof(puppets::Table, enter));
    add_relay("__anywarp_advance", offsetof(puppets::Table, advance));
  }

  std::string make(const std::vector<Outline>& outlines) {
    std::vector<llvm::Constant*> rows;
    rows.reserve(outlines.size());
    for (const Outline& outline : outlines) rows.push_back(add_puppet(outline, rows.size()));
    const auto [globals, global_count] = add_globals();
    auto* unset = llvm::ArrayType::get(builder_.getInt8Ty(), offsetof(puppets::Table, puppets));
    llvm::GlobalVariable* table = add_data({llvm::Constant::getNullValue(unset), add_data(rows),
                                            builder_.getInt64(rows.size()), globals, builder_.getInt64(global_count)});
    table->setName(puppets::table_name);
    table->setLinkage(llvm::GlobalValue::ExternalLinkage);
    describe_coordinates(*table);
    unit_.replaceGlobalVariables(llvm::MDTuple::get(context_, descriptions_));

    std::string bitcode;
    llvm::raw_string_ostream stream(bitcode);
    llvm::WriteBitcodeToFile(host_, stream);
    return bitcode;
  }

 private:
  // It has no lines, so gdb steps over it even if the runtime has some.
  void add_relay(std::string_view name, size_t offset) {
    host_.appendModuleInlineAsm(
        fmt::format(".pushsection .text.{0},\"ax\"; .p2align 2; .type {0},%function; {0}: .cfi_startproc; {1}; "
                    ".cfi_endproc; .size {0},.-{0}; .popsection",
                    name, fmt::format(fmt::runtime(relay_code), puppets::table_name, offset)));
  }

  llvm::GlobalVariable* add_data(llvm::ArrayRef<llvm::Constant*> fields) {
    llvm::Constant* value = llvm::ConstantStruct::getAnon(context_, fields);
    auto* data = new llvm::GlobalVariable(host_, value->getType(), false, llvm::GlobalValue::InternalLinkage, value,
                                          "__anywarp_puppet_data");
    data->setAlignment(llvm::Align(8));
    return data;
  }

  llvm::Constant* add_text(llvm::StringRef text) { return builder_.CreateGlobalString(text, "", 0, &host_); }

  void assemble(const std::string& text, const char* constraints = "", llvm::ArrayRef<llvm::Value*> operands = {}) {
    const auto types = llvm::map_to_vector(operands, [](llvm::Value* each) { return each->getType(); });
    builder_.CreateCall(llvm::InlineAsm::get(llvm::FunctionType::get(builder_.getVoidTy(), types, false), text,
                                             constraints, /*hasSideEffects=*/true, /*isAlignStack=*/true),
                        operands);
  }

  llvm::Function* declare_puppet(const Outline& outline) {
    llvm::Type* result = outline.function->getReturnType();
    llvm::DISubprogram* source = outline.function->getSubprogram();
    const llvm::DITypeRefArray types = source->getType()->getTypeArray();
    // Else `finish` would show whatever the registers hold.
    if (!outline.keeps_result && types.size() != 0 && types[0])
      source->replaceType(describer_.createSubroutineType(types, source->getType()->getFlags(), dwarf::DW_CC_nocall));
    auto* puppet = llvm::Function::Create(
        llvm::FunctionType::get(outline.keeps_result ? result : builder_.getVoidTy(), false),
        llvm::GlobalValue::InternalLinkage, "__anywarp_puppet." + outline.function->getName(), host_);
    puppet->setSubprogram(source);
    puppet->setUWTableKind(llvm::UWTableKind::Async);
    puppet->addFnAttr("frame-pointer", "all");
    for (const auto kind : {llvm::Attribute::NoInline, llvm::Attribute::OptimizeNone, llvm::Attribute::NoRedZone})
      puppet->addFnAttr(kind);
    return puppet;
  }

  // Gives its puppets::Puppet.
  llvm::Constant* add_puppet(const Outline& outline, size_t number) {
    llvm::Function* puppet = declare_puppet(outline);
    builder_.SetInsertPoint(llvm::BasicBlock::Create(context_, "", puppet));
    builder_.SetCurrentDebugLocation({});
    llvm::Value* record = builder_.CreateAlloca(builder_.getPtrTy());
    const bool is_kernel = outline.function->getCallingConv() == llvm::CallingConv::PTX_Kernel;
    assemble(fmt::format("{}{}", is_kernel ? end_of_stack : "", entry_code), entry_operand, record);
    const std::string label = fmt::format(".Lanywarp_stubs_{}", number);
    for (const auto [index, place] : llvm::enumerate(outline.stubs)) {
      builder_.SetCurrentDebugLocation(place);
      assemble(fmt::format("{}{}", index == 0 ? label + ": " : "", puppets::stub::code));
    }
    if (outline.keeps_result) {
      llvm::Value* result = builder_.CreatePtrAdd(builder_.CreateLoad(builder_.getPtrTy(), record),
                                                  builder_.getInt64(offsetof(puppets::Record, result)));
      builder_.CreateRet(builder_.CreateLoad(puppet->getReturnType(), result));
    } else {
      builder_.CreateRetVoid();
    }
    for (const auto [index, variable] : llvm::enumerate(outline.variables)) {
      llvm::SmallVector<uint64_t> path{dwarf::DW_OP_deref, dwarf::DW_OP_plus_uconst,
                                       sizeof(puppets::Record) + 8 * index, dwarf::DW_OP_deref};
      describer_.insertDeclare(
          record, variable.source, llvm::DIExpression::prependOpcodes(variable.expression, path),
          llvm::DILocation::get(context_, variable.source->getLine(), 0, variable.source->getScope()),
          std::next(puppet->getEntryBlock().begin()));
    }
    auto* stubs = new llvm::GlobalVariable(host_, builder_.getInt8Ty(), true, llvm::GlobalValue::ExternalLinkage,
                                           nullptr, "\01" + label);
    return llvm::ConstantStruct::getAnon(
        {add_text(outline.function->getName()), puppet, stubs, builder_.getInt64(outline.stubs.size())});
  }

  // As static ones, so that they do not clash with the host's variables of the same names.
  void describe(llvm::GlobalVariable& holder, llvm::DIScope* scope, llvm::StringRef name, llvm::DIFile* file,
                unsigned line, llvm::DIType* type, llvm::ArrayRef<uint64_t> path) {
    auto* description = describer_.createGlobalVariableExpression(scope, name, "", file, line, type, true, true,
                                                                  describer_.createExpression(path));
    holder.addDebugInfo(description);
    descriptions_.push_back(description);
  }

  std::pair<llvm::Constant*, size_t> add_globals() {
    std::vector<llvm::Constant*> rows;
    std::vector<llvm::DIGlobalVariable*> sources;
    for (const llvm::GlobalVariable& global : device_.globals()) {
      llvm::SmallVector<llvm::DIGlobalVariableExpression*> found;
      global.getDebugInfo(found);
      for (const llvm::DIGlobalVariableExpression* each : found) {
        if (each->getVariable()->getName().empty() || is_coordinate(each->getVariable()->getName())) continue;
        rows.push_back(llvm::ConstantStruct::getAnon({add_text(global.getName()), builder_.getInt64(0)}));
        sources.push_back(each->getVariable());
      }
    }
    for (llvm::DIGlobalVariableExpression* each : unit_.getGlobalVariables()) {
      if (each->getExpression()->isConstant() && !is_coordinate(each->getVariable()->getName()))
        descriptions_.push_back(each);
    }
    llvm::GlobalVariable* globals = add_data(rows);
    for (const auto [index, source] : llvm::enumerate(sources)) {
      const uint64_t offset = index * sizeof(puppets::Global) + offsetof(puppets::Global, address);
      const llvm::DIDerivedType* member = source->getStaticDataMemberDeclaration();
      describe(*globals, member ? member->getScope() : source->getScope(), source->getName(), source->getFile(),
               source->getLine(), source->getType(), {dwarf::DW_OP_plus_uconst, offset, dwarf::DW_OP_deref});
    }
    return {globals, rows.size()};
  }

  static constexpr std::array<llvm::StringRef, 4> coordinate_names{"threadIdx", "blockIdx", "blockDim", "gridDim"};
  static bool is_coordinate(llvm::StringRef name) {
    return name == "warpSize" || llvm::is_contained(coordinate_names, name);
  }

  void describe_coordinates(llvm::GlobalVariable& table) {
    llvm::DIType* word = describer_.createBasicType("unsigned int", 32, dwarf::DW_ATE_unsigned);
    llvm::SmallVector<llvm::Metadata*> axes;
    for (const char* name : {"x", "y", "z"})
      axes.push_back(describer_.createMemberType(nullptr, name, nullptr, 0, 32, 0, 32 * axes.size(), {}, word));
    llvm::DIType* type =
        describer_.createStructType(nullptr, "", nullptr, 0, 96, 0, {}, nullptr, describer_.getOrCreateArray(axes));
    for (const auto [index, name] : llvm::enumerate(coordinate_names)) {
      describe(table, &unit_, name, nullptr, 0, type,
               {dwarf::DW_OP_plus_uconst, offsetof(puppets::Table, coordinates) + 12 * index});
    }
    descriptions_.push_back(describer_.createGlobalVariableExpression(
        &unit_, "warpSize", "", nullptr, 0, describer_.createBasicType("int", 32, dwarf::DW_ATE_signed), true, true,
        describer_.createConstantValueExpression(32)));
  }

  llvm::Module& device_;
  llvm::DICompileUnit& unit_;
  llvm::LLVMContext& context_;
  llvm::Module host_;
  llvm::IRBuilder<> builder_;
  llvm::DIBuilder describer_;
  std::vector<llvm::Metadata*> descriptions_;
};

}  // namespace

std::string make_puppets(llvm::Module& device, const std::vector<Outline>& outlines) {
  for (llvm::GlobalValue& global : device.global_values()) drop_from_descriptions(global);
  return device.debug_compile_units().empty() ? "" : PuppetMaker(device).make(outlines);
}

}  // namespace anywarp::frontend
