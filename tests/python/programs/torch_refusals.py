"""Holds what is refused against what PyTorch says of its own operators. Needs sm_90."""

import itertools
import re
from pathlib import Path

import pytest
import torch
import torchgen
from anywarp.pytorch import refusals
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves

pytestmark = pytest.mark.filterwarnings("ignore")
# The samples of these are the same for every type.
OPERATORS = [operator for operator in op_db if "_scaled_mm" not in operator.name]


def errors(operator, dtype, most=12, with_gradient=False):
    found = []
    # Not sample_inputs, which inspects the whole stack each time.
    for sample in itertools.islice(operator.sample_inputs_func(operator, "cuda", dtype, with_gradient), most):
        try:
            for result in tree_leaves(operator(sample.input, *sample.args, **sample.kwargs)):
                if getattr(result, "requires_grad", False):
                    result.backward(torch.ones_like(result), retain_graph=True)
        except (RuntimeError, TypeError) as error:
            found.append(str(error))
    return found


def test_types_that_only_the_cpu_has_are_refused():
    pairs = [(op, dtype) for op in OPERATORS for dtype in op.supported_dtypes("cpu") - op.supported_dtypes("cuda")]
    assert len(pairs) > 100
    assert [(op.full_name, dtype) for op, dtype in pairs if not errors(op, dtype)] == []


def test_no_type_that_both_have_is_refused():
    """Sparse samples cannot be made, the jiterator is not supported, and PyTorch tests the last on the CPU alone."""
    wrong = set()
    for operator in OPERATORS:
        if re.search("sparse|jiterator|_for_cpu", operator.name):
            continue
        both = operator.supported_dtypes("cpu") & operator.supported_dtypes("cuda")
        found = [error for dtype in both for error in errors(operator, dtype, most=1)]
        if torch.float32 in both:
            found += errors(operator, torch.float32, with_gradient=operator.supports_autograd)
        wrong |= {
            (operator.full_name, each[:80]) for each in found if re.search("implemented for '|Could not run", each)
        }
    assert wrong == set()


def test_operators_that_only_the_cpu_has_are_refused():
    text = (Path(torchgen.__path__[0]) / "packaged/ATen/native/native_functions.yaml").read_text()
    entries = re.findall(r"^- func: ([\w.]+)(.*(?:\n .*)*)", text, re.MULTILINE)
    names = [
        name
        for name, entry in entries
        if re.search(r"\bCPU\b.*:", entry) and not re.search(r"\bCUDA\b.*:|Composite|ufunc_inner_loop", entry)
    ]
    names = [name for name in names if not name.startswith(("_test", "_foobar"))]
    assert "histogram.bin_ct" in names
    assert [name for name in names if torch._C._dispatch_has_kernel_for_dispatch_key(f"aten::{name}", "CUDA")] == []
    assert set(refusals.CPU_ONLY.split()) <= {*names, *(name.partition(".")[0] for name in names)}


@pytest.mark.parametrize("mode", ["sum", "max"])
def test_gradient_of_bags_of_bfloat16(mode):
    table = torch.ones(3, 2, dtype=torch.bfloat16, device="cuda", requires_grad=True)
    total = torch.nn.functional.embedding_bag(torch.tensor([[0, 2]], device="cuda"), table, mode=mode).sum()
    if mode == "max":
        pytest.raises(NotImplementedError, total.backward)
    else:
        assert torch.autograd.grad(total, table)[0].tolist() == [[1, 1], [0, 0], [1, 1]]


def test_scaled_products():
    def product(left, right):
        one = torch.ones((), device="cuda")
        return torch._scaled_mm(left, right, one, one, out_dtype=torch.float32)

    def ones(*shape, dtype=torch.float8_e4m3fn):
        return torch.ones(shape, device="cuda").to(dtype)

    assert product(ones(3, 32), ones(16, 32, dtype=torch.float8_e5m2).t()).tolist() == [[32] * 16] * 3
    for left, right, message in [
        (ones(3, 32), ones(32, 16), "column-major"),
        (ones(3, 24), ones(16, 24).t(), "divisible by 16"),
        (ones(3, 32, dtype=torch.float8_e5m2), ones(16, 32, dtype=torch.float8_e5m2).t(), "no scaled product"),
        (ones(3, 32, dtype=torch.float8_e4m3fnuz), ones(16, 32, dtype=torch.float8_e4m3fnuz).t(), "no scaled product"),
    ]:
        with pytest.raises(RuntimeError, match=message):
            product(left, right)
