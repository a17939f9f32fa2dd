#include "device/settings.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#include "device/failure.hpp"
#include "device/host.hpp"
#include "device/visibility.hpp"
#include "support/sizes.hpp"

namespace anywarp::device {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

// The position of the variable's value among `words`. The first is the default.
int choice(const char* name, std::initializer_list<std::string_view> words) {
  const std::string_view value = variable(name);
  if (value.empty()) return 0;
  if (const auto* found = std::ranges::find(words, value); found != words.end()) return found - words.begin();
  std::string allowed;
  for (const std::string_view word : words) allowed += fmt::format("{}{}", allowed.empty() ? "" : ", ", word);
  fail(cudaErrorInitializationError, "{} is '{}': it must be one of {}", name, value, allowed);
}

unsigned count(const char* name, unsigned most, unsigned otherwise) {
  const std::string_view value = variable(name);
  if (value.empty()) return otherwise;
  unsigned number = 0;
  const char* stop = std::from_chars(value.data(), value.data() + value.size(), number).ptr;
  if (stop != value.data() + value.size() || number < 1 || number > most) {
    fail(cudaErrorInitializationError, "{} is '{}': it must be a number from 1 to {}", name, value, most);
  }
  return number;
}

uint64_t device_bytes(int devices) {
  const std::string_view value = variable("ANYWARP_MEMORY");
  constexpr uint64_t least = 1 << 20, most = uint64_t{4} << 40;
  // A quarter stays for the program's host memory and the rest of the machine.
  if (value.empty())
    return std::max(least, host::memory_bytes() / 4 * 3 / host::local_ranks() / devices / least * least);
  const auto bytes = parse_size(value);
  if (!bytes || *bytes < least || *bytes > most) {
    fail(cudaErrorInitializationError, "ANYWARP_MEMORY is '{}': it must be a size from 1M to 4T, such as 16G", value);
  }
  return *bytes;
}

int capability() {
  if (variable("ANYWARP_CAPABILITY").empty()) return 0;
  constexpr int numbers[] = {70, 75, 80, 86, 89, 90};
  return numbers[choice("ANYWARP_CAPABILITY", {"7.0", "7.5", "8.0", "8.6", "8.9", "9.0"})];
}

ErrorReporting read_error_reporting() { return ErrorReporting{choice("ANYWARP_ERRORS", {"folded", "all", "off"})}; }

Settings read_settings() {
  read_error_reporting();
  choice("ANYWARP_SIMD", {"avx512", "avx2", "baseline"});  // The engines read it, too late for a clear error.
  const int devices = count("ANYWARP_DEVICES", 64, 1);
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  const std::vector<int> visible = visible_devices(list, devices);
  const bool is_checking = !variable("ANYWARP_CHECK").empty();
  const bool is_debugged = choice("ANYWARP_DEBUG", {"0", "1"}) == 1;
  return {
      .threads = is_debugged ? 1 : count("ANYWARP_THREADS", 4096, host::usable_cores()),
      .devices = static_cast<int>(visible.size()),
      .device_serials = visible,
      .installed_devices = devices,
      .why_no_device =
          visible.empty()
              ? fmt::format("CUDA_VISIBLE_DEVICES is '{}', which hides every device: unset it, or see ANYWARP_DEVICES",
                            list)
              : "",
      .device_bytes = device_bytes(devices),
      .capability = capability(),
      .engine = is_debugged ? EngineChoice::interpreted
                            : EngineChoice{choice("ANYWARP_ENGINE", {"auto", "compiled", "interpreted"})},
      .explains = choice("ANYWARP_EXPLAIN", {"0", "1"}) == 1,
      .allows_host_access = choice("ANYWARP_HOST_ACCESS", {"fault", "allow"}) == 1,
      .blocks_launches = variable("CUDA_LAUNCH_BLOCKING") == "1",
      .is_debugged = is_debugged,
      .findings_file = is_checking ? strdup(std::getenv("ANYWARP_CHECK")) : nullptr,
      .profile_file = variable("ANYWARP_PROFILE").empty() ? nullptr : strdup(std::getenv("ANYWARP_PROFILE")),
      .sampling = Sampling{choice("ANYWARP_PROFILE_SAMPLE", {"auto", "never", "always"})},
      .progress_terminal =
          variable("ANYWARP_CHECK_PROGRESS").empty() ? nullptr : strdup(std::getenv("ANYWARP_CHECK_PROGRESS"))};
}

Settings& current_settings() {
  static auto& instance = *new Settings(read_settings());
  return instance;
}

}  // namespace

const Settings& settings() { return current_settings(); }

Settings unkept_settings() { return read_settings(); }

void look_for_devices_again() {
  if (settings().devices == 0) current_settings() = read_settings();
}

ErrorReporting error_reporting() {
  try {
    static const ErrorReporting instance = read_error_reporting();
    return instance;
  } catch (const Failure&) {
    return ErrorReporting::folded;
  }
}

}  // namespace anywarp::device
