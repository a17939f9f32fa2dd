// The Mersenne Twisters of the host API, each as one stream of 32-bit numbers in a GPU's order.
#pragma once

#include <cstdint>
#include <memory>

namespace anywarp::libraries {

class Twister {
 public:
  static std::shared_ptr<Twister> mt19937(uint64_t seed);
  static std::shared_ptr<Twister> mtgp32(uint64_t seed, unsigned sequences);

  virtual ~Twister() = default;
  virtual uint32_t next() = 0;
};

}  // namespace anywarp::libraries
