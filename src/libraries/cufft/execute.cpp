// Running a plan on one GPU.
#include "libraries/cufft/callbacks.hpp"

namespace anywarp::libraries {
namespace {

// Signals may be interleaved, and a negative distance puts the later ones first.
void* locate(const Memory& memory, const void* array, const Signals& signals, int64_t batch, Use use) {
  const Sizes& sizes = signals.sizes;
  const auto size = static_cast<int64_t>(signals.element_size());
  const int64_t span = signals.offset(sizes[0] - 1, sizes[1] - 1, sizes[2] - 1) + 1;
  const int64_t lowest = std::min<int64_t>((batch - 1) * signals.distance, 0) * size;
  return static_cast<char*>(memory.locate(static_cast<const char*>(array) + lowest,
                                          {span, batch, std::abs(signals.distance)}, size, use)) -
         lowest;
}

cufftResult execute(const char* function, cufftHandle handle, std::optional<cufftType> type, void* input, void* output,
                    int direction = 0) {
  return call(function, [&] {
    Plan& plan = find_made(handle, type);
    if (!plan.gpus.empty()) fail(CUFFT_INVALID_PLAN, "a plan for several GPUs needs cufftXtExecDescriptor");
    const auto transform = plan.transform(direction);
    required(static_cast<char*>(input), "the input");
    required(static_cast<char*>(output), "the output");
    const Signals inputs = plan.inputs(input == output), outputs = plan.outputs(input == output);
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
  return execute(__func__, plan, CUFFT_R2C, input, output);
}
cufftResult cufftExecC2R(cufftHandle plan, cufftComplex* input, cufftReal* output) {
  return execute(__func__, plan, CUFFT_C2R, input, output);
}
cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* input, cufftDoubleComplex* output, int direction) {
  return execute(__func__, plan, CUFFT_Z2Z, input, output, direction);
}
cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal* input, cufftDoubleComplex* output) {
  return execute(__func__, plan, CUFFT_D2Z, input, output);
}
cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex* input, cufftDoubleReal* output) {
  return execute(__func__, plan, CUFFT_Z2D, input, output);
}
}

}  // namespace anywarp::libraries
