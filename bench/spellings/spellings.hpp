// A job is spelled as several kernels, and once as a plain loop on the host, which also gives the right result.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace spellings {

struct Spelling {
  const char* name;
  std::function<void()> launch;
};

struct Job {
  Job(const char* name, void (*run)()) noexcept;
};

// In managed memory.
float* zeros(size_t count);
float* random_floats(size_t count);  // From 0 to 1.
unsigned* random_integers(size_t count, unsigned limit);

// Each starts with `out` cleared. Prints a line for each: its name and least time.
void compare(float* out, size_t count, const std::function<void()>& on_host, const std::vector<Spelling>& kernels);

}  // namespace spellings
