// An entry is a file, written under another name and then renamed, so there are no locks and no index to damage.
// Its modification time is the time of its last use.
#include "support/cache.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <vector>

#include "support/files.hpp"
#include "support/sizes.hpp"

namespace anywarp::cache {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t default_size_limit = uint64_t{2} << 30;
constexpr size_t checksum_size = 32;
constexpr std::string_view plain_files = "files";

// Another process may be about to open what it has just looked up.
constexpr time_t seconds_in_use = 60;

std::optional<fs::path> shared_parent() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value ? value : "");
  };
  std::error_code ignored;
  if (const auto chosen = variable("ANYWARP_CACHE_DIR"); !chosen.empty()) return fs::absolute(chosen, ignored);
  if (const auto xdg = variable("XDG_CACHE_HOME"); xdg.is_absolute()) return xdg / "anywarp";
  if (const auto home = variable("HOME"); home.is_absolute() && fs::is_directory(home, ignored)) {
    return home / ".cache/anywarp";
  }
  return std::nullopt;
}

struct Entry {
  time_t last_use;
  uint64_t bytes;
  fs::path file;
};

std::vector<Entry> entries() {
  std::vector<Entry> found;
  const auto root = directory();
  if (!root) return found;
  std::error_code error;
  for (fs::recursive_directory_iterator at(*root, error), end; !error && at != end; at.increment(error)) {
    struct stat status{};
    if (lstat(at->path().c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
      found.push_back({status.st_mtime, static_cast<uint64_t>(status.st_size), at->path()});
    }
  }
  return found;
}

uint64_t total_bytes(const std::vector<Entry>& all) {
  uint64_t total = 0;
  for (const Entry& entry : all) total += entry.bytes;
  return total;
}

// Listing the cache is slow, so a store does it by lot: about once for each 32nd of the limit that is written.
void trim_sometimes(const std::string& checksum, uint64_t bytes_written) {
  const uint64_t limit = size_limit().value_or(default_size_limit);
  const uint64_t lot = std::stoull(checksum.substr(0, 16), nullptr, 16);
  if (lot % (limit / 32 + 1) > bytes_written) return;

  auto all = entries();
  uint64_t total = total_bytes(all);
  std::ranges::sort(all, {}, &Entry::last_use);
  const time_t now = time(nullptr);
  for (const Entry& entry : all) {
    if (total <= limit || entry.last_use > now - seconds_in_use) break;
    unlink(entry.file.c_str());
    total -= entry.bytes;
  }
}

std::optional<fs::path> write_entry(std::string_view kind, std::string_view key, std::string_view contents,
                                    const std::string& checksum, unsigned mode) {
  const auto root = directory();
  if (!root) return std::nullopt;
  trim_sometimes(checksum, contents.size());
  mkdir((*root / kind).c_str(), 0700);
  auto file = *root / kind / key;
  if (files::replace(file, contents, mode)) return std::nullopt;
  return file;
}

void mark_used(const fs::path& file) { utimensat(AT_FDCWD, file.c_str(), nullptr, 0); }

// Empty if it cannot be read. It is mapped, since copying a precompiled header takes longer than its digest.
std::string digest_of_file(const fs::path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return {};
  struct stat status{};
  fstat(descriptor, &status);
  const size_t size = status.st_size;
  void* bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, descriptor, 0);
  close(descriptor);
  if (bytes == MAP_FAILED) {
    const auto contents = files::read(file);
    return contents ? digest({*contents}) : "";
  }
  std::string sum = digest({std::string_view(static_cast<const char*>(bytes), size)});
  munmap(bytes, size);
  return sum;
}

}  // namespace

std::optional<fs::path> directory() {
  const auto parent = shared_parent();
  if (!parent) return std::nullopt;
  // The cache holds code that will be run, and the parent may be anybody's, such as /tmp.
  auto own = *parent / ("user-" + std::to_string(geteuid()));
  struct stat status{};
  if (lstat(own.c_str(), &status) != 0) {
    std::error_code ignored;
    fs::create_directories(*parent, ignored);
    mkdir(own.c_str(), 0700);
    if (lstat(own.c_str(), &status) != 0) return std::nullopt;
  }
  if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & 022) != 0) return std::nullopt;
  return own;
}

std::optional<std::string> load(std::string_view kind, std::string_view key) {
  const auto root = directory();
  if (!root) return std::nullopt;
  const auto file = *root / kind / key;
  auto contents = files::read(file);
  if (!contents || contents->size() < checksum_size) return std::nullopt;
  const size_t size = contents->size() - checksum_size;
  if (!contents->ends_with(digest({kind, key, std::string_view(*contents).substr(0, size)}))) return std::nullopt;
  contents->resize(size);
  mark_used(file);
  return contents;
}

void store(std::string_view kind, std::string_view key, std::string_view bytes) {
  const auto checksum = digest({kind, key, bytes});
  write_entry(kind, key, std::string(bytes) + checksum, checksum, 0600);
}

std::optional<fs::path> store_file(std::string_view bytes) {
  const auto name = digest({bytes});
  return write_entry(plain_files, name, bytes, name, 0700);
}

std::optional<fs::path> find_file(std::string_view name) {
  const auto root = directory();
  if (!root) return std::nullopt;
  auto file = *root / plain_files / name;
  mark_used(file);
  if (digest_of_file(file) != name) return std::nullopt;
  return file;
}

std::optional<uint64_t> size_limit() {
  const char* text = std::getenv("ANYWARP_CACHE_SIZE");
  return text && *text ? parse_size(text) : default_size_limit;
}

uint64_t size() { return total_bytes(entries()); }

void clear() {
  for (const Entry& entry : entries()) fs::remove(entry.file);
}

}  // namespace anywarp::cache
