#include "device/kernels/printf.hpp"

#include <atomic>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>

namespace anywarp::device {
namespace {

class Formatter {
 public:
  Formatter(const std::byte* arguments, const std::function<const char*(uint64_t)>& string_at)
      : arguments_(arguments), string_at_(string_at) {}

  Printed format(const char* text) {
    for (next_ = text; *next_ != '\0';) {
      if (*next_ == '%') {
        convert();
      } else {
        result_.text += *next_++;
      }
    }
    return std::move(result_);
  }

 private:
  template <class T>
  T take() {
    offset_ = (offset_ + sizeof(T) - 1) / sizeof(T) * sizeof(T);
    T value;
    std::memcpy(&value, arguments_ + offset_, sizeof value);
    offset_ += sizeof value;
    ++result_.arguments;
    return value;
  }

  std::string take_any_of(const char* characters) {
    const char* start = next_;
    next_ += std::strspn(next_, characters);
    return {start, next_};
  }

  std::string take_width() {
    if (*next_ != '*') return take_any_of("0123456789");
    ++next_;
    return std::to_string(take<int32_t>());
  }

  template <class T>
  void append(const std::string& specification, T value) {
    const int length = std::snprintf(nullptr, 0, specification.c_str(), value);
    if (length <= 0) return;
    const size_t end = result_.text.size();
    result_.text.resize(end + length);
    std::snprintf(&result_.text[end], length + 1, specification.c_str(), value);
  }

  void convert() {
    const char* start = next_++;
    std::string specification = "%" + take_any_of("-+ #0");
    specification += take_width();
    if (*next_ == '.') {
      specification += *next_++;
      specification += take_any_of("0123456789");  // A GPU knows no `.*`, and prints it as it stands.
    }
    const std::string size = take_any_of("hljztL");
    const char type = *next_;
    if (type != '\0') ++next_;
    const auto is_one_of = [&](std::string_view types) { return types.find(type) != std::string_view::npos; };

    if (type == '%') {
      result_.text += '%';
    } else if (is_one_of("diouxX") && size.find_first_not_of('h') != std::string::npos) {
      append(specification + "ll" + type, take<long long>());
    } else if (is_one_of("diouxX")) {
      append(specification + size.substr(0, 2) + type, take<int32_t>());
    } else if (type == 'c') {
      append(specification + type, take<int32_t>());
    } else if (is_one_of("aAeEfFgG")) {
      append(specification + type, take<double>());
    } else if (type == 'p') {
      append(specification + type, take<void*>());
    } else if (type == 's') {
      const auto address = take<uint64_t>();
      append(specification + type, address != 0 ? string_at_(address) : "(null)");
    } else {
      result_.text.append(start, next_);
    }
  }

  const std::byte* arguments_;
  const std::function<const char*(uint64_t)>& string_at_;
  const char* next_ = nullptr;
  size_t offset_ = 0;
  Printed result_;
};

struct Output {
  std::mutex mutex;
  std::map<uint64_t, std::string> by_context;
  std::atomic<bool> has_text{false};

  void write(uint64_t context) {
    const auto entry = by_context.extract(context);
    if (entry.empty()) return;
    std::fwrite(entry.mapped().data(), 1, entry.mapped().size(), stdout);
    std::fflush(stdout);
    has_text = !by_context.empty();
  }
};

Output& output() {
  static auto& instance = *new Output;
  return instance;
}

}  // namespace

Printed format_device_printf(const char* format, const std::byte* arguments,
                             const std::function<const char*(uint64_t)>& string_at) {
  return Formatter(arguments, string_at).format(format);
}

std::string first_unknown_conversion(const char* format) {
  for (const char* next = format; (next = std::strchr(next, '%')) != nullptr;) {
    const char* const start = next++;
    const auto skip = [&](const char* letters) {
      const std::string_view skipped(next, std::strspn(next, letters));
      next += skipped.size();
      return skipped;
    };
    const std::string_view shape = skip("-+ #0123456789.*'$I"), size = skip("hlLjztq");
    if (*next == '\0') break;
    const char type = *next++;
    const std::string_view known_types = size.empty()                 ? "%cdiouxXpsaAeEfFgG"
                                         : size == "ll"               ? "diouxX"
                                         : size == "h" || size == "l" ? "diouxXaAeEfFgG"
                                                                      : "";
    if (known_types.find(type) == known_types.npos || shape.find_first_of("'$I") != shape.npos ||
        shape.find(".*") != shape.npos)
      return {start, next};
  }
  return {};
}

void buffer_output(uint64_t context, std::string_view text) {
  if (text.empty()) return;
  const std::lock_guard lock(output().mutex);
  output().has_text = true;
  const std::string& buffered = output().by_context[context] += text;
  if (buffered.size() >= output_buffer_bytes) output().write(context);
}

void flush_output(uint64_t context) {
  if (!has_buffered_output()) return;
  const std::lock_guard lock(output().mutex);
  output().write(context);
}

void flush_output() {
  if (!has_buffered_output()) return;
  const std::lock_guard lock(output().mutex);
  while (output().has_text) output().write(output().by_context.begin()->first);
}

bool has_buffered_output() { return output().has_text; }

}  // namespace anywarp::device
