"""What differs between machines and host programs. Each test needs an interpreter of its own."""

import os
import subprocess
import sys
from pathlib import Path

TEXT = "The ferry, which left at noon, reached the old pier."


def python(script, *arguments, **environment):
    done = subprocess.run(
        [sys.executable, *(["-c", script] if isinstance(script, str) else [script]), *arguments],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    return done


def test_telemetry_is_off_before_onnx_runtime_loads():
    script = """
import os, sys
del os.environ["ORT_DISABLE_TELEMETRY"]

def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)  # before it could report anything

sys.addaudithook(watch)
import dropleaf.__main__, dropleaf.workers.app
dropleaf.compress_text(sys.argv[1])
"""
    assert python(script, TEXT, ORT_DISABLE_TELEMETRY="").stdout == "1\n"


def test_onnx_runtime_is_imported_only_where_telemetry_is_turned_off():
    root = Path(__file__).parent.parent
    importers = [
        path.name
        for folder in ("compress", "workers")
        for path in (root / folder).rglob("*.py")
        if any(f"{verb} onnxruntime" in path.read_text(encoding="utf-8") for verb in ("import", "from"))
    ]
    assert importers == ["session.py"]


def test_kernels_run_with_no_writable_cache_and_say_so_once(tmp_path):
    script = tmp_path / "kernels.py"
    script.write_text(
        "from dropleaf.compress.numeric.compiled import kernel, summing_kernel\n"
        "def following(number: int) -> int: return number + 1\n"
        "print(kernel(following)(1), summing_kernel(following)(2))"
    )
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # a file in the folder's place stops root too
    done = python(script, **dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"), str(blocked)))
    assert done.stdout == "2 3\n"
    assert done.stderr.count("set NUMBA_CACHE_DIR") == 1


def test_a_fork_during_another_thread_s_first_compression():
    script = """
import os, signal, sys, threading
from dropleaf import compress_text

loading = threading.Event()
sys.addaudithook(lambda event, arguments: event == "import" and arguments[0] == "numba" and loading.set())
thread = threading.Thread(target=compress_text, args=[sys.argv[1]])
thread.start()
loading.wait()
if os.fork() == 0:
    signal.alarm(500)  # a child that hangs does not outlive the test
    print(compress_text(sys.argv[1], ratio=1).text, flush=True)
    os._exit(0)
thread.join()
sys.exit(os.wait()[1])
"""
    done = python(script, TEXT)
    assert done.stdout == f"{TEXT}\n"
    assert "Exception ignored" not in done.stderr
