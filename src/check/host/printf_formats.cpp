// Conversions that the host's printf knows and a GPU's does not. The code of each launched kernel is searched, since
// many calls lie on paths for errors that a test never takes.
#include <unordered_set>

#include "check/host/check.hpp"
#include "device/kernels/printf.hpp"

namespace anywarp::check::host {
namespace {

// The strings in variables of the module that the call may be given first.
std::vector<std::string> formats_of(const ptx::Function& function, size_t call) {
  std::vector<ptx::Operand> pending;
  const ptx::Variable* argument = function.body[call].arguments.at(0);
  for (size_t index = call; index-- > 0 && pending.empty();) {
    const ptx::Instruction& store = function.body[index];
    if (store.kind == ptx::Kind::store && store.address->base.variable == argument) pending = store.sources;
  }
  std::vector<std::string> formats;
  for (std::unordered_set<uint32_t> seen; !pending.empty();) {
    const ptx::Operand operand = pending.back();
    pending.pop_back();
    if (operand.variable && operand.bits < operand.variable->initial.size()) {
      const std::vector<std::byte>& bytes = operand.variable->initial;
      formats.emplace_back(reinterpret_cast<const char*>(&bytes[operand.bits]), bytes.size() - operand.bits);
    }
    if (operand.kind != ptx::Operand::Kind::reg || !seen.insert(operand.reg).second) continue;
    for (const ptx::Instruction& each : function.body) {
      if (each.results.size() == 1 && each.results[0].reg == operand.reg &&
          (each.opcode == "mov" || each.opcode == "cvta" || each.opcode == "selp"))
        pending.insert(pending.end(), each.sources.begin(), each.sources.end());
    }
  }
  return formats;
}

class PrintfFormats final : public Check {
 public:
  using Check::Check;

  void launches(const Step& step, const device::Kernel& kernel, const engine::Launch& /*launch*/,
                std::span<const std::byte> /*parameters*/) override {
    for (const ptx::Function* function : kernel.code().functions) {
      if (!searched_.insert(function->address).second) continue;
      for (size_t index = 0; index < function->body.size(); ++index) {
        const ptx::Instruction& call = function->body[index];
        const ptx::Function* callee = call.kind == ptx::Kind::call ? call.sources[0].function : nullptr;
        if (!callee || callee->service != ptx::Service::print || call.source.origin != Origin::user) continue;
        for (const std::string& format : formats_of(*function, index)) judge(format, *function, call, step);
      }
    }
  }

 private:
  void judge(const std::string& format, const ptx::Function& function, const ptx::Instruction& call,
             const Step& step) const {
    const std::string conversion = device::first_unknown_conversion(format.c_str());
    if (conversion.empty()) return;
    const auto file = function.module->files.find(call.source.file);
    const report::Location place{file == function.module->files.end() ? "" : file->second, call.source.line,
                                 "printed here"};
    program_.sink({.kind = "printf-format",
                   .is_error = false,
                   .message = fmt::format("a GPU's printf does not know {}", conversion),
                   .kernel = step.kernel,
                   .locations = {place, step.site.location("launched here")},
                   .help = "it knows the sizes h, l and ll, and the types c, d, i, o, u, x, X, p, s, a, e, f and g: "
                           "print a size_t with %lu",
                   .key = "printf-format" + report::key_of(place) + conversion});
  }

  std::unordered_set<uint64_t> searched_;
};

const Registration<PrintfFormats> printf_formats;

}  // namespace
}  // namespace anywarp::check::host
