"""The headers, the runtime library and the manual name the same things."""

import re

import supported
from harness import BUILD, ROOT, execute


def exported():
    symbols = execute("nm", "--dynamic", "--defined-only", "--format=posix", BUILD / "lib/libanywarp_runtime.so").stdout
    return set(re.findall(r"^_*cu\w+", symbols, re.MULTILINE))


def test_the_manual_lists_what_the_code_has():
    assert supported.PAGE.read_text() == supported.page(), "run tests/programs/supported.py"


def test_the_runtime_defines_just_what_the_headers_declare():
    declared = {name for header in supported.TOPICS.values() for name in supported.declared_in(header)}
    defined = {name for name in exported() if name.startswith("cu") and not name.endswith("_ptsz")}
    # Programs that were built with NVIDIA's headers ask the driver for its functions under versioned names.
    versioned = {name for name in defined - declared if re.sub(r"^(cu[A-Z]\w+)_v\d$", r"\1", name) in declared}
    assert defined - versioned == declared


def test_each_function_that_takes_a_stream_has_its_per_thread_twin():
    headers = "".join(path.read_text() for path in supported.HEADERS.rglob("*.h"))
    streamed = set(re.findall(r"__ANYWARP_STREAMED\((_*cu\w+)\)", headers))
    assert {name.removesuffix("_ptsz") for name in exported() if name.endswith("_ptsz")} == streamed


def test_the_manual_names_each_variable_of_the_device():
    variables = set(re.findall(r'"((?:ANYWARP|CUDA)_\w+)"', (ROOT / "src/device/settings.cpp").read_text()))
    documented = set(
        re.findall(r"^\| `((?:ANYWARP|CUDA)_[A-Z_]+)` \|", (ROOT / "docs/runtime.md").read_text(), re.MULTILINE)
    )
    internal = {name for name in variables if name.startswith(("ANYWARP_CHECK", "ANYWARP_PROFILE"))}  # Set by commands.
    assert variables - internal == documented
