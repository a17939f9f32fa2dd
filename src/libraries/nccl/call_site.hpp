// Which call a rank is in, for the message that says why it cannot go on.
#pragma once

#include "libraries/nccl/links.hpp"

namespace anywarp::libraries::nccl {

struct CallSite {
  // Cheap, since few are ever described.
  static CallSite here(const Signature& signature);

  // Such as "ncclReduce of 4 ncclFloat32 with ncclSum, root 0, at main.cu:12".
  std::string describe() const;

  Signature signature;
  std::vector<void*> frames;
  std::string place;  // In their stead.
};

std::string describe(const Signature& signature);

}  // namespace anywarp::libraries::nccl
