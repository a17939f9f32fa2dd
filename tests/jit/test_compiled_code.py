"""What the compiler makes of kernels: the interpreter's results, vector code, and an account of what is slow."""

import platform
import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("shapes.cu")


def line_of(mark):
    (number,) = (index + 1 for index, line in enumerate(SOURCE.read_text().splitlines()) if line.endswith(f"// {mark}"))
    return f"shapes.cu:{number}"


@pytest.fixture(scope="module")
def expected(build, run):
    output = run(build(SOURCE), engine="interpreted").stdout
    assert output.count("cudaSuccess") == len(output.splitlines()) == 149
    return output


@pytest.mark.parametrize("simd", ["avx2", "baseline"])
def test_narrower_instruction_sets_give_the_same_bits(build, run, expected, simd):
    assert run(build(SOURCE), engine="compiled", env={"ANYWARP_SIMD": simd}).stdout == expected


def test_other_layouts_give_the_same_bits(build, run):
    program = build(SOURCE.with_name("layouts.cu"))
    expected = run(program, engine="interpreted").stdout
    assert expected.count("cudaSuccess") == len(expected.splitlines()) == 96
    for simd in ("", "avx2", "baseline"):
        result = run(program, engine="compiled", env={"ANYWARP_SIMD": simd, "ANYWARP_EXPLAIN": 1})
        assert result.stdout == expected
        assert "interpreted" not in result.stderr
        assert "one at a time" not in result.stderr
        assert not re.search(r"x_is_row with blocks of 16x16x1.*\nanywarp:   ", result.stderr)


def test_subnormals_are_flushed_as_the_interpreter_does(build, run):
    program = build(SOURCE.with_name("flushing.cu"), "--use_fast_math")
    expected = run(program, engine="interpreted").stdout
    assert expected.count("cudaSuccess") == 20
    for simd in ("", "avx2", "baseline"):
        result = run(program, engine="compiled", env={"ANYWARP_SIMD": simd, "ANYWARP_EXPLAIN": 1})
        assert result.stdout == expected
        assert simd == "baseline" or "is a call" not in result.stderr


def test_a_cluster_faults_past_a_blocks_shared_memory(build, run):
    program = build(SOURCE.with_name("cluster_overrun.cu"), "-arch=sm_90")
    for engine in ("interpreted", "compiled"):
        assert run(program, engine=engine).stdout == "cudaSuccess 5\ncudaErrorIllegalAddress\n"


def test_kernels_become_vector_code_and_say_what_is_slow(build, run, expected, tmp_path):
    result = run(build(SOURCE), engine="compiled", env={"ANYWARP_DUMP": tmp_path, "ANYWARP_EXPLAIN": 1})
    assert result.stdout == expected

    account = r"anywarp: (\w+) with blocks of \S+ is compiled, which took [\d.]+ s\n((?:anywarp:   .*\n)*)"
    remarks = dict(re.findall(account, result.stderr))
    assert remarks["saxpy"] == remarks["tiled_product"] == remarks["divided_index"] == remarks["grid_stride"] == ""
    assert remarks["edges_first"] == ""
    assert f"{line_of('gather')}: a load is a gather unless" in remarks["clamped_index"]
    assert f"{line_of('scatter')}: a store is a scatter" in remarks["columns"]
    assert "one at a time" in remarks["sparse_rows"]

    if platform.machine() == "x86_64" and " fma " in Path("/proc/cpuinfo").read_text():
        for name in ("saxpy.256x1x1", "stencil.16x16x1", "tiled_product.16x16x1"):
            assert re.search(r"vfmadd\d+ps.*%[yz]mm", (tmp_path / f"{name}.s").read_text())


def test_compiled_code_is_cached(build, run, expected, tmp_path):
    def compile_and_list():
        assert run(build(SOURCE), engine="compiled", env={"ANYWARP_CACHE_DIR": tmp_path}).stdout == expected
        return {path: path.stat().st_ino for path in tmp_path.rglob("kernels/*")}

    first = compile_and_list()
    assert first
    assert compile_and_list() == first
