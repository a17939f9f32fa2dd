"""`anywarp run`: streams, arguments, exit statuses, signals and refusals."""

import os
import pty
import signal
import subprocess

import pytest
from harness import ANYWARP, environment
from samples import ARCH, printing, printing_in_c

SPINS = """
#include <unistd.h>
__global__ void spin(volatile int* flag) {
  *flag = 1;
  unsigned state = 1;
  for (long step = 0; step < 1L << 60; ++step) state = state * state + step;
  *flag = state;
}
int main() {
  alarm(40);
  volatile int* flag;
  cudaMallocHost((void**)&flag, sizeof *flag);
  *flag = 0;
  spin<<<1, 1>>>(flag);
  while (*flag == 0) {
    if (cudaStreamQuery(0) != cudaErrorNotReady) return 1;
    usleep(1000);
  }
  puts("spinning");
  fflush(stdout);
  cudaDeviceSynchronize();
}
"""


def start(project, *arguments, env=None, **options):
    command = [ANYWARP, "run", "--device", "cpu", *arguments]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "start_new_session": True} | options
    return subprocess.Popen(command, cwd=project.folder, env=environment(env), **options)


def test_runs_a_kernel_and_says_nothing_itself(project, engine):
    project.write("a.cu", printing("ARCH + 42", ARCH))
    result = project.run("a.cu", engine=engine)
    assert (result.stdout, result.stderr) == ("842\n", "")
    assert os.listdir(project.folder) == ["a.cu"]


def test_program_owns_its_streams_arguments_and_status(project):
    project.write(
        "echo.c",
        """#include <stdio.h>
        int main(int count, char** words) {
          for (int i = 0; i < count; ++i) printf("[%s]", words[i]);
          for (int c; (c = getchar()) != EOF;) putchar(c);
          return 7;
        }""",
    )
    result = project.run("echo.c", "--", "a b", "", "$(touch x)", "--", "--help", input="typed", status=7)
    assert result.stdout == "[./echo][a b][][$(touch x)][--][--help]typed"


def test_signal_becomes_128_plus_its_number(project):
    project.write("crash.c", "#include <signal.h>\nint main(void) { raise(SIGSEGV); }")
    assert "signal 11" in project.run("crash.c", status=139).stderr


def test_runs_an_executable_from_cc(project):
    project.write("a.cu", printing("5"))
    project.cc("a.cu", "-o", "built")
    assert project.anywarp("run", "built").stdout == "5\n"
    assert "not for the GPU" in project.refusal("run", "--device", "gpu", "built")


@pytest.mark.parametrize(
    ("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM), (os.kill, signal.SIGKILL)]
)
def test_signal_stops_a_running_kernel(project, engine, send, number):
    project.write("spin.cu", SPINS)
    with start(project, "spin.cu", env={"ANYWARP_ENGINE": engine}) as process:
        assert process.stdout.readline() == b"spinning\n"
        send(process.pid, number)
        # This returns only when the program has closed the pipes too.
        process.communicate(timeout=20)
    assert process.returncode == (-number if number == signal.SIGKILL else 128 + number)


def test_interrupted_build_leaves_no_files(project):
    project.write("a.c", '#include "slow.h"\n')
    os.mkfifo(project / "slow.h")
    (project / "tmp").mkdir()
    with start(project, "a.c", env={"TMPDIR": project / "tmp"}) as process, open(project / "slow.h", "w"):
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=20) == (b"", b"")
    assert process.returncode == 130
    assert os.listdir(project / "tmp") == []


