#include "compiler/cpu/ptx_from_ir.hpp"

#include <algorithm>
#include <regex>
#include <set>

#include "compiler/cpu/clang.hpp"
#include "compiler/error.hpp"
#include "compiler/host/file_io.hpp"
#include "compiler/host/installation.hpp"
#include "compiler/host/process.hpp"
#include "support/checking_marks.hpp"
#include "support/container.hpp"

namespace anywarp::compiler {
namespace {

// Replaces each line of IR for which `rewrite` gives a text. It is also given a number for new names.
std::string rewrite_lines(std::string_view ir, auto rewrite) {
  std::string result;
  for (unsigned number = 0; const std::string& line : split(ir, '\n'))
    result += rewrite(line, ++number).value_or(line) + '\n';
  return result;
}

// Where a pointer into a shared, constant or device array is cast to a wider type, clang keeps the array's alignment
// and splits the access. nvcc trusts the cast, so that a GPU faults if it is wrong.
class TrustCasts {
 public:
  std::optional<std::string> operator()(const std::string& line, unsigned /*number*/) {
    if (line.starts_with("define ")) into_arrays_.clear();
    if (const size_t opcode = line.find(" = getelementptr "); opcode != std::string::npos) {
      // A struct may be packed, unless it is a vector.
      const size_t base = std::min(line.find(", ptr ", opcode), line.size());
      const std::string_view pointer = between(std::string_view(line).substr(base), ", ptr ", ", i64 ");
      const bool is_of_variable = contains(pointer, "addrspacecast (ptr addrspace(") && !contains(pointer, "%");
      const std::string element(between(std::string_view(line).substr(opcode, base + 1 - opcode), "%struct.", ","));
      const bool is_unpacked =
          line.find('%', opcode) > base || matches_any(element, "float[24] int[24] uint[24] double2");
      if (is_unpacked && (is_of_variable || into_arrays_.contains(pointer)))
        into_arrays_.emplace(line.substr(2, opcode - 2));
      return std::nullopt;
    }
    if (into_arrays_.empty()) return std::nullopt;
    return line.starts_with("  call void @llvm.memcpy.") ? raise_copy(line) : raise_scalar(line);
  }

 private:
  // Only a vector has its size for its alignment, which shows on the other side.
  std::optional<std::string> raise_copy(std::string line) const {
    for (const char* bytes : {"4", "8", "16"}) {
      const std::string aligned = fmt::format("ptr align {} ", bytes);
      if (!contains(line, fmt::format(", i64 {}, i1 false)", bytes)) || !contains(line, aligned)) continue;
      for (size_t at = 0; (at = line.find("ptr align ", at)) != std::string::npos; ++at) {
        const size_t name = line.find(' ', at + aligned.find(bytes)) + 1;
        if (into_arrays_.contains(line.substr(name, line.find(',', name) - name))) line.replace(at, name - at, aligned);
      }
      return line;
    }
    return std::nullopt;
  }

  std::optional<std::string> raise_scalar(std::string line) const {
    const size_t aligned = line.rfind(", align "), pointer = line.rfind(", ptr ");
    if (aligned == std::string::npos || pointer > aligned ||
        !into_arrays_.contains(line.substr(pointer + 6, aligned - pointer - 6)))
      return std::nullopt;
    constexpr std::pair<const char*, const char*> sizes[] = {
        {"double", "8"}, {"i64", "8"}, {"float", "4"}, {"i32", "4"}, {"i16", "2"}};
    for (const auto& [type, bytes] : sizes) {
      if (!line.starts_with(fmt::format("  store {} ", type)) && !contains(line, fmt::format(" = load {},", type)))
        continue;
      return line.replace(aligned + 8, line.find(',', aligned + 1) - aligned - 8, bytes);
    }
    return std::nullopt;
  }

