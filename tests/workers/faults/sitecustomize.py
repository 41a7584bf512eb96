"""Lets a test watch, hold and break a real worker's stages. Python loads it from PYTHONPATH as it starts."""

import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

from dropleaf.compress.models import manifest
from dropleaf.compress.stages import Stages

FOLDER = Path(os.environ["FAULTS_FOLDER"])
manifest.SCORING += int(os.environ.get("DROPLEAF_RELEASES_AHEAD", 0))
warming_up = False

if (FOLDER / "spawned").exists():
    import billiard

    if "--billiard-fork" in sys.orig_argv:
        (FOLDER / "spawned").write_text("yes")
    else:
        billiard.set_start_method("spawn")


def poison(text):
    if "CRASHES" in text:
        os.kill(os.getpid(), signal.SIGKILL)
    if "RAISES" in text:
        raise ZeroDivisionError("poisoned")
    if "SWELLS" in text:
        ballast = b"x" * 900 * 2**20  # noqa: F841
        time.sleep(3600)
    if "HANGS" in text:
        time.sleep(3600)


def hold_if_asked(stage):
    """Only one process can rename the request, and it waits until the test deletes the file."""
    held = FOLDER / f"held-{os.getpid()}"
    with suppress(FileNotFoundError):
        (FOLDER / f"hold-{stage}").rename(held)
    while held.exists():
        time.sleep(0.05)


def watch(stage):
    original = getattr(Stages, stage)

    def watched(self, subject, *arguments):
        if not warming_up:
            text = getattr(subject, "text", "")
            with (FOLDER / "journal").open("a") as journal:
                journal.write(f"{stage} {os.getppid()} {text.split()[0] if text else '-'}\n")
            hold_if_asked(stage)
            if not (FOLDER / "cured").exists():
                poison(text)
        return original(self, subject, *arguments)

    setattr(Stages, stage, watched)


def warm_up_unwatched(self, original=Stages.warm_up):
    global warming_up
    warming_up = True
    original(self)
    warming_up = False


Stages.warm_up = warm_up_unwatched
for name in ("discourse", "syntax", "decode"):
    watch(name)
