// Making, resizing and copying tensors.
#include <ATen/EmptyTensor.h>
#include <ATen/ExpandUtils.h>
#include <ATen/MemoryOverlap.h>
#include <ATen/cuda/EmptyTensor.h>
#include <ATen/native/TensorFactories.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>

#include "plugin.hpp"

namespace anywarp {
namespace {

template <class Make>
at::TensorBase make_on(std::optional<at::Device> device, std::optional<bool> is_pinned, Make make) {
  TORCH_CHECK(!is_pinned.value_or(false), "Only dense CPU tensors can be pinned");
  at::globalContext().lazyInitDevice(at::kCUDA);
  const c10::cuda::OptionalCUDAGuard guard(device && device->has_index() ? device : std::nullopt);
  at::TensorBase made = make();
  name_after(made);
  return made;
}

Tensor filled_if_deterministic(Tensor made) {
  if (at::globalContext().deterministicAlgorithms() && at::globalContext().deterministicFillUninitializedMemory())
    at::native::fill_empty_deterministic_(made);
  return made;
}

}  // namespace

void name_after(const at::TensorBase& tensor) {
  if (!anywarp_is_observed()) return;
  const std::string type(c10::getDtypeNames(tensor.scalar_type()).first);
  anywarp_name_array(tensor.storage().data(), ((type[0] == 'i' ? "an " : "a ") + type + " tensor").c_str(),
                     tensor.element_size(), tensor.sizes().data(), tensor.dim(), tensor.is_contiguous());
}

}  // namespace anywarp

namespace at::detail {

TensorBase empty_cuda(IntArrayRef size, std::optional<ScalarType> type, std::optional<Layout>,
                      std::optional<Device> device, std::optional<bool> is_pinned, std::optional<MemoryFormat> format) {
  return anywarp::make_on(device, is_pinned, [&] {
    return empty_generic(size, anywarp::device_allocator(), anywarp::device_keys, dtype_or_default(type), format);
  });
}

TensorBase empty_strided_cuda(IntArrayRef size, IntArrayRef strides, std::optional<ScalarType> type,
                              std::optional<Layout>, std::optional<Device> device, std::optional<bool> is_pinned) {
  return anywarp::make_on(device, is_pinned, [&] {
    return empty_strided_generic(size, strides, anywarp::device_allocator(), anywarp::device_keys,
                                 dtype_or_default(type));
  });
}

TensorBase empty_cuda(IntArrayRef size, ScalarType type, std::optional<Device> device,
                      std::optional<MemoryFormat> format) {
  return empty_cuda(size, type, {}, device, {}, format);
}

TensorBase empty_cuda(IntArrayRef size, const TensorOptions& options) {
  return empty_cuda(size, options.dtype().toScalarType(), options.device_opt(), options.memory_format_opt());
}

TensorBase empty_strided_cuda(IntArrayRef size, IntArrayRef strides, ScalarType type, std::optional<Device> device) {
  return empty_strided_cuda(size, strides, type, {}, device, {});
}

TensorBase empty_strided_cuda(IntArrayRef size, IntArrayRef strides, const TensorOptions& options) {
  return empty_strided_cuda(size, strides, options.dtype().toScalarType(), options.device_opt());
}

}  // namespace at::detail

namespace at::native {

void resize_bytes_cuda(StorageImpl* storage, size_t bytes) {
  TORCH_CHECK(storage->resizable(), "Trying to resize storage that is not resizable");
  const c10::cuda::CUDAGuard guard(storage->device());
  DataPtr moved = storage->allocator()->allocate(bytes);
  if (const size_t kept = std::min(bytes, storage->nbytes()); kept != 0)
    storage->allocator()->copy_data(moved.get(), storage->data(), kept);
  storage->set_data_ptr_noswap(std::move(moved));
  storage->set_nbytes(bytes);
}

}  // namespace at::native

