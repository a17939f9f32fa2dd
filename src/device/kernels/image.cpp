#include "device/kernels/image.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <utility>

#include "device/failure.hpp"
#include "device/settings.hpp"
#include "support/sizes.hpp"

namespace anywarp::device {
namespace {

int target_of(const Image& image) try {
  constexpr std::string_view directive = "\n.target sm_";
  const std::string_view text = image.ptx();
  int target = 0;
  if (const size_t place = text.find(directive); place != std::string_view::npos) {
    std::from_chars(text.data() + place + directive.size(), text.data() + text.size(), target);
  }
  return target;
} catch (const Failure&) {
  return 0;  // Its kernels will say so when they are launched.
}

}  // namespace

std::vector<std::string_view> sections_of(const void* container, container::SectionKind kind, size_t bytes) {
  const auto* next = static_cast<const char*>(container);
  const auto skip = [&](uint64_t count) {
    if (count > bytes) fail(cudaErrorInvalidKernelImage, "its device code is cut short");
    bytes -= count;
    return std::exchange(next, next + count);
  };
  const auto read = [&](auto& part) { std::memcpy(&part, skip(sizeof part), sizeof part); };
  container::Header header{};
  read(header);
  if (header.magic != container::magic) {
    fail(cudaErrorNoKernelImageForDevice, "its object file was not compiled by anywarp: build it with `anywarp cc`");
  }
  if (header.version > container::version) {
    fail(cudaErrorUnsupportedPtxVersion, "it was compiled by a newer anywarp (format {}; this one reads up to {})",
         header.version, container::version);
  }
  std::vector<std::string_view> texts;
  for (uint32_t index = 0; index < header.section_count; ++index) {
    container::Section section{};
    read(section);
    if (section.kind == kind && section.bytes > container::largest_ptx) {
      fail(cudaErrorInvalidPtx, "its source gives {} of PTX: the limit is {}", describe_size(section.bytes),
           describe_size(container::largest_ptx));
    }
    // The text is not read: a library may hold hundreds of megabytes, and each query of the capability comes here.
    const std::string_view text(skip((section.bytes + 7) / 8 * 8), section.bytes);
    if (section.kind == kind) texts.push_back(text.substr(0, text.find_last_not_of('\0') + 1));
  }
  return texts;
}

std::string_view Image::ptx() const {
  if (!container) return loaded_ptx;
  using enum container::SectionKind;
  const bool is_debugged = settings().is_debugged, is_checked = settings().findings_file;
  std::vector<std::string_view> texts;
  if (is_debugged && is_checked) texts = sections_of(container, debugged_checking_ptx);
  if (texts.empty() && is_debugged) texts = sections_of(container, debugging_ptx);
  if (texts.empty() && is_checked) texts = sections_of(container, checking_ptx);
  if (texts.empty()) texts = sections_of(container, optimised_ptx);
  if (texts.empty() || texts[0].empty()) fail(cudaErrorNoKernelImageForDevice, "its object file holds no PTX");
  return texts[0];
}

bool Image::is_managed(const void* variable) const {
  const auto address = reinterpret_cast<uint64_t>(variable);
  return address >= managed_pages.begin && address < managed_pages.end;
}

std::list<Image>& images() {
  static auto& instance = *new std::list<Image>;
  return instance;
}

int compute_capability() {
  if (settings().capability != 0) return settings().capability;
  int newest = 0;
  for (const Image& image : images()) {
    if (image.link_group == 0) newest = std::max(newest, target_of(image));
  }
  return newest != 0 ? newest : 80;
}

}  // namespace anywarp::device
