// nvcc chooses among overloads without regard to their sides. clang first drops those of the other side: always where
// the caller has one side, and else if any of this pass's side fits, however badly. The result may even compile.
//
// The cure is to give a function both sides, for this pass alone. No overload is dropped in favour of such a one.
#pragma once

#include <clang/Sema/Sema.h>

#include <set>

namespace anywarp::frontend {

using Functions = llvm::SetVector<const clang::FunctionDecl*>;

struct Cures {
  Functions both_sides;
  std::set<clang::SourceLocation> blind_places;  // See Crossings::choices.
};

// Without them, a call in these declarations may miss the overload that nvcc chooses.
Cures cures_for_wrong_choices(clang::Sema& sema, const std::vector<clang::Decl*>& declarations);

// A wrong choice that fails to compile leaves no call to look at. These are for any that there may have been.
Cures cures_for_failed_choices(clang::Sema& sema, const std::vector<clang::Decl*>& declarations);

}  // namespace anywarp::frontend
