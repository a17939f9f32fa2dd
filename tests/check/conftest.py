import json
from pathlib import Path

import pytest

SOURCES = sorted(path for path in (Path(__file__).parent / "cases").iterdir() if path.suffix != ".cuh")


@pytest.fixture(scope="session")
def cases(build):
    """The executable that holds all cases."""
    return build("--check", "-arch=sm_90a", *SOURCES, "-lcublas", "-lcurand", "-lcufft")


@pytest.fixture
def check(anywarp, tmp_path):
    """check(ARGUMENT...) runs `anywarp check` and gives its result, with the JSON `report` and its `findings`."""

    def run_check(*arguments, status=66, **options):
        report = tmp_path / "findings.json"
        result = anywarp("check", "--json", report, *arguments, status=status, **options)
        result.report = json.loads(report.read_text())
        result.findings = result.report["findings"]
        return result

    return run_check
