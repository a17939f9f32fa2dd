# mypy: ignore-errors
# Triton reads the annotations of a kernel's parameters, so they cannot be Python's types.
"""The kernels of triton_speed.py, with the block sizes of Triton's tutorials."""

from collections.abc import Callable, Iterator

import torch
import triton
import triton.language as tl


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
def matmul(a, b, out, n, TILE: tl.constexpr, STEP: tl.constexpr):
    rows, columns = tl.program_id(0) * TILE + tl.arange(0, TILE), tl.program_id(1) * TILE + tl.arange(0, TILE)
    total = tl.zeros((TILE, TILE), tl.float32)
    for first in range(0, n, STEP):
        k = first + tl.arange(0, STEP)
        total += tl.dot(tl.load(a + rows[:, None] * n + k[None, :]), tl.load(b + k[:, None] * n + columns[None, :]))
    tl.store(out + rows[:, None] * n + columns[None, :], total)


def workloads(device: str) -> Iterator[tuple[str, Callable[[], object]]]:
    """Gives each name with a function that launches and waits, and then checks what that computed."""
    wait = torch.cuda.synchronize if device == "cuda" else lambda: None
    a, b, out = (torch.randn(1 << 22, device=device) for _ in range(3))
    yield "Add, 4M floats", lambda: (add[(4096,)](a, b, out, 1 << 22, 1024), wait())
    torch.testing.assert_close(out, a + b)
    a, out = (torch.randn(2048, 781, device=device) for _ in range(2))
    yield "Softmax, 2048 × 781", lambda: (softmax[(2048,)](a, out, 781, 1024), wait())
    torch.testing.assert_close(out, a.softmax(1))
    a, b, out = (torch.randn(512, 512, device=device) for _ in range(3))
    a, b = a.half(), b.half()
    yield "Matmul, 512³, half", lambda: (matmul[(8, 8)](a, b, out, 512, 64, 32), wait())
    torch.testing.assert_close(out, a.float() @ b.float(), atol=1e-2, rtol=1e-3)
