// The environment variables, read once.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace anywarp::device {

enum class EngineChoice { automatic, compiled, interpreted };
enum class ErrorReporting { folded, all, off };
enum class Sampling { automatic, never, always };

struct Settings {
  unsigned threads = 1;
  // For copies and libraries. Under the checker, only kernels are shared among threads.
  unsigned helping_threads() const { return findings_file ? 1 : threads; }
  int devices = 1;                  // That the program sees.
  std::vector<int> device_serials;  // By ordinal: each one's place among all, whatever is hidden.
  int installed_devices = 1;
  std::string why_no_device;
  uint64_t device_bytes = 0;  // Of each device.
  int capability = 0;         // As 80 for 8.0. With 0, that of the program's code.
  EngineChoice engine = EngineChoice::automatic;
  bool explains = false;
  bool allows_host_access = false;
  bool blocks_launches = false;
  bool is_debugged = false;             // Set by `anywarp debug`.
  const char* findings_file = nullptr;  // Set by `anywarp check`.
  const char* profile_file = nullptr;   // These two by `anywarp profile`.
  Sampling sampling = Sampling::automatic;
  const char* progress_terminal = nullptr;  // By either.
};

// Throws Failure if a variable has a bad value.
const Settings& settings();

// As the variables are now, which leaves them free to change before the first call.
Settings unkept_settings();

// Reads them again if CUDA_VISIBLE_DEVICES hid every device, as each cuInit does.
void look_for_devices_again();

// Apart from the rest, so that their bad values can be reported.
ErrorReporting error_reporting();

}  // namespace anywarp::device
