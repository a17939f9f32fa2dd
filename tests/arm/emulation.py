"""A plugin for pytest, which fits the usual tests to qemu-user: see docs/arm.md."""

import os

import pytest

MEMORY_BYTES = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")

# Both go by a part of the test's name.
KNOWN_FAILURES = {
    "runtime/kernel_faults-": "Arm ignores the top byte of an address",
    "engine/control_flow-compiled": "compiling its kernels under qemu can outlast the time limit",
    "libraries/cublas_edges-": "OpenBLAS's ger skips a column whose factor is zero",
    "libraries/cublas_far_": "qemu is given too few addresses for 8 GiB",
    "hopper/faults-": "its alarm rings before qemu has started all of its processes",
    "runtime/opengl_resources-": "OpenGL is not among the packages for Arm",
    "mistake[copy_longer_than_the_hosts_vector": "qemu does not say where the heap starts",
}
NEED_MANY_ADDRESSES = ("hopper/", "cluster", "neighbour")


def pytest_collection_modifyitems(items):
    for item in items:
        for name, reason in KNOWN_FAILURES.items():
            if name in item.name:
                item.add_marker(pytest.mark.xfail(reason=reason))


@pytest.fixture(scope="session", autouse=True)
def emulator():
    # Pointer authentication is slow to emulate, and with large pages the default processor faults falsely.
    os.environ["QEMU_CPU"] = "neoverse-n1"


@pytest.fixture(autouse=True)
def address_space(request, monkeypatch):
    """qemu keeps a record of each page that is only reserved, so the device is made to reserve fewer."""
    share = 5 if any(name in request.node.name for name in NEED_MANY_ADDRESSES) else 5 / 6
    monkeypatch.setenv("QEMU_RESERVED_VA", f"{int(MEMORY_BYTES * share) >> 20}M")
