"""The reports, options and ways of use of `anywarp check`."""

import json
import os
import pty
import re
import shutil
import subprocess

import pytest
from harness import ANYWARP, environment

TWO_MISTAKES = """\
#include <cstdio>
#include <cstdlib>
__global__ void overrun(int* data) { data[threadIdx.x] = 1; }
template <class T> __global__ void collide(T* data) { *data = threadIdx.x; }
int main(int argc, char** argv) {
  int* data;
  cudaMalloc(&data, 30 * sizeof(int));
  for (int k = 0; k < 5; ++k) overrun<<<1, 32>>>(data);
  collide<<<1, 2>>>(data);
  cudaFree(data);
  for (int k = 1; k < argc; ++k) std::puts(argv[k]);
  std::fflush(stdout);
  if (argc == 2) std::getchar(), std::abort();
  return 3;
}
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    file = tmp_path_factory.mktemp("check") / "two [mistakes].cu"
    file.write_text(TWO_MISTAKES)
    return file


@pytest.fixture(scope="module")
def program(build, source):
    return build("--check", source)


def kinds(result):
    return [finding["kind"] for finding in result.findings]


def test_report_of_a_source(check, source):
    result = check(source.name, "--", "a", "--json", cwd=source.parent)
    assert result.stdout == "a\n--json\n"
    assert (
        result.stderr
        == """
error[out-of-bounds]: element 30 of an allocation of 120 bytes is written, but there are only 30 elements of 4 bytes
  two [mistakes].cu:3 | __global__ void overrun(int* data) { data[threadIdx.x] = 1; }
                      | ^ written by thread (30,0,0) of block (0,0,0)
  two [mistakes].cu:7 | cudaMalloc(&data, 30 * sizeof(int));
                      | ^ allocated here
  two [mistakes].cu:8 | for (int k = 0; k < 5; ++k) overrun<<<1, 32>>>(data);
                      | ^ launched with <<<1, 32>>>
  note: in overrun(int*)
  note: 9 more like this
  note: the grid has 32 threads for 30 elements
  help: test the index against the array's length, with < and not <=

error[race]: two threads of a warp use element 0 of an allocation of 120 bytes with no __syncwarp() between them
  two [mistakes].cu:4 | template <class T> __global__ void collide(T* data) { *data = threadIdx.x; }
                      | ^ written by thread (0,0,0) of block (0,0,0)
                      | ^ written by thread (1,0,0) of block (0,0,0)
  two [mistakes].cu:7 | cudaMalloc(&data, 30 * sizeof(int));
                      | ^ allocated here
  two [mistakes].cu:9 | collide<<<1, 2>>>(data);
                      | ^ launched with <<<1, 2>>>
  note: in void collide<int>(int*)
  help: give each thread its own element, or use an atomic such as atomicAdd; if threads read their neighbours' \
elements, write the results to a second array

