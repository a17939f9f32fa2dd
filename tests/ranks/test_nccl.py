"""NCCL with several ranks, whose results are computed: one GPU can record only one rank."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from harness import execute

MISTAKES = Path(__file__).parent / "mistakes.cu"


def all_right(count):
    return [f"rank {rank} of {count} is right" for rank in range(count)]


@pytest.fixture(scope="module")
def mistakes(build):
    return build(MISTAKES, "-lnccl", "--check")


@pytest.mark.parametrize(("place", "devices", "threads"), [("group", 3, 1), ("threads", 3, 1), ("processes", 1, 2)])
def test_every_collective(collectives, run, place, devices, threads):
    result = run(collectives, place, 3, env={"ANYWARP_DEVICES": devices, "ANYWARP_THREADS": threads}, timeout=60)
    assert sorted(result.stdout.splitlines()) == all_right(3)


@pytest.mark.parametrize("place", ["group", "threads", "processes"])
def test_check_finds_nothing_in_them(collectives, anywarp, place):
    result = anywarp("check", collectives, "--", place, 2, env={"ANYWARP_DEVICES": 2}, timeout=120)
    assert sorted(result.stdout.splitlines()) == all_right(2)


def test_check_sees_what_a_collective_writes(mistakes, anywarp):
    result = anywarp("check", mistakes, "--", "race", "threads", 2, env={"ANYWARP_DEVICES": 2}, status=66)
    assert "error[stream-race]" in result.stderr


@pytest.mark.parametrize(
    ("mistake", "place"), [("count", "processes"), ("kind", "threads"), ("ring", "processes"), ("order", "threads")]
)
def test_a_mismatch_is_reported_with_both_ranks_lines(mistakes, run, mistake, place):
    result = run(mistakes, mistake, place, 2, env={"ANYWARP_DEVICES": 2}, timeout=60)
    assert result.stdout.count("cudaErrorLaunchFailure 5") == 2
    lines = MISTAKES.read_text().splitlines()
    for rank, role in enumerate(("usual", "odd")):
        number = next(number for number, line in enumerate(lines, 1) if f"{role} {mistake}" in line)
        assert re.search(rf"  rank {rank}: nccl\w+ of \d+ ncclFloat32.* at .*mistakes.cu:{number}\n", result.stderr)


@pytest.mark.parametrize(("place", "count"), [("threads", 2), ("processes", 3)])
def test_a_circle_through_two_communicators_is_found(mistakes, run, place, count):
    result = run(mistakes, "crossed", place, count, env={"ANYWARP_DEVICES": count}, timeout=60)
    assert result.stdout == "cudaErrorLaunchFailure 5\n" * count
    assert ": in another communicator, ncclAllReduce" in result.stderr
    for number, line in enumerate(MISTAKES.read_text().splitlines(), 1):
        assert not line.endswith(" crossed") or f"mistakes.cu:{number}\n" in result.stderr


@pytest.mark.parametrize("twin", ["apart", "late"])
def test_two_communicators_in_two_streams_or_in_one_order_are_no_circle(mistakes, run, twin):
    assert run(mistakes, twin, "processes", 3, timeout=60).stdout == "cudaSuccess 0\n" * 3


def test_a_longer_circle_of_waits_is_found(mistakes, run):
    result = run(mistakes, "ring", "processes", 3, timeout=60)
    assert result.stdout == "cudaErrorLaunchFailure 5\n" * 3
    assert "the ranks wait for each other" in result.stderr


@pytest.mark.parametrize(
    ("mistake", "status", "outcome"),
    [("die", 1, "cudaErrorLaunchFailure"), ("leave", 0, "cudaErrorLaunchFailure"), ("watched", 1, "cudaSuccess")],
)
def test_a_rank_that_ends_gives_the_others_an_error(mistakes, run, mistake, status, outcome):
    result = run(mistakes, mistake, "processes", 3, status=status, timeout=60)
    assert result.stdout == f"{outcome} 6\n" * 2
    assert "rank 1 has died, or left the communicator" in result.stderr


def test_two_ranks_cannot_share_a_device(collectives, run):
    assert (
        "ranks 0 and 2 use the same device"
        in run(collectives, "processes", 3, env={"ANYWARP_DEVICES": 2}, status=3).stderr
    )


def on_two_machines(program, folder, settings):
    """Rank 0 and rank 1 each get a network namespace, and one cable joins those."""
    isolate = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    if (
        not shutil.which("ip", path="/usr/sbin:/sbin:/usr/bin:/bin")
        or execute(*isolate, "true", status=None).returncode != 0
    ):
        pytest.skip("this machine does not let the test make network namespaces")
    rank = shlex.join([str(program), "file", str(folder / "id")])
    script = f"""
        PATH=$PATH:/usr/sbin:/sbin
        unshare --net sleep 100 & there=$!
        while [ "$(readlink /proc/$there/ns/net)" = "$(readlink /proc/self/ns/net)" ]; do sleep 0.01; done
        ip link add wire0 type veth peer name wire1 netns $there
        ip address add 10.0.0.1/24 dev wire0 && ip link set wire0 up && ip link set lo up
        nsenter --target $there --net sh -c 'ip address add 10.0.0.2/24 dev wire1 && ip link set wire1 up'
        nsenter --target $there --net ip link set lo up
        {rank} 0 2 & first=$!
        nsenter --target $there --net {rank} 1 2 && wait $first || ss --no-header --listening --tcp --numeric
    """
    return execute(*isolate, "sh", "-ec", script, env=settings, timeout=60)


def test_between_two_machines(collectives, tmp_path):
    result = on_two_machines(collectives, tmp_path, {"NCCL_SOCKET_IFNAME": "^lo"})
    assert sorted(result.stdout.splitlines()) == all_right(2)


def test_it_listens_on_the_loopback_address_unless_told_otherwise(collectives, tmp_path):
    result = on_two_machines(collectives, tmp_path, {"NCCL_SOCKET_IFNAME": None})
    assert "name an interface in NCCL_SOCKET_IFNAME" in result.stderr
    assert set(re.findall(r"LISTEN +\d+ +\d+ +(\S+):\d+", result.stdout)) == {"127.0.0.1"}
