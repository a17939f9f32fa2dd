// nvcc chooses among overloads without regard to their sides. clang first drops those of the other side: always where
// the caller has one side, and else if any of this pass's side fits, however badly. The result may even compile.
//
// The cure is to give a function both sides, for this pass alone. No overload is dropped in favour of such a one.
#pragma once

#include <clang/Sema/Sema.h>

namespace anywarp::frontend {

using Functions = llvm::SetVector<const clang::FunctionDecl*>;

// Those that need both sides, since a call in these declarations would else miss the overload that nvcc chooses.
Functions causes_of_wrong_choices(clang::Sema& sema, const std::vector<clang::Decl*>& declarations);

// A wrong choice that fails to compile leaves no call to look at. These are all that could have caused one.
Functions suspects_of_wrong_choices(clang::Sema& sema, const std::vector<clang::Decl*>& declarations);

}  // namespace anywarp::frontend
