// The plug-in takes the place of PyTorch's libc10_cuda.so and libtorch_cuda.so, and implements what their headers
// declare. It uses PyTorch's C++ ABI, so build.py compiles it, as one unit, for each build of PyTorch that it meets.
#pragma once

#include <ATen/core/Generator.h>
#include <ATen/core/Tensor.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/headeronly/version.h>
#include <torch/library.h>

#include <map>
#include <memory>
#include <vector>

extern "C" {
cudaError_t anywarp_stream_work(const char* name, cudaStream_t stream, void (*run)(void* data, intptr_t bias),
                                void (*release)(void* data), void* data);
bool anywarp_stream_work_uses(const void* array, size_t width, size_t height, size_t pitch, bool reads, bool writes);
bool anywarp_is_observed();
intptr_t anywarp_distance_to_bytes();
cudaError_t anywarp_free_pooled(void* pointer);
void anywarp_name_array(const void* allocation, const char* noun, unsigned element_bytes, const int64_t* shape,
                        unsigned rank, bool is_row_major);
}

namespace anywarp {

using at::Tensor;
using torch::jit::Stack;

constexpr int most_devices = 64;
constexpr c10::DispatchKeySet device_keys(c10::DispatchKey::CUDA), host_keys(c10::DispatchKey::CPU);

inline cudaStream_t current_stream() { return c10::cuda::getCurrentCUDAStream().stream(); }

// Where host code finds the bytes of device memory.
inline void* bytes_of(const void* pointer) {
  return pointer ? const_cast<char*>(static_cast<const char*>(pointer)) + anywarp_distance_to_bytes() : nullptr;
}

// devices.cpp
bool is_capturing();
void order_streams(c10::cuda::CUDAStream earlier, c10::cuda::CUDAStream later);
void enqueue(const char* name, std::function<void()> work);

// allocator.cpp
c10::Allocator* device_allocator();
c10::Allocator* pinned_allocator();

// Graphs keep their addresses, so what was allocated or freed during a capture stays until all that share it are gone.
struct GraphMemory {
  GraphMemory() = default;
  GraphMemory(const GraphMemory&) = delete;
  ~GraphMemory();

  struct Block {
    void* pointer;
    size_t bytes;
    c10::DeviceIndex device;  // -1 for pinned memory.
  };
  std::vector<Block> kept;
};

// Null ends it.
void allocate_for_graph(std::shared_ptr<GraphMemory> memory);

// generators.cpp
// Takes the next numbers of a device's generator, and gives the means to make them with a CPU's, now or at each replay.
std::function<at::Generator()> draw(const std::optional<at::Generator>& generator);

// graphs.cpp
// For a generator's state: the device's copy of its seed and offset, and how far the capture has moved the offset.
struct CapturedGenerator {
  uint64_t *seed, *offset;
  std::shared_ptr<void> owner;
  Tensor at_replay;
  uint64_t advance = 0;
};
CapturedGenerator& captured_generator(uint64_t& seed, uint64_t& offset, std::shared_ptr<void> owner);

// tensors.cpp
// Tells check what a new allocation holds.
void name_after(const at::TensorBase& tensor);

// operators.cpp
void run_builtin(const c10::OperatorHandle& op, Stack* stack);

}  // namespace anywarp
