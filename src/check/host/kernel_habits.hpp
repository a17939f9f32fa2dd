// What a kernel's code says about how it may be ordered with other work.
#pragma once

#include "ptx/module.hpp"

namespace anywarp::check::host {

struct KernelHabits {
  bool polls = false;     // A volatile or atomic read of global memory decides whether one of its loops goes on.
  bool acquires = false;  // It has an acquiring load.
  // Its dependent launch may start before it has itself waited for the kernel ahead.
  bool lets_through = false;
};

KernelHabits habits_of(const ptx::Kernel& kernel);

}  // namespace anywarp::check::host
