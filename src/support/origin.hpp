// Whose a source file is. The name of a folder proves nothing: a library is known by the files that it consists of.
#pragma once

#include <cstdint>
#include <string_view>

namespace anywarp {

// Stored executables hold these numbers.
enum class Origin : uint8_t {
  user,
  system,   // Of the C and C++ libraries, the compiler, or PyTorch.
  toolkit,  // anywarp's headers and kernels, and Thrust.
  libcudacxx,
  cub,
  // The toolkit's own barriers and exchanges inside a collective that CUDA does not document as ordering memory. They
  // order none of the program's accesses, and their own accesses cannot race.
  scaffolding,
};

Origin origin_of(std::string_view file);

}  // namespace anywarp