anywarp: check found 2 errors and 0 warnings
"""
    )


def test_arguments_follow_an_executable(check, program):
    assert check(program, "a", "--kernel").stdout == check(program, "--", "a", "--kernel").stdout == "a\n--kernel\n"


def test_findings_survive_a_crash(check, program):
    assert kinds(check(program, "crash")) == ["out-of-bounds", "race"]


def test_findings_survive_an_interruption(program):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([ANYWARP, "check", program, "waiting"], env=environment(), text=True, **pipes) as command:
        assert command.stdout.readline() == "waiting\n"
        command.terminate()
        assert "cudaMalloc(&data" in command.stderr.read()
        assert command.wait() == 66


@pytest.mark.parametrize("name", ["lock_released_without_a_fence", "syncthreads_in_place_of_grid_sync", "freed_twice"])
def test_reports_are_the_same_in_every_run(check, cases, name):
    assert check(cases, name, "bug").findings == check(cases, name, "bug", env={"ANYWARP_THREADS": 3}).findings


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("block_index_never_read", "never reads blockIdx.x, so 3 blocks"),
        ("block_index_never_read", "threadIdx.y, which is always 0"),
        ("grid_rounded_down", "covers 96 of 100 elements"),
        ("copy_sized_in_elements", "sized in elements, not bytes"),
        ("shared_into_the_next_array", r"tile\[34\] is written"),
        ("local_into_the_next_array", r"first\[4\] is written"),
        ("constant_memory", r"taps\[5\] is read"),
        ("write_after_read_in_a_loop", "before the loop comes round"),
        ("read_after_write", r"put __syncthreads\(\) between lines \d+ and \d+"),
        ("more_blocks_than_fit_at_once", "others that cannot start"),
    ],
)
def test_hint(check, cases, name, hint):
    assert re.search(hint, check(cases, name, "bug").stderr)


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        (["--kernel", "collide"], ["race"]),
        (["--kernel=over*", "--kernel=absent"], ["out-of-bounds"]),
        (["--suppress", "kind=race"], ["out-of-bounds"]),
        (["--suppress", "kernel=overrun"], ["race"]),
        (["--suppress", "kind=race,kernel=overrun"], ["out-of-bounds", "race"]),
        (["--suppress", "file=other.cu"], ["out-of-bounds", "race"]),
        (["--suppress", "file=two [mistakes].cu"], []),
    ],
)
def test_selection(check, program, options, kept):
    assert kinds(check(*options, program, status=66 if kept else 3)) == kept


def test_suppressions_file(anywarp, check, program, tmp_path):
    rules = tmp_path / "known.txt"
    rules.write_text("# Known.\r\n\r\nkind=race, file=*.cu\r\n")
    assert kinds(check("--suppressions", rules, program)) == ["out-of-bounds"]
    rules.write_text("kind=race\nkind=racing\n")
    assert "known.txt:2: there is no kind" in anywarp("check", "--suppressions", rules, program, status=125).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("end", ["\n", "\r", "\r\n"])
def test_suppressions_as_editors_save_them(check, program, tmp_path, encoding, end):
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    (tmp_path / "known.txt").write_bytes(f"{mark}# Caf\xe9.{end}kind=race,\xa0file=*.cu\xa0{end}".encode(encoding))
    assert kinds(check("--suppressions", tmp_path / "known.txt", program)) == ["out-of-bounds"]


def test_lines_of_a_source_in_utf_16_with_cr(check, tmp_path):
    (tmp_path / "saved.cu").write_bytes(TWO_MISTAKES.replace("\n", "\r").encode("utf-16"))
    assert "saved.cu:9 | collide<<<1, 2>>>(data);" in check("saved.cu", cwd=tmp_path).stderr


def test_sarif(anywarp, program, source, tmp_path):
    anywarp("check", "--sarif", tmp_path / "found.sarif", program, status=66, cwd=source.parent)
    log = json.loads((tmp_path / "found.sarif").read_text())
    (run,) = log["runs"]
    rules = {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert (log["version"], run["tool"]["driver"]["name"], len(rules)) == ("2.1.0", "anywarp", 18)
    assert (run["columnKind"], run["invocations"][0]["executionSuccessful"]) == ("unicodeCodePoints", True)
    assert [(result["ruleId"], result["level"]) for result in run["results"]] == [
        ("out-of-bounds", "error"),
        ("race", "error"),
    ]
    first = run["results"][0]
    assert first["occurrenceCount"] == 10
    assert first["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "two%20%5Bmistakes%5D.cu"},
        "region": {"startLine": 3},
    }
    assert [place["physicalLocation"]["region"]["startLine"] for place in first["relatedLocations"]] == [7, 8]


def test_colour_in_a_terminal(program):
    reader, terminal = pty.openpty()
    settings = environment({"TERM": "xterm", "NO_COLOR": None})
    subprocess.run([ANYWARP, "check", program], stderr=terminal, env=settings, check=False)
    assert b"\033[1;31merror[out-of-bounds]" in os.read(reader, 4096)
    os.close(reader)
    os.close(terminal)


def test_executable_built_without_check(check, build, source):
    result = check(build(source))
    assert kinds(result) == ["out-of-bounds", "race"]
    assert result.stderr.count("may miss bugs") == 1


def test_says_when_nothing_was_checked(check):
    assert "nothing was checked" in check("true", status=125).stderr


def test_under_ctest(anywarp, check, source, tmp_path):
    shutil.copy(source, tmp_path / "main.cu")
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(p CUDA)\nenable_testing()\nadd_executable(p main.cu)\n"
        "add_test(NAME one COMMAND p)\nadd_test(NAME two COMMAND p a b)\n"
        "set_tests_properties(one two PROPERTIES WILL_FAIL TRUE)\n"
    )
    for command in (["cmake", "-G", "Ninja", "-B", "build"], ["cmake", "--build", "build"]):
        anywarp("exec", "--check", "--", *command, cwd=tmp_path)
    result = check("ctest", "--test-dir", "build", "-j2", cwd=tmp_path)
    assert "100% tests passed" in result.stdout and "may miss bugs" not in result.stderr
    assert [(finding["count"], finding["locations"][-1]["line"]) for finding in result.findings] == [(20, 8), (2, 9)]


def test_ranks_write_separate_reports(run, program, tmp_path):
    launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", 2]
    # A rank that ends with an error makes mpirun stop the other.
    rank = ["sh", "-c", '"$@"; test $? = 66', "sh", ANYWARP, "check", "--json", "found.json", program]
    run(*launcher, *rank, cwd=tmp_path)
    reports = {file.name: len(json.loads(file.read_text())["findings"]) for file in tmp_path.iterdir()}
    assert reports == {"found.0.json": 2, "found.1.json": 2}


def test_one_mistake_gives_one_finding_for_each_caller(check, tmp_path):
    source = tmp_path / "callers.cu"
    source.write_text("""\
