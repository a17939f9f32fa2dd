"""`check` and `profile` end green only if they have judged the whole run."""

import json
import subprocess
from pathlib import Path

import pytest
from harness import ANYWARP, BUILD, environment

ENDINGS = Path(__file__).with_name("endings.cu")


@pytest.fixture(scope="module")
def endings(build):
    return build("--check", "-arch=sm_90", ENDINGS, "-lcuda")


def gaps(result):
    return [gap["kind"] for gap in result.report["not_judged"]]


def first_line(finding):
    place = finding["locations"][0]
    return Path(place["file"]).read_text().splitlines()[place["line"] - 1]


def test_a_whole_run_is_complete(check, endings):
    result = check(endings, "fine", status=0)
    assert result.report == {"version": 1, "findings": [], "complete": True, "not_judged": [], "notes": []}


@pytest.mark.parametrize(
    ("arguments", "status", "kinds", "words"),
    [
        (["refused"], 125, ["unsupported"], "unsupported instruction 'pmevent' at endings.cu:11"),
        (["refused_and_noticed"], 125, ["unsupported"], "kernel refused() was refused"),
        (["refused_through_a_pointer"], 125, ["unsupported"], "unsupported instruction 'pmevent'"),
        (["updatable"], 125, ["unsupported"], "launch attribute 13 is not supported"),
        (["exits_at_once"], 125, ["unfinished"], "program did not end normally"),
        (["killed"], 137, ["interrupted", "unfinished"], "signal 9"),
        (["busy_page"], 125, ["limit"], "more than 100000 accesses"),
    ],
)
def test_each_format_says_what_was_not_judged(check, endings, tmp_path, arguments, status, kinds, words):
    result = check("--sarif", tmp_path / "found.sarif", endings, *arguments, status=status)
    assert (result.findings, result.report["complete"], gaps(result)) == ([], False, kinds)
    assert words in result.report["not_judged"][0]["message"]
    assert f"not judged[{kinds[0]}]" in result.stderr and "check is incomplete" in result.stderr.splitlines()[-1]
    (invocation,) = json.loads((tmp_path / "found.sarif").read_text())["runs"][0]["invocations"]
    assert not invocation["executionSuccessful"]
    assert words in invocation["toolExecutionNotifications"][0]["message"]["text"]


@pytest.mark.parametrize("name", ["refused", "refused_through_a_pointer", "updatable", "exits_at_once", "bad_launch"])
def test_profile_says_what_was_not_counted(anywarp, endings, tmp_path, name):
    result = anywarp("profile", "--json", tmp_path / "counts.json", endings, name, status=125)
    assert "note: incomplete: " in result.stderr and "profile is incomplete" in result.stderr
    assert not json.loads((tmp_path / "counts.json").read_text())["complete"]


@pytest.mark.parametrize("command", ["check", "profile"])
@pytest.mark.parametrize("script", ['"$0" killed; true', 'env -i "$0" fine', "true"])
def test_a_script_cannot_hide_it(anywarp, endings, command, script):
    assert "is incomplete" in anywarp(command, "sh", "-c", script, endings, status=125).stderr
    assert "is incomplete" in anywarp(command, "--allow-incomplete", "sh", "-c", script, endings).stderr


@pytest.mark.parametrize("command", ["check", "profile"])
@pytest.mark.parametrize(("stop", "status"), [("terminate", 125), ("kill", -9)])
def test_an_interruption_leaves_no_green_report(anywarp, endings, tmp_path, command, stop, status):
    report = tmp_path / "report.json"
    anywarp(command, "--json", report, endings, "fine")
    words = [ANYWARP, command, "--json", report, endings, "ends_when_asked"]
    with subprocess.Popen(words, env=environment({"TMPDIR": tmp_path}), stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"waiting\n"
        getattr(process, stop)()
        assert process.wait() == status
    assert not json.loads(report.read_text())["complete"]


def test_a_failed_assert_is_a_finding(check, endings):
    (finding,) = check(endings, "asserts").findings
    assert (finding["kind"], finding["message"], finding["count"]) == ("assertion", "assert(threadIdx.x < n) failed", 2)
    assert "assert(threadIdx.x" in first_line(finding) and "thread (30,0,0)" in finding["locations"][0]["label"]


def test_a_trap_is_a_finding(check, endings):
    (finding,) = check(endings, "traps").findings
    assert (finding["kind"], finding["kernel"]) == ("trap", "traps()")


@pytest.mark.parametrize("options", [["--suppress", "kind=trap"], ["--kernel", "fine"]])
def test_dropping_a_fault_does_not_judge_what_it_stopped(check, endings, options):
    assert gaps(check(*options, endings, "traps", status=125)) == ["device-failed"]


def test_a_pattern_that_fits_no_kernel(check, endings):
    assert gaps(check("--kernel", "fien", endings, "fine", status=125)) == ["nothing-ran"]
    assert "fits --kernel fien" in check("--kernel=fien", "--kernel=fine", endings, "fine", status=0).stderr


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("heap", "given out again"),
        ("many_managed", "managed and pinned allocations"),
        ("shared", "gaps of only"),
        ("bad_launch", "a kernel did not run"),
    ],
)
def test_a_blunter_check_gets_a_note(check, endings, name, words):
    (note,) = check(endings, name, status=0).report["notes"]
    assert words in note


