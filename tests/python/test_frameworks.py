import json
import re
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"


def place(file, mark):
    lines = (PROGRAMS / file).read_text().splitlines()
    return f"{file}:{next(number for number, line in enumerate(lines, 1) if line.endswith(f'<- {mark}'))} "


def failures(result, *files):
    """The report of each test that failed. Those must be the ones that are named test_bad."""
    parts = re.split(r"(?m)^_+ (test_\S+) _+$", result.stdout.partition("short test summary")[0])
    found = dict(zip(parts[1::2], parts[2::2], strict=True))
    bad = {name for file in files for name in re.findall(r"def (test_bad\w*)", (PROGRAMS / file).read_text())}
    assert set(found) == bad and " error" not in result.stdout.splitlines()[-1], result.stdout
    return found


def test_pytorch_and_triton_for_sm_80(suite):
    suite("exec", "torch_device.py", "triton_kernels.py", env={"ANYWARP_DEVICES": 2, "ANYWARP_ENGINE": "compiled"})


def test_check_fails_the_tests_that_have_mistakes(suite, tmp_path):
    files = "mistakes.py", "torch_extension.py", "triton_kernels.py"
    tool = ["check", "--json", tmp_path / "found.json"]
    reports = failures(suite(tool, *files, env={"ANYWARP_CAPABILITY": "9.0"}, status=66), *files)

    overrun = reports["test_bad_overrun"]
    assert "element 1000 of target (a float32 tensor of shape (10, 100)) is written" in overrun
    assert all(place("mistakes.py", mark) in overrun for mark in ("overrun", "allocation", "launch"))
    assert "mask=" in overrun and "of shape (1000,)" in reports["test_bad_overrun_again"]
    assert "error[uninitialized]" in reports["test_bad_unwritten"]
    assert "tl.atomic_add" in reports["test_bad_race_of_programs"]
    assert "program (1,0,0)" in reports["test_bad_race_of_programs"]
    assert place("mistakes.py", "missing wait") in reports["test_bad_missing_wait"]
    extension = reports["test_bad_extension"]
    assert "element 10 of a float32 tensor of shape (2, 5) is read" in extension
    assert place("extension.cu", "kernel") in extension and place("torch_extension.py", "call") in extension

    findings = json.loads((tmp_path / "found.json").read_text())["findings"]
    assert {finding["kind"] for finding in findings} == {"out-of-bounds", "uninitialized", "race", "stream-race"}
    assert all(finding["severity"] == "error" for finding in findings)


@pytest.mark.slow
def test_a_suppressed_finding_fails_no_test(suite):
    suite("check --suppress kernel=fill", "mistakes.py", "-k", "overrun")


@pytest.mark.slow
@pytest.mark.parametrize("capability", ["8.0", "9.0"])
def test_triton_on_each_engine(suite, engine, capability):
    suite("exec", "triton_kernels.py", env={"ANYWARP_CAPABILITY": capability}, engine=engine)


@pytest.mark.slow
def test_profile_names_pythons_lines(python):
    program = "import torch, triton_kernels as k; k.softmax[(2,)](*torch.ones(2, 2, 301).cuda(), 301, 512)"
    report = python("profile", "-c", program).stderr
    assert "triton_kernels.py:" in report and "built without" not in report


@pytest.mark.slow
def test_pytorchs_compilers(suite):
    suite("exec", "torch_compilers.py")


@pytest.mark.slow
def test_what_a_gpu_refuses_is_refused(suite):
    suite("exec", "torch_refusals.py", env={"ANYWARP_CAPABILITY": "9.0"})


@pytest.mark.slow
def test_other_frameworks(suite):
    suite("exec", "other_frameworks.py", "-k", "good")


@pytest.mark.slow
def test_overruns_in_other_frameworks(suite):
    reports = failures(suite("check", "other_frameworks.py", status=66), "other_frameworks.py")
    assert "element 31 of a float32 array of shape (31,)" in reports["test_bad_cupy"]
    assert "x[threadIdx.x] *= 2" in reports["test_bad_cupy"] and ".cpp" not in reports["test_bad_cupy"]
    assert "element 30 of an int16 array of shape (30,)" in reports["test_bad_numba"]
    assert place("other_frameworks.py", "numba") in reports["test_bad_numba"]
    assert "element 31 of a tinygrad buffer of 124 bytes" in reports["test_bad_tinygrad"]


def on_two_ranks(python, *arguments, **options):
    launch = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2"]
    return python("exec", *launch, "torch_ranks.py", *arguments, env={"ANYWARP_DEVICES": 2}, **options)


@pytest.mark.slow
def test_torch_distributed(python):
    assert on_two_ranks(python).stdout.count("is right") == 2


@pytest.mark.slow
def test_a_mismatch_of_collectives_names_pythons_lines(python):
    report = on_two_ranks(python, "mismatch", status=1).stderr
    assert all(place("torch_ranks.py", mark).strip() in report for mark in ("usual", "odd"))
