"""CuPy, Numba, tinygrad and cuda.bindings. Each test named test_bad overruns by one element."""

import ctypes
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

VALUES = np.arange(1024, dtype=np.float32).reshape(32, 32) / 1024
TWICE = 'extern "C" __global__ void twice(float* x) { x[threadIdx.x] *= 2; }'


@pytest.mark.parametrize(
    "operation",
    [
        lambda xp, x: xp.sin(x) + 1,
        lambda xp, x: x.sum(0),
        lambda xp, x: x.cumsum(),
        lambda xp, x: x @ x,
        lambda xp, x: xp.sort(-x),
        lambda xp, x: xp.argsort(-x[0]),
        lambda xp, x: x.astype("float16")[x > 0.5],
        lambda xp, x: xp.fft.fft(x[1] + 1j).real.round(2),
    ],
)
def test_good_cupy_agrees_with_numpy(operation):
    import cupy

    assert_allclose(operation(cupy, cupy.asarray(VALUES)).get(), operation(np, VALUES), rtol=1e-4, atol=0.011)


def test_good_cupy_kernels_streams_and_errors():
    import cupy

    with cupy.cuda.Stream() as stream:
        x, called = cupy.asarray(VALUES[0]), []
        cupy.RawKernel(TWICE, "twice")((1,), (32,), (x,))
        squares = cupy.ElementwiseKernel("T x", "T y", "y = x * x", "square")(x)
        stream.launch_host_func(called.append, 7)
        assert_allclose(squares.get(), (VALUES[0] * 2) ** 2)
    stream.synchronize()
    assert called == [7] and 0.4 < cupy.random.rand(1000).mean() < 0.6
    with pytest.raises(cupy.cuda.runtime.CUDARuntimeError, match="cudaErrorInvalidDevice"):
        cupy.cuda.Device(9).use()


def test_bad_cupy():
    import cupy

    cupy.cuda.set_allocator(cupy.cuda.MemoryPool().malloc)
    cupy.RawKernel(TWICE, "twice")((1,), (32,), (cupy.ones(31, "float32"),))


def test_good_numba():
    from numba import cuda, float32

    @cuda.jit
    def total(x, out):
        parts = cuda.shared.array(4, float32)
        thread = cuda.threadIdx.x
        value = math.exp(x[cuda.grid(1)]) + math.floor(x[0])
        for step in (16, 8, 4, 2, 1):
            value += cuda.shfl_down_sync(0xFFFFFFFF, value, step)
        if cuda.all_sync(0xFFFFFFFF, True) and cuda.popc(cuda.ballot_sync(0xFFFFFFFF, True)) == 32 and thread % 32 == 0:
            parts[thread // 32] = value
        cuda.syncthreads()
        if thread < 4:
            cuda.atomic.add(out, 0, parts[thread])

    out = cuda.to_device(np.zeros(1, np.float32))
    total[8, 128](cuda.to_device(VALUES.ravel()), out)
    assert_allclose(out.copy_to_host(), np.exp(VALUES).sum(), rtol=1e-5)


def test_bad_numba():
    from numba import cuda

    @cuda.jit
    def clear(x):
        if cuda.grid(1) <= x.size:
            x[cuda.grid(1)] = 0  # <- numba

    clear[1, 32](cuda.device_array(30, np.int16))


def test_good_tinygrad():
    from tinygrad import Tensor, TinyJit

    weights = Tensor(VALUES).realize()
    assert weights.device == "CUDA"
    step = TinyJit(lambda x: (x @ weights).realize().softmax().max(1).realize())
    for shift in range(4):
        powers = np.exp(((VALUES - shift) @ VALUES).astype(np.float64))
        want = powers.max(1) / powers.sum(1)
        assert_allclose(step(Tensor(VALUES - shift).realize()).numpy(), want, rtol=1e-3)


def launch_twice(address):
    from cuda.bindings import driver, nvrtc

    program = value_of(nvrtc.nvrtcCreateProgram(TWICE.encode(), b"twice.cu", 0, [], []))
    value_of(nvrtc.nvrtcCompileProgram(program, 1, [b"--gpu-architecture=compute_80"]))
    ptx = b" " * value_of(nvrtc.nvrtcGetPTXSize(program))
    value_of(nvrtc.nvrtcGetPTX(program, ptx))
    twice = value_of(driver.cuModuleGetFunction(value_of(driver.cuModuleLoadData(ptx)), b"twice"))
    value_of(driver.cuLaunchKernel(twice, 1, 1, 1, 32, 1, 1, 0, 0, ((address,), (ctypes.c_void_p,)), 0))


def value_of(result):
    assert int(result[0]) == 0, result[0]
    return result[-1]


def test_bad_tinygrad():
    from tinygrad import Tensor

    tensor = Tensor(VALUES[0, :31]).realize()
    launch_twice(tensor.uop.buffer._buf.value)


def test_good_bindings():
    from cuda.bindings import driver

    value_of(driver.cuInit(0))
    value_of(driver.cuCtxSetCurrent(value_of(driver.cuDevicePrimaryCtxRetain(0))))
    values = VALUES[1].copy()
    memory = value_of(driver.cuMemAlloc(values.nbytes))
    value_of(driver.cuMemcpyHtoD(memory, values, values.nbytes))
    launch_twice(int(memory))
    value_of(driver.cuMemcpyDtoH(values, memory, values.nbytes))
    value_of(driver.cuMemFree(memory))
    assert_allclose(values, VALUES[1] * 2)


def test_good_no_library_of_nvidias_was_loaded():
    with open("/proc/self/maps") as maps:
        files = {line.split()[-1] for line in maps}
    foreign = ("/nvidia/", "/usr/local/cuda", "api/runtime.", "/thrust.", "/cub.", "/jitify.", "_internal/runtime")
    assert not [file for file in files if any(part in file for part in foreign)]
