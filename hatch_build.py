"""Compiles the kernels into the wheel where it can, and then leaves numba out of the wheel's requirements.

Otherwise, and in an editable install, numba is installed and compiles them on first use.
"""

import os
import platform
import shlex
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_ONLY_TO_COMPILE = ("numba", "filelock")
# Each module's processor and extra features. A wheel may be installed on another machine than built it.
_MODULES = {
    "x86_64": {"_prebuilt": ("x86-64", ""), "_prebuilt_avx2": ("x86-64", "+avx2,+fma")},
    "aarch64": {"_prebuilt": ("generic", "")},
}


def _can_prebuild() -> bool:
    return (
        os.environ.get("DROPLEAF_PREBUILD") != "0"
        and sys.platform == "linux"
        and sys.maxsize > 2**32
        and platform.machine() in _MODULES
        and shutil.which(shlex.split(os.environ.get("CC") or "cc")[0]) is not None
        and Path(sysconfig.get_path("include"), "Python.h").exists()
    )


class PrebuildHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        return self._compilers() if _can_prebuild() else []

    def _compilers(self) -> list[str]:
        return [each for each in self.metadata.core.dependencies if each.startswith(_ONLY_TO_COMPILE)]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable" or not _can_prebuild():
            return
        self._folder = TemporaryDirectory()  # lasts until the wheel is written
        try:
            with ThreadPoolExecutor() as pool:
                modules = list(pool.map(self._build, _MODULES[platform.machine()]))
        except subprocess.CalledProcessError:
            self.app.display_warning("the kernels could not be prebuilt, so they will compile on first use")
            return
        for module in modules:
            build_data["force_include"][str(module)] = f"dropleaf/compress/numeric/{module.name}"
        build_data["pure_python"] = False
        build_data["tag"] = f"cp311-abi3-linux_{platform.machine()}"
        # Removed here and not added otherwise, so that an installer that trusts pyproject.toml lacks nothing.
        for requirement in self._compilers():
            self.metadata.core.dependencies.remove(requirement)

    def _build(self, name: str) -> Path:
        processor, features = _MODULES[platform.machine()][name]
        environment = {key: value for key, value in os.environ.items() if not key.startswith("NUMBA_")} | {
            "NUMBA_CPU_NAME": processor,
            "NUMBA_CPU_FEATURES": features,
            "NUMBA_DISABLE_INTEL_SVML": "1",
        }
        module = Path(self._folder.name, f"{name}.abi3.so")
        command = [sys.executable, "-B", "-m", "compress.numeric.prebuild", module]
        subprocess.run(command, cwd=self.root, env=environment, check=True)
        # This fails if the code refers to anything of numba's.
        subprocess.run([sys.executable, "-c", f"import {name}"], cwd=module.parent, check=True)
        return module
