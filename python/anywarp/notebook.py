"""`%load_ext anywarp`: gives later imports a CUDA device, and adds the cell magic %%cuda."""

import html
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from anywarp import imports, installation

_FRAMEWORKS = ("torch", "triton", "cupy", "numba.cuda", "tinygrad")
_FOUND_ERRORS = 66


def _stream(command: list[str], folder: Path) -> int:
    """Shows its output as it comes. The cell's file goes by its bare name."""
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as process:
        try:
            for line in process.stdout or ():
                print(line.replace(f"{folder}/", ""), end="", flush=True)
        except KeyboardInterrupt:
            process.terminate()
            raise
    return process.returncode


def _show_page(page: Path) -> None:
    from IPython.display import publish_display_data

    # In a frame, so that its styles and the notebook's keep apart.
    text = html.escape(page.read_text(errors="replace").replace(f"{page.parent}/", ""))
    frame = f'<iframe sandbox srcdoc="{text}" style="width: 100%; height: 48em; border: 0"></iframe>'
    publish_display_data({"text/html": frame, "text/plain": "(the profile's page needs a browser)"})


def cuda(line: str, cell: str) -> None:
    """Builds the cell as a CUDA program, and runs it.

    %%cuda [check | profile] [OPTIONS] [-- ARGUMENTS]

    The options are those of `anywarp run`, `check` or `profile`, and so nvcc's.
    """
    from IPython.core.error import UsageError

    words = shlex.split(line)
    tool = words.pop(0) if words and words[0] in ("run", "check", "profile") else "run"
    end = words.index("--") if "--" in words else len(words)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        source, page = folder / "cell.cu", folder / "cell.html"
        # The magic is the cell's first line, so the numbers of the rest are those that the notebook shows.
        source.write_text(f"\n{cell}", encoding="utf-8")
        wants_page = tool == "profile" and not any(word.startswith("--html") for word in words[:end])
        options = [*(["--html", str(page)] if wants_page else []), "-I.", *words[:end]]
        status = _stream([str(installation.command()), tool, *options, str(source), *words[end:]], folder)
        if page.exists() and status == 0:
            _show_page(page)
    if status != 0:
        found = tool == "check" and status == _FOUND_ERRORS
        raise UsageError("check found errors in this cell" if found else f"this cell ended with status {status}")


def install(shell: Any) -> None:
    too_early = [name for name in _FRAMEWORKS if name in sys.modules]
    if too_early and not imports.is_adapting():
        print(
            f"anywarp: {', '.join(too_early)} was imported first and has no CUDA device: restart the kernel, and "
            "begin with %load_ext anywarp",
            file=sys.stderr,
        )
    else:
        imports.adapt_from_now_on()
    installation.become_the_toolkit()
    shell.register_magic_function(cuda, "cell")
