"""Sectors and wavefronts against what Nsight Compute counted on an H100."""

import json
from pathlib import Path

import pytest
from record_counters import METRICS, PROGRAMS, read_recording, short_name

# Our counts where they are not the GPU's. docs/profile.md explains each.
DIFFERENCES = {
    "ends_of_vector": (256, 64, 0, 0),
    "sum_by_one_thread": (32, 2, 58, 58),
    "scan": (48, 48, 261, 261),
    "register_tiles": (288, 768, 744, 744),
    "shared_load<16>": (640, 4, 1850, 852),
}


def counts_in(report):
    return {short_name(kernel["name"]): tuple(kernel[metric] for metric in METRICS) for kernel in report["kernels"]}


@pytest.mark.parametrize("program", PROGRAMS)
def test_counts_are_those_of_the_gpu(profile, program):
    expected = {name: DIFFERENCES.get(name, counts) for name, counts in read_recording(program).items()}
    assert len(expected) >= 28
    report = profile(program)
    assert counts_in(report) == expected
    for kernel in report["kernels"]:
        assert all(kernel[metric] == sum(line[metric] for line in kernel["lines"]) for metric in METRICS)


def test_an_ordinary_build_is_flagged_but_counts_a_vector_copy_whole(anywarp, build, tmp_path):
    result = anywarp("profile", "--json", tmp_path / "out.json", build(Path(__file__).parent / "more_patterns.cu"))
    assert "built without --profile" in result.stderr
    counts, recorded = counts_in(json.loads((tmp_path / "out.json").read_text())), read_recording("more_patterns")
    for name in ("copy_whole<double2>", "copy_whole<Particle>", "copy_two_doubles", "staged<float4,4,8>"):
        assert counts[name] == recorded[name]


def test_each_line_has_its_own_counts(profile, line_of):
    (kernel,) = profile("scenes", "mixed")["kernels"]
    assert (kernel["name"], kernel["launches"]) == ("mixed(float const*, double*, int*)", 1)

    def counts(comment, *names):
        (line,) = (line for line in kernel["lines"] if line["line"] == line_of("scenes", f"// {comment}"))
        assert line["file"].endswith("scenes.cu")
        return tuple(line[name] for name in names)

    warps, threads = 8, 256
    assert counts("strided load", "global_load_sectors", "global_load_sectors_ideal") == (32 * warps, 4 * warps)
    assert counts("generic load", "global_load_sectors", "shared_wavefronts") == (4 * warps, warps)
    assert counts("one flop", "fp32_flops", "fp64_flops") == (threads, 0)
    assert counts("two flops", "fp64_flops", "global_store_sectors") == (2 * threads, 8 * warps)
    assert counts("atomic", "atomics", "atomic_conflicts") == (threads, 28 * warps)
    assert counts("branch", "branches", "divergent_branches") == (warps, warps)
    assert 0.125 < counts("branch", "active_lane_share")[0] < 1
    assert (kernel["bytes_read"], kernel["bytes_written"]) == (32 * threads + 32, 8 * threads + 32)
    assert kernel["flops_per_byte"] == pytest.approx(3 * threads / (40 * threads + 64))
    assert kernel["h100_lower_bound_seconds"] == pytest.approx((40 * threads + 64) / 3.352e12)
    assert {access["array"] for access in kernel["accesses"]} == {"source", "target", "counts", "staged"}


def test_tensor_cores_have_flops_of_their_own(profile):
    report = profile("scenes", "product")
    (kernel,) = report["kernels"]
    assert report["advice"] == []
    assert kernel["tensor_flops"] == kernel["flops"] == 2 * 2 * 16**3


def test_a_cast_to_a_vector_makes_one_access(profile):
    (kernel,) = profile("scenes", "cast")["kernels"]
    assert [kernel[name] for name in (*METRICS, "shared_requests")] == [16, 16, 8, 8, 2]


def test_launches_add_up(profile):
    report = profile("scenes", "many")
    (kernel,) = report["kernels"]
    assert (kernel["launches"], kernel["global_load_sectors"], kernel["flops"]) == (2500, 4 * 2500, 64 * 2500)
    assert len(report["timeline"]) == 2000


def test_the_number_of_workers_changes_no_count(profile):
    one, three = (profile("lessons", "sum_strided", "matmul_naive", env={"ANYWARP_THREADS": n}) for n in (1, 3))
    assert (one["kernels"], one["advice"]) == (three["kernels"], three["advice"])


def test_sampling_runs_every_block_once_and_says_so(profile, engine):
    (whole,) = profile("scenes", "grid", options=["--sample", "never"])["kernels"]
    report = profile("scenes", "grid", options=["--sample=always"], engine=engine)
    (sampled,) = report["kernels"]
    assert report["run"].stdout == "each once\n"
    assert (whole["sampled"], whole["counted_blocks"]) == (False, 67 * 31)
    assert sampled["sampled"] and sampled["counted_blocks"] <= 67 * 31 / 16
    assert f"sampled: {sampled['counted_blocks']} of 2,077 blocks" in report["run"].stderr
    assert all(sampled[name] == whole[name] for name in (*METRICS, "warp_instructions"))
    assert sampled["bytes_read"] == pytest.approx(whole["bytes_read"], rel=0.05)


@pytest.mark.parametrize(("scene", "when"), [("cooperative", "always"), ("grid", "auto")])
def test_short_launches_and_blocks_that_wait_are_not_sampled(profile, scene, when):
    report = profile("scenes", scene, options=["--sample", when])
    assert not report["kernels"][0]["sampled"] and "sampled" not in report["run"].stderr


@pytest.mark.parametrize("program", [*PROGRAMS, "paths"])
def test_compiled_code_counts_what_the_interpreter_does(profile, program):
    interpreted = profile(program, env={"ANYWARP_ENGINE": "interpreted", "ANYWARP_THREADS": 1})
    compiled = profile(program, env={"ANYWARP_ENGINE": "compiled", "ANYWARP_THREADS": 1, "ANYWARP_EXPLAIN": 1})
    assert compiled["run"].stderr.count(" is compiled") >= 0.75 * len(compiled["kernels"])
    for key in ("kernels", "advice"):
        assert compiled[key] == interpreted[key]
