// To LLVM a float that does not fit its integer type gives poison, so it may skip the cut to 8 bits, or drop the store.
// nvcc's code converts to at least 32 bits, which saturates, and then cuts: (unsigned char)306.0f is 50 on an H100.
#include <llvm/IR/IntrinsicsNVPTX.h>

#include "frontend/passes/passes.hpp"

namespace anywarp::frontend {

void convert_as_hardware(llvm::Module& module) {
  using namespace llvm::Intrinsic;
  // By whether it is from double, to 64 bits, and signed.
  constexpr ID conversions[2][2][2] = {{{nvvm_f2ui_rz, nvvm_f2i_rz}, {nvvm_f2ull_rz, nvvm_f2ll_rz}},
                                       {{nvvm_d2ui_rz, nvvm_d2i_rz}, {nvvm_d2ull_rz, nvvm_d2ll_rz}}};
  for (llvm::IntrinsicInst* cast : all_of_kind<llvm::IntrinsicInst>(module)) {
    // clang has been told to write these in place of casts.
    const bool is_signed = cast->getIntrinsicID() == fptosi_sat;
    if (!is_signed && cast->getIntrinsicID() != fptoui_sat) continue;
    llvm::Value* operand = cast->getOperand(0);
    const llvm::Type* from = operand->getType();
    const unsigned bits = cast->getType()->getScalarSizeInBits();
    llvm::IRBuilder<> builder(cast);
    if (bits > 64 || !(from->isFloatTy() || from->isDoubleTy())) {
      // There is no instruction for these, and LLVM can spell out only a plain cast.
      const auto plain = is_signed ? llvm::Instruction::FPToSI : llvm::Instruction::FPToUI;
      if (!llvm::isa<llvm::Constant>(operand)) replace(cast, builder.CreateCast(plain, operand, cast->getType()));
      continue;
    }
    const ID conversion = conversions[from->isDoubleTy()][bits > 32][is_signed];
    replace(cast, builder.CreateTrunc(builder.CreateIntrinsic(conversion, {operand}), cast->getType()));
  }
}

}  // namespace anywarp::frontend
