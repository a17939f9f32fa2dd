"""What tests/programs/hopper cannot record: the observers, mistakes, and the other instruction sets."""

import json

import pytest
from harness import ENGINES, ROOT

HOPPER = ROOT / "tests/programs/hopper"


def options(name):
    return [HOPPER / f"{name}.cu", "-arch=sm_90a", "-lcuda", *(["-rdc=true"] if name == "child_launches" else [])]


def recording(name):
    return (HOPPER / f"{name}.out").read_text()


@pytest.mark.parametrize("name", ["clusters", "pipelines"])
def test_check_is_quiet(name, anywarp):
    result = anywarp("check", *options(name))
    assert result.stdout == recording(name)
    assert "0 errors and 0 warnings" in result.stderr


WHOLE_WARP_STORES = r"""
__global__ void store(int* out, int shift) {
  __shared__ alignas(16) int tile[64];
  tile[threadIdx.x] = tile[threadIdx.x + 32] = threadIdx.x;
  __syncthreads();
  const unsigned from = __cvta_generic_to_shared(tile + shift * (threadIdx.x / 16));
  asm volatile("fence.proxy.async; cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 128;"
               "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::"l"(out), "r"(from) : "memory");
}
int main(int argc, char**) {
  int* out;
  cudaMalloc(&out, 128);
  store<<<1, 32>>>(out, argc == 1 ? 0 : 4);
  return cudaFree(out);
}
"""


def test_lanes_race_only_if_their_bulk_stores_differ(anywarp, tmp_path):
    source = tmp_path / "stores.cu"
    source.write_text(WHOLE_WARP_STORES)
    assert "0 errors and 0 warnings" in anywarp("check", "-arch=sm_90", source).stderr
    assert "error[race]" in anywarp("check", "-arch=sm_90", source, "--", "shifted", status=66).stderr


def test_check_follows_launches_from_kernels(anywarp, tmp_path):
    result = anywarp("check", "--json", tmp_path / "report.json", *options("child_launches"), status=66)
    assert result.stdout == recording("child_launches")
    errors = [each for each in json.loads((tmp_path / "report.json").read_text())["findings"] if each["kind"] != "leak"]
    assert [(each["kind"], each["kernel"]) for each in errors] == [("trap", "fail()")]


def test_profile_counts_copies_and_products(anywarp, tmp_path):
    page = tmp_path / "report.html"
    result = anywarp("profile", "--json", tmp_path / "report.json", "--html", page, *options("pipelines"))
    assert result.stdout == recording("pipelines")
    assert "lanes and banks" in page.read_text()
    counts, size = json.loads((tmp_path / "report.json").read_text())["kernels"][0], 512
    assert counts["tensor_flops"] == 2 * size**3
    assert (counts["bulk_copies"], counts["bulk_load_bytes"]) == (16 * 8 * 3, 16 * 8 * 3 * 64 * 64 * 2)
    assert counts["shared_wavefronts"] == counts["shared_wavefronts_ideal"] > 0
    # The swizzle spreads the eight rows of a matrix over all the banks.
    tile = next(access for access in counts["accesses"] if access["array"] == "ring")
    assert sorted(offset % 128 for offset in tile["worst_offsets"][:8]) == list(range(0, 128, 16))


@pytest.mark.parametrize("engine", ENGINES)
def test_a_forgotten_wait_shows(engine, build, run):
    executable = build(*options("pipelines"))
    early_release = run(executable, "early_release", engine=engine)
    assert early_release.stdout == "wgmma: cudaErrorIllegalInstruction\n"
    assert "while a wgmma was reading it" in early_release.stderr
    early_read = run(executable, "early_read", engine=engine).stdout
    assert early_read.startswith("wgmma: ") and early_read not in recording("pipelines")


def test_check_finds_an_operand_that_is_released_early(anywarp):
    assert (
        "error[race]: ring[0] is written while a wgmma may still be reading it"
        in anywarp("check", *options("pipelines"), "--", "early_release", status=66).stderr
    )


@pytest.mark.parametrize("simd", ["avx2", "baseline"])
@pytest.mark.parametrize("name", ["products", "warpgroup_products"])
def test_sums_are_the_same_with_every_instruction_set(name, simd, build, run):
    assert run(build(*options(name)), engine="interpreted", env={"ANYWARP_SIMD": simd}).stdout == recording(name)
