// An operator of TORCH_LIBRARY that uses PyTorch's stream, guard, dispatch, accessors and atomics.
#include <ATen/Dispatch.h>
#include <ATen/core/Tensor.h>
#include <ATen/cuda/CUDAContextLight.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>

#include <ATen/cuda/Atomic.cuh>

template <class T>
__global__ void add_rows(at::PackedTensorAccessor32<T, 2, at::RestrictPtrTraits> x, T* sums, int columns) {
  if (threadIdx.x < columns) gpuAtomicAdd(sums + blockIdx.x, x[blockIdx.x][threadIdx.x]);  // <- kernel
}

at::Tensor row_sums(const at::Tensor& x, int64_t excess) {
  const c10::cuda::CUDAGuard guard(x.device());
  const at::Tensor sums = x.new_zeros({x.size(0)});
  const int threads = 2 * at::cuda::getCurrentDeviceProperties()->warpSize;
  AT_DISPATCH_FLOATING_TYPES_AND_HALF(x.scalar_type(), "row_sums", [&] {
    add_rows<<<x.size(0), threads, 0, c10::cuda::getCurrentCUDAStream()>>>(
        x.packed_accessor32<scalar_t, 2, at::RestrictPtrTraits>(), sums.data_ptr<scalar_t>(), x.size(1) + excess);
  });
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  return sums;
}

TORCH_LIBRARY(demo, library) { library.def("row_sums(Tensor x, int excess) -> Tensor"); }
TORCH_LIBRARY_IMPL(demo, CUDA, library) { library.impl("row_sums", row_sums); }
