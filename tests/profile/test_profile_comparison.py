"""`profile --compare`, on two versions of one program."""

import json

import pytest

PROGRAM = """
__global__ void spread(float* data EXTRA) { data[threadIdx.x * STRIDE] = 1; }
__global__ void steady(float* data) { data[threadIdx.x] = 2; }
__global__ void NAME(float* data) { *data = 3; }
int main() {
  float* data;
  cudaMalloc(&data, 1 << 16);
  spread<<<1, 256>>>(data);
  steady<<<1, 256>>>(data);
  NAME<<<1, 1>>>(data);
  return cudaDeviceSynchronize();
}
"""


@pytest.fixture(scope="module")
def versions(anywarp, build, tmp_path_factory):
    """The executable and the report of each."""
    folder, made = tmp_path_factory.mktemp("versions"), {}
    for name, stride, extra in (("fast", 1, ""), ("slow", 32, ", int = 0")):
        source, report = folder / f"{name}.cu", folder / f"{name}.json"
        source.write_text(PROGRAM.replace("STRIDE", str(stride)).replace("EXTRA", extra).replace("NAME", f"in_{name}"))
        made[name] = build(source, "--profile"), report
        anywarp("profile", "--json", report, made[name][0])
    return made


def test_each_kernel_is_shown(anywarp, versions):
    text = anywarp("profile", "--compare", versions["fast"][1], versions["slow"][0]).stderr
    for part in (
        "spread(float*, int): worse",
        "store sectors       32 -> 256 (+700.0%)",
        "steady(float*): the same",
        "in_slow(float*): new",
        "in_fast(float*): gone",
        "all kernels: worse",
    ):
        assert part in text


@pytest.mark.parametrize(
    ("old", "new", "percent", "status"),
    [("fast", "slow", "5", 66), ("fast", "slow", "900", 0), ("slow", "fast", "0", 0), ("slow", "slow", "0", 0)],
)
def test_status(anywarp, versions, old, new, percent, status):
    result = anywarp(
        "profile", "--compare", versions[old][1], "--fail-if-worse", percent, versions[new][0], status=status
    )
    assert ("spread(float*, int) got worse by more than 5%" in result.stderr) == (status == 66)


def test_a_bad_baseline_is_refused_and_a_good_one_kept(anywarp, versions, tmp_path):
    program, report = versions["fast"]
    text, old = report.read_text(), tmp_path / "old.json"
    for contents, options, message in [
        (text[:100], [], "is not JSON"),
        ('{"version": 1, "findings": []}', [], "is no report of `anywarp profile --json`"),
        (json.dumps(json.loads(text) | {"version": 2}), [], "has version 2"),
        (json.dumps(json.loads(text) | {"complete": False}), [], "is of an incomplete run"),
        (text, ["--json", old], "would overwrite"),
        (text, ["--fail-if-worse", "-1"], "--fail-if-worse takes a percentage"),
    ]:
        old.write_text(contents)
        assert message in anywarp("profile", "--compare", old, *options, program, status=125).stderr
        assert old.read_text() == contents
    assert "needs --compare" in anywarp("profile", "--fail-if-worse", "5", program, status=125).stderr
