/* What `anywarp editor` has clangd include, in a source of any language. */
#ifdef __CUDA__
#pragma clang system_header

/* Editors may have an older clang than anywarp's, without these. */
#if !__has_builtin(__remove_cvref)
#include <type_traits>
#define __remove_cvref(...) typename ::std::remove_cv<typename ::std::remove_reference<__VA_ARGS__>::type>::type
#define __decay(...) typename ::std::decay<__VA_ARGS__>::type
#endif

#include "prelude.h"
#endif
