// Inlining forgets which parameters were `__restrict__`. For the checker, each pointer parameter of a function that has
// one passes through a move, whose comment names it.
#include <llvm/IR/DebugInfoMetadata.h>

#include "frontend/passes/passes.hpp"
#include "support/checking_marks.hpp"

namespace anywarp::frontend {

void mark_pointers(llvm::Module& module) {
  const auto is_pointer = [](const llvm::Argument& parameter) {
    return parameter.getType()->isPointerTy() && !parameter.hasStructRetAttr() && !parameter.hasByValAttr() &&
           parameter.getDereferenceableBytes() == 0;
  };
  for (llvm::Function& function : module) {
    llvm::DISubprogram* source = function.isDeclaration() ? nullptr : function.getSubprogram();
    const auto is_restricted = [&](const llvm::Argument& each) { return is_pointer(each) && each.hasNoAliasAttr(); };
    if (!source || llvm::count_if(function.args(), is_pointer) < 2 || llvm::none_of(function.args(), is_restricted))
      continue;
    llvm::IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    builder.SetCurrentDebugLocation(llvm::DILocation::get(module.getContext(), source->getScopeLine(), 0, source));
    for (llvm::Argument& parameter : llvm::make_filter_range(function.args(), is_pointer)) {
      const std::string_view comment =
          is_restricted(parameter) ? checking_marks::restrict_comment : checking_marks::pointer_comment;
      pass_through_move(builder, parameter, std::string(comment) + plain_name(parameter));
    }
  }
}

}  // namespace anywarp::frontend
