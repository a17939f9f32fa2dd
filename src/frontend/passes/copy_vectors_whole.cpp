// clang copies a float4 with memcpy, which LLVM splits into narrower accesses that need less alignment. nvcc makes one
// load and one store, which fault on an H100 unless they are aligned to their size.
#include <llvm/Analysis/ValueTracking.h>

#include "frontend/passes/passes.hpp"

namespace anywarp::frontend {
namespace {

constexpr uint64_t widest_access = 16, longest_copy = 128;

// The type of what a pointer points to, where the code shows it.
llvm::Type* pointee_of(llvm::Value* pointer) {
  if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(pointer)) return local->getAllocatedType();
  if (auto* element = llvm::dyn_cast<llvm::GEPOperator>(pointer)) return element->getResultElementType();
  return nullptr;
}

// Elements of the value's own type need no unpacking afterwards.
llvm::Type* element_of(const llvm::MemCpyInst& copy) {
  for (llvm::Value* pointer : {copy.getRawDest(), copy.getRawSource()}) {
    llvm::Type* type = pointee_of(pointer);
    while (type && type->isAggregateType() && type->getNumContainedTypes() > 0) type = type->getContainedType(0);
    if (type && (type->isFloatTy() || type->isDoubleTy() || type->isIntegerTy(64))) return type;
    if (type && type->isPointerTy()) return nullptr;
  }
  return llvm::Type::getInt32Ty(copy.getContext());
}

}  // namespace

void copy_vectors_whole(llvm::Module& module) {
  for (llvm::MemCpyInst* copy : all_of_kind<llvm::MemCpyInst>(module)) {
    const auto* length = llvm::dyn_cast<llvm::ConstantInt>(copy->getLength());
    const uint64_t bytes = length ? length->getZExtValue() : 0;
    const uint64_t piece = std::min(bytes, widest_access);
    if (piece < 4 || !llvm::isPowerOf2_64(piece) || bytes % piece != 0 || bytes > longest_copy) continue;
    const llvm::Align alignment(piece);
    llvm::Type* element = element_of(*copy);
    if (!element || std::min(copy->getDestAlign().valueOrOne(), copy->getSourceAlign().valueOrOne()) < alignment)
      continue;
    // Between two locals there is nothing to fault on.
    const auto is_local = [](llvm::Value* pointer) {
      return llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(pointer));
    };
    const unsigned count = piece * 8 / element->getPrimitiveSizeInBits();
    if (count == 0 || (is_local(copy->getRawDest()) && is_local(copy->getRawSource()))) continue;
    llvm::IRBuilder<> builder(copy);
    llvm::Type* type = count == 1 ? element : llvm::FixedVectorType::get(element, count);
    const auto at = [&](llvm::Value* start, uint64_t offset) {
      return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), start, offset);
    };
    llvm::SmallVector<llvm::Value*> values;
    for (uint64_t offset = 0; offset < bytes; offset += piece)
      values.push_back(
          builder.CreateAlignedLoad(type, at(copy->getRawSource(), offset), alignment, copy->isVolatile()));
    for (const auto [index, value] : llvm::enumerate(values))
      builder.CreateAlignedStore(value, at(copy->getRawDest(), index * piece), alignment, copy->isVolatile());
    copy->eraseFromParent();
  }
}

}  // namespace anywarp::frontend
