"""Findings and results are the same whether a launch is tried as compiled code or interpreted, on one core or many."""

import random

import pytest

HEAD = """\
#include <cstdio>
#include <vector>
constexpr int n = 384;
template <class T> void finish(T* a, T* b) {
  std::vector<T> host(n);
  cudaMemcpy(host.data(), a, n * sizeof(T), cudaMemcpyDeviceToHost);
  unsigned digest = 0;
  for (T each : host) digest = digest * 31 + each;
  printf("%u\\n", digest);
  cudaFree(a), cudaFree(b);
}
template <class T> T* array(int written) {
  std::vector<T> host(n);
  for (int i = 0; i < n; ++i) host[i] = i * 7 % n;
  T* data;
  cudaMalloc(&data, n * sizeof(T));
  cudaMemcpy(data, host.data(), written * sizeof(T), cudaMemcpyHostToDevice);
  return data;
}
"""


def random_case(dice, name):
    """Mostly right, with now and then an index or a barrier that is not."""

    def rarely(usual, *others):
        return dice.choice(others) if dice.random() < 0.17 else usual

    def own():
        return rarely("i", "i + 1", "i / 2", "t", "n - 1 - i", "i ^ 32", "i * 7 % n", "0")

    def slot():
        return rarely("t", "t + 1", "t / 2", "t ^ 1", "95 - t", "t * 5 % 96")

    def barrier():
        return rarely("__syncthreads();", "", "if (t < 64) __syncthreads();")

    statements = [
        lambda: f"a[{own()}] += v;",
        lambda: f"v += b[{dice.choice(['i', 't', '3', 'i * 7 % n', own()])}];",
        lambda: f"if (v % 2) a[{own()}] = v;",
        lambda: f"s[{slot()}] = v;\n{barrier()}\nv += s[{dice.choice(['95 - t', '0', slot()])}];\n{barrier()}",
        lambda: f"s[t] = 0;\n{barrier()}\natomicAdd((int*)s + t % 8, 1);\n{barrier()}",
        lambda: f"v += __shfl_xor_sync({rarely('~0U', '0xffffU')}, v, 1);",
    ]
    element = dice.choice(["int", "int", "short", "long"])
    body = "\n".join(dice.choice(statements)() for _ in range(dice.randint(2, 3)))
    last = rarely("a[i] += v;", "atomicAdd((int*)a + i % 4, 1);", "atomicAdd((int*)b + i % 4, 1);")
    return f"""\
__global__ void {name}({element}* a, {element}* b) {{
__shared__ alignas(8) {element} s[96];
const int t = threadIdx.y * blockDim.x + threadIdx.x, i = blockIdx.x * 96 + t;
int v = i;
{body}
{last}
}}
void run_{name}() {{
  auto *a = array<{element}>(n), *b = array<{element}>({rarely("n", "n - 1")});
  {name}<<<4, {dice.choice(["96", "dim3(16, 6)", "dim3(8, 12)"])}>>>(a, b);
  finish(a, b);
}}
"""


@pytest.mark.parametrize("seed", [1])
def test_random_kernels(build, check, tmp_path, seed, count=48):
    dice = random.Random(seed)
    names = [f"kernel{number}" for number in range(count)]
    source = tmp_path / "random.cu"
    calls = " ".join(f"run_{name}();" for name in names)
    source.write_text(HEAD + "".join(random_case(dice, name) for name in names) + f"int main() {{ {calls} }}\n")
    program = build("--check", "-w", source)
    expected = check(program, engine="interpreted", env={"ANYWARP_THREADS": "1"})
    assert 5 < len({finding["kernel"] for finding in expected.findings}) < count - 5
    for engine in ("interpreted", "compiled"):
        result = check(program, engine=engine, env={"ANYWARP_THREADS": "3", "ANYWARP_EXPLAIN": "1"})
        assert (result.findings, result.stdout) == (expected.findings, expected.stdout)
    assert result.stderr.count("is compiled") - result.stderr.count("cannot show") > 5


@pytest.mark.parametrize(
    "name",
    [
        "stencil_in_place",
        "barrier_in_each_arm",
        "barrier_in_a_helper",
        "value_from_a_lane_that_has_exited",
        "accumulator_never_cleared",
        "shared_memory_of_an_earlier_block",
        "read_only_load_of_own_output",
        "restricted_parameters_of_a_kernel",
        "flag_that_nothing_sets",
    ],
)
def test_compiled_code_passes_no_mistake(check, cases, name):
    expected = check(cases, name, "bug", engine="interpreted").findings
    assert check(cases, name, "bug", engine="compiled").findings == expected


LARGE_GRID = """\
#include <cstdio>
#include <cstdlib>
#include <filesystem>
__global__ void reverse(int* data, int mistake) {
  __shared__ int tile[256];
  const int i = blockIdx.x * 256 + threadIdx.x, own = blockIdx.x == 900 ? mistake : 0;
  tile[threadIdx.x] = data[i] + i;
  if (own != 1) __syncthreads();
  data[own == 2 && threadIdx.x == 3 ? 5 : i] = tile[255 - threadIdx.x];
}
int main() {
  constexpr int n = 1 << 18;
  static int host[n];
  int* data;
  cudaMalloc(&data, sizeof host);
  cudaMemset(data, 0, sizeof host);
  for (int mistake : {0, 1, 0, 2}) reverse<<<n / 256, 256>>>(data, mistake);
  cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);
  unsigned digest = 0;
  for (unsigned value : host) digest = digest * 31 + value;
  std::printf("%u %d\\n", digest, int(std::distance(std::filesystem::directory_iterator("/proc/self/task"), {})));
  cudaFree(data);
}
"""


@pytest.mark.parametrize("engine", ["interpreted", "compiled"])
def test_a_large_grid_is_shared_among_threads(build, check, tmp_path, engine):
    (tmp_path / "large.cu").write_text(LARGE_GRID)
    program = build("--check", tmp_path / "large.cu")
    alone, together = (check(program, engine=engine, env={"ANYWARP_THREADS": count}) for count in (1, 6))
    assert [finding["kind"] for finding in alone.findings] == ["race", "race"]
    assert together.findings == alone.findings
    digest, threads = together.stdout.split()
    assert digest == alone.stdout.split()[0] and int(threads) >= 6
