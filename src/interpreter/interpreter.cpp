#include "interpreter/interpreter.hpp"

#include "interpreter/announce.hpp"
#include "interpreter/lowering/lowering.hpp"
#include "interpreter/runner.hpp"

namespace anywarp::interpreter {
namespace {

class InterpretedKernel final : public engine::Executable {
 public:
  InterpretedKernel(const ptx::Kernel& kernel, Observer* observer) : code_(lower(kernel)) {
    if (observer) choose_announcements(code_, *observer);
  }

  std::optional<engine::Fault> run(const engine::Launch& launch, engine::BlockQueue& blocks,
                                   engine::Workspace& workspace) const override {
    auto& runner = workspace.kept<Runner>();
    runner.prepare(code_, launch);
    return run_blocks(runner, launch, blocks, workspace);
  }

 private:
  Code code_;
};

}  // namespace

std::unique_ptr<engine::Executable> prepare(const ptx::Kernel& kernel, Observer* observer) {
  return std::make_unique<InterpretedKernel>(kernel, observer);
}

}  // namespace anywarp::interpreter
