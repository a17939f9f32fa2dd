"""The files in programs/ are tests too, but run inside a Python that anywarp has started. PyTorch takes seconds to
import, so each of those files is run once, whatever the number of its tests."""

import sys
from pathlib import Path

import pytest
from harness import ANYWARP, BUILD, execute

collect_ignore = ["programs"]
PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture(scope="session")
def python():
    """python(TOOL..., ARGUMENT...) runs `anywarp TOOL... python ARGUMENT...` among the packages of ./bootstrap."""
    packages = [BUILD / "deps" / name for name in ("pytorch", "python-others") if (BUILD / "deps" / name).exists()]
    caches = BUILD / "test-cache"

    def run(tool, *arguments, env=None, timeout=1200, **options):
        own = {
            "PYTHONPATH": ":".join(map(str, packages)),
            "PYTHONDONTWRITEBYTECODE": None,
            "TRITON_CACHE_DIR": caches / "triton",
            "TRITON_DEFAULT_FP_FUSION": "1",
            "TORCHINDUCTOR_CACHE_DIR": caches / "inductor",
            "XDG_CACHE_HOME": caches,
            "PYTEST_XDIST_WORKER": None,
        }
        command = [ANYWARP, *tool.split()] if isinstance(tool, str) else [ANYWARP, *tool] if tool else []
        options.setdefault("cwd", PROGRAMS)
        return execute(*command, sys.executable, *arguments, env=own | (env or {}), timeout=timeout, **options)

    return run


@pytest.fixture(scope="session")
def suite(python):
    """suite(TOOL, FILE...) runs such tests."""
    options = ["-q", "-p", "no:cacheprovider", "--noconftest", "--rootdir", PROGRAMS, "--tb=short"]
    return lambda tool, *files, **rest: python(tool, "-m", "pytest", *options, *files, **rest)
