#!/usr/bin/env python3
"""How the time and memory to compile a kernel grow with its size."""

import os
import re
import resource
import subprocess
import tempfile
from pathlib import Path

from contenders import ANYWARP

SIZES = [100, 200, 400, 800]
# `N` is the statement's number.
STATEMENTS = {
    "arithmetic": "x = x * y + N; y = fmaxf(y - x, N);",
    "accesses": "out[i + N * n] = in[i + N * n] + x;",
    "gathers": "x += in[__float_as_uint(x) % 64 + N];",
    "branches": "if (x > N) { out[i + N] = y; y += x; } else { x += in[N]; }",
    "barriers": "tile[threadIdx.x] = x + N; __syncthreads(); x += tile[(threadIdx.x + N) % 128]; __syncthreads();",
    "loops": "for (int k = 0; k < n; ++k) x += in[k * n + i + N];",
}
PROGRAM = """
__global__ void kernel(const float* in, float* out, int n) {
  __shared__ float tile[128];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = in[i], y = in[i + 1];
  BODY
  out[i] = x + y;
}
int main() {
  float* data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  kernel<<<1, 128>>>(data, data + (1 << 17), 2);
  return cudaDeviceSynchronize();
}
"""


def cost(statement: str, size: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder) / "kernel.cu", Path(folder) / "kernel"
        body = "\n".join(statement.replace("N", str(number)) for number in range(size))
        source.write_text(PROGRAM.replace("BODY", body))
        subprocess.run([ANYWARP, "cc", source, "-o", program], check=True)
        settings = {"ANYWARP_ENGINE": "compiled", "ANYWARP_EXPLAIN": "1", "ANYWARP_CACHE_DIR": folder}
        with subprocess.Popen([program], env=os.environ | settings, stderr=subprocess.PIPE, text=True) as running:
            assert running.stderr
            account = running.stderr.read()
            usage: resource.struct_rusage = os.wait4(running.pid, 0)[2]
    (seconds,) = re.findall(r"which took (\S+) s", account)
    return f"{seconds} s, {usage.ru_maxrss >> 10} MB"


def main() -> None:
    print(f"| Statements | {' | '.join(map(str, SIZES))} |\n|---|{'--:|' * len(SIZES)}")
    for name, statement in STATEMENTS.items():
        print(f"| {name} | {' | '.join(cost(statement, size) for size in SIZES)} |", flush=True)


if __name__ == "__main__":
    main()
