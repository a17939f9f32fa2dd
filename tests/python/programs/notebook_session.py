"""Cells in a real Jupyter kernel."""

import pytest
from jupyter_client.manager import start_new_kernel

KERNEL = """#include <cstdio>
__global__ void fill(int* values) { values[threadIdx.x * STRIDE] = 1; printf("thread %d\\n", threadIdx.x); }
int main() {
  int* values;
  cudaMalloc(&values, 8);
  fill<<<1, 2>>>(values);
  return cudaFree(values);
}
"""


@pytest.fixture(scope="module")
def cell():
    manager, client = start_new_kernel(startup_timeout=300)

    def execute(code):
        outputs = []
        reply = client.execute_interactive(code, output_hook=lambda message: outputs.append(message["content"]))
        text = "".join(each.get("text") or each.get("data", {}).get("text/html", "") for each in outputs)
        return reply["content"]["status"], text

    assert execute("%load_ext anywarp") == ("ok", "")
    yield execute
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_run(cell):
    status, text = cell(f"%%cuda --device=cpu -DSTRIDE=1\n{KERNEL}")
    assert status == "ok" and "thread 0\nthread 1\n" in text


def test_check(cell):
    status, text = cell(f"%%cuda check -DSTRIDE=2\n{KERNEL}")
    assert status == "error" and "error[out-of-bounds]" in text and " cell.cu:3 " in text


def test_profile(cell):
    status, text = cell(f"%%cuda profile -DSTRIDE=1\n{KERNEL}")
    assert status == "ok" and "<iframe" in text and "&lt;svg" in text


def test_a_mistake_fails_the_cell(cell):
    status, text = cell(f"%%cuda\n{KERNEL}")
    assert status == "error" and "undeclared identifier 'STRIDE'" in text.replace('"', "'")


def test_pytorch(cell):
    assert cell("import torch\nprint(torch.ones(2).cuda() * 3)") == ("ok", "tensor([3., 3.], device='cuda:0')\n")
