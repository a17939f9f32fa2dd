// A kernel made ready once, for all its checked launches.
#pragma once

#include <unordered_map>

#include "check/kernel/traits.hpp"
#include "interpreter/observer.hpp"

namespace anywarp::check {

class WatchedKernel {
 public:
  // Its shared variables lie `gap` apart.
  WatchedKernel(const ptx::Kernel& original, uint32_t gap, Annotations& annotations);

  const Traits& traits_of(const ptx::Function& function, const ptx::Instruction& instruction) const {
    return traits_.at(&function).of_instruction[&instruction - function.body.data()];
  }
  engine::Place place_of(uint32_t ordinal) const;

  const ptx::Kernel kernel;
  const uint32_t gap;
  bool can_be_screened = true;
  // Its shared memory is its compiler's, and its user thinks in programs, which are blocks.
  const bool is_tritons;
  bool has_mbarriers = false;
  bool uses_heap = false;
  CheckSet interested_checks = 0;

 private:
  std::unordered_map<const ptx::Function*, FunctionTraits> traits_;
};

}  // namespace anywarp::check
