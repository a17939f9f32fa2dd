"""What the linked libraries lack fails by name."""

import re

import pytest
from directives import FOLDER


def test_each_refusal_names_its_cause(build, run):
    result = run(build(FOLDER / "libraries/refusals.cpp", "-lcublas", "-lcurand", "-lcufft"))
    assert result.stdout == "103 104 15 15 1 11\n"
    for cause in (
        "Poisson numbers",
        "CURAND_ORDERING_PSEUDO_DYNAMIC",
        "more than 31 bits",
        "fp8",
        "cublasSgemm: C overlaps A or B",
        "the handle was destroyed",
        "there is no device 1",
    ):
        assert cause in result.stderr
    assert "cublasSgemm_64" not in result.stderr


def test_check_cannot_judge_a_program_whose_library_call_was_refused(anywarp):
    result = anywarp("check", FOLDER / "libraries/refusals.cpp", "-lcublas", "-lcurand", "-lcufft", status=None)
    for call in ("curandSetGeneratorOrdering", "curandGeneratePoisson", "cublasSscal_64", "cublasSgemmEx"):
        assert f"not judged[unsupported]: {call} was refused" in result.stderr
    assert "cublasSscal was refused" not in result.stderr


def test_a_pointer_in_the_wrong_memory_is_an_error_by_name(build, run):
    program = build(FOLDER / "libraries/wrong_memory.cpp", "-lcublas", "-lcublasLt", "-lcurand")
    result = run(program, env={"ANYWARP_ERRORS": "all"})
    assert result.stdout == "7 " * 28 + "201 \ncudaSuccess\n"
    for cause, count in (
        ("is in device memory, but the pointer mode is CUBLAS_POINTER_MODE_HOST", 13),
        ("is in host memory, but the pointer mode is CUBLAS_POINTER_MODE_DEVICE", 12),
        ("must be in host memory", 3),
        ("cublasIsamax_64 failed: the result is in", 2),
        ("curandCreateGeneratorHost needs an output in host memory", 1),
    ):
        assert result.stderr.count(cause) == count, cause


def test_the_libraries_keep_to_the_devices_threads(anywarp, build, run):
    arguments = (FOLDER / "libraries/busy_threads.cpp", "-lcufft", "-lcublas")
    for limit in (1, 3):
        assert run(build(*arguments), env={"ANYWARP_THREADS": limit}).stdout == f"{limit} {limit}\n"
    assert anywarp("check", *arguments, env={"ANYWARP_THREADS": 3}).stdout == "1 1\n"


MALFORMED = (FOLDER / "libraries/malformed.cpp", "-lcusparse", "-lcusolver")
FAULTS = {
    "far": "entry 3 has the (block )?column index 1073741824, outside 0 to 2",
    "negative": "entry 1 has the (block )?column index -1, outside 0 to 2",
    "backwards": "offset 2 is 1, but must be at least the one before, 2",
    "long": "offset 3 is 7, but must be at most 5",
    "unsorted": "entry 4 is not right of the one before it",
}


@pytest.mark.parametrize("routine", ["csr", "coo", "bsr", "dense", "triangle", "ilu", "host", "cholesky"])
def test_a_malformed_sparse_matrix_is_an_error_that_names_the_entry(build, run, routine):
    failed = {"host": "3 cudaSuccess\n", "cholesky": "6 cudaErrorIllegalAddress\n"}.get(
        routine, "0 cudaErrorIllegalAddress\n"
    )
    for fault, cause in FAULTS.items():
        result = run(build(*MALFORMED), routine, fault)
        is_harmless = routine != "ilu" if fault == "unsorted" else routine == "coo" and "offset" in cause
        assert result.stdout == ("0 cudaSuccess\n" if is_harmless else failed)
        assert is_harmless or re.search(cause, result.stderr)


def test_check_sees_the_sparse_routines(anywarp, build):
    assert "error[uninitialized" in anywarp("check", build(*MALFORMED), "--", "csr", "unwritten", status=66).stderr
    assert "entry 3 has the column index" in anywarp("check", build(*MALFORMED), "--", "csr", "far", status=125).stderr
