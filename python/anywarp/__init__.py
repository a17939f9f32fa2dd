"""Gives PyTorch, Triton, CuPy, Numba and tinygrad a CUDA device on the CPU. Importing this changes nothing: use
`anywarp exec -- python ...`, or `%load_ext anywarp` in a notebook."""

TYPE_CHECKING = False  # Every Python under anywarp imports this, and `typing` is slow to load.
if TYPE_CHECKING:
    from typing import Any


class Unsupported(RuntimeError):
    """Something that would work on a GPU, and that anywarp lacks."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause if cause.startswith("anywarp: ") else f"anywarp: {cause}")


def load_ipython_extension(shell: "Any") -> None:
    from anywarp import notebook

    notebook.install(shell)
