"""Each function that a library exports is used by a program whose output was recorded on a GPU."""

import re

import pytest
from directives import PROGRAMS, directives, words
from harness import BUILD, execute

# By the start of their functions' names.
LIBRARIES = {name: name for name in ("cublas", "cublasLt", "cufft", "curand", "cusolver", "cusparse", "nccl", "nvrtc")}
LIBRARIES["nvml"] = "nvidia-ml"


def with_own_headers(source):
    """The toolkit's headers are left out, since they name every function."""

    def included(match):
        header = source.parent / match[1][1:-1]
        return with_own_headers(header) if match[1][0] == '"' and header.is_file() else ""

    return re.sub(r'^#include ([<"].*?[>"])', included, source.read_text(), flags=re.MULTILINE)


@pytest.fixture(scope="module")
def used(tmp_path_factory):
    names = set()
    for source in PROGRAMS:
        is_linked = any(name in option for option in words(source, "options") for name in LIBRARIES.values())
        if is_linked and directives(source, "recorded") != ["no"]:
            # Macros make many of the names.
            text = tmp_path_factory.mktemp("names") / "program.cpp"
            text.write_text(with_own_headers(source))
            code = execute("g++", "-E", "-P", "-w", text).stdout
            names.update(re.findall(r"\w+", re.sub(r'"(?:\\.|[^"\\\n])*"', "", code)))
    return names


@pytest.mark.parametrize("library", LIBRARIES)
def test_each_function_is_in_a_recorded_program(library, used):
    file = BUILD / f"lib/libanywarp_{LIBRARIES[library]}.so"
    symbols = execute("nm", "--dynamic", "--defined-only", "--format=posix", file)
    exported = set(re.findall(rf"^{library}\w+", symbols.stdout, re.MULTILINE))
    assert exported
    assert sorted(exported - used) == []
