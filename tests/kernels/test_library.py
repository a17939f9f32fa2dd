"""The kernel library on the CPU. gpu/run.sh runs the same programs, and larger ones, on a GPU."""

import re
from pathlib import Path

import pytest
from harness import ENGINES

HERE = Path(__file__).parent
TENSOR_TESTS = {"bits", "presplit", "tensor_tiles"}


def options_of(name):
    return ["-arch=sm_90a"] if name in TENSOR_TESTS else []


# The presplit kernels take minutes to compile for a CPU, so only the interpreter runs them.
@pytest.mark.parametrize(
    ("name", "engine"),
    [
        (source.stem, engine)
        for source in sorted(HERE.glob("*.cu"))
        for engine in ENGINES
        if engine != "compiled" or source.stem not in {"bits", "presplit"}
    ],
)
def test_kernel(name, engine, build, run):
    output = run(build(HERE / f"{name}.cu", *options_of(name)), engine, engine=engine).stdout
    assert re.fullmatch(r"([1-9]\d*) of \1 passed\n", output), output


@pytest.mark.parametrize("name", ["bits", "heat", "presplit", "tensor_tiles"])
def test_kernel_is_clean_under_check(name, anywarp):
    output = anywarp("check", *options_of(name), HERE / f"{name}.cu", "--", "check").stdout
    assert re.fullmatch(r"([1-9]\d*) of \1 passed\n", output), output
