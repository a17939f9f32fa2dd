#!/usr/bin/env python3
"""Writes the lists of docs/supported.md from the headers, the decoders and the tested instruction forms."""

import re
import sys

from directives import FOLDER, PROGRAMS, directives

ROOT = FOLDER.parent.parent
sys.path.append(str(ROOT / "tests/instructions"))
from catalogue import FAMILIES, read_family  # noqa: E402

PAGE = ROOT / "docs/supported.md"
HEADERS = ROOT / "toolkit/include"
TOPICS = {
    "Devices": "anywarp/api/device.h",
    "Errors": "anywarp/api/error.h",
    "Memory": "anywarp/api/memory.h",
    "Copies and fills": "anywarp/api/copy.h",
    "Pools": "anywarp/api/memory_pool.h",
    "Streams and events": "anywarp/api/stream.h",
    "Sharing between processes": "anywarp/api/ipc.h",
    "Kernels": "anywarp/api/launch.h",
    "Graphs": "anywarp/api/graph.h",
    "Arrays and textures": "anywarp/api/texture.h",
    "Profiler": "cuda_profiler_api.h",
    "OpenGL": "cuda_gl_interop.h",
    "Graphics resources": "anywarp/api/graphics.h",
    "Driver API": "cuda.h",
    "Driver API: modules": "anywarp/api/driver_modules.h",
    "Driver API: graphs": "anywarp/api/driver_graphs.h",
    "Driver API: sharing": "anywarp/api/driver_ipc.h",
    "Driver API: arrays": "anywarp/api/driver_arrays.h",
    "Driver API: virtual memory": "anywarp/api/driver_virtual_memory.h",
}


def declared_in(header: str) -> list[str]:
    text = (HEADERS / header).read_text().partition("/* Not provided.")[0]
    return re.findall(r"^(?:cudaError_t|CUresult|const char\*|struct \w+) (cu\w+)\(", text, re.MULTILINE)


def opcodes() -> dict[str, set[str]]:
    decoders = "".join(path.read_text() for path in (ROOT / "src/ptx/decode").glob("*.cpp"))
    tables = "".join(re.findall(r"constexpr Family \w+\[\] = \{(.*?)\n\};", decoders, re.DOTALL))
    spellings = [form.spelling for family in FAMILIES for form in read_family(family)]
    return {
        "Recorded form by form": {spelling.split(".")[0] for spelling in spellings if not spelling.endswith("()")},
        "Memory, control flow and synchronisation": set(re.findall(r'\{"(\w+)",', tables)),
        "Recorded math functions": {spelling[:-2] for spelling in spellings if spelling.endswith("()")},
    }


def lists() -> str:
    recorded = "".join(source.read_text() for source in PROGRAMS if directives(source, "recorded") != ["no"])
    called = set(re.findall(r"\b(cu\w+)(?:<\w+>)?\(", recorded))
    lines = ["## Functions", "", "| Topic | Functions |", "|---|---|"]
    for topic, header in TOPICS.items():
        names = [f"**`{name}`**" if name in called else f"`{name}`" for name in declared_in(header)]
        lines.append(f"| {topic} | {' '.join(names)} |")
    lines += ["", "## PTX", "", "| Kind | Names |", "|---|---|"]
    lines += [f"| {kind} | `{' '.join(sorted(names))}` |" for kind, names in opcodes().items()]
    return "\n".join(lines)


def page() -> str:
    between = r"(?<=<!-- The lists start here. -->\n).*(?=<!-- The lists end here. -->)"
    return re.sub(between, lambda _: f"\n{lists()}\n\n", PAGE.read_text(), flags=re.DOTALL)


if __name__ == "__main__":
    PAGE.write_text(page())
