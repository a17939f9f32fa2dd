#!/usr/bin/env python3
"""Times the rebuilding of an edited load_inline kernel, and NVIDIA's nvcc on the same file, in CPU seconds.

anywarp exec -- python bench/python/rebuild_time.py /usr/local/cuda/bin/nvcc
"""

import os
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from torch.utils.cpp_extension import load_inline

KERNEL = """
__global__ void scale(float* x, int n) { if (threadIdx.x < n) x[threadIdx.x] *= FACTOR; }
void run(torch::Tensor x) { scale<<<1, 1024>>>(x.data_ptr<float>(), x.numel()); }
"""


def seconds(command: list[str], folder: str, env: dict[str, str] | None = None) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=folder, env=env, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    os.environ["TORCH_NO_COMPILER_WRAPPER"] = "1"  # No ccache.
    with tempfile.TemporaryDirectory() as folder:
        # With no bindings, there is little to build besides the kernel's file.
        text = f"#include <torch/types.h>\n#include <cuda.h>\n#include <cuda_runtime.h>\n{KERNEL}"
        first = text.replace("FACTOR", str(time.time()))
        load_inline("edited", "", first, build_directory=folder, is_python_module=False, no_implicit_headers=True)
        Path(folder, "cuda.cu").write_text(text.replace("FACTOR", str(time.time())))
        own = seconds(["ninja"], folder)
        command = shlex.split(
            subprocess.check_output(["ninja", "-t", "commands", "cuda.cuda.o"], cwd=folder, text=True)
        )
        theirs = [word.replace(os.environ["CUDA_HOME"], str(Path(sys.argv[1]).parent.parent)) for word in command]
        peer = seconds(theirs, folder, {"PATH": os.defpath})
    print(f"the first edit: anywarp {own:.1f} s, nvcc {peer:.1f} s, a ratio of {own / peer:.2f}")


if __name__ == "__main__":
    main()
