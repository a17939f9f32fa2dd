"""Triton's kernels, for whichever capability the device has."""

import pytest
import torch
import triton
import triton.language as tl
from torch.testing import assert_close
from triton.language.extra import libdevice
from triton.tools.tensor_descriptor import TensorDescriptor


@triton.autotune([triton.Config({"BLOCK": size}) for size in (128, 256)], key=["n"])
@triton.jit
def add(a, b, out, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(a + at, at < n) + tl.load(b + at, at < n), at < n)


@triton.jit
def softmax(source, out, columns, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    at = tl.program_id(0) * columns + column
    row = tl.load(source + at, column < columns, other=-float("inf"))
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(out + at, powers / tl.sum(powers, 0), column < columns)


@triton.jit
def product(a, b, out, depth):
    row, column = tl.program_id(0) * 64, tl.program_id(1) * 64
    total = tl.zeros((64, 64), tl.float32)
    for k in range(0, depth, 32):
        total += tl.dot(a.load([row, k]), b.load([k, column]))
    out.store([row, column], total)


@triton.jit
def deep_product(a, b, out):
    rows = tl.arange(0, 64)
    at = rows[:, None] * 512 + tl.arange(0, 512)[None, :]
    tl.store(out + rows[:, None] * 64 + rows[None, :], tl.dot(tl.load(a + at), tl.load(b + at).T))


@triton.jit
def mathematics(source, out):
    x = tl.load(source + tl.arange(0, 32))
    tl.store(out + tl.arange(0, 32), libdevice.asin(x) + libdevice.rint(x * 4) + libdevice.isnan(x))


@triton.jit
def count(total):
    tl.store(total, tl.load(total) + 1)


def test_autotuned_sum():
    a, b, out = (torch.randn(1000, device="cuda") for _ in range(3))
    add[lambda options: (triton.cdiv(1000, options["BLOCK"]),)](a, b, out, 1000)
    assert torch.equal(out, a + b) and len(add.configs_timings) == 2


def test_softmax():
    source = torch.randn(5, 300, device="cuda")
    out = torch.empty_like(source)
    softmax[(5,)](source, out, 300, 512)
    assert_close(out, source.softmax(1))


def test_product_through_descriptors():
    a, b = (torch.randn(128, 128, device="cuda").half() for _ in "ab")
    out = torch.empty(128, 128, device="cuda")
    blocks = zip((a, b, out), ([64, 32], [32, 64], [64, 64]), strict=True)
    kernel = product[(2, 2)](*(TensorDescriptor.from_tensor(*each) for each in blocks), 128)
    assert_close(out, a.float() @ b.float(), atol=1e-3, rtol=1e-3)
    for instruction in ("wgmma", "cp.async.bulk.tensor"):
        assert (instruction in kernel.asm["ptx"]) == (torch.cuda.get_device_capability() == (9, 0))


def test_much_shared_memory_brings_no_message(capfd):
    a, b = (torch.ones(64, 512, device="cuda").half() for _ in "ab")
    out = torch.empty(64, 64, device="cuda")
    assert deep_product[(1,)](a, b, out).metadata.shared > 48 << 10
    assert out.unique().tolist() == [512] and capfd.readouterr().err == ""


def test_libdevice():
    source, out = torch.linspace(-1, 1, 32, device="cuda"), torch.empty(32, device="cuda")
    mathematics[(1,)](source, out)
    assert_close(out, source.asin() + (source * 4).round())


def test_in_a_graph():
    total, graph = torch.zeros(1, dtype=torch.int32, device="cuda"), torch.cuda.CUDAGraph()
    count[(1,)](total)
    with torch.cuda.graph(graph):
        count[(1,)](total)
    graph.replay()
    graph.replay()
    assert total.item() == 3


def test_a_host_tensor_is_refused():
    with pytest.raises(ValueError, match="cpu tensor"):
        count[(1,)](torch.zeros(1, dtype=torch.int32))
