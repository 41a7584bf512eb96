"""The pipeline as three jobs that exchange bytes."""

from dataclasses import fields
from functools import cached_property
from typing import TYPE_CHECKING

from .document.layout import Document
from .document.result import Compressions
from .models.choice import check_options
from .models.manifest import model_folder, read_manifest
from .numeric.arrays import pack, unpack
from .numeric.turns import one_turn
from .options import Options
from .readers.plain import read_text

if TYPE_CHECKING:
    from .parsing.syntax.parser import Syntax, SyntaxPart
    from .pipeline import Pipeline

_WARM_UP = "The ferry, which left at noon, reached the old pier. It was late because the wind rose."


def model_version(options: Options) -> str:
    check_options(options)
    manifest = read_manifest(model_folder(options.model))
    kind = "classic" if options.model == "classic" else "fast" if manifest.base else "default"
    return f"{kind}-{manifest.version}"


def _to_bytes(record: "Syntax | SyntaxPart") -> bytes:
    return pack({field.name: getattr(record, field.name) for field in fields(record)})


class Stages:
    """Loads numba and ONNX Runtime on first use, so that it can be made before a fork."""

    def __init__(self, options: Options) -> None:
        self._options = options

    @cached_property
    def _pipeline(self) -> "Pipeline":
        from .pipeline import Pipeline

        return Pipeline(self._options)

    def warm_up(self) -> None:
        """Loads the model and its kernels. If they need compiling, one process does it for all."""
        document = read_text(_WARM_UP)
        with one_turn():
            analysis, parts = self.discourse(document, 1)
            self.decode(document, analysis, [self.syntax(part) for part in parts])

    def discourse(self, document: Document, edus_per_part: int) -> tuple[bytes, list[bytes]]:
        discourse, features = self._pipeline.parse_discourse(document)
        parts = self._pipeline.syntax_parts(discourse, features, edus_per_part)
        return discourse.to_bytes(), [_to_bytes(part) for part in parts]

    def syntax(self, part: bytes) -> bytes:
        from .parsing.syntax.parser import SyntaxPart

        return _to_bytes(self._pipeline.parse_syntax(SyntaxPart(**unpack(part))))

    def decode(self, document: Document, analysis: bytes, parsed_parts: list[bytes]) -> Compressions:
        from .parsing.analysis import Discourse
        from .parsing.syntax.parser import Syntax

        parts = [Syntax(**unpack(part)) for part in parsed_parts]
        return self._pipeline.decode(self._pipeline.join(document, Discourse.from_bytes(analysis), parts))