namespace anywarp {
namespace {

Tensor empty(at::IntArrayRef size, std::optional<at::ScalarType> type, std::optional<at::Layout> layout,
             std::optional<at::Device> device, std::optional<bool> is_pinned, std::optional<at::MemoryFormat> format) {
  return filled_if_deterministic(at::detail::empty_cuda(size, type, layout, device, is_pinned, format));
}

Tensor empty_strided(at::IntArrayRef size, at::IntArrayRef strides, std::optional<at::ScalarType> type,
                     std::optional<at::Layout> layout, std::optional<at::Device> device,
                     std::optional<bool> is_pinned) {
  return filled_if_deterministic(at::detail::empty_strided_cuda(size, strides, type, layout, device, is_pinned));
}

Tensor zeros_for_gradient(at::IntArrayRef size, std::optional<at::ScalarType> type, std::optional<at::Layout> layout,
                          std::optional<at::Device> device, std::optional<bool> is_pinned) {
  return at::zeros(size, type, layout, device, is_pinned);
}

const Tensor& resize(const Tensor& self, at::IntArrayRef size, std::optional<at::MemoryFormat> format) {
  at::detail::check_size_nonnegative(size);
  c10::TensorImpl& tensor = *self.unsafeGetTensorImpl();
  if (self.sizes() != size) {
    const size_t bytes = at::detail::computeStorageNbytesContiguous(size, self.element_size(), self.storage_offset());
    const bool grows = c10::multiply_integers(size) != 0 && bytes > self.storage().nbytes();
    if (grows) at::native::resize_bytes_cuda(self.storage().unsafeGetStorageImpl(), bytes);
    tensor.set_sizes_contiguous(size);
    if (grows && self.storage_offset() == 0) name_after(self);
  }
  if (format) tensor.empty_tensor_restride(*format);
  return self;
}

bool have_same_bytes(const Tensor& to, const Tensor& from) {
  if (to.dtype() != from.dtype() || to.is_conj() != from.is_conj() || to.is_neg() != from.is_neg()) return false;
  if (to.sizes() != from.sizes()) return false;
  return (to.is_contiguous() && from.is_contiguous()) ||
         (to.strides() == from.strides() && to.is_non_overlapping_and_dense());
}

// Between devices, it is ordered with the current streams of both.
void copy_bytes(const Tensor& to, const Tensor& from, bool non_blocking) {
  const c10::cuda::CUDAGuard guard(from.is_cuda() ? from.device() : to.device());
  const c10::cuda::CUDAStream stream = c10::cuda::getCurrentCUDAStream();
  const bool has_host_side = !to.is_cuda() || !from.is_cuda();
  std::optional<c10::cuda::CUDAStream> other;
  if (!has_host_side && to.device() != from.device()) other = c10::cuda::getCurrentCUDAStream(to.get_device());
  if (other) order_streams(*other, stream);
  C10_CUDA_CHECK(cudaMemcpyAsync(to.data_ptr(), from.const_data_ptr(), to.nbytes(), cudaMemcpyDefault, stream));
  if (other) order_streams(stream, *other);
  if (has_host_side && !non_blocking) c10::cuda::stream_synchronize(stream);
}

void copy(const c10::OperatorHandle& op, Stack* stack) {
  const auto arguments = torch::jit::last(*stack, 3);
  const Tensor to = arguments[0].toTensor(), from = arguments[1].toTensor();
  const bool non_blocking = arguments[2].toBool(), is_plain = have_same_bytes(to, from);
  if (!is_plain && to.device() == from.device()) return run_builtin(op, stack);
  torch::jit::drop(*stack, 2);
  if (is_plain) {
    at::assert_no_partial_overlap(to, from);
    if (to.numel() != 0 && to.const_data_ptr() != from.const_data_ptr()) copy_bytes(to, from, non_blocking);
    return;
  }
  // It is put in order on one side, and in its place on the other.
  const Tensor ordered = at::empty(from.sizes(), from.options()).copy_(from);
  const Tensor carried = at::empty(from.sizes(), from.options().device(to.device()));
  if (from.numel() != 0) copy_bytes(carried, ordered, non_blocking && to.is_cuda());
  to.copy_(carried);
}

}  // namespace
}  // namespace anywarp

TORCH_LIBRARY_IMPL(aten, CUDA, library) {
  library.impl("empty.memory_format", anywarp::empty);
  library.impl("empty_strided", anywarp::empty_strided);
  library.impl("_efficientzerotensor", anywarp::zeros_for_gradient);
  library.impl("resize_", anywarp::resize);
  library.impl("copy_", torch::CppFunction::makeFromBoxedFunction<anywarp::copy>());
  library.impl("record_stream", [](at::Tensor&, c10::Stream) {});
}
