// LLVM would put a branch around a 64-bit division, and multiply in place of dividing by a constant. Either hides from
// the engine that most of a warp's flat indices lie in one row.
#include <bit>

#include "frontend/passes/passes.hpp"

namespace anywarp::frontend {

void keep_divisions(llvm::Module& module) {
  constexpr uint64_t shortest_row = 200, longest_row = 1 << 16;
  for (llvm::BinaryOperator* division : all_of_kind<llvm::BinaryOperator>(module)) {
    llvm::Type* type = division->getType();
    if (!division->isIntDivRem() || (!type->isIntegerTy(32) && !type->isIntegerTy(64))) continue;
    const auto* known = llvm::dyn_cast<llvm::ConstantInt>(division->getOperand(1));
    const bool is_wide = type->isIntegerTy(64);
    const uint64_t width = known ? known->getZExtValue() : 0;
    const bool may_be_row = width >= shortest_row && width <= longest_row && !std::has_single_bit(width);
    if (known ? !may_be_row : !is_wide) continue;
    const llvm::StringRef name = division->getOpcodeName();  // udiv, srem and so on.
    const std::string text =
        (name.drop_front() + "." + name.take_front() + (is_wide ? "64" : "32") + " $0, $1, $2;").str();
    auto* code = llvm::InlineAsm::get(llvm::FunctionType::get(type, {type, type}, false), text,
                                      is_wide ? "=l,l,l" : "=r,r,r", false);
    replace(division, llvm::IRBuilder<>(division).CreateCall(code, {division->getOperand(0), division->getOperand(1)}));
  }
}

}  // namespace anywarp::frontend
