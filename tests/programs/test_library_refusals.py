"""What the linked libraries lack fails by name."""

from directives import FOLDER


def test_each_refusal_names_its_cause(build, run):
    result = run(build(FOLDER / "libraries/refusals.cpp", "-lcublas", "-lcurand", "-lcufft"))
    assert result.stdout == "104 15 15 1 11\n"
    for cause in (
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
    for call in ("curandSetGeneratorOrdering", "cublasSscal_64", "cublasSgemmEx"):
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
