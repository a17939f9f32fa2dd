"""`anywarp debug` with a real gdb, which reads its commands from standard input."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from harness import ANYWARP, environment

REVERSE, FAULTS = (Path(__file__).with_name(name) for name in ("reverse.cu", "faults.cu"))
THREAD_133 = "if threadIdx.x == 5 && blockIdx.x == 2"


def line(mark, source=REVERSE):
    return next(n for n, text in enumerate(source.read_text().splitlines(), 1) if text.endswith(f"// {mark}"))


def at(mark):
    return f"break reverse.cu:{line(mark)}"


def values(text):
    return re.findall(r"\$\d+ = (.*)", text)


def marks(text):
    """Of the source lines that gdb has shown."""
    return re.findall(r"^(?:\(gdb\) )*\d+\t.*// (.*)$", text, re.MULTILINE)


def threads(text):
    return re.findall(r"\[In thread \((.*)\) of block \((.*)\)]", text)


@pytest.fixture
def debug(anywarp):
    def session(*commands, words=(REVERSE,)):
        result = anywarp("debug", "--nx", *words, input="\n".join(["set width 0", *commands, ""]))
        assert "Python Exception" not in result.stderr, result.stderr
        return result.stdout + result.stderr

    return session


def test_a_condition_picks_a_thread_whose_variables_print(debug):
    expressions = {
        "i": "133",
        "threadIdx": "{x = 5, y = 0, z = 0}",
        "blockDim.x * gridDim.x": "256",
        "pair": "{x = 133, y = 1}",
        "scale": "{factor = 0.5, shift = 100}",
        "in[i]@3": "{133, 134, 135}",
        "tile[size - 1]": "195.5",
        "*mirror": "193",
        "mirror - tile": "58",
        "spare[3]": "271",
        "offsets": "{7, 9}",
        "visits": "128",
    }
    shown = debug(f"{at('sum')} {THREAD_133}", "run", *(f"print {each}" for each in expressions), "continue")
    assert values(shown) == list(expressions.values())
    assert threads(shown) == [("5,0,0", "2,0,0")] and "result 134.5 202" in shown


@pytest.mark.parametrize(
    "condition", ["i == 133 || i == 70", "threadIdx.x == 6 && blockIdx.x == 1 || threadIdx.x == 5 && blockIdx.x == 2"]
)
def test_each_thread_that_meets_a_condition_stops(debug, condition):
    shown = debug(f"{at('last')} if {condition}", "run", "continue", "continue")
    assert threads(shown) == [("6,0,0", "1,0,0"), ("5,0,0", "2,0,0")] and "exited normally" in shown


def test_steps_stay_with_one_thread(debug):
    commands = ["step", "backtrace", "print *this", "finish", "next", "step", "finish", *["next"] * 3, "print i"]
    shown = debug(f"{at('fill')}", "run", *commands)
    assert marks(shown) == ["fill", "in apply", "fill", "spare", "in twice", "spare", "barrier", "mirror", "sum"]
    assert re.search(rf"#0  Scale::apply \(.*value=0\).*\n#1 .* reverse \(.*reverse.cu:{line('fill')}\n\(gdb\)", shown)
    assert values(shown) == ["{factor = 0.5, shift = 100}", "100", "0", "0"]
    assert len(threads(shown)) == 1


@pytest.mark.parametrize("command", ["advance", "until"])
def test_running_to_a_line_stays_with_one_thread(debug, command):
    assert values(debug(f"{at('pair')} if i == 37", "run", f"{command} {line('count')}", "print i")) == ["37"]


@pytest.mark.parametrize("mark", ["last", "copy"])
def test_a_breakpoints_commands_may_continue(debug, mark):
    shown = debug(at(mark), "commands", "silent", "print 1", "continue", "end", "run")
    assert len(values(shown)) == {"last": 256, "copy": 1}[mark] and "exited normally" in shown


def test_dprintf_prints_for_each_thread(debug):
    shown = debug(f'dprintf {line("last")},"at %d\\n", i', "run")
    assert sorted(map(int, re.findall(r"at (\d+)$", shown, re.MULTILINE))) == list(range(256))


def test_host_code_prints_the_devices_variables(debug):
    assert values(debug(at("copy"), "run", "print offsets", "print visits", "print out[133]")) == [
        "{7, 9}",
        "256",
        "202",
    ]


def test_a_thread_cannot_be_made_to_leave_its_path(debug):
    assert debug("break twice<int>", "run", "return 5", "jump 20").count("cannot be made to") == 2


def test_a_step_past_the_end_returns_to_the_host(debug):
    shown = debug(f"{at('launch')}", f"tbreak {line('last')}", "run", "print host[7]", "continue", "next", "next")
    assert marks(shown) == ["launch", "last", "copy"] and values(shown) == ["7"]


def test_recursion_has_a_frame_for_each_call(debug):
    shown = debug("break triangle if n == 0", "run", "backtrace", "up 2", "print n", "delete", "finish")
    assert re.findall(r"#\d .*?(\w+) \((n=\d)?", shown)[:5] == [
        *(("triangle", f"n={n}") for n in range(4)),
        ("reverse", ""),
    ]
    assert values(shown) == ["2", "3"]


@pytest.mark.parametrize("place", ["reverse", f"reverse.cu:{line('head')}"])
def test_a_kernels_head_is_not_the_hosts_stub(debug, place):
    shown = debug(f"break {place}", "run", "print scale.shift", "print blockIdx")
    assert values(shown) == ["100", "{x = 0, y = 0, z = 0}"] and "stub" not in shown


def test_focus_moves_between_threads_and_blocks(debug):
    moves = ["cuda thread 40", "cuda block 3 thread (1,0,0)", "cuda block 2", "cuda warp 1 lane 2"]
    commands = [each for move in moves for each in (move, "print i", "print tile[threadIdx.x]")]
    shown = debug(f"{at('spare')} {THREAD_133}", "run", *commands, "cuda block 0", "cuda thread 64", "continue")
    assert values(shown) == [f"{each:g}" for i in (168, 193, 129, 162) for each in (i, i / 2 + 100)]
    assert "block (0,0,0) has ended" in shown and "There is no thread (64,0,0)" in shown
    assert "SIGTRAP" not in shown and "result 134.5 202" in shown


def test_threads_are_listed_and_a_value_is_shown_across_the_warp(debug):
    shown = debug(f"{at('odd')} if i == 33", "run", "cuda print i / 16", "cuda thread 2", "next", "info cuda threads")
    rows = [" ".join(row.split()) for row in shown.splitlines()]
    assert {"* (32,0,0) to (47,0,0) 2", "(48,0,0) to (63,0,0) 3"} <= set(rows)
    assert any(re.fullmatch(rf"\(0,0,0\) \(33,0,0\) 1 ready .*reverse.cu:{line('odd')}", row) for row in rows)


def test_variables_can_be_changed(debug):
    shown = debug(f"tbreak {line('last')}", "run", "set var sum = 1", "set var ((float*)in)[186] = 0", "continue")
    assert "result 1 109" in shown


@pytest.mark.parametrize(
    ("name", "mark", "thread", "error"),
    [
        ("far", "put", ("37,0,0", "1,0,0"), "IllegalAddress"),
        ("host_pointer", "put", ("0,0,0", "0,0,0"), "IllegalAddress"),
        ("assert", "assert", ("1,2,0", "0,0,0"), "Assert"),
        ("misalign", "misalign", ("9,0,0", "0,0,0"), "MisalignedAddress"),
        ("starve", "starve", ("0,0,0", "0,0,0"), "LaunchTimeout"),
    ],
)
def test_a_fault_stops_at_its_line_and_thread(debug, name, mark, thread, error):
    shown = debug("run", "continue", words=(FAULTS, "--", name))
    assert (marks(shown), threads(shown)) == ([mark], [thread])
    assert f"cudaError{error}\n" in shown


def test_the_host_still_faults_on_a_device_pointer(debug):
    shown = debug("run", "print data[0]", words=(FAULTS, "--", "device_pointer"))
    assert "SIGSEGV" in shown and marks(shown) == ["device pointer"] and values(shown) == ["0"]


def test_check_stops_at_each_finding(debug):
    shown = debug("run", "print tile[3]", "continue", "continue", words=("--check", FAULTS, "--", "shift"))
    assert marks(shown) == ["race", "overrun"] and values(shown) == ["3"]
    assert threads(shown) == [("40,0,0", "0,0,0"), ("63,0,0", "0,0,0")]
    shown = debug("run", words=("--check", FAULTS, "--", "bad_free"))
    assert marks(shown) == ["bad free"] and "error[bad-free]" in shown
    shown = debug("run", "continue", "continue", words=("--check", FAULTS, "--", "too_soon"))
    assert marks(shown) == ["too soon", "crash", "crash"] and shown.count("SIGSEGV") == 1


def test_an_executable_without_device_debugging_says_so(debug, build):
    shown = debug("run", words=(build("-g", REVERSE),))
    assert "was not built with -G" in shown and "result 134.5 202" in shown


def test_a_watchpoint_in_a_kernel_is_warned_of(debug):
    assert "do not stop for watch" in debug(at("sum"), "run", "watch sum")


def test_without_gdb_it_says_how_to_get_it(anywarp, tmp_path):
    assert "apt install gdb" in anywarp("debug", REVERSE, env={"PATH": tmp_path}, status=125).stderr


class Editor:
    """Speaks gdb's machine interface, as VS Code does."""

    def __init__(self, process):
        self.process = process

    def until(self, start):
        return next(record for record in self.process.stdout if record.startswith(start))

    def ask(self, command, answer="^"):
        print(command, file=self.process.stdin, flush=True)
        return self.until(answer)


