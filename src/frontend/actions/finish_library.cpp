// A precompiled header leaves work to each source that uses it. For a small source, most of a pass would go into
// templates that the C++ library uses itself, such as <cmath>'s special functions. That part is done here, once. The
// program's own uses wait, since what follows the header may change their meaning.
#include "frontend/actions/actions.hpp"

namespace anywarp::frontend {

void finish_library(clang::Sema& sema) {
  const clang::SourceManager& sources = sema.SourceMgr;
  const auto can_be_done = [&](const clang::Sema::PendingImplicitInstantiation& pending) {
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(pending.first);
    return function && !function->hasAttr<clang::CUDADeviceAttr>() && is_in_cxx_library(*function) &&
           sources.getFilename(sources.getFileLoc(pending.second)).contains("/c++/");
  };
  for (const auto& pending : std::deque(sema.PendingInstantiations)) {
    if (can_be_done(pending))
      sema.InstantiateFunctionDefinition(pending.second, pending.first->getAsFunction(), /*Recursive=*/true);
  }
  std::erase_if(sema.PendingInstantiations, [](const auto& pending) {
    const clang::FunctionDecl* function = pending.first->getAsFunction();
    return function && function->isDefined();
  });

  // clang searches from each of these for calls across sides, but reports only what it finds from those that it emits.
  sema.DeclsToCheckForDeferredDiags.remove_if([&](const clang::Decl* each) {
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(each);
    return function && sources.isInSystemHeader(function->getLocation()) &&
           sema.getEmissionStatus(function, /*Final=*/true) != clang::Sema::FunctionEmissionStatus::Emitted;
  });
}

}  // namespace anywarp::frontend
