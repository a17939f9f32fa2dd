#include "support/origin.hpp"

#include <filesystem>

namespace anywarp {
namespace {

// A folder of this name that holds the witness is the root of a library.
struct LibraryRoot {
  std::string_view name, witness;
  Origin origin;
};

constexpr LibraryRoot library_roots[] = {
    {"cub", "block/block_radix_rank.cuh", Origin::cub},   {"cuda", "std/cstddef", Origin::libcudacxx},
    {"nv", "detail/__target_macros", Origin::libcudacxx}, {"thrust", "detail/config/config.h", Origin::toolkit},
    {"include", "anywarp/prelude.h", Origin::toolkit},    {"include", "__clang_cuda_math.h", Origin::system},
    {"include", "c10/core/TensorImpl.h", Origin::system}, {"c++", "v1/__config", Origin::system},
};

bool is_there(const std::filesystem::path& file) {
  std::error_code ignored;
  return std::filesystem::exists(file, ignored);
}

// The program was built elsewhere, so only the layout of an installation is left to go by.
Origin origin_of_absent(std::string_view file) {
  constexpr std::pair<std::string_view, Origin> layouts[] = {{"share/anywarp/cccl/cub/", Origin::cub},
                                                             {"share/anywarp/cccl/cuda/", Origin::libcudacxx},
                                                             {"share/anywarp/", Origin::toolkit},
                                                             {"/include/c++/", Origin::system},
                                                             {"/lib/clang/", Origin::system}};
  for (const auto& [part, origin] : layouts) {
    if (file.find(part) != std::string_view::npos) return origin;
  }
  return Origin::user;
}

}  // namespace

Origin origin_of(std::string_view file) {
  // Not made normal first: a step up from a link leads elsewhere than the text says.
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(file, error);
  for (std::filesystem::path folder = real.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    for (const auto& [name, witness, origin] : library_roots) {
      if (folder.filename() != name || !is_there(folder / witness)) continue;
      return real == folder / "anywarp/scaffolding.h" ? Origin::scaffolding : origin;
    }
    // libstdc++ has a folder for each version.
    if (folder.parent_path().filename() == "c++" && is_there(folder / "bits/stl_algobase.h")) return Origin::system;
  }
  const std::string written = std::filesystem::path(file).lexically_normal();
  if (written.starts_with("/usr/include/")) return Origin::system;
  if (error) return origin_of_absent(written);
  constexpr std::string_view installed = "/share/anywarp/";
  const size_t at = written.rfind(installed);
  const bool is_installed =
      at != std::string::npos && is_there(written.substr(0, at + installed.size()) + "include/anywarp/prelude.h");
  return is_installed ? Origin::toolkit : Origin::user;
}

}  // namespace anywarp
