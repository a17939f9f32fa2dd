#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace anywarp::device {

struct Printed {
  std::string text;
  int arguments = 0;  // What device printf returns.
};

// `arguments` holds each value at its natural alignment. `string_at` finds the bytes that a %s pointer stands for.
Printed format_device_printf(const char* format, const std::byte* arguments,
                             const std::function<const char*(uint64_t)>& string_at);

// Such as "%zu", or empty. An H100 takes no argument for one of these, or a wrong one, and prints garbage from there
// on.
std::string first_unknown_conversion(const char* format);

// As on a GPU, kernels' output appears when the program next waits in their context. Unlike there, a full buffer is
// written, not lost.
constexpr size_t output_buffer_bytes = 1 << 20;
void buffer_output(uint64_t context, std::string_view text);
void flush_output(uint64_t context);
void flush_output();  // Of all.
bool has_buffered_output();

}  // namespace anywarp::device
