// While one of these lasts, calls in a function choose among overloads *blind* to their sides, as under nvcc. A call
// that is then made is still checked.
//
// clang is blind to the sides of free functions where it takes the caller for one of its own making, and to those of
// members only where the caller is for both sides. That has a price, since it then prefers the side of the pass.
#pragma once

#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaCUDA.h>

namespace anywarp::frontend {

class Blindness {
 public:
  Blindness(clang::Sema& sema, clang::FunctionDecl& function, bool to_members)
      : function_(function), was_implicit_(function.isImplicit()), was_inline_(function.isInlined()) {
    const clang::CUDAFunctionTarget side = sema.CUDA().IdentifyTarget(&function);
    const bool is_hosts = side == clang::CUDAFunctionTarget::Host;
    if (is_hosts && !function.hasAttr<clang::CUDAHostAttr>())
      function.addAttr(clang::CUDAHostAttr::CreateImplicit(sema.Context));
    function.setImplicit(true);
    if (!to_members || side == clang::CUDAFunctionTarget::HostDevice) return;
    if (!function.hasAttr<clang::CUDAHostAttr>()) lend(clang::CUDAHostAttr::CreateImplicit(sema.Context));
    if (!function.hasAttr<clang::CUDADeviceAttr>()) lend(clang::CUDADeviceAttr::CreateImplicit(sema.Context));
    kernel_mark_ = function.getAttr<clang::CUDAGlobalAttr>();
    if (kernel_mark_) function.dropAttr<clang::CUDAGlobalAttr>();
    // So that clang puts off judging its calls until it knows which side needs it.
    function.setImplicitlyInline(true);
  }
  Blindness(const Blindness&) = delete;
  Blindness& operator=(const Blindness&) = delete;

  ~Blindness() {
    function_.setImplicit(was_implicit_);
    if (lent_.empty()) return;
    if (kernel_mark_) function_.addAttr(kernel_mark_);
    for (clang::Attr* side : lent_) llvm::erase(function_.getAttrs(), side);
    function_.setImplicitlyInline(was_inline_);
  }

  const clang::FunctionDecl& function() const { return function_; }

 private:
  void lend(clang::Attr* side) { function_.addAttr(lent_.emplace_back(side)); }

  clang::FunctionDecl& function_;
  bool was_implicit_, was_inline_;
  llvm::SmallVector<clang::Attr*, 2> lent_;
  clang::Attr* kernel_mark_ = nullptr;
};

}  // namespace anywarp::frontend
