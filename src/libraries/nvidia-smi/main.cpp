// The nvidia-smi that `anywarp exec` puts on the path: it answers what build scripts ask, from NVML.
#include <fmt/core.h>
#include <fmt/ranges.h>
#include <getopt.h>
#include <nvml.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using Words = std::vector<std::string>;

constexpr const char* notice = "This is anywarp's nvidia-smi. Its devices run on the CPU: there is no GPU behind them.";
constexpr const char* usage =
    "nvidia-smi [-i DEVICES] [-L | -q | --version | --query-gpu=FIELDS [--format=csv,noheader,nounits]]";

// With nvidia-smi's own statuses.
struct Refusal {
  int status;
  std::string cause;
};
constexpr int bad_argument = 2, not_found = 6, no_driver = 9;

struct Value {
  std::string text, unit;
};
using Device = std::map<std::string, Value>;

Words split(std::string_view list) {
  Words words;
  for (const auto part : std::views::split(list, ',')) std::erase(words.emplace_back(part.begin(), part.end()), ' ');
  return words;
}

std::string text_of(auto query, auto... device) {
  std::array<char, NVML_DEVICE_NAME_V2_BUFFER_SIZE> text{};
  query(device..., text.data(), text.size());
  return text.data();
}

std::string cuda_version() {
  int version = 0;
  nvmlSystemGetCudaDriverVersion_v2(&version);
  return fmt::format("{}.{}", NVML_CUDA_DRIVER_VERSION_MAJOR(version), NVML_CUDA_DRIVER_VERSION_MINOR(version));
}

std::vector<Device> all_devices() {
  unsigned count = 0;
  if (nvmlInit() != NVML_SUCCESS || nvmlDeviceGetCount(&count) != NVML_SUCCESS)
    throw Refusal{no_driver, "the devices did not start"};
  std::vector<Device> devices;
  for (unsigned index = 0; index < count; ++index) {
    nvmlDevice_t handle = nullptr;
    nvmlMemory_t memory{};
    nvmlPciInfo_t pci{};
    int major = 0, minor = 0;
    nvmlDeviceGetHandleByIndex(index, &handle);
    nvmlDeviceGetMemoryInfo(handle, &memory);
    nvmlDeviceGetPciInfo(handle, &pci);
    nvmlDeviceGetCudaComputeCapability(handle, &major, &minor);
    const auto size = [](unsigned long long bytes) { return Value{std::to_string(bytes >> 20), "MiB"}; };
    devices.push_back({{"index", {std::to_string(index)}},
                       {"count", {std::to_string(count)}},
                       {"name", {text_of(nvmlDeviceGetName, handle)}},
                       {"uuid", {text_of(nvmlDeviceGetUUID, handle)}},
                       {"pci.bus_id", {pci.busId}},
                       {"driver_version", {text_of(nvmlSystemGetDriverVersion)}},
                       {"compute_cap", {fmt::format("{}.{}", major, minor)}},
                       {"compute_mode", {"Default"}},
                       {"memory.total", size(memory.total)},
                       {"memory.free", size(memory.free)},
                       {"memory.used", size(memory.used)},
                       {"memory.reserved", size(0)},
                       {"utilization.gpu", {"0", "%"}},
                       {"utilization.memory", {"0", "%"}}});
    // What only hardware has.
    for (const char* field : {"serial", "pstate", "temperature.gpu", "fan.speed", "power.draw", "power.limit",
                              "clocks.sm", "clocks.mem", "mig.mode.current"})
      devices.back()[field] = {"[N/A]"};
  }
  return devices;
}

std::vector<Device> chosen_devices(const std::string& list) {
  std::vector<Device> all = all_devices(), chosen;
  if (list.empty()) return all;
  for (const std::string& name : split(list)) {
    const auto found = std::ranges::find_if(all, [&](const Device& device) {
      return name == device.at("index").text || name == device.at("uuid").text || name == device.at("pci.bus_id").text;
    });
    if (found == all.end()) throw Refusal{not_found, fmt::format("there is no device {}: see ANYWARP_DEVICES", name)};
    chosen.push_back(*found);
  }
  return chosen;
}

std::string with_unit(const Value& value) { return value.unit.empty() ? value.text : value.text + " " + value.unit; }

