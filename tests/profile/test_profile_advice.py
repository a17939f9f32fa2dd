"""What the profiler advises, and that taking the advice paid on a GPU."""

from pathlib import Path

import pytest
from harness import ROOT

TIMES = {
    words[0]: (words[2], float(words[3]))
    for words in map(str.split, (Path(__file__).parent / "recordings/lessons.txt").read_text().splitlines()[1:])
}

# A kernel, the kind, line and remedy of its first advice, and the kernel that follows it.
LESSONS = [
    ("transpose_naive", "uncoalesced", "out[x * n + y]", "__shared__ tile[32][33]", "transpose_padded"),
    ("transpose_by_columns", "uncoalesced", "in[x * n + y]", "so that `in` is read along rows", "transpose_padded"),
    ("transpose_tiled", "bank-conflict", "= tile[x]", "pad tile to [32][33]", "transpose_padded"),
    ("matmul_by_columns", "uncoalesced", "sum += in[row", "swap the roles of x and y", "matmul_naive"),
    ("matmul_in_memory", "repeated-stores", "column] += in", "local variable", "matmul_naive"),
    ("matmul_naive", "repeated-loads", "sum += in[row", "tile once into __shared__", "matmul_tiled"),
    ("sum_atomic", "atomic-contention", "atomicAdd(out, in", "__shfl_down_sync", "sum_shuffled"),
    ("sum_by_warps", "atomic-contention", "== 0) atomicAdd", "one thread of each block", "sum_shuffled"),
    ("sum_interleaved", "divergence", "t % (2 * step)", "halve the stride", "sum_sequential"),
    ("sum_strided", "bank-conflict", "sums[2 * step * t]", "halve the stride", "sum_sequential"),
    ("sum_chunks", "uncoalesced", "thread * count + i", "i += blockDim.x * gridDim.x", "sum_grid_stride"),
    ("sum_one_block", "few-blocks", "lesson.kernel<<<", "528 blocks or more", "sum_grid_stride"),
]


def first_place(advice):
    place = advice["locations"][0]
    return Path(place["file"]).read_text().splitlines()[place["line"] - 1]


@pytest.mark.parametrize(("slow", "kind", "line", "remedy", "fast"), LESSONS, ids=[lesson[0] for lesson in LESSONS])
def test_the_first_advice_leads_to_a_faster_kernel(profile, slow, kind, line, remedy, fast):
    report = profile("lessons", slow)
    advice = report["advice"][0]
    assert advice["kind"] == kind and remedy in advice["help"] and line in first_place(advice)
    assert report["run"].stderr.startswith(f"\nadvice[{kind}]: {advice['message']}\n")
    (slow_result, slow_time), (fast_result, fast_time) = TIMES[slow], TIMES[fast]
    assert slow_result == fast_result and slow_time > 1.25 * fast_time


@pytest.mark.parametrize("name", ["saxpy", "transpose_padded", "matmul_tiled", "sum_sequential", "sum_shuffled"])
def test_a_good_kernel_gets_none(profile, name):
    report = profile("lessons", name)
    assert report["advice"] == [] and report["run"].stderr.endswith("profile found nothing worth fixing\n")


def test_only_the_three_most_valuable_lead(profile):
    report = profile("lessons", "sum_strided", "transpose_naive", "sum_atomic", "transpose_tiled", "sum_interleaved")
    assert len(report["advice"]) == 5 and report["run"].stderr.count("advice[") == 3
    leading = [advice["kernel"] for advice in report["advice"][:3]]
    assert leading[0].startswith("sum_atomic") and all("transpose" in kernel for kernel in leading[1:])


def test_harmless_patterns_get_none(profile):
    advised = {advice["kernel"].removeprefix("void ").split("(")[0] for advice in profile("patterns")["advice"]}
    harmless = {"copy<float, 1, 1>", "copy<float, 0, 5>", "copy<float4, 1, 1>", "stencil", "halo", "bodies", "tree<2>"}
    assert not advised & harmless
    assert advised >= {"copy<float, 2, 0>", "copy<float, 32, 0>", "three_floats", "tree<0>", "tree<1>"}


@pytest.mark.parametrize(
    ("scene", "kind", "line", "remedy"),
    [
        ("ragged", "block-size", "// ragged launch", "multiple of 32"),
        ("idle", "idle-threads", "// idle launch", "about 1,024"),
        ("in-place", "divergence", "// in place", "halve the stride"),
        ("histogram", "atomic-contention", "atomicAdd(bins", "own copy of `bins`"),
        ("round-trip", "round-trip", "// send back", "leave it on the device"),
        ("repeat", "repeated-copy", "// send again", "copy it once"),
        ("rows", "small-copies", "// fetch a row", "one cudaMemcpy"),
    ],
)
def test_launches_and_copies(profile, scene, kind, line, remedy):
    (advice,) = profile("scenes", scene)["advice"]
    assert advice["kind"] == kind and remedy in advice["help"] and line in first_place(advice)


def test_a_librarys_kernel_is_counted_and_not_advised_on(anywarp, tmp_path):
    header = tmp_path / "include/c++/v1/library.cuh"
    header.parent.mkdir(parents=True)
    header.with_name("__config").touch()  # The file by which libc++ is known.
    header.write_text("__global__ void spread(float* p) { p[threadIdx.x * 32] = 1; }\n")
    (tmp_path / "main.cu").write_text(
        f'#include "{header}"\n'
        "int main() { float* p; cudaMalloc(&p, 1 << 16); spread<<<1, 256>>>(p); return cudaDeviceSynchronize(); }\n"
    )
    text = anywarp("profile", tmp_path / "main.cu").stderr
    assert "256 sectors, where 32 would do" in text and "library's kernel" in text and "advice[" not in text


def test_a_small_launch_is_noted_and_not_advised_on(profile):
    report = profile("scenes", "tiny")
    assert report["advice"] == []
    assert report["kernels"][0]["notes"] == [
        "too few blocks to fill an H100: 4 for 132 multiprocessors",
        "24 of 1,024 threads do nothing",
    ]


@pytest.mark.parametrize(("scene", "trips"), [("round-trip", 3), ("host-step", 0)])
def test_a_trip_is_needless_only_if_the_host_changes_nothing(profile, line_of, scene, trips):
    copies = {copy["line"]: copy for copy in profile("scenes", scene)["copies"]}
    sent, fetched = copies[line_of("scenes", "// send back")], copies[line_of("scenes", "// fetch all")]
    assert (fetched["direction"], fetched["count"], fetched["bytes"]) == ("to-host", 3, 3 << 18)
    assert (sent["count"], sent["round_trips"], sent["round_trip_bytes"]) == (3, trips, trips << 18)


def test_the_manual_shows_what_the_example_prints(anywarp):
    manual = (ROOT / "docs/profile.md").read_text()
    for way in ("naive", "tiled", "padded"):
        result = anywarp("profile", "examples/transpose.cu", "--", way, cwd=ROOT)
        assert result.stdout == f"{way}: right\n"
        shown = manual.split(f"examples/transpose.cu -- {way}\n")[1].split("```")[0].splitlines()
        assert shown and all(line in (result.stdout + result.stderr).splitlines() for line in shown if line != "...")
