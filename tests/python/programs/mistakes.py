"""For `anywarp check pytest`. Each test named test_bad passes by itself, and has a mistake for check to find."""

import torch
import triton
import triton.language as tl


@triton.jit
def fill(target, n):
    at = tl.program_id(0) * 128 + tl.arange(0, 128)
    tl.store(target + at, 1.0, at < n)  # <- overrun


@triton.jit
def accumulate(total):
    tl.store(total, tl.load(total) + 1)  # <- accumulate


def test_bad_overrun():
    matrix = torch.empty(10, 100, device="cuda")  # <- allocation
    fill[(8,)](matrix, 1001)  # <- launch


def test_bad_overrun_again():
    fill[(8,)](torch.empty(1000, dtype=torch.float32, device="cuda"), 1001)


def test_bad_unwritten():
    accumulate[(1,)](torch.empty(1, device="cuda"))


def test_bad_race_of_programs():
    accumulate[(2,)](torch.zeros(1, device="cuda"))


def test_bad_missing_wait():
    values = torch.zeros(100, device="cuda")
    with torch.cuda.stream(torch.cuda.Stream()):
        values.add_(1)  # <- missing wait


def test_good_wait():
    values, side = torch.zeros(100, device="cuda"), torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        values.add_(1)
    torch.cuda.current_stream().wait_stream(side)
    assert values.sum().item() == 100


def test_good_partial_use():
    cache = torch.empty(8, 4, device="cuda")
    cache[2] = 1
    assert cache[torch.tensor([2], device="cuda")].sum().item() == 4


kept_until_exit = torch.ones(3, device="cuda")
