"""The two ways in which kernels become machine code: on first use, and as the wheel is built."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import numpy as np
import pytest

from dropleaf.compress.numeric import prebuild
from dropleaf.compress.numeric.arrays import Flags, Floats
from dropleaf.compress.numeric.compiled import gather_rows, inner, kernel
from dropleaf.compress.numeric.signatures import IntRows

ROOT = Path(__file__).parent.parent
SCRIPT = """
import sys
from dropleaf.compress.cli.terminal import explain_waits
from dropleaf.compress.numeric.compiled import kernel
from dropleaf.compress.numeric.turns import one_turn

@kernel
def double(number: int) -> int:
    return 2 * number

@kernel
def square(number: int) -> int:
    return number * number

if "command" in sys.argv:
    explain_waits()
with one_turn():
    print(square(double(3)))
"""


@inner
def _last(rows: IntRows, row: int) -> int:
    if row >= len(rows):
        raise ValueError("too few rows")
    return rows[row, rows.shape[1] - 1]


@kernel
def scale(rows: IntRows, wanted: Flags, factor: float, first: int, scaled: Floats) -> int:
    count = 0
    for row in range(first, len(wanted)):
        if wanted[row]:
            scaled[count] = factor * _last(rows, row)
            count += 1
    return count


@pytest.fixture(scope="module")
def prebuilt_scale(tmp_path_factory):
    has_headers = Path(sysconfig.get_path("include"), "Python.h").exists()
    if not (sys.platform == "linux" and shutil.which("cc") and has_headers):
        pytest.skip("prebuilding needs Linux, a C compiler and Python's headers")
    target = tmp_path_factory.mktemp("prebuilt") / "example.abi3.so"
    prebuild.build([scale], target)
    spec = spec_from_file_location("example", target)
    spec.loader.exec_module(module := module_from_spec(spec))
    return getattr(module, scale.name)


def arguments(**changes):
    rows, wanted = np.arange(12, dtype=np.int32).reshape(4, 3), np.array([True, True, False, True])
    return [
        *(
            {"rows": rows, "wanted": wanted, "factor": 0.5, "first": 1, "scaled": np.zeros(3)} | changes
        ).values()
    ]


def unlike_rows():
    rows = arguments()[0]
    frozen = rows.copy()
    frozen.flags.writeable = False
    return [rows.astype(np.int64), np.asfortranarray(rows), np.repeat(rows, 2, 0)[::2], frozen, rows.tolist()]


def test_a_prebuilt_kernel_does_what_its_source_says(prebuilt_scale):
    for function in (scale.function, scale, prebuilt_scale):
        given = arguments()
        references = list(map(sys.getrefcount, given[:2]))
        assert function(*given) == 2
        assert given[-1].tolist() == [2.5, 5.5, 0]
        assert list(map(sys.getrefcount, given[:2])) == references


def test_a_prebuilt_kernel_refuses_what_it_would_misread(prebuilt_scale):
    for rows in (*unlike_rows(), np.zeros(12, np.int32), np.zeros((4, 3), np.float32)):
        with pytest.raises(TypeError):
            prebuilt_scale(*arguments(rows=rows))
    for given in (arguments(first=0.5), arguments(factor="half"), arguments()[:-1]):
        with pytest.raises(TypeError):
            prebuilt_scale(*given)
    with pytest.raises(RuntimeError, match="scale raised"):
        prebuilt_scale(*arguments(rows=np.zeros((2, 3), np.int32)))


def test_inputs_are_converted_to_the_one_signature():
    for rows in unlike_rows():
        given = arguments(rows=rows)
        assert scale(*given) == 2
        assert given[-1].tolist() == [2.5, 5.5, 0]
    with pytest.raises(TypeError):
        scale(*arguments(rows=np.zeros((4, 3))))


@pytest.mark.parametrize("guess", [0, 2, 3, 9])
def test_all_rows_are_gathered_whatever_the_guess(guess):
    def write(rows):
        rows[:3] = np.arange(6).reshape(3, 2)[: len(rows)]
        return 3

    assert gather_rows(write, 2, guess).tolist() == [[0, 1], [2, 3], [4, 5]]


def test_the_build_finds_every_kernel_with_numpy_alone():
    script = """
import sys
sys.modules.update(dict.fromkeys(["dropleaf", "onnxruntime", "tokenizers", "lxml", "markdown_it", "typer"]))
from compress.numeric.prebuild import all_kernels
print(*{kernel.name for kernel in all_kernels()})
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    written = {
        ".".join((*path.relative_to(ROOT / "compress").with_suffix("").parts, name))
        for path in (ROOT / "compress").rglob("*.py")
        for name in re.findall(r"@\w*kernel\ndef (\w+)", path.read_text("utf-8"))
    }
    assert set(done.stdout.split()) == written


def run_together(folder, count, *options):
    """What each process says on standard error."""
    if not (script := folder / "script.py").exists():
        script.write_text(SCRIPT)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    processes = [
        subprocess.Popen([sys.executable, script, *options], env=environment, **pipes) for _ in range(count)
    ]
    outputs = [process.communicate() for process in processes]
    assert [out for out, _ in outputs] == ["36\n"] * count, outputs
    return sorted(err for _, err in outputs)


def test_one_process_compiles_for_all_and_says_so(tmp_path):
    waited, compiled = run_together(tmp_path, 2, "command")
    assert waited == ""
    assert re.fullmatch(r"dropleaf: compiling .*\n", compiled)
    assert run_together(tmp_path, 1, "command") == [""]


def test_the_library_compiles_in_silence(tmp_path):
    assert run_together(tmp_path, 1) == [""]
