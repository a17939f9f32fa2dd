// `anywarp check` inside the program. ANYWARP_CHECK names the file that findings are appended to. Without it, these
// do nothing.
#pragma once

#include <string_view>

#include "device/failure.hpp"

namespace anywarp::check::host {

// Before the first device starts.
void start();

void call_failed(std::string_view call, const device::Failure& failure);
void sets_pointer(const void* result);
void program_saw_error();
void program_ends();

}  // namespace anywarp::check::host
