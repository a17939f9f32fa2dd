"""What the linked libraries lack fails by name."""

from directives import FOLDER


def test_each_refusal_names_its_cause(build, run):
    result = run(build(FOLDER / "libraries/refusals.cpp", "-lcublas", "-lcurand", "-lcufft"))
    assert result.stdout == "103 104 104 103 104 15 15 1 11\n"
    for cause in (
        "MT19937 is not supported",
        "scrambled direction vectors",
        "1 to 3667 are supported",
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