def test_the_start_of_a_long_queue_is_not_forgotten(check, endings):
    assert [finding["kind"] for finding in check(endings, "long_queue", "0").findings] == ["stream-race"]
    check(endings, "long_queue", "1", status=0)
    check(endings, "long_queue", "3000", status=0)


def test_ptx_without_lines_is_the_users(check, endings):
    labels = [finding["message"] for finding in check(endings, "without_lines").findings]
    assert labels == [f"tile[{index}] is read before anything wrote it" for index in (0, 1)]


def test_places_past_16384_lines(check, tmp_path):
    lines = "".join(f".loc 1 {line} 0\\nst.u32 [a], r;\\n" for line in range(1, 20001))
    (tmp_path / "long.cu").write_text(f"""#include <cuda.h>
const char* ptx = ".version 8.0\\n.target sm_80\\n.address_size 64\\n.file 1 \\"/long.ptx\\"\\n"
  ".entry k(.param .u64 out) {{ .reg .u64 a, b; .reg .u32 r; ld.param.u64 b, [out]; mov.u32 r, %tid.x;"
  "mad.wide.u32 a, r, 4, b;{lines}.loc 1 30000 0\\nld.u32 r, [b+4];\\n.loc 1 30001 0\\nst.u32 [a+8], r; }}";
int main() {{
  void *data, *arguments[] = {{&data}};
  CUmodule module;
  CUfunction kernel;
  cudaMalloc(&data, 12);
  cuModuleLoadData(&module, ptx), cuModuleGetFunction(&kernel, module, "k");
  cuLaunchKernel(kernel, 1, 1, 1, 2, 1, 1, 0, 0, arguments, 0);
  cudaFree(data);
}}""")
    found = check(tmp_path / "long.cu", "-lcuda").findings
    places = [[place["line"] for place in each["locations"] if place["file"] == "/long.ptx"] for each in found]
    assert list(zip([each["kind"] for each in found], places, strict=True)) == [
        ("race", [20000, 30000]),
        ("out-of-bounds", [30001]),
    ]


def test_the_name_of_a_folder_silences_nothing(check, tmp_path):
    folders = ["src/cub", "my-toolkit/include", "share/anywarp/cccl/cub", "lib/clang", "usr/include/c++", "cub/cuda"]
    text = ""
    for number, folder in enumerate(folders):
        header = tmp_path / folder / "kernel.cuh"
        header.parent.mkdir(parents=True, exist_ok=True)
        header.write_text(
            f"__global__ void k{number}(int* out) {{ __shared__ int tile[4]; *out = tile[1]; }}\n"
            f"inline void run{number}() {{ int* out; cudaMalloc(&out, 4); k{number}<<<1, 1>>>(out); }}\n"
        )
        text += f'#include "{folder}/kernel.cuh"\n'
    calls = "".join(f"run{number}();" for number in range(len(folders)))
    (tmp_path / "main.cu").write_text(f"{text}int main() {{ {calls} }}")
    found = {(each["kind"], Path(each["locations"][0]["file"])) for each in check("main.cu", cwd=tmp_path).findings}
    assert found == {(kind, tmp_path / name / "kernel.cuh") for kind in ("uninitialized", "leak") for name in folders}


def test_cub_is_known_under_any_name(check, tmp_path):
    (tmp_path / "vendored").symlink_to(BUILD / "share/anywarp/cccl")
    assert check("-Ivendored", Path(__file__).with_name("cub.cu"), status=0, cwd=tmp_path).findings == []
