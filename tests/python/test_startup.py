"""What every Python under anywarp gets, whatever it imports."""

import pytest
from harness import ANYWARP, execute


def test_the_driver_has_its_own_names(python):
    program = """if True:
        import ctypes as c
        driver, address, function = c.CDLL("libcuda.so.1"), c.c_uint64(), c.CFUNCTYPE(c.c_int)()
        print(driver.cuInit(0), driver.cuCtxCreate_v2(c.byref(c.c_void_p()), 0, 0))
        print(driver.cuMemAlloc_v2(c.byref(address), 8), driver.cuMemFree_v2(address))
        print(driver.cuGetProcAddress(b"cuMulticastCreate", c.byref(function), 13000, 0), function())
    """
    # -E keeps the package out, so this is what any program gets.
    for options in ([], ["-E"]):
        result = python("exec", *options, "-c", program)
        assert result.stdout.split() == ["0", "0", "0", "0", "0", "801"]
        assert "cuMulticastCreate failed with cudaErrorNotSupported" in result.stderr


def test_our_driver_is_not_taken_for_a_gpu(anywarp):
    assert "the driver is anywarp's own" in anywarp("exec", ANYWARP, "info").stdout


@pytest.fixture
def foreign(tmp_path):
    """Libraries with NVIDIA's names that end the process when they are loaded, and one that needs them."""
    for name in ("libcudnn.so.9", "libcublasLt.so.13"):
        source = "void _exit(int); __attribute__((constructor)) void loaded() { _exit(9); }"
        execute("gcc", "-shared", "-fPIC", "-xc", "-", f"-Wl,-soname,{name}", "-o", tmp_path / name, input=source)
    needs = ["-Wl,--no-as-needed,--disable-new-dtags,-rpath,$ORIGIN", *tmp_path.iterdir()]
    execute("gcc", "-shared", *needs, "-o", tmp_path / "user.so")
    return tmp_path


def test_nvidias_libraries_are_never_loaded(python, foreign):
    program = """if True:
        import ctypes
        print(ctypes.CDLL("./libcublasLt.so.13").cublasLtGetVersion() > 0)
        try:
            import user
        except ImportError as error:
            print("PyInit_user" in str(error))
        ctypes.CDLL("./libcudnn.so.9")
    """
    result = python("exec", "-c", program, cwd=foreign, status=1)
    assert result.stdout.split() == ["True", "True"]
    assert result.stderr.endswith("OSError: anywarp: NVIDIA's library cudnn is not supported on the CPU\n")
    python(None, "-c", program, cwd=foreign, status=9)


def test_the_users_sitecustomize_still_runs(python, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('customised')")
    assert python("exec", "-c", "pass", env={"PYTHONPATH": tmp_path}).stdout == "customised\n"


def test_an_old_cupy_is_refused_in_one_line(python, tmp_path):
    (tmp_path / "cupy").mkdir()
    (tmp_path / "cupy/__init__.py").write_text("")
    (tmp_path / "cupy/_version.py").write_text("__version__ = '13.6.0'")
    result = python("exec", "-c", "import cupy", cwd=tmp_path, status=1)
    assert result.stderr.endswith("ImportError: anywarp: CuPy 13.6.0 is not supported, only 14.x\n")


def test_an_unknown_triton_is_imported_with_one_line(python, tmp_path):
    (tmp_path / "triton/backends/nvidia").mkdir(parents=True)
    for file in ("__init__.py", "backends/nvidia/compiler.py"):
        (tmp_path / "triton" / file).write_text("")
    result = python("exec", "-c", "import triton.backends.nvidia.compiler", cwd=tmp_path)
    assert result.stderr.startswith("anywarp: this version of triton is not") and result.stderr.count("\n") == 1