void print_query(const std::vector<Device>& devices, Words fields, const Words& format) {
  const auto has = [&](const char* word) { return std::ranges::count(format, word); };
  if (has("csv") + has("noheader") + has("nounits") != std::ssize(format))
    throw Refusal{bad_argument, "the format must be csv, with noheader and nounits if wanted"};
  Words header;
  for (std::string& field : fields) {
    if (field.starts_with("gpu_")) field = field == "gpu_bus_id" ? "pci.bus_id" : field.substr(4);
    if (!devices[0].contains(field)) {
      throw Refusal{bad_argument, fmt::format("the field '{}' is not supported; these are: {}", field,
                                              fmt::join(std::views::keys(devices[0]), " "))};
    }
    const std::string& unit = devices[0].at(field).unit;
    header.push_back(unit.empty() ? field : fmt::format("{} [{}]", field, unit));
  }
  if (has("noheader") == 0) fmt::print("{}\n", fmt::join(header, ", "));
  for (const Device& device : devices) {
    Words row;
    for (const std::string& field : fields)
      row.push_back(has("nounits") != 0 ? device.at(field).text : with_unit(device.at(field)));
    fmt::print("{}\n", fmt::join(row, ", "));
  }
}

void print(int mode, const std::vector<Device>& devices) {
  const std::string driver = devices[0].at("driver_version").text;
  if (mode == 'v') {
    fmt::print(
        "NVIDIA-SMI version  : {0}\nNVML version        : {0}\nDRIVER version      : {0}\nCUDA Version        : {1}\n",
        driver, cuda_version());
  } else if (mode == 'q') {
    fmt::print("Driver Version : {}\nCUDA Version : {}\nAttached GPUs : {}\n", driver, cuda_version(),
               devices[0].at("count").text);
  } else if (mode != 'L') {
    fmt::print("| NVIDIA-SMI {0}    Driver Version: {0}    CUDA Version: {1} |\n", driver, cuda_version());
  }
  for (const Device& device : devices) {
    const auto field = [&](const char* name) { return with_unit(device.at(name)); };
    if (mode == 'L') fmt::print("GPU {}: {} (UUID: {})\n", field("index"), field("name"), field("uuid"));
    if (mode == 0) {
      fmt::print("| {:>3}  {}  {}  {}MiB / {}MiB |\n", field("index"), field("name"), field("pci.bus_id"),
                 device.at("memory.used").text, device.at("memory.total").text);
    }
    if (mode == 'q') {
      fmt::print(
          "GPU {}\n    Product Name : {}\n    GPU UUID : {}\n    FB Memory Usage\n        Total : {}\n        Used : "
          "{}\n        Free : {}\n",
          field("pci.bus_id"), field("name"), field("uuid"), field("memory.total"), field("memory.used"),
          field("memory.free"));
    }
  }
  if (mode != 'L') fmt::print("{}\n", notice);
}

}  // namespace

int main(int count, char** words) try {
  constexpr option options[] = {{"list-gpus", no_argument, nullptr, 'L'},
                                {"query", no_argument, nullptr, 'q'},
                                {"query-gpu", required_argument, nullptr, 'g'},
                                {"format", required_argument, nullptr, 'f'},
                                {"id", required_argument, nullptr, 'i'},
                                {"version", no_argument, nullptr, 'v'},
                                {"help", no_argument, nullptr, 'h'},
                                {}};
  std::map<int, std::string> values;
  int mode = 0;
  opterr = 0;
  for (int letter = 0; (letter = getopt_long(count, words, "+Lqhi:", options, nullptr)) != -1;) {
    if (letter == '?')
      throw Refusal{bad_argument, fmt::format("an option is not supported, or lacks its value. Usage: {}", usage)};
    values[letter] = optarg ? optarg : "";
    if (letter != 'i' && letter != 'f') mode = letter;
  }
  if (optind < count)
    throw Refusal{bad_argument, fmt::format("'{}' is not supported. Usage: {}", words[optind], usage)};
  if (mode == 'h') {
    fmt::print("Usage: {}\n\n{}\n", usage, notice);
  } else if (mode == 'g') {
    print_query(chosen_devices(values['i']), split(values['g']), split(values['f']));
  } else {
    print(mode, chosen_devices(values['i']));
  }
  return 0;
} catch (const Refusal& refusal) {
  fmt::print(stderr, "anywarp: nvidia-smi: {}\n", refusal.cause);
  return refusal.status;
}
