"""What takes PyTorch long to compile."""

import subprocess
import sys
from pathlib import Path

import pytest
import torch
from torch.utils.cpp_extension import load_inline

KERNEL = """
#include <ATen/cuda/CUDAContext.h>
#include <ATen/cuda/CUDAGeneratorImpl.h>
#include <ATen/cuda/CUDAGraphsUtils.cuh>
#include <curand_kernel.h>

__global__ void add_noise(float* values, at::PhiloxCudaState philox) {
  const auto [seed, offset] = at::cuda::philox::unpack(philox);
  curandStatePhilox4_32_10_t state;
  curand_init(seed, threadIdx.x, offset, &state);
  values[threadIdx.x] += curand_uniform(&state);
}

torch::Tensor noisy_square(torch::Tensor x) {
  auto y = torch::empty_like(x);
  const int n = x.size(0);
  const float one = 1, zero = 0, *data = x.data_ptr<float>();
  TORCH_CUDABLAS_CHECK(cublasSgemm(at::cuda::getCurrentCUDABlasHandle(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, data,
                                   n, data, n, &zero, y.data_ptr<float>(), n));
  auto generator = at::cuda::detail::getDefaultCUDAGenerator();
  add_noise<<<1, n * n, 0, at::cuda::getCurrentCUDAStream()>>>(
      y.data_ptr<float>(), generator.get<at::CUDAGeneratorImpl>()->philox_cuda_state(4));
  return y;
}
"""


def test_load_inline():
    declaration = "torch::Tensor noisy_square(torch::Tensor x);"
    extension = load_inline("noisy", declaration, KERNEL, functions=["noisy_square"], extra_ldflags=["-lcublas"])
    values = torch.arange(16.0, device="cuda").view(4, 4)
    first, second = (extension.noisy_square(values) - values @ values for _ in "ab")
    assert first.min() >= 0 and first.max() <= 1 and not torch.equal(first, second)


def test_setuptools(tmp_path):
    (tmp_path / "extension.cu").write_text(Path(__file__).with_name("extension.cu").read_text())
    (tmp_path / "setup.py").write_text(
        "from setuptools import setup\n"
        "from torch.utils.cpp_extension import BuildExtension, CUDAExtension\n"
        "setup(name='sums', ext_modules=[CUDAExtension('sums', ['extension.cu'])],\n"
        "      cmdclass={'build_ext': BuildExtension.with_options(no_python_abi_suffix=True)})\n"
    )
    subprocess.run([sys.executable, "setup.py", "build_ext", "--inplace"], cwd=tmp_path, check=True)
    torch.ops.load_library(tmp_path / "sums.so")
    assert torch.ops.demo.row_sums(torch.ones(2, 3, device="cuda"), 0).tolist() == [3, 3]


@pytest.mark.parametrize("mode", ["default", "reduce-overhead"])
def test_torch_compile(mode):
    def layer(x, weights):
        return torch.nn.functional.gelu(x @ weights + 1).softmax(-1).square().sum()

    x, weights = torch.randn(16, 30, device="cuda"), torch.randn(30, 30, device="cuda", requires_grad=True)
    compiled, eager = (torch.autograd.grad(f(x, weights), weights) for f in (torch.compile(layer, mode=mode), layer))
    torch.testing.assert_close(compiled, eager, atol=1e-4, rtol=1e-4)
