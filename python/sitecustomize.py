"""Python runs this at its start under anywarp, which puts this folder on PYTHONPATH. It must parse in any Python."""

import sys


def _run_the_hidden_one():
    # type: () -> None
    from importlib import machinery, util

    others = [folder for folder in sys.path if not folder.endswith("share/anywarp/python")]
    spec = machinery.PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(util.module_from_spec(spec))


if sys.version_info >= (3, 10):  # noqa: UP036
    from anywarp import imports

    imports.adapt_from_now_on()
if sys.version_info >= (3, 5):  # noqa: UP036
    _run_the_hidden_one()