  std::set<std::string, std::less<>> into_arrays_;
};

// A float4 is copied by memcpy, which would be split into narrower accesses whose alignment is less strict.
std::optional<std::string> keep_vector_copy_whole(const std::string& line, unsigned number) {
  if (!line.starts_with("  call void @llvm.memcpy.p0.p0.i64(ptr align ")) return std::nullopt;
  const std::string_view call = between(line, "(", ", i1 false)");
  const size_t second = call.find(", ptr align "), third = call.rfind(", i64 ");
  if (second == std::string_view::npos || third == std::string_view::npos) return std::nullopt;
  const std::string bytes(call.substr(call.rfind(' ') + 1)), alignment = matches_any(bytes, "4 8") ? bytes : "16";
  const std::string aligned = fmt::format("ptr align {} ", alignment);
  const std::string_view to = call.substr(0, second), from = call.substr(second + 2, third - second - 2);
  if (!matches_any(bytes, "4 8 16 32 64") || !to.starts_with(aligned) || !from.starts_with(aligned))
    return std::nullopt;
  const size_t marker = line.find(", !dbg ");
  const std::string place = marker == std::string::npos ? "" : line.substr(marker, line.find(',', marker + 1) - marker);
  return fmt::format(
      "  %anywarp.copy{0} = load {1}, ptr {2}, align {4}{5}\n  store {1} %anywarp.copy{0}, ptr {3}, align {4}{5}",
      number, bytes == "4" ? "i32" : fmt::format("<{} x i32>", std::stoi(bytes) / 4), from.substr(aligned.size()),
      to.substr(aligned.size()), alignment, place);
}

// An access whose constant index is outside its array would be deleted.
std::optional<std::string> hide_bad_index(const std::string& line, unsigned number) {
  constexpr std::string_view indices = ", i64 0, i64 ";
  const size_t array = line.find(" = getelementptr "), last = line.rfind(indices);
  if (array == std::string::npos || last == std::string::npos) return std::nullopt;
  const size_t type = line.find_first_of("[%{,", array), index = last + indices.size();
  char* end = nullptr;
  const int64_t value = std::strtoll(&line[index], &end, 10);
  if (line[type] != '[' || end == &line[index]) return std::nullopt;
  if (value >= 0 && value < std::strtoll(&line[type + 1], nullptr, 10)) return std::nullopt;
  return fmt::format("  %anywarp.index{0} = call i64 asm \"mov.b64 $0, {1};\", \"=l\"()\n{2}%anywarp.index{0}{3}",
                     number, value, line.substr(0, index), end);
}

// Local arrays would be merged into one nameless variable, in which an overrun of one lands in the next.
std::optional<std::string> set_local_apart(const std::string& line, unsigned /*number*/) {
  // These must be given an alloca, and matter only to an optimiser.
  if (line.starts_with("  call void @llvm.lifetime.")) return "";
  constexpr std::string_view opcode = " = alloca ", aligned = ", align ";
  const size_t opcode_at = line.find(opcode), aligned_at = line.rfind(aligned);
  if (!line.starts_with("  %") || opcode_at == std::string::npos || aligned_at == std::string::npos)
    return std::nullopt;
  const std::string value = line.substr(2, opcode_at - 2);
  const std::string type = line.substr(opcode_at + opcode.size(), aligned_at - opcode_at - opcode.size());
  const bool has_count = !contains("]}>\"", type.substr(type.size() - 1)) && contains(type, ", i");
  if (has_count) return std::nullopt;
  std::string name = value.substr(1, value.find('.') - 1);
  std::erase_if(name, [](unsigned char letter) { return letter > 127 || (!std::isalnum(letter) && letter != '_'); });
  // nvcc keeps most arrays in registers, so programs cast them to vectors whatever their alignment.
  const auto alignment = std::max(16L, std::strtol(&line[aligned_at + aligned.size()], nullptr, 10));
  return fmt::format(
      "  {0} = call ptr asm sideeffect \"{{ .local .align 16 .b8 {4}before[64]; .local .align {2} .b8 {3}{1}[$1]; "
      ".local .b8 {4}after[256]; mov.u64 $0, {3}{1}; cvta.local.u64 $0, $0; }}\", \"=l,n\""
      "(i64 ptrtoint (ptr getelementptr ({5}, ptr null, i32 1) to i64))",
      value, name, alignment, checking_marks::local_prefix, checking_marks::gap_prefix, type);
}

void run_llvm_tool(const std::string& name, const Words& arguments) {
  const ToolResult result = run_tool(Words{llvm_tool(name)} + arguments);
  if (result.succeeded) return;
  throw Error("cannot build the device code: {}", result.output.substr(0, result.output.find('\n')));
}

std::string with_accesses_whole(const fs::path& unoptimised_ir) {
  return rewrite_lines(rewrite_lines(read_file(unoptimised_ir), TrustCasts{}), keep_vector_copy_whole);
}

Words target_of(std::string_view ir) {
  const std::string processor(between(ir, "\"target-cpu\"=\"", "\""));
  return {"-mcpu=" + (processor.empty() ? "sm_80" : processor), "-mattr=+ptx87", "-expand-fp-convert-bits=64"};
}

std::string optimised_ptx(Workspace& workspace, const std::string& ir, const Words& options, const Words& for_opt) {
  const fs::path file = workspace.scratch_file(".ll"), optimised = workspace.scratch_file(".bc");
  const fs::path ptx = workspace.scratch_file(".ptx");
  write_file(file, ir);
  run_llvm_tool("opt", options + for_opt + Words{file, "-o", optimised});
  run_llvm_tool("llc", options + Words{optimised, "-o", ptx});
  return read_file(ptx);
}

// Else a static __constant__ variable would be taken to keep its first value.
std::optional<std::string> let_host_write(const std::string& line, unsigned /*number*/) {
  constexpr std::string_view before = " = internal addrspace(4) ";
  const size_t at = line.find(std::string(before) + "constant ");
  if (!line.starts_with("@_Z") || line.starts_with("@_ZZ") || at == std::string::npos) return std::nullopt;
  return std::string(line).insert(at + before.size(), "externally_initialized ");
}

// clang was asked to keep every variable, but threadIdx and the constants of std are not the user's.
std::optional<std::string> keep_only_users(const std::string& line, unsigned /*number*/) {
  if (!line.starts_with("@llvm.compiler.used = ")) return std::nullopt;
  static const std::regex foreign(R"(addrspace\(4\) @(_ZL\d(thread|block|grid)(Idx|Dim)|_ZNSt\w+) )");
  return std::regex_replace(line, foreign, "addrspace(1) @_ZL22__anywarp_keeps_module ");
}

}  // namespace

fs::path llvm_tool(const std::string& name) {
  fs::path tool = fs::canonical(installation::clang()).parent_path() / name;
  if (!fs::exists(tool))
    throw Error("check, profile and -ptx need {}: install LLVM's tools of the same version as clang", tool.string());
  return tool;
}

Words unoptimised_ir_action() {
  return {"-S", "-emit-llvm", "-fno-discard-value-names", "-Xclang", "-disable-llvm-passes"};
}

std::string make_checking_ptx(Workspace& workspace, const fs::path& unoptimised_ir) {
  const fs::path file = workspace.scratch_file(".ll"), inlined = workspace.scratch_file(".ll");
  const fs::path ptx = workspace.scratch_file(".ptx");
  const std::string ir = rewrite_lines(with_accesses_whole(unoptimised_ir), hide_bad_index);
  write_file(file, ir);
  run_llvm_tool("opt", {"-passes=function(sroa),always-inline,cgscc(inline,function(sroa)),elim-avail-extern,globaldce",
                        "-S", file, "-o", inlined});
  write_file(file, rewrite_lines(read_file(inlined), set_local_apart));
  run_llvm_tool("llc", target_of(ir) + Words{"-O0", file, "-o", ptx});
  return read_file(ptx) + std::string(checking_marks::last_line);
}

std::string make_profiling_ptx(Workspace& workspace, const fs::path& unoptimised_ir) {
  const std::string ir = with_accesses_whole(unoptimised_ir);
  // nvcc leaves a store in each arm of a branch, where clang would make one after them.
  return optimised_ptx(workspace, ir, target_of(ir) + Words{"-O2"}, {"-sink-common-insts=false", printf_in_step}) +
         container::profiling_mark;
}

std::string make_loadable_ptx(Workspace& workspace, const fs::path& unoptimised_ir, const Words& device_pass) {
  const std::string ir = rewrite_lines(rewrite_lines(read_file(unoptimised_ir), let_host_write), keep_only_users);
  Words options = target_of(ir) + Words{"-O2"};
  for (size_t at = 1; at < device_pass.size(); ++at) {
    if (device_pass[at - 1] == "-mllvm") options.push_back(device_pass[at]);
  }
  sort_unique(options);
  return optimised_ptx(workspace, ir, options, {});
}

}  // namespace anywarp::compiler
