"""Sources as people save and paste them."""

import pytest
from samples import printing

# Prints 2, the line that the kernel is on.
PROGRAM = printing("__LINE__", "// caf\u00e9")


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(PROGRAM.replace("\n", "\r\n").encode("utf-8-sig"), id="windows-utf8"),
        pytest.param(PROGRAM.replace("\n", "\r\n").encode("utf-16"), id="windows-utf16"),
        pytest.param(("\ufeff" + PROGRAM).encode("utf-16-be"), id="utf16-big-endian"),
        pytest.param(PROGRAM.replace("\n", "\r").replace("<<<", "<< <").encode(), id="old-mac"),
        pytest.param(PROGRAM.encode("latin-1") + b"\x1a", id="dos"),
        pytest.param(PROGRAM.replace("  ", "\u00a0 ").encode(), id="no-break-spaces"),
        pytest.param(PROGRAM.replace("<<<", " << <").replace(">>>", " >> > ").encode(), id="split-chevrons"),
    ],
)
def test_same_result(project, saved):
    source = project.write("a.cu", saved)
    assert project.run("a.cu").stdout == "2\n"
    assert source.read_bytes() == saved


def test_utf16_without_its_mark_is_named(project):
    project.write("a.cu", PROGRAM.encode("utf-16-le"))
    assert "like UTF-16 without its byte-order mark" in project.refusal("cc", "a.cu")


def test_an_error_in_pasted_text_is_not_taken_for_utf16(project):
    project.write("a.cu", "#define JOIN(a, b) a##b\nint main() { return JOIN(un, known); }\n")
    assert project.refusal("cc", "a.cu") == "a.cu did not compile"


def test_headers_are_mended_too_and_stay_tracked(project):
    project.write("a.cu", '#include "wide.cuh"')
    project.write("wide.cuh", '#include "launch.cuh"'.encode("utf-16"))
    for value in "12":
        project.write("launch.cuh", printing(value).replace("<<<", "<< <").replace(">>>", ">> >"))
        assert project.run("a.cu").stdout == f"{value}\n"


@pytest.mark.parametrize("name", ["@A.CU", 'my d\u00efr #1/it\'s a "$(touch x)"; `a`,b:c.cu', "caf\udce9\\.cu"])
def test_file_names(project, name):
    source = project.write(name, printing("VALUE", '#include "v.h"').replace("<<<", "<< <"))
    for value in "12":
        (source.parent / "v.h").write_text(f"#define VALUE {value}")
        assert project.run(name).stdout == f"{value}\n"
    assert not (project / "x").exists()


@pytest.mark.parametrize(
    ("typed", "pasted", "named"),
    [
        ('"%d\\n"', "\u201c%d\\n\u201d", 'a.cu:8 has a curly quote, \u201c (U+201C) where the code needs "'),
        ("<<<1, 1>>>", "\u00ab<1, 1\u00bb>", "a.cu:6 has a guillemet, \u00ab (U+00AB) where the code needs <<"),
        ("return 1", "return \u20131", "a.cu:7 has an en dash"),
    ],
)
def test_pasted_character_is_named(project, typed, pasted, named):
    project.write("a.cu", printing("1", "// \u201cfine in a comment\u201d").replace(typed, pasted))
    assert named in project.refusal("cc", "a.cu")


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("__global__ void a() {}\n__global__ void b() { a<<<1, 1>>>(); }", "dynamic parallelism"),
        ("__global__ void a() { cudaGetLastError(); }", "calling cudaGetLastError from device code"),
        ("int lane() { return threadIdx.x; }", "mark the function __device__"),
        ("void f(int n) { switch (n) { case 0: int x = 1; case 1:; } }", "put braces round"),
        ("template <class A> __device__ int f(A a) { return a.get<int>(); }", "did not compile"),
        ("cudaExternalMemory_t handle;", "if cudaExternalMemory_t is part of CUDA, it is not supported"),
        ("#include <cub/cub/cub.cuh>", "neither on the include path nor part of"),
        ("texture<float, 1> old;", "cudaTextureObject_t"),
        ("__global__ void k() { __shared__ int count = 0; }", "never initialised"),
        ("void f(int n) { int a[n] = {1}, b; }", "fill it afterwards"),
    ],
)
def test_what_cannot_be_mended_is_explained(project, code, cause):
    project.write("a.cu", code)
    assert cause in project.refusal("cc", "-c", "a.cu")


def test_mending_keeps_names_and_lines_in_errors(project):
    project.write("a.cu", "__global__ void k() {}\nmain() {\n  k << <{1, 1},\n 1 >> > ();\n  mistake;\n}\n")
    errors = project.cc("a.cu", status=125).stderr
    assert [line for line in errors.splitlines() if "error" in line] == [
        "a.cu:5:3: error: use of undeclared identifier 'mistake'"
    ]


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ("__device__ float h\u00f6he(float x) { return x; }", "h\u00f6he"),
        ("template <class T> __global__ void gr\u00f6\u00dfe() {}\nauto k = gr\u00f6\u00dfe<int>;", "gr\u00f6\u00dfe"),
        ("#define factor \u03c0\n__constant__ float factor = 3;", "\u03c0"),
    ],
)
def test_foreign_letters_in_device_names_are_refused(project, code, named):
    project.write("a.cu", code)
    (error,) = [line for line in project.cc("-c", "a.cu", status=125).stderr.splitlines() if "error: " in line]
    assert named in error
    assert "only ASCII letters" in error


def test_kernel_that_reaches_a_host_function_fails_by_name(project, engine):
    both = "struct Host { int get() { return 1; } };\n__host__ __device__ int both() { return Host{}.get(); }"
    project.write("a.cu", printing("both()", both))
    assert "Host::get" in project.run("a.cu", engine=engine, status=1).stderr


def test_failure_of_the_back_end_is_an_error(project):
    project.write("a.cu", "__device__ extern void* b;\n__device__ void *a = &b, *b = &a;")
    assert project.refusal("cc", "-c", "a.cu").startswith("a.cu did not compile: Circular dependency")
