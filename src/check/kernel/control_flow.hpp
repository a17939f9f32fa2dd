// Questions about the paths through a function. Instructions are given by their index in its body.
#pragma once

#include "ptx/module.hpp"

namespace anywarp::check {

// For each instruction, whether some path leads from it to one of the `goals`, itself included, past no obstacle.
std::vector<bool> find_leading_to(const ptx::Function& function, const std::vector<bool>& goals,
                                  const std::vector<bool>& obstacles = {});

// For each instruction, whether it is a branch that decides between staying in a loop and leaving it.
std::vector<bool> find_loop_exits(const ptx::Function& function);

// Remembers its answers.
class Paths {
 public:
  bool leads(const ptx::Function& function, const ptx::Instruction& from, const ptx::Instruction& to);

  // Whether the barrier is in a loop that can go round without any barrier, and that no thread at `from` can avoid.
  bool is_skippable(const ptx::Function& function, const ptx::Instruction& barrier, const ptx::Instruction& from);

 private:
  std::map<std::pair<const ptx::Instruction*, const ptx::Instruction*>, bool> skippable_;
  std::map<const ptx::Instruction*, std::vector<bool>> leading_to_;
};

}  // namespace anywarp::check
