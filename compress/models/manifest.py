"""A model folder's manifest: its format, its files' hashes and where its data came from."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import DropleafError, UsageError

FORMAT = 2
SCORING = 4  # raised whenever the code gives other results from the same weights
SHIPPED = Path(__file__).resolve().parent.parent / "weights"
FAST = "fast"  # a folder within a model's, with a smaller encoder and nothing else of its own
_NAME = "manifest.json"


@dataclass(frozen=True)
class Manifest:
    folder: Path
    files: dict[str, str]  # name: SHA-256
    format: int
    base: Path | None = None  # the folder whose other files it shares

    @property
    def version(self) -> str:
        return hashlib.sha256(json.dumps([SCORING, self.files], sort_keys=True).encode()).hexdigest()[:8]

    def verify(self) -> None:
        for name, expected in self.files.items():
            if not (self.folder / name).is_file() or _digest(self.folder / name) != expected:
                raise DropleafError(
                    f"the model file {self.folder / name} is missing or damaged: copy or install it again"
                )


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_shipped(model: str) -> bool:
    """Release 0.1 took "fast" for a folder's name, so a model that is there still comes first."""
    return model in ("default", "classic") or (model == FAST and not Path(FAST, _NAME).exists())


def model_folder(model: str) -> Path:
    if not is_shipped(model):
        return Path(model).resolve()
    return SHIPPED / FAST if model == FAST else SHIPPED


@cache
def read_manifest(folder: Path) -> Manifest:
    try:
        content = json.loads((folder / _NAME).read_bytes())
        written_format, files = int(content["format"]), dict(content["files"])
    except OSError as error:
        raise UsageError(
            f"no model at {folder}: give default, fast, classic or a folder made by `dropleaf train`"
        ) from error
    except (ValueError, LookupError, TypeError) as error:
        raise DropleafError(f"{folder / _NAME} is not a dropleaf manifest") from error
    if written_format > FORMAT:
        raise DropleafError(f"the model at {folder} has the newer format {written_format}: upgrade dropleaf")
    if not content.get("shares_parent"):
        return Manifest(folder, files, written_format)
    shared = {f"../{name}": digest for name, digest in read_manifest(folder.parent).files.items()}
    return Manifest(folder, files | shared, written_format, folder.parent)


def write_manifest(folder: Path, provenance: dict[str, Any]) -> None:
    suffixes = (".onnx", ".npz", ".npy", ".json", ".txt")
    files = {
        path.name: _digest(path)
        for path in sorted(folder.iterdir())
        if path.suffix in suffixes and path.name != _NAME
    }
    content = {"format": FORMAT, **provenance, "files": files}
    (folder / _NAME).write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", "utf-8")
    read_manifest.cache_clear()
