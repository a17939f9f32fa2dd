import os
import sys

import pytest
from harness import BUILD, ROOT, execute


@pytest.mark.slow
def test_notebook(suite):
    """The kernel is started outside anywarp, and can only import it."""
    folders = [BUILD / "deps/pytorch", BUILD / "deps/python-others"]
    package = BUILD / "test-cache/importable"
    package.mkdir(parents=True, exist_ok=True)
    (package / "anywarp").unlink(missing_ok=True)
    (package / "anywarp").symlink_to(ROOT / "python/anywarp")
    suite(None, "notebook_session.py", env={"PYTHONPATH": os.pathsep.join(map(str, [package, *folders]))})


@pytest.mark.slow
def test_wheel(tmp_path):
    execute(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, ROOT, timeout=3000)
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.stat().st_size < 100e6
    execute(sys.executable, "-m", "pip", "install", "--no-deps", "--target", tmp_path / "site", wheel)

    def installed(*arguments, **options):
        env = {"PYTHONPATH": tmp_path / "site", "ANYWARP_CACHE_DIR": tmp_path / "cache"}
        return execute(tmp_path / "site/bin/anywarp", *arguments, env=env, cwd=tmp_path, **options)

    assert f"{tmp_path}/site/anywarp/prefix/libexec/clang" in installed("info").stdout
    installed("run", "--device=cpu", ROOT / "examples/matmul.cu", "-lcublas", engine="compiled")
    solver = ROOT / "tests/programs/libraries/cusolver_dense.cu"
    assert installed("run", "--device=cpu", solver, "-lcusolver").stdout == solver.with_suffix(".out").read_text()
    (tmp_path / "bad.cu").write_text("int main() {\n  return cudaFree((void*)8);\n}\n")
    assert "bad.cu:2" in installed("check", "bad.cu", status=66).stderr
    installed("exec", "nvcc", "bad.cu", "-lcudart")
    program = "import ctypes; print(ctypes.CDLL('libcuda.so.1').cuInit(0))"
    assert installed("exec", sys.executable, "-E", "-c", program).stdout == "0\n"
