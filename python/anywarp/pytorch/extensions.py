"""Adapts torch.utils.cpp_extension."""

from typing import Any

from anywarp import installation


def adapt(cpp_extension: Any) -> None:
    # On the command line, and not in the environment, so that ninja builds again when the tool changes.
    if tool := installation.tool():
        cpp_extension.COMMON_NVCC_FLAGS.append(f"--{tool}")
    # What is built here would not run on a GPU, so it must not take the place of what does.
    build_root = cpp_extension.get_default_build_root()
    cpp_extension.get_default_build_root = lambda: f"{build_root}/anywarp"
