"""Builds the wheel, for `pip wheel .` and `pip install git+URL`: the package, with an installation in it."""

import os
import platform
import re
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from wheel.wheelfile import WheelFile
from wheel_contents import ROOT, assemble

_VERSION = re.findall(r"project\(anywarp VERSION ([\d.]+)", (ROOT / "CMakeLists.txt").read_text())[0]
_METADATA = f"""Metadata-Version: 2.4
Name: anywarp
Version: {_VERSION}
Summary: Run, check and profile unmodified CUDA programs, with or without a GPU
License-Expression: Apache-2.0
License-File: LICENSE
Requires-Python: >=3.10
Requires-Dist: ninja
Description-Content-Type: text/markdown

{(ROOT / "README.md").read_text()}"""


def get_requires_for_build_wheel(config_settings: object = None) -> list[str]:
    return ["patchelf"]


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    # pip hides the machine's Python packages from a build, and ./bootstrap needs pip itself.
    unhidden = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYTHONNOUSERSITE")}
    subprocess.run([ROOT / "bootstrap"], env=unhidden, check=True)
    machine = sysconfig.get_platform().removeprefix("linux-")
    tag = f"py3-none-manylinux_{platform.libc_ver()[1].replace('.', '_')}_{machine}"
    name, information = f"anywarp-{_VERSION}-{tag}.whl", f"anywarp-{_VERSION}.dist-info"
    with tempfile.TemporaryDirectory() as folder, WheelFile(Path(wheel_directory, name), "w") as wheel:
        assemble(Path(folder, "anywarp"))
        wheel.write_files(folder)
        wheel.writestr(f"{information}/METADATA", _METADATA)
        wheel.writestr(
            f"{information}/WHEEL", f"Wheel-Version: 1.0\nGenerator: anywarp\nRoot-Is-Purelib: false\nTag: {tag}\n"
        )
        scripts = "anywarp = anywarp.__main__:main\nanywarp-gdb = anywarp.__main__:gdb\n"
        wheel.writestr(f"{information}/entry_points.txt", f"[console_scripts]\n{scripts}")
        wheel.writestr(f"{information}/licenses/LICENSE", (ROOT / "LICENSE").read_text())
    return name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"anywarp-{_VERSION}"
    output = Path(sdist_directory, f"{name}.tar.gz").absolute()
    options = [f"--prefix={name}/", f"--add-virtual-file={name}/PKG-INFO:{_METADATA}", f"--output={output}"]
    subprocess.run(["git", "archive", *options, "HEAD"], cwd=ROOT, check=True)
    return output.name
