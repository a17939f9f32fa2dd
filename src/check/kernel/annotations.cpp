#include "check/kernel/annotations.hpp"

#include <algorithm>

#include "support/checking_marks.hpp"

namespace anywarp::check {

ModuleAnnotations::ModuleAnnotations(const ptx::Module& module)
    : is_for_checking_(module.text.ends_with(checking_marks::last_line)) {
  std::string_view text = module.text;
  for (uint32_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.starts_with("\t// begin inline asm") || line.starts_with("\t// end inline asm"))
      assembly_edges_.push_back(number);
    const size_t comment = assembly_edges_.size() % 2 == 1 ? line.find("// anywarp: ") : line.npos;
    if (comment != line.npos) comments_[number] = line.substr(comment);
  }
}

Annotation ModuleAnnotations::of(const ptx::Instruction& instruction) const {
  const auto edges_before = std::ranges::upper_bound(assembly_edges_, instruction.ptx_line) - assembly_edges_.begin();
  const auto comment = comments_.find(instruction.ptx_line);
  return {instruction.source.expression, instruction.source.origin, edges_before % 2 == 1,
          comment == comments_.end() ? "" : comment->second};
}

const ModuleAnnotations& Annotations::of(const ptx::Module& module) {
  return by_module_.try_emplace(module.functions.front().address, module).first->second;
}

}  // namespace anywarp::check
