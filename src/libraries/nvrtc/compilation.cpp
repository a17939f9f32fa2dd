#include "libraries/nvrtc/compilation.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <regex>
#include <set>

#include "libraries/common/call.hpp"
#include "support/files.hpp"

namespace anywarp::libraries::nvrtc {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr std::string_view as_for_nvcc =
    " --gpu-architecture -arch --std -std --define-macro --undefine-macro --include-path --pre-include -include "
    "--use_fast_math -use_fast_math --ftz -ftz --fmad -fmad --prec-div -prec-div --prec-sqrt -prec-sqrt "
    "--device-debug -G --disable-warnings -w ";
constexpr std::string_view without_effect =
    " --device-c -dc --device-w -dw --relocatable-device-code -rdc --extensible-whole-program -ewp "
    "--generate-line-info -lineinfo --dopt -dopt --maxrregcount -maxrregcount --ptxas-options -Xptxas --restrict "
    "-restrict --extra-device-vectorization -extra-device-vectorization --builtin-move-forward -builtin-move-forward "
    "--builtin-initializer-list -builtin-initializer-list --device-int128 -device-int128 --minimal -minimal "
    "--diag-suppress -diag-suppress --diag-warn -diag-warn --diag-error -diag-error --display-error-number -err-no "
    "--no-source-include "
    "-no-source-include --split-compile -split-compile --pch -pch --no-cache -no-cache ";
constexpr std::string_view device_by_default = " --device-as-default-execution-space -default-device ";
constexpr std::string_view name_variable = "__anywarp_name_";

bool is_among(const std::string& option, std::string_view names) {
  return names.find(" " + option.substr(0, option.find_first_of("= ")) + " ") != std::string_view::npos;
}

Words for_nvcc(const Words& options) {
  Words words;
  for (auto next = options.begin(); next != options.end();) {
    std::string option = *next++;
    if (next != options.end() && !next->starts_with('-') && option.find_first_of("= ") == std::string::npos)
      option += " " + *next++;
    if (is_among(option, without_effect) || is_among(option, device_by_default)) continue;
    if (!is_among(option, as_for_nvcc) && !is_among(option.substr(0, 2), " -D -U -I "))
      fail(NVRTC_ERROR_INVALID_OPTION, "the option {} is unknown, or not supported on the CPU", option);
    const size_t gap = option.find_first_of("= ");
    const bool is_two_words =
        gap != std::string::npos && option[gap] == ' ' && (gap == 2 || is_among(option, as_for_nvcc));
    words.push_back(is_two_words ? option.substr(0, gap) + "=" + option.substr(gap + 1) : option);
    // nvcc would take a comma to begin another macro.
    for (size_t at = 0; (at = words.back().find(',', at)) != std::string::npos; at += 2) words.back().insert(at, "\\");
  }
  return words;
}

class ScratchFolder {
 public:
  ScratchFolder() {
    std::error_code ignored;
    std::string name = fs::temp_directory_path(ignored) / "anywarp-nvrtc-XXXXXX";
    if (!mkdtemp(name.data())) fail(NVRTC_ERROR_INTERNAL_ERROR, "cannot make {}: {}", name, std::strerror(errno));
    path = fs::absolute(name);
  }
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path write(const fs::path& name, const std::string& text) const {
    std::error_code error;
    fs::create_directories((path / name).parent_path(), error);
    if (!error) error = files::replace(path / name, text);
    if (error) fail(NVRTC_ERROR_INTERNAL_ERROR, "cannot write {}: {}", (path / name).string(), error.message());
    return path / name;
  }

