#include "engine/tracer.hpp"

namespace anywarp::engine {

std::vector<bool> find_ends_of_stretches(const ptx::Function& function) {
  const std::vector<ptx::Instruction>& body = function.body;
  std::vector<bool> ends(body.size());
  for (size_t index = 0; index < body.size(); ++index) {
    const ptx::Instruction& instruction = body[index];
    if (instruction.guard || !instruction.targets.empty() || instruction.members ||
        instruction.kind == ptx::Kind::barrier || instruction.kind == ptx::Kind::trap)
      ends[index] = true;
    if (index != 0 && is_return(instruction)) ends[index - 1] = true;
    for (const uint32_t target : instruction.targets) {
      if (target != 0) ends[target - 1] = true;
    }
  }
  for (size_t index = 0; index < body.size(); ++index) ends[index] = ends[index] && !is_return(body[index]);
  return ends;
}

}  // namespace anywarp::engine
