// Arithmetic on the halves or bytes of words.
#include <llvm/IR/IntrinsicsX86.h>

#include "jit/lower/rules.hpp"
#include "jit/widen/widener.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

// One instruction multiplies halfwords and adds neighbours. It takes the even bytes, and then the odd ones.
Value* add_products_of_bytes(IRBuilderBase& ir, const ptx::Instruction& form, ArrayRef<Value*> halves, Value* sum) {
  const bool is_wide = sum->getType()->getPrimitiveSizeInBits() == 512;
  for (const unsigned shift : {8, 0}) {
    const auto bytes = [&](unsigned index) {
      Value* high = ir.CreateShl(halves[index], shift);
      return ptx::is_signed(form.types[index]) ? ir.CreateAShr(high, 8) : ir.CreateLShr(high, 8);
    };
    const std::array factors{bytes(0), bytes(1)};
    sum = ir.CreateAdd(
        sum,
        ir.CreateIntrinsic(is_wide ? Intrinsic::x86_avx512_pmaddw_d_512 : Intrinsic::x86_avx2_pmadd_wd, {}, factors));
  }
  return sum;
}

}  // namespace

Value* Widener::apply_packed(const ptx::Instruction& form, ArrayRef<Value*> words) {
  Type* type = words[0]->getType();
  if (!type->isVectorTy()) {
    const auto vectors = map_to_vector(words, [&](Value* word) { return splat(word); });
    return ir_.CreateExtractElement(apply_packed(form, vectors), uint64_t{0});
  }
  const auto halves = map_to_vector(words, [&](Value* each) {
    return ir_.CreateBitCast(ir_.CreateFreeze(each), FixedVectorType::get(ir_.getInt16Ty(), 2 * chunk_lanes_));
  });
  if (form.opcode == "dp4a") return add_products_of_bytes(ir_, form, halves, words[2]);
  return ir_.CreateBitCast(compute_narrow_floats(ir_, form, halves), type);
}

}  // namespace anywarp::jit