  fs::path path;
};

// So that messages name the program's own files.
std::string as_if_from(const std::string& name, const std::string& text) {
  std::string quoted;
  for (const char each : name)
    quoted += each == '\n' ? "\\n" : each == '"' || each == '\\' ? std::string{'\\', each} : std::string{each};
  return fmt::format("#line 1 \"{}\"\n{}\n", quoted, text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text);
}

// The names that the log shows under "previous definition is here" and the like.
std::set<std::string> redefined_names(const std::string& log) {
  static const std::regex note(R"(note: previous de.*\n(.*)\n([ |~]*)\^)"), name(R"(^\w+)");
  std::set<std::string> names;
  for (std::sregex_iterator each(log.begin(), log.end(), note), end; each != end; ++each) {
    const std::string line = each->str(1), rest = line.substr(std::min<size_t>(each->length(2), line.size()));
    if (std::smatch found; std::regex_search(rest, found, name)) names.insert(found.str());
  }
  return names;
}

std::string main_text(const Source& source, const Words& options, const std::set<std::string>& freed_names) {
  std::string text = as_if_from(source.name, source.text);
  if (std::ranges::any_of(options, [](const auto& option) { return is_among(option, device_by_default); }))
    text = "#pragma clang force_cuda_host_device begin\n" + text + "#pragma clang force_cuda_host_device end\n";
  // assert is built into NVRTC. CCCL must choose its ways for clang before it can see the macro.
  std::string start = "#include <assert.h>\n#include <cuda/std/__cccl/compiler.h>\n#include <nv/target>\n";
  start += "#define __CUDACC_RTC__ 1\n";
  for (const std::string& name : freed_names) start += fmt::format("#undef {}\n", name);
  text.insert(0, start);
  for (size_t index = 0; const std::string& expression : source.name_expressions) {
    text += as_if_from("name expression", fmt::format("__device__ const void* {}{} = (const void*)({});", name_variable,
                                                      index++, expression));
  }
  return text;
}

// Its variable's line ends in "= NAME;" or "= generic(NAME);".
std::string lowered_name(const std::string& ptx, size_t index) {
  const std::string start = fmt::format(" {}{} = ", name_variable, index);
  const size_t at = ptx.find(start);
  if (at == std::string::npos) return {};
  const std::string value = ptx.substr(at + start.size(), ptx.find_first_of(");", at) - at - start.size());
  return value.substr(value.find('(') + 1);
}

fs::path compiler_path() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&compiler_path), &self);
  std::error_code ignored;
  return fs::canonical(self.dli_fname, ignored).parent_path().parent_path() / "bin/anywarp";
}

std::vector<char*> pointers_to(Words& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

void run_compiler(Words command, const fs::path& log) {
  Words environment;
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view setting = *entry;
    if (!setting.starts_with("NVCC_") && !setting.starts_with("LD_PRELOAD=")) environment.emplace_back(setting);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, command[0].c_str(), &actions, nullptr, pointers_to(command).data(),
                                pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error) fail(NVRTC_ERROR_BUILTIN_OPERATION_FAILURE, "cannot run {}: {}", command[0], std::strerror(error));
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace

Compiled compile(const Source& source, const Words& options) try {
  const ScratchFolder folder;
  // Nested, so that a header's name may begin with some "../".
  const fs::path sources = "s/s/s/s/s/s", main_name = sources / "__anywarp_main.cu",
                 main_file = folder.path / main_name;
  Words command = {compiler_path(), "cc", "-ptx", main_file, "-o", folder.path / "ptx"};
  if (!source.headers.empty()) command.push_back("-I" + (folder.path / sources).string());
  for (const auto& [name, text] : source.headers) {
    const fs::path file = (sources / name).lexically_normal();
    if (*file.begin() != "s") fail(NVRTC_ERROR_INVALID_INPUT, "the header's name {} must be a relative path", name);
    folder.write(file, as_if_from(name, text));
  }
  std::ranges::copy(for_nvcc(options), std::back_inserter(command));
  command.push_back("-I" + fs::absolute(source.name).parent_path().string());

  // NVRTC has no C library, so ours gives up each name that the program wants for itself.
  Compiled result;
  std::set<std::string> freed_names;
  for (bool goes_on = true; goes_on;) {
    folder.write(main_name, main_text(source, options, freed_names));
    run_compiler(command, folder.path / "log");
    result = {.log = files::read(folder.path / "log").value_or(""),
              .ptx = files::read(folder.path / "ptx").value_or("")};
    goes_on = false;
    for (const std::string& name : redefined_names(result.log)) {
      if (!result.ptx.empty() || !freed_names.insert(name).second) continue;
      command.push_back(fmt::format("-D{0}=__anywarp_c_{0}", name));
      goes_on = true;
    }
  }
  for (size_t at = 0; (at = result.log.find(main_file.native(), at)) != std::string::npos; at += source.name.size())
    result.log.replace(at, main_file.native().size(), source.name);
  if (result.ptx.empty()) result.status = NVRTC_ERROR_COMPILATION;
  for (size_t index = 0; const std::string& expression : source.name_expressions)
    result.lowered_names[expression] = lowered_name(result.ptx, index++);
  return result;
} catch (const Failure& failure) {
  return {static_cast<nvrtcResult>(failure.status), "anywarp: " + failure.cause + "\n"};
}

}  // namespace anywarp::libraries::nvrtc