@pytest.fixture
def editor():
    command = [shutil.which("timeout"), "120", ANYWARP.with_name("anywarp-gdb"), "--interpreter=mi", "--nx"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment()) as gdb:
        yield Editor(gdb)
        gdb.terminate()


def test_an_editor_steps_and_reads_variables(editor, build):
    editor.ask(f"-file-exec-and-symbols {build('-g', '-G', REVERSE)}")
    editor.ask(f'-break-insert -f -c "{THREAD_133[3:]}" {REVERSE}:{line("fill")}')
    assert f'line="{line("fill")}"' in editor.ask("-exec-run", "*stopped")
    assert '{name="i",value="133"}' in editor.ask("-stack-list-variables --all-values")
    assert 'type="float2"' in editor.ask("-var-create pair * pair")
    assert 'func="Scale::apply"' in editor.ask("-exec-step", "*stopped")
    assert re.findall(r'func="([\w:]+)"', editor.ask("-stack-list-frames")) == ["Scale::apply", "reverse"]
    assert 'return-value="166.5"' in editor.ask("-exec-finish", "*stopped")
    assert f'line="{line("spare")}"' in editor.ask("-exec-next", "*stopped")
    assert "location-reached" in editor.ask(f"-exec-until {line('barrier')}", "*stopped")
    assert editor.ask("-data-evaluate-expression i") == '^done,value="133"\n'
    assert 'func="reverse"' in editor.ask('-interpreter-exec console "cuda thread 40"', "*stopped")
    assert editor.ask("-data-evaluate-expression i", "^done,value") == '^done,value="168"\n'
    assert "exited-normally" in editor.ask("-exec-continue", "*stopped")