def test_names_the_device_in_a_terminal(project):
    project.write("a.c", printing_in_c("1"))
    terminal, side = pty.openpty()
    with start(project, "a.c", stderr=side) as process:
        assert process.stdout.read() == b"1\n"
    assert os.read(terminal, 1000) == b"anywarp: running on the CPU\r\n"
    os.close(terminal)
    os.close(side)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run missing.cu", "cannot read missing.cu: No such file or directory"),
        ("run", "no file to run"),
        ("run .", "it is a folder"),
        ("run notes.txt", "cannot tell what notes.txt is"),
        ("run a.cu 1000", "arguments for the program go after --"),
        ("run --device tpu a.cu", "--device takes auto, cpu or gpu, not 'tpu'"),
        ("run --device cpu --frobnicate a.cu", "unknown option --frobnicate"),
        ("run a.cu -o a", "use `anywarp cc`"),
        ("run a.cu -I", "-I needs a value"),
        ("run a.cu -arch=volta", "unknown GPU architecture 'volta'"),
        ("run --device cpu empty.cu", "no source has a main function"),
        ("run --device cpu huge.cu", "the limit for a source is 256.0 MiB"),
        ("run \u2013arch=sm_80 a.cu", "starts with an en dash"),
        ("cc", "no input file"),
        ("cc -optix-ir a.cu", "-optix-ir is not supported on the CPU"),
        ("cc -Xcompiler --coverage a.cu", "--coverage is not supported"),
        ("cc -m32 a.cu", "-m32 is not supported"),
        ("cc -std=c++99 a.cu", "not 'c++99'"),
        ("cc -Xcompiler -fno-such-thing a.cu", "-fno-such-thing"),
        ("cc a.cu -o a.cu", "would overwrite an input"),
        ("cc a.cu -o no/where", "cannot write no/where"),
        ("cc -c a.cu empty.cu -o both.o", "there are 2 sources"),
        ("exec -- no-such-command", "cannot start no-such-command"),
        ("a.cu", "anywarp run a.cu"),
        ("frobnicate", "unknown command frobnicate"),
    ],
)
def test_refusal(project, arguments, message):
    source = project.write("a.cu", printing("1"))
    project.write("empty.cu", "")
    project.write("notes.txt", "")
    os.truncate(project.write("huge.cu", ""), 300 << 20)
    assert message in project.refusal(*arguments.split())
    assert source.read_text() == printing("1")


def test_compile_error_is_shown_once_with_its_line(project):
    project.write("a.cu", printing("undefined_name"))
    errors = project.run("a.cu", status=125).stderr
    assert errors.count("a.cu:2:44: error: use of undeclared identifier 'undefined_name'") == 1
    assert errors.endswith("anywarp: a.cu did not compile\n")
    assert "\x1b" not in errors


def test_unsupported_instruction_is_named_once_and_fails_the_kernel(project, engine):
    unknown = '__device__ int odd() { int x; asm("frobnicate.b32 %0, 1;" : "=r"(x)); return x; }'
    project.write("a.cu", printing("odd()", unknown))
    result = project.run("a.cu", engine=engine, status=1)
    assert result.stdout == ""
    (named,) = [line for line in result.stderr.splitlines() if "frobnicate" in line]
    assert "cudaErrorNotSupported: unsupported instruction 'frobnicate.b32' at a.cu:1" in named


def test_missing_or_broken_clang(project):
    project.write("a.cu", printing("1"))
    broken = project.write("broken", "#!/bin/sh\necho out of order\nexit 1\n", executable=True)
    assert "should be clang 22" in project.refusal("cc", "a.cu", env={"ANYWARP_CLANG": "/no/clang"})
    assert "does not work as clang" in project.refusal("cc", "a.cu", env={"ANYWARP_CLANG": broken})


def test_info_gives_limits_and_what_is_missing(anywarp):
    report = anywarp("info", env={"ANYWARP_CLANG": "/no/clang", "ANYWARP_MEMORY": "3G"}).stdout
    assert "MISSING: ANYWARP_CLANG names /no/clang" in report
    assert "1024" in report
    assert "3.0 GiB" in report
    assert all(limit in report for limit in ("source size", "PTX size", "call depth", "printf buffer"))


def test_help_and_version(anywarp):
    assert anywarp("--version").stdout.startswith("anywarp 0.")
    overview = anywarp("--help").stdout
    for command in ("run", "check", "cc", "exec", "info", "cache"):
        assert f"\n  {command} " in overview
        assert anywarp(command, "--help").stdout.startswith(f"Usage: anywarp {command}")
