"""Each mistake in cases/ is found at its marked lines, and its correct twin gives no finding."""

import re
from pathlib import Path

import pytest


def list_cases():
    for source in sorted((Path(__file__).parent / "cases").glob("*.c[up]*")):
        case, marked = None, set()
        for number, line in enumerate(source.read_text().splitlines(), 1):
            case = re.match(r'CASE\((\w+), "([\w-]+)"\)', line) or case
            if "// <- here" in line:
                marked.add((source.name, number))
            if case and re.match(r"}|CASE.*}", line):
                yield *case.groups(), marked
                case, marked = None, set()


CASES = list(list_cases())
BUGS = [pytest.param(*case, id=case[0]) for case in CASES if case[1] not in ("none", "warning")]


@pytest.mark.parametrize(("name", "kind", "marked"), BUGS)
def test_mistake(check, cases, name, kind, marked):
    result = check(cases, name, "bug")
    shown = {
        (Path(place["file"]).name, place["line"])
        for finding in result.findings
        if (finding["kind"], finding["severity"]) == (kind, "error")
        for place in finding["locations"]
    }
    assert marked and marked <= shown, result.stderr
    assert {file for file, _ in shown} <= {next(iter(marked))[0], "cases.cuh", "main.cpp"}, result.stderr


@pytest.mark.parametrize("name", [name for name, _, _ in CASES])
def test_correct_twin(check, cases, name):
    result = check(cases, name, status=0)
    assert (result.findings, result.stdout) == ([], "cudaSuccess\n"), result.stderr


@pytest.mark.parametrize("name", [name for name, kind, _ in CASES if kind == "warning"])
def test_harmless_race_is_a_warning(check, cases, name):
    findings = check(cases, name, "bug", status=0).findings
    assert [(finding["kind"], finding["severity"]) for finding in findings] == [("race", "warning")]


def test_cub_gives_no_finding(check):
    result = check(Path(__file__).with_name("cub.cu"), status=0)
    assert (result.findings, result.stdout) == ([], "20001 4005\n"), result.stderr
