"""What `anywarp editor` writes, as clangd reads it."""

import json
import shutil
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
KERNEL = """#include <value.cuh>
__global__ void fill(int* data) { __shared__ int tile[32]; tile[threadIdx.x] = VALUE; __syncthreads(); *data = one(); }
int main() { int* data; cudaMalloc(&data, 4); fill<<<1, 32>>>(data); }
"""


@pytest.fixture
def check(project, run):
    project.write("include/value.cuh", "inline __device__ int one() { return __shfl_sync(~0u, 1, threadIdx.x); }")
    # Only the diagnostics: a trial of each refactoring at each token takes long, and fails in plain C++ too.
    return lambda name, **options: run("clangd", f"--check={project / name}", "--check-lines=1", **options).stderr


def test_files(project, check):
    shutil.copytree(EXAMPLES, project / "examples")
    project.write("a.cu", KERNEL)
    project.write("wrong.cu", "__global__ void kernel() { threadIdx.w; }")
    project.anywarp("editor", "-Iinclude", "-DVALUE=1", "-arch=sm_90a", "a.cu", "wrong.cu")
    project.anywarp("editor", "examples/heat.cu")
    project.write(
        "examples/own.h",
        "#include <optional>\ninline __device__ auto own() { return std::optional<unsigned>(threadIdx.x); }",
    )
    for name in ("a.cu", "include/value.cuh", "examples/heat.cu", "examples/own.h"):
        assert "0 errors" in check(name)
    assert "no member named 'w'" in check("wrong.cu", status=3)


def test_a_project_keeps_its_own_files(project, check):
    project.write("src/a b.cu", KERNEL)
    project.write("src/host.cpp", "#include <cuda_runtime.h>\nint main() { return cudaDeviceSynchronize() + OWN; }")
    project.write("build/includes.rsp", "-I../include")
    nvcc = "ccache /opt/cuda/bin/nvcc --options-file includes.rsp -DVALUE=2 -Xcompiler=-fPIC"
    entries = [
        {"file": "../src/a b.cu", "command": f'{nvcc} -gencode arch=compute_80,code=sm_80 -x cu -c "../src/a b.cu"'},
        {"file": "../src/host.cpp", "arguments": ["c++", "-DSETTING", "-c", "../src/host.cpp"]},
    ]
    text = json.dumps([entry | {"directory": str(project / "build")} for entry in entries])
    database = project.write("build/compile_commands.json", text)
    settings = project.write(".clangd", "CompileFlags:\n  Add: [-DOWN=0]")
    for _ in range(2):
        project.anywarp("editor", database)
    assert database.read_text() == text and settings.read_text().count("CompilationDatabase") == 1
    for name in ("src/a b.cu", "src/host.cpp"):
        assert "0 errors" in check(name)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no sources"),
        (["b.cu"], "b.cu"),
        (["a.json"], "a.json is no compilation database"),
        ([EXAMPLES / "heat.cu"], "run this in a folder that holds the sources"),
    ],
)
def test_bad_input_writes_nothing(project, arguments, message):
    project.write("a.json", '{"version": 1}')
    assert message in project.refusal("editor", *arguments)
    assert [file.name for file in project.folder.iterdir()] == ["a.json"]
