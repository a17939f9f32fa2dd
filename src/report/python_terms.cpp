#include "report/python_terms.hpp"

#include <algorithm>
#include <string_view>

namespace anywarp::report {
namespace {

// An empty one leaves the help as it is.
struct PythonHelp {
  std::string_view kind, triton, numba;
};

constexpr std::string_view keep_a_reference = "keep a reference to the array for as long as its address is used";

constexpr PythonHelp python_helps[] = {
    {"out-of-bounds", "give the load or store a mask, such as mask=offsets < n, and check the strides",
     "test the index against the array's shape, with < and not <="},
    {"use-after-free", keep_a_reference, keep_a_reference},
    {"misaligned", "Triton took this address to be aligned: check tl.multiple_of, tl.assume and casts of pointers", ""},
    {"uninitialized", "torch.empty does not clear memory: start from torch.zeros, or mask the load",
     "device_array and shared.array do not clear memory: write each element before it is read"},
    {"race",
     "programs run in no fixed order: give each its own elements, or use an atomic such as tl.atomic_add; within a "
     "program, put tl.debug_barrier() between a store and a load of the same elements",
     "give each thread its own element, or use an atomic such as cuda.atomic.add; within a block, put "
     "cuda.syncthreads() between the write and the read"},
    {"barrier-divergence", "",
     "every thread of the block must reach the same cuda.syncthreads(): do not return before it"},
    {"uncoalesced",
     "let the block's last axis run over neighbouring elements, from an address and with a length that Triton knows to "
     "be multiples of 16",
     "let the first value of cuda.grid() run along the array's last axis"},
    {"repeated-loads", "load the block once, outside the loop, or use larger blocks",
     "load the elements into a cuda.shared.array once for each block"},
    {"atomic-contention", "reduce within the program first, as with tl.sum, and make one atomic of the result", ""},
    {"few-blocks", "launch more programs, each with a smaller block", ""},
};

Language language_of(const Finding& finding) {
  return finding.locations.empty() ? Language::cuda : report::language_of(finding.kernel, finding.locations[0].file);
}

}  // namespace

// Numba mangles names as C++ does, and Triton does not.
Language language_of(const std::string& kernel, const std::string& file) {
  if (kernel.empty() || !file.ends_with(".py")) return Language::cuda;
  return kernel.starts_with("_Z") || kernel.find('(') != std::string::npos ? Language::numba : Language::triton;
}

void use_pythons_terms(Finding& finding) {
  const Language language = language_of(finding);
  const auto* row = std::ranges::find(python_helps, finding.kind, &PythonHelp::kind);
  if (language == Language::cuda || row == std::end(python_helps)) return;
  const std::string_view help = language == Language::triton ? row->triton : row->numba;
  if (!help.empty() && (finding.is_error || finding.kind != "race")) finding.help = help;
}

bool is_for_tritons_compiler(const Finding& advice) {
  constexpr std::string_view kinds[] = {"bank-conflict", "divergence", "block-size", "idle-threads"};
  return language_of(advice) == Language::triton && std::ranges::count(kinds, advice.kind) != 0;
}

}  // namespace anywarp::report
