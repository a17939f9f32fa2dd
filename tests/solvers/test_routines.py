"""What holds for every routine of cuSPARSE and cuSOLVER, in each format that it takes."""

import re
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent
SAY_ALL = {"ANYWARP_ERRORS": "all", "ANYWARP_THREADS": 2}


@pytest.fixture(scope="module")
def calls(build):
    return build(FOLDER / "calls.cpp", "-lcusparse", "-lcusolver")


def cases(result):
    """Each one's errors, name and outcome."""
    found = re.findall(r"(.*?)^case ([^|]*)\|([^\n]*)\n", result.stderr, re.DOTALL | re.MULTILINE)
    assert len(found) > 50, result.stderr
    return found


def test_a_malformed_matrix_is_an_error_that_names_the_entry(calls, run):
    for errors, name, outcome in cases(run(calls, "malformed", env=SAY_ALL, timeout=120)):
        status, _, culprit = outcome.partition("|")
        if name.endswith("unsorted") and "02 " not in name:  # Only the incomplete factorisations need order.
            assert (errors, status) in {("", "0"), ("", "cudaSuccess")}, name
            continue
        if "issym" in name and culprit.startswith("offset"):  # It has two arrays of them.
            culprit = f"row {max(int(culprit.split()[1]) - 1, 0)} runs from"
        assert status == ("3" if "Host" in name else "cudaErrorIllegalAddress"), name
        assert f"the sparse operand is malformed: {culprit}" in errors, name


def test_a_captured_call_does_its_work_in_the_graph(calls, run):
    others = {name.split()[0]: outcome for _, name, outcome in cases(run(calls, "graphs")) if outcome != "right"}
    waiting = ("cusparseSpGEMM", "cusolverSpDcsrlsvchol", "cusolverSpDcsrlsvqr", "cusolverDnDsyevdx")
    assert others == dict.fromkeys(waiting, "waits")


def test_check_sees_what_each_writes(calls, anywarp):
    assert {outcome for _, _, outcome in cases(anywarp("check", calls, "--", "plain"))} == {"0"}


def test_check_sees_what_each_reads(calls, anywarp, run):
    for name in sorted({name.split()[0] for _, name, _ in cases(run(calls, "readers"))}):
        assert "error[uninitialized]: a library call reads" in anywarp("check", calls, "--", name, status=66).stderr


def test_other_shapes_against_dense_arithmetic(build, run):
    result = run(build(FOLDER / "shapes.cpp", "-lcusparse", "-lcusolver"), env=SAY_ALL)
    assert result.stdout == "products: 0 wrong\nfactors: 0 wrong\norderings: 0 wrong\n3 3 3 3 0\n"
    for cause in (
        "L is malformed: entry 1 lies on the other side of the diagonal",
        "U is malformed: entry 1 lies on the other side of the diagonal",
        "U is malformed: row 1 has no entry on the diagonal",
        "multiply to more than 63 bits hold",
    ):
        assert cause in result.stderr
