// Turns the host pass's object into one that any linker can make a CUDA program of.
#pragma once

#include <string>

namespace anywarp::compiler {

// `checking_ptx` is empty if there is none.
std::string ptx_container(const std::string& ptx, const std::string& checking_ptx);
std::string with_device_code(std::string object, const std::string& ptx, const std::string& checking_ptx);

}  // namespace anywarp::compiler
