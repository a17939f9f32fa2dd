"""The runtime lives in someone else's process, and must survive what that does."""

from pathlib import Path

import pytest

HOSTS = Path(__file__).parent / "hosts"


@pytest.fixture
def host(build):
    return build(HOSTS / "host.cu")


@pytest.fixture
def plugin(build):
    return build("-shared", HOSTS / "plugin.cu")


@pytest.mark.parametrize(
    ("case", "printed"),
    [
        ("fork_before_use", "child 1\nchild 2\nparent 3\n"),
        ("fork_during_a_kernel", "child: cudaErrorInitializationError\nanother program\nparent 3\n"),
        ("own_fault_handler", "24 own faults, cudaErrorIllegalAddress\n"),
        ("blocked_signals", "2, signal 15, cudaErrorIllegalAddress, still blocked: 1\n"),
        ("timer_during_a_wait", "cudaSuccess 1\n"),
        ("too_much_memory", "cudaErrorMemoryAllocation, then 1\n"),
    ],
)
def test_process(run, host, engine, case, printed):
    assert run(host, case, engine=engine, timeout=60).stdout == printed


def test_static_constructors_and_destructors(run, build, engine):
    result = run(build(HOSTS / "statics.cu", HOSTS / "plugin.cu"), engine=engine)
    starts = [f"{name} starts: 3 4 5 6" for name in ("earliest", "global", "thread", "local")]
    ends = [f"{name} ends: 8 9 cudaSuccess" for name in ("thread", "local", "global", "earliest")]
    assert result.stdout.splitlines() == [*starts[:3], ends[0], starts[3], "atexit: 10", *ends[1:]]
    assert result.stderr == ""


def test_library_in_a_program_that_knows_no_cuda(run, plugin, tmp_path, engine):
    run("gcc", HOSTS / "loader.c", "-o", tmp_path / "loader")
    assert run(tmp_path / "loader", plugin, engine=engine, timeout=60).stdout == "303 303 303 "


@pytest.fixture
def assert_no_growth(run, host):
    def check(*arguments, engine):
        result = run(host, *arguments, engine=engine, env={"ANYWARP_THREADS": 2}, timeout=120)
        heap, resident, device = map(int, result.stdout.split())
        assert heap < 8192
        assert resident < 65536
        assert device == 0
        assert result.stderr == ""

    return check


def test_a_million_launches_leak_nothing(assert_no_growth, engine):
    assert_no_growth("many_launches", 1_000_000, engine=engine)


@pytest.mark.parametrize(("case", "rounds"), [("many_allocations", 1_000_000), ("many_objects", 20_000)])
def test_allocations_streams_and_events_leak_nothing(assert_no_growth, case, rounds):
    assert_no_growth(case, rounds, engine="compiled")


def test_loading_and_unloading_a_library_leaks_nothing(assert_no_growth, plugin, engine):
    assert_no_growth("many_loads", plugin, engine=engine)


def test_several_devices_and_peer_copies(run, host, engine):
    printed = run(host, "several_devices", engine=engine, env={"ANYWARP_DEVICES": 3}).stdout
    assert printed == "3 devices: 30 on 2 20 on 2 11 on 1, cudaSuccess, cudaErrorInvalidDevice\n"


def test_call_depth_is_bounded_by_the_stack_alone(run, host):
    assert run(host, "deep_calls", 10_000).stdout == "10000 deep\ncudaSuccess\n"
    endless = run(host, "deep_calls", -1, timeout=60)
    assert endless.stdout == "cudaErrorIllegalAddress\n"
    assert "the stack overflowed" in endless.stderr


def test_output_past_the_printf_buffer_is_kept(run, host, engine):
    assert sorted(map(int, run(host, "much_output", engine=engine).stdout.split())) == list(range(100_000))


def test_opengl_objects(build, run, engine):
    if not Path("/usr/include/EGL/egl.h").exists():
        pytest.skip("./bootstrap test installs Mesa only through apt")
    program = build(HOSTS / "opengl.cu", "-lEGL", "-lGL")
    assert run(program, engine=engine, env={"LIBGL_ALWAYS_SOFTWARE": 1}).stdout.splitlines() == [
        "cudaErrorInvalidGraphicsContext",
        "cudaErrorNotMapped",
        "12 bytes: 11 12 13, bound 0",
        "texels 254 249",
        "OpenGL's error: 0",
    ]
