"""Under `anywarp check pytest`, fails the test that caused an error, with its report. Nothing else loads it."""

import os
import shlex
import subprocess
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from anywarp import installation, runtime

_FOUND_ERRORS = 66


def _log() -> Path:
    """Beside check's own, in a folder that it removes."""
    return Path(f"{os.environ['ANYWARP_CHECK']}.{os.getpid()}")


def _take_errors() -> str:
    """Since the last call."""
    runtime.library().anywarp_copy_findings_to(b"")
    report = ""
    if _log().stat().st_size:
        choices = shlex.split(os.environ.get("ANYWARP_CHECK_CHOICES", ""))
        command = [str(installation.command()), "check", *choices, "--from-log", str(_log())]
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
        report = result.stdout if result.returncode in (0, _FOUND_ERRORS) else result.stderr
    _start_afresh()
    return report.strip()


def _start_afresh() -> None:
    _log().write_text("")
    runtime.library().anywarp_copy_findings_to(os.fsencode(_log()))


@pytest.hookimpl(tryfirst=True)  # type: ignore[untyped-decorator]
def pytest_runtest_logstart() -> None:
    runtime.library().anywarp_copy_findings_to(b"")
    _start_afresh()


@pytest.hookimpl(hookwrapper=True, trylast=True)  # type: ignore[untyped-decorator]
def pytest_runtest_makereport(call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
    errors = _take_errors()
    if errors and call.excinfo is None:
        call.excinfo = pytest.CallInfo.from_call(lambda: pytest.fail(errors, pytrace=False), call.when).excinfo
        errors = ""
    report = (yield).get_result()
    if errors:
        report.sections.append(("anywarp check", errors))
