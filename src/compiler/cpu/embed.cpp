#include "compiler/cpu/embed.hpp"

#include "compiler/error.hpp"
#include "compiler/host/elf.hpp"
#include "support/container.hpp"
#include "support/sizes.hpp"

namespace anywarp::compiler {
namespace {

// The name in ".visible .func (.param .b32 result) NAME(" or ".extern .global .align 4 .b8 NAME[16];".
std::string declared_name(std::string_view line) {
  if (const size_t result = line.find("(.param"); result != line.npos) line.remove_prefix(line.find(')', result) + 1);
  line = line.substr(0, line.find_first_of("([=;/"));
  line = line.substr(0, line.find_last_not_of(" \t") + 1);
  return std::string(line.substr(line.find_last_of(" \t") + 1));
}

// A linker takes from a static library only what host code uses. So that it also takes a file whose device functions
// or variables another file's device code uses, each of those gets a symbol that the linker can see.
void show_device_symbols(elf::Object& object, std::string_view ptx) {
  Words defined, used;
  for (size_t at = 0; (at = ptx.find("\n.", at)) != ptx.npos;) {
    ++at;
    const std::string line(ptx.substr(at, ptx.find('\n', at) - at));
    if (!matches_any(line, ".visible* .weak* .common* .extern*")) continue;
    if (contains(line, " .entry ") || contains(line, " .shared ")) continue;
    const std::string name = declared_name(line);
    if (matches_any(name, "__* vprintf malloc free cuda[A-Z]*")) continue;  // The runtime's.
    (line.starts_with(".extern") ? used : defined).push_back("__anywarp_device." + name);
  }
  sort_unique(defined);
  object.add_symbols(defined, used);
}

}  // namespace

std::string ptx_container(const std::string& ptx, const std::string& checking_ptx) {
  if (const size_t bytes = std::max(ptx.size(), checking_ptx.size()); bytes > container::largest_ptx) {
    throw Error("a source gives {} of PTX: the limit is {}, so split it", describe_size(bytes),
                describe_size(container::largest_ptx));
  }
  using Kind = container::SectionKind;
  if (checking_ptx.empty()) return container::pack({{Kind::optimised_ptx, ptx}});
  return container::pack({{Kind::optimised_ptx, ptx}, {Kind::checking_ptx, checking_ptx}});
}

std::string with_device_code(std::string object, const std::string& ptx, const std::string& checking_ptx) {
  elf::Object edited(std::move(object));
  edited.redirect(".nvFatBinSegment", ".nv_fatbin", ptx_container(ptx, checking_ptx));
  // clang registers the kernels after the file's static constructors, which may well launch them.
  edited.construct_last_first();
  show_device_symbols(edited, ptx);
  return std::move(edited).finish();
}

}  // namespace anywarp::compiler
