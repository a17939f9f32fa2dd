// What one object file registers at start-up.
#pragma once

#include <list>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/launch.hpp"
#include "support/container.hpp"
#include "support/puppets.hpp"

namespace anywarp::device {

struct Image {
  const void* container = nullptr;
  puppets::Table* puppets = nullptr;  // If it was built with -G.
  // PTX names, by the address that stands for them in host code.
  std::unordered_map<const void*, const char*> kernels, variables;
  engine::AddressRange managed_pages;  // Of its executable or library, if it has __managed__ variables itself.
  bool has_managed_values = false;     // They are shared by all devices, so only the first sets them.

  // Of code that the program loads itself: its text, and what it is linked with. All that is built in is group 0.
  std::string loaded_ptx;
  uint64_t link_group = 0;
  uint64_t context = 0;  // The only one that loads it, if it is a module. Otherwise each has its own copy.

  // Throws Failure if the container is not one that this release reads.
  std::string_view ptx() const;
  bool is_managed(const void* variable) const;
};

// Throws Failure unless the container is one that this release reads. `bytes` bounds it.
std::vector<std::string_view> sections_of(const void* container, container::SectionKind kind, size_t bytes = SIZE_MAX);

// Under the API lock.
std::list<Image>& images();

// As major * 10 + minor: the newest architecture that the program was built for.
int compute_capability();

}  // namespace anywarp::device
