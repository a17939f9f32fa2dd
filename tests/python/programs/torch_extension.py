"""For `anywarp check pytest`, like mistakes.py."""

from pathlib import Path

import pytest
import torch
from torch.utils import cpp_extension


@pytest.fixture(scope="module")
def row_sums():
    cpp_extension.load("demo", [str(Path(__file__).with_name("extension.cu"))], is_python_module=False)
    return torch.ops.demo.row_sums


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
def test_good_extension(row_sums, dtype):
    values = torch.ones(50, 8, dtype=dtype, device="cuda").t()
    assert torch.equal(row_sums(values, 0), values.sum(1))


def test_bad_extension(row_sums):
    row_sums(torch.ones(2, 5, device="cuda"), 1)  # <- call