def test_an_interrupt_stops_in_the_kernel(editor, build):
    editor.ask(f"-file-exec-and-symbols {build('-g', '-G', FAULTS)}")
    editor.ask("-exec-arguments spin")
    editor.ask(f"-break-insert -t {FAULTS}:{line('spin', FAULTS)}")
    process = int(re.search(r'pid="(\d+)"', editor.ask("-exec-run", "=thread-group-started"))[1])
    editor.until("*stopped")
    editor.ask("-exec-continue", "*running")
    os.kill(process, signal.SIGINT)
    while 'func="spin"' not in editor.until("*stopped"):
        continue
    assert re.fullmatch(r'\^done,value="\d+"\n', editor.ask("-data-evaluate-expression rounds", "^done,value"))


CLUSTER = """\
#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
__global__ void __cluster_dims__(2) meet() {
  __shared__ half2 own;
  const __nv_bfloat16 rank = blockIdx.x + 0.5F;
  own = __floats2half2_rn(1.5F, blockIdx.x);
  cooperative_groups::this_cluster().sync();
  cooperative_groups::this_cluster().sync();
}
int main() {
  meet<<<2, 1>>>();
  cudaDeviceSynchronize();
}
"""


def test_focus_moves_within_a_cluster_and_halves_print_as_numbers(debug, tmp_path):
    (tmp_path / "cluster.cu").write_text(CLUSTER)
    commands = ["break 9 if blockIdx.x == 0", "run", "cuda block 1", "print own", "cuda block 0", "print rank"]
    shown = debug(*commands, "print warpSize", words=("-arch=sm_90", tmp_path / "cluster.cu"))
    assert values(shown) == ["{x = 1.5, y = 1}", "0.5", "32"]


TEMPLATES = """\
#include <thrust/device_vector.h>
#include <thrust/for_each.h>
__device__ int bias = 4;
__device__ int halve(int value) { return value / 2; }
template <int (*function)(int), int* term> __device__ int apply(int value) {
  return function(value) + *term;
}
__device__ __forceinline__ int plus(int value, int constant) {
  asm("add.s32 %0, %0, %1;" : "+r"(value) : "n"(constant));
  return value;
}
int main() {
  thrust::device_vector<int> values(100, 6);
  thrust::for_each(values.begin(), values.end(), [] __device__(int& value) {
    value = plus(apply<halve, &bias>(value), 1);
  });
  printf("result %d\\n", int(values[99]));
}
"""


def test_a_lambda_that_a_library_calls(debug, tmp_path):
    (tmp_path / "templates.cu").write_text(TEMPLATES)
    commands = ["tbreak templates.cu:6", "run", "print bias", "step", "finish", "up", "print +value", "continue"]
    shown = debug(*commands, words=("--extended-lambda", tmp_path / "templates.cu"))
    assert values(shown) == ["4", "3", "6"] and "result 8" in shown
