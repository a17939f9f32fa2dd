// What a framework such as PyTorch has said about its allocations, so that findings can use its words. Thread safe.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace anywarp::check {

struct ArrayName {
  std::string noun;            // "a float32 tensor"
  unsigned element_bytes = 0;  // 0 if it is not known.
  std::vector<int64_t> shape;
  bool is_row_major = false;  // Then an element's offset tells its indices.
  std::string argument;       // The name by which the current kernel gets it, if any.

  // "out (a float32 tensor of shape (3, 4))"
  std::string whole() const;
  // "element [2, 1] of ...", or with one number if it lies outside.
  std::string element(int64_t index) const;
};

// All go by the allocation's first address. One that has a name is the framework's to free, and never a leak.
void name_array(uint64_t address, ArrayName name);
void forget_array(uint64_t address);
std::optional<ArrayName> array_name(uint64_t address);

// By the name of its PTX entry.
void note_triton_kernel(const std::string& entry);
bool is_triton_kernel(const std::string& entry);

}  // namespace anywarp::check
