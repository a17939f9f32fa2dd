"""What is particular to Arm. run.sh runs this file, and the usual test command does not."""

import json
import os
import re
from pathlib import Path

import pytest
from harness import BUILD, ROOT
from programs.directives import variables, words

FOLDER = Path(__file__).parent
NATIVE = BUILD.parent / "native/bin/anywarp"


@pytest.fixture
def native(run):
    """The command as it is on an Arm machine, with Arm's clang and linker."""
    (tools,) = Path(os.environ["QEMU_LD_PREFIX"]).glob("usr/lib/llvm-*/bin/clang")
    settings = {
        "PATH": f"{tools.parent}:{os.environ['PATH']}",
        "NVCC_APPEND_FLAGS": f"-Xcompiler --sysroot={os.environ['QEMU_LD_PREFIX']}",
    }
    return lambda *arguments, **options: run(NATIVE, *arguments, env=settings, **options)


def test_arms_own_command_runs_a_program(native):
    assert re.search(r"vector instructions +neon", native("info").stdout)
    assert native("run", ROOT / "examples/hello.cu", engine="compiled").stdout.endswith("8 of 8 threads said hello\n")


def test_arms_own_command_tests_each_host_access_to_a_busy_page(native, tmp_path):
    source, report = FOLDER / "host_accesses.cu", tmp_path / "findings.json"
    tries = {
        number: found.groups()
        for number, line in enumerate(source.read_text().splitlines(), 1)
        if (found := re.match(r' *TRY\("(.*)"\) *// (\w+), (leaves \d+)', line))
    }
    assert len(tries) == 18
    result = native("check", "--json", report, source, status=66)
    assert result.stdout.splitlines() == [f"{text} {effect}" for text, _, effect in tries.values()]
    verbs = {
        finding["locations"][0]["line"]: re.match(r"the host (\w+) memory that kernel", finding["message"])[1]
        for finding in json.loads(report.read_text())["findings"]
    }
    assert verbs == {number: verb for number, (_, verb, _) in tries.items()}


def test_host_code_may_use_neon_and_has_the_devices_char(build, run, engine):
    assert run(build(FOLDER / "host_types.cu"), engine=engine).stdout == "char 200 200 unsigned\nsum 10\nunfused 0\n"


# An emulator on x86-64 keeps the stronger order of that, so only the code can show these.
def test_compiled_code_is_neon_and_keeps_a_gpus_order(build, run, tmp_path):
    run(build(FOLDER / "ordering.cu", "-arch=sm_90"), engine="compiled", env={"ANYWARP_DUMP": tmp_path})
    code = {path.name.partition(".")[0]: path.read_text() for path in tmp_path.glob("*.s")}
    assert re.search(r"fmla\s+v\d+\.4s", code["saxpy"])
    assert "dmb" not in code["saxpy"] + code["within_block"]
    assert re.search(r"dmb\s+ishld", code["read_flag"])
    assert re.search(r"dmb\s+ishld", code["acquire"])
    assert re.search(r"dmb\s+ish\b", code["release"])
    assert re.search(r"dmb\s+ish\b", code["fence"])
    assert re.search(r"casp|ldxp", code["read_pair"])
    assert re.search(r"casp|stxp", code["write_pair"])


@pytest.fixture(params=[16384, 65536])
def large_pages(request, tmp_path):
    """Settings for a run. The emulator lets pass what Linux would refuse, so its log of calls is judged afterwards."""
    yield {"QEMU_PAGESIZE": request.param, "QEMU_STRACE": 1, "QEMU_LOG_FILENAME": tmp_path / "calls.%d"}
    log = "".join(path.read_text(errors="replace") for path in tmp_path.glob("calls.*"))
    calls = re.findall(r"(mmap|munmap|mprotect|madvise|mincore|msync)\((0x[0-9a-f]+|\d+)", log)
    assert calls
    assert [(name, address) for name, address in calls if int(address, 0) % request.param != 0] == []


@pytest.mark.parametrize(
    "name", ["copy_arguments", "device_symbols", "driver_memory", "memory_pools", "peer_memory", "sharing"]
)
def test_program_with_large_pages(build, run, large_pages, name):
    source = ROOT / f"tests/programs/runtime/{name}.cu"
    executable = build(source, *words(source, "options"))
    result = run(executable, engine="interpreted", env=large_pages | variables(source), cwd=executable.parent)
    assert result.stdout == source.with_suffix(".out").read_text()


def test_check_with_large_pages(anywarp, large_pages):
    result = anywarp("check", FOLDER / "host_accesses.cu", env=large_pages, status=66)
    assert result.stderr.count("error[stream-race]") == 18
