// Running a plan on one GPU.
#include "libraries/cufft/callbacks.hpp"

namespace anywarp::libraries {
namespace {

// Names only the elements, since other streams may use the gaps between them.
void* locate(const Memory& memory, const void* array, const Signals& signals, int64_t batch, Use use) {
  const auto [planes, rows, length] = signals.sizes;
  const auto size = static_cast<int64_t>(signals.element_size());
  const auto from = [&](int64_t offset, Extent extent) -> void* {
    return static_cast<char*>(memory.locate(static_cast<const char*>(array) + offset * size, extent, size, use)) -
           offset * size;
  };
  const int64_t distance = signals.distance;
  if (signals.offset(planes - 1, rows - 1, length - 1) + 1 == signals.count())
    return from(0, {signals.count(), batch, distance});
  const bool is_interleaved = signals.stride > 1 && distance == 1;
  for (int64_t signal = 0; signal < (is_interleaved ? 1 : batch); ++signal) {
    for (int64_t plane = 0; plane < planes; ++plane) {
      for (int64_t row = 0; row < rows; ++row) {
        const Extent extent =
            signals.stride == 1 ? Extent{length} : Extent{is_interleaved ? batch : 1, length, signals.stride};
        from(signal * distance + signals.offset(plane, row, 0), extent);
      }
    }
  }
  return from(0, {});
}

void require_aligned(const void* array, const Signals& signals, const char* name) {
  if (!array) fail(CUFFT_EXEC_FAILED, "{} is null", name);
  if (signals.is_real && reinterpret_cast<uintptr_t>(array) % (2 * signals.element_size()) != 0)
    fail(CUFFT_INVALID_VALUE, "{} is real, but must be aligned as a complex number is", name);
}

// A GPU's blocks each take a few signals, and nothing keeps one from storing before another has loaded.
bool blocks_race(const Plan& plan, const Signals& from, const Signals& to) {
  constexpr int64_t elements_of_a_block = 2048;
  const bool has_two_layouts =
      from.stride != to.stride || from.distance * from.element_size() != to.distance * to.element_size();
  return has_two_layouts && plan.batch > 1 && plan.batch * from.count() > elements_of_a_block;
}

cufftResult execute(const char* function, cufftHandle handle, std::optional<cufftType> type, void* input, void* output,
                    int direction) {
  return call(function, [&] {
    Plan& plan = find_made(handle, type);
    if (!plan.gpus.empty()) fail(CUFFT_INVALID_PLAN, "a plan for several GPUs needs cufftXtExecDescriptor");
    const auto transform = plan.transform(direction);
    const Signals inputs = plan.inputs(input == output), outputs = plan.outputs(input == output);
    require_aligned(input, inputs, "the input");
    require_aligned(output, outputs, "the output");
    if (input == output && blocks_race(plan, inputs, outputs)) {
      warn(function,
           "the batch is transformed in place between two layouts, so a GPU's blocks race and its result is undefined: "
           "give it another output");
    }
    const Callback &load = plan.load, &store = plan.store;
    if (load.function) launch_callback(plan, load, inputs, input);
    enqueue(plan.stream, [transform, batch = plan.batch, source = load.function ? load.elements.get() : input,
                          target = store.function ? store.elements.get() : output,
                          from = load.function ? inputs.packed(inputs.sizes[2]) : inputs,
                          to = store.function ? outputs.packed(outputs.sizes[2]) : outputs](const Memory& memory) {
      const void* const read = locate(memory, source, from, batch, Use::read);
      transform->run(read, from, locate(memory, target, to, batch, Use::write), to, batch);
    });
    if (store.function) launch_callback(plan, store, outputs, output);
  });
}

}  // namespace

extern "C" {

cufftResult cufftXtExec(cufftHandle plan, void* input, void* output, int direction) {
  return execute(__func__, plan, {}, input, output, direction);
}
cufftResult cufftExecC2C(cufftHandle plan, cufftComplex* input, cufftComplex* output, int direction) {
  return execute(__func__, plan, CUFFT_C2C, input, output, direction);
}
cufftResult cufftExecR2C(cufftHandle plan, cufftReal* input, cufftComplex* output) {
  return execute(__func__, plan, CUFFT_R2C, input, output, CUFFT_FORWARD);
}
cufftResult cufftExecC2R(cufftHandle plan, cufftComplex* input, cufftReal* output) {
  return execute(__func__, plan, CUFFT_C2R, input, output, CUFFT_INVERSE);
}
cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* input, cufftDoubleComplex* output, int direction) {
  return execute(__func__, plan, CUFFT_Z2Z, input, output, direction);
}
cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal* input, cufftDoubleComplex* output) {
  return execute(__func__, plan, CUFFT_D2Z, input, output, CUFFT_FORWARD);
}
cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex* input, cufftDoubleReal* output) {
  return execute(__func__, plan, CUFFT_Z2D, input, output, CUFFT_INVERSE);
}
}

}  // namespace anywarp::libraries
