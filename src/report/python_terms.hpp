// Findings and advice about kernels that were written in Python, in the words of their own language.
#pragma once

#include "report/finding.hpp"

namespace anywarp::report {

enum class Language { cuda, triton, numba };

// `kernel` is its demangled name, and `file` that of any of its lines.
Language language_of(const std::string& kernel, const std::string& file);

// Changes the help of a finding or of advice, if it is about such a kernel.
void use_pythons_terms(Finding& finding);

// Whether it is advice about what Triton's compiler chooses, and its user cannot.
bool is_for_tritons_compiler(const Finding& advice);

}  // namespace anywarp::report
