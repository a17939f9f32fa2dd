#include "check/host/check.hpp"

namespace anywarp::check::host {

std::string Step::name() const {
  switch (kind) {
    case Kind::kernel: return "kernel " + report::abridged(kernel);
    case Kind::copy: return "a copy";
    case Kind::fill: return "a fill";
    case Kind::library_call: return "a library call";
    case Kind::allocation: return "cudaMallocAsync";
    case Kind::release: return "cudaFreeAsync";
    case Kind::host_function: return "a host function";
    case Kind::host:
    case Kind::host_release: break;
  }
  return "the host";
}

std::vector<CheckMaker>& check_makers() {
  static auto& instance = *new std::vector<CheckMaker>;
  return instance;
}

}  // namespace anywarp::check::host
