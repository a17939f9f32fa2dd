"""Warnings about what a GPU would do otherwise, and how reports name places and kernels."""

import os
import pty
import re
import subprocess
from pathlib import Path

import pytest
from harness import ANYWARP, environment

HERE = Path(__file__).parent
WARNINGS = HERE / "warnings.cu"


@pytest.fixture(scope="module")
def warnings(build):
    return build("--check", "-O2", WARNINGS)


def line_at(place):
    return Path(place["file"]).read_text().splitlines()[place["line"] - 1].strip()


@pytest.mark.parametrize("kernel", ["carried", "doubles", "coefficients", "across_a_barrier"])
def test_a_block_that_needs_too_many_registers(check, warnings, kernel):
    (finding,) = check(warnings, kernel, 1024, status=0).findings
    assert (finding["kind"], finding["severity"]) == ("too-many-registers", "warning")
    assert line_at(finding["locations"][0]) == "kernel<<<1, threads>>>(data, 1);"


@pytest.mark.parametrize(
    "arguments", [("carried", 512), ("carried",), *[(name, 1024) for name in ("few", "bounded", "limited", "derived")]]
)
def test_a_block_that_may_fit(check, warnings, arguments):
    assert check(warnings, *arguments, status=0).findings == []


@pytest.mark.parametrize("option", ["-maxrregcount=64", "-Xptxas=-maxrregcount,64"])
def test_a_limit_on_registers_lifts_the_warning(check, build, option):
    assert check(build(option, WARNINGS), "carried", 1024, status=0).findings == []


def test_formats_that_a_gpu_does_not_know(check, warnings):
    findings = check(warnings, "prints", 1, status=0).findings
    assert {(each["kind"], each["severity"]) for each in findings} == {("printf-format", "warning")}
    assert sorted(each["message"].split()[-1] for each in findings) == ["%.*f", "%zu"]
    for finding in findings:
        assert finding["message"].split()[-1] in line_at(finding["locations"][0])


def test_the_line_of_a_launch_in_optimised_code(check, tmp_path):
    (tmp_path / "main.cu").write_text(
        "static __global__ void overrun(int* data) { data[8] = 1; }\n"
        "int main(int argc, char**) {\n  int* data;\n  cudaMalloc(&data, 32);\n"
        "  if (argc > 1) overrun<<<1, 2>>>(data);\n  else overrun<<<1, 1>>>(data);\n  cudaFree(data);\n}"
    )
    (finding,) = check("-O2", tmp_path / "main.cu").findings
    assert [place["line"] for place in finding["locations"] if place["label"].startswith("launched")] == [6]


def test_a_librarys_kernel_goes_by_the_users_code(check, build):
    program = build("--check", HERE / "names.cu")
    result = check(program)
    assert re.findall(r"note: in (.*)", result.stderr) == [
        "lambda #1 of main (through Thrust)",
        "physics::Deposit<2> (through Thrust)",
        "lambda #1 of clear<int> (through Kokkos)",
    ]
    assert [each["kernel"].split("::")[0] for each in result.findings] == ["void cub", "void cub", "void Kokkos"]
    assert len(check("--suppress", "kernel=Kokkos::Impl::cuda_parallel_launch_local_memory", program).findings) == 2


def test_progress_shows_on_a_terminal_alone(build, tmp_path):
    (tmp_path / "slow.cu").write_text(
        "#include <cstdio>\n__global__ void linger(volatile int* go) { while (!*go) {} }\n"
        "int main() { int* go; cudaMallocHost(&go, 4); *go = 0; linger<<<1, 1>>>(go);\n"
        'std::puts("launched"), std::fflush(stdout), std::getchar(), *go = 1; cudaFreeHost(go); }'
    )
    command = [ANYWARP, "check", build("--check", tmp_path / "slow.cu")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": environment()}
    reader, terminal = pty.openpty()
    with subprocess.Popen(command, stderr=subprocess.PIPE, **pipes) as piped:
        piped.stdout.readline()
        with subprocess.Popen(command, stderr=terminal, **pipes):
            os.close(terminal)
            shown = b""
            while b"linger" not in shown:
                shown += os.read(reader, 999)
        assert b"anywarp: after 3 s, launch 1 has started 100% of its blocks, in linger" in shown
        assert b"after" not in piped.communicate()[1]
    os.close(reader)
