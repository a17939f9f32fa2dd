import functools

import pytest
from harness import ANYWARP, ENGINES, execute


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the slow tests of Python's frameworks")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


@pytest.fixture(scope="session")
def anywarp():
    """anywarp("run", FILE, ...) runs the command. It takes the keywords of harness.execute."""
    return functools.partial(execute, ANYWARP)


@pytest.fixture(scope="session")
def build(anywarp, tmp_path_factory):
    """build(SOURCE, NVCC_OPTION...) gives an executable, made once for all tests."""

    @functools.cache
    def build_once(*arguments):
        executable = tmp_path_factory.mktemp("build") / "program"
        anywarp("cc", *arguments, "-o", executable)
        return executable

    return build_once


@pytest.fixture(scope="session")
def run():
    """run(EXECUTABLE, ARGUMENT..., engine=, env=, status=) is harness.execute."""
    return execute


@pytest.fixture(params=ENGINES)
def engine(request):
    """Repeats a test on each engine."""
    return request.param