__device__ __noinline__ int get(const int* data, int i) { return data[i]; }
__device__ int get_next(const int* data, int i) { return get(data, i + 1); }
template <int n> __global__ void sum(int* data) {
  const int next = get_next(data, n);
  data[0] = next + get(data, n + 2);
}
int main() {
  int* data;
  cudaMalloc(&data, 16);
  sum<3><<<1, 1>>>(data), sum<4><<<1, 1>>>(data);
  cudaFree(data);
}
""")
    found = [([place["line"] for place in each["locations"]], each["count"]) for each in check(source).findings]
    assert found == [([1, 2, 4, 9, 10], 2), ([1, 5, 9, 10], 2)]


def test_advice_to_round_up_needs_a_grid_that_fell_short(check, tmp_path):
    source = tmp_path / "short.cu"
    source.write_text("""\
__global__ void fill(int* out, int threads) { if (threadIdx.x < threads) out[blockIdx.x * threads + threadIdx.x] = 1; }
int main(int argc, char**) {
  int *out, host[100];
  cudaMalloc(&out, sizeof host);
  fill<<<3, 32>>>(out, 32);
  if (argc > 1) fill<<<1, 96>>>(out, 1);
  cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
  cudaFree(out);
}
""")
    assert "round the number of blocks up" in check(source).findings[0]["help"]
    assert "round" not in check(source, "--", "again").findings[0]["help"]


def test_a_plain_run_names_the_allocation_after_a_bad_address(anywarp, tmp_path):
    source = tmp_path / "before.cu"
    source.write_text("""\
__global__ void read_above(volatile float* rows) { rows[0] = rows[-2048]; }
int main() {
  float* rows;
  cudaMalloc(&rows, 1 << 24);
  read_above<<<1, 1>>>(rows);
  return cudaDeviceSynchronize() != cudaErrorIllegalAddress;
}
""")
    assert "8192 bytes before an allocation of 16777216 bytes" in anywarp("run", source).stderr
